//! Undoes what a program such as `jq` changes in a JSON copy: key order, number notation, and added masked fields.

use foldhash::HashMap;
use serde_json::value::RawValue;

use super::mask::is_mask;
use super::normalization::trim_text;
use crate::json::{JsonWriter, RawObject, parse_string};

/// Each level parses its text once more, so deeper values keep their order.
const MAX_DEPTH: usize = 16;

/// Returns `copy` with the keys and numbers of `original`. Returns `None` if that changes nothing, or if either text
/// is not JSON.
pub fn restore_json_layout(copy: &str, original: &str) -> Option<String> {
    restore_value(trim_text(copy), trim_text(original), MAX_DEPTH)
}

fn restore_value(copy: &str, original: &str, remaining_depth: usize) -> Option<String> {
    let remaining_depth = remaining_depth.checked_sub(1)?;
    match (copy.as_bytes().first()?, original.as_bytes().first()?) {
        (b'{', b'{') => restore_object(&RawObject::parse(copy)?, &RawObject::parse(original)?, remaining_depth),
        (b'[', b'[') => restore_elements(copy, original, remaining_depth),
        _ => is_reformatted_number(copy, original).then(|| original.to_owned()),
    }
}

fn is_reformatted_number(copy: &str, original: &str) -> bool {
    let parse_number = |json| serde_json::from_str::<f64>(json).ok();
    copy != original && parse_number(copy).is_some_and(|number| Some(number) == parse_number(original))
}

fn restore_object(copy: &RawObject, original: &RawObject, remaining_depth: usize) -> Option<String> {
    let mut copied_values: HashMap<&str, &str> = copy.iter().collect();
    let mut is_changed = !copy.iter().map(|(key, _)| key).eq(original.iter().map(|(key, _)| key));
    let mut writer = JsonWriter::new();
    for (key, original_value) in original.iter() {
        let copied_value = copied_values.remove(key)?;
        let restored_value = restore_value(copied_value, original_value, remaining_depth);
        is_changed |= restored_value.is_some();
        writer.write_raw(key, restored_value.as_deref().unwrap_or(copied_value));
    }
    // An assignment such as `.password = "***"` creates the field if it is absent.
    let adds_only_masks = copied_values.values().all(|value| parse_string(value).is_some_and(|text| is_mask(&text)));
    (is_changed && adds_only_masks).then(|| writer.finish())
}

fn restore_elements(copy: &str, original: &str, remaining_depth: usize) -> Option<String> {
    let copied_elements: Vec<&RawValue> = serde_json::from_str(copy).ok()?;
    let original_elements: Vec<&RawValue> = serde_json::from_str(original).ok()?;
    if copied_elements.len() != original_elements.len() {
        return None;
    }
    let mut is_changed = false;
    let mut elements = Vec::new();
    for (copied_element, original_element) in copied_elements.into_iter().zip(original_elements) {
        let restored_element = restore_value(copied_element.get(), original_element.get(), remaining_depth);
        is_changed |= restored_element.is_some();
        elements.push(restored_element.unwrap_or_else(|| copied_element.get().to_owned()));
    }
    is_changed.then(|| format!("[{}]", elements.join(",")))
}
