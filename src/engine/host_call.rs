//! A request to the host to call a JavaScript function, and the outcome of that call.

use std::time::Duration;

use crate::model::{Event, Failure, FailureKind, RawOutput};

pub enum HostFunction {
    Callback { callback_id: u32 },
    Handler { handler_type: &'static str, request_json: String },
}

pub struct HostCall {
    pub function: HostFunction,
    /// The argument of `Run::resume`.
    pub hook_index: usize,
    pub event: Event,
    pub timeout: Duration,
    /// If true, the host advances the run first, and calls the function after the run is done.
    pub is_background: bool,
}

/// How a JavaScript function ended.
pub enum HostResponse {
    /// Holds the return value as JSON.
    Returned(String),
    /// The return value is not serializable. Holds the JSON of its decision and reason.
    Unserializable(String),
    /// Holds the error message.
    Threw(String),
    TimedOut,
    PromiseInSyncCall,
}

impl HostResponse {
    pub(super) fn into_raw_output(self, timeout: Duration) -> RawOutput {
        match self {
            HostResponse::Returned(json) => RawOutput::from_stdout(json),
            HostResponse::Unserializable(json) => {
                let failure = Failure::from_malformed_output("it cannot be serialized as JSON");
                RawOutput { stdout: json, ..RawOutput::from_failure(failure) }
            }
            HostResponse::Threw(message) => {
                RawOutput::from_failure(Failure::from_hook_error("threw").with_detail(message))
            }
            HostResponse::TimedOut => RawOutput::from_failure(Failure::from_timeout(timeout)),
            HostResponse::PromiseInSyncCall => {
                let summary = "returned a promise, which only the Async methods can wait for";
                RawOutput::from_failure(Failure::new(FailureKind::PromiseInSyncCall, summary))
            }
        }
    }
}
