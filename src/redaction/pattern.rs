//! A hook's stdout in a normal form, with its masks as wildcards.

use std::ops::Range;

use super::escape::strip_incomplete_escape;
use super::mask::{Mask, is_run};
use super::normalization::{Form, Normalizer, is_trimmed_character, trim_text};

/// A line that is not blank. A copy starts and ends at the boundary of one.
pub struct Line {
    /// The range in `Pattern::text`.
    pub range: Range<usize>,
    pub stdout_range: Range<usize>,
    /// The score of the earlier lines: one for each bracketed mask, and for each visible byte outside masks.
    pub preceding_score: usize,
}

pub struct Pattern<'a> {
    pub form: Form,
    pub text: String,
    /// The ranges in stdout of the masks that are wildcards.
    pub masks: &'a [Mask],
    /// The range in `text` of each element of `masks`.
    pub wildcards: Vec<Range<usize>>,
    pub lines: Vec<Line>,
    pub total_score: usize,
}

impl<'a> Pattern<'a> {
    /// `masks` become wildcards. Scores exclude `all_masks`, so that they are comparable between patterns.
    pub fn new(stdout: &str, masks: &'a [Mask], all_masks: &[Mask], form: Form) -> Self {
        let mut normalizer = Normalizer::new(form, stdout.len());
        let mut wildcards = Vec::with_capacity(masks.len());
        let mut lines = Vec::new();
        let mut unscored_masks = all_masks.iter().peekable();
        let (mut offset, mut total_score) = (0, 0);
        for line in stdout.split_inclusive('\n') {
            let stdout_range = offset..offset + line.len();
            let normalized_start = normalizer.text.len();
            while let Some(mask) = masks.get(wildcards.len()).filter(|mask| mask.start < stdout_range.end) {
                let chunk = &stdout[offset..mask.start];
                normalizer.push_text(if form == Form::Exact { chunk } else { strip_incomplete_escape(chunk) });
                wildcards.push(normalizer.push_mask(&stdout[mask.clone()]));
                offset = mask.end;
            }
            normalizer.push_text(&stdout[offset..stdout_range.end]);
            offset = stdout_range.end;

            let content = normalizer.text[normalized_start..].trim_start_matches(is_trimmed_character);
            if content.is_empty() {
                continue;
            }
            let start = normalizer.text.len() - content.len();
            lines.push(Line {
                range: start..start + trim_text(content).len(),
                stdout_range,
                preceding_score: total_score,
            });
            total_score += count_visible_bytes(line);
            while let Some(mask) = unscored_masks.next_if(|mask| mask.start < offset) {
                let mask_text = &stdout[mask.clone()];
                total_score -= count_visible_bytes(mask_text) - usize::from(!is_run(mask_text));
            }
        }
        Pattern { form, text: normalizer.text, masks, wildcards, lines, total_score }
    }

    /// Returns the score of the lines whose indices are in `line_range`.
    pub fn compute_score(&self, line_range: &Range<usize>) -> usize {
        let end_score = self.lines.get(line_range.end).map_or(self.total_score, |line| line.preceding_score);
        end_score - self.lines[line_range.start].preceding_score
    }
}

fn count_visible_bytes(text: &str) -> usize {
    text.trim_start_matches('\u{feff}').bytes().filter(|byte| *byte > b' ').count()
}
