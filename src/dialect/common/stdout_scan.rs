//! Finds JSON output in stdout. A blocking decision counts anywhere; other fields count only if the object is the
//! whole of stdout.

use serde::de::IgnoredAny;

use crate::json::{RawObject, find_embedded_objects};
use crate::model::{Decision, Failure, HookContext, HookOutput};

pub struct ScannedStdout {
    pub output: HookOutput,
    /// Stdout is exactly one JSON object. Otherwise `output` has only a blocking decision, a stop or a failure.
    pub is_single_object: bool,
}

/// `stdout` must be trimmed.
pub fn scan_stdout(stdout: &str, parse_object: impl Fn(&RawObject) -> HookOutput) -> ScannedStdout {
    if stdout.starts_with('{')
        && let Some(object) = RawObject::parse(stdout)
    {
        return ScannedStdout { output: parse_object(&object), is_single_object: true };
    }
    let mut output = HookOutput::default();
    let mut has_object = false;
    for object in find_embedded_objects(stdout) {
        has_object = true;
        let embedded = parse_object(&object);
        if embedded.decision == Decision::Allow || embedded.has_rewrite() {
            let summary = "printed other output beside an approval or a rewrite, which was ignored";
            output.record_failure(Failure::from_hook_error(summary));
        }
        if embedded.decision.is_blocking() {
            output.raise_decision(embedded.decision, embedded.reason);
        }
        output.stop_reason = output.stop_reason.or(embedded.stop_reason);
    }
    if !has_object && resembles_json_object(stdout) {
        output.record_failure(create_invalid_json_failure());
    }
    ScannedStdout { output, is_single_object: false }
}

fn resembles_json_object(text: &str) -> bool {
    text.strip_prefix('{').is_some_and(|remainder| remainder.ends_with('}') || remainder.trim_start().starts_with('"'))
}

/// For a fail-closed hook, any invalid JSON in the trimmed `stdout` is a failure, since it may have been a denial.
pub fn check_json_syntax(output: &mut HookOutput, context: &HookContext, stdout: &str) {
    let HookContext { definition, call, settings, .. } = *context;
    if !definition.is_fail_closed(settings.default_on_failure)
        || definition.replaces_output
        || output.decision == Decision::Deny
        || output.has_rewrite()
    {
        return;
    }
    // After a tool, stdout may be a masked copy of an output that has the same syntax.
    if has_invalid_json(stdout) && !has_invalid_json(call.output.text.trim()) {
        output.record_failure(create_invalid_json_failure());
    }
}

pub fn starts_with_invalid_json(text: &str) -> bool {
    text.starts_with(['{', '[']) && measure_json_value(text).is_none()
}

/// Tests `text` if it starts with `{`, and each later line that starts with `{"`.
fn has_invalid_json(text: &str) -> bool {
    let find_next_object = |text: &str| text.find("\n{\"").map(|offset| offset + 1);
    let mut remaining = text;
    let mut next_offset = if text.starts_with('{') { Some(0) } else { find_next_object(text) };
    while let Some(offset) = next_offset {
        let Some(length) = measure_json_value(&remaining[offset..]) else { return true };
        remaining = &remaining[offset + length..];
        next_offset = find_next_object(remaining);
    }
    false
}

/// Returns the length of the JSON value at the start of `text`.
pub fn measure_json_value(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

fn create_invalid_json_failure() -> Failure {
    Failure::from_malformed_output("it is not valid JSON")
}
