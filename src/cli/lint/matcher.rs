//! Finds matchers that filter nothing.

use crate::model::{Hook, HookDefinition, Matcher};
use crate::syntax::{Finding, Span};

pub fn check_matchers(hook: &Hook) -> Vec<Finding> {
    let definition = &hook.definition;
    let span = &definition.origin.matcher_span;
    let mut findings = Vec::new();
    findings.extend(check_match_all_regex(&definition.matcher, span));
    if let Some(path_matcher) = hook.protocol.get_conditions().path_matcher {
        findings.extend(check_match_all_regex(path_matcher, span));
    }
    findings.extend(check_ignored_matcher(definition));
    findings
}

fn check_match_all_regex(matcher: &Matcher, span: &Span) -> Option<Finding> {
    let source = matcher.source.as_deref()?;
    let is_intended = source.contains("(?!") || source.trim_matches(['^', '$', '(', ')']) == ".*";
    let matches_everything = matcher.is_regex() && matcher.matches("") && matcher.matches("\u{1}");
    if is_intended || !matches_everything {
        return None;
    }
    let problem = format!("the regex `{source}` matches everything");
    Some(Finding::new_warning(span, problem).with_help("check for an extra `|`, `*` or `?`"))
}

fn check_ignored_matcher(definition: &HookDefinition) -> Option<Finding> {
    let source = definition.matcher.source.as_deref()?;
    let is_wildcard = matches!(source.trim(), "" | "*") || source == ".*";
    // One matcher of such an entry may serve several events.
    let may_be_shared = definition.is_for_every_event() || definition.action.is_http_request();
    if definition.event.get_match_field().is_some() || is_wildcard || may_be_shared {
        return None;
    }
    let problem = format!("{} has no field to match, so this hook always runs", definition.event.get_name());
    Some(Finding::new_warning(&definition.origin.matcher_span, problem).with_help("remove the matcher"))
}
