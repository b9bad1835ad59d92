//! Writes a JSON object whose keys are known only at run time. Fixed shapes derive `Serialize` instead.

use serde::Serialize;

use super::literal::write_string_literal;

const INITIAL_CAPACITY: usize = 256;

pub struct JsonWriter(Vec<u8>);

impl JsonWriter {
    pub fn new() -> Self {
        let mut bytes = Vec::with_capacity(INITIAL_CAPACITY);
        bytes.push(b'{');
        JsonWriter(bytes)
    }

    pub fn is_empty(&self) -> bool {
        self.0.len() == 1
    }

    pub fn write_value(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        self.write_raw(key, "");
        serde_json::to_writer(&mut self.0, value).expect("the value has only string keys");
    }

    /// Like `write_value`, but faster for a long `text`.
    pub fn write_string(&mut self, key: &str, text: &str) {
        self.write_raw(key, "");
        write_string_literal(&mut self.0, text);
    }

    /// Copies `json` without validating it.
    pub fn write_raw(&mut self, key: &str, json: &str) {
        if !self.is_empty() {
            self.0.push(b',');
        }
        serde_json::to_writer(&mut self.0, key).expect("a string is serializable");
        self.0.reserve(json.len() + INITIAL_CAPACITY);
        self.0.push(b':');
        self.0.extend_from_slice(json.as_bytes());
    }

    pub fn finish(mut self) -> String {
        self.0.push(b'}');
        String::from_utf8(self.0).expect("only UTF-8 was written")
    }
}

/// Collects pairs of a key and the JSON of its value.
impl<'a> FromIterator<(&'a str, &'a str)> for JsonWriter {
    fn from_iter<Members: IntoIterator<Item = (&'a str, &'a str)>>(members: Members) -> Self {
        let mut writer = JsonWriter::new();
        for (key, json) in members {
            writer.write_raw(key, json);
        }
        writer
    }
}
