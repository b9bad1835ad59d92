//! Converts a payload in JSON to a call request.

use std::path::Path;

use super::error::CliError;
use crate::engine::CallRequest;
use crate::json::{self, JsonWriter, Layout, RawObject};
use crate::model::{Event, Payload, ToolPayloadKeys};
use crate::text::case::{matches_identifier, to_camel_case};

pub fn create_empty_request(event: Event, cwd: &Path) -> CallRequest {
    CallRequest {
        event,
        tool_name: String::new(),
        input: Payload::new(String::new()),
        output: String::new(),
        is_output_json: false,
        is_error: false,
        fields_json: String::new(),
        cwd: cwd.to_owned(),
        is_payload_omitted: false,
    }
}

/// Keys may be in any case convention. A blank `payload_json` is an empty payload.
pub fn parse_call_request(event: Event, payload_json: &str, cwd: &Path) -> Result<CallRequest, CliError> {
    let payload = match payload_json.trim() {
        "" => RawObject::default(),
        json => RawObject::parse(json).ok_or(CliError::InvalidPayload)?,
    };
    let mut request = create_empty_request(event, cwd);
    let mut tool_keys = Vec::new();
    if let Some(keys) = ToolPayloadKeys::from_event(event) {
        let output = find_member(&payload, keys.output).or_else(|| payload.get_raw(keys.failure_message?));
        request.tool_name = to_text(find_member(&payload, keys.tool_name));
        request.input = Payload::new(to_text(find_member(&payload, keys.input)));
        request.output = to_text(output);
        request.is_output_json = output.is_some_and(|raw| !raw.starts_with('"'));
        request.is_error = keys.failure_message.is_some() || find_member(&payload, keys.is_error) == Some("true");
        tool_keys = [keys.tool_name, keys.input, keys.output, keys.is_error].concat();
    }

    let mut fields = JsonWriter::new();
    for (key, raw) in payload.iter() {
        if !tool_keys.iter().any(|tool_key| matches_identifier(tool_key, key)) {
            fields.write_raw(&to_camel_case(key), raw);
        }
    }
    request.fields_json = fields.finish();
    Ok(request)
}

/// Returns the JSON of the first of `keys` that is present.
fn find_member<'a>(payload: &'a RawObject, keys: &[&str]) -> Option<&'a str> {
    keys.iter()
        .find_map(|expected_key| payload.iter().find(|(key, _)| matches_identifier(expected_key, key)))
        .map(|(_, raw)| raw)
}

/// Returns the text of a JSON string, or any other value as compact JSON.
fn to_text(raw: Option<&str>) -> String {
    let Some(raw) = raw else { return String::new() };
    json::parse_string(raw).or_else(|| json::format_json(raw, Layout::Compact, usize::MAX)).unwrap_or_default()
}
