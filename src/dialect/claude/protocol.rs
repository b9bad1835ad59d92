//! The protocol of Claude Code handlers.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use super::host_handler::{build_host_request, convert_host_response};
use super::input::{VARIABLES, prepare_environment};
use super::lint::lint_handler;
use crate::dialect::common::decision_output::{BackgroundReason, parse_decision_output};
use crate::dialect::common::foreign_denial::complete_parsed_output;
use crate::dialect::common::http_response::parse_response_with;
use crate::dialect::common::lint::explain_unset_variable;
use crate::dialect::common::rule::Rule;
use crate::dialect::common::rule_matcher::find_rule_mismatch;
use crate::dialect::common::stdin_json::{ToolFormat, build_stdin_chunks};
use crate::dialect::common::webhook_body::create_http_request;
use crate::model::{
    Action, Conditions, Event, ExecutionOrder, HookContext, HookDefinition, HookOutput, HttpRequest, MergeStrategy,
    Policy, Protocol, RawOutput, Settings, ShutdownBehavior, VariableSpec,
};
use crate::syntax::Finding;
use crate::system::environment::Environment;

pub const DIALECT_ID: &str = "claude";

static POLICY: Policy = Policy {
    decides_extended_events: true,
    forwards_denial_reason: true,
    execution_order: ExecutionOrder::Parallel,
    merge_strategy: MergeStrategy::Deduplicate,
    runs_after_tool_error: false,
    delivers_background_output: true,
    asks_on_default_timeout: false,
    shutdown_behavior: ShutdownBehavior::CancelAfterGracePeriod,
};

#[derive(Default)]
pub struct ClaudeProtocol {
    /// The handler's `if`.
    pub rule: Option<Rule>,
    /// `AddToContext` if the handler has `asyncRewake`.
    pub background_reason: BackgroundReason,
}

impl Protocol for ClaudeProtocol {
    fn get_dialect_id(&self) -> &'static str {
        DIALECT_ID
    }

    fn get_policy(&self) -> &'static Policy {
        &POLICY
    }

    fn get_default_timeout(&self, definition: &HookDefinition) -> Duration {
        match definition.action {
            Action::HostHandler { handler_type: "prompt", .. } => Duration::from_secs(30),
            Action::HostHandler { handler_type: "agent", .. } => Duration::from_mins(1),
            _ => match definition.event {
                Event::UserPromptSubmit => Duration::from_secs(30),
                Event::MessageDisplay => Duration::from_secs(10),
                Event::SessionEnd => Duration::from_millis(1500),
                _ => Duration::from_mins(10),
            },
        }
    }

    fn find_skip_reason(&self, context: &HookContext) -> Option<&'static str> {
        if self.rule.as_ref().is_some_and(|rule| !rule.may_match(context)) {
            return Some("its `if` rule does not match");
        }
        find_rule_mismatch(context)
    }

    fn get_conditions(&self) -> Conditions<'_> {
        Conditions { rule: self.rule.as_ref().map(|rule| rule.source.as_str()), ..Default::default() }
    }

    fn get_variables(&self) -> &'static [VariableSpec] {
        VARIABLES
    }

    fn prepare_environment(&self, context: &HookContext, env: &mut Arc<Environment>) {
        prepare_environment(context, env);
    }

    fn build_stdin<'a>(&self, context: &HookContext<'a>) -> Vec<Cow<'a, str>> {
        build_stdin_chunks(context, ToolFormat::Canonical)
    }

    fn parse_output(&self, context: &HookContext, output: &RawOutput) -> HookOutput {
        complete_parsed_output(parse_decision_output(context, output, self.background_reason), self, context, output)
    }

    fn build_http_request(&self, context: &HookContext) -> HttpRequest {
        create_http_request(context.definition, self.build_stdin(context).concat())
    }

    fn parse_http_response(&self, context: &HookContext, response: &RawOutput) -> HookOutput {
        parse_response_with(self, context, response, |response| {
            parse_decision_output(context, response, self.background_reason)
        })
    }

    fn build_host_request(&self, context: &HookContext, entry_json: &str) -> String {
        build_host_request(entry_json, &self.build_stdin(context).concat())
    }

    fn convert_host_response(&self, response: RawOutput) -> RawOutput {
        convert_host_response(response)
    }

    fn lint_hook(&self, definition: &HookDefinition, _settings: &Settings) -> Vec<Finding> {
        lint_handler(definition, self.rule.as_ref())
    }

    fn explain_unset_variable(&self, name: &str) -> &'static str {
        explain_unset_variable(name)
    }
}
