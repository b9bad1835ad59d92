//! A JSON object whose member values stay unparsed.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::outline::Outline;
use super::value::{LossyString, parse_string, unquote_value};

/// As in JavaScript, the last of two equal keys wins.
#[derive(Default)]
pub struct JsonObject<Text>(IndexMap<String, Text>);

pub type RawObject<'a> = JsonObject<&'a str>;
pub type OwnedObject = JsonObject<Box<str>>;

impl<'a, Text: From<&'a str>> JsonObject<Text> {
    /// Returns `None` unless `text` is exactly one JSON object.
    pub fn parse(text: &'a str) -> Option<Self> {
        if !text.trim_start().starts_with('{') {
            return None;
        }
        let outline = Outline::new(text);
        let members: IndexMap<LossyString, &RawValue> = serde_json::from_str(&outline.text).ok()?;
        let members = members.into_iter().map(|(key, value)| (key.0, outline.restore_value(value.get()).into()));
        Some(JsonObject(members.collect()))
    }
}

impl<'a> RawObject<'a> {
    /// Like `get_raw`, but the result borrows from the parsed text instead of from `self`.
    pub fn into_raw(self, key: &str) -> Option<&'a str> {
        self.0.get(key).copied().filter(|raw| *raw != "null")
    }
}

impl<Text: AsRef<str>> JsonObject<Text> {
    /// Yields each key with the JSON of its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, raw)| (key.as_str(), raw.as_ref()))
    }

    /// True even if the value is `null`.
    pub fn contains_key(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// Returns the JSON of a member. Like every getter below, it treats `null` as absent.
    pub fn get_raw(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(AsRef::as_ref).filter(|raw| *raw != "null")
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.get_raw(key) == Some("true")
    }

    pub fn get_string(&self, key: &str) -> Option<String> {
        parse_string(self.get_raw(key)?)
    }

    /// Returns a member of any type as display text, unless it is blank.
    pub fn get_text(&self, key: &str) -> Option<String> {
        self.get_raw(key).map(unquote_value).filter(|text| !text.trim().is_empty())
    }

    /// Like `get_text`, for a member that may also be an array of strings.
    pub fn get_texts(&self, key: &str) -> Vec<String> {
        match self.get_raw(key).map(serde_json::from_str) {
            Some(Ok(texts)) => texts,
            _ => self.get_text(key).into_iter().collect(),
        }
    }

    /// Returns a member that holds an enumerated value, trimmed and in lower case.
    pub fn get_keyword(&self, key: &str) -> Option<String> {
        Some(unquote_value(self.get_raw(key)?).trim().to_ascii_lowercase())
    }

    pub fn get_number(&self, key: &str) -> Option<f64> {
        self.get_raw(key)?.parse().ok()
    }

    pub fn get_object(&self, key: &str) -> Option<RawObject<'_>> {
        RawObject::parse(self.get_raw(key)?)
    }
}
