//! Recognizes an interpreter's error for a missing script. Python, `dash` and `uv` exit with 2, which is not a deny.

use std::path::Path;

use super::job::Job;
use crate::model::RawOutput;
use crate::shell::{Token, find_script_argument, list_scripts_by_command};

const ERROR_MESSAGES: &[&str] = &["can't open file", "cannot open", "Can't open", "No such file", "Cannot find module"];

/// Both stderr and the file system must agree. Stderr alone could be echoed tool input, and the file's absence alone
/// would ignore a `cd` in the command. `argv` is empty if the command is more than one program.
pub(super) fn find_missing_script(job: &Job, argv: &[String], output: &RawOutput) -> Option<String> {
    if output.exit_code.is_none_or(|code| code == 0) || !output.stdout.is_empty() {
        return None;
    }
    let script = match find_script_argument(argv) {
        Some(script) => script.to_owned(),
        None => find_last_pipeline_script(job)?,
    };
    let file_name = Path::new(&script).file_name().unwrap_or_default().to_string_lossy();
    let is_reported =
        ERROR_MESSAGES.iter().any(|message| output.stderr.contains(message)) && output.stderr.contains(&*file_name);
    // Node appends `.js` to a name that it does not find.
    let is_missing = is_reported && !job.cwd.join(&script).exists() && !job.cwd.join(format!("{script}.js")).exists();
    is_missing.then_some(script)
}

/// Only in a pipeline is the exit code certain to be that of the last command, and not another command's deny.
fn find_last_pipeline_script(job: &Job) -> Option<String> {
    let is_other_operator = |token: &Token| matches!(token, Token::Operator(operator) if *operator != '|');
    if job.command.get_tokens()?.iter().any(is_other_operator) || job.command.get_text().contains("||") {
        return None;
    }
    list_scripts_by_command(job.command, |name| job.get_variable_value(name)).pop()?
}
