//! Matches consecutive lines of a pattern against the whole of a normalized output.
//!
//! Each byte of the output is either matched by text of the copy or covered by a wildcard. Therefore every alignment,
//! including a wrong choice among ambiguous ones, shows only text that the copy showed.

use std::ops::Range;

use memchr::memmem;

use super::pattern::Pattern;

/// Bounds the bytes that are compared, so that the time is linear although any line may start the copy.
pub struct Budget {
    remaining_bytes: usize,
}

impl Budget {
    const PASS_COUNT: usize = 16;
    /// The cost of a comparison, apart from the bytes that it reads.
    const OVERHEAD_BYTES: usize = 16;
    const MIN_BYTES: usize = 1 << 20;

    pub fn new(input_bytes: usize) -> Self {
        Budget { remaining_bytes: Self::MIN_BYTES + input_bytes * Self::PASS_COUNT }
    }

    pub fn is_exhausted(&self) -> bool {
        self.remaining_bytes == 0
    }

    /// Returns false if the budget is exhausted.
    pub fn consume_bytes(&mut self, byte_count: usize) -> bool {
        self.remaining_bytes = self.remaining_bytes.saturating_sub(byte_count + Self::OVERHEAD_BYTES);
        !self.is_exhausted()
    }
}

pub struct Alignment {
    /// The indices of the lines that are the copy.
    pub line_range: Range<usize>,
    pub first_wildcard_index: usize,
    /// The range of the target that each wildcard of the copy covers. It may be empty.
    pub spans: Vec<Range<usize>>,
    pub score: usize,
}

/// Returns the alignment with the highest score, if that exceeds `min_score`.
pub fn align_pattern(pattern: &Pattern, target: &str, mut min_score: usize, budget: &mut Budget) -> Option<Alignment> {
    let mut best_alignment = None;
    let mut wildcard_index = 0;
    for (line_index, line) in pattern.lines.iter().enumerate() {
        while pattern.wildcards.get(wildcard_index).is_some_and(|wildcard| wildcard.start < line.range.start) {
            wildcard_index += 1;
        }
        let Some(wildcard) = pattern.wildcards.get(wildcard_index) else { break };
        if pattern.total_score - line.preceding_score <= min_score {
            break;
        }
        let head = &pattern.text[line.range.start..wildcard.start];
        let common_length = count_equal_bytes(head.bytes(), target.bytes());
        if !budget.consume_bytes(common_length) {
            break;
        }
        if common_length == head.len()
            && let Some(mut spans) = match_chunks(pattern, wildcard_index, target, head.len(), budget)
            && let Some(last_line_index) = match_tail(pattern, wildcard_index, target, &mut spans, budget)
        {
            let line_range = line_index..last_line_index + 1;
            let score = pattern.compute_score(&line_range);
            if score > min_score {
                min_score = score;
                best_alignment = Some(Alignment { line_range, first_wildcard_index: wildcard_index, spans, score });
            }
        }
    }
    best_alignment
}

fn count_equal_bytes(left: impl Iterator<Item = u8>, right: impl Iterator<Item = u8>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).count()
}

/// Matches the chunks between wildcards, from `offset` of `target`, until one is missing. The earliest match of a chunk
/// leaves the most text for the later ones. The last span is empty, since its end is not yet known.
fn match_chunks(
    pattern: &Pattern,
    wildcard_index: usize,
    target: &str,
    mut offset: usize,
    budget: &mut Budget,
) -> Option<Vec<Range<usize>>> {
    let mut spans = Vec::new();
    for [wildcard, next_wildcard] in pattern.wildcards[wildcard_index..].array_windows() {
        let remaining = &target[offset..];
        let chunk = &pattern.text[wildcard.end..next_wildcard.start];
        // A mask that the output has at `offset` is literal, unless an adjacent mask still lacks a span.
        let is_after_empty_span = spans.last() == Some(&(offset..offset));
        let span_length =
            if !is_after_empty_span && remaining.starts_with(&pattern.text[wildcard.start..next_wildcard.start]) {
                Some(wildcard.len())
            } else {
                memmem::find(remaining.as_bytes(), chunk.as_bytes())
            };
        if !budget.consume_bytes(span_length.unwrap_or(remaining.len()) + chunk.len()) {
            return None;
        }
        let Some(mut span_length) = span_length else { break };
        if is_after_empty_span
            && let Some(distance) =
                find_enclosing_literal(remaining, span_length, &pattern.text[wildcard.clone()], chunk)
            && let Some(previous_span) = spans.last_mut()
        {
            offset += distance;
            previous_span.end = offset;
            span_length = wildcard.len();
        }
        spans.push(offset..offset + span_length);
        offset += span_length + chunk.len();
    }
    spans.push(offset..offset);
    Some(spans)
}

/// Returns the offset in `text` of `mask_text` followed by `chunk`, if the match of `chunk` at `chunk_offset` is inside
/// that mask. The mask is then text of the output, and the text before it belongs to the previous wildcard.
fn find_enclosing_literal(text: &str, chunk_offset: usize, mask_text: &str, chunk: &str) -> Option<usize> {
    let min_offset = (chunk_offset + 1).saturating_sub(mask_text.len()).max(1);
    (min_offset..=chunk_offset).find(|offset| {
        let after_mask = text.as_bytes()[*offset..].strip_prefix(mask_text.as_bytes());
        after_mask.is_some_and(|remaining| remaining.starts_with(chunk.as_bytes()))
    })
}

/// Returns the index of the last line at whose end `target` can end, and removes the `spans` after that line.
fn match_tail(
    pattern: &Pattern,
    first_wildcard_index: usize,
    target: &str,
    spans: &mut Vec<Range<usize>>,
    budget: &mut Budget,
) -> Option<usize> {
    let next_wildcard = pattern.wildcards.get(first_wildcard_index + spans.len());
    let max_end = next_wildcard.map_or(usize::MAX, |wildcard| wildcard.start);
    let line_count = pattern.lines.partition_point(|line| line.range.end <= max_end);
    for (line_index, line) in pattern.lines[..line_count].iter().enumerate().rev() {
        while pattern.wildcards[first_wildcard_index + spans.len().checked_sub(1)?].end > line.range.end {
            spans.pop();
        }
        let tail = &pattern.text[pattern.wildcards[first_wildcard_index + spans.len() - 1].end..line.range.end];
        let span = spans.last_mut()?;
        let common_length = count_equal_bytes(tail.bytes().rev(), target[span.start..].bytes().rev());
        if !budget.consume_bytes(common_length) {
            return None;
        }
        if common_length == tail.len() {
            span.end = target.len() - tail.len();
            return Some(line_index);
        }
    }
    None
}
