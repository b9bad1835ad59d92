use super::protocol::{JsonProtocol, TomlProtocol};
use crate::dialect::common::fixtures::{
    OutputCase, assert_output_cases, call_with_context, create_blocking_output, create_call_with_fields,
    create_malformed_output, create_message_output, to_strings,
};
use crate::model::Decision::{Ask, Deny};
use crate::model::Event::{
    ModelResponse, Notification, PostToolUse, PreToolUse, SystemPrompt, TurnComplete, UserPromptSubmit,
};
use crate::model::fixtures::create_call;
use crate::model::{Failure, HookOutput, Protocol, RawOutput};

#[test]
fn both_dialects_parse_prefixed_text_and_result_objects() {
    let input_rewrite = || HookOutput { rewritten_input: Some(r#"{"result":"ok"}"#.into()), ..Default::default() };
    let output_rewrite = HookOutput { rewritten_output: Some("new".into()), ..Default::default() };
    let warning = HookOutput { notices: to_strings(&["Hook hook warns: slow"]), ..create_message_output(&["slow"]) };
    let context = HookOutput { context: to_strings(&["text"]), ..Default::default() };
    let ignored_rewrite = Failure::from_hook_error("printed other output before `modify:`, so the rewrite was ignored");
    let cases = [
        OutputCase::new(PreToolUse, "OK", HookOutput::default()),
        OutputCase::new(PreToolUse, "text", create_message_output(&["text"])),
        OutputCase::new(PreToolUse, r#"{"a":1}"#, create_message_output(&[r#"{"a":1}"#])),
        OutputCase::new(SystemPrompt, "text", context),
        OutputCase::new(PreToolUse, "Deny: a\nb", create_blocking_output(Deny, "a\nb")),
        OutputCase::new(PreToolUse, "log\ndeny: a\nb", create_blocking_output(Deny, "a")),
        OutputCase::new(PreToolUse, "", create_blocking_output(Deny, "no")).with_exit(2, "no"),
        OutputCase::new(
            PreToolUse,
            r#"{"result":"ok","action":"ask","reason":"why"}"#,
            create_blocking_output(Ask, "why"),
        ),
        OutputCase::new(PreToolUse, "warn: slow", warning),
        OutputCase::new(PreToolUse, r#"modify: {"result":"ok"}"#, input_rewrite()),
        OutputCase::new(PreToolUse, r#"{"action":"modify","args":{"result":"ok"}}"#, input_rewrite()),
        OutputCase::new(PostToolUse, r#"{"result":"modify","modified_content":"new"}"#, output_rewrite),
        OutputCase::new(PreToolUse, "log\nmodify: x", HookOutput::from_failure(ignored_rewrite)),
        OutputCase::new(
            PreToolUse,
            r#"{"result":"maybe"}"#,
            create_malformed_output("expected ok, allow, deny, block, modify or warning"),
        ),
    ];
    assert_output_cases(&JsonProtocol, &cases);
    assert_output_cases(&TomlProtocol, &cases);
}

#[test]
fn both_dialects_read_a_denial_from_decision_json() {
    let stdout = r#"{"decision":"block","reason":"no"}"#;
    let context = HookOutput { context: to_strings(&["text"]), ..Default::default() };
    let json_cases = [
        OutputCase::new(PreToolUse, stdout, create_blocking_output(Deny, "no")),
        OutputCase::new(UserPromptSubmit, stdout, create_blocking_output(Deny, "no")),
        OutputCase::new(UserPromptSubmit, r#"{"action":"block","reason":"no"}"#, create_blocking_output(Deny, "no")),
        OutputCase::new(UserPromptSubmit, r#"{"hookSpecificOutput":{"additionalContext":"text"}}"#, context),
    ];
    assert_output_cases(&JsonProtocol, &json_cases);
    assert_output_cases(&TomlProtocol, &[OutputCase::new(PreToolUse, stdout, create_blocking_output(Deny, "no"))]);
}

#[test]
fn a_webhook_response_counts_only_if_it_is_a_known_result() {
    let parse_response = |body: &str| {
        call_with_context(&TomlProtocol, &create_call(PreToolUse, "{}"), |context| {
            TomlProtocol.parse_http_response(context, &RawOutput::from_stdout(body.into()))
        })
    };
    assert_eq!(parse_response("deny: no"), create_blocking_output(Deny, "no"));
    assert_eq!(parse_response("modify: a"), HookOutput::default());
    assert_eq!(parse_response(r#"{"result":"queued"}"#), HookOutput::default());
    assert_eq!(parse_response(r#"{"decision":"block","reason":"no"}"#), create_blocking_output(Deny, "no"));
}

#[test]
fn script_stdin_has_the_common_fields_at_the_top_level_and_nested() {
    let call = create_call_with_fields(TurnComplete, "", r#"{"response":"\ud83d","turnNumber":1e2,"a":null}"#);
    let stdin = call_with_context(&TomlProtocol, &call, |context| TomlProtocol.build_stdin(context).concat());
    let common =
        r#""tool_name":"bash","tool_args":"","session_id":"session","working_dir":"/project","turn_number":1e2"#;
    let remainder = r#""turn_result":"\ud83d","response":"\ud83d","a":null"#;
    assert_eq!(stdin, format!(r#"{{{common},"hook_context":{{{common}}},{remainder}}}"#));
}

#[test]
fn the_webhook_body_depends_on_the_event() {
    let build_body = |event| {
        let call = create_call_with_fields(event, "", r#"{"response":"r"}"#);
        call_with_context(&TomlProtocol, &call, |context| TomlProtocol.build_http_request(context).body)
    };
    assert_eq!(build_body(SystemPrompt), r#"{"hook_name":"hook","trigger":"SystemPrompt","event":"system_prompt"}"#);
    assert_eq!(
        build_body(ModelResponse),
        concat!(
            r#"{"hook_name":"hook","trigger":"ModelResponse","event":"on_model_response","response":"r","#,
            r#""turn_context":{"turn_number":0,"session_id":"session","working_dir":"/project","phase":""}}"#
        )
    );
    assert_eq!(
        build_body(Notification),
        concat!(
            r#"{"hook_name":"hook","trigger":"Notification","event":"on_notification","#,
            r#""context":{"session_id":"session","working_dir":"/project","turn_number":0,"response":"r"}}"#
        )
    );
}
