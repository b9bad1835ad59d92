//! One firing of an event.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::event::Event;
use super::payload::Payload;
use crate::json::{OwnedObject, RawObject};
use crate::system::environment::Environment;

#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "the flags are independent")]
pub struct Call {
    pub event: Event,
    /// Empty for an event without a tool.
    pub tool_name: String,
    pub input: Arc<Payload>,
    pub output: Arc<Payload>,
    /// The host passed a non-string output, so `output` holds its JSON.
    pub is_output_json: bool,
    pub is_error: bool,
    /// The remaining payload fields and the call context, with camelCase keys.
    pub fields: Arc<OwnedObject>,
    pub session_id: Arc<str>,
    pub cwd: Arc<Path>,
    pub env: Arc<Environment>,
    /// A hook blocked the previous stop in this session.
    pub is_stop_hook_active: bool,
    /// The guards are running again, because `input` was rewritten after they saw it.
    pub is_recheck: bool,
}

impl Call {
    /// The fields count as one JSON object, as they do for `MAX_PAYLOAD_BYTES`.
    pub fn get_byte_count(&self) -> usize {
        let member_bytes: usize = self.fields.iter().map(|(key, json)| key.len() + json.len() + r#""":,"#.len()).sum();
        self.input.text.len() + self.output.text.len() + member_bytes + "{}".len()
    }

    /// Returns the text that the event's matchers test. Without one, every matcher matches.
    pub fn get_match_target(&self) -> Option<Cow<'_, str>> {
        if self.event.has_tool() {
            return Some(self.tool_name.as_str().into());
        }
        match (self.event, self.fields.get_string(self.event.get_match_field()?)) {
            (Event::FileChanged, Some(path)) => {
                Some(Path::new(&path).file_name()?.to_string_lossy().into_owned().into())
            }
            (Event::SessionStart, None) => Some("startup".into()),
            (Event::SessionEnd, None) => Some("other".into()),
            (_, value) => value.map(Cow::from),
        }
    }

    /// Returns the file path in the tool's input, unresolved.
    pub fn get_file_path(&self) -> Option<String> {
        let input = RawObject::parse(&self.input.text)?;
        ["file_path", "path", "filePath"].into_iter().find_map(|key| input.get_string(key))
    }
}

/// The keys of a tool event's payload that hold each part of a `Call`, in order of precedence.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolPayloadKeys {
    pub tool_name: &'static [&'static str],
    pub input: &'static [&'static str],
    pub output: &'static [&'static str],
    pub is_error: &'static [&'static str],
    /// Set if the event itself means that the tool failed. The key holds the output if no `output` key does, and it
    /// stays among the payload fields.
    pub failure_message: Option<&'static str>,
}

impl ToolPayloadKeys {
    /// Returns `None` for an event without a tool.
    pub fn from_event(event: Event) -> Option<Self> {
        event.has_tool().then_some(ToolPayloadKeys {
            tool_name: &["toolName", "tool_name"],
            input: &["input", "toolInput", "tool_input"],
            output: &["output", "toolResponse", "tool_response"],
            is_error: &["isError", "is_error"],
            failure_message: (event == Event::PostToolUseFailure).then_some("error"),
        })
    }
}
