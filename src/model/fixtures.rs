//! Model values for unit tests.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::action::Action;
use super::call::Call;
use super::definition::{HookDefinition, OnFailure};
use super::event::Event;
use super::hook::Hook;
use super::output::{HookOutput, RawOutput};
use super::payload::Payload;
use super::policy::{ExecutionOrder, MergeStrategy, Policy, ShutdownBehavior};
use super::protocol::{HookContext, HttpRequest, Protocol};
use super::settings::{PathOptions, Paths, Settings};
use super::tool_map::ToolMap;
use crate::shell::{Command, CommandKind};
use crate::system::environment::Environment;

/// A policy with no optional capability.
pub const SEQUENTIAL_POLICY: Policy = Policy {
    decides_extended_events: false,
    forwards_denial_reason: false,
    execution_order: ExecutionOrder::Sequential,
    merge_strategy: MergeStrategy::OverrideByName,
    runs_after_tool_error: false,
    delivers_background_output: false,
    asks_on_default_timeout: false,
    shutdown_behavior: ShutdownBehavior::CancelAfterGracePeriod,
};

/// Sends the tool input and treats stdout as a message.
struct EchoProtocol(&'static Policy);

impl Protocol for EchoProtocol {
    fn get_dialect_id(&self) -> &'static str {
        "echo"
    }

    fn get_policy(&self) -> &'static Policy {
        self.0
    }

    fn get_default_timeout(&self, _definition: &HookDefinition) -> Duration {
        Duration::from_mins(1)
    }

    fn build_stdin<'a>(&self, context: &HookContext<'a>) -> Vec<Cow<'a, str>> {
        vec![context.call.input.text.as_str().into()]
    }

    fn parse_output(&self, _context: &HookContext, output: &RawOutput) -> HookOutput {
        HookOutput { messages: vec![output.stdout.clone()], failure: output.get_failure(), ..Default::default() }
    }

    fn build_http_request(&self, context: &HookContext) -> HttpRequest {
        HttpRequest { body: context.call.input.text.clone(), extra_headers: Vec::new() }
    }

    fn parse_http_response(&self, context: &HookContext, response: &RawOutput) -> HookOutput {
        self.parse_output(context, response)
    }
}

/// Returns a hook whose name and command are `command`.
pub fn create_hook(command: &str, event: Event, policy: &'static Policy) -> Hook {
    let action = Action::Command(Command::new(CommandKind::Shell(command.to_owned())));
    Hook {
        definition: HookDefinition::new(command.to_owned(), event, action),
        protocol: Arc::new(EchoProtocol(policy)),
    }
}

pub fn create_settings() -> Settings {
    let options = PathOptions { cwd: Path::new("/project"), home: Some(Path::new("/home")), state_directory: None };
    Settings {
        paths: Paths::new(&options, &Environment::default()),
        tool_map: ToolMap::default(),
        default_on_failure: OnFailure::Warn,
    }
}

pub fn create_call(event: Event, input: &str) -> Call {
    Call {
        event,
        tool_name: "bash".into(),
        input: Payload::new(input.into()),
        output: Payload::new(String::new()),
        is_output_json: false,
        is_error: false,
        fields: Arc::default(),
        session_id: "session".into(),
        cwd: Path::new("/project").into(),
        env: Arc::default(),
        is_stop_hook_active: false,
        is_recheck: false,
    }
}
