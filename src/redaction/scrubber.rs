//! Removes known secrets, and long enough parts of them, from any text.
//!
//! Both sides are compared without white space, quotes and escapes, which covers the JSON and shell encodings.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use foldhash::HashMap;

use super::escape::{Unit, decode_units, split_units};
use super::json_tokens::{TokenKind, scan_tokens};
use super::mask::DEFAULT_MASK;
use super::normalization::{Form, trim_text};
use super::replacement::Splicer;
use crate::json::{is_valid, serialize_value};

/// Text that has this many consecutive bytes of a secret is scrubbed.
const WINDOW_BYTES: usize = 12;
/// Every window this close to an end of a secret is indexed. Only every `WINDOW_BYTES`th one is in the middle.
const DENSE_BYTES: usize = 64;
/// The minimum length of an alphabetic word of a secret that is scrubbed separately. A shorter alphabetic secret
/// matches only as a whole word.
const MIN_ALPHABETIC_BYTES: usize = 8;
/// Replaces `MIN_ALPHABETIC_BYTES` for a word or secret that has a non-alphabetic character.
const MIN_MIXED_BYTES: usize = 6;
/// A shorter JSON number, such as an exit code, is not scrubbed.
const MIN_NUMBER_BYTES: usize = 4;
/// Separates secrets in `SecretScrubber::contents`. It does not occur in UTF-8.
const SEPARATOR: u8 = 0xff;

type Window = [u8; WINDOW_BYTES];

#[derive(Clone, Copy, Default)]
struct ShortSecret {
    matches_inside_words: bool,
    has_gaps: bool,
}

#[derive(Clone, Default)]
pub struct SecretScrubber {
    /// The normalized secrets that are at least as long as a window.
    contents: Vec<u8>,
    /// An offset in `contents` at which each indexed window occurs.
    windows: HashMap<Window, u32>,
    /// The shorter secrets and words, padded with zeros.
    short_secrets: HashMap<Window, ShortSecret>,
    /// For each first byte, a bit set of the lengths in `short_secrets`. Empty if `short_secrets` is.
    short_lengths: Vec<u16>,
}

impl fmt::Debug for SecretScrubber {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("SecretScrubber").finish_non_exhaustive()
    }
}

impl SecretScrubber {
    pub fn is_empty(&self) -> bool {
        self.windows.is_empty() && self.short_secrets.is_empty()
    }

    pub fn add_secrets(&mut self, secrets: &[String]) {
        for secret in secrets {
            self.add_secret(secret);
        }
    }

    fn add_secret(&mut self, secret: &str) {
        let content = normalize_secret(secret);
        if content.len() < WINDOW_BYTES {
            self.add_short_secret(&content, trim_text(secret).len() != content.len(), has_minimum_length(&content));
        } else {
            self.add_windows(&content);
        }
        for word in secret.split(|character: char| character.is_whitespace() || "\"'=:,;@".contains(character)) {
            let word_content = normalize_secret(word);
            if word.len() == secret.len() || !has_minimum_length(&word_content) {
                continue;
            }
            if word_content.len() < WINDOW_BYTES {
                self.add_short_secret(&word_content, word.len() != word_content.len(), false);
            } else if word_content.len() < 2 * WINDOW_BYTES {
                // A longer word contains an indexed window of the secret.
                self.add_windows(&word_content);
            }
        }
    }

    fn add_short_secret(&mut self, content: &[u8], has_gaps: bool, matches_inside_words: bool) {
        let Some(&first_byte) = content.first() else { return };
        self.short_lengths.resize(256, 0);
        self.short_lengths[usize::from(first_byte)] |= 1 << content.len();
        let secret = self.short_secrets.entry(pad_window(content)).or_default();
        secret.has_gaps |= has_gaps;
        secret.matches_inside_words |= matches_inside_words;
    }

    fn add_windows(&mut self, content: &[u8]) {
        let window_count = self.windows.len();
        for (offset, window) in content.array_windows::<WINDOW_BYTES>().enumerate() {
            if offset % WINDOW_BYTES == 0 || offset < DENSE_BYTES || content.len() - offset <= DENSE_BYTES {
                self.windows.entry(*window).or_insert((self.contents.len() + offset) as u32);
            }
        }
        if self.windows.len() > window_count {
            self.contents.extend(content);
            self.contents.push(SEPARATOR);
        }
    }

