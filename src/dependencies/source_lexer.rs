//! A lexer for scripting languages that only distinguishes code from comments and strings.

use super::language::SourceLanguage;

/// After one of these, `/` starts a regular expression.
const REGEX_KEYWORDS: &[&str] = &["return", "typeof", "case", "if", "unless", "when", "split", "yield", "await"];
const MAX_ARGUMENT_TOKENS: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum SourceToken<'a> {
    /// An identifier or a number.
    Name(&'a str),
    /// The content of a string literal, with its escapes.
    Text(&'a str),
    /// Any other character. In JavaScript, newlines are omitted.
    Symbol(u8),
}

pub(super) fn tokenize_source(text: &str, language: SourceLanguage) -> Vec<SourceToken<'_>> {
    use SourceLanguage::{Go, JavaScript, Lua, Perl, Php, Python, Ruby};
    let bytes = text.as_bytes();
    let find_end =
        |start: usize, terminator: &str| text[start..].find(terminator).map_or(text.len(), |index| start + index);
    let has_c_comments = matches!(language, JavaScript | Php | Go);
    let mut tokens = Vec::new();
    // For each open brace, whether it is the `${` of a template literal.
    let mut braces = Vec::new();
    let mut offset = 0;
    while let Some(&byte) = bytes.get(offset) {
        let start = offset;
        offset += 1;
        match &bytes[start..] {
            [b' ' | b'\t' | b'\r', ..] => {}
            [b'\n', ..] if language == JavaScript => {}
            [b'\\', b'\n', ..] => offset += 1,
            [b'\\', b'\r', b'\n', ..] | [0xef, 0xbb, 0xbf, ..] => offset += 2,
            [b'/', b'/', ..] if has_c_comments => offset = find_end(offset, "\n"),
            [b'/', b'*', ..] if has_c_comments => offset = find_end(offset + 1, "*/") + 2,
            [b'-', b'-', ..] if language == Lua => offset = find_end(offset, "\n"),
            [b'#', ..] if start == 0 || !matches!(language, JavaScript | Lua | Go) => offset = find_end(offset, "\n"),
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] if language == Python => {
                offset = find_string_end(bytes, start + 3, &bytes[start..start + 3], false) + 3;
            }
            [b'"' | b'\'', ..] => {
                // A string ends with its line at the latest, so a misread quote cannot hide later imports.
                let end = find_string_end(bytes, offset, &[byte], true);
                tokens.push(SourceToken::Text(&text[offset..end]));
                offset = end + usize::from(bytes.get(end) == Some(&byte));
            }
            [b'{', ..] => {
                braces.push(false);
                tokens.push(SourceToken::Symbol(byte));
            }
            [b'`' | b'}', ..] if language == JavaScript && (byte == b'`' || braces.pop() == Some(true)) => {
                let end = find_template_end(bytes, offset);
                tokens.push(SourceToken::Text(&text[offset..end]));
                offset = end + 1;
                if bytes.get(end) == Some(&b'$') {
                    braces.push(true);
                    tokens.push(SourceToken::Symbol(b'+'));
                    offset += 1;
                }
            }
            [b'/', ..] if matches!(language, JavaScript | Ruby | Perl) && is_regex_position(tokens.last()) => {
                offset = find_regex_end(bytes, offset);
                tokens.push(SourceToken::Name("/"));
            }
            _ if is_name_byte(byte) => {
                offset += bytes[offset..].iter().take_while(|byte| is_name_byte(**byte)).count();
                tokens.push(SourceToken::Name(&text[start..offset]));
            }
            _ => tokens.push(SourceToken::Symbol(byte)),
        }
    }
    tokens
}

/// Splits the tokens after an opening bracket at each top-level comma, up to the closing bracket.
pub(super) fn split_arguments<'a, 'b>(tokens: &'a [SourceToken<'b>]) -> Vec<&'a [SourceToken<'b>]> {
    let mut arguments = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().take(MAX_ARGUMENT_TOKENS) {
        match token {
            SourceToken::Symbol(b'\n') if index == start => start += 1,
            SourceToken::Symbol(b'(' | b'[' | b'{') => depth += 1,
            SourceToken::Symbol(b')' | b']' | b'}') if depth > 0 => depth -= 1,
            SourceToken::Symbol(symbol @ (b',' | b')' | b']' | b'}')) if depth == 0 => {
                if start < index {
                    arguments.push(&tokens[start..index]);
                }
                if *symbol != b',' {
                    break;
                }
                start = index + 1;
            }
            _ => {}
        }
    }
    arguments
}

/// Counts the tokens after an opening bracket, up to and including the closing bracket.
pub(super) fn count_tokens_to_closing_bracket(tokens: &[SourceToken]) -> Option<usize> {
    let mut depth = 1;
    for (index, token) in tokens.iter().enumerate().take(MAX_ARGUMENT_TOKENS) {
        match token {
            SourceToken::Symbol(b'(' | b'[') => depth += 1,
            SourceToken::Symbol(b')' | b']') => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Some(index + 1);
        }
    }
    None
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn is_regex_position(previous: Option<&SourceToken>) -> bool {
    match previous {
        Some(SourceToken::Name(name)) => REGEX_KEYWORDS.contains(name),
        Some(SourceToken::Text(_) | SourceToken::Symbol(b')' | b']' | b'}' | b'<' | b'+')) => false,
        _ => true,
    }
}

/// Returns the offset of the first unescaped byte from `offset` at which `is_end` holds, or the length of `bytes`.
fn find_unescaped(bytes: &[u8], mut offset: usize, mut is_end: impl FnMut(&[u8]) -> bool) -> usize {
    while offset < bytes.len() && !is_end(&bytes[offset..]) {
        offset += if bytes[offset] == b'\\' { 2 } else { 1 };
    }
    offset.min(bytes.len())
}

fn find_string_end(bytes: &[u8], offset: usize, quote: &[u8], is_single_line: bool) -> usize {
    find_unescaped(bytes, offset, |remaining| remaining.starts_with(quote) || (is_single_line && remaining[0] == b'\n'))
}

fn find_template_end(bytes: &[u8], offset: usize) -> usize {
    find_unescaped(bytes, offset, |remaining| matches!(remaining, [b'`', ..] | [b'$', b'{', ..]))
}

/// Returns the offset after the closing slash, or that of the end of the line.
fn find_regex_end(bytes: &[u8], offset: usize) -> usize {
    let mut is_in_class = false;
    let end = find_unescaped(bytes, offset, |remaining| {
        is_in_class = remaining[0] == b'[' || (is_in_class && remaining[0] != b']');
        remaining[0] == b'\n' || (remaining[0] == b'/' && !is_in_class)
    });
    end + usize::from(bytes.get(end) == Some(&b'/'))
}
