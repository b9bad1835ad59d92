//! What a hook runs.

use std::sync::Arc;
use std::time::Duration;

use super::endpoint::Endpoint;
use crate::shell::Command;
use crate::text::secrets::mask_secrets;

#[derive(Clone, Debug)]
pub enum Action {
    Command(Command),
    Webhook(Arc<Endpoint>),
    Batch(Arc<Endpoint>, Batching),
    /// A JavaScript function, by the id that lib/callbacks.js assigned to it.
    Callback(u32),
    /// A handler that needs the host's model or MCP client. `json` is its config entry.
    HostHandler {
        handler_type: &'static str,
        json: String,
    },
    AutoCommit,
    /// Replaces a hook that cannot be loaded or is no longer trusted. It always fails, with this cause.
    Placeholder(String),
    /// A disabled entry that exists only to override a hook of the same name.
    Noop,
}

#[derive(Clone, Copy, Debug)]
pub struct Batching {
    pub batch_size: usize,
    pub flush_interval: Duration,
    /// The request headers that carry the hook's name and the number of events.
    pub name_header: &'static str,
    pub size_header: &'static str,
}

impl Action {
    /// Returns the `type` that `list()` reports.
    pub fn get_type_name(&self) -> &'static str {
        match self {
            Action::Command(_) => "command",
            Action::Webhook(_) => "webhook",
            Action::Batch(..) => "batch",
            Action::Callback(_) => "callback",
            Action::HostHandler { handler_type, .. } => handler_type,
            Action::AutoCommit => "builtin",
            Action::Placeholder(_) => "unchecked",
            Action::Noop => "none",
        }
    }

    /// Returns a description that contains no credential.
    pub fn format_description(&self) -> String {
        match self {
            Action::Command(command) => mask_secrets(&command.get_text()).into_owned(),
            Action::Webhook(endpoint) | Action::Batch(endpoint, _) => endpoint.get_origin(),
            Action::Placeholder(cause) => cause.clone(),
            other => other.get_type_name().to_owned(),
        }
    }

    pub fn as_command(&self) -> Option<&Command> {
        match self {
            Action::Command(command) => Some(command),
            _ => None,
        }
    }

    /// True if the action may send the call to another machine.
    pub fn is_remote(&self) -> bool {
        self.is_http_request() || matches!(self, Action::HostHandler { .. })
    }

    pub fn is_http_request(&self) -> bool {
        matches!(self, Action::Webhook(_) | Action::Batch(..))
    }

    /// True if running the action needs a current snapshot of `process.env`.
    pub fn reads_environment(&self) -> bool {
        match self {
            Action::Command(_) | Action::AutoCommit => true,
            Action::Webhook(endpoint) => endpoint.reads_environment(),
            _ => false,
        }
    }
}