    /// Replaces each secret in `text` by `[REDACTED]`.
    pub fn scrub_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.is_empty() {
            return text.into();
        }
        let mut ranges = self.find_secrets(text, decode_units);
        if text.contains('\\') {
            // In `DOMAIN\token`, the first character of the secret is not part of an escape.
            ranges.extend(self.find_secrets(text, split_units));
            ranges.sort_by_key(|range| range.start);
        }
        let mut splicer = Splicer::new(text);
        let mut ranges = ranges.into_iter().peekable();
        while let Some(mut range) = ranges.next() {
            while let Some(next) = ranges.next_if(|next| next.start <= range.end) {
                range.end = range.end.max(next.end);
            }
            splicer.replace_range(range, DEFAULT_MASK);
        }
        splicer.into_text()
    }

    /// Scrubs the strings, keys and numbers of `json`, which stays valid. Invalid JSON is scrubbed as text.
    pub fn scrub_json<'a>(&self, json: &'a str) -> Cow<'a, str> {
        if self.is_empty() || !is_valid(trim_text(json)) {
            return self.scrub_text(json);
        }
        let mut splicer = Splicer::new(json);
        for token in scan_tokens(json) {
            let content = token.decode_content(json);
            let is_exempt = match token.kind {
                // A secret such as `text` must not rename a field.
                TokenKind::Key => {
                    content.len() < WINDOW_BYTES
                        && content.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
                }
                TokenKind::Number => content.len() < MIN_NUMBER_BYTES,
                TokenKind::Keyword => true,
                TokenKind::String => false,
            };
            if !is_exempt && let Cow::Owned(scrubbed) = self.scrub_text(&content) {
                splicer.replace_range(token.range, &serialize_value(&scrubbed));
            }
        }
        splicer.into_text()
    }

    /// Returns the ranges of `text` that are secrets when `read_units` decodes it, sorted by their start.
    fn find_secrets<'a, I: Iterator<Item = Unit>>(
        &self,
        text: &'a str,
        read_units: fn(&'a str) -> I,
    ) -> Vec<Range<usize>> {
        let mut content = Vec::with_capacity(text.len());
        let mut has_gap_before = Vec::with_capacity(text.len());
        let mut is_after_gap = false;
        for unit in read_units(text) {
            if is_compared(unit.character) {
                content.extend_from_slice(unit.character.encode_utf8(&mut [0; 4]).as_bytes());
                has_gap_before.push(is_after_gap);
                has_gap_before.resize(content.len(), false);
            }
            is_after_gap = !is_compared(unit.character);
        }
        let mut ranges = self.match_windows(&content);
        ranges.extend(self.match_short_secrets(&content, &has_gap_before));
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, previous| {
            let is_overlapping = next.start < previous.end;
            if is_overlapping {
                previous.end = previous.end.max(next.end);
            }
            is_overlapping
        });

        let (mut start_index, mut end_index, mut content_end) = (0, 0, 0);
        let mut units = read_units(text).filter(|unit| is_compared(unit.character));
        while end_index < ranges.len()
            && let Some(unit) = units.next()
        {
            content_end += unit.character.len_utf8();
            while let Some(range) = ranges.get_mut(start_index).filter(|range| range.start < content_end) {
                range.start = unit.range.start;
                start_index += 1;
            }
            while let Some(range) = ranges.get_mut(end_index).filter(|range| range.end <= content_end) {
                range.end = unit.range.end;
                end_index += 1;
            }
        }
        ranges
    }

    /// Extends each indexed window of `content` in both directions, as far as `content` equals the secret.
    fn match_windows(&self, content: &[u8]) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        let mut offset = 0;
        while let Some(window) = content[offset..].first_chunk::<WINDOW_BYTES>() {
            let Some(&secret_offset) = self.windows.get(window) else {
                offset += 1;
                continue;
            };
            let (secret_before, secret_after) = self.contents.split_at(secret_offset as usize);
            let previous_end = ranges.last().map_or(0, |previous| previous.end).min(offset);
            let pairs_before = content[previous_end..offset].iter().rev().zip(secret_before.iter().rev());
            let mut start = offset - pairs_before.take_while(|(left, right)| left == right).count();
            let end =
                offset + content[offset..].iter().zip(secret_after).take_while(|(left, right)| left == right).count();
            if let Some(previous) = ranges.pop_if(|previous| start < previous.end) {
                start = previous.start;
            }
            ranges.push(start..end);
            offset = (end + 1).saturating_sub(WINDOW_BYTES).max(offset + 1);
        }
        ranges
    }

    fn match_short_secrets(&self, content: &[u8], has_gap_before: &[bool]) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        if self.short_secrets.is_empty() {
            return ranges;
        }
        let is_gap = |offset: usize| offset == 0 || offset == content.len() || has_gap_before[offset];
        let is_boundary =
            |offset| is_gap(offset) || !content[offset - 1..=offset].iter().all(u8::is_ascii_alphanumeric);
        for (start, first_byte) in content.iter().enumerate() {
            let mut lengths = self.short_lengths[usize::from(*first_byte)];
            while let Some(length) = lengths.checked_ilog2() {
                lengths ^= 1 << length;
                let end = start + length as usize;
                let Some(candidate) = content.get(start..end) else { continue };
                let Some(secret) = self.short_secrets.get(&pad_window(candidate)) else { continue };
                let is_word = if candidate.iter().all(u8::is_ascii_punctuation) {
                    is_gap(start) && is_gap(end)
                } else {
                    is_boundary(start) && is_boundary(end)
                };
                let has_gaps = has_gap_before[start + 1..end].contains(&true);
                if (is_word || secret.matches_inside_words) && (secret.has_gaps || !has_gaps) {
                    match ranges.last_mut() {
                        Some(previous) if start < previous.end => previous.end = previous.end.max(end),
                        _ => ranges.push(start..end),
                    }
                    break;
                }
            }
        }
        ranges
    }
}

fn is_compared(character: char) -> bool {
    character != '\'' && Form::Stripped.is_significant(character)
}

fn normalize_secret(secret: &str) -> Vec<u8> {
    let characters = decode_units(secret).map(|unit| unit.character).filter(|character| is_compared(*character));
    characters.collect::<String>().into_bytes()
}

fn has_minimum_length(content: &[u8]) -> bool {
    let is_alphabetic = content.iter().all(u8::is_ascii_alphabetic);
    let min_bytes = if is_alphabetic { MIN_ALPHABETIC_BYTES } else { MIN_MIXED_BYTES };
    content.len() >= min_bytes
}

fn pad_window(content: &[u8]) -> Window {
    let mut window = [0; WINDOW_BYTES];
    window[..content.len()].copy_from_slice(content);
    window
}
