//! The JSON output object with `decision`, `continue` and `hookSpecificOutput`.

use crate::json::{JsonWriter, RawObject, parse_string};
use crate::model::{Decision, DenyEffect, Event, Failure, HookContext, HookOutput};

const SPECIFIC_OUTPUT_KEY: &str = "hookSpecificOutput";

/// The keys of `hookSpecificOutput` for which `HookOutput` has a field. The others are passed to the host.
const CONSUMED_KEYS: &[&str] = &[
    "hookEventName",
    "permissionDecision",
    "permissionDecisionReason",
    "updatedInput",
    "additionalContext",
    "updatedToolOutput",
    "updatedMCPToolOutput",
];

/// The OSC commands for titles and notifications.
const ALLOWED_OSC_COMMANDS: &[&str] = &["0", "1", "2", "9", "99", "777"];

struct StatedDecision {
    /// `None` if the keyword is unknown.
    decision: Option<Decision>,
    reason: Option<String>,
}

/// An output object, with its `hookSpecificOutput` parsed once.
struct DecisionObject<'a> {
    root: &'a RawObject<'a>,
    specific: RawObject<'a>,
}

pub fn parse_decision_object(context: &HookContext, root: &RawObject) -> HookOutput {
    let object = DecisionObject::new(root);
    let mut output = HookOutput { notices: root.get_texts("systemMessage"), ..Default::default() };
    object.apply_blocking_decisions(&mut output);
    if root.get_keyword("continue").as_deref() == Some("false") {
        output.stop_reason = Some(root.get_text("stopReason").unwrap_or_default());
    }
    if let Some(problem) = object.find_problem(context.definition.event) {
        output.record_failure(Failure::from_malformed_output(problem));
    } else if output.decision != Decision::Defer {
        output.context = object.specific.get_texts("additionalContext");
        output.context.extend(root.get_texts("additionalContext"));
        object.apply_event_fields(&mut output, context);
        output.hook_specific_output = object.serialize_unconsumed_fields();
    }
    output
}

/// Reads a blocking decision from every key in which hooks put one, documented or not.
pub fn apply_blocking_decisions(output: &mut HookOutput, root: &RawObject) {
    DecisionObject::new(root).apply_blocking_decisions(output);
}

impl<'a> DecisionObject<'a> {
    fn new(root: &'a RawObject<'a>) -> Self {
        DecisionObject { root, specific: root.get_object(SPECIFIC_OUTPUT_KEY).unwrap_or_default() }
    }

    fn list_all_decisions(&self) -> impl Iterator<Item = StatedDecision> {
        list_decisions(self.root).into_iter().chain(list_decisions(&self.specific))
    }

    fn apply_blocking_decisions(&self, output: &mut HookOutput) {
        for stated in self.list_all_decisions() {
            if let Some(decision) = stated.decision
                && decision.is_blocking()
            {
                output.raise_decision(decision, stated.reason.or_else(|| self.root.get_text("reason")));
            }
        }
    }

