//! Finds problems in a valid hook without running it. Ambiguous cases are not reported, to avoid false positives.

mod context;
mod files;
mod linter;
mod matcher;
mod posix;
mod shell_text;
mod timeout;
mod variables;

pub use context::LintContext;
pub use linter::lint_hook;
