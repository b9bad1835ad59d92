//! The output format with a `result` or `action` key in JSON, or a prefix such as `deny:` in text.

use super::decision_json::apply_blocking_decisions;
use super::stdout_scan::{ScannedStdout, scan_stdout};
use crate::json::{RawObject, unquote_value};
use crate::model::{Decision, Event, Failure, HookDefinition, HookOutput};
use crate::text::case::strip_prefix_ignoring_case;

/// The keys from which a decision is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DecisionKeys {
    /// `result` and `action`.
    ResultOnly,
    /// Also the keys of `decision_json`, for a blocking decision.
    ResultAndDecisionJson,
}

/// Parses the trimmed `stdout` of a command, as JSON or as prefixed text.
pub fn parse_result_stdout(definition: &HookDefinition, stdout: &str, decision_keys: DecisionKeys) -> HookOutput {
    let ScannedStdout { mut output, is_single_object } = scan_result_json(definition, stdout, decision_keys);
    let is_result_object = is_single_object && (output != HookOutput::default() || has_result_keyword(stdout));
    if !is_result_object {
        apply_prefixed_text(&mut output, definition, stdout);
    }
    output
}

/// A service may respond with any body, so plain text and an unknown `result` are ignored.
pub fn parse_result_body(definition: &HookDefinition, body: &str) -> HookOutput {
    let ScannedStdout { mut output, .. } = scan_result_json(definition, body, DecisionKeys::ResultAndDecisionJson);
    if output.failure.as_ref().is_some_and(|failure| *failure == create_unknown_result_failure()) {
        output.failure = None;
    }
    output.copy_reason_to_messages();
    output
}

/// Parses only the JSON in the trimmed `stdout`.
fn scan_result_json(definition: &HookDefinition, stdout: &str, decision_keys: DecisionKeys) -> ScannedStdout {
    scan_stdout(stdout, |object| parse_result_object(definition, object, decision_keys))
}

fn parse_result_object(definition: &HookDefinition, object: &RawObject, decision_keys: DecisionKeys) -> HookOutput {
    let mut output = HookOutput::default();
    let message = object.get_text("message");
    match get_result_keyword(object).as_deref() {
        Some("ok" | "allow") => apply_continue_result(&mut output, definition, message),
        Some("warning" | "warn") => apply_warning_result(&mut output, definition, message),
        Some("modify") => {
            let rewrite = object.get_raw("modified_content").or(object.get_raw("args"));
            apply_modify_result(&mut output, definition, rewrite.map(unquote_value));
            output.messages.extend(message);
        }
        Some(keyword) => match parse_blocking_decision(keyword) {
            Some(decision) => output.raise_decision(decision, message.or_else(|| object.get_text("reason"))),
            None => output.record_failure(create_unknown_result_failure()),
        },
        None if definition.event == Event::SystemPrompt => apply_continue_result(&mut output, definition, message),
        None => {}
    }
    if decision_keys == DecisionKeys::ResultAndDecisionJson {
        apply_blocking_decisions(&mut output, object);
    }
    output
}

/// `deny:` counts on any line. The other prefixes count only at the start of `stdout`.
fn apply_prefixed_text(output: &mut HookOutput, definition: &HookDefinition, stdout: &str) {
    let strip_prefix = |prefix| strip_prefix_ignoring_case(stdout, prefix);
    if let Some(line_reason) = find_prefixed_line(stdout, "deny:") {
        let reason = strip_prefix("deny:").unwrap_or(line_reason);
        output.raise_decision(Decision::Deny, Some(reason.to_owned()));
    }
    if output.decision.is_blocking() {
        return;
    }
    if let Some(rewrite) = strip_prefix("modify:") {
        // The scan may have interpreted the rewrite itself as an embedded result.
        *output = HookOutput::default();
        apply_modify_result(output, definition, Some(rewrite.to_owned()));
    } else if definition.event.has_tool() && find_prefixed_line(stdout, "modify:").is_some() {
        let summary = "printed other output before `modify:`, so the rewrite was ignored";
        output.record_failure(Failure::from_hook_error(summary));
    } else if let Some(warning) = strip_prefix("warning:").or_else(|| strip_prefix("warn:")) {
        apply_warning_result(output, definition, Some(warning.to_owned()));
    } else if !stdout.eq_ignore_ascii_case("ok") {
        apply_continue_result(output, definition, Some(stdout.to_owned()));
    }
}

/// Returns the remainder of the first line of `text` that starts with `prefix`.
fn find_prefixed_line<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.lines().find_map(|line| strip_prefix_ignoring_case(line.trim_start_matches('\u{feff}').trim_start(), prefix))
}

fn has_result_keyword(json: &str) -> bool {
    RawObject::parse(json).is_some_and(|object| get_result_keyword(&object).is_some())
}

/// `result` takes precedence over `action`, unless only `action` is a blocking decision.
fn get_result_keyword(object: &RawObject) -> Option<String> {
    let mut keywords = ["result", "action"].into_iter().filter_map(|key| object.get_keyword(key));
    let blocking_keyword = keywords.clone().find(|keyword| parse_blocking_decision(keyword).is_some());
    blocking_keyword.or_else(|| keywords.next())
}

fn parse_blocking_decision(keyword: &str) -> Option<Decision> {
    Decision::parse(keyword).filter(|decision| decision.is_blocking())
}

fn create_unknown_result_failure() -> Failure {
    Failure::from_malformed_output("expected ok, allow, deny, block, modify or warning")
}

fn apply_continue_result(output: &mut HookOutput, definition: &HookDefinition, message: Option<String>) {
    let Some(message) = message.filter(|message| !message.is_empty()) else { return };
    if definition.event.uses_stdout_as_context() {
        output.context.push(message);
    } else {
        output.messages.push(message);
    }
}

fn apply_warning_result(output: &mut HookOutput, definition: &HookDefinition, warning: Option<String>) {
    let Some(warning) = warning.filter(|warning| !warning.is_empty()) else { return };
    output.notices.push(format!("Hook {} warns: {warning}", definition.name));
    output.messages.push(warning);
}

fn apply_modify_result(output: &mut HookOutput, definition: &HookDefinition, rewrite: Option<String>) {
    match rewrite {
        None => output.record_failure(Failure::from_malformed_output("`modify` needs `modified_content` or `args`")),
        Some(rewrite) if definition.event.is_post_tool() => output.rewritten_output = Some(rewrite),
        Some(rewrite) if definition.event.has_tool() => output.rewritten_input = Some(rewrite),
        Some(rewrite) => output.context.push(rewrite),
    }
}
