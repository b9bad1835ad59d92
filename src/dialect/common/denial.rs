//! Recognizes a blocking decision in the output format of any dialect. Approvals and rewrites are never read here.

use super::decision_json::apply_blocking_decisions;
use crate::json::RawObject;
use crate::model::{Decision, DenyEffect, Event, HookOutput};
use crate::text::case::strip_prefix_ignoring_case;

/// The keys that hold a decision keyword, in addition to those of `decision_json`.
const KEYWORD_KEYS: &[&str] = &["result", "action", "permission", "behavior"];

/// Each key with the JSON value that denies.
const DENYING_FLAGS: &[(&str, &str)] = &[("allow", "false"), ("allowed", "false"), ("denied", "true")];

pub const REASON_KEYS: &[&str] =
    &["stopReason", "reason", "message", "agent_message", "agentMessage", "user_message", "userMessage"];

const OTHER_OUTPUT_KEYS: &[&str] =
    &["decision", "permissionDecision", "permissionDecisionReason", "hookSpecificOutput", "continue"];

pub struct Denial {
    /// Always blocking.
    pub decision: Decision,
    pub reason: Option<String>,
}

impl Denial {
    pub fn from_object(object: &RawObject, event: Event) -> Option<Denial> {
        let mut output = HookOutput::default();
        apply_blocking_decisions(&mut output, object);
        let keywords = KEYWORD_KEYS.iter().filter_map(|key| object.get_keyword(key));
        let mut decision =
            keywords.filter_map(|keyword| Decision::parse(&keyword)).fold(output.decision, Decision::max);
        // On a stop event, `continue: false` means the opposite of a denial.
        let halts_action =
            object.get_raw("continue") == Some("false") && event.get_deny_effect() != DenyEffect::PreventStop;
        if halts_action || DENYING_FLAGS.iter().any(|(key, json)| object.get_raw(key) == Some(json)) {
            decision = Decision::Deny;
        }
        output.raise_decision(decision, REASON_KEYS.iter().find_map(|key| object.get_text(key)));
        decision.is_blocking().then_some(Denial { decision, reason: output.reason })
    }

    /// Parses `deny: <reason>`.
    pub fn from_line(line: &str) -> Option<Denial> {
        let reason = strip_prefix_ignoring_case(line, "deny:")?;
        Some(Denial { decision: Decision::Deny, reason: Some(reason.to_owned()) })
    }

    pub fn apply_to(self, output: &mut HookOutput) {
        output.raise_decision(self.decision, self.reason);
    }
}

/// True for a member such as `"allow": true`, which is no decision.
pub fn is_passing_flag(key: &str, json: &str) -> bool {
    matches!(json, "true" | "false") && DENYING_FLAGS.iter().any(|flag| flag.0 == key && flag.1 != json)
}

/// True if `object` has a key that belongs to no denial format.
pub fn has_data_key(object: &RawObject) -> bool {
    let is_output_key = |key: &str| {
        [KEYWORD_KEYS, REASON_KEYS, OTHER_OUTPUT_KEYS].iter().any(|keys| keys.contains(&key))
            || DENYING_FLAGS.iter().any(|(flag_key, _)| *flag_key == key)
    };
    object.iter().any(|(key, _)| !is_output_key(key))
}
