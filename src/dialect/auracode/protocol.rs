//! The protocol of AuraCode hooks.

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
    Conditions, ExecutionOrder, HookContext, HookDefinition, HookOutput, HttpRequest, Matcher, MergeStrategy, Policy,
    Protocol, RawOutput, Settings, ShutdownBehavior, VariableSpec,
};
use crate::syntax::Finding;

pub const DIALECT_ID: &str = "auracode";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

static POLICY: Policy = Policy {
    decides_extended_events: false,
    forwards_denial_reason: false,
    execution_order: ExecutionOrder::Sequential,
    merge_strategy: MergeStrategy::OverrideByName,
    runs_after_tool_error: true,
    delivers_background_output: false,
    asks_on_default_timeout: false,
    shutdown_behavior: ShutdownBehavior::CancelAfterGracePeriod,
};

#[derive(Default)]
pub struct AuraCodeProtocol {
    pub output_format: TextOutputFormat,
    /// The entry's `matcher`. `HookDefinition::matcher` is its `filter`.
    pub path_matcher: Option<Matcher>,
}

impl Protocol for AuraCodeProtocol {
    fn get_dialect_id(&self) -> &'static str {
        DIALECT_ID
    }

    fn get_policy(&self) -> &'static Policy {
        &POLICY
    }

    fn get_default_timeout(&self, _definition: &HookDefinition) -> Duration {
        DEFAULT_TIMEOUT
    }

    fn find_skip_reason(&self, context: &HookContext) -> Option<&'static str> {
        let Some(path_matcher) = &self.path_matcher else { return find_rule_mismatch(context) };
        let is_selected = !context.definition.event.has_tool()
            || context.call.get_file_path().is_some_and(|path| path_matcher.matches(&path));
        if is_selected { find_rule_mismatch(context) } else { Some("its matcher does not match the file path") }
    }

    fn get_conditions(&self) -> Conditions<'_> {
        Conditions { path_matcher: self.path_matcher.as_ref(), ..Default::default() }
    }

    fn get_variables(&self) -> &'static [VariableSpec] {
        VARIABLES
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

    fn lint_hook(&self, definition: &HookDefinition, settings: &Settings) -> Vec<Finding> {
        let mut findings = Vec::new();
        if let Some(source) = self.path_matcher.as_ref().and_then(|matcher| matcher.source.as_deref())
            && settings.tool_map.get_canonical_name(source) != source
        {
            let problem = format!("`{source}` looks like a tool, but `matcher` tests the file path");
            findings.push(Finding::new_warning(&definition.origin.matcher_span, problem).with_help("use `filter`"));
        }
        findings.extend(lint_glob_matcher(definition));
        findings
    }

    fn explain_unset_variable(&self, _name: &str) -> &'static str {
        "use $TOOL_NAME, $TOOL_INPUT, $FILE_PATH or $SESSION_ID"
    }
}
