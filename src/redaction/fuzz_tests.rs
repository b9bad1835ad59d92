//! Property tests over output shapes, mask styles and copy styles.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::*;
use crate::json::{is_valid, serialize_value};
use crate::test_support::{create_proptest_config, generate_token_sequence};

#[rustfmt::skip]
const TEXT_TOKENS: &[&str] = &[
    "a", "key", "=", " ", " ", "\n", "\t", "\"", "'", "\\ ", "\\n", ",", ":", "{", "}", "[", "]", "é", "😀", "***",
    "###", "xxx", "[hidden]", "[REDACTED]", "1",
];
const MASKS: &[&str] = &["[REDACTED]", "<masked>", "(Hidden)", "{redacted_key}", "【REDACTED】", "***", "XXXX", "###"];
const SECRET_INFIXES: &[&str] = &["", "", "-", "xxx", "***", " ", "\n", "\"", "[hidden]", "é"];
/// Starts and ends each secret, and occurs in no other text.
const MARKER: &str = "QZ";
const SHAPE_COUNT: usize = 3;
const COPY_STYLE_COUNT: usize = 8;

/// Generates pairs of the text before a secret and the secret.
fn generate_parts() -> impl Strategy<Value = Vec<(String, String)>> {
    let text = prop::collection::vec(select(TEXT_TOKENS), 0..6).prop_map(|tokens| tokens.concat());
    let secret = ("[0-9]{6}", select(SECRET_INFIXES), "[0-9]{6}");
    let secret = secret.prop_map(|(head, infix, tail)| format!("{MARKER}{head}{infix}{tail}{MARKER}"));
    prop::collection::vec((text, secret), 1..5)
}

/// Builds an output in which each secret is replaced by `mask`, if there is one.
fn build_output(parts: &[(String, String)], mask: Option<&str>, shape: usize) -> String {
    let values: Vec<_> = parts.iter().map(|(text, secret)| format!("{text}{}", mask.unwrap_or(secret))).collect();
    match shape {
        0 => format!("output line: {}", values.concat()),
        1 => json!({ "stdout": values.concat(), "exitCode": 0 }).to_string(),
        _ => {
            json!({ "content": values.iter().map(|text| json!({ "text": text, "n": [1, null] })).collect::<Vec<_>>() })
                .to_string()
        }
    }
}

fn escape_non_ascii(text: &str) -> String {
    let mut escaped = String::new();
    for code_unit in text.encode_utf16() {
        match u8::try_from(code_unit) {
            Ok(byte) if byte.is_ascii() => escaped.push(byte.into()),
            _ => write!(escaped, "\\u{code_unit:04x}").unwrap(),
        }
    }
    escaped
}

fn apply_copy_style(text: &str, style: usize) -> String {
    let parsed = serde_json::from_str::<Value>(text).ok();
    match style {
        0 => text.into(),
        1 => text.split_whitespace().collect::<Vec<_>>().join(" "),
        2 => {
            text.split(r"\\").map(|part| part.replace(r"\n", "\n").replace(r"\t", "\t")).collect::<Vec<_>>().join("\\")
        }
        3 => parsed.map_or_else(|| serialize_value(text), |value| format!("{value:#}")),
        4 => escape_non_ascii(text),
        5 => format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")),
        6 => format!("### filter\n+ sed s/a/***/\n{text}\nfinished\n"),
        _ => serialize_value(text),
    }
}

fn erase_strings(value: Value) -> Value {
    match value {
        Value::String(_) => Value::String(String::new()),
        Value::Array(items) => items.into_iter().map(erase_strings).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, erase_strings(value))).collect(),
        value => value,
    }
}

