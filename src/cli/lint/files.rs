//! Finds scripts and programs that are missing or cannot start.

use std::path::Path;

use super::context::LintContext;
use super::posix::{check_bash_syntax, find_program_name, is_posix_shell};
use crate::process::{Shebang, has_crlf_line_ending};
use crate::shell::{self, Command, CommandKind, Language};
use crate::syntax::Finding;
use crate::system::path::resolve_path;

/// Words that test for a file, branch, or change the directory or the environment.
const RUNTIME_CHECK_WORDS: &[&str] =
    &["cd", "[", "[[", "test", "if", "command", "type", "which", "source", ".", "export", "case", "for", "{"];

struct Script<'a> {
    /// The path as the command spells it.
    name: &'a str,
    path: &'a Path,
    /// The program that the command passes the script to.
    explicit_interpreter: Option<&'a str>,
}

pub fn check_files(context: &LintContext, command: &Command) -> Vec<Finding> {
    let programs = list_programs(command);
    if has_runtime_checks(command, &programs) || context.has_configured_variable("PATH") {
        return Vec::new();
    }
    let mut findings = Vec::new();
    let has_fallback = command.get_text().contains("||");
    for program in programs.iter().flatten() {
        if !has_fallback && !program.contains('/') {
            findings.extend(check_program_exists(context, program));
        }
    }
    let explicit_interpreter = match &programs[..] {
        [Some(program)] if !program.contains('/') => Some(program.as_str()),
        _ => None,
    };
    let paths = &context.settings.paths;
    for name in context.hook.list_named_scripts(paths) {
        let path = resolve_path(paths.get_script_base(&context.hook.definition.origin), &name);
        if path.is_file() {
            findings.extend(check_script(context, command, &Script { name: &name, path: &path, explicit_interpreter }));
        } else if !has_fallback && !path.exists() && !path.with_extension("js").exists() {
            let problem = format!("the script {name} does not exist");
            findings.push(context.create_command_error(problem, format!("it resolves to {}", path.display())));
        }
    }
    findings
}

/// Returns one element for each simple command. `None` stands for a program name that contains an expansion.
fn list_programs(command: &Command) -> Vec<Option<String>> {
    if let CommandKind::Exec(words) = &command.kind {
        return vec![words.first().filter(|program| !program.contains("${")).cloned()];
    }
    let commands = shell::split_commands(command.get_tokens().unwrap_or_default());
    commands.iter().map(|words| find_program_name(words)).collect()
}

/// True if the files that `command` runs cannot be determined statically.
fn has_runtime_checks(command: &Command, programs: &[Option<String>]) -> bool {
    programs.iter().flatten().any(|program| RUNTIME_CHECK_WORDS.contains(&program.as_str()))
        || command.get_text().contains("PATH=")
}

fn check_program_exists(context: &LintContext, program: &str) -> Option<Finding> {
    let cwd = context.settings.paths.get_script_base(&context.hook.definition.origin);
    if shell::is_shell_builtin(program) || context.env.find_program(program, cwd).is_some() {
        return None;
    }
    Some(context.create_command_error(format!("`{program}` was not found"), "install it, or add it to the PATH"))
}

fn check_script(context: &LintContext, command: &Command, script: &Script) -> Vec<Finding> {
    let Script { name, path, explicit_interpreter } = *script;
    let shebang_program = Shebang::read(path).and_then(|shebang| shebang.into_argv().into_iter().next());
    let is_script_command = matches!(command.kind, CommandKind::Script { .. });
    let is_run_directly =
        !is_script_command && explicit_interpreter.is_none() && command.get_simple_command().is_some();
    let interpreter = match (&command.kind, explicit_interpreter) {
        (CommandKind::Script { default_interpreter, .. }, _) => {
            shebang_program.as_deref().unwrap_or(default_interpreter)
        }
        (_, Some(interpreter)) => interpreter,
        (_, None) if is_run_directly => shebang_program.as_deref().unwrap_or("sh"),
        (_, None) => return Vec::new(),
    };

    let mut findings = Vec::new();
    let is_argument = command.get_text().contains(&format!(" {name}"));
    if is_run_directly && cfg!(unix) && !is_argument && which::which(path).is_err() {
        let help = format!("run `chmod +x {name}`");
        findings.push(context.create_command_error(format!("{name} is not executable"), help));
    }
    if is_run_directly || is_script_command {
        findings.extend(check_program_exists(context, interpreter));
    }
    let requires_lf = match Language::from_program(interpreter) {
        Some(language) => language == Language::Shell,
        None => is_run_directly,
    };
    if requires_lf && has_crlf_line_ending(path) {
        let problem = format!("{name} has CRLF line endings");
        findings.push(context.create_command_error(problem, "save it with LF line endings"));
    }
    if is_posix_shell(interpreter) {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        findings.extend(check_bash_syntax(context, &text, name));
    }
    findings
}
