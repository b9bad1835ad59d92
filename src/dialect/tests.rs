//! Tests that apply to every dialect in the registry.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::sample::select;

use super::common::fixtures::{call_with_context, create_call_with_fields, create_raw_output, parse_output};
use super::detect::parse_config_text;
use super::parser::{ParseContext, ParsedConfig};
use super::registry::DIALECTS;
use crate::model::fixtures::{create_call, create_settings};
use crate::model::{Call, Decision, Event, Failure, HookOutput, Origin, Protocol, RawOutput};
use crate::syntax::Diagnostic;
use crate::system::environment::Environment;
use crate::test_support::{OUTPUT_TOKENS, create_proptest_config, generate_token_sequence};

#[rustfmt::skip]
const CONFIG_TOKENS: &[&str] = &[
    "{", "}", "[", "]", "\"", ":", ": ", ",", "\n", "\r\n", "  ", "- ", " = ", "hooks", "\"hooks\":", "[[hooks]]\n",
    "[[async_webhooks]]\n", "hooks:\n  PreToolUse:\n    - ", "{\"PreToolUse\":[", "command", "\"command\":",
    "\"matcher\":", "\"url\":", "trigger", "script", "\"x\"", "1e999", "-1", "null", "&a ", "*a", "<<: ", "! ", "---\n",
    "#", "//", "中", "${", "(", "Bearer abcdef", "{}", "[]",
];

const FILE_NAMES: &[&str] = &["a.json", "a.toml", "a.yaml"];

/// Each of these is the denial of one dialect.
const DENIALS: &[&str] = &[
    "deny: no",
    r#"{"permission":"deny"}"#,
    r#"{"result":"deny","message":"a \"}\" \\"}"#,
    "{\n  \"action\": \"block\"\n}",
    "{\n\"hookSpecificOutput\":\n{\"permissionDecision\":\"deny\"}\n}",
];

/// The default protocol of each dialect, and the protocols of entries that set `json`.
static PROTOCOLS: LazyLock<Vec<Arc<dyn Protocol>>> = LazyLock::new(|| {
    let mut protocols: Vec<_> = DIALECTS.iter().map(|dialect| dialect.create_default_protocol()).collect();
    for file_name in ["a.json", "a.yaml"] {
        let config = parse_file(file_name, r#"{"PreToolUse": [{"command": "a", "json": true}]}"#);
        protocols.push(config.hooks[0].protocol.clone());
    }
    protocols
});

fn parse_file(file_name: &str, text: &str) -> ParsedConfig {
    let origin = Origin { file: Some(Path::new(file_name).into()), ..Default::default() };
    let context = ParseContext { paths: &create_settings().paths, env: &Environment::default(), origin: &origin };
    parse_config_text(text.to_owned(), None, context)
}

fn is_denial(protocol: &dyn Protocol, exit_code: i32, stdout: &str) -> bool {
    parse_output(protocol, Event::PreToolUse, &create_raw_output(exit_code, stdout)).decision == Decision::Deny
}

/// Yields the protocols that find `denial` among other output.
fn list_scanning_protocols(denial: &str) -> impl Iterator<Item = &'static Arc<dyn Protocol>> {
    PROTOCOLS.iter().filter(move |protocol| is_denial(protocol.as_ref(), 0, &format!("log\n{denial}")))
}

#[test]
fn each_dialect_has_a_unique_id_that_its_protocol_reports() {
    for dialect in DIALECTS {
        assert_eq!(dialect.create_default_protocol().get_dialect_id(), dialect.get_id());
        assert_eq!(DIALECTS.iter().filter(|other| other.get_id() == dialect.get_id()).count(), 1);
    }
}

