//! Reformats JSON text as `JSON.stringify` would, preserving numbers and key order.

use std::borrow::Cow;

use super::literal::{StringLiteral, scan_string_literal, serialize_string};
use super::value::parse_string;

/// Indentation is quadratic in the depth, so deeper levels stay on one line.
const MAX_INDENTED_DEPTH: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Compact,
    Indented,
}

/// `json` must be valid. Returns `None` if the result would exceed `max_bytes`.
pub fn format_json(json: &str, layout: Layout, max_bytes: usize) -> Option<String> {
    let mut formatted = String::with_capacity(json.len() + 64);
    let mut offset = 0;
    let mut depth = 0;
    let mut is_after_opening_bracket = false;
    while let Some(&byte) = json.as_bytes().get(offset) {
        let is_indented = layout == Layout::Indented && depth <= MAX_INDENTED_DEPTH;
        let mut token_length = 1;
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => {}
            b'}' | b']' => {
                depth -= 1;
                if is_indented && !is_after_opening_bracket {
                    start_line(&mut formatted, depth);
                }
                is_after_opening_bracket = false;
                formatted.push(char::from(byte));
            }
            b',' => {
                formatted.push(',');
                if is_indented {
                    start_line(&mut formatted, depth);
                }
            }
            b':' => formatted.push_str(if is_indented { ": " } else { ":" }),
            _ => {
                if is_indented && is_after_opening_bracket {
                    start_line(&mut formatted, depth);
                }
                is_after_opening_bracket = matches!(byte, b'{' | b'[');
                depth += usize::from(is_after_opening_bracket);
                if byte == b'"' {
                    let (literal_length, literal) = normalize_string_literal(&json[offset..])?;
                    formatted.push_str(&literal);
                    token_length = literal_length;
                } else {
                    formatted.push(char::from(byte));
                }
            }
        }
        if formatted.len() > max_bytes {
            return None;
        }
        offset += token_length;
    }
    Some(formatted)
}

fn start_line(formatted: &mut String, depth: usize) {
    formatted.push('\n');
    formatted.extend(std::iter::repeat_n("  ", depth));
}

/// Returns the length of the string literal at the start of `json`, and that literal without optional escapes, so
/// that `\u0072m` does not hide `rm` from a guard that uses grep.
fn normalize_string_literal(json: &str) -> Option<(usize, Cow<'_, str>)> {
    let StringLiteral { byte_count, has_optional_escape } = scan_string_literal(json)?;
    let literal = &json[..byte_count];
    let normalized =
        if has_optional_escape { serialize_string(&parse_string(literal)?).into() } else { literal.into() };
    Some((literal.len(), normalized))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn preserves_numbers_and_key_order_and_decodes_optional_escapes() {
        let json = r#" {"z":12345678901234567890, "a":[{}, [], "\u0072m \ud83d"]} "#;
        let indented = "{\n  \"z\": 12345678901234567890,\n  \"a\": [\n    {},\n    [],\n    \"rm \u{fffd}\"\n  ]\n}";
        let compact = "{\"z\":12345678901234567890,\"a\":[{},[],\"rm \u{fffd}\"]}";
        assert_eq!(format_json(json, Layout::Indented, 999).unwrap(), indented);
        assert_eq!(format_json(json, Layout::Compact, 999).unwrap(), compact);
        assert_eq!(format_json(json, Layout::Indented, 10), None);
    }

    #[test]
    fn output_is_linear_in_the_nesting_depth() {
        let nested = format!("{}1{}", "[".repeat(100_000), "]".repeat(100_000));
        assert!(crate::json::is_valid(&nested));
        assert!(format_json(&nested, Layout::Indented, usize::MAX).unwrap().len() < 2 * nested.len());
    }
}
