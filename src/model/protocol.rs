//! The run-time interface of a dialect: what a hook receives, and how its output is interpreted.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::call::Call;
use super::definition::HookDefinition;
use super::matcher::Matcher;
use super::output::{HookOutput, RawOutput};
use super::policy::Policy;
use super::settings::{Paths, Settings};
use super::tool_map::ToolMap;
use super::variable::VariableKind;
use crate::syntax::Finding;
use crate::system::environment::Environment;

/// Each hook has a protocol object, which privately owns the hook's dialect-specific config fields.
pub trait Protocol: Send + Sync {
    /// Returns the `dialect` that `list()` reports.
    fn get_dialect_id(&self) -> &'static str;

    fn get_policy(&self) -> &'static Policy;

    fn get_default_timeout(&self, definition: &HookDefinition) -> Duration;

    /// The result is cached by event and `target`.
    fn matches_target(&self, definition: &HookDefinition, target: &str, tool_map: &ToolMap) -> bool {
        if definition.event.has_tool() {
            definition.matcher.matches_tool(target, tool_map.get_canonical_name(target))
        } else {
            definition.matcher.matches(target)
        }
    }

    /// Returns why a hook whose matcher matches does not apply to this call's payload.
    fn find_skip_reason(&self, _context: &HookContext) -> Option<&'static str> {
        None
    }

    /// Returns the conditions that `find_skip_reason` tests, for display and lint.
    fn get_conditions(&self) -> Conditions<'_> {
        Conditions::default()
    }

    /// Returns the variables that a command gets in addition to `VariableSpec::COMMON`.
    fn get_variables(&self) -> &'static [VariableSpec] {
        &[]
    }

    /// Adjusts the environment that a command inherits.
    fn prepare_environment(&self, _context: &HookContext, _env: &mut Arc<Environment>) {}

    /// Returns a command's stdin in chunks, so that a large tool input can be borrowed instead of copied.
    fn build_stdin<'a>(&self, context: &HookContext<'a>) -> Vec<Cow<'a, str>>;

    /// Interprets the output of a command or callback. Must be a pure function.
    fn parse_output(&self, context: &HookContext, output: &RawOutput) -> HookOutput;

    fn build_http_request(&self, context: &HookContext) -> HttpRequest;

    /// Interprets the response of a webhook. Must be a pure function.
    fn parse_http_response(&self, context: &HookContext, response: &RawOutput) -> HookOutput;

    /// Returns one event of an `Action::Batch`, as JSON.
    fn build_batch_event(&self, context: &HookContext, _event_id: &str) -> String {
        self.build_http_request(context).body
    }

    /// Returns the JSON argument of the host's function for an `Action::HostHandler` with `entry_json`.
    fn build_host_request(&self, _context: &HookContext, entry_json: &str) -> String {
        entry_json.to_owned()
    }

    /// Converts the return value of the host's function to the input of `parse_output`.
    fn convert_host_response(&self, response: RawOutput) -> RawOutput {
        response
    }

    /// Returns the dialect-specific findings of `hook-runner check`.
    fn lint_hook(&self, _definition: &HookDefinition, _settings: &Settings) -> Vec<Finding> {
        Vec::new()
    }

    /// Returns the help text for a command that reads the variable `name`, which this hook does not get.
    fn explain_unset_variable(&self, _name: &str) -> &'static str {
        "read the call as JSON from stdin"
    }
}

#[derive(Clone, Copy)]
pub struct HookContext<'a> {
    pub definition: &'a HookDefinition,
    pub policy: &'static Policy,
    pub call: &'a Call,
    pub settings: &'a Settings,
}

impl<'a> HookContext<'a> {
    /// Returns the directory that the hook's command runs in.
    pub fn get_working_directory(&self) -> &'a Path {
        let origin = &self.definition.origin;
        let script_base = self.settings.paths.get_script_base(origin);
        let is_moved = script_base != &*self.call.cwd && origin.working_directory.is_script_base();
        if is_moved { script_base } else { &self.call.cwd }
    }

    pub fn can_block(&self) -> bool {
        self.definition.can_block(self.policy)
    }
}

#[derive(Default)]
pub struct Conditions<'a> {
    pub path_matcher: Option<&'a Matcher>,
    /// The source text of the `if` rule.
    pub rule: Option<&'a str>,
}

pub struct HttpRequest {
    pub body: String,
    /// The values are percent-encoded when sent, so they may hold user text.
    pub extra_headers: Vec<(&'static str, String)>,
}

/// A variable that a dialect sets. Execution, lint and trust all read the same table.
pub struct VariableSpec {
    pub name: &'static str,
    pub source: VariableSource,
}

/// A function that returns `None` leaves the variable unset.
pub enum VariableSource {
    /// A directory that is known without a call, so that script paths under it can be hashed and checked.
    ConfigDirectory(for<'a> fn(&'a HookDefinition, &'a Paths) -> Option<&'a Path>),
    Call(VariableKind, for<'a> fn(&HookContext<'a>) -> Option<Cow<'a, str>>),
}

impl VariableSpec {
    /// The variables that commands of every dialect get.
    pub const COMMON: &[VariableSpec] = &[
        VariableSpec::new_text("HOOK_EVENT", |context| Some(context.definition.event.get_name().into())),
        VariableSpec::new_text("HOOK_TOOL_NAME", |context| Some(context.call.tool_name.as_str().into())),
        VariableSpec::new_text("HOOK_RECHECK", |context| context.call.is_recheck.then(|| "1".into())),
    ];

    pub const fn new_text(name: &'static str, get_value: for<'a> fn(&HookContext<'a>) -> Option<Cow<'a, str>>) -> Self {
        VariableSpec { name, source: VariableSource::Call(VariableKind::Text, get_value) }
    }
}
