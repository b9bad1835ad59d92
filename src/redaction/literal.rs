//! Detects the mask literals in a hook's command or script, which identify the hook as a filter.

use std::sync::LazyLock;

use regex::Regex;

use super::mask::{find_masks, is_run};

/// The number of bytes of a call's or substitution's arguments that are searched for a replacement.
const MAX_ARGUMENT_BYTES: usize = 400;
const RUN: &str = r"(?:(?:\\?\*){3}|#{3}|[xX]{3})";

fn compile_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The start of an upper-case mask, whose end may be concatenated or templated.
static MASK_PREFIX: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r#"\[REDACTED|["'`][\[<](?:REDACTED|MASKED|HIDDEN)"#));
static SUBSTITUTION_PROGRAM: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"(?-u:\b)(?:g?sed|perl)(?-u:\b)|=~"));
/// The start of `s/pattern/replacement/` with any common delimiter.
static SUBSTITUTION_START: LazyLock<Regex> = LazyLock::new(|| compile_regex(r#"(?:^|[ \t\n"';{/0-9])s[/|#,:@!%~{]"#));
/// A run, or Perl's repetition `"*" x length`.
static RUN_IN_REPLACEMENT: LazyLock<Regex> = LazyLock::new(|| compile_regex(&format!(r#"{RUN}|["']\*\\?["'] *x"#)));
static REPLACE_CALL: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"(?i-u)(?:replace(?:_?all)?(?:string)?|\b(?:g|gen)?subn?!?)\("));
/// A quoted argument that has a run, or a repeated `*`. The group is the text of the former.
static QUOTED_REPLACEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = format!(r#"[rf]?\\?["'`]([^"'`\n]*{RUN}[^"'`\n]*)["'`]"#);
    compile_regex(&format!(r#"(?:[,;+:]|=>|return)\s*(?:{quoted}|["'`]\*["'`]\s*(?:\.repeat|\*))"#))
});
/// Bash's `${name//pattern/***}`, PowerShell's `-replace 'pattern', '***'`, and a field assignment `.key = "***"`.
static REPLACE_OPERATOR: LazyLock<Regex> = LazyLock::new(|| {
    let substitution = format!(r#"\$\{{[A-Za-z0-9_]+/[^}}\n]+/["']?{RUN}|-c?replace +[^\n]+, *["'][^"'\n]*{RUN}"#);
    compile_regex(&format!(r#"{substitution}|(?:\.[A-Za-z0-9_]+|\]) *\|?= *\\?["']\*{{3,}}\\?["']"#))
});

/// True if `source` has a bracketed mask literal, or a substitution whose replacement is a run such as `***`.
pub fn contains_mask_literal(source: &str) -> bool {
    let unescaped = source.replace('\\', "");
    let masks = find_masks(&unescaped, "");
    let has_bracketed_literal = || {
        let (mut offset, mut open_quote) = (0, None);
        for mask in masks.iter().filter(|mask| !is_run(&unescaped[mask.start..])) {
            open_quote = unescaped[offset..mask.start].chars().fold(open_quote, update_open_quote);
            offset = mask.start;
            let (before, after) = (&unescaped[..mask.start], &unescaped[mask.end..]);
            if is_string_literal(before, &unescaped[mask.clone()], after, open_quote) {
                return true;
            }
        }
        false
    };
    let may_have_run = || masks.iter().any(|mask| is_run(&unescaped[mask.start..])) || source.contains('*');
    unescaped.contains(['[', '<']) && MASK_PREFIX.is_match(&unescaped)
        || has_bracketed_literal()
        || may_have_run()
            && (has_run_substitution(source) || has_run_argument(source) || REPLACE_OPERATOR.is_match(source))
}

fn update_open_quote(open_quote: Option<char>, character: char) -> Option<char> {
    match (open_quote, character) {
        (None, '"' | '\'' | '`') => Some(character),
        (Some(quote), _) if character != quote && character != '\n' => open_quote,
        _ => None,
    }
}

/// Distinguishes a mask from an index, a call, a pattern, a tag or an annotation that has the same keyword.
fn is_string_literal(before: &str, mask_text: &str, after: &str, open_quote: Option<char>) -> bool {
    let mut characters = mask_text.chars();
    let Some(opening) = characters.next() else { return false };
    characters.next_back();
    let label = characters.as_str().to_ascii_lowercase();
    if !opening.is_ascii() {
        return !label.contains(['，', '。']) && (open_quote.is_some() || after.starts_with(['/', '|']));
    }
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let (before, after) = (before.trim_end_matches(opening), after.trim_start_matches([']', '>', '}']));
    let without_digits = before.trim_end_matches(|character: char| character.is_ascii_digit());
    let is_after_backreference = without_digits.len() < before.len() && !without_digits.ends_with(is_word);
    let is_after_operand = before.ends_with(is_word) || before.ends_with([')', ']', '.', '$']);
    let is_code = !is_after_backreference && is_after_operand;
    let words: Vec<&str> =
        label.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_keyword = |word: &&str| matches!(*word, "redacted" | "masked" | "hidden");
    if is_code
        || label.starts_with([' ', '.'])
        || label.contains([',', ';', '=', '"', '\''])
        || !words.iter().any(is_keyword)
    {
        return false;
    }
    let is_delimited = (is_after_backreference || before.ends_with(['"', '\'', '`', '/', '|', '#', '=']))
        && after.starts_with(['"', '\'', '`', '/', '|', '#']);
    match opening {
        '{' => is_delimited && words.len() == 1 && !before.ends_with("f\"") && !before.ends_with("f'"),
        '(' => is_delimited && (words.len() == 1 || words.contains(&"redacted")),
        _ => {
            let is_annotation =
                words.len() > 1 && label.contains(' ') && label.contains("hidden") && !is_keyword(&words[0]);
            let is_echoed = before.ends_with("echo ");
            !is_annotation && (is_delimited || is_echoed || open_quote.is_some() || after.starts_with('/'))
        }
    }
}

/// False for a replacement that adds a heading or a prefix to the matched text.
fn is_masking_replacement(replacement: &str) -> bool {
    let is_heading = replacement.starts_with('#') && replacement.trim_start_matches('#').starts_with(' ');
    RUN_IN_REPLACEMENT.is_match(replacement) && !is_heading && !replacement.contains('&')
}

fn has_run_substitution(source: &str) -> bool {
    SUBSTITUTION_PROGRAM.is_match(source)
        && SUBSTITUTION_START.find_iter(source).any(|start| {
            let text = &source[start.end()..source.floor_char_boundary(start.end() + MAX_ARGUMENT_BYTES)];
            let delimiter = match source.as_bytes()[start.end() - 1] {
                b'{' => b'}',
                delimiter => delimiter,
            };
            let Some((pattern, rest)) = split_at_delimiter(text, delimiter, true) else { return false };
            let Some((replacement, _)) = split_at_delimiter(rest, delimiter, false) else { return false };
            !matches!(pattern, "^" | "$") && is_masking_replacement(replacement)
        })
}

/// Splits the first line of `text` at an unescaped `delimiter`. If `is_pattern`, a delimiter inside `[...]` or
/// `{...}` is skipped.
fn split_at_delimiter(text: &str, delimiter: u8, is_pattern: bool) -> Option<(&str, &str)> {
    let mut closing_bracket = None;
    let mut bytes = text.bytes().enumerate().take_while(|(_, byte)| *byte != b'\n');
    while let Some((offset, byte)) = bytes.next() {
        match byte {
            _ if closing_bracket.is_some() => closing_bracket = closing_bracket.filter(|bracket| *bracket != byte),
            b'\\' => {
                bytes.next();
            }
            b'[' if is_pattern => closing_bracket = Some(b']'),
            b'{' if is_pattern => closing_bracket = Some(b'}'),
            _ if byte == delimiter => return Some((&text[..offset], &text[offset + 1..])),
            _ => {}
        }
    }
    None
}

fn has_run_argument(source: &str) -> bool {
    REPLACE_CALL.find_iter(source).any(|call| {
        let arguments = extract_arguments(&source[call.end()..]);
        // The replacement is the first argument of Python's `pattern.sub`.
        let is_method = source[..call.start()].ends_with('.') && !source[..call.start()].ends_with("re.");
        let separator = if is_method && call.as_str().starts_with("sub") { "," } else { "" };
        QUOTED_REPLACEMENT
            .captures_iter(&format!("{separator}{arguments}"))
            .any(|captures| captures.get(1).is_none_or(|text| is_masking_replacement(text.as_str())))
    })
}

/// Returns `text` up to the parenthesis that closes the call whose arguments start `text`.
fn extract_arguments(text: &str) -> &str {
    let text = &text[..text.floor_char_boundary(MAX_ARGUMENT_BYTES)];
    let mut depth = 0_usize;
    let mut bytes = text.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match byte {
            b'\\' => {
                bytes.next();
            }
            b'(' => depth += 1,
            b')' if depth == 0 => return &text[..offset],
            b')' => depth -= 1,
            _ => {}
        }
    }
    text
}
