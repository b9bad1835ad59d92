//! The groups of fields from which the payloads with `tool_args` and `working_dir` are composed.
//!
//! Hooks may compare payload bytes, so the order of the fields is part of the format.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::host_fields::list_host_fields;
use crate::model::Call;

/// Payload fields that `RemainingFields` omits, since another group has them.
const RESERVED_FIELDS: &[&str] = &["sessionId", "turnNumber", "turnResult", "workingDir", "cwd"];

/// Returns the first of the payload fields `keys` that the host passed.
pub fn find_field<'a>(call: &'a Call, keys: &[&str]) -> Option<&'a RawValue> {
    keys.iter().find_map(|key| call.fields.get_raw(key)).map(to_raw_value)
}

/// Like `find_field`, with `default_json` as the fallback.
pub fn get_field_or<'a>(call: &'a Call, keys: &[&str], default_json: &'static str) -> &'a RawValue {
    find_field(call, keys).unwrap_or_else(|| to_raw_value(default_json))
}

/// Like `find_field`, with an empty string as the fallback.
pub fn get_text_field<'a>(call: &'a Call, keys: &[&str]) -> &'a RawValue {
    get_field_or(call, keys, "\"\"")
}

pub fn get_turn_number(call: &Call) -> &RawValue {
    get_field_or(call, &["turnNumber"], "0")
}

pub fn get_turn_result(call: &Call) -> &RawValue {
    get_text_field(call, &["turnResult", "resultType", "response"])
}

fn to_raw_value(json: &str) -> &RawValue {
    serde_json::from_str(json).expect("payload fields and their defaults are valid JSON")
}

#[derive(Serialize)]
pub struct SessionFields<'a> {
    session_id: &'a str,
    working_dir: Cow<'a, str>,
}

impl<'a> SessionFields<'a> {
    pub fn new(call: &'a Call) -> Self {
        SessionFields { session_id: &call.session_id, working_dir: call.cwd.to_string_lossy() }
    }
}

#[derive(Serialize)]
pub struct ToolFields<'a> {
    tool_name: &'a str,
    tool_args: &'a str,
}

impl<'a> ToolFields<'a> {
    pub fn new(call: &'a Call) -> Self {
        ToolFields { tool_name: &call.tool_name, tool_args: &call.input.text }
    }
}

#[derive(Serialize)]
pub struct CommonFields<'a> {
    #[serde(flatten)]
    tool: ToolFields<'a>,
    #[serde(flatten)]
    session: SessionFields<'a>,
    turn_number: &'a RawValue,
}

impl<'a> CommonFields<'a> {
    pub fn new(call: &'a Call) -> Self {
        CommonFields {
            tool: ToolFields::new(call),
            session: SessionFields::new(call),
            turn_number: get_turn_number(call),
        }
    }
}

#[derive(Serialize)]
pub struct ResultFields<'a> {
    result: &'a str,
    success: bool,
    duration_ms: &'a RawValue,
}

impl<'a> ResultFields<'a> {
    pub fn new(call: &'a Call) -> Self {
        let duration_ms = get_field_or(call, &["durationMs"], "0");
        ResultFields { result: &call.output.text, success: !call.is_error, duration_ms }
    }
}

#[derive(Serialize)]
pub struct PostToolFields<'a> {
    hook_context: CommonFields<'a>,
    result_context: ResultContext<'a>,
}

#[derive(Serialize)]
struct ResultContext<'a> {
    #[serde(flatten)]
    tool: ToolFields<'a>,
    #[serde(flatten)]
    result: ResultFields<'a>,
}

impl<'a> PostToolFields<'a> {
    pub fn new(call: &'a Call) -> Self {
        let result_context = ResultContext { tool: ToolFields::new(call), result: ResultFields::new(call) };
        PostToolFields { hook_context: CommonFields::new(call), result_context }
    }
}

#[derive(Serialize)]
pub struct TurnFields<'a> {
    turn_number: &'a RawValue,
    #[serde(flatten)]
    session: SessionFields<'a>,
    phase: &'a RawValue,
}

impl<'a> TurnFields<'a> {
    pub fn new(call: &'a Call) -> Self {
        let phase = get_text_field(call, &["phase"]);
        TurnFields { turn_number: get_turn_number(call), session: SessionFields::new(call), phase }
    }
}

/// The host's payload fields other than `RESERVED_FIELDS` and `sibling_keys`, with snake_case keys.
pub struct RemainingFields<'a> {
    pub call: &'a Call,
    /// The other keys of the object into which these fields are flattened.
    pub sibling_keys: &'static [&'static str],
}

impl Serialize for RemainingFields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let runner_keys = [RESERVED_FIELDS, self.sibling_keys];
        serializer.collect_map(list_host_fields(self.call, &runner_keys).map(|(key, json)| (key, to_raw_value(json))))
    }
}
