//! Formatting for messages and records.

const MAX_RECORDED_CHARACTERS: usize = 256;

/// Formats `count` with `noun` in the singular or plural.
pub fn format_count(count: usize, noun: &str) -> String {
    let suffix = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{suffix}")
}

/// Truncates `text` to the length that a record stores.
pub fn truncate_text(text: &str) -> &str {
    if text.len() <= MAX_RECORDED_CHARACTERS {
        return text;
    }
    match text.char_indices().nth(MAX_RECORDED_CHARACTERS) {
        Some((end, _)) => &text[..end],
        None => text,
    }
}
