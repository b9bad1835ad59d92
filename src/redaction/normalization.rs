//! Normal forms in which a copy is compared with the output.

use std::borrow::Cow;
use std::ops::Range;

use super::escape::{decode_unit, decode_units};

/// A stricter form locates spans more precisely, and a looser one accepts more copy styles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Exact,
    /// Escapes are decoded, JSON layout is removed, and any other run of white space is one space.
    Collapsed,
    /// Escapes are decoded, and white space and double quotes are removed.
    Stripped,
}

impl Form {
    pub const ALL: [Form; 3] = [Form::Exact, Form::Collapsed, Form::Stripped];

    /// False for a character that a copy may add, drop or change.
    #[inline]
    pub fn is_significant(self, character: char) -> bool {
        match character {
            '"' => self != Form::Stripped,
            '\\' | '\u{feff}' | char::REPLACEMENT_CHARACTER => false,
            '!'..='~' => true,
            _ => !character.is_whitespace() && !character.is_control(),
        }
    }
}

/// True for the characters that are trimmed from a hook's stdout.
pub fn is_trimmed_character(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

pub fn trim_text(text: &str) -> &str {
    text.trim_matches(is_trimmed_character)
}

pub fn normalize_text(text: &str, form: Form) -> Cow<'_, str> {
    if form == Form::Exact {
        return trim_text(text).into();
    }
    let mut normalizer = Normalizer::new(form, text.len());
    normalizer.push_text(text);
    normalizer.text.into()
}

pub struct Normalizer {
    pub text: String,
    form: Form,
    has_pending_space: bool,
    is_space_allowed: bool,
}

impl Normalizer {
    pub fn new(form: Form, capacity: usize) -> Self {
        Normalizer { text: String::with_capacity(capacity), form, has_pending_space: false, is_space_allowed: false }
    }

    pub fn push_text(&mut self, text: &str) {
        if self.form == Form::Exact {
            self.text.push_str(text);
            return;
        }
        let mut offset = 0;
        while let Some(unit) = decode_unit(text, offset) {
            offset = unit.range.end;
            if self.push_character(unit.character) && self.is_space_allowed {
                // Letters and digits change no state after a word character, so they are copied together.
                let length = text[offset..].bytes().take_while(u8::is_ascii_alphanumeric).count();
                self.text.push_str(&text[offset..offset + length]);
                offset += length;
            }
        }
    }

    /// Appends `mask` as one word, and returns its range in `self.text`.
    pub fn push_mask(&mut self, mask: &str) -> Range<usize> {
        self.flush_space();
        let start = self.text.len();
        self.push_text(mask);
        start..self.text.len()
    }

    /// Returns whether `character` is significant.
    #[inline]
    fn push_character(&mut self, character: char) -> bool {
        if !self.form.is_significant(character) {
            self.has_pending_space |= self.form == Form::Collapsed && character.is_whitespace();
            return false;
        }
        self.has_pending_space &= !matches!(character, '}' | ']');
        self.flush_space();
        self.text.push(character);
        self.is_space_allowed = !matches!(character, '{' | '[' | ',' | ':');
        true
    }

    fn flush_space(&mut self) {
        if std::mem::take(&mut self.has_pending_space) && self.is_space_allowed {
            self.text.push(' ');
        }
    }
}

/// Converts sorted, disjoint `ranges` of the normal form to ranges of `text`. Unless `form` is `Exact`, each result
/// includes the insignificant characters on both of its sides.
pub fn denormalize_ranges(text: &str, form: Form, ranges: &mut [Range<usize>]) {
    if form == Form::Exact {
        let offset = text.len() - text.trim_start_matches(is_trimmed_character).len();
        for range in ranges {
            *range = range.start + offset..range.end + offset;
        }
        return;
    }
    let mut normalizer = Normalizer::new(form, text.len());
    let (mut start_index, mut end_index, mut previous_end) = (0, 0, 0);
    for unit in decode_units(text) {
        if !normalizer.push_character(unit.character) {
            continue;
        }
        let normalized_end = normalizer.text.len();
        while let Some(range) = ranges.get_mut(start_index).filter(|range| range.start < normalized_end) {
            range.start = previous_end;
            start_index += 1;
        }
        while let Some(range) = ranges.get_mut(end_index).filter(|range| range.end < normalized_end) {
            range.end = unit.range.start;
            end_index += 1;
        }
        if end_index == ranges.len() {
            return;
        }
        previous_end = unit.range.end;
    }
    for range in &mut ranges[start_index..] {
        range.start = previous_end;
    }
    for range in &mut ranges[end_index..] {
        range.end = text.len();
    }
}
