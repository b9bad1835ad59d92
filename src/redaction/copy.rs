//! Finds the masked copy of a text in a hook's stdout.

use std::cmp::Reverse;
use std::ops::Range;

use memchr::memmem;

use super::alignment::{Alignment, Budget, align_pattern};
use super::escape::decode_units;
use super::mask::{Mask, compute_mask_key, extend_masks, is_run};
use super::normalization::{Form, denormalize_ranges, normalize_text, trim_text};
use super::pattern::{Line, Pattern};

/// The number of lines on each side of a copy that are compared with the nearest span.
const CHECKED_LINE_COUNT: usize = 8;
/// A shorter line could occur inside a secret by chance, so it counts only as a whole word.
const MIN_SUBSTRING_BYTES: usize = 6;
/// A run of this length that starts its own span is a truncated run of the output.
const MIN_TRUNCATED_RUN_BYTES: usize = 16;
/// The number of bytes beside a mask that are searched for white space, quotes and escapes.
const MAX_GAP_BYTES: usize = 64;

pub struct Span {
    /// The range in the original text.
    pub range: Range<usize>,
    /// The range in stdout.
    pub mask: Mask,
}

pub struct MaskedCopy {
    pub stdout_range: Range<usize>,
    /// Sorted and disjoint. Empty if every mask of the copy is text of the original.
    pub spans: Vec<Span>,
    /// The number of visible bytes that the copy kept, plus the number of its bracketed masks.
    pub score: usize,
}

/// Returns the masked copy in `stdout` of each element of `originals`, or `None` if the work limit was reached first.
/// `new_masks` are the elements of `masks` that the output lacks. `is_json` describes `originals`.
pub fn find_masked_copies(
    originals: &[&str],
    is_json: bool,
    stdout: &str,
    masks: &[Mask],
    new_masks: &[Mask],
) -> Option<Vec<Option<MaskedCopy>>> {
    let mut copies: Vec<Option<MaskedCopy>> = originals.iter().map(|_| None).collect();
    let input_bytes = stdout.len() + originals.iter().map(|original| original.len()).sum::<usize>();
    let extended_masks = extend_masks(stdout, masks);
    let mut mask_sets = vec![new_masks, masks, &extended_masks];
    mask_sets.dedup();
    mask_sets.retain(|mask_set| !mask_set.is_empty());
    let mut indices: Vec<usize> = (0..originals.len()).collect();
    indices.sort_by_key(|index| Reverse(originals[*index].len()));
    let mut is_exhaustive = true;
    for form in Form::ALL {
        for mask_set in &mask_sets {
            let pattern = Pattern::new(stdout, mask_set, masks, form);
            let mut budget = Budget::new(input_bytes);
            let mut has_all_lines = false;
            for &index in &indices {
                if budget.is_exhausted() {
                    break;
                }
                let (original, copy) = (originals[index], &mut copies[index]);
                // Once a copy has all lines, only an equally complete one matters.
                let min_score =
                    if has_all_lines { pattern.total_score - 1 } else { copy.as_ref().map_or(0, |copy| copy.score) };
                let target = normalize_text(original, form);
                if let Some(alignment) = align_pattern(&pattern, &target, min_score, &mut budget) {
                    // Locating and checking a copy reads stdout once more.
                    budget.consume_bytes(stdout.len());
                    // White space is ignored, so one value could otherwise absorb the lines of the values after it.
                    let may_absorb_values = originals.len() > 1 && copy.is_some();
                    if let Some(located) = locate_spans(original, is_json, stdout, &pattern, alignment)
                        && !(may_absorb_values && adds_line_breaks(original, &stdout[located.stdout_range.clone()]))
                    {
                        *copy = Some(located);
                    }
                }
                has_all_lines |= copy.as_ref().is_some_and(|copy| copy.score == pattern.total_score);
            }
            is_exhaustive &= !budget.is_exhausted();
            if has_all_lines && !budget.is_exhausted() {
                return Some(copies);
            }
        }
    }
    (is_exhaustive || copies.iter().all(Option::is_some)).then_some(copies)
}