proptest! {
    #![proptest_config(create_proptest_config(1))]

    #[test]
    fn fuzz_no_masked_span_remains(
        parts in generate_parts(), mask in select(MASKS), shape in 0..SHAPE_COUNT, style in 0..COPY_STYLE_COUNT,
    ) {
        let output = build_output(&parts, None, shape);
        let stdout = apply_copy_style(&build_output(&parts, Some(mask), shape), style);
        let analysis = analyze_stdout(&output, &stdout, HookRole::Filter);
        let StdoutAnalysis::Redaction(redaction) = analysis else {
            return Err(TestCaseError::fail(format!("{analysis:?} for {output:?} and {stdout:?}")));
        };
        prop_assert!(!redaction.output.contains(['Q', 'Z']), "{:?}", redaction);
        if shape > 0 {
            let parse_structure = |json| erase_strings(serde_json::from_str(json).unwrap());
            prop_assert_eq!(parse_structure(&redaction.output), parse_structure(&output), "{:?}", stdout);
        }
        let mut scrubber = SecretScrubber::default();
        scrubber.add_secrets(&redaction.secrets);
        for (_, secret) in &parts {
            prop_assert!(!redaction.output.contains(&secret[2..6]));
            prop_assert!(!scrubber.scrub_text(secret).contains(secret.as_str()), "{:?} {:?}", stdout, redaction);
        }
        // The engine reports `labeled_output` in `messages` if there is one.
        let expected = redaction.labeled_output.as_ref().unwrap_or(&redaction.output);
        let messages = [redaction.labeled_output.clone().unwrap_or_else(|| stdout.clone())];
        prop_assert!(!expected.contains(['Q', 'Z']), "{:?}", redaction);
        prop_assert_eq!(&merge_output(&messages, output, false), expected);
        let merged = merge_output(&messages, redaction.output, false);
        let copy_count = merged.matches(["output line", "stdout", "content"][shape]).count();
        prop_assert_eq!(copy_count, 1, "{:?} {:?}", stdout, merged);
    }

    #[test]
    fn fuzz_unchanged_copy_is_a_message(
        parts in generate_parts(), shape in 0..SHAPE_COUNT, style in 0..COPY_STYLE_COUNT,
    ) {
        let output = build_output(&parts, None, shape);
        for role in [HookRole::Filter, HookRole::Other] {
            prop_assert_eq!(analyze_stdout(&output, &apply_copy_style(&output, style), role), StdoutAnalysis::Message);
        }
    }

    #[test]
    fn fuzz_masking_any_range_keeps_json_valid(
        parts in generate_parts(), mask in select(MASKS), style in 0..3_usize,
        start in 1..200_usize, length in 1..40_usize,
    ) {
        let output = build_output(&parts, None, 2);
        let start = output.floor_char_boundary(start % output.len());
        let stdout = [&output[..start], mask, &output[output.ceil_char_boundary(start + length)..]].concat();
        let analysis = analyze_stdout(&output, &apply_copy_style(&stdout, style), HookRole::Filter);
        if let StdoutAnalysis::Redaction(redaction) = analysis {
            prop_assert!(is_valid(&redaction.output), "{:?}", redaction);
            prop_assert!(redaction.output.matches('Q').count() <= stdout.matches('Q').count());
        } else {
            let keeps_all_markers = output.matches('Q').count() == stdout.matches('Q').count();
            prop_assert!(style > 0 || keeps_all_markers, "{:?} {:?}", output, stdout);
        }
    }

    #[test]
    fn fuzz_arbitrary_text_does_not_panic(
        output in generate_token_sequence(TEXT_TOKENS, 12), stdout in generate_token_sequence(TEXT_TOKENS, 12),
    ) {
        let json = serialize_value(&[&output]);
        merge_output(&[stdout.clone(), output.clone()], output.clone(), false);
        if let StdoutAnalysis::Redaction(redaction) = analyze_stdout(&json, &stdout, HookRole::Filter) {
            prop_assert!(is_valid(&redaction.output));
        }
        contains_mask_literal(&stdout);
        let mut scrubber = SecretScrubber::default();
        scrubber.add_secrets(&[stdout, output]);
        prop_assert!(is_valid(&scrubber.scrub_json(&json)));
    }
}
