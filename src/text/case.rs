//! Case conventions of identifiers. `heck` is not used, since it would alter host keys such as `_id`.

/// Returns `identifier` in lower case, without separators.
pub(super) fn normalize_identifier(identifier: &str) -> String {
    String::from_utf8(normalize_bytes(identifier).collect()).expect("only ASCII bytes were changed or removed")
}

fn normalize_bytes(identifier: &str) -> impl Iterator<Item = u8> {
    identifier.bytes().filter(|byte| !matches!(byte, b'_' | b'-')).map(|byte| byte.to_ascii_lowercase())
}

/// Compares identifiers in any case convention: `timeoutMs`, `timeout_ms` and `Timeout-MS` all match.
pub fn matches_identifier(left: &str, right: &str) -> bool {
    normalize_bytes(left).eq(normalize_bytes(right))
}

pub fn to_snake_case(identifier: &str) -> String {
    let mut converted = String::with_capacity(identifier.len() + 4);
    for character in identifier.chars() {
        if character.is_ascii_uppercase() && !converted.is_empty() {
            converted.push('_');
        }
        converted.push(character.to_ascii_lowercase());
    }
    converted
}

/// Converts any case convention to snake_case. Unlike in `to_snake_case`, a run of capitals is one word.
pub fn join_words(identifier: &str) -> String {
    let mut converted = String::with_capacity(identifier.len() + 4);
    let mut is_in_word = false;
    for character in identifier.chars() {
        if is_in_word && character.is_ascii_uppercase() {
            converted.push('_');
        }
        is_in_word = character.is_ascii_lowercase() || character.is_ascii_digit();
        converted.push(if character == '-' { '_' } else { character.to_ascii_lowercase() });
    }
    converted
}

pub fn to_camel_case(identifier: &str) -> String {
    let mut words = identifier.split('_');
    let mut converted = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut characters = word.chars();
        if let Some(initial) = characters.next() {
            converted.push(initial.to_ascii_uppercase());
            converted.extend(characters);
        }
    }
    converted
}

/// Returns the trimmed text after `prefix`, which is compared case-insensitively.
pub fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, remainder) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then(|| remainder.trim())
}
