//! Conversions between one JSON value and text.

use std::fmt;

use serde::de::{Deserializer, Visitor};
use serde::{Deserialize, Serialize};

use super::outline::Outline;

pub fn is_valid(text: &str) -> bool {
    Outline::new(text).is_valid()
}

pub fn serialize_value(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("the value has only string keys")
}

/// Decodes a JSON string literal. Returns `None` if `raw` is any other value.
pub fn parse_string(raw: &str) -> Option<String> {
    let LossyString(text) = serde_json::from_str(raw).ok()?;
    Some(text)
}

/// Returns the text of a JSON string, or the JSON of any other value.
pub fn unquote_value(raw: &str) -> String {
    parse_string(raw).unwrap_or_else(|| raw.to_owned())
}

/// A JSON string in which each lone surrogate is replaced by U+FFFD.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct LossyString(pub String);

impl<'de> Deserialize<'de> for LossyString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(LossyStringVisitor)
    }
}

struct LossyStringVisitor;

impl Visitor<'_> for LossyStringVisitor {
    type Value = LossyString;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<LossyString, E> {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            // A surrogate is three invalid bytes, of which only the first is 0xED.
            if chunk.invalid() == [0xED] {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(LossyString(text))
    }
}
