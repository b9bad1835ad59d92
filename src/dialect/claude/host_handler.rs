//! The requests and responses of `prompt`, `agent` and `mcp_tool` handlers, which the host runs.

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::json::{JsonWriter, RawObject, parse_string, serialize_value, unquote_value};
use crate::model::{Failure, RawOutput};
use crate::shell::substitute_braced_variables;
use crate::text::case::matches_identifier;

const PAYLOAD_PLACEHOLDER: &str = "$ARGUMENTS";

/// The keys of a request that are not copied verbatim from the entry.
const SPECIAL_KEYS: [&str; 3] = ["payload", "prompt", "input"];

#[derive(Serialize)]
struct BlockingOutput {
    decision: &'static str,
    reason: Option<String>,
}

/// Returns the fields of `entry_json` with their placeholders substituted, followed by `payload`.
pub fn build_host_request(entry_json: &str, payload_json: &str) -> String {
    let mut writer = JsonWriter::new();
    for (key, json) in RawObject::parse(entry_json).unwrap_or_default().iter() {
        match SPECIAL_KEYS.into_iter().find(|special_key| matches_identifier(special_key, key)).unwrap_or(key) {
            "payload" => {}
            "prompt" => writer.write_value("prompt", &insert_payload(&unquote_value(json), payload_json)),
            "input" => {
                let mut input = serde_json::from_str(json).unwrap_or(Value::Null);
                substitute_payload_fields(&mut input, payload_json);
                writer.write_value("input", &input);
            }
            _ => writer.write_raw(key, json),
        }
    }
    writer.write_raw("payload", payload_json);
    writer.finish()
}

fn insert_payload(prompt: &str, payload_json: &str) -> String {
    if prompt.contains(PAYLOAD_PLACEHOLDER) {
        prompt.replace(PAYLOAD_PLACEHOLDER, payload_json)
    } else {
        format!("{prompt}\n\n{payload_json}")
    }
}

/// Replaces each `${dotted.path}` in the strings of `value`. A missing field becomes an empty string.
fn substitute_payload_fields(value: &mut Value, payload_json: &str) {
    match value {
        Value::Array(elements) => {
            for element in elements {
                substitute_payload_fields(element, payload_json);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                substitute_payload_fields(member, payload_json);
            }
        }
        Value::String(text) => {
            *text = substitute_braced_variables(text, |path| {
                Some(find_nested_field(payload_json, path).map(unquote_value).unwrap_or_default())
            });
        }
        _ => {}
    }
}

fn find_nested_field<'a>(mut json: &'a str, dotted_path: &str) -> Option<&'a str> {
    for key in dotted_path.split('.') {
        json = RawObject::parse(json)?.into_raw(key)?;
    }
    Some(json)
}

/// Converts the return value of the host's function to the stdout of an equivalent command.
pub fn convert_host_response(response: RawOutput) -> RawOutput {
    if response.stdout == "false" {
        return RawOutput { stdout: serialize_value(&BlockingOutput { decision: "block", reason: None }), ..response };
    }
    let Some(object) = RawObject::parse(&response.stdout) else {
        // The host may return the model's text without parsing it.
        let stdout = parse_string(&response.stdout).unwrap_or_default();
        let has_ok_key = RawObject::parse(&stdout).is_some_and(|object| object.get_raw("ok").is_some());
        let unquoted = RawOutput { stdout, ..response };
        return if has_ok_key { convert_host_response(unquoted) } else { unquoted };
    };
    if let Some(ok_keyword) = object.get_keyword("ok") {
        let stdout = if ok_keyword == "true" {
            String::new()
        } else {
            serialize_value(&BlockingOutput { decision: "block", reason: object.get_text("reason") })
        };
        return RawOutput { stdout, ..response };
    }
    let Some(content_json) = object.get_raw("content") else { return response };
    let text = join_text_blocks(content_json);
    if object.is_true("isError") {
        return RawOutput::from_failure(Failure::from_hook_error("its MCP tool reported an error").with_detail(text));
    }
    RawOutput { stdout: text, ..response }
}

/// Joins the text blocks in the `content` of an MCP tool result.
fn join_text_blocks(content_json: &str) -> String {
    let blocks: Vec<&RawValue> = serde_json::from_str(content_json).unwrap_or_default();
    let texts: Vec<String> =
        blocks.iter().filter_map(|block| RawObject::parse(block.get())?.get_string("text")).collect();
    texts.join("\n")
}
