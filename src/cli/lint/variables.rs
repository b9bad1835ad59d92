//! Finds references to hook variables that will not expand to a value.

use std::sync::LazyLock;

use regex::Regex;

use super::context::LintContext;
use super::posix::find_program_name;
use crate::dialect::DIALECTS;
use crate::model::{Scope, VariableSource, VariableSpec};
use crate::shell::{self, Command, Language, Word, WordPart};
use crate::syntax::Finding;

/// Programs that never pass an argument to a shell.
const LITERAL_ARGUMENT_PROGRAMS: &[&str] = &["echo", "printf", "test", "[", "notify-send", "logger", "say"];

/// A reference to a variable that some dialect sets, or that users expect one to set.
static HOOK_VARIABLE_REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let mut name_patterns: Vec<&str> = VariableSpec::COMMON.iter().map(|spec| spec.name).collect();
    name_patterns.extend(DIALECTS.iter().filter_map(|dialect| dialect.get_variable_name_pattern()));
    let pattern = format!(r"\$\{{?(?<name>{})\b(?<default_operator>:?[-=+])?", name_patterns.join("|"));
    Regex::new(&pattern).expect("each dialect's pattern is valid")
});

pub fn check_single_quoted_variables(context: &LintContext, command: &Command) -> Vec<Finding> {
    let commands = shell::split_commands(command.get_tokens().unwrap_or_default());
    let mut findings = Vec::new();
    for text in commands.iter().flat_map(|words| list_unexpanded_texts(words)) {
        for reference in HOOK_VARIABLE_REFERENCE.captures_iter(text) {
            let problem = format!("${} is in single quotes, so it is not expanded", &reference["name"]);
            findings.push(context.create_command_warning(problem, "use double quotes"));
        }
    }
    findings
}

/// Returns the single-quoted texts of a simple command that no nested shell will expand.
fn list_unexpanded_texts<'a>(words: &[&'a Word]) -> Vec<&'a str> {
    let program = find_program_name(words).unwrap_or_default();
    if Language::from_program(&program) == Some(Language::Shell) {
        return Vec::new();
    }
    let has_literal_arguments = LITERAL_ARGUMENT_PROGRAMS.contains(&program.as_str());
    let mut texts = Vec::new();
    for word in words {
        for part in &word.parts {
            let WordPart::SingleQuoted(text) = part else { continue };
            // An argument that is only a variable is not a script, whatever the program is.
            let is_only_variable = word.parts.len() == 1 && text.starts_with('$') && !text.contains(' ');
            if has_literal_arguments || is_only_variable {
                texts.push(text.as_str());
            }
        }
    }
    texts
}

pub fn check_unset_variables(context: &LintContext, text: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for reference in HOOK_VARIABLE_REFERENCE.captures_iter(text) {
        let name = &reference["name"];
        let has_default = reference.name("default_operator").is_some();
        // A name after a space may be the operand of `read`, `for` or `export`.
        let is_set_by_command = text.contains(&format!("{name}=")) || text.contains(&format!(" {name}"));
        if has_default || is_set_by_command || context.has_configured_variable(name) || is_set_by_runner(context, name)
        {
            continue;
        }
        let problem = format!("${name} is never set for this kind of hook");
        findings.push(context.create_command_warning(problem, context.hook.protocol.explain_unset_variable(name)));
    }
    findings
}

fn is_set_by_runner(context: &LintContext, name: &str) -> bool {
    let definition = &context.hook.definition;
    let base_name = name.trim_end_matches("_FILE");
    let Some(spec) = context.hook.list_variable_specs().find(|spec| spec.name == base_name) else { return false };
    match spec.source {
        VariableSource::Call(..) => true,
        // A file that `--config` names may belong to a plugin, whose directory is then unknown.
        VariableSource::ConfigDirectory(get_directory) => {
            definition.origin.scope == Scope::Host || get_directory(definition, &context.settings.paths).is_some()
        }
    }
}