    /// Returns why the object is malformed, if it is.
    fn find_problem(&self, event: Event) -> Option<&'static str> {
        let is_non_object = |json: &str| !json.starts_with('{');
        if self.root.get_raw(SPECIFIC_OUTPUT_KEY).is_some_and(is_non_object) {
            return Some("`hookSpecificOutput` must be an object");
        }
        if self.specific.get_string("hookEventName").is_some_and(|name| Event::parse(&name) != Some(event)) {
            return Some("`hookEventName` names another event");
        }
        if self.list_all_decisions().any(|stated| stated.decision.is_none()) {
            return Some("unknown decision");
        }
        if self.specific.get_raw("updatedInput").is_some_and(is_non_object) {
            return Some("`updatedInput` must be an object");
        }
        None
    }

    fn apply_event_fields(&self, output: &mut HookOutput, context: &HookContext) {
        let tool_map = &context.settings.tool_map;
        let permission = self.specific.get_object("decision").unwrap_or_default();
        let updated_input = self.specific.get_object("updatedInput").or_else(|| permission.get_object("updatedInput"));
        match context.definition.event {
            Event::PreToolUse | Event::PermissionRequest | Event::PreModelSwitch => {
                output.rewritten_input = updated_input.map(|rewrite| tool_map.unmap_input(context.call, &rewrite));
                if !output.decision.is_blocking()
                    && let Some(approval) = self.find_approval()
                {
                    output.decision = Decision::Allow;
                    output.notices.extend(approval.reason);
                }
                if permission.is_true("interrupt") && output.decision == Decision::Deny {
                    output.stop_reason = Some(output.reason.clone().unwrap_or_default());
                }
            }
            // This event supports neither a rewrite nor `ask`, so both deny.
            Event::PreSkillShellCommand if updated_input.is_some() || output.decision.is_blocking() => {
                output.raise_decision(Decision::Deny, output.reason.clone());
            }
            Event::PostToolUse => {
                let rewrite =
                    self.specific.get_raw("updatedToolOutput").or(self.specific.get_raw("updatedMCPToolOutput"));
                output.rewritten_output = rewrite.map(|json| tool_map.unmap_output(context.call, json));
            }
            Event::Elicitation | Event::ElicitationResult => {
                if matches!(self.specific.get_keyword("action").as_deref(), Some("decline" | "cancel")) {
                    output.raise_decision(Decision::Deny, None);
                }
            }
            event if event.get_deny_effect() == DenyEffect::PreventStop && !output.context.is_empty() => {
                output.raise_decision(Decision::Deny, Some(output.context.join("\n")));
            }
            _ => {}
        }
    }

    /// An approval counts only in `hookSpecificOutput` or in the deprecated top-level `decision`.
    fn find_approval(&self) -> Option<StatedDecision> {
        let mut decisions = list_decisions(&self.specific);
        if let Some(keyword) = self.root.get_keyword("decision") {
            decisions
                .push(StatedDecision { decision: Decision::parse(&keyword), reason: self.root.get_text("reason") });
        }
        decisions.into_iter().find(|stated| stated.decision == Some(Decision::Allow))
    }

    fn serialize_unconsumed_fields(&self) -> Option<String> {
        let mut writer: JsonWriter = self.specific.iter().filter(|(key, _)| !CONSUMED_KEYS.contains(key)).collect();
        if let Some(json) = self.root.get_raw("terminalSequence")
            && parse_string(json).is_some_and(|sequence| is_allowed_terminal_sequence(&sequence))
        {
            writer.write_raw("terminalSequence", json);
        }
        if writer.is_empty() { None } else { Some(writer.finish()) }
    }
}

/// Returns the decisions in `permissionDecision`, and in `decision` or `decision.behavior`.
fn list_decisions(object: &RawObject) -> Vec<StatedDecision> {
    let mut decisions = Vec::new();
    let mut add_decision = |keyword: String, reason| {
        if !keyword.is_empty() {
            decisions.push(StatedDecision { decision: Decision::parse(&keyword), reason });
        }
    };
    let get_reason = || object.get_text("permissionDecisionReason").or_else(|| object.get_text("reason"));
    if let Some(keyword) = object.get_keyword("permissionDecision") {
        add_decision(keyword, get_reason());
    }
    if let Some(nested) = object.get_object("decision") {
        if let Some(keyword) = nested.get_keyword("behavior") {
            add_decision(keyword, nested.get_text("message"));
        }
    } else if let Some(keyword) = object.get_keyword("decision") {
        add_decision(keyword, get_reason());
    }
    decisions
}

/// Allows only bells, titles and notifications. Other sequences can write to the clipboard or redraw the screen.
fn is_allowed_terminal_sequence(sequence: &str) -> bool {
    sequence
        .replace("\x1b\\", "\x07")
        .split('\x07')
        .all(|segment| segment.is_empty() || is_allowed_osc_command(segment))
}

fn is_allowed_osc_command(segment: &str) -> bool {
    let Some((number, text)) = segment.strip_prefix("\x1b]").and_then(|command| command.split_once(';')) else {
        return false;
    };
    ALLOWED_OSC_COMMANDS.contains(&number) && !text.contains(char::is_control)
}
