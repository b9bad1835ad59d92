//! Reads the expansions of `Grammar::Bash`.

use super::lexer::{Lexer, WordEnd};
use super::syntax::get_name_length;
use super::token::{Expansion, Parameter, Word};

/// Each operator precedes its own prefixes.
#[rustfmt::skip]
const PARAMETER_OPERATORS: &[&str] = &[
    ":-", ":=", ":?", ":+", "-", "=", "?", "+", "%%", "%", "##", "#", "//", "/", ":", ",,", ",", "^^", "^", "@",
];
const SPECIAL_PARAMETERS: [char; 7] = ['@', '*', '#', '?', '-', '$', '!'];
/// Keeps the lookahead for `))` linear on a run of opening parentheses.
const MAX_ARITHMETIC_DEPTH: usize = 32;

impl Lexer<'_> {
    /// Reads what follows a `$`, and appends it to `word`.
    pub(super) fn read_expansion(&mut self, word: &mut Word, is_quoted: bool) -> Option<()> {
        let start = self.offset - 1;
        while self.consume_prefix("\\\n") {}
        let expansion = if let Some(length) = self.find_arithmetic_length() {
            self.read_arithmetic("$((", length)?
        } else if self.consume_prefix("(") {
            self.read_commands("$(", is_quoted)?
        } else if !is_quoted && self.consume_prefix("'") {
            Expansion::BashString { opener: "$'", text: self.read_ansi_c_string()? }
        } else if !is_quoted && self.peek_character() == Some('"') {
            Expansion::BashString { opener: "$\"", text: String::new() }
        } else {
            let parameter = if self.consume_prefix("{") {
                self.read_nested(|lexer| lexer.read_braced_parameter(is_quoted))?
            } else {
                let name = self.read_parameter_name(1);
                if name.is_empty() {
                    word.push_character('$', is_quoted);
                    return Some(());
                }
                Parameter { name, ..Parameter::default() }
            };
            let span = self.has_original_offsets.then_some(start..self.offset);
            Expansion::Parameter(Parameter { is_quoted, span, ..parameter })
        };
        word.parts.push(expansion.into());
        Some(())
    }

    pub(super) fn read_commands(&mut self, opener: &'static str, is_quoted: bool) -> Option<Expansion> {
        let tokens = self.read_nested(|lexer| lexer.read_token_list(Some(')')))?;
        Some(Expansion::Commands { opener, tokens, is_quoted })
    }

    /// Reads what follows an opening backtick.
    pub(super) fn read_backticks(&mut self, is_quoted: bool) -> Option<Expansion> {
        let start = self.offset;
        let mut unescaped = String::new();
        loop {
            match self.read_character()? {
                '`' => break,
                '\\' => match self.read_character()? {
                    escaped @ ('$' | '`' | '\\') => unescaped.push(escaped),
                    '"' if is_quoted => unescaped.push('"'),
                    other => unescaped.extend(['\\', other]),
                },
                other => unescaped.push(other),
            }
        }
        let end = self.offset - 1;
        let is_verbatim = unescaped.len() == end - start;
        let (text, offset) = if is_verbatim { (&self.text[..end], start) } else { (unescaped.as_str(), 0) };
        let tokens = self.read_embedded(text, offset, |lexer| {
            lexer.has_original_offsets &= is_verbatim;
            lexer.read_token_list(None)
        })?;
        Some(Expansion::Commands { opener: "$(", tokens, is_quoted })
    }

    /// If `((expression))` starts here, returns the length of the expression. `((a); b)` is two subshells.
    pub(super) fn find_arithmetic_length(&self) -> Option<usize> {
        let bytes = self.get_remaining().strip_prefix("((")?.as_bytes();
        let mut depth = 0;
        for (index, byte) in bytes.iter().enumerate() {
            match byte {
                b'(' if depth == MAX_ARITHMETIC_DEPTH => return None,
                b'(' => depth += 1,
                b')' if depth == 0 => return (bytes.get(index + 1) == Some(&b')')).then_some(index),
                b')' => depth -= 1,
                _ => {}
            }
        }
        None
    }

    pub(super) fn read_arithmetic(&mut self, opener: &'static str, length: usize) -> Option<Expansion> {
        let start = self.offset + 2;
        self.offset = start + length + 2;
        let text = &self.text[..start + length];
        let expression = self.read_embedded(text, start, |lexer| lexer.read_word(WordEnd::EndOfText, true))?;
        Some(Expansion::Arithmetic { opener, expression })
    }

    /// Returns an empty string if no name starts here.
    fn read_parameter_name(&mut self, max_digit_count: usize) -> String {
        let remaining = self.get_remaining();
        let digit_count = remaining.bytes().take(max_digit_count).take_while(u8::is_ascii_digit).count();
        let special_length = digit_count.max(usize::from(remaining.starts_with(SPECIAL_PARAMETERS)));
        let length = special_length.max(get_name_length(remaining));
        self.offset += length;
        let mut name = remaining[..length].to_owned();
        // A line continuation joins the name with the text after it.
        while special_length == 0 && self.consume_prefix("\\\n") {
            while let Some(character @ ('0'..='9' | 'a'..='z' | 'A'..='Z' | '_')) = self.peek_character() {
                name.push(character);
                self.offset += 1;
            }
        }
        name
    }

    /// Reads what follows `${`.
    fn read_braced_parameter(&mut self, is_quoted: bool) -> Option<Parameter> {
        let mut parameter = Parameter::default();
        if let [b'#' | b'!', b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'@' | b'*', ..] =
            self.get_remaining().as_bytes()
        {
            parameter.prefix = self.read_character();
        }
        parameter.name = self.read_parameter_name(usize::MAX);
        if self.consume_prefix("[") {
            parameter.subscript = Some(self.read_word(WordEnd::Delimiter(']'), false)?);
            self.read_character()?;
        }
        parameter.operator = self.consume_any(PARAMETER_OPERATORS).unwrap_or_default();
        // Enclosing double quotes do not apply to a pattern.
        let is_pattern = parameter.operator.starts_with(['%', '#', '/']);
        parameter.operand = self.read_word(WordEnd::Delimiter('}'), is_quoted && !is_pattern)?;
        self.read_character()?;
        Some(parameter)
    }

    /// Reads and decodes what follows `$'`.
    fn read_ansi_c_string(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.read_character()? {
                '\'' => return Some(text),
                '\\' if self.get_remaining().starts_with(|digit: char| digit.is_digit(8)) => {
                    text.push(self.read_code_point(8, 3));
                }
                '\\' => match self.read_character()? {
                    'a' => text.push('\x07'),
                    'b' => text.push('\x08'),
                    'e' | 'E' => text.push('\x1b'),
                    'f' => text.push('\x0c'),
                    'n' => text.push('\n'),
                    'r' => text.push('\r'),
                    't' => text.push('\t'),
                    'v' => text.push('\x0b'),
                    'x' => text.push(self.read_code_point(16, 2)),
                    'u' => text.push(self.read_code_point(16, 4)),
                    'U' => text.push(self.read_code_point(16, 8)),
                    escaped @ ('\\' | '\'' | '"' | '?') => text.push(escaped),
                    other => text.extend(['\\', other]),
                },
                other => text.push(other),
            }
        }
    }

    fn read_code_point(&mut self, radix: u32, max_digit_count: usize) -> char {
        let remaining = self.get_remaining();
        let length = remaining.chars().take(max_digit_count).take_while(|digit| digit.is_digit(radix)).count();
        self.offset += length;
        let code_point = u32::from_str_radix(&remaining[..length], radix).ok();
        code_point.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}
