//! The JSON messages that the addon returns. lib/messages.d.ts declares them for JavaScript.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::engine::{BlockingMode, CallbackPayload, HookResult, HostCall, HostFunction, Run, Step};
use crate::json::serialize_value;
use crate::model::{Event, ToolPayloadKeys};
use crate::syntax::Diagnostic;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum StepMessage<'a> {
    Callback {
        #[serde(flatten)]
        invocation: Invocation,
        callback_id: u32,
        #[serde(flatten)]
        payload: CallbackPayload<'a>,
    },
    HostHandler {
        #[serde(flatten)]
        invocation: Invocation,
        handler_type: &'static str,
        request: Box<RawValue>,
    },
    /// Without a tag or a wrapper, so that the parsed message is the caller's result.
    #[serde(untagged)]
    Done(HookResult<'a>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    hook_index: usize,
    event: Event,
    timeout_ms: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_background: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum RegisterResult {
    Registered { registration_id: u32 },
    Rejected { diagnostics: Vec<Diagnostic> },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum EventLookup {
    Found { index: usize, name: Event, is_post_tool: bool, tool_payload_keys: Option<ToolPayloadKeys> },
    Unknown { message: String },
}

/// Returns the next step as JSON, or `None` if the run would block.
pub(super) fn advance_to_message(run: &mut Run, mode: BlockingMode) -> Option<String> {
    let message = match run.advance(mode) {
        Step::WouldBlock => return None,
        Step::Done => StepMessage::Done(run.get_result()),
        Step::CallHost(HostCall { function, hook_index, event, timeout, is_background }) => {
            let invocation = Invocation { hook_index, event, timeout_ms: timeout.as_millis() as u64, is_background };
            match function {
                HostFunction::Callback { callback_id } => {
                    StepMessage::Callback { invocation, callback_id, payload: run.get_callback_payload() }
                }
                HostFunction::Handler { handler_type, request_json } => {
                    let request = RawValue::from_string(request_json).expect("the dialect builds valid JSON");
                    StepMessage::HostHandler { invocation, handler_type, request }
                }
            }
        }
    };
    Some(serialize_value(&message))
}
