//! The protocols of AtomCode's JSON and TOML hooks.

use std::borrow::Cow;
use std::time::Duration;

use super::input::{JSON_VARIABLES, build_script_stdin};
use super::output::{parse_command_output, parse_prompt_output};
use crate::dialect::common::http_response::parse_webhook_response;
use crate::dialect::common::lint::{explain_unset_variable, lint_glob_matcher};
use crate::dialect::common::result_json::DecisionKeys;
use crate::dialect::common::rule_matcher::find_rule_mismatch;
use crate::dialect::common::stdin_json::{ToolFormat, build_stdin_chunks};
use crate::dialect::common::webhook_body::{build_batch_event, build_webhook_request};
use crate::model::{
    Action, Event, ExecutionOrder, HookContext, HookDefinition, HookOutput, HttpRequest, MergeStrategy, Policy,
    Protocol, RawOutput, Settings, ShutdownBehavior, VariableSpec,
};
use crate::syntax::Finding;

pub const JSON_DIALECT_ID: &str = "atomcode-json";
pub const TOML_DIALECT_ID: &str = "atomcode-toml";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_SCRIPT_TIMEOUT: Duration = Duration::from_secs(2);

static JSON_POLICY: Policy = Policy {
    decides_extended_events: false,
    forwards_denial_reason: false,
    execution_order: ExecutionOrder::Sequential,
    merge_strategy: MergeStrategy::OverrideByName,
    runs_after_tool_error: true,
    delivers_background_output: false,
    asks_on_default_timeout: false,
    shutdown_behavior: ShutdownBehavior::CancelAfterGracePeriod,
};

static TOML_POLICY: Policy = Policy { shutdown_behavior: ShutdownBehavior::WaitForExit, ..JSON_POLICY };

#[derive(Default)]
pub struct JsonProtocol;

impl Protocol for JsonProtocol {
    fn get_dialect_id(&self) -> &'static str {
        JSON_DIALECT_ID
    }

    fn get_policy(&self) -> &'static Policy {
        &JSON_POLICY
    }

    fn get_default_timeout(&self, _definition: &HookDefinition) -> Duration {
        DEFAULT_TIMEOUT
    }

    fn get_variables(&self) -> &'static [VariableSpec] {
        JSON_VARIABLES
    }

    fn find_skip_reason(&self, context: &HookContext) -> Option<&'static str> {
        find_rule_mismatch(context)
    }

    fn build_stdin<'a>(&self, context: &HookContext<'a>) -> Vec<Cow<'a, str>> {
        build_stdin_chunks(context, ToolFormat::Host)
    }

    fn parse_output(&self, context: &HookContext, output: &RawOutput) -> HookOutput {
        if context.definition.event == Event::UserPromptSubmit {
            return parse_prompt_output(self, context, output);
        }
        parse_command_output(self, context, output, DecisionKeys::ResultAndDecisionJson)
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

    fn explain_unset_variable(&self, name: &str) -> &'static str {
        explain_unset_variable(name)
    }
}

#[derive(Default)]
pub struct TomlProtocol;

impl Protocol for TomlProtocol {
    fn get_dialect_id(&self) -> &'static str {
        TOML_DIALECT_ID
    }

    fn get_policy(&self) -> &'static Policy {
        &TOML_POLICY
    }

    fn get_default_timeout(&self, definition: &HookDefinition) -> Duration {
        if matches!(definition.action, Action::Command(_)) { DEFAULT_SCRIPT_TIMEOUT } else { DEFAULT_TIMEOUT }
    }

    fn find_skip_reason(&self, context: &HookContext) -> Option<&'static str> {
        find_rule_mismatch(context)
    }

    fn build_stdin<'a>(&self, context: &HookContext<'a>) -> Vec<Cow<'a, str>> {
        vec![build_script_stdin(context).into()]
    }

    fn parse_output(&self, context: &HookContext, output: &RawOutput) -> HookOutput {
        parse_command_output(self, context, output, DecisionKeys::ResultOnly)
    }

    fn build_http_request(&self, context: &HookContext) -> HttpRequest {
        build_webhook_request(context)
    }

    fn parse_http_response(&self, context: &HookContext, response: &RawOutput) -> HookOutput {
        parse_webhook_response(self, context, response)
    }

    fn build_batch_event(&self, context: &HookContext, event_id: &str) -> String {
        build_batch_event(context, event_id)
    }

    fn lint_hook(&self, definition: &HookDefinition, _settings: &Settings) -> Vec<Finding> {
        lint_glob_matcher(definition)
    }

    fn explain_unset_variable(&self, name: &str) -> &'static str {
        explain_unset_variable(name)
    }
}
