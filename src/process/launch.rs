//! Turns a command into a program and arguments, bypassing the shell where that makes no difference.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::job::Job;
use super::platform;
use super::shebang::{Shebang, has_crlf_line_ending, is_script_without_shebang, read_file_header};
use crate::model::{Failure, FailureKind, VariableKind};
use crate::shell::{
    CommandKind, Language, Token, Word, expand_word, get_program_name, is_shell_builtin, substitute_braced_variables,
};
use crate::system::environment::Environment;
use crate::system::resource_error::is_resource_error;

#[derive(Clone)]
pub(super) struct Launch {
    pub program: PathBuf,
    pub argv: Vec<String>,
    pub env: Arc<Environment>,
    /// The number of words at the end of `argv` that may differ between calls.
    pub varying_word_count: usize,
    /// The command is shell text that is simple enough to start without a shell.
    pub bypasses_shell: bool,
    /// One construct of bash that the hook gives to `sh`.
    pub bash_construct: Option<&'static str>,
}

pub(super) fn create_not_found_failure(path: &str) -> Failure {
    Failure::from_hook_error(format!("{path} was not found"))
}

impl Launch {
    pub fn from_job(job: &Job) -> Result<Launch, Failure> {
        let launch = match &job.command.kind {
            CommandKind::Shell(_) | CommandKind::PosixShell(_) | CommandKind::PowerShell(_) => {
                let Some(launch) = Launch::from_simple_command(job) else { return Launch::from_shell(job) };
                launch
            }
            CommandKind::Exec(words) => {
                let argv = words.iter().map(|word| substitute_directory_variables(word, job)).collect();
                Launch::from_argv(argv, job.env.clone(), job.cwd)?.resolve_shebang(job.cwd)
            }
            CommandKind::Script { path, default_interpreter, args } => {
                Launch::from_script(path, default_interpreter, args, job)?
            }
        };
        launch.check_line_endings(job.cwd)?;
        Ok(launch)
    }

    pub fn from_shell(job: &Job) -> Result<Launch, Failure> {
        let argv = match &job.command.kind {
            CommandKind::PowerShell(text) => {
                let program = if job.env.find_program("pwsh", job.cwd).is_some() { "pwsh" } else { "powershell" };
                [program, "-NoProfile", "-NonInteractive", "-Command", text].map(String::from).into()
            }
            _ => platform::build_shell_argv(job, quote_path_variables(job)),
        };
        Launch::from_argv(argv, job.env.clone(), job.cwd)
    }

    /// Returns `None` unless `words` run an interpreter or uv, which are worth starting without their shell.
    pub fn from_list_command(job: &Job, words: &[Word]) -> Option<Launch> {
        let launch = Launch::from_words(job, words)?;
        (can_start_warm(&launch.argv[0]) && launch.check_line_endings(job.cwd).is_ok()).then_some(launch)
    }

    pub fn is_shell(&self) -> bool {
        Language::from_program(&self.argv[0]) == Some(Language::Shell)
    }

    fn from_argv(argv: Vec<String>, env: Arc<Environment>, cwd: &Path) -> Result<Launch, Failure> {
        let path = Path::new(&argv[0]);
        // On Linux a relative path stays relative, so that a script sees its name as the config spells it.
        let program = if path.is_absolute() || (cfg!(target_os = "linux") && argv[0].contains('/')) {
            path.to_owned()
        } else {
            env.find_program(&argv[0], cwd).ok_or_else(|| create_not_found_failure(&argv[0]))?
        };
        Ok(Launch { program, argv, env, varying_word_count: 0, bypasses_shell: false, bash_construct: None })
    }

    /// Returns `None` if the command needs a shell.
    fn from_simple_command(job: &Job) -> Option<Launch> {
        let tokens = job.command.get_simple_command().filter(|_| cfg!(unix))?;
        let words = tokens.iter().map(|token| if let Token::Word(word) = token { Some(word) } else { None });
        Launch::from_words(job, words.collect::<Option<Vec<_>>>()?)
    }

