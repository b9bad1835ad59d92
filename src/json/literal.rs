//! Scans and writes JSON string literals in blocks. Nearly all of a large payload is in one literal, in which
//! `serde_json` takes a slow path at each escape.

const SCAN_BLOCK_BYTES: usize = 32;
/// `escape_into` reserves six times its input, so it gets one block at a time.
const ESCAPE_BLOCK_BYTES: usize = 16 * 1024;

pub(super) struct StringLiteral {
    /// Includes both quotes.
    pub byte_count: usize,
    /// It has `\u` or `\/`, which `JSON.stringify` may write differently.
    pub has_optional_escape: bool,
}

/// `json` must start with a quote. Returns `None` if the literal is invalid or unterminated.
pub(super) fn scan_string_literal(json: &str) -> Option<StringLiteral> {
    let bytes = json.as_bytes();
    let mut offset = 1;
    let mut has_optional_escape = false;
    loop {
        let block_end = offset + SCAN_BLOCK_BYTES;
        while offset < block_end {
            offset += match bytes.get(offset..)? {
                [b'"', ..] => return Some(StringLiteral { byte_count: offset + 1, has_optional_escape }),
                [b'\\', b'"' | b'\\' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'/', ..] => {
                    has_optional_escape = true;
                    2
                }
                [b'\\', b'u', digits @ ..] if digits.get(..4)?.iter().all(u8::is_ascii_hexdigit) => {
                    has_optional_escape = true;
                    6
                }
                [] | [b'\\' | ..b' ', ..] => return None,
                _ => 1,
            };
        }
        while let Some(block) = bytes[offset..].first_chunk()
            && is_plain_block(block)
        {
            offset += SCAN_BLOCK_BYTES + usize::from(block[SCAN_BLOCK_BYTES - 1] == b'\\');
        }
    }
}

/// True if `block`, which must not start inside an escape, has no closing quote, no control character, and no escape
/// but `\"`, `\n`, `\r` and `\t`. Its last byte is a lookahead.
#[expect(clippy::needless_bitwise_bool, reason = "the compiler vectorizes the loop only if it has no branches")]
fn is_plain_block(block: &[u8; SCAN_BLOCK_BYTES + 1]) -> bool {
    let mut is_plain = block[0] != b'"';
    for (&byte, &next_byte) in block.iter().zip(&block[1..]) {
        let is_backslash = byte == b'\\';
        let precedes_quote = next_byte == b'"';
        let precedes_letter = (next_byte == b'n') | (next_byte == b'r') | (next_byte == b't');
        is_plain &= (byte >= b' ') & ((is_backslash == precedes_quote) | (is_backslash & precedes_letter));
    }
    is_plain
}

/// Appends `text` to `json` as the literal that `JSON.stringify` writes.
pub(super) fn write_string_literal(json: &mut Vec<u8>, text: &str) {
    json.reserve(text.len() + text.len() / 4 + 2);
    json.push(b'"');
    let mut escaped_block = Vec::new();
    let mut remaining = text;
    while !remaining.is_empty() {
        let (block, remainder) = remaining.split_at(remaining.floor_char_boundary(ESCAPE_BLOCK_BYTES));
        escaped_block.clear();
        json_escape_simd::escape_into(block, &mut escaped_block);
        json.extend_from_slice(&escaped_block[1..escaped_block.len() - 1]);
        remaining = remainder;
    }
    json.push(b'"');
}

/// Like `serialize_value`, but faster for a long `text`.
pub fn serialize_string(text: &str) -> String {
    join_json_parts(&["", text])
}

/// Concatenates `parts`, which alternate between JSON text and a string that is written as a literal.
pub fn join_json_parts(parts: &[impl AsRef<str>]) -> String {
    let mut json = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        if index % 2 == 0 {
            json.extend_from_slice(part.as_ref().as_bytes());
        } else {
            write_string_literal(&mut json, part.as_ref());
        }
    }
    String::from_utf8(json).expect("only UTF-8 was written")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde::de::IgnoredAny;

    use super::*;
    use crate::test_support::create_proptest_config;

    /// Mostly plain blocks, with any escape, control character or quote at any offset in a block.
    const LITERAL_PATTERN: &str = r#"(([a-fé]|\\["nrt]){0,70}(\\[\\/bfux]|\\u00e9|\\\\\\"|["\\\x00\x1f\x7f])?){0,4}"?"#;

    proptest! {
        #![proptest_config(create_proptest_config(1))]

        #[test]
        fn fuzz_scanning_agrees_with_serde_json(content in LITERAL_PATTERN, suffix in "[a\"]{0,40}") {
            let json = format!("\"{content}{suffix}");
            let mut values = serde_json::Deserializer::from_str(&json).into_iter::<IgnoredAny>();
            let expected_byte_count = values.next().unwrap().ok().map(|_| values.byte_offset());
            prop_assert_eq!(scan_string_literal(&json).map(|literal| literal.byte_count), expected_byte_count);
        }

        #[test]
        fn fuzz_writing_agrees_with_serde_json(text in r"[\x00-\x7fé→😀]{0,80}", repeat_count in 1..300_usize) {
            let text = text.repeat(repeat_count);
            prop_assert_eq!(serialize_string(&text), serde_json::to_string(&text).unwrap());
        }
    }
}
