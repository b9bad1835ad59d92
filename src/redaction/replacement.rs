//! Replaces located spans by their masks, in plain text or in the values of a JSON text.

use std::borrow::Cow;
use std::ops::Range;

use super::copy::Span;
use super::json_tokens::{Token, TokenKind, scan_tokens};
use super::mask::find_masks;
use crate::json::{parse_string, serialize_value};
use crate::text::secrets::find_token_types;

const MAX_FIELD_NAME_BYTES: usize = 40;
const MAX_FIELD_NAME_DIGITS: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Redaction {
    /// The original output, with each masked span replaced by the mask that the hook printed.
    pub output: String,
    /// The decoded text of each span. A span that covers several JSON values has one element for each, and two spans
    /// whose boundary is ambiguous have a third element that covers both.
    pub secrets: Vec<String>,
    /// The range of stdout that is the copy.
    pub copy_range: Range<usize>,
    /// `output` with `[REDACTED]` for each mask. Set if its own masks count only for `HookRole::Filter`.
    pub labeled_output: Option<String>,
}

/// Copies `source` with ranges replaced in ascending order.
pub struct Splicer<'a> {
    source: &'a str,
    offset: usize,
    result: Option<String>,
}

impl<'a> Splicer<'a> {
    pub fn new(source: &'a str) -> Self {
        Splicer { source, offset: 0, result: None }
    }

    pub fn replace_range(&mut self, range: Range<usize>, replacement: &str) {
        let result = self.result.get_or_insert_default();
        result.push_str(&self.source[self.offset..range.start]);
        result.push_str(replacement);
        self.offset = range.end;
    }

    pub fn into_text(self) -> Cow<'a, str> {
        match self.result {
            Some(result) => (result + &self.source[self.offset..]).into(),
            None => self.source.into(),
        }
    }
}

pub fn replace_text_spans(text: &str, spans: &[Span], stdout: &str) -> Redaction {
    let mut splicer = Splicer::new(text);
    for span in spans {
        splicer.replace_range(span.range.clone(), &decode_fragment(&stdout[span.mask.clone()]));
    }
    let secrets = spans.iter().map(|span| &text[span.range.clone()]).chain(join_ambiguous_spans(text, spans));
    let secrets = secrets.map(String::from).collect();
    Redaction { output: splicer.into_text().into_owned(), secrets, ..Default::default() }
}

/// Returns the text of each two spans whose separator also occurs in the second one. Either occurrence may be the
/// real separator, as for `***:***`, so a secret may lie across the located one.
fn join_ambiguous_spans<'a>(text: &'a str, spans: &'a [Span]) -> impl Iterator<Item = &'a str> {
    spans.array_windows().filter_map(|[first, second]| {
        let separator = text[first.range.end..second.range.start].trim();
        let second_text = &text[second.range.clone()];
        let is_ambiguous = if separator.is_empty() {
            // The copy may show an escape as white space, and a mask may be the output's own text.
            second_text.contains(|character: char| character.is_whitespace() || character == '\\')
                || !find_masks(second_text, "").is_empty()
        } else {
            second_text.contains(separator)
        };
        is_ambiguous.then(|| &text[first.range.start..second.range.end])
    })
}

/// Masks the part of each token of `json` that a span covers. A masked number or keyword becomes a string.
pub fn replace_json_spans(json: &str, all_spans: &[Span], stdout: &str) -> Redaction {
    let mut spans = all_spans;
    let mut splicer = Splicer::new(json);
    let mut secrets = Vec::new();
    for token in scan_tokens(json) {
        let content = token.get_content_range();
        spans = &spans[spans.iter().take_while(|span| span.range.end <= content.start).count()..];
        if spans.is_empty() {
            break;
        }
        let mut token_splicer = Splicer::new(&json[content.clone()]);
        let mut offset = content.start;
        for span in spans.iter().take_while(|span| span.range.start < content.end) {
            if is_structure(json, &token, &span.range) {
                continue;
            }
            let range = span.range.start.max(offset)..span.range.end.min(content.end);
            let range = align_to_escapes(json, offset, range);
            let mask = decode_fragment(&stdout[span.mask.clone()]);
            let secret = decode_fragment(&json[range.clone()]);
            if !secret.is_empty() && secret != mask {
                let literal = serialize_value(&mask);
                let relative_range = range.start - content.start..range.end - content.start;
                token_splicer.replace_range(relative_range, &literal[1..literal.len() - 1]);
                secrets.push(secret.into_owned());
            }
            offset = range.end;
        }
        if let Cow::Owned(masked_content) = token_splicer.into_text() {
            splicer.replace_range(token.range, &format!("\"{masked_content}\""));
        }
    }
    secrets.extend(join_ambiguous_spans(json, all_spans).filter_map(|text| parse_string(&format!("\"{text}\""))));
    Redaction { output: splicer.into_text().into_owned(), secrets, ..Default::default() }
}

/// True if `token` is a field name or keyword that `span` covers together with the surrounding JSON syntax.
fn is_structure(json: &str, token: &Token, span: &Range<usize>) -> bool {
    let is_covered = span.start <= token.range.start && token.range.end <= span.end && *span != token.range;
    match token.kind {
        TokenKind::Key => is_covered && is_field_name(&token.decode_content(json)),
        TokenKind::Keyword => is_covered,
        TokenKind::String | TokenKind::Number => false,
    }
}

/// False for a key that may be data, such as a token or an email address.
pub fn is_field_name(key: &str) -> bool {
    key.len() <= MAX_FIELD_NAME_BYTES
        && key.bytes().filter(u8::is_ascii_digit).count() <= MAX_FIELD_NAME_DIGITS
        && key
            .trim_start_matches('@')
            .chars()
            .all(|character| character.is_alphanumeric() || "_-.$/ ".contains(character))
        && find_token_types(key).is_empty()
}

/// Moves both ends of `range` out of any escape of `json`. `offset` precedes `range` and is outside an escape. A split
/// escape is masked, except that a `\n`, `\r` or `\t` before the secret is retained.
fn align_to_escapes(json: &str, mut offset: usize, mut range: Range<usize>) -> Range<usize> {
    let bytes = json.as_bytes();
    range.end = range.end.max(range.start);
    while let Some(distance) = bytes.get(offset..range.end).and_then(|bytes| memchr::memchr(b'\\', bytes)) {
        let start = offset + distance;
        let is_surrogate_pair = matches!(
            bytes[start + 1..],
            [b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', _, _, b'\\', b'u', ..]
        );
        let escape_length = match bytes[start + 1] {
            b'u' if is_surrogate_pair => 12,
            b'u' => 6,
            _ => 2,
        };
        offset = start + escape_length;
        if start < range.start && range.start < offset {
            range.start = if matches!(bytes[start + 1], b'n' | b'r' | b't') { offset } else { start };
        }
        range.end = range.end.max(offset);
    }
    range
}

/// Decodes a part of a JSON string literal. Returns `fragment` itself if it is not valid as one.
fn decode_fragment(fragment: &str) -> Cow<'_, str> {
    if fragment.contains('\\')
        && let Some(decoded) = parse_string(&format!("\"{fragment}\""))
    {
        return decoded.into();
    }
    fragment.into()
}
