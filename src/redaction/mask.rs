//! Finds the masks in a text.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::escape::{decode_unit, decode_units};
use crate::json::is_valid;

/// Replaces a secret for which no hook printed a mask.
pub const DEFAULT_MASK: &str = "[REDACTED]";
const MAX_BRACKETED_BYTES: usize = 256;
#[rustfmt::skip]
const BRACKET_PAIRS: [(char, char); 17] = [
    ('[', ']'), ('<', '>'), ('(', ')'), ('{', '}'), ('【', '】'), ('〔', '〕'), ('〖', '〗'), ('「', '」'),
    ('『', '』'), ('《', '》'), ('〈', '〉'), ('（', '）'), ('［', '］'), ('｛', '｝'), ('＜', '＞'), ('«', '»'),
    ('‹', '›'),
];

static KEYWORDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i-u)redacted|masked|hidden").expect("the pattern is valid"));
static RUN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\*{3,}|#{3,}|[xX]{3,}").expect("the pattern is valid"));
/// The rest of `***REDACTED***`, `***REMOVED***` or `***-**-1234` after the first run.
static RUN_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"^(?i-u: ?(?:redacted|masked|hidden)[\w ]{0,32}[*#]{3,}|\w{2,32}[*#]{3,}|(?:[-./ ](?:\*+|#+|x+\b))+)";
    Regex::new(pattern).expect("the pattern is valid")
});
/// The text of a label without its delimiters. The alternatives match `API_KEY_HIDDEN`, `redacted: 2 keys`,
/// `MASKED by policy` and `output redacted`.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"(?i:(?:[a-z0-9]+[-_])*(?:redacted|masked|hidden)(?:[-_][a-z0-9]+)*)$",
        r"(?i:redacted|masked)[-_: ]",
        r"[A-Za-z_ ]*(?:REDACTED|MASKED|HIDDEN)(?:$|[-_: ])",
        r"(?i:[a-z ]+ (?:redacted|masked))$",
    ];
    Regex::new(&format!("(?-u)^(?:{})", alternatives.join("|"))).expect("the pattern is valid")
});

/// The byte range of a mask.
pub type Mask = Range<usize>;

/// True if the text of a mask is a run such as `***`, and false if it is bracketed.
pub fn is_run(mask_text: &str) -> bool {
    mask_text.starts_with(['*', '#', 'x', 'X'])
}

pub fn has_keyword(mask_text: &str) -> bool {
    KEYWORDS.is_match(mask_text)
}

/// True for `[REDACTED]` or `***MASKED***`. False for a run, for an annotation such as `(2 warnings hidden)`, and for
/// data such as `{ hidden: false }` or `['hidden.py']`.
pub fn is_label(mask_text: &str) -> bool {
    if mask_text.starts_with('{') && mask_text.contains(':') {
        return false;
    }
    let is_delimiter = |character: char| {
        "*# ".contains(character) || BRACKET_PAIRS.iter().any(|pair| pair.0 == character || pair.1 == character)
    };
    LABEL.is_match(mask_text.trim_matches(is_delimiter))
}

/// True if all of `text` is one mask. False for a text such as `(hidden-42)`, which may be a secret.
pub fn is_mask(text: &str) -> bool {
    !text.contains(char::is_numeric) && extend_masks(text, &find_masks(text, "")).first() == Some(&(0..text.len()))
}

/// Returns the sorted, disjoint masks of `text`.
///
/// Brackets that hold both a keyword and a run are ambiguous. `<input type=hidden value=***>` has the mask `***` if
/// `output` has the keyword, and `[***REDACTED***]` is one mask if it does not.
pub fn find_masks(text: &str, output: &str) -> Vec<Mask> {
    let mut bracketed_masks = find_bracketed_masks(text);
    let mut output_keywords: Option<HashSet<&str>> = None;
    bracketed_masks.retain(|mask| {
        let mask_text = &text[mask.clone()];
        if !RUN.is_match(mask_text) {
            return true;
        }
        let output_keywords = output_keywords.get_or_insert_with(|| find_keywords(output).collect());
        find_keywords(mask_text).any(|keyword| !output_keywords.contains(keyword))
    });
    let mut bracketed_masks = bracketed_masks.into_iter().peekable();
    let mut masks: Vec<Mask> = Vec::new();
    for run in RUN.find_iter(text) {
        while let Some(mask) = bracketed_masks.next_if(|mask| mask.start < run.start()) {
            masks.push(mask);
        }
        if masks.last().is_none_or(|previous| previous.end <= run.start()) {
            masks.push(run.range());
        }
    }
    masks.extend(bracketed_masks);
    masks
}

fn find_keywords(text: &str) -> impl Iterator<Item = &str> {
    KEYWORDS.find_iter(text).map(|keyword| &text[keyword.range()])
}

