//! JSON text without the content of its long string values, so that `serde_json` parses only the structure.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::literal::scan_string_literal;

const MIN_OMITTED_BYTES: usize = 4096;
/// A text with more literals is mostly structure, which a second pass would only slow down.
const MAX_SCANNED_LITERALS: usize = 1024;
const WHITE_SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// Only the content of valid literals is omitted, so the outline is valid exactly if its source is.
pub struct Outline<'a> {
    source: &'a str,
    pub(super) text: Cow<'a, str>,
    omissions: Vec<Omission>,
    /// If the source is valid, `Layout::Compact` would not change it. False if that is unknown.
    pub is_known_compact: bool,
}

struct Omission {
    /// The offset in `Outline::text` of the literal's closing quote.
    offset: usize,
    /// Includes the earlier omissions.
    total_byte_count: usize,
}

impl<'a> Outline<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut outline = Outline { source, text: source.into(), omissions: Vec::new(), is_known_compact: false };
        if source.len() >= MIN_OMITTED_BYTES {
            outline.omit_long_values();
        }
        outline
    }

    pub fn is_valid(&self) -> bool {
        serde_json::from_str::<IgnoredAny>(&self.text).is_ok()
    }

    /// Returns the part of the source that corresponds to `value`, which must be a slice of `self.text`.
    pub(super) fn restore_value(&self, value: &str) -> &'a str {
        let start = value.as_ptr().addr() - self.text.as_ptr().addr();
        &self.source[self.to_source_offset(start)..self.to_source_offset(start + value.len())]
    }

    fn to_source_offset(&self, offset: usize) -> usize {
        let preceding_count = self.omissions.partition_point(|omission| omission.offset < offset);
        offset + self.omissions[..preceding_count].last().map_or(0, |omission| omission.total_byte_count)
    }

    fn omit_long_values(&mut self) {
        let source = self.source;
        let mut text = String::new();
        let mut copied_offset = 0;
        let mut offset = 0;
        let mut is_compact = true;
        for _ in 0..MAX_SCANNED_LITERALS {
            let quote_distance = memchr::memchr(b'"', &source.as_bytes()[offset..]);
            let start = quote_distance.map_or(source.len(), |distance| offset + distance);
            is_compact = is_compact && !source[offset..start].contains(WHITE_SPACE);
            if quote_distance.is_none() {
                self.is_known_compact = is_compact;
                break;
            }
            let Some(literal) = scan_string_literal(&source[start..]) else { break };
            is_compact &= !literal.has_optional_escape;
            offset = start + literal.byte_count;
            let is_key = || source[offset..].trim_start_matches(WHITE_SPACE).starts_with(':');
            if literal.byte_count >= MIN_OMITTED_BYTES && !is_key() {
                text.push_str(&source[copied_offset..=start]);
                copied_offset = offset - 1;
                self.omissions.push(Omission { offset: text.len(), total_byte_count: copied_offset - text.len() });
            }
        }
        if !self.omissions.is_empty() {
            self.text = (text + &source[copied_offset..]).into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::RawObject;

    /// Replaces each `@` with string content that is long enough to be omitted.
    fn expand_template(template: &str) -> String {
        template.replace('@', &r#"é \"a\": \\\n"#.repeat(MIN_OMITTED_BYTES))
    }

    #[test]
    fn validity_and_compactness_are_those_of_the_source() {
        for (template, is_valid, is_compact) in [
            (r#""@""#, true, true),
            (r#"{"a":["@",1],"@":"@"}"#, true, true),
            (r#"{"a":"@"} "#, true, false),
            (r#"{"a": "@"}"#, true, false),
            (r#"["@\u0072@"]"#, true, false),
            (r#"["@\/@"]"#, true, false),
            (r#"["@\x@"]"#, false, false),
            ("[\"@\n@\"]", false, false),
            (r#"["@"#, false, false),
            (r#"["@""@"]"#, false, false),
        ] {
            let source = expand_template(template);
            let outline = Outline::new(&source);
            assert_eq!(outline.is_valid(), is_valid, "{template}");
            assert_eq!(is_valid && outline.is_known_compact, is_compact, "{template}");
        }
    }

    #[test]
    fn an_object_has_the_long_keys_and_values_of_its_source() {
        let many_literals = format!(r#"[{}"@"]"#, r#""","#.repeat(MAX_SCANNED_LITERALS));
        let members = [("a", r#""@""#), ("@", "1"), ("b", r#"["@",{"c":"@"}]"#), ("d", &many_literals), ("e", "2")];
        let source = members.map(|(key, value)| format!(r#""{key}" : {value}"#)).join(",");
        let source = expand_template(&format!("{{{source}}}"));
        let object = RawObject::parse(&source).unwrap();
        for (key, value) in members {
            let key: String = serde_json::from_str(&expand_template(&format!(r#""{key}""#))).unwrap();
            assert!(object.get_raw(&key) == Some(&expand_template(value)), "{value:.20}");
        }
    }
}
