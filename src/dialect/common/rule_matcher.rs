//! Reads a matcher such as `Bash(git add *)` as permission rules. As a glob or a regex, it would match no tool.

use super::rule::Rule;
use crate::dialect::parser::ConfigParser;
use crate::dialect::triggers::Triggers;
use crate::model::{HookContext, Matcher, ToolMap};
use crate::syntax::{Finding, Span};

/// Like `create_rule_matcher`, with a warning. Returns `None` if no trigger is a tool event.
pub fn parse_rule_matcher(
    parser: &mut ConfigParser,
    source: &str,
    span: &Span,
    triggers: &Triggers,
) -> Option<Matcher> {
    let matcher = create_rule_matcher(source).filter(|_| triggers.list_events().any(Rule::supports_event))?;
    let warning = Finding::new_warning(span, format!("`{source}` is a permission rule, so it is read as `if`"));
    parser.report(&warning.with_help("a matcher normally holds only tool names"));
    Some(matcher)
}

/// Returns a matcher for the tools of the rules in `source`, or `None` if `source` does not hold rules.
pub fn create_rule_matcher(source: &str) -> Option<Matcher> {
    let tool_globs: Vec<String> = parse_rules(source)?.iter().flat_map(Rule::get_tool_globs).cloned().collect();
    Some(Matcher::from_rule_tools(source, &tool_globs))
}

/// The part of `Protocol::find_skip_reason` that every dialect has.
pub fn find_rule_mismatch(context: &HookContext) -> Option<&'static str> {
    let matcher = &context.definition.matcher;
    if !matcher.is_permission_rule() || !Rule::supports_event(context.definition.event) {
        return None;
    }
    let is_match = parse_rules(matcher.source.as_deref()?)?.iter().any(|rule| rule.may_match(context));
    if is_match { None } else { Some("the permission rule in its matcher does not match") }
}

fn parse_rules(source: &str) -> Option<Vec<Rule>> {
    if !source.contains('(') {
        return None;
    }
    let alternatives = split_alternatives(source);
    if !alternatives.iter().copied().any(is_permission_rule) {
        return None;
    }
    let parse_rule = |text: &str| Rule::parse(&if text.contains('(') { text.into() } else { text.replace(".*", "*") });
    let rules: Vec<Rule> = alternatives.into_iter().map(parse_rule).collect();
    rules.iter().all(Rule::is_valid).then_some(rules)
}

/// Splits `source` at each `|` and `,` outside parentheses.
fn split_alternatives(source: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |character| {
        match character {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && matches!(character, '|' | ',')
    };
    source.split(is_separator).map(str::trim).filter(|alternative| !alternative.is_empty()).collect()
}

/// Tells `Bash(ls)` and `Edit(*.ts)` from a regex with a group, such as `Web(Fetch|Search)` or `Write(File)`.
fn is_permission_rule(text: &str) -> bool {
    let Some((tool_name, pattern)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) else { return false };
    if pattern.starts_with('?') {
        return false;
    }
    let cannot_match_name = pattern.starts_with('*') || pattern.contains([' ', '/', ':']);
    let is_name_suffix = pattern.starts_with(char::is_uppercase) && pattern.chars().all(char::is_alphanumeric);
    let is_regex = pattern.contains(['|', '\\', '[']) || pattern.starts_with('_') || matches!(pattern, ".*" | ".+");
    cannot_match_name || (ToolMap::find_default_canonical_name(tool_name).is_some() && !is_name_suffix && !is_regex)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_told_from_a_regex() {
        for source in
            ["Bash(git add *)", "Bash(ls)", "Edit(*.ts)", "Read(.env)", "exec(a:*)", "Bash(a | b)|Edit(a/b),mcp__.*"]
        {
            assert!(create_rule_matcher(source).is_some(), "{source}");
        }
        for source in
            ["Web(Fetch|Search)", "Bash(.*)", "Write(File)", "Edit(?:or)", "mcp__a__(b)", "(Edit|Write)", "Bash"]
        {
            assert!(create_rule_matcher(source).is_none(), "{source}");
        }
    }
}
