//! Finds errors in the text of a POSIX shell command.

use std::sync::LazyLock;

use regex::Regex;

use super::context::LintContext;
use super::posix::{check_bash_syntax, find_program_name, is_posix_shell};
use super::variables::{check_single_quoted_variables, check_unset_variables};
use crate::shell::{self, Command};
use crate::syntax::Finding;

const COMMAND_LABEL: &str = "this command";

/// A quoted `grep` pattern that starts with `--`, after flags that do not end in `e`.
static GREP_PATTERN_AS_OPTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\bgrep(?: -[a-zA-Z]*[a-df-zA-Z])* ["']--[\w-]+\|"#).expect("the pattern is valid"));

pub fn check_shell_text(context: &LintContext, command: &Command) -> Vec<Finding> {
    let Some(text) = command.get_posix_text() else { return Vec::new() };
    let mut findings = Vec::new();
    if let Some(finding) = check_bash_syntax(context, text, COMMAND_LABEL) {
        findings.push(finding);
    } else if command.get_simple_command().is_none() {
        findings.extend(check_syntax_with_sh(context, text));
    }
    for words in shell::split_commands(command.get_tokens().unwrap_or_default()) {
        // The third word of `sh -c` is shell text too.
        if find_program_name(&words).is_some_and(|program| is_posix_shell(&program))
            && let Some(inner_text) = words.get(2).and_then(|word| word.to_literal())
        {
            findings.extend(check_bash_syntax(context, &inner_text, COMMAND_LABEL));
        }
    }
    findings.extend(check_single_quoted_variables(context, command));
    if GREP_PATTERN_AS_OPTION.is_match(text) {
        let problem = "grep parses this pattern as an option, so it never matches";
        findings.push(context.create_command_warning(problem, "put `-e` before the pattern"));
    }
    findings.extend(check_unset_variables(context, text));
    findings
}

/// On a syntax error `sh` exits with code 2, which would deny the call. With `-n`, it parses `text` and runs nothing.
fn check_syntax_with_sh(context: &LintContext, text: &str) -> Option<Finding> {
    let output = std::process::Command::new("/bin/sh").args(["-n", "-c", text]).env_clear().output().ok()?;
    if output.status.success() {
        return None;
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    Some(context.create_command_error("this command is not valid shell text", stderr.trim()))
}
