//! Shell analysis that the checks of command text and of script files share.

use super::context::LintContext;
use crate::shell::{self, Word};
use crate::syntax::Finding;

pub fn is_posix_shell(program: &str) -> bool {
    matches!(program.rsplit('/').next(), Some("sh" | "dash"))
}

/// Returns the program of a simple command, or `None` if it contains an expansion.
pub fn find_program_name(words: &[&Word]) -> Option<String> {
    words.iter().find(|word| !word.is_assignment())?.to_literal()
}

/// `text` runs under `sh`. The message refers to it as `label`.
pub fn check_bash_syntax(context: &LintContext, text: &str, label: &str) -> Option<Finding> {
    let construct = shell::find_bash_syntax(text)?;
    let problem = format!("{label} uses bash's `{construct}`, which sh lacks on many systems");
    Some(context.create_command_warning(
        problem,
        "it runs under bash where that is installed; name bash, or use only POSIX syntax",
    ))
}