/// Returns the copy if all of `stdout` equals `original` byte for byte outside `new_masks`. It is the first attempt of
/// `find_masked_copies`, and normalizes neither text.
pub fn find_exact_copy(original: &str, stdout: &str, masks: &[Mask], new_masks: &[Mask]) -> Option<MaskedCopy> {
    if new_masks.is_empty() {
        return None;
    }
    let pattern = Pattern::new(stdout, new_masks, masks, Form::Exact);
    let mut budget = Budget::new(stdout.len() + original.len());
    let alignment = align_pattern(&pattern, trim_text(original), pattern.total_score.checked_sub(1)?, &mut budget)?;
    // Only the other forms distinguish JSON from text.
    locate_spans(original, false, stdout, &pattern, alignment)
}

/// Converts `alignment` to ranges of `original`. Returns `None` if it mistakes a partial copy for a whole one.
fn locate_spans(
    original: &str,
    is_json: bool,
    stdout: &str,
    pattern: &Pattern,
    alignment: Alignment,
) -> Option<MaskedCopy> {
    let Alignment { line_range, first_wildcard_index, spans: mut ranges, score } = alignment;
    let empty_flags: Vec<bool> = ranges.iter().map(Range::is_empty).collect();
    denormalize_ranges(original, pattern.form, &mut ranges);
    let masks = &pattern.masks[first_wildcard_index..][..ranges.len()];
    let (first_text, last_text) = (&original[ranges.first()?.clone()], &original[ranges.last()?.clone()]);
    let (first_mask, last_mask) = (&stdout[masks.first()?.clone()], &stdout[masks.last()?.clone()]);
    let (lines_before, lines_after) = (&pattern.lines[..line_range.start], &pattern.lines[line_range.end..]);
    let copy_lines = &pattern.lines[line_range];
    let stdout_range = copy_lines.first()?.stdout_range.start..copy_lines.last()?.stdout_range.end;
    let copy = trim_text(&stdout[stdout_range.clone()]);
    let keeps_text = score > masks.iter().filter(|mask| !is_run(&stdout[mask.start..])).count()
        && has_text_outside_masks(stdout, &stdout_range, masks);
    if !keeps_text
        || contains_any_line(first_text, stdout, lines_before.iter().rev())
        || contains_any_line(last_text, stdout, lines_after.iter())
        || copy.starts_with(first_mask) && is_tail_of_span(first_mask, first_text)
        || copy.ends_with(last_mask) && is_head_of_span(last_mask, last_text)
    {
        return None;
    }

    let mut spans: Vec<Span> = Vec::new();
    // A mask without a span of its own, as in `[REDACTED][REDACTED]`, is joined to the next one.
    let mut empty_mask: Option<Mask> = None;
    for ((mut range, is_empty), mask) in ranges.into_iter().zip(empty_flags).zip(masks) {
        let is_adjacent = |previous: &Mask| {
            let gap = &stdout[previous.end..mask.start];
            let is_banner = gap.contains('\n') && !stdout[previous.clone()].ends_with(&stdout[mask.clone()]);
            !is_banner && normalize_text(gap, Form::Stripped).is_empty()
        };
        let joined_mask = match empty_mask.take() {
            Some(previous) if is_adjacent(&previous) => previous.start..mask.end,
            _ => mask.clone(),
        };
        if !is_empty && pattern.form != Form::Exact {
            range = trim_span(original, range, is_json, stdout, &joined_mask);
        }
        range.start = range.start.max(spans.last().map_or(0, |span| span.range.end));
        if is_empty || range.is_empty() {
            empty_mask = Some(joined_mask);
        } else if !is_same_mask(&original[range.clone()], &stdout[mask.clone()]) {
            spans.push(Span { range, mask: joined_mask });
        }
    }
    Some(MaskedCopy { stdout_range, spans, score })
}

/// `echo` may expand each `\n` of `original` to a line break.
fn adds_line_breaks(original: &str, copy: &str) -> bool {
    trim_text(copy).matches('\n').count() > original.matches('\n').count() + original.matches(r"\n").count()
}

