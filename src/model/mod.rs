//! The domain types that all higher layers share. Nothing here runs a hook or knows a dialect.

mod action;
mod call;
mod definition;
mod endpoint;
mod event;
mod failure;
mod file_settings;
mod filter_detection;
#[cfg(test)]
pub mod fixtures;
mod hook;
mod matcher;
mod notice_queue;
mod output;
mod payload;
mod policy;
mod protocol;
mod settings;
mod tool_map;
mod variable;

pub use action::{Action, Batching};
pub use call::{Call, ToolPayloadKeys};
pub use definition::{CanonicalDefinition, HookDefinition, OnFailure, Origin, Scope, WorkingDirectory};
pub use endpoint::Endpoint;
pub use event::{DenyEffect, Event, UnknownEventError};
pub use failure::{Failure, FailureKind};
pub use file_settings::FileSettings;
pub use hook::Hook;
pub use matcher::Matcher;
pub use notice_queue::NoticeQueue;
pub use output::{Decision, HookOutput, RawOutput, StartMode};
pub use payload::Payload;
pub use policy::{ExecutionOrder, MergeStrategy, Policy, ShutdownBehavior};
pub use protocol::{Conditions, HookContext, HttpRequest, Protocol, VariableSource, VariableSpec};
pub use settings::{PathOptions, Paths, Settings};
pub use tool_map::ToolMap;
pub use variable::{Variable, VariableKind};
