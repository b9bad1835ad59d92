//! The protocol of JavaScript callbacks.

use std::borrow::Cow;
use std::time::Duration;

use super::protocol::DEFAULT_TIMEOUT;
use crate::dialect::common::denial::is_passing_flag;
use crate::dialect::common::foreign_denial::apply_foreign_denial;
use crate::dialect::common::http_response::parse_webhook_response;
use crate::dialect::common::lint::lint_glob_matcher;
use crate::dialect::common::rule_matcher::find_rule_mismatch;
use crate::dialect::common::text_output::TextOutputFormat;
use crate::dialect::common::webhook_body::build_webhook_request;
use crate::json::{RawObject, unquote_value};
use crate::model::{
    Decision, Event, ExecutionOrder, Failure, HookContext, HookDefinition, HookOutput, HttpRequest, MergeStrategy,
    Policy, Protocol, RawOutput, Settings, ShutdownBehavior,
};
use crate::syntax::Finding;
use crate::text::suggest::{find_closest_match, format_suggestion};

const RETURN_VALUE_KEYS: [&str; 7] = ["decision", "reason", "message", "context", "input", "output", "stop"];

static POLICY: Policy = Policy {
    decides_extended_events: true,
    forwards_denial_reason: true,
    execution_order: ExecutionOrder::Sequential,
    merge_strategy: MergeStrategy::OverrideByName,
    runs_after_tool_error: true,
    delivers_background_output: false,
    asks_on_default_timeout: false,
    shutdown_behavior: ShutdownBehavior::CancelAfterGracePeriod,
};

#[derive(Default)]
pub struct CallbackProtocol;

impl Protocol for CallbackProtocol {
    fn get_dialect_id(&self) -> &'static str {
        "callback"
    }

    fn get_policy(&self) -> &'static Policy {
        &POLICY
    }

    fn get_default_timeout(&self, _definition: &HookDefinition) -> Duration {
        DEFAULT_TIMEOUT
    }

    fn find_skip_reason(&self, context: &HookContext) -> Option<&'static str> {
        find_rule_mismatch(context)
    }

    fn build_stdin<'a>(&self, _context: &HookContext<'a>) -> Vec<Cow<'a, str>> {
        Vec::new()
    }

    fn parse_output(&self, context: &HookContext, output: &RawOutput) -> HookOutput {
        // A placeholder has no return value, and reports its failure as a command does.
        if context.definition.is_placeholder() {
            return TextOutputFormat::default().parse_output(context, output);
        }
        let json = output.get_trimmed_stdout();
        if matches!(json, "" | "null" | "true") {
            return HookOutput::default();
        }
        if json == "false" && context.can_block() {
            return HookOutput { decision: Decision::Deny, ..Default::default() };
        }
        let mut output = parse_return_value(context.definition.event, json);
        let mut foreign_output = HookOutput::default();
        apply_foreign_denial(&mut foreign_output, self, context, &unquote_value(json));
        if foreign_output.decision > output.decision {
            output.raise_decision(foreign_output.decision, foreign_output.reason);
            output.failure = None;
        }
        output
    }

    fn build_http_request(&self, context: &HookContext) -> HttpRequest {
        build_webhook_request(context)
    }

    fn parse_http_response(&self, context: &HookContext, response: &RawOutput) -> HookOutput {
        parse_webhook_response(self, context, response)
    }

    fn lint_hook(&self, definition: &HookDefinition, _settings: &Settings) -> Vec<Finding> {
        lint_glob_matcher(definition)
    }
}

fn parse_return_value(event: Event, json: &str) -> HookOutput {
    let Some(object) = RawObject::parse(json) else {
        let problem = "return nothing, or an object such as { decision: 'deny' }";
        return HookOutput::from_failure(Failure::from_malformed_output(problem));
    };
    let mut output = HookOutput {
        messages: object.get_texts("message"),
        context: object.get_texts("context"),
        rewritten_input: if event.is_post_tool() { None } else { object.get_raw("input").map(unquote_value) },
        rewritten_output: object.get_raw("output").map(unquote_value),
        stop_reason: object.get_text("stop").filter(|reason| reason != "false"),
        ..Default::default()
    };
    if let Some(keyword) = object.get_keyword("decision") {
        if let Some(decision) = Decision::parse(&keyword) {
            output.raise_decision(decision, object.get_text("reason"));
        } else {
            output.record_failure(Failure::from_malformed_output("`decision` must be deny, defer, ask, allow or none"));
        }
    }
    if let Some(failure) = check_unknown_key(&object) {
        output.record_failure(failure);
    }
    output
}

/// A value such as `{ desicion: 'deny' }` is intended to block, so it must not count as an empty result.
fn check_unknown_key(object: &RawObject) -> Option<Failure> {
    let (unknown_key, _) =
        object.iter().find(|(key, json)| !RETURN_VALUE_KEYS.contains(key) && !is_passing_flag(key, json))?;
    let intended_key = find_closest_match(unknown_key, RETURN_VALUE_KEYS).unwrap_or("decision");
    if object.contains_key(intended_key) {
        return None;
    }
    Some(Failure::from_malformed_output(format!("unknown key `{unknown_key}`; {}", format_suggestion(intended_key))))
}
