//! Detects a copy that ends at the escape `\c`, after which a POSIX `echo` prints nothing.

use super::json_tokens::list_string_values;
use super::normalization::{Form, normalize_text};

const ESCAPE: &str = r"\c";
/// The number of escapes that are tested. Each test is one pass over stdout.
const MAX_TESTED_ESCAPES: usize = 16;
/// The number of bytes before an escape from which its context is taken.
const WINDOW_BYTES: usize = 96;
/// A context of this length identifies a position. A shorter one counts only at the end of stdout.
const CONTEXT_CHARACTERS: usize = 12;

/// True if `stdout` has the text before a `\c` of `output`, or of one of its string values, but not the text after it.
pub fn is_truncated_at_escape(output: &str, stdout: &str) -> bool {
    if !output.contains(ESCAPE) {
        return false;
    }
    let stdout = normalize_text(stdout, Form::Stripped);
    let values = list_string_values(output);
    let texts = values.iter().map(AsRef::as_ref).chain([output]);
    let escapes = texts.filter_map(|text: &str| Some((text, find_active_escape(text)?)));
    let first_escape = output.find(ESCAPE).map(|offset| (output, offset));
    let mut escapes = first_escape.into_iter().chain(escapes).take(MAX_TESTED_ESCAPES);
    escapes.any(|(text, offset)| ends_at_offset(&stdout, text, offset))
}

/// Returns the offset of the first `\c` whose backslash is not escaped.
fn find_active_escape(text: &str) -> Option<usize> {
    let count_backslashes = |offset: usize| text[..offset].bytes().rev().take_while(|byte| *byte == b'\\').count();
    text.match_indices(ESCAPE).map(|(offset, _)| offset).find(|offset| count_backslashes(*offset).is_multiple_of(2))
}

fn ends_at_offset(normalized_stdout: &str, text: &str, offset: usize) -> bool {
    let window = &text[text.ceil_char_boundary(offset.saturating_sub(WINDOW_BYTES))..offset];
    let window = normalize_text(window, Form::Stripped);
    let context_start = window.char_indices().nth_back(CONTEXT_CHARACTERS - 1).map(|(start, _)| start);
    let context = &window[context_start.unwrap_or(0)..];
    if context.is_empty() {
        return false;
    }
    let next_word: String = text[offset + 1..].chars().take_while(char::is_ascii_alphanumeric).collect();
    if normalized_stdout.contains(&format!("{context}{next_word}")) {
        return false;
    }
    if context_start.is_some() { normalized_stdout.contains(context) } else { normalized_stdout.ends_with(context) }
}
