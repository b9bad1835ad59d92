//! Finds an unmasked copy of the tool output in a hook's stdout.

use std::ops::Range;

use memchr::memmem;

use super::copy::MaskedCopy;
use super::json_layout::restore_json_layout;
use super::json_tokens::list_string_values;
use super::normalization::{Form, denormalize_ranges, normalize_text};

/// Returns the range of `stdout` from the first unchanged copy of `original` to the end of the last one.
pub fn find_unchanged_copies(original: &str, stdout: &str) -> Option<Range<usize>> {
    let needle = normalize_text(original, Form::Stripped);
    let haystack = normalize_text(stdout, Form::Stripped);
    if needle.is_empty() || needle.len() > haystack.len() {
        return None;
    }
    let mut starts = memmem::find_iter(haystack.as_bytes(), needle.as_bytes());
    let first_start = starts.next()?;
    let mut range = first_start..starts.last().unwrap_or(first_start) + needle.len();
    denormalize_ranges(stdout, Form::Stripped, std::slice::from_mut(&mut range));
    Some(range)
}

/// Returns the range of the lines of `stdout` that are an unchanged copy of `output`. A copy of one string value, or
/// one with reordered keys, must be all of `stdout`.
pub fn find_unchanged_lines(output: &str, stdout: &str) -> Option<Range<usize>> {
    let restored_stdout = restore_json_layout(stdout, output);
    let normalized_stdout = normalize_text(restored_stdout.as_deref().unwrap_or(stdout), Form::Stripped);
    if normalized_stdout.is_empty() {
        return None;
    }
    let equals_stdout = |text: &str| normalize_text(text, Form::Stripped) == normalized_stdout;
    if equals_stdout(output) || list_string_values(output).iter().any(|value| equals_stdout(value)) {
        return Some(0..stdout.len());
    }
    find_unchanged_copies(output, stdout).filter(|range| covers_whole_lines(stdout, range))
}

/// `range` is a result of `find_unchanged_copies`, so it includes the adjacent line breaks.
pub fn covers_whole_lines(stdout: &str, range: &Range<usize>) -> bool {
    let copy = &stdout[range.clone()];
    let starts_line = range.start == 0 || copy.trim_start_matches([' ', '\r']).starts_with('\n');
    let ends_line = range.end == stdout.len() || copy.trim_end_matches(' ').ends_with('\n');
    starts_line && ends_line
}

/// True if the exact `copy` shows that `find_unchanged_copies` finds nothing: its spans have a letter or digit that its
/// masks lack, so `stdout` has fewer of that character than `original`.
pub fn excludes_unchanged_copy(original: &str, stdout: &str, copy: &MaskedCopy) -> bool {
    let mut is_in_mask = [false; 256];
    for span in &copy.spans {
        for byte in stdout[span.mask.clone()].bytes() {
            is_in_mask[usize::from(byte)] = true;
        }
    }
    let is_removed = |byte: u8| byte.is_ascii_alphanumeric() && !is_in_mask[usize::from(byte)];
    copy.spans.iter().any(|span| {
        let text = &original[span.range.clone()];
        // A character of an escape may be insignificant.
        !text.contains('\\') && !original[..span.range.start].ends_with('\\') && text.bytes().any(is_removed)
    })
}
