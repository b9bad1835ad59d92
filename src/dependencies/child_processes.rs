//! The commands that source text starts with literal arguments, as in `execSync("sh check.sh")`.

use super::discovery::{Discovery, Task};
use super::language::SourceLanguage;
use super::path_expression::PathEvaluator;
use super::source_lexer::SourceToken::{self, Name, Symbol, Text};
use super::source_lexer::split_arguments;
use crate::shell::{Scope, Value};

/// Returns the names of the functions that start a process in `text`. Names such as `exec` and `run` are common, so
/// they count only if `text` mentions their module.
pub(super) fn list_spawn_functions(language: SourceLanguage, text: &str) -> &'static [&'static str] {
    match language {
        SourceLanguage::JavaScript if text.contains("child_process") => {
            &["exec", "execSync", "execFile", "execFileSync", "spawn", "spawnSync"]
        }
        SourceLanguage::Python if text.contains("subprocess") => {
            &["run", "call", "check_call", "check_output", "getoutput", "getstatusoutput", "Popen", "system", "popen"]
        }
        SourceLanguage::Python => &["system", "popen"],
        SourceLanguage::Perl | SourceLanguage::Ruby | SourceLanguage::Php => &["system", "exec", "shell_exec"],
        _ => &[],
    }
}

impl Discovery<'_> {
    /// `tokens` follow the opening parenthesis of a call to one of `list_spawn_functions`.
    pub(super) fn add_child_process(&mut self, tokens: &[SourceToken], evaluator: &PathEvaluator) {
        let mut words = Vec::new();
        let mut has_array = false;
        let mut options = Vec::new();
        for argument in split_arguments(tokens) {
            match argument {
                [Symbol(b'['), elements @ ..] => {
                    has_array = true;
                    words.extend(split_arguments(elements).into_iter().map(|word| evaluate_string(word, evaluator)));
                }
                [Symbol(b'{'), properties @ ..] => options.extend(split_arguments(properties)),
                [Name(_), Symbol(b'='), ..] => options.push(argument),
                _ => words.push(evaluate_string(argument, evaluator)),
            }
        }
        let mut cwd = self.process_directory.clone();
        for option in options {
            if let [Name("cwd"), Symbol(b':' | b'='), expression @ ..] = option
                && let Some(directory) = evaluate_string(expression, evaluator).resolve_path(&cwd)
            {
                cwd = directory;
            }
        }
        let scope = Scope::new(cwd.as_path()).create_child(&Value::new("sh"), &[], &cwd);
        // An unknown argument after a command line is a callback or an options object.
        let is_command_line = !has_array && words.iter().skip(1).all(|word| !word.is_known());
        // A function such as `spawn` takes a program path, which may contain spaces.
        let is_program_path = |word: &Value| word.resolve_path(&cwd).is_some_and(|path| path.as_path().is_file());
        match words.first() {
            Some(line) if is_command_line && !is_program_path(line) => {
                self.add_indirect_task(Task::ShellText { text: line.text.clone(), scope });
            }
            Some(_) => self.add_indirect_words(words, scope),
            None => {}
        }
    }
}

/// Evaluates a path expression or a concatenation. Each operand that cannot be evaluated is unknown.
fn evaluate_string(tokens: &[SourceToken], evaluator: &PathEvaluator) -> Value {
    match tokens {
        [Name("process"), Symbol(b'.'), Name("execPath")] => return Value::new("node"),
        [Name("sys"), Symbol(b'.'), Name("executable")] => return Value::new("python"),
        [Name("f"), Text(template)] => return Value::new(expand_format_string(template, evaluator)),
        [Text(_), ..] => {}
        _ => return evaluate_operand(tokens, evaluator),
    }
    let mut text = String::new();
    let mut operand_start = 0;
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Symbol(b'(' | b'[') => depth += 1,
            Symbol(b')' | b']') => depth = depth.saturating_sub(1),
            Symbol(b'+') | Text(_) if depth == 0 => {
                text.push_str(&evaluate_operand(&tokens[operand_start..index], evaluator).text);
                operand_start = index + 1;
                if let Text(literal) = token {
                    text.push_str(&literal.replace("\\\"", "\"").replace("\\'", "'"));
                }
            }
            _ => {}
        }
    }
    text.push_str(&evaluate_operand(&tokens[operand_start..], evaluator).text);
    Value::new(text)
}

fn evaluate_operand(tokens: &[SourceToken], evaluator: &PathEvaluator) -> Value {
    match evaluator.evaluate_path(tokens) {
        Some(path) => Value::new(path.to_string_lossy()),
        None if tokens.iter().all(|token| *token == Symbol(b'\n')) => Value::default(),
        None => Value::create_unknown(),
    }
}

/// Replaces each `{name}` in a Python f-string.
fn expand_format_string(mut template: &str, evaluator: &PathEvaluator) -> String {
    let mut text = String::new();
    while let Some((literal, remainder)) = template.split_once('{')
        && let Some((name, remainder)) = remainder.split_once('}')
    {
        text.push_str(literal);
        text.push_str(&evaluate_operand(&[Name(name)], evaluator).text);
        template = remainder;
    }
    text + template
}
