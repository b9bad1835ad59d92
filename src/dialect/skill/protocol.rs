//! The protocol of SKILL.md commands and webhooks.

use std::borrow::Cow;
use std::time::Duration;

use super::input::VARIABLES;
use crate::dialect::common::http_response::parse_webhook_response;
use crate::dialect::common::lint::lint_glob_matcher;
use crate::dialect::common::rule_matcher::find_rule_mismatch;
use crate::dialect::common::stdin_json::{ToolFormat, build_stdin_chunks};
use crate::dialect::common::text_output::TextOutputFormat;
use crate::dialect::common::webhook_body::build_webhook_request;
use crate::model::{
    ExecutionOrder, HookContext, HookDefinition, HookOutput, HttpRequest, MergeStrategy, Policy, Protocol, RawOutput,
    Settings, ShutdownBehavior, VariableSpec,
};
use crate::syntax::Finding;

pub const DIALECT_ID: &str = "skill";
pub const DEFAULT_TIMEOUT: Duration = Duration::from_mins(1);

static POLICY: Policy = Policy {
    decides_extended_events: true,
    forwards_denial_reason: false,
    execution_order: ExecutionOrder::Sequential,
    merge_strategy: MergeStrategy::OverrideByName,
    runs_after_tool_error: true,
    delivers_background_output: false,
    asks_on_default_timeout: true,
    shutdown_behavior: ShutdownBehavior::CancelAfterGracePeriod,
};

#[derive(Default)]
pub struct SkillProtocol {
    pub output_format: TextOutputFormat,
}

impl Protocol for SkillProtocol {
    fn get_dialect_id(&self) -> &'static str {
        DIALECT_ID
    }

    fn get_policy(&self) -> &'static Policy {
        &POLICY
    }

    fn get_default_timeout(&self, _definition: &HookDefinition) -> Duration {
        DEFAULT_TIMEOUT
    }

    fn get_variables(&self) -> &'static [VariableSpec] {
        VARIABLES
    }

    fn find_skip_reason(&self, context: &HookContext) -> Option<&'static str> {
        find_rule_mismatch(context)
    }

    fn build_stdin<'a>(&self, context: &HookContext<'a>) -> Vec<Cow<'a, str>> {
        build_stdin_chunks(context, ToolFormat::Host)
    }

    fn parse_output(&self, context: &HookContext, output: &RawOutput) -> HookOutput {
        self.output_format.parse_output(context, output)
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

    fn explain_unset_variable(&self, _name: &str) -> &'static str {
        "use $HOOK_TOOL_NAME, $HOOK_TOOL_INPUT or $HOOK_TOOL_OUTPUT"
    }
}
