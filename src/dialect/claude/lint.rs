//! The lint rules for a Claude Code handler's matcher and `if` rule.

use crate::dialect::common::lint::get_effective_matcher_source;
use crate::dialect::common::rule::Rule;
use crate::model::HookDefinition;
use crate::syntax::Finding;

pub fn lint_handler(definition: &HookDefinition, rule: Option<&Rule>) -> Vec<Finding> {
    let mut findings = Vec::new();
    if rule.is_some() && !Rule::supports_event(definition.event) {
        let problem = format!("a hook with `if` never runs on {}", definition.event.get_name());
        findings.push(Finding::new_warning(&definition.origin.action_span, problem).with_help("remove the `if`"));
    }
    findings.extend(lint_matcher_syntax(definition));
    findings
}

fn lint_matcher_syntax(definition: &HookDefinition) -> Option<Finding> {
    let source = get_effective_matcher_source(definition)?;
    let span = &definition.origin.matcher_span;
    let is_mcp_server_name = |name: &str| name.starts_with("mcp__") && name.matches("__").count() == 1;
    if !definition.matcher.is_regex() && source.split('|').any(is_mcp_server_name) {
        return Some(
            Finding::new_warning(span, "an MCP server's name alone matches no tool").with_help("add `__.*` to it"),
        );
    }
    None
}
