use super::callback::CallbackProtocol;
use super::protocol::SkillProtocol;
use crate::dialect::common::fixtures::{
    OutputCase, assert_output_cases, call_with_context, create_call_with_fields, create_malformed_output,
    create_message_output, to_strings,
};
use crate::dialect::common::text_output::{StdoutFormat, TextOutputFormat};
use crate::model::Event::{PostToolUse, PreToolUse, Stop};
use crate::model::{Decision, Failure, HookOutput, Protocol};

fn create_denial(reason: &str, messages: &[&str]) -> HookOutput {
    HookOutput { decision: Decision::Deny, reason: Some(reason.into()), ..create_message_output(messages) }
}

fn create_exit_warning(exit_code: i32) -> HookOutput {
    HookOutput {
        failure: Some(Failure::from_hook_error(format!("exited with code {exit_code}"))),
        ..create_message_output(&[&format!("Hook warning: hook (exit {exit_code})")])
    }
}

#[test]
fn the_exit_code_decides_and_the_streams_are_messages() {
    let cases = [
        OutputCase::new(PreToolUse, "", HookOutput::default()),
        OutputCase::new(PreToolUse, "\u{feff} text\n", create_message_output(&["text"])),
        OutputCase::new(PreToolUse, "deny: no", create_denial("no", &["deny: no", "Hook denied: hook"])),
        OutputCase::new(PreToolUse, "deny: 1\nallow: 2", create_message_output(&["deny: 1\nallow: 2"])),
        OutputCase::new(PreToolUse, "out", create_denial("out", &["out", "Hook denied: hook"])).with_exit(2, ""),
        OutputCase::new(PreToolUse, "out", create_denial("err", &["out", "[stderr] err", "Hook denied: hook"]))
            .with_exit(2, "err\n"),
        OutputCase::new(PreToolUse, "", create_exit_warning(1)).with_exit(1, ""),
        OutputCase::new(PostToolUse, "", create_exit_warning(2)).with_exit(2, ""),
        OutputCase::new(Stop, "", create_denial("err", &["[stderr] err", "Hook denied: hook"])).with_exit(2, "err"),
    ];
    assert_output_cases(&SkillProtocol::default(), &cases);
}

#[test]
fn the_json_field_enables_result_objects() {
    let output_format = TextOutputFormat { stdout_format: StdoutFormat::ResultJson, ..Default::default() };
    let cases = [
        OutputCase::new(PreToolUse, r#"{"result":"deny","message":"no"}"#, create_denial("no", &["Hook denied: hook"])),
        OutputCase::new(PreToolUse, r#"{"result":"ok"}"#, HookOutput::default()),
    ];
    assert_output_cases(&SkillProtocol { output_format }, &cases);
}

#[test]
fn a_callback_returns_nothing_or_an_object_with_known_keys() {
    let input_rewrite = HookOutput { rewritten_input: Some(r#"{"a":1}"#.into()), ..Default::default() };
    let output_rewrite = HookOutput { rewritten_output: Some("b".into()), ..Default::default() };
    let context = HookOutput { context: to_strings(&["a", "b"]), ..Default::default() };
    let cases = [
        OutputCase::new(PreToolUse, "null", HookOutput::default()),
        OutputCase::new(PreToolUse, r#"{"decision":"DENY","reason":"no","extra":1}"#, create_denial("no", &[])),
        OutputCase::new(PreToolUse, r#"{"input":{"a":1}}"#, input_rewrite),
        OutputCase::new(PostToolUse, r#"{"input":"a","output":"b"}"#, output_rewrite),
        OutputCase::new(Stop, r#"{"context":["a","b"],"stop":false}"#, context),
        OutputCase::new(
            PostToolUse,
            "false",
            create_malformed_output("return nothing, or an object such as { decision: 'deny' }"),
        ),
        OutputCase::new(
            PreToolUse,
            r#"{"decision":"no"}"#,
            create_malformed_output("`decision` must be deny, defer, ask, allow or none"),
        ),
        OutputCase::new(
            PreToolUse,
            r#"{"desicion":"deny"}"#,
            create_malformed_output("unknown key `desicion`; did you mean `decision`?"),
        ),
        OutputCase::new(PreToolUse, "false", HookOutput { decision: Decision::Deny, ..Default::default() }),
        OutputCase::new(PreToolUse, r#"{"allow":false,"reason":"no"}"#, create_denial("no", &[])),
        OutputCase::new(PreToolUse, r#"{"allow":true}"#, HookOutput::default()),
        OutputCase::new(PreToolUse, "true", HookOutput::default()),
    ];
    assert_output_cases(&CallbackProtocol, &cases);
}

#[test]
fn stdin_has_the_host_tool_name_and_borrows_the_input() {
    let protocol = SkillProtocol::default();
    let call = create_call_with_fields(PostToolUse, r#"{"a":1}"#, r#"{"durationMs":5,"toolUseId":"t"}"#);
    call_with_context(&protocol, &call, |context| {
        let chunks = protocol.build_stdin(context);
        let expected = concat!(
            r#"{"session_id":"session","transcript_path":"","cwd":"/project","hook_event_name":"PostToolUse","#,
            r#""tool_name":"bash","tool_input":{"a":1},"tool_use_id":"t","tool_response":"","is_error":false,"#,
            r#""duration_ms":5}"#
        );
        assert_eq!(chunks.concat(), expected);
        assert_eq!(chunks[1].as_ptr(), call.input.as_compact_json().as_ptr());
    });
}
