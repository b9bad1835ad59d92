//! Interprets a webhook's response, in every dialect.

use super::event_rules::apply_event_rules;
use super::foreign_denial::apply_foreign_denial;
use super::result_json::parse_result_body;
use super::stdout_scan::{check_json_syntax, starts_with_invalid_json};
use crate::model::{HookContext, HookOutput, Protocol, RawOutput};

/// For the dialects whose webhooks respond with `result_json`.
pub fn parse_webhook_response(protocol: &dyn Protocol, context: &HookContext, response: &RawOutput) -> HookOutput {
    parse_response_with(protocol, context, response, |response| {
        let mut output = parse_result_body(context.definition, response.get_trimmed_stdout());
        apply_event_rules(&mut output, context);
        output
    })
}

/// `parse_own_format` never receives the body of a failed response, in which only a denial counts.
pub fn parse_response_with(
    protocol: &dyn Protocol,
    context: &HookContext,
    response: &RawOutput,
    parse_own_format: impl Fn(&RawOutput) -> HookOutput,
) -> HookOutput {
    let body = response.get_trimmed_stdout();
    let mut output = match &response.failure {
        Some(failure) => parse_own_format(&RawOutput::from_failure(failure.clone())),
        None => parse_own_format(response),
    };
    // Truncated JSON may end with a nested object, which is not the service's decision.
    if response.failure.is_none() || !starts_with_invalid_json(body) {
        let own_decision = output.decision;
        apply_foreign_denial(&mut output, protocol, context, body);
        if output.decision != own_decision {
            // The body was not malformed, but in another format.
            output.failure.clone_from(&response.failure);
        }
    }
    if response.failure.is_none() {
        check_json_syntax(&mut output, context, body);
    }
    output
}
