//! Runs all lint checks on one hook.

use super::context::LintContext;
use super::files::check_files;
use super::matcher::check_matchers;
use super::shell_text::check_shell_text;
use super::timeout::check_timeout_unit;
use crate::syntax::Finding;

pub fn lint_hook(context: &LintContext) -> Vec<Finding> {
    let definition = &context.hook.definition;
    let mut findings = Vec::new();
    findings.extend(check_timeout_unit(context));
    findings.extend(check_matchers(context.hook));
    findings.extend(context.hook.protocol.lint_hook(definition, context.settings));
    if let Some(command) = definition.action.as_command() {
        findings.extend(check_files(context, command));
        findings.extend(check_shell_text(context, command));
    }
    findings
}
