use std::time::Duration;

use crate::engine::aggregator::Aggregator;
use crate::engine::execution::Execution;
use crate::engine::hook_rules::HookRules;
use crate::engine::output_change::OutputChange;
use crate::engine::record::HookStatus;
use crate::model::fixtures::{SEQUENTIAL_POLICY, create_call, create_hook};
use crate::model::{
    Call, Decision, Event, Failure, FailureKind, HookOutput, OnFailure, Payload, Policy, RawOutput, ToolMap,
};
use crate::redaction::HookRole;

const EXTENDED_POLICY: Policy =
    Policy { decides_extended_events: true, forwards_denial_reason: true, ..SEQUENTIAL_POLICY };
const ASKING_POLICY: Policy = Policy { asks_on_default_timeout: true, ..SEQUENTIAL_POLICY };
const TOOL_OUTPUT: &str = "the key is sk-0123456789";

struct Scenario {
    aggregator: Aggregator,
    call: Call,
}

impl Scenario {
    fn new(event: Event) -> Self {
        let call = Call { output: Payload::new(TOOL_OUTPUT.into()), ..create_call(event, r#"{"command":"ls"}"#) };
        Scenario { aggregator: Aggregator::default(), call }
    }

    fn add_execution(&mut self, policy: &'static Policy, on_failure: OnFailure, execution: Execution) -> HookStatus {
        let hook = create_hook("hook", self.call.event, policy);
        let rules = HookRules {
            definition: &hook.definition,
            policy,
            default_on_failure: on_failure,
            is_filter: false,
            forces_fail_closed: false,
        };
        self.aggregator.add_execution(rules, execution, &mut self.call, &ToolMap::default()).status
    }

    fn add_output(&mut self, output: HookOutput) -> HookStatus {
        let raw_output = RawOutput::from_stdout(output.messages.concat());
        let mut execution = Execution::new(raw_output, output, &self.call, Duration::ZERO);
        if self.call.event.is_post_tool() {
            execution.output_change =
                OutputChange::extract_from_result(&self.call.output.text, HookRole::Other, &mut execution.output);
        }
        self.add_execution(&SEQUENTIAL_POLICY, OnFailure::Warn, execution)
    }

    fn finish_call(&mut self) {
        self.aggregator.finish(&self.call);
    }
}

fn create_decision(decision: Decision, reason: &str) -> HookOutput {
    HookOutput { decision, reason: Some(reason.into()), ..Default::default() }
}

fn create_message(message: &str) -> HookOutput {
    HookOutput { messages: vec![message.into()], ..Default::default() }
}

#[test]
fn the_strongest_decision_wins_with_its_first_reason() {
    use Decision::{Allow, Ask, Defer, Deny};
    for (decisions, expected_decision, expected_reason) in [
        (&[Allow, Decision::None][..], Allow, None),
        (&[Allow, Ask, Allow], Ask, Some("1")),
        (&[Ask, Defer, Ask], Defer, Some("1")),
        (&[Deny, Defer, Deny], Deny, Some("0")),
    ] {
        let mut scenario = Scenario::new(Event::PreToolUse);
        for (index, decision) in decisions.iter().enumerate() {
            scenario.add_output(create_decision(*decision, &index.to_string()));
        }
        scenario.finish_call();
        assert_eq!(scenario.aggregator.decision, expected_decision, "{decisions:?}");
        assert_eq!(scenario.aggregator.reason.as_deref(), expected_reason, "{decisions:?}");
    }
}

#[test]
fn the_effect_of_a_deny_depends_on_the_event_and_the_policy() {
    for (event, policy, expected_decision, context_count, notice_count) in [
        (Event::PreToolUse, &SEQUENTIAL_POLICY, Decision::Deny, 0, 0),
        (Event::UserPromptSubmit, &SEQUENTIAL_POLICY, Decision::Deny, 0, 0),
        (Event::Stop, &SEQUENTIAL_POLICY, Decision::None, 0, 0),
        (Event::Stop, &EXTENDED_POLICY, Decision::Deny, 0, 0),
        (Event::PreCompact, &EXTENDED_POLICY, Decision::Deny, 0, 0),
        (Event::PostToolUse, &SEQUENTIAL_POLICY, Decision::None, 0, 0),
        (Event::PostToolUse, &EXTENDED_POLICY, Decision::None, 1, 0),
        (Event::SessionStart, &EXTENDED_POLICY, Decision::None, 0, 1),
        (Event::Notification, &EXTENDED_POLICY, Decision::None, 0, 0),
    ] {
        let mut scenario = Scenario::new(event);
        let execution = Execution { output: create_decision(Decision::Deny, "no"), ..Default::default() };
        scenario.add_execution(policy, OnFailure::Warn, execution);
        let Aggregator { decision, context, notices, .. } = scenario.aggregator;
        assert_eq!(
            (decision, context.len(), notices.len()),
            (expected_decision, context_count, notice_count),
            "{event:?}"
        );
    }
}

#[test]
fn the_effect_of_a_failure_depends_on_its_kind_and_on_failure() {
    use FailureKind::{HookError, PromiseInSyncCall, RunnerError, Timeout};
    use HookStatus::{Failed, Unchecked};
    use OnFailure::{Deny, Warn};
    for (event, policy, kind, on_failure, expected_decision, expected_status) in [
        (Event::PreToolUse, &SEQUENTIAL_POLICY, HookError, Warn, Decision::None, Failed),
        (Event::PreToolUse, &SEQUENTIAL_POLICY, HookError, Deny, Decision::Deny, Failed),
        (Event::PreToolUse, &SEQUENTIAL_POLICY, Timeout, Warn, Decision::None, Failed),
        (Event::PreToolUse, &ASKING_POLICY, Timeout, Warn, Decision::Ask, Unchecked),
        (Event::PreToolUse, &SEQUENTIAL_POLICY, RunnerError, Warn, Decision::Ask, Unchecked),
        (Event::PreToolUse, &SEQUENTIAL_POLICY, RunnerError, Deny, Decision::Deny, Unchecked),
        (Event::UserPromptSubmit, &SEQUENTIAL_POLICY, PromiseInSyncCall, Warn, Decision::Ask, Failed),
        (Event::UserPromptSubmit, &SEQUENTIAL_POLICY, RunnerError, Warn, Decision::None, Failed),
        (Event::Stop, &EXTENDED_POLICY, HookError, Deny, Decision::None, Failed),
    ] {
        let mut scenario = Scenario::new(event);
        let status = scenario.add_execution(policy, on_failure, Execution::from_failure(Failure::new(kind, "cause")));
        assert_eq!((scenario.aggregator.decision, status), (expected_decision, expected_status), "{event:?}, {kind:?}");
        assert_eq!(scenario.aggregator.notices.len(), 1);
    }
}

#[test]
fn a_deny_outranks_a_failure_of_the_same_hook() {
    let mut scenario = Scenario::new(Event::PreToolUse);
    let failure = Some(Failure::from_timeout(Duration::from_secs(1)));
    assert_eq!(
        scenario.add_output(HookOutput { failure, ..create_decision(Decision::Deny, "no") }),
        HookStatus::Denied
    );
    assert_eq!(scenario.aggregator.reason.as_deref(), Some("no"));
}

#[test]
fn a_guard_that_received_part_of_the_input_can_deny_but_not_pass() {
    for (decision, expected_decision) in [(Decision::Allow, Decision::Ask), (Decision::Deny, Decision::Deny)] {
        let mut scenario = Scenario::new(Event::PreToolUse);
        let incomplete_input_error = Some(Failure::from_runner_error("too large"));
        let execution =
            Execution { output: create_decision(decision, "reason"), incomplete_input_error, ..Default::default() };
        scenario.add_execution(&SEQUENTIAL_POLICY, OnFailure::Warn, execution);
        assert_eq!(scenario.aggregator.decision, expected_decision);
    }
}

#[test]
fn an_input_rewrite_applies_only_before_the_tool_and_must_stay_json() {
    for (event, rewrite, expected_input, expected_status) in [
        (Event::PreToolUse, r#"{"command":"pwd"}"#, r#"{"command":"pwd"}"#, HookStatus::Modified),
        (Event::PreToolUse, "pwd", r#"{"command":"ls"}"#, HookStatus::Failed),
        (Event::PostToolUse, r#"{"command":"pwd"}"#, r#"{"command":"ls"}"#, HookStatus::Ok),
    ] {
        let mut scenario = Scenario::new(event);
        let status = scenario.add_output(HookOutput { rewritten_input: Some(rewrite.into()), ..Default::default() });
        assert_eq!((&*scenario.call.input.text, status), (expected_input, expected_status));
    }
}

#[test]
fn a_masked_copy_replaces_the_output_and_earlier_quotations_of_it() {
    let mut scenario = Scenario::new(Event::PostToolUse);
    scenario.add_output(create_message(&format!("saw: {TOOL_OUTPUT}")));
    assert_eq!(scenario.add_output(create_message("the key is [REDACTED]")), HookStatus::Modified);
    scenario.finish_call();
    assert_eq!(scenario.call.output.text, "the key is [REDACTED]");
    assert_eq!(scenario.aggregator.messages, ["saw: the key is [REDACTED]", "the key is [REDACTED]"]);
}

#[test]
fn a_fail_closed_hook_withholds_the_output_and_its_own_stdout() {
    let mut scenario = Scenario::new(Event::PostToolUse);
    let output = HookOutput { failure: Some(Failure::from_hook_error("crashed")), ..create_message("sk-0123456789") };
    scenario.add_execution(&SEQUENTIAL_POLICY, OnFailure::Deny, Execution { output, ..Default::default() });
    scenario.finish_call();
    assert!(scenario.call.output.text.starts_with("[REDACTED: output withheld"));
    assert_eq!(scenario.aggregator.messages, [scenario.call.output.text.clone()]);
}

#[test]
fn a_stop_request_denies_an_action_but_does_not_block_a_stop() {
    for (event, expected_decision) in [(Event::PreToolUse, Decision::Deny), (Event::Stop, Decision::None)] {
        let mut scenario = Scenario::new(event);
        let output = HookOutput { stop_reason: Some("halt".into()), ..Default::default() };
        scenario.add_execution(&EXTENDED_POLICY, OnFailure::Warn, Execution { output, ..Default::default() });
        assert_eq!(scenario.aggregator.decision, expected_decision);
        assert_eq!(scenario.aggregator.stop_reason.as_deref(), Some("halt"));
    }
}
