//! Expands a word exactly as the shell would, or not at all.

use super::syntax::is_variable_name;
use super::token::{Parameter, Word, WordPart};

pub struct VariableValue<'a> {
    pub text: &'a str,
    /// A path stays one word even when the variable is unquoted.
    pub is_path: bool,
}

/// The shell sets these itself and ignores inherited values.
const SHELL_VARIABLES: &[&str] = &["_", "IFS", "OPTIND", "OLDPWD", "PPID", "PS1", "PS2", "PS4", "SHLVL", "LINENO"];
/// A shell may give these a value if the environment has none.
const DEFAULTED_VARIABLE_PREFIXES: &[&str] = &[
    "BASH",
    "COMP_",
    "DIRSTACK",
    "EPOCH",
    "EUID",
    "GROUPS",
    "HIST",
    "HOST",
    "MACHTYPE",
    "OPTERR",
    "OSTYPE",
    "PATH",
    "PIPESTATUS",
    "POSIXLY",
    "RANDOM",
    "SECONDS",
    "SHELL",
    "SRANDOM",
    "TERM",
    "UID",
];
const SPLITTING_CHARACTERS: [char; 7] = [' ', '\t', '\n', '*', '?', '[', '\\'];

/// Returns `None` unless the result is certainly one word: not for a glob, word splitting, or an empty variable outside
/// quotes.
pub fn expand_word<'a>(word: &Word, get_value: &mut impl FnMut(&str) -> Option<VariableValue<'a>>) -> Option<String> {
    let mut expanded = String::new();
    for (index, part) in word.parts.iter().enumerate() {
        match part {
            WordPart::Unquoted(text) if text.contains(['*', '?', '[', '{']) => return None,
            WordPart::Unquoted(text) if index == 0 && text.starts_with("~/") => {
                let home = get_value("HOME").filter(|home| home.text.len() > 1)?;
                expanded.push_str(home.text);
                expanded.push_str(&text[1..]);
            }
            WordPart::Unquoted(text) if text.contains('~') => return None,
            WordPart::Unquoted(text) | WordPart::SingleQuoted(text) | WordPart::Quoted(text) => expanded.push_str(text),
            WordPart::Variable { name, is_quoted, .. } if !SHELL_VARIABLES.contains(&name.as_str()) => {
                let value = get_value(name).filter(|value| !value.text.is_empty())?;
                if !is_quoted && !value.is_path && value.text.contains(SPLITTING_CHARACTERS) {
                    return None;
                }
                expanded.push_str(value.text);
            }
            _ => expanded.push_str(&expand_parameter(part.as_parameter()?, get_value)?),
        }
    }
    Some(expanded)
}

/// Supports `$NAME`, and `${NAME:-default}` with a default of plain text.
fn expand_parameter<'a>(
    parameter: &Parameter,
    get_value: &mut impl FnMut(&str) -> Option<VariableValue<'a>>,
) -> Option<String> {
    let Parameter { prefix: None, name, subscript: None, operator: "" | ":-", operand, is_quoted, .. } = parameter
    else {
        return None;
    };
    if !is_variable_name(name) || SHELL_VARIABLES.contains(&name.as_str()) {
        return None;
    }
    if let Some(value) = get_value(name).filter(|value| !value.text.is_empty()) {
        let is_one_word = *is_quoted || value.is_path || !value.text.contains(SPLITTING_CHARACTERS);
        return is_one_word.then(|| value.text.to_owned());
    }
    let default = operand.to_literal()?;
    let is_plain = default.chars().all(|character| character.is_alphanumeric() || "./_-".contains(character));
    let has_shell_default = DEFAULTED_VARIABLE_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    (is_plain && !has_shell_default && (*is_quoted || !default.is_empty())).then_some(default)
}
