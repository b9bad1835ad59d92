//! Classifies a hook's stdout as a message or as a masked copy of the tool output.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::copy::{MaskedCopy, Span, find_exact_copy, find_masked_copies};
use super::decoration::has_only_decorations;
use super::derivation::has_derived_masks;
use super::json_layout::restore_json_layout;
use super::json_tokens::{TokenKind, scan_tokens};
use super::mask::{
    DEFAULT_MASK, Mask, extend_masks, find_masks, has_added_masks, has_keyword, is_label, is_run, select_new_masks,
};
use super::normalization::{is_trimmed_character, trim_text};
use super::repetition::mask_repetitions;
use super::replacement::{Redaction, Splicer, replace_json_spans, replace_text_spans};
use super::scrubber::SecretScrubber;
use super::truncation::is_truncated_at_escape;
use super::unchanged::{covers_whole_lines, excludes_unchanged_copy, find_unchanged_copies};
use crate::json::{is_valid, serialize_value};
use crate::text::secrets::find_token_types;

/// A stdout that keeps fewer bytes after a leading run may match the end of the output by chance.
const MIN_UNANCHORED_SCORE: usize = 16;
const MAX_EXTENSION_BYTES: usize = 5;
const MIN_CREDENTIAL_BYTES: usize = 8;

/// Decides how much evidence makes a mask in stdout count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookRole {
    /// A declared or known filter. Each mask that it adds is assumed to replace a secret.
    Filter,
    /// Any other hook. It may be a logger, so a mask that may be a heading, a separator or an annotation is ignored.
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StdoutAnalysis {
    /// Stdout is not a masked copy of the output. It may be an unchanged copy.
    Message,
    Redaction(Redaction),
    /// Stdout has masks that the output lacks, but their spans cannot be located. For a filter, also a truncated copy.
    UnlocatedMasks,
}

pub fn analyze_stdout(output: &str, stdout: &str, role: HookRole) -> StdoutAnalysis {
    let mut analysis = analyze_in_any_layout(output, stdout, role);
    match &mut analysis {
        StdoutAnalysis::Redaction(redaction) => {
            for text in redaction.labeled_output.iter_mut().chain([&mut redaction.output]) {
                mask_repetitions(text, &redaction.secrets);
            }
        }
        StdoutAnalysis::Message if role == HookRole::Filter && is_truncated_at_escape(output, stdout) => {
            return StdoutAnalysis::UnlocatedMasks;
        }
        StdoutAnalysis::Message | StdoutAnalysis::UnlocatedMasks => {}
    }
    analysis
}

fn analyze_in_any_layout(output: &str, stdout: &str, role: HookRole) -> StdoutAnalysis {
    let masks = find_masks(stdout, output);
    if masks.is_empty() || trim_text(output).is_empty() || trim_text(output) == trim_text(stdout) {
        return StdoutAnalysis::Message;
    }
    let analysis = analyze_masks(output, stdout, masks, role);
    if let StdoutAnalysis::Redaction(redaction) = &analysis
        && trim_text(&stdout[redaction.copy_range.clone()]).len() == trim_text(stdout).len()
    {
        return analysis;
    }
    let Some(restored_stdout) = restore_json_layout(stdout, output) else { return analysis };
    let restored_masks = find_masks(&restored_stdout, output);
    if restored_masks.is_empty() {
        return StdoutAnalysis::Message;
    }
    match analyze_masks(output, &restored_stdout, restored_masks, role) {
        StdoutAnalysis::Redaction(redaction) => {
            StdoutAnalysis::Redaction(Redaction { copy_range: 0..stdout.len(), ..redaction })
        }
        restored_analysis => restored_analysis,
    }
}

fn analyze_masks(output: &str, stdout: &str, masks: Vec<Mask>, role: HookRole) -> StdoutAnalysis {
    let new_masks = select_new_masks(stdout, &masks, output);
    let analyzer = Analyzer {
        output,
        is_json: is_valid(trim_text(output)),
        stdout,
        masks,
        new_masks,
        role,
        has_unchanged_copy: false,
    };
    analyzer.analyze_exact_copy().unwrap_or_else(|| analyzer.analyze_any_copy())
}

/// Overwrites `range` with filler that matches no output. Offsets and the line breaks at both ends are preserved.
fn blank_range(text: &str, range: Range<usize>) -> String {
    let trimmed = trim_range(text, range);
    [&text[..trimmed.start], &"`".repeat(trimmed.len()), &text[trimmed.end..]].concat()
}