    fn from_words<'a>(job: &Job, words: impl IntoIterator<Item = &'a Word>) -> Option<Launch> {
        let mut argv = Vec::new();
        let mut env = job.env.clone();
        let mut varying_word_count = 0;
        for word in words {
            let text = expand_word(word, &mut |name| job.get_variable_value(name))?;
            let is_varying = job.is_varying_word(word);
            if argv.is_empty()
                && let Some(name) = word.get_assigned_name()
            {
                let reads_earlier_assignment =
                    word.list_variable_names().any(|name| env.get(name) != job.env.get(name));
                if is_varying || reads_earlier_assignment || job.get_call_variable(name).is_some() {
                    return None;
                }
                env.set_variable(name, &text[name.len() + 1..]);
                continue;
            }
            if argv.is_empty() && is_shell_builtin(&text) {
                return None;
            }
            if is_varying || varying_word_count > 0 {
                varying_word_count += 1;
            }
            argv.push(text);
        }
        if argv.is_empty() {
            return None;
        }
        let launch = Launch { varying_word_count, bypasses_shell: true, ..Launch::from_argv(argv, env, job.cwd).ok()? };
        Some(launch.resolve_shebang(job.cwd))
    }

    fn from_script(path: &Path, default_interpreter: &str, args: &[String], job: &Job) -> Result<Launch, Failure> {
        let header = read_file_header(path).map_err(|error| {
            let kind = if is_resource_error(&error) { FailureKind::RunnerError } else { FailureKind::HookError };
            Failure::new(kind, format!("cannot read {}: {error}", path.display()))
        })?;
        let mut argv = match Shebang::parse(&header) {
            Some(shebang) => shebang.into_argv(),
            None if header.starts_with(b"\x7fELF") => Vec::new(),
            None => vec![default_interpreter.to_owned()],
        };
        argv.push(path.to_string_lossy().into_owned());
        argv.extend_from_slice(args);
        Launch::from_argv(argv, job.env.clone(), job.cwd)
    }

    /// Names the interpreter of an executable script explicitly, as the kernel or a shell would, so that it can start warm.
    fn resolve_shebang(self, cwd: &Path) -> Launch {
        if can_start_warm(&self.argv[0]) {
            return self;
        }
        let script = cwd.join(&self.program);
        let header = read_file_header(&script).unwrap_or_default();
        let mut argv = match Shebang::parse(&header) {
            Some(shebang) => shebang.into_argv(),
            None if cfg!(unix) && is_script_without_shebang(&header) => vec!["/bin/sh".into()],
            None => return self,
        };
        let is_executable = || which::which(&script).is_ok();
        if !can_start_warm(&argv[0]) || !is_executable() {
            return self;
        }
        argv.push(self.program.to_string_lossy().into_owned());
        argv.extend_from_slice(&self.argv[1..]);
        match Launch::from_argv(argv, self.env.clone(), cwd) {
            Ok(launch) => Launch { program: launch.program, argv: launch.argv, ..self },
            Err(_) => self,
        }
    }

    /// A shell fails on `exit 0\r` with exit code 2, which would be mistaken for a deny.
    fn check_line_endings(&self, cwd: &Path) -> Result<(), Failure> {
        let script = match Language::from_program(&self.argv[0]) {
            Some(Language::Shell) => self.argv[1..].iter().find(|word| !word.starts_with('-')).map(Path::new),
            Some(Language::Node | Language::Python) => None,
            None => Some(&*self.program),
        };
        if let Some(script) = script
            && has_crlf_line_ending(&cwd.join(script))
        {
            return Err(Failure::from_hook_error(format!(
                "{} has CRLF line endings; save it with LF",
                script.display()
            )));
        }
        Ok(())
    }
}

fn can_start_warm(program: &str) -> bool {
    Language::from_program(program).is_some() || get_program_name(program) == "uv"
}

/// Returns the command text, in which each path variable expands to one word.
fn quote_path_variables(job: &Job) -> String {
    let text = job.command.get_text();
    if !job.list_path_names().any(|name| text.contains(name)) {
        return text.into_owned();
    }
    job.command.quote_path_variables(|name| job.list_path_names().any(|path_name| path_name == name)).into_owned()
}

/// Expands `${NAME}` for directory variables in an argument that no shell processes.
fn substitute_directory_variables(word: &str, job: &Job) -> String {
    substitute_braced_variables(word, |name| {
        let variable = job.get_call_variable(name).filter(|variable| variable.kind == VariableKind::Directory)?;
        Some(variable.value.to_string())
    })
}
