//! The result of a call, in the shape of `HookResult` in index.d.ts.

use serde::Serialize;
use serde_json::value::RawValue;

use super::aggregator::Aggregator;
use super::record::HookRecord;
use crate::json::JsonWriter;
use crate::model::{Call, Decision};

#[derive(Serialize)]
pub struct HookResult<'a> {
    pub allow: bool,
    allowed: bool,
    denied: bool,
    pub decision: Decision,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop: Option<StopRequest<'a>>,
    pub messages: &'a [String],
    pub context: &'a [String],
    pub notices: &'a [String],
    /// Set only if a hook rewrote it, like `output`. The caller already holds the unchanged values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<&'a str>,
    pub hooks: &'a [HookRecord],
}

#[derive(Serialize)]
pub struct StopRequest<'a> {
    pub reason: &'a str,
}

/// The parts of a callback's argument that differ from what the caller passed.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallbackPayload<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_recheck: bool,
}

impl<'a> CallbackPayload<'a> {
    pub(super) fn new(aggregator: &Aggregator, call: &'a Call) -> Self {
        let redactor = &aggregator.redactor;
        CallbackPayload {
            input: (aggregator.has_rewritten_input || redactor.has_scrubbed_input).then_some(&call.input.text),
            output: redactor.has_replaced_output().then_some(&call.output.text),
            fields: redactor.has_scrubbed_fields.then(|| serialize_fields(call)),
            is_recheck: call.is_recheck,
        }
    }
}

fn serialize_fields(call: &Call) -> Box<RawValue> {
    let mut writer = JsonWriter::new();
    for (key, raw) in call.fields.iter() {
        writer.write_raw(key, raw);
    }
    RawValue::from_string(writer.finish()).expect("each field is valid JSON")
}

impl<'a> HookResult<'a> {
    pub(super) fn from_call(aggregator: &'a Aggregator, call: &'a Call) -> Self {
        let allow = !aggregator.decision.is_blocking();
        HookResult {
            allow,
            allowed: allow,
            denied: !allow,
            decision: aggregator.decision,
            reason: aggregator.reason.as_deref(),
            stop: aggregator.stop_reason.as_deref().map(|reason| StopRequest { reason }),
            messages: &aggregator.messages,
            context: &aggregator.context,
            notices: &aggregator.notices,
            input: aggregator.has_rewritten_input.then_some(&call.input.text),
            output: aggregator.redactor.has_replaced_output().then_some(&call.output.text),
            hooks: &aggregator.records,
        }
    }
}
