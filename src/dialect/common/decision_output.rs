//! Combines the exit code, stderr and stdout of a hook that prints `decision_json`.

use serde::Serialize;

use super::decision_json::parse_decision_object;
use super::event_rules::apply_event_rules;
use super::stdout_scan::{ScannedStdout, scan_stdout};
use crate::json::serialize_value;
use crate::model::{Action, Decision, Event, Failure, HookContext, HookDefinition, HookOutput, RawOutput};

/// What happens to the reason of a background hook's blocking decision.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum BackgroundReason {
    #[default]
    Discard,
    AddToContext,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WorktreeOutput<'a> {
    worktree_path: &'a str,
}

pub fn parse_decision_output(
    context: &HookContext,
    raw_output: &RawOutput,
    background_reason: BackgroundReason,
) -> HookOutput {
    let mut output = parse_exit_code_and_stdout(context, raw_output);
    apply_event_rules(&mut output, context);
    if context.definition.is_background {
        // The decision has no effect, but the hook's text still reaches the model.
        output.context.extend_from_slice(&output.notices);
        let reason = output.reason.take();
        if background_reason == BackgroundReason::AddToContext {
            output.context.extend(reason);
        }
    } else if context.can_block() {
        output.copy_reason_to_messages();
    }
    output
}

fn parse_exit_code_and_stdout(context: &HookContext, raw_output: &RawOutput) -> HookOutput {
    let definition = context.definition;
    let stdout = raw_output.get_trimmed_stdout();
    let ScannedStdout { mut output, is_single_object } =
        scan_stdout(stdout, |object| parse_decision_object(context, object));
    let is_worktree_creation = definition.event == Event::WorktreeCreate;
    // A JSON object normally takes precedence over a non-zero exit code.
    let reports_failure =
        !is_single_object || is_worktree_creation || definition.is_fail_closed(context.settings.default_on_failure);

    if raw_output.has_blocking_exit_code() {
        output.failure = None;
        if definition.event == Event::PermissionRequest {
            output.notices.push(format!("Hook {} exited 2, but only JSON decides here", definition.name));
        } else {
            output.raise_decision(Decision::Deny, Some(raw_output.stderr.trim().to_owned()));
        }
    } else if reports_failure && let Some(failure) = raw_output.get_failure() {
        if is_worktree_creation {
            output.raise_decision(Decision::Deny, Some(failure.format_cause()));
        }
        output.failure = Some(failure);
    } else if !is_single_object && !stdout.is_empty() && output == HookOutput::default() {
        apply_plain_text(&mut output, definition, stdout);
    }
    output
}

fn apply_plain_text(output: &mut HookOutput, definition: &HookDefinition, stdout: &str) {
    if matches!(definition.action, Action::Webhook(_)) {
        output.record_failure(Failure::from_malformed_output("the response body is not a JSON object"));
    } else if definition.event == Event::WorktreeCreate {
        output.hook_specific_output = Some(serialize_value(&WorktreeOutput { worktree_path: stdout }));
    } else if definition.event.uses_stdout_as_context() {
        output.context.push(stdout.to_owned());
    } else {
        output.push_message(stdout);
    }
}
