//! Decides which tool names, or other match targets, a hook applies to.

use std::sync::Arc;

use fancy_regex::{Regex, RegexBuilder};
use wildmatch::WildMatch;

use crate::text::case::{join_words, matches_identifier, to_camel_case};

const MAX_BACKTRACKING_STEPS: usize = 100_000;

#[derive(Debug, thiserror::Error)]
#[error("invalid regex: {0}")]
pub struct RegexError(Box<fancy_regex::Error>);

#[derive(Clone, Default, Debug)]
pub struct Matcher {
    /// The text in the config.
    pub source: Option<String>,
    pattern: Pattern,
}

#[derive(Clone, Default, Debug)]
enum Pattern {
    #[default]
    Any,
    Names(Arc<[String]>),
    Globs(Arc<[WildMatch]>),
    Regex(Arc<Regex>),
    /// The globs for the tools that permission rules name. The dialect tests the rules' input patterns.
    RuleTools(Arc<[WildMatch]>),
}

impl Matcher {
    /// `source` holds names or globs, separated by `|`.
    pub fn from_globs(source: &str) -> Self {
        if source.trim().is_empty() {
            return Matcher::new(source, Pattern::Any);
        }
        Matcher::new(source, Pattern::Globs(source.split('|').map(|glob| WildMatch::new(glob.trim())).collect()))
    }

    /// The regex is not anchored.
    pub fn from_regex(source: &str) -> Result<Self, RegexError> {
        match RegexBuilder::new(source).backtrack_limit(MAX_BACKTRACKING_STEPS).build() {
            Ok(regex) => Ok(Matcher::new(source, Pattern::Regex(Arc::new(regex)))),
            Err(error) => Err(RegexError(Box::new(error))),
        }
    }

    /// `source` holds exact names separated by `|` or `,`. With any other punctuation, it is a regex.
    pub fn from_names_or_regex(source: &str) -> Result<Self, RegexError> {
        if matches!(source.trim(), "" | "*" | ".*") {
            return Ok(Matcher::new(source, Pattern::Any));
        }
        if source.chars().all(|character| character.is_ascii_alphanumeric() || "_- ,|".contains(character)) {
            let names = source.split(['|', ',']).map(|name| name.trim().to_owned());
            return Ok(Matcher::new(source, Pattern::Names(names.collect())));
        }
        Matcher::from_regex(source)
    }

    /// `source` holds permission rules, which apply to the tools that `tool_globs` match.
    pub fn from_rule_tools(source: &str, tool_globs: &[String]) -> Self {
        Matcher::new(source, Pattern::RuleTools(tool_globs.iter().map(|glob| WildMatch::new(glob)).collect()))
    }

    fn new(source: &str, pattern: Pattern) -> Self {
        Matcher { source: Some(source.to_owned()), pattern }
    }

    /// A regex that exceeds the backtracking limit matches, since skipping a guard is worse than running it.
    pub fn matches(&self, target: &str) -> bool {
        match &self.pattern {
            Pattern::Any => true,
            Pattern::Names(names) => names.iter().any(|name| name == target),
            Pattern::Globs(globs) | Pattern::RuleTools(globs) => globs.iter().any(|glob| glob.matches(target)),
            Pattern::Regex(regex) => regex.is_match(target).unwrap_or(true),
        }
    }

    /// Tests a tool's name in any case convention. Every pattern other than globs also tests `canonical_name`.
    pub fn matches_tool(&self, host_name: &str, canonical_name: &str) -> bool {
        let tool_names = [host_name, canonical_name];
        match &self.pattern {
            Pattern::Any => true,
            Pattern::Names(names) => {
                names.iter().any(|name| tool_names.iter().any(|tool_name| matches_identifier(name, tool_name)))
            }
            Pattern::Globs(globs) => globs.iter().any(|glob| matches_tool_glob(glob, host_name)),
            Pattern::RuleTools(globs) => {
                globs.iter().any(|glob| tool_names.iter().any(|tool_name| matches_tool_glob(glob, tool_name)))
            }
            Pattern::Regex(_) => self.matches(canonical_name) || self.matches_tool_alias(host_name, canonical_name),
        }
    }

    /// For a regex that does not match `canonical_name`. If a negation is what rejects that name, as in `^(?!Bash$)`,
    /// another spelling counts only if it matches without a negation.
    fn matches_tool_alias(&self, host_name: &str, canonical_name: &str) -> bool {
        let mut aliases = [list_spellings(host_name), list_spellings(canonical_name)].concat();
        aliases.retain(|alias| self.matches(alias));
        if aliases.is_empty() {
            return false;
        }
        let is_excluded = self.replace_negations("(?=|", r"[\s\S").is_some_and(|regex| regex.matches(canonical_name));
        !is_excluded
            || self
                .replace_negations("(?!|", r"[^\s\S")
                .is_none_or(|regex| aliases.iter().any(|alias| regex.matches(alias)))
    }

