//! Decides whether a hook printed a value that it copied from its payload.
//!
//! Values are compared by hash, in one pass without recursion on the nesting depth. Key order, number notation and
//! escapes are ignored, as are white space and backslashes in strings, which `echo $VARIABLE` alters.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::stdout_scan::measure_json_value;
use crate::json::{JsonWriter, RawObject, find_embedded_objects, parse_string};

/// How many times JSON may be encoded in a string of other JSON.
const MAX_ENCODING_DEPTH: usize = 4;

enum Visited<'a> {
    String(&'a str),
    /// The hash of an object or an array.
    Container(u64),
}

/// An object or array whose closing bracket has not been reached.
#[derive(Default)]
struct OpenContainer {
    is_object: bool,
    pending_key: Option<u64>,
    /// Maps the hash of each key, or each index, to the hash of its value.
    members: BTreeMap<u64, u64>,
}

impl OpenContainer {
    fn add_token(&mut self, hash: u64) {
        if !self.is_object {
            self.members.insert(self.members.len() as u64, hash);
        } else if let Some(key) = self.pending_key.take() {
            self.members.insert(key, hash);
        } else {
            self.pending_key = Some(hash);
        }
    }
}

/// True if `object` equals the whole of `json`.
pub fn equals_json(object: &RawObject, json: &str) -> bool {
    hash_object(object) == hash_json(json, &mut |_| {})
}

/// True if `object` equals a value at any depth of `payload_json`, or JSON text in one of its strings.
pub fn contains_object(payload_json: &str, object: &RawObject) -> bool {
    contains_hash(payload_json, hash_object(object), MAX_ENCODING_DEPTH)
}

/// True if `line` equals a string of `payload_json`, or one line of it.
pub fn contains_line(payload_json: &str, line: &str) -> bool {
    let line_hash = hash_string(line);
    let mut is_found = false;
    hash_json(payload_json, &mut |visited| {
        if let Visited::String(text) = visited {
            is_found |= text.lines().chain([text]).any(|candidate| hash_string(candidate) == line_hash);
        }
    });
    is_found
}

fn contains_hash(json: &str, expected_hash: u64, remaining_depth: usize) -> bool {
    let mut is_found = false;
    hash_json(json, &mut |visited| match visited {
        Visited::Container(hash) => is_found |= hash == expected_hash,
        Visited::String(text) if remaining_depth > 0 && !is_found && text.contains('{') => {
            let search_json = |json: &str| contains_hash(json, expected_hash, remaining_depth - 1);
            is_found = if crate::json::is_valid(text) {
                search_json(text)
            } else {
                find_embedded_objects(text.trim()).any(|object| search_json(&serialize_object(&object)))
            };
        }
        Visited::String(_) => {}
    });
    is_found
}

fn serialize_object(object: &RawObject) -> String {
    object.iter().collect::<JsonWriter>().finish()
}

fn hash_object(object: &RawObject) -> u64 {
    hash_json(&serialize_object(object), &mut |_| {})
}

/// Returns the hash of the valid JSON `json`, and passes each of its strings and containers to `visit`.
fn hash_json(json: &str, visit: &mut dyn FnMut(Visited)) -> u64 {
    let mut stack: Vec<OpenContainer> = Vec::new();
    let mut remaining = json;
    let mut hash = 0;
    loop {
        remaining = remaining.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        let Some((token, remainder)) = split_token(remaining) else { return hash };
        remaining = remainder;
        if matches!(token, "{" | "[") {
            stack.push(OpenContainer { is_object: token == "{", ..Default::default() });
            continue;
        }
        if matches!(token, "}" | "]") {
            let container = stack.pop().unwrap_or_default();
            hash = compute_hash((container.is_object, container.members));
            visit(Visited::Container(hash));
        } else if let Some(text) = parse_string(token) {
            hash = hash_string(&text);
            visit(Visited::String(&text));
        } else {
            hash = compute_hash(token.parse::<f64>().map(f64::to_bits).map_err(|_| token));
        }
        if let Some(parent) = stack.last_mut() {
            parent.add_token(hash);
        }
    }
}

/// Splits off the bracket or scalar at the start of `json`.
fn split_token(json: &str) -> Option<(&str, &str)> {
    if json.starts_with(['{', '}', '[', ']']) {
        return Some(json.split_at(1));
    }
    Some(json.split_at(measure_json_value(json)?))
}

fn hash_string(text: &str) -> u64 {
    let unescaped = text.replace("\\n", "").replace("\\t", "").replace("\\r", "");
    compute_hash(unescaped.replace(|character: char| character.is_whitespace() || character == '\\', ""))
}

fn compute_hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_are_compared_as_values_at_any_depth() {
        let object = RawObject::parse(r#"{"a":"x y","b":[1,null]}"#).unwrap();
        let nested = format!(r#"{}{{"a":"x y","b":[1,null]}}{}"#, "[".repeat(100_000), "]".repeat(100_000));
        for (payload_json, expected) in [
            (r#"{"k":[{"b":[1.0,null], "a":"\u0078  y"}]}"#, true),
            (r#"{"k":"{\"a\":\"x y\",\"b\":[1,null]}"}"#, true),
            (r#"["log\n{\"a\":\"x y\",\"b\":[1,null]}\nlog"]"#, true),
            (&nested, true),
            (r#"{"a":"x y","b":[null,1]}"#, false),
            (r#"{"a":"x y","b":["1",null]}"#, false),
            (r#"{"a":"x y","b":[1,null],"c":0}"#, false),
        ] {
            assert_eq!(contains_object(payload_json, &object), expected, "{payload_json:.80}");
        }
    }
}
