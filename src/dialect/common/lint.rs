//! The lint rules and help texts that several dialects share.

use crate::model::HookDefinition;
use crate::syntax::Finding;

/// Returns the matcher's source text, unless it is trivial or a permission rule, or the event ignores matchers.
pub fn get_effective_matcher_source(definition: &HookDefinition) -> Option<&str> {
    definition.event.get_match_field()?;
    definition
        .matcher
        .source
        .as_deref()
        .filter(|source| !matches!(source.trim(), "" | "*") && !definition.matcher.is_permission_rule())
}

/// Finds regex syntax in a matcher that is parsed as globs.
pub fn lint_glob_matcher(definition: &HookDefinition) -> Vec<Finding> {
    match get_effective_matcher_source(definition) {
        Some(source) if source.contains(['^', '$', '(', '\\', ',']) || source.contains(".*") => {
            let problem = format!("`{source}` is read as a glob, so it may match no tool");
            let finding = Finding::new_warning(&definition.origin.matcher_span, problem);
            vec![finding.with_help("use names and `*`, joined by `|`")]
        }
        _ => Vec::new(),
    }
}

/// The `Protocol::explain_unset_variable` of a dialect whose hooks read their payload from stdin.
pub fn explain_unset_variable(name: &str) -> &'static str {
    if name.ends_with("_PLUGIN_ROOT") { "only a plugin's hooks have it" } else { "read the call as JSON from stdin" }
}