    /// Replaces the opening of each negative lookaround and negated class, to make it always or never match. Returns
    /// `None` if the regex has no negation, or if the result is invalid.
    fn replace_negations(&self, lookaround_opening: &str, class_opening: &str) -> Option<Matcher> {
        let source = self.source.as_deref()?;
        let replaced = source.replace("(?<!", "(?!").replace("(?!", lookaround_opening).replace("[^", class_opening);
        if replaced == source { None } else { Matcher::from_regex(&replaced).ok() }
    }

    pub fn is_permission_rule(&self) -> bool {
        matches!(self.pattern, Pattern::RuleTools(_))
    }

    pub fn is_regex(&self) -> bool {
        matches!(self.pattern, Pattern::Regex(_))
    }

    /// Splits `source` at `|` and `,`.
    pub fn list_alternatives(&self) -> impl Iterator<Item = &str> {
        self.source.iter().flat_map(|source| source.split(['|', ','])).map(str::trim)
    }
}

/// Separators stay significant beside a wildcard, so that `write_*` does not match `writer`.
fn matches_tool_glob(glob: &WildMatch, tool_name: &str) -> bool {
    let pattern = glob.pattern();
    matches_identifier(&pattern, tool_name)
        || WildMatch::new_case_insensitive(&pattern).matches(tool_name)
        || WildMatch::new(&join_words(&pattern)).matches(&join_words(tool_name))
}

/// Returns `tool_name` in each case convention. A case-insensitive regex would find `Edit` in `credit`.
fn list_spellings(tool_name: &str) -> Vec<String> {
    // The name of an MCP tool is the same in every agent.
    if tool_name.starts_with("mcp__") {
        return vec![tool_name.to_owned()];
    }
    let snake_case = join_words(tool_name);
    vec![
        tool_name.to_owned(),
        to_camel_case(&snake_case),
        to_camel_case(&format!("_{snake_case}")),
        snake_case.replace('_', "-"),
        snake_case.to_ascii_uppercase(),
        snake_case,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_names_are_exact_and_a_regex_is_unanchored() {
        let matches = |source, tool_name| Matcher::from_names_or_regex(source).unwrap().matches(tool_name);
        assert!(matches("Edit, Write|Read", "Write"));
        assert!(!matches("Edit", "NotebookEdit"));
        assert!(!matches("mcp__memory", "mcp__memory__read"));
        assert!(matches("Edit.*", "NotebookEdit"));
        assert!(!matches("^(?!Read$)", "Read"));
    }

    #[test]
    fn a_glob_matches_a_tool_name_in_any_case_convention() {
        for (source, tool_name, expected) in [
            ("Bash", "bash", true),
            ("WriteFile", "write_file", true),
            ("write_*", "WriteFile", true),
            ("*File", "READ-FILE", true),
            ("write_*", "writer", false),
            ("mcp__a__*", "mcp__ab__c", false),
        ] {
            assert_eq!(Matcher::from_globs(source).matches_tool(tool_name, "Other"), expected, "{source} {tool_name}");
        }
    }

    #[test]
    fn a_regex_matches_any_name_of_a_tool_that_it_does_not_exclude() {
        for (source, host_name, canonical_name, expected) in [
            ("exec|[^a]zzz", "exec", "Bash", true),
            ("^(exec|(?!a)zzz)$", "exec", "Bash", true),
            ("^ex[^a]c$", "exec", "Bash", true),
            ("^exec(?!_safe)", "exec", "Bash", true),
            ("exec|^(?!Bash$)", "exec", "Bash", true),
            ("^(?!Read$|Bash$)", "exec", "Bash", false),
            ("(?<!Bash)$", "exec", "Bash", false),
            ("^[^B]", "exec", "Bash", false),
            ("^Todo(Read|Write)$", "todo_write", "todo_write", true),
            ("Edit.*", "credit", "credit", false),
        ] {
            let matcher = Matcher::from_names_or_regex(source).unwrap();
            assert_eq!(matcher.matches_tool(host_name, canonical_name), expected, "{source}");
        }
    }

    #[test]
    fn a_regex_that_exceeds_the_backtracking_limit_matches() {
        assert!(Matcher::from_regex(r"^(a|aa)+\1(?=b)c").unwrap().matches(&"a".repeat(200)));
    }
}
