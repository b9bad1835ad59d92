//! Decodes the backslash escapes of JSON and `echo`.
//!
//! A run of backslashes counts as one, so a text decodes to the same characters however often it was escaped.

use std::ops::Range;

/// One character and the bytes that encode it.
pub struct Unit {
    pub character: char,
    pub range: Range<usize>,
}

pub fn decode_units(text: &str) -> impl Iterator<Item = Unit> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let unit = decode_unit(text, offset)?;
        offset = unit.range.end;
        Some(unit)
    })
}

/// Returns each character of `text` without decoding escapes.
pub fn split_units(text: &str) -> impl Iterator<Item = Unit> {
    text.char_indices().map(|(start, character)| Unit { character, range: start..start + character.len_utf8() })
}

#[inline]
pub fn decode_unit(text: &str, start: usize) -> Option<Unit> {
    let (character, length) = match text[start..].chars().next()? {
        '\\' => decode_escape(&text[start..]),
        character => (character, character.len_utf8()),
    };
    Some(Unit { character, range: start..start + length })
}

/// Returns the character and the byte length of the escape that starts `text`. An unknown escape is a backslash.
fn decode_escape(text: &str) -> (char, usize) {
    let body = text.trim_start_matches('\\');
    let decoded = match body.as_bytes().first() {
        Some(b'n') => Some(('\n', 1)),
        Some(b'r') => Some(('\r', 1)),
        Some(b't') => Some(('\t', 1)),
        Some(b'a') => Some(('\x07', 1)),
        Some(b'b') => Some(('\x08', 1)),
        Some(b'v') => Some(('\x0b', 1)),
        Some(b'f') => Some(('\x0c', 1)),
        Some(b'e' | b'E') => Some(('\x1b', 1)),
        Some(b'"') => Some(('"', 1)),
        Some(b'u') => decode_unicode_escape(body),
        Some(b'0'..=b'7') => decode_octal_escapes(body),
        _ => None,
    };
    let (character, body_length) = decoded.unwrap_or(('\\', 0));
    (character, text.len() - body.len() + body_length)
}

fn parse_code_unit(body: &str) -> Option<u16> {
    let digits = body.strip_prefix('u')?.get(..4).filter(|digits| !digits.starts_with('+'))?;
    u16::from_str_radix(digits, 16).ok()
}

fn decode_unicode_escape(body: &str) -> Option<(char, usize)> {
    let first = parse_code_unit(body)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some((character, 5));
    }
    if let Some(next_body) = strip_backslashes(&body[5..])
        && let Some(second) = parse_code_unit(next_body)
        && let Some(Ok(character)) = char::decode_utf16([first, second]).next()
    {
        return Some((character, body.len() - next_body.len() + 5));
    }
    Some((char::REPLACEMENT_CHARACTER, 5))
}

fn strip_backslashes(text: &str) -> Option<&str> {
    text.strip_prefix('\\').map(|body| body.trim_start_matches('\\'))
}

/// Parses `NNN` or `0NNN`, and returns the byte and the rest of `body`.
fn parse_octal_byte(body: &str) -> Option<(u8, &str)> {
    let max_length = if body.starts_with('0') { 4 } else { 3 };
    let length = body.bytes().take(max_length).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
    Some((u16::from_str_radix(&body[..length], 8).ok()? as u8, &body[length..]))
}

/// Decodes one UTF-8 character, of which each byte is an octal escape.
fn decode_octal_escapes(body: &str) -> Option<(char, usize)> {
    let (first, mut remaining) = parse_octal_byte(body)?;
    let first_length = body.len() - remaining.len();
    let byte_count = (first.leading_ones() as usize).clamp(1, 4);
    let mut bytes = [first, 0, 0, 0];
    for byte in &mut bytes[1..byte_count] {
        let Some(parsed) = strip_backslashes(remaining).and_then(parse_octal_byte) else { break };
        (*byte, remaining) = parsed;
    }
    match str::from_utf8(&bytes[..byte_count]) {
        Ok(decoded) => Some((decoded.chars().next()?, body.len() - remaining.len())),
        Err(_) => Some((char::REPLACEMENT_CHARACTER, first_length)),
    }
}

/// Removes the start of a `\uXXXX` escape from the end of `text`, where a mask has replaced the rest.
pub fn strip_incomplete_escape(text: &str) -> &str {
    let digit_count = text.bytes().rev().take(3).take_while(u8::is_ascii_hexdigit).count();
    text[..text.len() - digit_count].strip_suffix("\\u").unwrap_or(text)
}
