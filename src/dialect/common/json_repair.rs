//! Recovers a denial from JSON that a shell script has assembled, where an unescaped reason makes it invalid.

use super::denial::{Denial, REASON_KEYS, has_data_key};
use super::payload_echo::contains_object;
use super::stdin_json::{ToolFormat, build_stdin_chunks};
use crate::json::RawObject;
use crate::model::HookContext;

/// `stdout` must be trimmed, and must not be a valid object.
pub fn find_malformed_denial(context: &HookContext, stdout: &str) -> Option<Denial> {
    if !stdout.starts_with('{') || !stdout.ends_with('}') {
        return None;
    }
    // `echo` expands the `\n` in a string to a line break.
    let single_line = stdout.replace(|character: char| character.is_ascii_control(), " ");
    if let Some(object) = RawObject::parse(&single_line) {
        let is_echo = || contains_object(&build_stdin_chunks(context, ToolFormat::Host).concat(), &object);
        return Denial::from_object(&object, context.definition.event).filter(|_| !is_echo());
    }
    find_denial_before_reason(context, stdout)
}

/// Parses the members before the reason, and takes the rest of `stdout` as its text.
fn find_denial_before_reason(context: &HookContext, stdout: &str) -> Option<Denial> {
    let keys = REASON_KEYS.iter().chain(&["permissionDecisionReason"]);
    let splits = keys.filter_map(|key| stdout.split_once(&format!("\"{key}\"")));
    let (members, remainder) = splits.min_by_key(|(members, _)| members.len())?;
    if context.call.input.text.starts_with(members) {
        return None;
    }
    let open_object_count = members.matches('{').count().saturating_sub(members.matches('}').count());
    let json = format!("{}{}", members.trim_end().trim_end_matches(','), "}".repeat(open_object_count));
    let object = RawObject::parse(&json).filter(|object| !has_data_key(object))?;
    let denial = Denial::from_object(&object, context.definition.event)?;
    let reason = remainder.split_once('"')?.1.rsplit_once('"')?.0;
    Some(Denial { reason: Some(reason.to_owned()), ..denial })
}
