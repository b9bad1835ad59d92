//! Detects credentials by their format or by an adjacent label. It uses no entropy heuristic.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

/// A description of each token type, its prefixes, and the pattern that follows the prefix.
const TOKEN_FORMATS: &[(&str, &[&str], &str)] = &[
    ("an API key", &["sk-", "sk_live_", "sk_test_", "rk_live_", "AIza", "hf_", "npm_"], "[A-Za-z0-9_-]{16,}"),
    ("an access token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-"], "[A-Za-z0-9_-]{16,}"),
    ("a Slack token", &["xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-"], "[A-Za-z0-9-]{10,}"),
    ("an AWS access key", &["AKIA", "ASIA"], "[A-Z0-9]{16}"),
    ("a JSON web token", &["eyJ"], r"[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]+"),
    ("a private key", &["-----BEGIN "], "[A-Z ]*PRIVATE KEY"),
];

/// Prefilter literals, and a pattern for lower-case text whose first group is the credential.
const LABELED_FORMATS: &[(&[&str], &str)] = &[
    (&["bearer ", "basic "], r#"(?:bearer|basic) +([^ \t\n"'$\\]{4,})"#),
    (
        &["token", "secret", "passw", "key", "auth", "cookie"],
        concat!(
            r#"(?:token|secret|passw(?:or)?d|key|auth(?:orization)?|cookie)["']? *[=:] *["']?"#,
            r#"(?:(?:bearer|basic|token) +)?([^ \t\n"'$&;\\]{4,})"#,
        ),
    ),
    (&["token", "secret", "passw", "key"], r#"--[a-z-]*(?:token|secret|password|key) +["']?([^ \t\n"'$-][^ \t\n"']+)"#),
    (&[" -u", "--user"], r#" (?:-u|--user) *["']?[^ :"']+:([^ \t\n"'$]+)"#),
    (&["://"], r#"://([^ /@"']+)@"#),
    // The path of a webhook URL is often its only credential.
    (&["://"], r#"https?://[^ /?"']+[/?]([^ \t\n"']{8,})"#),
];

struct Detector {
    /// `None` for a labeled format.
    token_type: Option<&'static str>,
    /// `pattern` can match only text that contains one of these.
    prefilter_literals: &'static [&'static str],
    pattern: String,
    /// Compiled lazily, since most commands contain no prefilter literal.
    regex: OnceLock<Regex>,
}

static DETECTORS: LazyLock<Vec<Detector>> = LazyLock::new(|| {
    let mut detectors = Vec::new();
    for (token_type, prefixes, suffix) in TOKEN_FORMATS {
        let pattern = format!("(?:^|[^A-Za-z0-9])((?:{}){suffix})", prefixes.join("|"));
        detectors.push(Detector::new(Some(token_type), prefixes, pattern));
    }
    for (literals, pattern) in LABELED_FORMATS {
        detectors.push(Detector::new(None, literals, (*pattern).to_owned()));
    }
    detectors
});

impl Detector {
    fn new(token_type: Option<&'static str>, prefilter_literals: &'static [&'static str], pattern: String) -> Self {
        Detector { token_type, prefilter_literals, pattern, regex: OnceLock::new() }
    }

    fn find_spans(&self, text: &str) -> Vec<Range<usize>> {
        if !self.prefilter_literals.iter().any(|literal| text.contains(literal)) {
            return Vec::new();
        }
        let regex = self.regex.get_or_init(|| Regex::new(&self.pattern).expect("the pattern is valid"));
        let credentials = regex.captures_iter(text).filter_map(|captures| captures.get(1));
        let credentials = credentials.filter(|credential| !matches!(credential.as_str(), "bearer" | "basic" | "token"));
        credentials.map(|credential| credential.range()).collect()
    }
}

/// Returns the sorted, disjoint byte ranges of the credentials in `text`.
pub fn find_secret_spans(text: &str) -> Vec<Range<usize>> {
    let lowercase_text = text.to_ascii_lowercase();
    let mut spans = Vec::new();
    for detector in DETECTORS.iter() {
        let searched_text = if detector.token_type.is_some() { text } else { &lowercase_text };
        spans.extend(detector.find_spans(searched_text));
    }
    spans.sort_by_key(|span| span.start);

    let mut merged_spans: Vec<Range<usize>> = Vec::new();
    for span in spans {
        match merged_spans.last_mut() {
            Some(previous) if span.start < previous.end => previous.end = previous.end.max(span.end),
            _ => merged_spans.push(span),
        }
    }
    merged_spans
}

pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    replace_with_asterisks(text, |_| 3)
}

/// Preserves every byte offset, for text that a diagnostic span refers to.
pub fn mask_secrets_preserving_offsets(text: &str) -> Cow<'_, str> {
    replace_with_asterisks(text, ExactSizeIterator::len)
}

fn replace_with_asterisks(text: &str, get_mask_length: impl Fn(&Range<usize>) -> usize) -> Cow<'_, str> {
    let spans = find_secret_spans(text);
    if spans.is_empty() {
        return text.into();
    }
    let mut masked = String::new();
    let mut offset = 0;
    for span in spans {
        masked.push_str(&text[offset..span.start]);
        masked.push_str(&"*".repeat(get_mask_length(&span)));
        offset = span.end;
    }
    masked.push_str(&text[offset..]);
    masked.into()
}

/// Returns the token types found in `prose`. Labeled formats are ignored, since prose often contains `key:`.
pub fn find_token_types(prose: &str) -> Vec<&'static str> {
    let mut token_types = Vec::new();
    for detector in DETECTORS.iter() {
        if let Some(token_type) = detector.token_type
            && !detector.find_spans(prose).is_empty()
        {
            token_types.push(token_type);
        }
    }
    token_types
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_credentials_in_commands() {
        for (command, expected) in [
            ("curl -H 'Authorization: Bearer abc123' x", "curl -H 'Authorization: Bearer ***' x"),
            ("API_TOKEN=hunter2 ./notify", "API_TOKEN=*** ./notify"),
            ("notify --api-key hunter2", "notify --api-key ***"),
            (
                "curl -u me:hunter2 https://me:pw@example.com/services/T0/B0",
                "curl -u me:*** https://***@example.com/***",
            ),
            ("post ghp_0123456789abcdefghij", "post ***"),
        ] {
            assert_eq!(mask_secrets(command), expected);
        }
    }

    #[test]
    fn does_not_change_commands_without_credentials() {
        for command in ["node ./filter-secrets.mjs", "TOKEN=$TOKEN ./task-runner-for-the-project.sh", "exit 2"] {
            assert_eq!(mask_secrets(command), command);
        }
    }
}
