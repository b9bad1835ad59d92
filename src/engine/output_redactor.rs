//! Applies output changes to a call, and removes the replaced text from everything else that could carry it.

use std::borrow::Cow;
use std::sync::Arc;

use crate::json::{self, JsonWriter, OwnedObject, RawObject};
use crate::model::{Call, Payload};
use crate::redaction::{SecretScrubber, replace_quoted_output};

/// Hooks need these to locate files and sessions, and the model or the host supplied them.
const PRESERVED_KEYS: &[&str] = &["file_path", "path", "filePath", "cwd", "sessionId", "toolUseId", "transcriptPath"];

/// An output that was replaced.
struct SupersededOutput {
    output: Arc<Payload>,
    /// Set if it is unknown which spans were secret. It then matches any part of `output`.
    scrubber: Option<SecretScrubber>,
}

#[derive(Default)]
pub struct OutputRedactor {
    secrets: SecretScrubber,
    superseded_outputs: Vec<SupersededOutput>,
    /// Later hooks receive an input or payload fields that differ from the caller's.
    pub has_scrubbed_input: bool,
    pub has_scrubbed_fields: bool,
}

/// Which parts of a replaced output must not appear elsewhere.
pub enum Confidentiality<'a> {
    /// None, though verbatim quotations of the whole output are updated.
    None,
    Spans(&'a [String]),
    Everything,
}

impl OutputRedactor {
    pub fn has_replaced_output(&self) -> bool {
        !self.superseded_outputs.is_empty()
    }

    pub fn replace_output(&mut self, call: &mut Call, new_output: String, confidentiality: &Confidentiality) {
        let old_output = std::mem::replace(&mut call.output, Payload::new(new_output));
        call.is_output_json = call.is_output_json && call.output.is_json();
        let mut scrubber = None;
        match confidentiality {
            Confidentiality::None => {}
            Confidentiality::Spans(secrets) => self.secrets.add_secrets(secrets),
            Confidentiality::Everything => {
                scrubber.insert(SecretScrubber::default()).add_secrets(std::slice::from_ref(&old_output.text));
            }
        }
        if let Some(input) = scrub_input(&call.input, &self.secrets) {
            call.input = Payload::new(input);
            self.has_scrubbed_input = true;
        }
        if let Some(fields) = scrub_fields(call, &old_output.text, scrubber.as_ref().unwrap_or(&self.secrets)) {
            call.fields = Arc::new(fields);
            self.has_scrubbed_fields = true;
        }
        self.superseded_outputs.push(SupersededOutput { output: old_output, scrubber });
    }

    /// Updates `texts` from a hook that received an output that has been replaced by `current_output` since.
    pub fn update_quotations(&self, texts: &mut Vec<String>, current_output: &str) {
        for superseded in &self.superseded_outputs {
            replace_quoted_output(texts, &superseded.output.text, current_output);
            if let Some(scrubber) = &superseded.scrubber {
                for text in texts.iter_mut() {
                    replace_if_changed(text, |text| scrubber.scrub_text(text));
                }
            }
        }
    }

    /// Removes the masked spans from `text`.
    pub fn scrub_text(&self, text: &mut String) {
        replace_if_changed(text, |text| self.secrets.scrub_text(text));
    }

    /// Removes the masked spans, and every part of a withheld output, from the strings in `json`.
    pub fn scrub_json(&self, json: &mut String) {
        let scrubbers = self.superseded_outputs.iter().filter_map(|superseded| superseded.scrubber.as_ref());
        for scrubber in scrubbers.chain([&self.secrets]) {
            replace_if_changed(json, |json| scrubber.scrub_json(json));
        }
    }
}

fn replace_if_changed(text: &mut String, transform: impl FnOnce(&str) -> Cow<str>) {
    if let Cow::Owned(new_text) = transform(text) {
        *text = new_text;
    }
}

/// Returns `None` if `input` contains no secret.
fn scrub_input(input: &Payload, scrubber: &SecretScrubber) -> Option<String> {
    let Cow::Owned(scrubbed) = scrubber.scrub_json(&input.text) else { return None };
    let Some((original, scrubbed)) = RawObject::parse(&input.text).zip(RawObject::parse(&scrubbed)) else {
        return Some(scrubbed);
    };
    let mut writer = JsonWriter::new();
    for (key, raw) in scrubbed.iter() {
        let preserved = original.get_raw(key).filter(|_| PRESERVED_KEYS.contains(&key));
        writer.write_raw(key, preserved.unwrap_or(raw));
    }
    Some(writer.finish())
}

/// A field that held the old output, such as `error`, gets the new one. Returns `None` if no field changes.
fn scrub_fields(call: &Call, old_output: &str, scrubber: &SecretScrubber) -> Option<OwnedObject> {
    let mut writer = JsonWriter::new();
    let mut is_changed = false;
    for (key, raw) in call.fields.iter() {
        let new_raw = if PRESERVED_KEYS.contains(&key) {
            raw.into()
        } else if !old_output.is_empty() && json::parse_string(raw).is_some_and(|text| text == old_output) {
            json::serialize_value(&call.output.text).into()
        } else {
            scrubber.scrub_json(raw)
        };
        is_changed |= new_raw != raw;
        writer.write_raw(key, &new_raw);
    }
    if is_changed { OwnedObject::parse(&writer.finish()) } else { None }
}
