//! Selects the host's payload fields that are copied into a JSON object beside the runner's own keys.

use std::collections::HashSet;

use crate::model::Call;
use crate::text::case::{matches_identifier, to_snake_case};

/// Yields each field's snake_case key and JSON. It omits a key that equals one of `runner_keys` in any case
/// convention, and a key that was already yielded.
pub fn list_host_fields<'a>(call: &'a Call, runner_keys: &[&[&str]]) -> impl Iterator<Item = (String, &'a str)> {
    let is_runner_key =
        |key: &str| runner_keys.iter().copied().flatten().any(|runner_key| matches_identifier(runner_key, key));
    let mut yielded_keys = HashSet::new();
    let fields = call.fields.iter().filter(move |(key, _)| !is_runner_key(key));
    fields.map(|(key, json)| (to_snake_case(key), json)).filter(move |(key, _)| yielded_keys.insert(key.clone()))
}
