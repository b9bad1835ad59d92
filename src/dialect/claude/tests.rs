use proptest::prelude::*;

use super::host_handler::{build_host_request, convert_host_response};
use super::protocol::ClaudeProtocol;
use crate::dialect::common::command_pattern::may_match_command;
use crate::dialect::common::fixtures::{
    OutputCase, assert_output_cases, call_with_context, create_blocking_output, create_malformed_output,
    create_message_output, to_strings,
};
use crate::dialect::common::rule::Rule;
use crate::model::Decision::{Allow, Ask, Deny};
use crate::model::Event::{
    PermissionRequest, PostToolBatch, PostToolUse, PreToolUse, SessionStart, Stop, WorktreeCreate,
};
use crate::model::fixtures::create_call;
use crate::model::{Call, Failure, HookOutput, Protocol, RawOutput};
use crate::test_support::{SHELL_TOKENS, create_proptest_config, generate_token_sequence};

const RULE_TOKENS: &[&str] = &["Bash", "Edit", "(", ")", "*", ":*", "/", "~/", "[", "{", " ", "é"];

fn wrap_specific_output(members: &str) -> String {
    format!(r#"{{"hookSpecificOutput":{{{members}}}}}"#)
}

fn may_match_edit(rule: &Rule, file_path: &str) -> bool {
    let input = serde_json::json!({ "file_path": file_path }).to_string();
    let call = Call { tool_name: "Edit".into(), ..create_call(PreToolUse, &input) };
    call_with_context(&ClaudeProtocol::default(), &call, |context| rule.may_match(context))
}

#[test]
fn exit_codes_and_plain_text_depend_on_the_event() {
    let context = HookOutput { context: to_strings(&["text"]), ..Default::default() };
    let worktree = HookOutput { hook_specific_output: Some(r#"{"worktreePath":"/a"}"#.into()), ..Default::default() };
    let notice =
        HookOutput { notices: to_strings(&["Hook hook exited 2, but only JSON decides here"]), ..Default::default() };
    let batch_stop = HookOutput { stop_reason: Some("no".into()), ..create_blocking_output(Deny, "no") };
    let failure = HookOutput::from_failure(Failure::from_hook_error("exited with code 1"));
    let cases = [
        OutputCase::new(PreToolUse, "text", create_message_output(&["text"])),
        OutputCase::new(SessionStart, "text", context),
        OutputCase::new(WorktreeCreate, "/a\n", worktree),
        OutputCase::new(PreToolUse, "", create_blocking_output(Deny, "no")).with_exit(2, "no\n"),
        OutputCase::new(Stop, "", create_blocking_output(Deny, "no")).with_exit(2, "no"),
        OutputCase::new(PostToolBatch, "", batch_stop).with_exit(2, "no"),
        OutputCase::new(PermissionRequest, "", notice).with_exit(2, "no"),
        OutputCase::new(PreToolUse, "text", failure).with_exit(1, ""),
        OutputCase::new(PreToolUse, "{}", HookOutput::default()).with_exit(1, ""),
    ];
    assert_output_cases(&ClaudeProtocol::default(), &cases);
}

#[test]
fn json_output_sets_decisions_and_rewrites() {
    let create_case = |event, members, expected| OutputCase::new(event, &wrap_specific_output(members), expected);
    let approval =
        HookOutput { decision: Allow, rewritten_input: Some(r#"{"command":"ls"}"#.into()), ..Default::default() };
    let interrupt = HookOutput {
        stop_reason: Some("no".into()),
        hook_specific_output: Some(r#"{"decision":{"behavior":"deny","message":"no","interrupt":true}}"#.into()),
        ..create_blocking_output(Deny, "no")
    };
    let output_rewrite = HookOutput { rewritten_output: Some("new".into()), ..Default::default() };
    let stop = HookOutput { stop_reason: Some("done".into()), ..Default::default() };
    let unconsumed = HookOutput { hook_specific_output: Some(r#"{"title":"a"}"#.into()), ..Default::default() };
    let ignored_approval =
        Failure::from_hook_error("printed other output beside an approval or a rewrite, which was ignored");
    let cases = [
        create_case(
            PreToolUse,
            r#""permissionDecision":"ask","permissionDecisionReason":"why""#,
            create_blocking_output(Ask, "why"),
        ),
        create_case(PreToolUse, r#""permissionDecision":"allow","updatedInput":{"command":"ls"}"#, approval),
        create_case(PermissionRequest, r#""decision":{"behavior":"deny","message":"no","interrupt":true}"#, interrupt),
        create_case(PostToolUse, r#""updatedToolOutput":{"stdout":"new"}"#, output_rewrite),
        create_case(SessionStart, r#""hookEventName":"SessionStart","title":"a""#, unconsumed),
        create_case(
            PreToolUse,
            r#""hookEventName":"Stop""#,
            create_malformed_output("`hookEventName` names another event"),
        ),
        create_case(PreToolUse, r#""permissionDecision":"maybe""#, create_malformed_output("unknown decision")),
        OutputCase::new(Stop, r#"{"continue":false,"stopReason":"done"}"#, stop),
        OutputCase::new(Stop, r#"{"terminalSequence":"\u001b]52;c;eA==\u0007"}"#, HookOutput::default()),
        OutputCase::new(PreToolUse, "log\n{\"decision\":\"approve\"}", HookOutput::from_failure(ignored_approval)),
        OutputCase::new(PreToolUse, r#"{"decision":"#, create_malformed_output("it is not valid JSON")),
    ];
    assert_output_cases(&ClaudeProtocol::default(), &cases);
}

#[test]
fn stdin_has_the_canonical_tool_name_input_and_output() {
    let protocol = ClaudeProtocol::default();
    let stdin =
        call_with_context(&protocol, &create_call(PostToolUse, "ls"), |context| protocol.build_stdin(context).concat());
    let expected = concat!(
        r#"{"session_id":"session","transcript_path":"","cwd":"/project","hook_event_name":"PostToolUse","#,
        r#""tool_name":"Bash","tool_input":{"command":"ls"},"tool_use_id":"","#,
        r#""tool_response":{"stdout":"","stderr":"","interrupted":false,"isImage":false}}"#
    );
    assert_eq!(stdin, expected);
}

#[test]
fn a_host_request_has_its_placeholders_substituted() {
    let request = build_host_request(r#"{"input":["${a.b}${c}"],"prompt":"<$ARGUMENTS>"}"#, r#"{"a":{"b":1}}"#);
    assert_eq!(request, r#"{"input":["1"],"prompt":"<{\"a\":{\"b\":1}}>","payload":{"a":{"b":1}}}"#);
}

#[test]
fn a_host_response_converts_to_stdout() {
    let convert = |json: &str| convert_host_response(RawOutput::from_stdout(json.into())).stdout;
    assert_eq!(convert(r#"{"ok":true}"#), "");
    assert_eq!(convert(r#""{\"ok\":false,\"reason\":\"no\"}""#), r#"{"decision":"block","reason":"no"}"#);
    assert_eq!(convert(r#"{"content":[{"text":"a"},{"data":""},{"text":"b"}]}"#), "a\nb");
}

#[test]
fn a_command_pattern_is_tested_against_every_simple_command() {
    for command in ["git", "A=1 git push", "ls && git push", "ls |& git am", "echo $(git log)", "echo `git log`"] {
        assert!(may_match_command("git:*", command), "{command}");
    }
    for command in ["if true; then git gc; fi", "sudo -u x /usr/bin/git gc", "bash -c 'git gc'", "$X gc", "ls '"] {
        assert!(may_match_command("git *", command), "{command}");
    }
    for command in ["A+=1 git gc", "function f { git gc; }", "{git,gc}", "/usr/bin/gi? gc", "&>x git gc"] {
        assert!(may_match_command("git *", command), "{command}");
    }
    for command in ["gitk", "echo git push", "ls $HOME", "echo 'a; git push'"] {
        assert!(!may_match_command("git *", command), "{command}");
    }
}

#[test]
fn a_variable_may_match_a_pattern_with_arguments() {
    assert!(may_match_command("git push *", "git $VERB"));
    assert!(!may_match_command("git push *", "git pull"));
    assert!(may_match_command("ls*", "lsof"));
}

#[test]
#[cfg(unix)]
fn the_prefix_of_a_path_pattern_selects_its_base_directory() {
    let may_match = |source, file_path| may_match_edit(&Rule::parse(source), file_path);
    assert!(may_match("Edit(*.rs)", "/other/a.rs"));
    assert!(may_match("Edit(/src)", "src/a/b.rs"));
    assert!(may_match("Edit(~/a)", "/home/a"));
    assert!(may_match("Edit(//etc/*)", "/etc/hosts"));
    assert!(!may_match("Edit(src/*.rs)", "/other/src/a.rs"));
    assert!(!may_match("Read(*.rs)", "a.rs"));
}

proptest! {
    #![proptest_config(create_proptest_config(1))]

    #[test]
    fn fuzz_a_command_pattern_matches_after_any_other_command(prefix in generate_token_sequence(SHELL_TOKENS, 10)) {
        // The space and the newlines terminate a trailing backslash, a comment or a redirection.
        let command = format!("{prefix} x\n\ngit push");
        prop_assert!(may_match_command("git push *", &command));
    }

    #[test]
    fn fuzz_no_rule_panics_and_an_invalid_rule_matches(
        source in generate_token_sequence(RULE_TOKENS, 8),
        file_path in generate_token_sequence(SHELL_TOKENS, 6),
    ) {
        let rule = Rule::parse(&source);
        prop_assert!(may_match_edit(&rule, &file_path) || rule.is_valid());
    }
}
