//! The enums that JavaScript and Rust share. They cross as numbers.

use napi_derive::napi;

use crate::engine::{self, HostResponse};
use crate::process::ConcurrencyClass;

#[napi]
pub enum ConfigOrigin {
    Inline,
    File,
    Discover,
}

impl ConfigOrigin {
    /// `text` is the config's JSON for `Inline`, and its path for `File`.
    pub(super) fn with_text(self, text: String) -> crate::config::ConfigOrigin {
        match self {
            ConfigOrigin::Inline => crate::config::ConfigOrigin::Inline(text),
            ConfigOrigin::File => crate::config::ConfigOrigin::File(text.into()),
            ConfigOrigin::Discover => crate::config::ConfigOrigin::Discovery,
        }
    }
}

/// What JavaScript must send for a call.
#[napi]
pub enum RequiredData {
    /// No hook matches, and the call is complete.
    None,
    Payload,
    PayloadAndEnvironment,
}

impl From<engine::RequiredData> for RequiredData {
    fn from(required_data: engine::RequiredData) -> Self {
        match required_data {
            engine::RequiredData::Nothing => RequiredData::None,
            engine::RequiredData::Payload => RequiredData::Payload,
            engine::RequiredData::PayloadAndEnvironment => RequiredData::PayloadAndEnvironment,
        }
    }
}

/// What the hooks of a post-tool call can do with the tool output.
#[napi]
pub enum OutputAccess {
    None,
    Read,
    Rewrite,
}

impl From<engine::OutputAccess> for OutputAccess {
    fn from(access: engine::OutputAccess) -> Self {
        match access {
            engine::OutputAccess::None => OutputAccess::None,
            engine::OutputAccess::Read => OutputAccess::Read,
            engine::OutputAccess::Rewrite => OutputAccess::Rewrite,
        }
    }
}

#[napi]
pub enum CallMode {
    Sync,
    Async,
}

impl From<CallMode> for ConcurrencyClass {
    fn from(mode: CallMode) -> Self {
        match mode {
            CallMode::Sync => ConcurrencyClass::Sync,
            CallMode::Async => ConcurrencyClass::Async,
        }
    }
}

#[napi]
#[derive(PartialEq, Eq)]
pub enum ValueFormat {
    /// The host passed a string.
    Text,
    /// The result of `JSON.stringify`.
    Json,
}

#[napi]
pub enum CallbackOutcome {
    Returned,
    Unserializable,
    Threw,
    TimedOut,
    PromiseInSyncCall,
}

impl CallbackOutcome {
    /// `text` is the return value as JSON, or the error message.
    pub(super) fn with_text(self, text: String) -> HostResponse {
        match self {
            CallbackOutcome::Returned => HostResponse::Returned(text),
            CallbackOutcome::Unserializable => HostResponse::Unserializable(text),
            CallbackOutcome::Threw => HostResponse::Threw(text),
            CallbackOutcome::TimedOut => HostResponse::TimedOut,
            CallbackOutcome::PromiseInSyncCall => HostResponse::PromiseInSyncCall,
        }
    }
}
