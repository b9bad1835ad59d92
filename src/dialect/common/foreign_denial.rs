//! Applies a denial that a hook wrote in the format of another dialect, unless the hook only echoed its payload.

use super::denial::{Denial, has_data_key};
use super::event_rules::apply_event_rules;
use super::json_repair::find_malformed_denial;
use super::payload_echo::{contains_line, contains_object, equals_json};
use super::stdin_json::{ToolFormat, build_stdin_chunks};
use super::stdout_scan::check_json_syntax;
use crate::json::{RawObject, find_embedded_objects};
use crate::model::{HookContext, HookOutput, Protocol, RawOutput};

/// For a hook whose stdout is otherwise a message: the denial must be all of the trimmed `stdout`, and must equal no
/// value in the payload.
pub fn find_sole_denial(context: &HookContext, stdout: &str) -> Option<Denial> {
    if !context.can_block() {
        return None;
    }
    let build_payload = || build_stdin_chunks(context, ToolFormat::Host).concat();
    if let Some(object) = RawObject::parse(stdout) {
        return Denial::from_object(&object, context.definition.event)
            .filter(|_| !contains_object(&build_payload(), &object));
    }
    let is_sole_line = || !stdout.contains('\n') && !contains_line(&build_payload(), stdout);
    Denial::from_line(stdout).filter(|_| is_sole_line()).or_else(|| find_malformed_denial(context, stdout))
}

/// Adds what a command's own dialect does not read to its `output`: a foreign denial, or invalid JSON.
pub fn complete_parsed_output(
    mut output: HookOutput,
    protocol: &dyn Protocol,
    context: &HookContext,
    raw_output: &RawOutput,
) -> HookOutput {
    let stdout = raw_output.get_trimmed_stdout();
    apply_foreign_denial(&mut output, protocol, context, stdout);
    check_json_syntax(&mut output, context, stdout);
    output
}

/// For a hook whose output is parsed: adds a denial anywhere in the trimmed `stdout` to `output`, which is what the
/// hook's own dialect has read from it.
pub fn apply_foreign_denial(output: &mut HookOutput, protocol: &dyn Protocol, context: &HookContext, stdout: &str) {
    if !context.can_block() {
        return;
    }
    let denials = list_denials(protocol, context, stdout).into_iter();
    // `max_by_key` returns the last of equal elements.
    let Some(denial) = denials.rev().max_by_key(|denial| denial.decision) else { return };
    if denial.decision > output.decision {
        output.messages.retain(|message| message != stdout);
        output.context.retain(|text| text != stdout);
        denial.apply_to(output);
        // The reason of a stop request is a notice instead.
        let is_stop_request = output.stop_reason.is_some();
        apply_event_rules(output, context);
        if !is_stop_request {
            output.copy_reason_to_messages();
        }
    }
}

fn list_denials(protocol: &dyn Protocol, context: &HookContext, stdout: &str) -> Vec<Denial> {
    let parse_object = |object: RawObject| {
        Denial::from_object(&object, context.definition.event).filter(|_| !is_whole_echo(protocol, context, &object))
    };
    if let Some(object) = RawObject::parse(stdout) {
        return Vec::from_iter(parse_object(object));
    }
    let mut denials: Vec<Denial> = find_embedded_objects(stdout).filter_map(parse_object).collect();
    denials.extend(find_text_denial(context, stdout));
    denials.extend(find_malformed_denial(context, stdout));
    denials
}

/// A value nested in the input does not count, since a model could add one to suppress a guard's denial.
fn is_whole_echo(protocol: &dyn Protocol, context: &HookContext, object: &RawObject) -> bool {
    has_data_key(object)
        && (equals_json(object, context.call.input.as_compact_json())
            || context.settings.tool_map.map_input(context.call).is_some_and(|input| equals_json(object, &input))
            || equals_json(object, &protocol.build_stdin(context).concat()))
}

/// Only the first and the last line count, since a printed file may have a `deny:` key.
fn find_text_denial(context: &HookContext, stdout: &str) -> Option<Denial> {
    let is_command = context.definition.action.as_command().is_some();
    if is_command && context.definition.event.uses_stdout_as_context() && stdout.contains('\n') {
        return None;
    }
    let is_echo = |line| is_command && contains_line(&build_stdin_chunks(context, ToolFormat::Host).concat(), line);
    let mut lines = stdout.lines();
    let mut outer_lines = [lines.next(), lines.next_back()].into_iter().flatten();
    outer_lines.find_map(|line| Denial::from_line(line).filter(|_| !is_echo(line)))
}
