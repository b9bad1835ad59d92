//! The shell builtins of a simple list. Each returns `None` wherever a shell would print an error, or dash and bash differ.

use std::path::PathBuf;
use std::sync::Arc;

use super::job::Job;
use crate::shell::{OutputTarget, Redirections, VariableValue, Word, expand_word, is_shell_builtin};
use crate::system::environment::Environment;
use crate::system::path::resolve_path;

/// The shell's working directory and environment.
#[derive(Clone)]
pub(super) struct BuiltinContext<'a> {
    job: &'a Job<'a>,
    pub cwd: PathBuf,
    pub env: Arc<Environment>,
}

impl<'a> BuiltinContext<'a> {
    pub fn new(job: &'a Job) -> Self {
        BuiltinContext { job, cwd: job.cwd.to_owned(), env: job.env.clone() }
    }

    pub fn expand_words(&self, words: &[Word]) -> Option<Vec<String>> {
        let mut get_value = |name: &str| match self.job.get_call_variable(name) {
            Some(_) => self.job.get_variable_value(name),
            None => {
                Some(VariableValue { text: self.env.get(name)?, is_path: self.job.unset_path_names.contains(&name) })
            }
        };
        words.iter().map(|word| expand_word(word, &mut get_value)).collect()
    }

    /// Returns whether the builtin succeeds.
    pub fn run_builtin(&mut self, name: &str, words: &[Word], redirections: Redirections) -> Option<bool> {
        // A directory or variable that differs between calls would need a new warm process each time.
        let is_fixed = !words.iter().any(|word| self.job.is_varying_word(word));
        let operands = self.expand_words(words)?;
        let operands: Vec<&str> = operands.iter().map(String::as_str).collect();
        match (name, &operands[..]) {
            ("cd", [directory]) if is_fixed => self.change_directory(directory),
            ("export", [assignment]) if is_fixed => self.export_variable(words[0].get_assigned_name()?, assignment),
            ("test", expression) | ("[", [expression @ .., "]"]) => self.evaluate_test(expression),
            ("command", ["-v", program]) if redirections.stdout == OutputTarget::Null => {
                let is_searched = !is_shell_builtin(program) && program.starts_with(char::is_alphabetic);
                (is_searched && !program.contains('/')).then(|| self.env.find_program(program, &self.cwd).is_some())
            }
            _ => None,
        }
    }

    fn change_directory(&mut self, operand: &str) -> Option<bool> {
        let uses_search_path = !operand.starts_with('/') && self.env.get_first(&["CDPATH"]).is_some();
        if operand.is_empty() || operand.starts_with('-') || operand.starts_with("//") || uses_search_path {
            return None;
        }
        // Like a shell, this resolves `..` against the logical directory.
        let previous_directory = self.env.get("PWD")?.to_owned();
        let directory = resolve_path(previous_directory.as_ref(), operand);
        if !directory.join(".").is_dir() || !self.cwd.join(operand).is_dir() {
            return None;
        }
        self.env.set_variable("OLDPWD", &previous_directory);
        self.env.set_variable("PWD", directory.to_str()?);
        self.cwd = directory;
        Some(true)
    }

    fn export_variable(&mut self, name: &str, assignment: &str) -> Option<bool> {
        if self.job.get_call_variable(name).is_some() || matches!(name, "IFS" | "PWD") {
            return None;
        }
        self.env.set_variable(name, &assignment[name.len() + 1..]);
        Some(true)
    }

    fn evaluate_test(&self, expression: &[&str]) -> Option<bool> {
        match *expression {
            ["-n", text] => Some(!text.is_empty()),
            ["-z", text] => Some(text.is_empty()),
            [operator, path] if !path.is_empty() && !path.starts_with("/dev/") && !path.starts_with("/proc/") => {
                let path = self.cwd.join(path);
                match operator {
                    "-e" => Some(path.exists()),
                    "-f" => Some(path.is_file()),
                    "-d" => Some(path.is_dir()),
                    "-s" => Some(path.metadata().is_ok_and(|metadata| metadata.len() > 0)),
                    "-r" if path.is_file() => std::fs::File::open(&path).ok().map(|_| true),
                    "-x" if path.is_file() => Some(which::which(&path).is_ok()),
                    _ => None,
                }
            }
            [left, "=", right] => Some(left == right),
            [left, "!=", right] => Some(left != right),
            ["!", operator, operand] => self.evaluate_test(&[operator, operand]).map(|is_true| !is_true),
            _ => None,
        }
    }
}

/// Shells disagree on the options and escapes of `echo`.
pub(super) fn format_echo_output(operands: &[String]) -> Option<String> {
    let text = operands.join(" ");
    (!text.starts_with('-') && !text.contains('\\')).then(|| text + "\n")
}
