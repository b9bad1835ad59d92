//! Iterates over the keys and scalar values of a valid JSON text.

use std::borrow::Cow;
use std::ops::Range;

use super::normalization::trim_text;
use crate::json::{is_valid, unquote_value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Key,
    String,
    Number,
    /// `true`, `false` or `null`.
    Keyword,
}

pub struct Token {
    pub kind: TokenKind,
    /// Includes the quotes of a key or string.
    pub range: Range<usize>,
}

impl Token {
    pub fn is_quoted(&self) -> bool {
        matches!(self.kind, TokenKind::Key | TokenKind::String)
    }

    pub fn get_content_range(&self) -> Range<usize> {
        let quote_length = usize::from(self.is_quoted());
        self.range.start + quote_length..self.range.end - quote_length
    }

    pub fn decode_content<'a>(&self, json: &'a str) -> Cow<'a, str> {
        let content = &json[self.get_content_range()];
        if content.contains('\\') { unquote_value(&json[self.range.clone()]).into() } else { content.into() }
    }
}

pub fn scan_tokens(json: &str) -> impl Iterator<Item = Token> {
    let bytes = json.as_bytes();
    let mut offset = 0;
    std::iter::from_fn(move || {
        let start = offset + bytes[offset..].iter().position(|byte| !is_delimiter(*byte))?;
        let kind = if bytes[start] == b'"' {
            offset = find_string_end(bytes, start + 1)?;
            if json[offset..].trim_ascii_start().starts_with(':') { TokenKind::Key } else { TokenKind::String }
        } else {
            offset = start + bytes[start..].iter().take_while(|byte| !is_delimiter(**byte)).count();
            if bytes[start].is_ascii_alphabetic() { TokenKind::Keyword } else { TokenKind::Number }
        };
        Some(Token { kind, range: start..offset })
    })
}

/// Returns the decoded string values of `text`, or none if it is not valid JSON.
pub fn list_string_values(text: &str) -> Vec<Cow<'_, str>> {
    if !is_valid(trim_text(text)) {
        return Vec::new();
    }
    scan_tokens(text).filter(|token| token.kind == TokenKind::String).map(|token| token.decode_content(text)).collect()
}

/// Returns the offset after the closing quote of the string whose content starts at `offset`.
fn find_string_end(bytes: &[u8], mut offset: usize) -> Option<usize> {
    loop {
        offset += memchr::memchr2(b'"', b'\\', bytes.get(offset..)?)?;
        if bytes[offset] == b'"' {
            return Some(offset + 1);
        }
        // Skips the backslash and the escaped byte.
        offset += 2;
    }
}

fn is_delimiter(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"{}[],:".contains(&byte)
}
