//! A tool's input or output, with its derived representations computed at most once.

use std::sync::{Arc, OnceLock};

use crate::json::{self, Layout, Outline};
use crate::limits::MAX_PAYLOAD_BYTES;

#[derive(Default)]
pub struct Payload {
    pub text: String,
    is_json: OnceLock<bool>,
    /// An inner `None` means that `text` is used unchanged.
    compact_json: OnceLock<Option<String>>,
    indented_json: OnceLock<Option<String>>,
}

impl Payload {
    pub fn new(text: String) -> Arc<Self> {
        Arc::new(Payload { text, ..Default::default() })
    }

    /// `text` comes from `JSON.stringify`, so it is valid and compact, but may contain an escaped lone surrogate.
    pub fn from_stringified(text: String) -> Arc<Self> {
        let has_unicode_escape = memchr::memmem::find(text.as_bytes(), br"\u").is_some();
        let compact_json = if has_unicode_escape { OnceLock::new() } else { OnceLock::from(None) };
        Arc::new(Payload { text, is_json: OnceLock::from(true), compact_json, indented_json: OnceLock::new() })
    }

    pub fn is_json(&self) -> bool {
        *self.is_json.get_or_init(|| {
            let outline = Outline::new(&self.text);
            let is_json = outline.is_valid();
            if is_json && outline.is_known_compact {
                self.compact_json.get_or_init(|| None);
            }
            is_json
        })
    }

    /// True if the texts are equal apart from JSON layout.
    pub fn is_equivalent(&self, other: &Payload) -> bool {
        std::ptr::eq(self, other)
            || self.text == other.text
            || (self.is_json() && other.is_json() && self.as_compact_json() == other.as_compact_json())
    }

    /// Returns one line of JSON: the value itself, a string if `text` is not JSON, or `{}` if it is empty.
    pub fn as_compact_json(&self) -> &str {
        if self.text.is_empty() {
            return "{}";
        }
        // This comes first, since it may initialize `compact_json`.
        let is_json = self.is_json();
        let compact_json = self.compact_json.get_or_init(|| {
            let formatted = is_json.then(|| json::format_json(&self.text, Layout::Compact, usize::MAX));
            Some(formatted.flatten().unwrap_or_else(|| json::serialize_string(&self.text)))
        });
        compact_json.as_deref().unwrap_or(&self.text)
    }

    /// Returns `text` unchanged if it is not JSON, or if the result would exceed four times the payload limit.
    pub fn as_indented_json(&self) -> &str {
        let indented_json = self.indented_json.get_or_init(|| {
            self.is_json().then(|| json::format_json(&self.text, Layout::Indented, 4 * MAX_PAYLOAD_BYTES))?
        });
        indented_json.as_deref().unwrap_or(&self.text)
    }
}
