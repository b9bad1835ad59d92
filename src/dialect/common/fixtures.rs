//! Runs a protocol's pure functions in unit tests.

use std::sync::Arc;

use crate::json::OwnedObject;
use crate::model::fixtures::{create_call, create_settings};
use crate::model::{
    Action, Call, Decision, Event, Failure, HookContext, HookDefinition, HookOutput, Protocol, RawOutput,
};

/// The name of the hook in every fixture.
const HOOK_NAME: &str = "hook";

/// One row of a table test of `Protocol::parse_output`.
pub struct OutputCase {
    pub event: Event,
    pub raw_output: RawOutput,
    pub expected: HookOutput,
}

impl OutputCase {
    /// Returns a case with exit code 0 and empty stderr.
    pub fn new(event: Event, stdout: &str, expected: HookOutput) -> Self {
        OutputCase { event, raw_output: create_raw_output(0, stdout), expected }
    }

    pub fn with_exit(mut self, exit_code: i32, stderr: &str) -> Self {
        self.raw_output.exit_code = Some(exit_code);
        self.raw_output.stderr = stderr.into();
        self
    }
}

pub fn assert_output_cases(protocol: &dyn Protocol, cases: &[OutputCase]) {
    for OutputCase { event, raw_output, expected } in cases {
        assert_eq!(parse_output(protocol, *event, raw_output), *expected, "{event:?} {raw_output:?}");
    }
}

pub fn parse_output(protocol: &dyn Protocol, event: Event, raw_output: &RawOutput) -> HookOutput {
    call_with_context(protocol, &create_call(event, "{}"), |context| protocol.parse_output(context, raw_output))
}

/// Calls `function` with the context of a hook for `call.event`.
pub fn call_with_context<T>(protocol: &dyn Protocol, call: &Call, function: impl FnOnce(&HookContext) -> T) -> T {
    let definition = create_definition(call.event);
    function(&HookContext {
        definition: &definition,
        policy: protocol.get_policy(),
        call,
        settings: &create_settings(),
    })
}

fn create_definition(event: Event) -> HookDefinition {
    HookDefinition::new(HOOK_NAME.into(), event, Action::Noop)
}

pub fn create_call_with_fields(event: Event, input: &str, fields_json: &str) -> Call {
    Call { fields: Arc::new(OwnedObject::parse(fields_json).unwrap()), ..create_call(event, input) }
}

pub fn create_raw_output(exit_code: i32, stdout: &str) -> RawOutput {
    RawOutput { exit_code: Some(exit_code), ..RawOutput::from_stdout(stdout.into()) }
}

pub fn to_strings(texts: &[&str]) -> Vec<String> {
    texts.iter().copied().map(String::from).collect()
}

pub fn create_message_output(messages: &[&str]) -> HookOutput {
    HookOutput { messages: to_strings(messages), ..Default::default() }
}

/// Returns an output that has `reason` as its only message too.
pub fn create_blocking_output(decision: Decision, reason: &str) -> HookOutput {
    HookOutput { decision, reason: Some(reason.into()), ..create_message_output(&[reason]) }
}

pub fn create_malformed_output(problem: &str) -> HookOutput {
    HookOutput::from_failure(Failure::from_malformed_output(problem))
}
