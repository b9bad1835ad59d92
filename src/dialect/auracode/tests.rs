use super::protocol::AuraCodeProtocol;
use crate::dialect::common::exit_code::BlockingExitCodes;
use crate::dialect::common::fixtures::{OutputCase, assert_output_cases, call_with_context, create_message_output};
use crate::dialect::common::text_output::TextOutputFormat;
use crate::model::Event::{PostToolUse, PreToolUse, SessionStart};
use crate::model::fixtures::create_call;
use crate::model::{Decision, Failure, HookOutput, Matcher, Protocol};

#[test]
fn short_circuit_denies_on_any_non_zero_exit_code() {
    let output_format = TextOutputFormat { blocking_codes: BlockingExitCodes::AnyNonZero, ..Default::default() };
    let create_denial = || HookOutput { decision: Decision::Deny, ..create_message_output(&["Hook denied: hook"]) };
    let create_failure = |exit_code| Some(Failure::from_hook_error(format!("exited with code {exit_code}")));
    let warning = HookOutput { failure: create_failure(1), ..create_message_output(&["Hook warning: hook (exit 1)"]) };
    let cases = [
        OutputCase::new(PreToolUse, "ok", create_message_output(&["ok"])),
        OutputCase::new(PreToolUse, "", create_denial()).with_exit(1, ""),
        OutputCase::new(PreToolUse, "", HookOutput { failure: create_failure(127), ..create_denial() })
            .with_exit(127, ""),
        OutputCase::new(PostToolUse, "", warning).with_exit(1, ""),
    ];
    assert_output_cases(&AuraCodeProtocol { output_format, path_matcher: None }, &cases);
}

#[test]
fn the_path_matcher_applies_only_to_tool_events() {
    let protocol =
        AuraCodeProtocol { path_matcher: Some(Matcher::from_regex(r"\.py$").unwrap()), ..Default::default() };
    let is_skipped = |event, input| {
        call_with_context(&protocol, &create_call(event, input), |context| protocol.find_skip_reason(context).is_some())
    };
    assert!(!is_skipped(PreToolUse, r#"{"path":"a.py"}"#));
    assert!(is_skipped(PreToolUse, r#"{"path":"a.js"}"#));
    assert!(is_skipped(PreToolUse, "{}"));
    assert!(!is_skipped(SessionStart, "{}"));
}
