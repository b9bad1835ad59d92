//! The JSON payload with `hook_event_name` and `tool_input`, which most dialects write to stdin.

use std::borrow::Cow;

use super::host_fields::list_host_fields;
use crate::json::{JsonWriter, serialize_string};
use crate::model::{Event, HookContext};
use crate::text::case::{matches_identifier, to_snake_case};

const EMPTY_STRING_JSON: &str = "\"\"";

/// Payload fields that have a fixed position in the JSON, or that are passed as a variable.
const RESERVED_FIELDS: &[&str] = &["sessionId", "transcriptPath", "cwd", "hookEventName", "stopHookActive", "envFile"];

const TOOL_FIELDS: &[&str] = &["toolName", "toolInput", "toolUseId", "toolResponse", "isError"];

/// The form in which a hook receives the tool's name, input and output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ToolFormat {
    /// As the host passed them, with `is_error` on post-tool events.
    Host,
    /// Converted by the `ToolMap`.
    Canonical,
}

/// For a tool event, the tool's input and output are separate chunks, which are borrowed unless they need conversion.
pub fn build_stdin_chunks<'a>(context: &HookContext<'a>, tool_format: ToolFormat) -> Vec<Cow<'a, str>> {
    let HookContext { definition, call, settings, .. } = *context;
    let mut header = JsonWriter::new();
    header.write_value("session_id", &call.session_id);
    header.write_raw("transcript_path", call.fields.get_raw("transcriptPath").unwrap_or(EMPTY_STRING_JSON));
    header.write_value("cwd", &call.cwd.to_string_lossy());
    header.write_value("hook_event_name", definition.event.get_name());
    if !definition.event.has_tool() {
        write_event_fields(&mut header, context);
        return vec![header.finish().into()];
    }

    let mut tool_name = call.tool_name.as_str();
    let mut mapped_input = None;
    if tool_format == ToolFormat::Canonical {
        tool_name = settings.tool_map.get_canonical_name(tool_name);
        mapped_input = settings.tool_map.map_input(call);
    }
    let input = mapped_input.map_or_else(|| Cow::Borrowed(call.input.as_compact_json()), Cow::Owned);
    header.write_value("tool_name", tool_name);
    header.write_raw("tool_input", "");
    let mut header = header.finish();
    header.pop();
    let tool_use_id = call.fields.get_raw("toolUseId").unwrap_or(EMPTY_STRING_JSON);
    let mut chunks = vec![header.into(), input, format!(r#","tool_use_id":{tool_use_id}"#).into()];
    if definition.event == Event::PostToolUse {
        chunks.extend([r#","tool_response":"#.into(), build_tool_response(context, tool_format)]);
    }

    let mut trailer = JsonWriter::new();
    write_error_fields(&mut trailer, context, tool_format);
    write_event_fields(&mut trailer, context);
    // The trailer continues the object that the header has opened, so a separator replaces its `{`.
    let separator = if trailer.is_empty() { "" } else { "," };
    let mut trailer = trailer.finish();
    trailer.replace_range(..1, separator);
    chunks.push(trailer.into());
    chunks
}

fn build_tool_response<'a>(context: &HookContext<'a>, tool_format: ToolFormat) -> Cow<'a, str> {
    let HookContext { call, settings, .. } = *context;
    let mapped_output = match tool_format {
        ToolFormat::Host => None,
        ToolFormat::Canonical => settings.tool_map.map_output(call),
    };
    match mapped_output {
        Some(json) => json.into(),
        None if call.is_output_json => call.output.text.as_str().into(),
        None => serialize_string(&call.output.text).into(),
    }
}

fn write_error_fields(writer: &mut JsonWriter, context: &HookContext, tool_format: ToolFormat) {
    let HookContext { definition, call, .. } = *context;
    if writes_error_field(context) {
        writer.write_string("error", &call.output.text);
    }
    if definition.event.is_post_tool() && tool_format == ToolFormat::Host {
        writer.write_value("is_error", &call.is_error);
    }
}

fn writes_error_field(context: &HookContext) -> bool {
    context.definition.event == Event::PostToolUseFailure && context.call.fields.get_raw("error").is_none()
}

/// Writes the host's remaining payload fields, then the default of a field that the event requires.
fn write_event_fields(writer: &mut JsonWriter, context: &HookContext) {
    let event = context.definition.event;
    let fields = &context.call.fields;
    if matches!(event, Event::Stop | Event::SubagentStop) {
        writer.write_value("stop_hook_active", &(context.call.is_stop_hook_active || fields.is_true("stopHookActive")));
    }
    let tool_fields = if event.has_tool() { TOOL_FIELDS } else { &[] };
    let error_fields: &[&str] = if writes_error_field(context) { &["error"] } else { &[] };
    for (key, json) in list_host_fields(context.call, &[RESERVED_FIELDS, tool_fields, error_fields]) {
        writer.write_raw(&key, json);
    }
    let mut write_default = |key, json| {
        if !fields.iter().any(|(host_key, _)| matches_identifier(host_key, key)) {
            writer.write_raw(&to_snake_case(key), json);
        }
    };
    match event {
        Event::SessionStart => write_default("source", "\"startup\""),
        Event::SessionEnd => write_default("reason", "\"other\""),
        Event::PreCompact => write_default("customInstructions", "null"),
        Event::Stop | Event::SubagentStop => {
            write_default("lastAssistantMessage", fields.get_raw("response").unwrap_or(EMPTY_STRING_JSON));
        }
        _ => {}
    }
}
