//! Splits a command line into its leading options and its operands.

use super::value::Value;

/// The number of short options that are read from one word such as `-abc`.
const MAX_GROUPED_OPTIONS: usize = 32;
const MAX_DIRECTORY_CHANGES: usize = 16;

/// Each field lists options, separated by spaces. An option that is in no field takes no value.
#[derive(Clone, Copy, Default)]
pub struct OptionSyntax {
    /// Options whose value is attached, or is the next word.
    pub with_value: &'static str,
    /// Short options whose value is the rest of their word, which may be empty.
    pub with_attached_value: &'static str,
    /// Elements of `with_value` after which no option follows.
    pub terminal: &'static str,
    /// True if `-abc` is one option, and case does not matter.
    pub has_single_dash_names: bool,
}

pub struct Arguments<'a> {
    /// Each option with its value, which is empty if it takes none.
    pub options: Vec<(String, Value)>,
    pub operands: &'a [Value],
}

/// Returns the file name of `program`, without `.exe`.
pub fn get_program_name(program: &str) -> &str {
    program.rsplit(['/', '\\']).next().unwrap_or(program).trim_end_matches(".exe")
}

/// Returns `python` for the program name `python3.13`.
pub fn strip_version_suffix(name: &str) -> &str {
    name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
}

fn contains_name(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|candidate| candidate == name)
}

impl OptionSyntax {
    pub const fn new(with_value: &'static str) -> OptionSyntax {
        OptionSyntax { with_value, with_attached_value: "", terminal: "", has_single_dash_names: false }
    }

    /// Stops at the first operand or after `--`. An unknown word that may be empty is skipped, unless it is the last.
    pub fn parse_arguments<'a>(&self, mut words: &'a [Value]) -> Arguments<'a> {
        let mut options: Vec<(String, Value)> = Vec::new();
        while let [word, remaining @ ..] = words {
            if word.is_optional && !remaining.is_empty() {
                words = remaining;
                continue;
            }
            if word.text.len() < 2 || !word.text.starts_with(['-', '+']) {
                break;
            }
            words = remaining;
            if word.text == "--" {
                break;
            }
            let mut read_next_word = || words.split_off_first().cloned().unwrap_or_default();
            if word.text.starts_with("--") || self.has_single_dash_names {
                let (name, value) = match word.text.split_once('=') {
                    Some((name, value)) => (name, Some(word.derive_value(value))),
                    None => (word.text.as_str(), None),
                };
                let name = if self.has_single_dash_names { name.to_lowercase() } else { name.to_owned() };
                let value = match value {
                    Some(value) => value,
                    None if contains_name(self.with_value, &name) => read_next_word(),
                    None => Value::default(),
                };
                options.push((name, value));
            } else {
                for (index, character) in word.text.char_indices().skip(1).take(MAX_GROUPED_OPTIONS) {
                    let name = format!("-{character}");
                    let attached = &word.text[index + character.len_utf8()..];
                    let takes_value = contains_name(self.with_value, &name);
                    if takes_value || contains_name(self.with_attached_value, &name) {
                        let is_separate = takes_value && attached.is_empty();
                        options.push((name, if is_separate { read_next_word() } else { word.derive_value(attached) }));
                        break;
                    }
                    options.push((name, Value::default()));
                }
            }
            if options.last().is_some_and(|(name, _)| contains_name(self.terminal, name)) {
                break;
            }
        }
        Arguments { options, operands: words }
    }

    /// For programs that accept options after operands. Returns the operands separately.
    pub fn parse_interleaved(&self, mut words: &[Value]) -> (Arguments<'static>, Vec<Value>) {
        let mut options = Vec::new();
        let mut operands = Vec::new();
        while !words.is_empty() {
            let arguments = self.parse_arguments(words);
            options.extend(arguments.options);
            words = arguments.operands;
            operands.extend(words.split_off_first().cloned());
        }
        (Arguments { options, operands: &[] }, operands)
    }
}

impl Arguments<'_> {
    /// Returns the values of the options in `names`, which are separated by spaces.
    pub fn list_values(&self, names: &str) -> impl Iterator<Item = &Value> {
        self.options.iter().filter(move |(name, _)| contains_name(names, name)).map(|(_, value)| value)
    }

    pub fn has_option(&self, names: &str) -> bool {
        self.list_values(names).next().is_some()
    }

    /// Returns `cwd` after a change of directory to the value of each option in `names`.
    pub fn resolve_directory(&self, names: &str, cwd: &Value) -> Value {
        let change_directory = |cwd, path: &Value| path.resolve_path(&cwd).unwrap_or_else(Value::create_unknown);
        self.list_values(names).take(MAX_DIRECTORY_CHANGES).fold(cwd.clone(), change_directory)
    }
}
