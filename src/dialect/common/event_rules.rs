//! The events on which a blocking decision has a special meaning.

use crate::model::{Decision, Event, HookContext, HookOutput};

pub fn apply_event_rules(output: &mut HookOutput, context: &HookContext) {
    if !context.can_block() {
        return;
    }
    match context.definition.event {
        // A hook cannot block a change of managed settings.
        Event::ConfigChange if context.call.fields.get_string("source").as_deref() == Some("policy_settings") => {
            output.decision = Decision::None;
        }
        // The tools have already run, so blocking means stopping the agent.
        Event::PostToolBatch if output.decision.is_blocking() && output.stop_reason.is_none() => {
            output.stop_reason = Some(output.reason.clone().unwrap_or_default());
        }
        _ => {}
    }
}
