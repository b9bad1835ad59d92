//! The exports that do not belong to a runner.

use napi::Env;
use napi_derive::napi;

use super::host::{find_host_context, get_or_create_host_context};
use super::messages::EventLookup;
use crate::json::serialize_value;
use crate::model::{Event, ToolPayloadKeys};
use crate::system::environment::Environment;

#[napi]
pub const MAX_PAYLOAD_BYTES: u32 = crate::limits::MAX_PAYLOAD_BYTES as u32;

#[napi(object)]
pub struct CliOutput {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
}

/// Finishes or cancels the tasks of this thread's runners.
#[napi(catch_unwind)]
pub fn shut_down() {
    if let Some(host) = find_host_context() {
        host.shut_down();
    }
}

/// Returns an `EventLookup` as JSON.
#[napi(catch_unwind)]
pub fn describe_event(alias: String) -> String {
    serialize_value(&match Event::parse_or_suggest(&alias) {
        Ok(event) => EventLookup::Found {
            index: event as usize,
            name: event,
            is_post_tool: event.is_post_tool(),
            tool_payload_keys: ToolPayloadKeys::from_event(event),
        },
        Err(error) => EventLookup::Unknown { message: error.to_string() },
    })
}

/// See `JsonParts` in lib/json-parts.js.
#[napi(catch_unwind)]
pub fn join_json_parts(parts: Vec<String>) -> String {
    crate::json::join_json_parts(&parts)
}

#[napi(catch_unwind)]
pub fn merge_output(messages: Vec<String>, output: String, is_error: bool) -> String {
    crate::redaction::merge_output(&messages, output, is_error)
}

#[napi(catch_unwind)]
pub fn run_cli(
    env: Env,
    args: Vec<String>,
    environment_block: String,
    bootstrap_directory: String,
) -> napi::Result<CliOutput> {
    let host = get_or_create_host_context(env, bootstrap_directory)?;
    let output = crate::cli::run_cli(args, Environment::parse(&environment_block), host);
    Ok(CliOutput { stdout: output.stdout, stderr: output.stderr, exit_code: output.exit_code })
}
