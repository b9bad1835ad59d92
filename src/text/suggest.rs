//! Suggestions for misspelled names.

use super::case::normalize_identifier;

const MIN_SIMILARITY: f64 = 0.6;
const MAX_COMPARED_CHARACTERS: usize = 64;

/// Returns the first of the `candidates` that are most similar to `name`, if any is similar enough.
pub fn find_closest_match<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = normalize_identifier(name).chars().take(MAX_COMPARED_CHARACTERS).collect();
    let mut closest_match = None;
    let mut highest_similarity = 0.0;
    for candidate in candidates {
        let normalized = normalize_identifier(candidate);
        let similarity = strsim::normalized_damerau_levenshtein(&name, &normalized);
        if similarity >= MIN_SIMILARITY && similarity > highest_similarity {
            closest_match = Some(candidate);
            highest_similarity = similarity;
        }
    }
    closest_match
}

pub fn format_suggestion(name: &str) -> String {
    format!("did you mean `{name}`?")
}
