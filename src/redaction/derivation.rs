//! Decides whether a stdout that is not a copy still derives from the output and masks a part of it.

use super::mask::{Mask, is_label, is_run};
use super::normalization::{Form, normalize_text};

/// The number of masks or words that are searched in the output. Each search is one pass over the output.
const SAMPLE_COUNT: usize = 24;
/// The number of bytes of stdout on each side of a mask from which its context is taken.
const MAX_CONTEXT_BYTES: usize = 96;
/// A context of this length is evidence without the context on the other side.
const LONG_CONTEXT_CHARACTERS: usize = 14;
const MIN_CONTEXT_BYTES: usize = 4;
const MIN_WORD_BYTES: usize = 3;

/// True if one of `masks` is in a context of `output` that has other text there, or if `new_masks` has a label such as
/// `[REDACTED]` and at least half of the words of `stdout` occur in `output`.
pub fn has_derived_masks(output: &str, stdout: &str, masks: &[Mask], new_masks: &[Mask]) -> bool {
    if masks.is_empty() {
        return false;
    }
    let output = fold_text(output);
    let has_new_label = new_masks.iter().any(|mask| is_label(&stdout[mask.clone()]));
    sample_items(new_masks).chain(sample_items(masks)).any(|mask| replaces_output_text(&output, stdout, masks, mask))
        || has_new_label && shares_words(&output, stdout, masks)
}

fn fold_text(text: &str) -> String {
    let mut folded = normalize_text(text, Form::Stripped).into_owned();
    folded.make_ascii_lowercase();
    folded
}

fn sample_items<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(SAMPLE_COUNT).max(1))
}

fn shares_words(folded_output: &str, stdout: &str, masks: &[Mask]) -> bool {
    let starts = std::iter::once(0).chain(masks.iter().map(|mask| mask.end));
    let ends = masks.iter().map(|mask| mask.start).chain([stdout.len()]);
    let unmasked_chunks = starts.zip(ends).map(|(start, end)| &stdout[start..end]);
    let words = unmasked_chunks.flat_map(|chunk| chunk.split(|character: char| !character.is_alphanumeric()));
    let words = words.filter(|word| word.len() >= MIN_WORD_BYTES);
    let step = words.clone().count().div_ceil(SAMPLE_COUNT).max(1);
    let results: Vec<bool> = words.step_by(step).map(|word| folded_output.contains(&fold_text(word))).collect();
    !results.is_empty() && 2 * results.iter().filter(|is_shared| **is_shared).count() >= results.len()
}

fn fold_left_context(text: &str) -> String {
    let folded = fold_text(text);
    let start = folded.char_indices().nth_back(LONG_CONTEXT_CHARACTERS - 1).map_or(0, |(start, _)| start);
    folded[start..].to_owned()
}

fn fold_right_context(text: &str) -> String {
    fold_text(text).chars().take(LONG_CONTEXT_CHARACTERS).collect()
}

fn replaces_output_text(folded_output: &str, stdout: &str, masks: &[Mask], mask: &Mask) -> bool {
    let index = masks.partition_point(|other| other.start < mask.start);
    let previous_end = masks[..index].last().map_or(0, |previous| previous.end);
    let next_start = masks.get(index + 1).map_or(stdout.len(), |next| next.start);
    let window_start = stdout.ceil_char_boundary(mask.start.saturating_sub(MAX_CONTEXT_BYTES));
    let before = &stdout[window_start.max(previous_end)..mask.start];
    let after = &stdout[mask.end..stdout.floor_char_boundary(mask.end + MAX_CONTEXT_BYTES).min(next_start)];
    let line_before = before.rsplit('\n').next().unwrap_or_default();
    let line_after = after.lines().next().unwrap_or_default();
    let folded_mask = fold_text(&stdout[mask.clone()]);
    let contains_parts = |parts: &[&str]| folded_output.contains(&parts.concat());
    let is_left_evidence = |left: &str| contains_parts(&[left]) && !contains_parts(&[left, &folded_mask]);
    let is_right_evidence = |right: &str| contains_parts(&[right]) && !contains_parts(&[&folded_mask, right]);
    let is_long = |context: &str| context.chars().count() == LONG_CONTEXT_CHARACTERS;

    let (left, right) = (fold_left_context(line_before), fold_right_context(line_after));
    if left.is_empty() {
        // A heading or separator also starts a line, so the output must have other text between the two contexts.
        let (left, right) = (fold_left_context(before), fold_right_context(after));
        let is_heading = is_run(&folded_mask) && after.starts_with(char::is_whitespace);
        return is_right_evidence(&right)
            && (!is_heading && is_long(&right) || is_left_evidence(&left) && !contains_parts(&[&left, &right]))
            && (!left.is_empty() || !is_heading);
    }
    let line_start = stdout[window_start..mask.start].rsplit('\n').next().unwrap_or_default();
    if right.is_empty() && line_start.starts_with(&stdout[mask.clone()]) {
        // The mask closes a heading such as `### Summary ###`.
        return false;
    }
    let name = fold_left_context(line_before.split_whitespace().next_back().unwrap_or_default());
    let is_assigned = name.len() >= MIN_CONTEXT_BYTES
        && name.ends_with(['=', ':', '-', '_'])
        && (right.is_empty() || !line_before.ends_with(' '));
    // The key of a JSON field is evidence in any order of the fields.
    let field = line_before.rsplit([',', '{']).next().unwrap_or_default();
    let is_field = field.trim_end_matches(['"', ' ']).ends_with("\":");
    let is_enclosed = left.len() + right.len() >= MIN_CONTEXT_BYTES && contains_parts(&[&right]);
    (is_long(&left) || is_enclosed) && is_left_evidence(&left)
        || is_long(&right) && is_right_evidence(&right)
        || is_assigned && is_left_evidence(&name)
        || is_field && is_left_evidence(&fold_left_context(field))
}