fn trim_range(text: &str, range: Range<usize>) -> Range<usize> {
    let content = text[range.clone()].trim_start_matches(is_trimmed_character);
    let start = range.end - content.len();
    start..start + trim_text(content).len()
}

struct Analyzer<'a> {
    output: &'a str,
    is_json: bool,
    stdout: &'a str,
    masks: Vec<Mask>,
    /// The elements of `masks` that occur nowhere in `output`.
    new_masks: Vec<Mask>,
    role: HookRole,
    /// The hook also printed the output unchanged, so a mask on a line of its own is a banner.
    has_unchanged_copy: bool,
}

impl Analyzer<'_> {
    /// A fast path, which returns `None` or the result of `analyze_any_copy`.
    fn analyze_exact_copy(&self) -> Option<StdoutAnalysis> {
        let copy = find_exact_copy(self.output, self.stdout, &self.masks, &self.new_masks)?;
        if !excludes_unchanged_copy(self.output, self.stdout, &copy) {
            return None;
        }
        let analysis = self.analyze_lone_bracketed_mask().unwrap_or_else(|| self.apply_copy(&copy));
        matches!(analysis, StdoutAnalysis::Redaction(_)).then_some(analysis)
    }

    fn analyze_any_copy(&self) -> StdoutAnalysis {
        // The masks of an unchanged copy are text of the output. A trace may print such a copy beside a masked one.
        let splits_mask = |offset| self.masks.iter().any(|mask| mask.start < offset && offset < mask.end);
        let unchanged = find_unchanged_copies(self.output, self.stdout)
            .filter(|copy| !splits_mask(copy.start) && !splits_mask(copy.end));
        let Some(unchanged) = unchanged else {
            let analysis = self.locate_masks();
            let is_unlocated = analysis == StdoutAnalysis::Message
                && self.role == HookRole::Filter
                && has_added_masks(self.stdout, &self.masks, &self.new_masks, self.output);
            return if is_unlocated { StdoutAnalysis::UnlocatedMasks } else { analysis };
        };
        let select_outer_masks = |masks: &[Mask]| -> Vec<Mask> {
            masks.iter().filter(|mask| !unchanged.contains(&mask.start)).cloned().collect()
        };
        let (masks, new_masks) = (select_outer_masks(&self.masks), select_outer_masks(&self.new_masks));
        if masks.is_empty() {
            return StdoutAnalysis::Message;
        }
        let has_unchanged_copy = covers_whole_lines(self.stdout, &unchanged);
        Analyzer { stdout: &blank_range(self.stdout, unchanged), masks, new_masks, has_unchanged_copy, ..*self }
            .locate_masks()
    }

    fn locate_masks(&self) -> StdoutAnalysis {
        self.analyze_lone_bracketed_mask()
            .or_else(|| self.analyze_whole_copy())
            .or_else(|| self.analyze_value_copies())
            .or_else(|| self.analyze_lone_run())
            .unwrap_or_else(|| self.analyze_remaining_masks())
    }

    /// `needs_filter_role` is true if the masks of `spans` are not evidence for `HookRole::Other`.
    fn apply_spans(&self, spans: &[Span], copy_range: Range<usize>, needs_filter_role: bool) -> StdoutAnalysis {
        if needs_filter_role && self.role == HookRole::Other {
            return StdoutAnalysis::Message;
        }
        let replace_spans = if self.is_json { replace_json_spans } else { replace_text_spans };
        let mut redaction = Redaction { copy_range, ..replace_spans(self.output, spans, self.stdout) };
        if needs_filter_role {
            let labeled_spans: Vec<Span> =
                spans.iter().map(|span| Span { range: span.range.clone(), mask: 0..DEFAULT_MASK.len() }).collect();
            redaction.labeled_output = Some(replace_spans(self.output, &labeled_spans, DEFAULT_MASK).output);
        }
        StdoutAnalysis::Redaction(redaction)
    }

    fn mask_whole_output(&self, mask: Mask, copy_range: Range<usize>, needs_filter_role: bool) -> StdoutAnalysis {
        if self.has_unchanged_copy {
            return StdoutAnalysis::Message;
        }
        let span = Span { range: trim_range(self.output, 0..self.output.len()), mask };
        self.apply_spans(&[span], copy_range, needs_filter_role)
    }

    /// Returns the compound masks of a stdout that has only masks and white space.
    fn find_lone_masks(&self) -> Option<Vec<Mask>> {
        let masks = extend_masks(self.stdout, &self.masks);
        let content = trim_range(self.stdout, 0..self.stdout.len());
        let has_text = content != (masks.first()?.start..masks.last()?.end)
            || masks.array_windows().any(|[mask, next]| !trim_text(&self.stdout[mask.end..next.start]).is_empty());
        // A JSON result such as `{"hidden":true}` is not a mask.
        (!has_text && !is_valid(self.stdout)).then_some(masks)
    }

    fn analyze_lone_bracketed_mask(&self) -> Option<StdoutAnalysis> {
        let masks = self.find_lone_masks()?;
        let mask = masks.iter().find(|mask| has_keyword(&self.stdout[mask.start..mask.end]))?;
        let content = trim_range(self.stdout, 0..self.stdout.len());
        let is_one_line = !self.is_json && !self.stdout[content.clone()].contains('\n');
        let has_label = masks.iter().any(|mask| is_label(&self.stdout[mask.clone()]));
        if !has_label && self.stdout[content.clone()].contains(['\'', '"', ',']) {
            // The brackets hold data, such as a Python dictionary.
            return None;
        }
        Some(self.mask_whole_output(if is_one_line { content.clone() } else { mask.clone() }, content, !has_label))
    }

    fn analyze_lone_run(&self) -> Option<StdoutAnalysis> {
        if self.find_lone_masks().is_none() || has_keyword(self.stdout) {
            return None;
        }
        if self.new_masks.is_empty() {
            return Some(StdoutAnalysis::Message);
        }
        let output = trim_text(self.output);
        let content = trim_range(self.stdout, 0..self.stdout.len());
        if self.role == HookRole::Filter && !output.contains('\n') && !self.stdout[content.clone()].contains('\n') {
            return Some(self.mask_whole_output(content.clone(), content, true));
        }
        // A run alone is a separator, unless the output resembles a credential.
        let is_word = output.len() >= MIN_CREDENTIAL_BYTES && !output.contains([' ', '\n', '{', '[']);
        let is_credential = is_word || !find_token_types(output).is_empty();
        Some(if is_credential { StdoutAnalysis::UnlocatedMasks } else { StdoutAnalysis::Message })
    }

    fn analyze_whole_copy(&self) -> Option<StdoutAnalysis> {
        let mut copies = find_masked_copies(&[self.output], self.is_json, self.stdout, &self.masks, &self.new_masks)?;
        Some(self.apply_copy(&copies.pop().flatten()?))
    }

    fn apply_copy(&self, copy: &MaskedCopy) -> StdoutAnalysis {
        self.detect_false_copy(self.output, copy).unwrap_or_else(|| {
            let needs_filter_role = has_only_decorations(self.output, self.stdout, copy);
            self.apply_spans(&copy.spans, copy.stdout_range.clone(), needs_filter_role)
        })
    }

    /// Returns the analysis of a `copy` that masks nothing, or whose only mask may be ordinary text.
    fn detect_false_copy(&self, original: &str, copy: &MaskedCopy) -> Option<StdoutAnalysis> {
        if self.role == HookRole::Other && has_only_decorations(original, self.stdout, copy) {
            return Some(StdoutAnalysis::Message);
        }
        let span = match copy.spans.as_slice() {
            [] => return Some(StdoutAnalysis::Message),
            [span] if is_run(&self.stdout[span.mask.clone()]) => span,
            _ => return None,
        };
        let (mask_text, secret) = (&self.stdout[span.mask.clone()], &original[span.range.clone()]);
        let before = trim_text(&self.stdout[copy.stdout_range.start..span.mask.start]);
        let line_after = trim_text(self.stdout[span.mask.end..].lines().next().unwrap_or_default());
        let is_file_name = before.is_empty()
            && mask_text.starts_with(['x', 'X'])
            && line_after.starts_with('.')
            && copy.score <= MAX_EXTENSION_BYTES;
        let is_framed =
            before.starts_with(mask_text) && !trim_text(original).starts_with(mask_text) && line_after.is_empty();
        let is_separator = self.stdout.lines().filter(|line| trim_text(line) == mask_text).count() > 1;
        let is_heading = before.is_empty()
            && !line_after.is_empty()
            && copy.score < MIN_UNANCHORED_SCORE
            && secret.contains(char::is_whitespace);
        if !(is_file_name || is_framed || is_separator || is_heading) || !find_token_types(secret).is_empty() {
            return None;
        }
        Some(if is_file_name { StdoutAnalysis::Message } else { StdoutAnalysis::UnlocatedMasks })
    }

    /// Handles copies of decoded string values of a JSON output. Every value that the copy fits best is masked.
    fn analyze_value_copies(&self) -> Option<StdoutAnalysis> {
        if !self.is_json {
            return None;
        }
        let tokens: Vec<_> = scan_tokens(self.output).filter(|token| token.kind == TokenKind::String).collect();
        let values: Vec<_> = tokens.iter().map(|token| token.decode_content(self.output)).collect();
        let values: Vec<&str> = values.iter().map(AsRef::as_ref).collect();
        let copies = find_masked_copies(&values, false, self.stdout, &self.masks, &self.new_masks)?;
        let mut best_scores: HashMap<usize, usize> = HashMap::default();
        for copy in copies.iter().flatten() {
            for span in &copy.spans {
                let best_score = best_scores.entry(span.mask.end).or_default();
                *best_score = copy.score.max(*best_score);
            }
        }

        let mut splicer = Splicer::new(self.output);
        let mut secrets = Vec::new();
        let mut located_mask_ends = HashSet::default();
        let mut copy_range = self.stdout.len()..0;
        let mut fallback = None;
        for ((token, value), copy) in tokens.into_iter().zip(values).zip(copies) {
            let Some(copy) = copy else { continue };
            if !copy.spans.iter().any(|span| best_scores[&span.mask.end] == copy.score) {
                continue;
            }
            if let Some(analysis) = self.detect_false_copy(value, &copy) {
                let is_logged_excerpt = self.role == HookRole::Other && self.masks.len() == copy.spans.len();
                if fallback.is_none() && (analysis != StdoutAnalysis::Message || is_logged_excerpt) {
                    fallback = Some(analysis);
                }
                continue;
            }
            let redaction = replace_text_spans(value, &copy.spans, self.stdout);
            splicer.replace_range(token.range, &serialize_value(&redaction.output));
            secrets.extend(redaction.secrets);
            copy_range = copy_range.start.min(copy.stdout_range.start)..copy_range.end.max(copy.stdout_range.end);
            located_mask_ends.extend(copy.spans.iter().map(|span| span.mask.end));
        }
        if secrets.is_empty() {
            return fallback;
        }
        // The hook printed no copy of the other values, which may repeat the secrets.
        let mut scrubber = SecretScrubber::default();
        scrubber.add_secrets(&secrets);
        let output = scrubber.scrub_json(&splicer.into_text()).into_owned();
        let other_masks: Vec<Mask> =
            self.masks.iter().filter(|mask| !located_mask_ends.contains(&mask.end)).cloned().collect();
        let is_incomplete = self.role == HookRole::Filter
            && (self.has_unlocated_new_mask(&located_mask_ends) || is_truncated_at_escape(&output, self.stdout));
        if is_incomplete || has_derived_masks(&output, self.stdout, &other_masks, &[]) {
            return Some(StdoutAnalysis::UnlocatedMasks);
        }
        Some(StdoutAnalysis::Redaction(Redaction { output, secrets, copy_range, labeled_output: None }))
    }

    /// Ignores the masks in a heading such as `### Filtered ###`.
    fn has_unlocated_new_mask(&self, located_mask_ends: &HashSet<usize>) -> bool {
        let is_in_heading = |mask: &Mask| {
            let line_start = self.stdout[..mask.start].rfind('\n').map_or(0, |offset| offset + 1);
            self.stdout[line_start..].starts_with('#') && self.stdout[mask.start..].starts_with('#')
        };
        let compound_masks = extend_masks(self.stdout, &self.new_masks);
        compound_masks.iter().any(|mask| {
            !(mask.start + 1..=mask.end).any(|end| located_mask_ends.contains(&end)) && !is_in_heading(mask)
        })
    }

    /// Handles a stdout that is not a copy with any text of the output.
    fn analyze_remaining_masks(&self) -> StdoutAnalysis {
        if has_derived_masks(self.output, self.stdout, &self.masks, &self.new_masks) {
            return StdoutAnalysis::UnlocatedMasks;
        }
        // A label on a line of its own masks the whole output, and the other lines are banners.
        let is_line = |mask: &Mask| {
            let (before, after) = (&self.stdout[..mask.start], &self.stdout[mask.end..]);
            (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with(['\r', '\n']))
        };
        let is_standalone_label = |mask: &&Mask| {
            let mask_text = &self.stdout[(*mask).clone()];
            is_line(mask) && is_label(mask_text) && !is_valid(mask_text)
        };
        match extend_masks(self.stdout, &self.new_masks).iter().find(is_standalone_label) {
            Some(mask) => self.mask_whole_output(mask.clone(), mask.clone(), false),
            None => StdoutAnalysis::Message,
        }
    }
}
