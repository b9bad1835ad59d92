//! The record of one hook execution, in a result and in the run log.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::model::{HookDefinition, StartMode};
use crate::system::time::{Timestamp, to_milliseconds};

pub const RUN_LOG_FILE_NAME: &str = "runs.jsonl";

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HookStatus {
    Ok,
    Denied,
    Modified,
    Failed,
    Unchecked,
    Queued,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HookRecord {
    pub name: String,
    pub event: Cow<'static, str>,
    pub status: HookStatus,
    pub exit_code: Option<i32>,
    pub duration_ms: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_mode: Option<StartMode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The guard ran a second time, on the rewritten input.
    #[serde(rename = "recheck", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_recheck: bool,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub hook_specific_output: Option<Box<RawValue>>,
    /// `cause` without any text from the hook, which the run log stores in its place.
    #[serde(skip)]
    pub(super) loggable_cause: Option<String>,
}

impl HookRecord {
    pub(super) fn new(definition: &HookDefinition, status: HookStatus, duration: Duration) -> Self {
        HookRecord {
            name: definition.name.clone(),
            event: definition.event.get_name().into(),
            status,
            exit_code: None,
            duration_ms: to_milliseconds(duration),
            start_mode: None,
            cause: None,
            is_recheck: false,
            hook_specific_output: None,
            loggable_cause: None,
        }
    }

    /// Returns a copy that contains no text from a tool or a hook.
    pub(super) fn to_loggable(&self) -> HookRecord {
        HookRecord {
            name: self.name.clone(),
            event: self.event.clone(),
            cause: self.loggable_cause.clone(),
            hook_specific_output: None,
            loggable_cause: None,
            ..*self
        }
    }
}

/// One entry of the run log.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LoggedRun {
    pub time: Timestamp,
    pub session_id: Arc<str>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tool_name: String,
    #[serde(flatten)]
    pub record: HookRecord,
}