#[test]
fn the_qualifier_is_the_part_of_the_definition_outside_the_entry() {
    let get_qualifier =
        |file_name, text| parse_file(file_name, text).hooks[0].definition.canonical.qualifier.to_string();
    assert_eq!(get_qualifier("a.json", r#"{"Stop": ["a"]}"#), "");
    assert_eq!(get_qualifier("a.json", r#"{"hooks": {"key": {"event": "Stop", "name": "b", "command": "a"}}}"#), "key");
    assert_eq!(get_qualifier("a.json", r#"{"Stop": [{"matcher": "A|B", "hooks": [{"command": "a"}]}]}"#), "A|B");
    assert_eq!(get_qualifier("a.toml", "[[async_webhooks]]\nurl = 'http://localhost'"), "batched");
}

#[test]
fn an_invalid_entry_becomes_a_placeholder_only_if_it_may_block() {
    let list_placeholder_events = |text| -> Vec<Event> {
        let hooks = parse_file("a.json", text).hooks;
        assert!(hooks.iter().all(|hook| hook.definition.is_placeholder()));
        hooks.iter().map(|hook| hook.definition.event).collect()
    };
    assert_eq!(list_placeholder_events(r#"{"PreToolUse": [{}]}"#), [Event::PreToolUse]);
    assert_eq!(list_placeholder_events(r#"{"PreToolUze": ["a"]}"#), [Event::PreToolUse]);
    assert_eq!(list_placeholder_events(r#"{"PostToolUse": [{"onFailure": "deny"}]}"#), [Event::PostToolUse]);
    assert_eq!(list_placeholder_events(r#"{"PreToolUse": [{"async": true}], "PostToolUse": [{}]}"#), []);
}

#[test]
fn each_denial_counts_in_every_dialect_and_after_other_output_where_stdout_is_parsed() {
    for protocol in PROTOCOLS.iter() {
        for denial in DENIALS {
            assert!(is_denial(&**protocol, 0, denial), "{} {denial}", protocol.get_dialect_id());
        }
    }
    for denial in DENIALS {
        assert!(list_scanning_protocols(denial).count() >= 3, "{denial}");
    }
}

#[test]
fn only_a_complete_denial_counts_in_a_failed_response() {
    let failure = Failure::from_hook_error("responded with 403");
    let parse_response = |protocol: &dyn Protocol, body: &str| {
        let response = RawOutput { stdout: body.into(), ..RawOutput::from_failure(failure.clone()) };
        let call = create_call(Event::PreToolUse, "{}");
        call_with_context(protocol, &call, |context| protocol.parse_http_response(context, &response))
    };
    for protocol in PROTOCOLS.iter() {
        for denial in DENIALS {
            assert_eq!(parse_response(&**protocol, denial).decision, Decision::Deny, "{denial}");
        }
        for body in [
            "Forbidden",
            r#"{"result":"modify","args":{},"message":"a","systemMessage":"b","decision":"approve"}"#,
            r#"{"request":{"decision":"deny"}"#,
        ] {
            assert_eq!(HookOutput { failure: None, ..parse_response(&**protocol, body) }, HookOutput::default());
        }
    }
}

#[test]
fn no_payload_key_replaces_or_duplicates_a_key_of_the_runner() {
    let list_bodies = |protocol: &dyn Protocol, call: &Call| {
        call_with_context(protocol, call, |context| {
            let stdin = protocol.build_stdin(context).concat();
            [stdin, protocol.build_http_request(context).body, protocol.build_batch_event(context, "id")]
        })
    };
    let fields_json = r#"{"session_id":"forged","SESSION-ID":"forged","Cwd":"forged","a_b":1,"aB":2,"error":null,
        "toolName":1,"tool_input":1,"tool_args":1,"tool_use_id":1,"is_error":1,"hook_context":1,"working_dir":1,
        "turn_number":1,"hook_event_name":1,"transcript_path":1,"stop_hook_active":1,"last_assistant_message":1}"#;
    for protocol in PROTOCOLS.iter() {
        for event in Event::ALL {
            for body in list_bodies(&**protocol, &create_call_with_fields(*event, "{}", fields_json)) {
                // Parsing drops a duplicate key, which shortens the text.
                let value: serde_json::Value = serde_json::from_str(&body).unwrap();
                assert_eq!(value.to_string().len(), body.len(), "{body}");
                assert!(!body.contains("forged"), "{body}");
            }
        }
    }
}

proptest! {
    #![proptest_config(create_proptest_config(1))]

    #[test]
    fn fuzz_no_config_panics_and_each_error_has_a_location(
        text in generate_token_sequence(CONFIG_TOKENS, 24),
        file_name in select(FILE_NAMES),
    ) {
        let diagnostics = parse_file(file_name, &text).diagnostics;
        let line_numbers = 1..=text.split('\n').count();
        prop_assert_eq!(diagnostics.error_count > 0, diagnostics.items.iter().any(Diagnostic::is_error));
        prop_assert!(diagnostics.items.iter().all(|diagnostic| line_numbers.contains(&diagnostic.line)));
    }

    #[test]
    fn fuzz_exit_code_2_denies_with_any_stdout(stdout in generate_token_sequence(OUTPUT_TOKENS, 16)) {
        for protocol in PROTOCOLS.iter() {
            prop_assert!(is_denial(&**protocol, 2, &stdout), "{}", protocol.get_dialect_id());
        }
    }

    #[test]
    fn fuzz_no_output_panics_and_only_valid_json_allows(
        stdout in generate_token_sequence(OUTPUT_TOKENS, 16),
        event in select(Event::ALL),
    ) {
        let raw_output = create_raw_output(0, &stdout);
        let is_valid_json = crate::json::is_valid(raw_output.get_trimmed_stdout());
        for protocol in PROTOCOLS.iter() {
            let decision = parse_output(&**protocol, event, &raw_output).decision;
            prop_assert!(decision != Decision::Allow || is_valid_json, "{}", protocol.get_dialect_id());
        }
    }

    #[test]
    fn fuzz_a_denial_counts_after_any_other_output(
        prefix in generate_token_sequence(OUTPUT_TOKENS, 16),
        denial in select(DENIALS),
        exit_code in 0..4,
    ) {
        let stdout = format!("{prefix}\n{denial}\n");
        for protocol in list_scanning_protocols(denial) {
            prop_assert!(is_denial(&**protocol, exit_code, &stdout), "{}", protocol.get_dialect_id());
        }
    }
}
