//! Distinguishes masks from the headings, separators and annotations that a logger prints beside a part of the output.

use super::copy::{MaskedCopy, Span};
use super::escape::decode_units;
use super::mask::{is_label, is_run};
use super::normalization::trim_text;
use crate::text::secrets::find_token_types;

/// A longer word may be a secret although it has no digit.
const MAX_PLAIN_WORD_BYTES: usize = 20;
/// A longer run on a line of its own is a separator, unless it has the length of the text that it covers.
const MAX_FIXED_MASK_BYTES: usize = 8;

/// True if no mask of `copy` is evidence that the hook masks secrets.
pub fn has_only_decorations(original: &str, stdout: &str, copy: &MaskedCopy) -> bool {
    copy.spans.iter().all(|span| is_decoration(original, stdout, copy, span))
}

fn is_decoration(original: &str, stdout: &str, copy: &MaskedCopy, span: &Span) -> bool {
    let mask_text = &stdout[span.mask.clone()];
    let covered_text = trim_text(&original[span.range.clone()]);
    // The first unit may be the start of a secret after a backslash, as in `DOMAIN\name`.
    let word_end = decode_units(covered_text).skip(1).find(|unit| unit.character.is_whitespace());
    let has_several_words = word_end.is_some();
    let first_word = &covered_text[..word_end.map_or(covered_text.len(), |unit| unit.range.start)];
    if has_several_words && (covered_text.starts_with(mask_text) || covered_text.ends_with(mask_text)) {
        // The mask is text of the output, next to which `head` or `tail` truncated the copy.
        return true;
    }
    if is_label(mask_text) || covered_text.starts_with("-----BEGIN") {
        return false;
    }

    let before = &stdout[copy.stdout_range.start..span.mask.start];
    let after = &stdout[span.mask.end..copy.stdout_range.end];
    let line_before = trim_text(before.rsplit('\n').next().unwrap_or_default());
    let is_whole_line = line_before.is_empty() && trim_text(after.lines().next().unwrap_or_default()).is_empty();
    let has_several_json_tokens = covered_text.contains("\",") || covered_text.contains("\":");
    if is_whole_line && (has_several_words || has_several_json_tokens) {
        return true;
    }
    if !find_token_types(first_word).is_empty() {
        return false;
    }
    if is_whole_line {
        let is_long = mask_text.len() > MAX_FIXED_MASK_BYTES && mask_text.len() != covered_text.chars().count();
        let is_separator = is_long && is_run(mask_text);
        return is_separator || (is_long || mask_text.starts_with('#')) && is_plain_word(covered_text);
    }
    if trim_text(before).is_empty() {
        let is_heading = after.starts_with(' ') && is_plain_word(covered_text);
        return has_several_words || is_heading;
    }
    if trim_text(after).is_empty() {
        let closes_heading = line_before.starts_with(mask_text) && before.ends_with(' ');
        let is_assigned_value = line_before.ends_with(['=', ':', '"']) && !covered_text.contains('\n');
        return closes_heading || has_several_words && !is_assigned_value;
    }
    false
}

/// True for a word of prose or a path.
fn is_plain_word(word: &str) -> bool {
    word.contains('/') || word.len() <= MAX_PLAIN_WORD_BYTES && !word.contains(char::is_numeric)
}
