//! The tokens of shell text.

use std::ops::Range;

use super::syntax::{get_name_length, is_variable_name};

#[derive(Clone, PartialEq, Debug)]
pub enum Token {
    Word(Word),
    /// One character of `;`, `&`, `|`, `(`, `)` or a newline.
    Operator(char),
    /// A redirection operator. The next word is its target, or the body of its here-document.
    Redirect(&'static str),
    /// The file descriptor number before a redirection operator. `tokenize` omits it.
    Descriptor(u8),
}

#[derive(Clone, Default, PartialEq, Debug)]
pub struct Word {
    pub parts: Vec<WordPart>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum WordPart {
    Unquoted(String),
    SingleQuoted(String),
    /// Text in double quotes or after a backslash.
    Quoted(String),
    /// `$NAME`, `${NAME}` or `${NAME:-default}`, which are equivalent while the variable is not empty.
    Variable {
        name: String,
        is_quoted: bool,
        span: Range<usize>,
    },
    /// The commands inside `$(...)` or backticks.
    Substitution(Vec<Token>),
    /// Any other expansion, such as `$1` or `${#NAME}`.
    OtherExpansion,
    /// `tokenize` never returns this variant.
    Extended(Box<Expansion>),
}

#[derive(Clone, PartialEq, Debug)]
pub enum Expansion {
    Parameter(Parameter),
    /// `opener` is `$((`, or `((` for an arithmetic command.
    Arithmetic {
        opener: &'static str,
        expression: Word,
    },
    /// `opener` is `$'` or `$"`. The text of `$"..."` is in the following parts.
    BashString {
        opener: &'static str,
        text: String,
    },
    /// `opener` is `$(` (also for backticks), `<(` or `>(`.
    Commands {
        opener: &'static str,
        tokens: Vec<Token>,
        is_quoted: bool,
    },
    /// The elements of `name=(...)`.
    Array(Vec<Word>),
}

/// `$name`, or `${<prefix><name>[<subscript>]<operator><operand>}`.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Parameter {
    pub prefix: Option<char>,
    pub name: String,
    pub subscript: Option<Word>,
    pub operator: &'static str,
    pub operand: Word,
    pub is_quoted: bool,
    /// `None` between backticks with escapes, where offsets do not refer to the original text.
    pub span: Option<Range<usize>>,
}

impl From<Expansion> for WordPart {
    fn from(expansion: Expansion) -> Self {
        WordPart::Extended(Box::new(expansion))
    }
}

impl WordPart {
    pub(super) fn as_parameter(&self) -> Option<&Parameter> {
        match self {
            WordPart::Extended(expansion) if let Expansion::Parameter(parameter) = &**expansion => Some(parameter),
            _ => None,
        }
    }
}

impl Expansion {
    /// Returns the words directly inside this expansion, apart from those of nested commands.
    pub(super) fn list_nested_words(&self) -> Vec<&Word> {
        match self {
            Expansion::Parameter(parameter) => parameter.subscript.iter().chain([&parameter.operand]).collect(),
            Expansion::Arithmetic { expression, .. } => vec![expression],
            Expansion::Array(words) => words.iter().collect(),
            Expansion::BashString { .. } | Expansion::Commands { .. } => Vec::new(),
        }
    }
}

impl Token {
    pub fn get_parts(&self) -> &[WordPart] {
        match self {
            Token::Word(word) => &word.parts,
            Token::Operator(_) | Token::Redirect(_) | Token::Descriptor(_) => &[],
        }
    }
}

impl Word {
    /// Returns the word without its quotes, or `None` if it contains an expansion.
    pub fn to_literal(&self) -> Option<String> {
        let mut literal = String::new();
        for part in &self.parts {
            match part {
                WordPart::Unquoted(text) | WordPart::SingleQuoted(text) | WordPart::Quoted(text) => {
                    literal.push_str(text);
                }
                _ => return None,
            }
        }
        Some(literal)
    }

    /// Returns the text after the word's last expansion, without its quotes.
    pub(super) fn get_literal_suffix(&self) -> String {
        let mut suffix = String::new();
        for part in &self.parts {
            match part {
                WordPart::Unquoted(text) | WordPart::SingleQuoted(text) | WordPart::Quoted(text) => {
                    suffix.push_str(text);
                }
                _ => suffix.clear(),
            }
        }
        suffix
    }

    /// Returns `NAME` if the word has the form `NAME=value`.
    pub fn get_assigned_name(&self) -> Option<&str> {
        let Some(WordPart::Unquoted(text)) = self.parts.first() else { return None };
        let (name, _) = text.split_once('=')?;
        is_variable_name(name).then_some(name)
    }

    pub fn is_assignment(&self) -> bool {
        self.get_assigned_name().is_some()
    }

    pub fn list_variable_names(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            WordPart::Variable { name, .. } => Some(name.as_str()),
            _ => part.as_parameter().map(|parameter| parameter.name.as_str()),
        })
    }

    /// True for `$?`, with or without quotes.
    pub fn is_last_exit_status(&self) -> bool {
        let mut parts = self.parts.iter().filter(|part| !matches!(part, WordPart::Quoted(text) if text.is_empty()));
        let is_status = |parameter: &Parameter| parameter.name == "?" && parameter.operator.is_empty();
        parts.next().and_then(WordPart::as_parameter).is_some_and(is_status) && parts.next().is_none()
    }

    /// Returns an empty string for a word with quotes or expansions.
    pub fn get_unquoted_text(&self) -> &str {
        match &self.parts[..] {
            [WordPart::Unquoted(text)] => text,
            _ => "",
        }
    }

    /// Returns `NAME` and the operator's first character (`=`, `+` or `[`) for `NAME=`, `NAME+=` and `NAME[index]=`.
    pub(super) fn get_assignment_target(&self) -> Option<(&str, char)> {
        let Some(WordPart::Unquoted(text)) = self.parts.first() else { return None };
        let (name, remainder) = text.split_at(get_name_length(text));
        let closes_subscript =
            |part: &WordPart| matches!(part, WordPart::Unquoted(text) if text.contains("]=") || text.contains("]+="));
        let is_assignment = remainder.starts_with('=')
            || remainder.starts_with("+=")
            || (remainder.starts_with('[') && self.parts.iter().any(closes_subscript));
        (is_assignment && !name.is_empty()).then_some((name, remainder.chars().next()?))
    }

    pub(super) fn list_expansions(&self) -> impl Iterator<Item = &Expansion> {
        self.parts.iter().filter_map(|part| match part {
            WordPart::Extended(expansion) => Some(&**expansion),
            _ => None,
        })
    }

    pub(super) fn push_character(&mut self, character: char, is_quoted: bool) {
        match (self.parts.last_mut(), is_quoted) {
            (Some(WordPart::Unquoted(text)), false) | (Some(WordPart::Quoted(text)), true) => text.push(character),
            (_, false) => self.parts.push(WordPart::Unquoted(character.into())),
            (_, true) => self.parts.push(WordPart::Quoted(character.into())),
        }
    }
}

/// Returns the words of each simple command in `tokens`, without redirections.
pub fn split_commands(tokens: &[Token]) -> Vec<Vec<&Word>> {
    let mut commands = Vec::new();
    for command_tokens in tokens.split(|token| matches!(token, Token::Operator(_))) {
        let mut words = Vec::new();
        let mut is_redirect_target = false;
        for token in command_tokens {
            match token {
                _ if is_redirect_target => is_redirect_target = false,
                Token::Word(word) => words.push(word),
                _ => is_redirect_target = true,
            }
        }
        if !words.is_empty() {
            commands.push(words);
        }
    }
    commands
}