fn has_text_outside_masks(stdout: &str, range: &Range<usize>, masks: &[Mask]) -> bool {
    let starts = std::iter::once(range.start).chain(masks.iter().map(|mask| mask.end));
    let ends = masks.iter().map(|mask| mask.start).chain([range.end]);
    starts.zip(ends).any(|(start, end)| !trim_text(&stdout[start..end]).is_empty())
}

fn is_same_mask(span_text: &str, mask_text: &str) -> bool {
    let may_differ_in_layout = !is_run(mask_text) && span_text.bytes().next() == mask_text.bytes().next();
    trim_text(span_text) == mask_text
        || may_differ_in_layout && compute_mask_key(span_text) == compute_mask_key(mask_text)
}

/// True if `mask_text` is the output's own text, after which a command such as `head` truncated the copy.
fn is_head_of_span(mask_text: &str, span_text: &str) -> bool {
    trim_text(span_text).strip_prefix(mask_text).is_some_and(|rest| {
        rest.starts_with(['\r', '\n'])
            || is_run(mask_text) && mask_text.len() >= MIN_TRUNCATED_RUN_BYTES && !rest.is_empty()
    })
}

/// True if `mask_text` is the output's own text, before which a command such as `tail` truncated the copy.
fn is_tail_of_span(mask_text: &str, span_text: &str) -> bool {
    trim_text(span_text).strip_suffix(mask_text).is_some_and(|rest| {
        rest.ends_with('\n') || is_run(mask_text) && mask_text.len() >= MIN_TRUNCATED_RUN_BYTES && !rest.is_empty()
    })
}

/// True if one of the first `lines` is text of `span_text`, and therefore not a banner.
fn contains_any_line<'a>(span_text: &str, stdout: &str, lines: impl ExactSizeIterator<Item = &'a Line>) -> bool {
    if lines.len() == 0 {
        return false;
    }
    let span_text = normalize_text(span_text, Form::Collapsed);
    lines.take(CHECKED_LINE_COUNT).any(|line| {
        let line = normalize_text(&stdout[line.stdout_range.clone()], Form::Collapsed);
        let is_word = |start: usize| {
            let is_word_start = start == 0 || span_text[..start].ends_with(' ');
            is_word_start && !span_text[start + line.len()..].starts_with(|character| character != ' ')
        };
        line.contains(char::is_alphanumeric)
            && memmem::find_iter(span_text.as_bytes(), line.as_bytes())
                .any(|start| line.len() >= MIN_SUBSTRING_BYTES || is_word(start))
    })
}

/// Removes from both ends of `range` the white space, and the quotes and escapes that the copy shows beside `mask`.
fn trim_span(original: &str, range: Range<usize>, is_json: bool, stdout: &str, mask: &Mask) -> Range<usize> {
    let is_insignificant = |character: &char| !Form::Stripped.is_significant(*character);
    let before = &stdout[stdout.ceil_char_boundary(mask.start.saturating_sub(MAX_GAP_BYTES))..mask.start];
    let after = &stdout[mask.end..stdout.floor_char_boundary(mask.end + MAX_GAP_BYTES)];
    let mut gap_before = Vec::new();
    for unit in decode_units(before) {
        if is_insignificant(&unit.character) {
            gap_before.push(unit.character);
        } else {
            gap_before.clear();
        }
    }
    let gap_after: Vec<char> = decode_units(after).map(|unit| unit.character).take_while(is_insignificant).collect();

    let text = &original[range.clone()];
    let is_retained = |character: char, encoded: &str, gap: &[char]| {
        let is_literal = !encoded.starts_with('\\') || is_json && encoded.len().is_multiple_of(2);
        is_insignificant(&character) && (gap.contains(&character) || is_literal && !matches!(character, '"' | '\\'))
    };
    let mut start = None;
    let mut end = 0;
    for unit in decode_units(text) {
        let encoded = &text[unit.range.clone()];
        if start.is_none() && !is_retained(unit.character, encoded, &gap_before) {
            start = Some(unit.range.start);
        }
        if !is_retained(unit.character, encoded, &gap_after) {
            end = unit.range.end;
        }
    }
    let start = start.unwrap_or(end).min(end);
    range.start + start..range.start + end
}