/// Returns the innermost pair of brackets, on one line, around each keyword.
fn find_bracketed_masks(text: &str) -> Vec<Mask> {
    let mut masks = Vec::new();
    let mut keywords = KEYWORDS.find_iter(text).map(|keyword| keyword.start()).peekable();
    if keywords.peek().is_none() {
        return masks;
    }
    let mut open_offsets = [const { VecDeque::new() }; BRACKET_PAIRS.len()];
    let (mut offset, mut keyword_start, mut min_start) = (0, 0, 0);
    while let Some(unit) = decode_unit(text, offset) {
        offset = unit.range.end;
        if unit.character.is_ascii_alphanumeric() || unit.character == ' ' {
            continue;
        }
        while let Some(next_start) = keywords.next_if(|next_start| *next_start < unit.range.start) {
            keyword_start = next_start;
        }
        if unit.range.start > keyword_start + MAX_BRACKETED_BYTES {
            // No mask can contain the last keyword, so the scan resumes near the next one.
            let Some(next_start) = keywords.peek() else { break };
            offset = offset.max(text.floor_char_boundary(next_start.saturating_sub(MAX_BRACKETED_BYTES)));
        }

        if unit.character == '\n' {
            min_start = unit.range.end;
        }
        let pair_index = BRACKET_PAIRS.iter().position(|pair| pair.0 == unit.character || pair.1 == unit.character);
        let Some(pair_index) = pair_index else { continue };
        let offsets = &mut open_offsets[pair_index];
        if unit.character == BRACKET_PAIRS[pair_index].0 {
            if offsets.len() == MAX_BRACKETED_BYTES {
                offsets.pop_front();
            }
            offsets.push_back(unit.range.start);
        } else if let Some(start) = offsets.pop_back()
            && (min_start..keyword_start).contains(&start)
            && unit.range.end - start <= MAX_BRACKETED_BYTES
        {
            masks.push(start..unit.range.end);
            min_start = unit.range.end;
        }
    }
    masks
}

/// Returns `masks` extended to compound masks, such as `[[REDACTED]]`, `[***]`, `***REDACTED***` and `***-**-****`.
pub fn extend_masks(text: &str, masks: &[Mask]) -> Vec<Mask> {
    let mut extended_masks: Vec<Mask> = Vec::with_capacity(masks.len());
    for mask in masks {
        let previous_end = extended_masks.last().map_or(0, |previous| previous.end);
        if mask.start < previous_end {
            continue;
        }
        let mut mask = mask.clone();
        if is_run(&text[mask.clone()]) {
            mask.end += RUN_SUFFIX.find(&text[mask.end..]).map_or(0, |suffix| suffix.end());
            let (before, after) = (&text[previous_end..mask.start], &text[mask.end..]);
            let brackets = BRACKET_PAIRS.iter().find(|pair| before.ends_with(pair.0) && after.starts_with(pair.1));
            if let Some((open, close)) = brackets {
                mask = mask.start - open.len_utf8()..mask.end + close.len_utf8();
            }
        } else if let Some(&(open, close)) = BRACKET_PAIRS.iter().find(|pair| text[mask.start..].starts_with(pair.0)) {
            while text[previous_end..mask.start].ends_with(open) && text[mask.end..].starts_with(close) {
                mask = mask.start - open.len_utf8()..mask.end + close.len_utf8();
            }
        }
        extended_masks.push(mask);
    }
    extended_masks
}

/// Returns a key that is equal for two masks that differ only in escapes, white space or inner punctuation.
pub fn compute_mask_key(mask_text: &str) -> String {
    let characters = decode_units(mask_text).map(|unit| unit.character).enumerate();
    let is_retained = |index, character: char| index == 0 || character.is_alphanumeric() || "*#".contains(character);
    characters.filter_map(|(index, character)| is_retained(index, character).then_some(character)).collect()
}

/// Returns the elements of `masks` that occur nowhere in `output`.
pub fn select_new_masks(stdout: &str, masks: &[Mask], output: &str) -> Vec<Mask> {
    let output_masks: HashSet<&str> = find_masks(output, output).into_iter().map(|mask| &output[mask]).collect();
    let keys: HashSet<String> = output_masks.into_iter().map(compute_mask_key).collect();
    let is_new = |mask: &&Mask| keys.is_empty() || !keys.contains(&compute_mask_key(&stdout[mask.start..mask.end]));
    masks.iter().filter(is_new).cloned().collect()
}

/// True if `stdout` has a mask that cannot be text of `output`. `new_masks` is the result of `select_new_masks`.
pub fn has_added_masks(stdout: &str, masks: &[Mask], new_masks: &[Mask], output: &str) -> bool {
    let is_run_or_label = |mask: &Mask| is_run(&stdout[mask.clone()]) || is_label(&stdout[mask.clone()]);
    if new_masks.iter().any(is_run_or_label) {
        return true;
    }
    // Other brackets around a keyword may be data of `output` in another syntax, so only the counts are compared.
    let has_more_matches = |pattern: &Regex| pattern.find_iter(stdout).count() > pattern.find_iter(output).count();
    let has_non_json_mask = masks.iter().any(|mask| !is_valid(&stdout[mask.clone()]));
    has_non_json_mask && (has_more_matches(&RUN) || has_more_matches(&KEYWORDS))
}
