//! Masks the exact repetitions of masked spans in the rest of the output.

use std::borrow::Cow;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use foldhash::HashSet;

use super::json_tokens::{TokenKind, scan_tokens};
use super::mask::{DEFAULT_MASK, is_mask};
use super::normalization::trim_text;
use super::replacement::{Splicer, is_field_name};
use crate::json::{is_valid, serialize_value};

/// A shorter span is likely to be an ordinary word elsewhere.
const MIN_REPEATED_BYTES: usize = 8;

/// Replaces each of `secrets` in `output` by `[REDACTED]`. A JSON output keeps its structure and field names.
pub fn mask_repetitions(output: &mut String, secrets: &[String]) {
    let mut patterns: HashSet<&str> = secrets.iter().map(|secret| trim_text(secret)).collect();
    patterns.retain(|secret| {
        (MIN_REPEATED_BYTES..=output.len()).contains(&secret.len())
            && !is_mask(secret)
            && !DEFAULT_MASK.contains(secret)
    });
    if patterns.is_empty() {
        return;
    }
    let searcher = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .match_kind(MatchKind::LeftmostLongest)
        .build(patterns)
        .expect("the payload limit is below the limit of 2^31 states");
    let masked = if is_valid(trim_text(output)) { mask_json(output, &searcher) } else { mask_text(output, &searcher) };
    if let Cow::Owned(masked) = masked {
        *output = masked;
    }
}

fn mask_text<'a>(text: &'a str, searcher: &AhoCorasick) -> Cow<'a, str> {
    let mut splicer = Splicer::new(text);
    for repetition in searcher.find_iter(text) {
        splicer.replace_range(repetition.range(), DEFAULT_MASK);
    }
    splicer.into_text()
}

fn mask_json<'a>(json: &'a str, searcher: &AhoCorasick) -> Cow<'a, str> {
    let mut splicer = Splicer::new(json);
    for token in scan_tokens(json) {
        let content = token.decode_content(json);
        let Cow::Owned(masked) = mask_text(&content, searcher) else { continue };
        let is_name = token.kind == TokenKind::Key && !content.contains(char::is_numeric) && is_field_name(&content);
        if !is_name {
            splicer.replace_range(token.range, &serialize_value(&masked));
        }
    }
    splicer.into_text()
}
