//! Reads one word: its quotes, escapes and expansions.

use super::lexer::{Lexer, WordEnd};
use super::syntax::{get_name_length, is_variable_name};
use super::token::{Expansion, Token, Word, WordPart};

impl Lexer<'_> {
    /// `is_enclosed` is true if the whole word is inside double quotes or a here-document.
    pub(super) fn read_word(&mut self, end: WordEnd, is_enclosed: bool) -> Option<Word> {
        let mut word = Word::default();
        let mut is_in_quotes = false;
        let mut parenthesis_depth = 0_usize;
        while let Some(character) = self.peek_character() {
            if !is_in_quotes {
                match (end, character) {
                    (WordEnd::Delimiter(delimiter), _) if character == delimiter => break,
                    (WordEnd::Delimiter(_) | WordEnd::EndOfText, _) => {}
                    (_, '(') if parenthesis_depth > 0 || end == WordEnd::Regex => parenthesis_depth += 1,
                    (_, '(') if self.is_bash() && is_extended_glob_prefix(&word) => parenthesis_depth += 1,
                    (_, '(') if self.is_bash() && is_array_prefix(&word) => {
                        word.parts.push(self.read_array()?.into());
                        break;
                    }
                    _ if parenthesis_depth > 0 => parenthesis_depth -= usize::from(character == ')'),
                    (WordEnd::Regex, ' ' | '\t' | '\n')
                    | (WordEnd::Metacharacter(_), ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>') => break,
                    (WordEnd::Metacharacter(Some('`')), '`') if !word.parts.is_empty() => break,
                    _ => {}
                }
            }
            self.offset += character.len_utf8();
            let is_quoted = is_in_quotes || is_enclosed;
            let part_count = word.parts.len();
            match character {
                '"' if end != WordEnd::EndOfText => {
                    is_in_quotes = !is_in_quotes;
                    if is_in_quotes {
                        word.parts.push(WordPart::Quoted(String::new()));
                    }
                }
                '\'' if !is_quoted => word.parts.push(WordPart::SingleQuoted(self.read_until('\'')?.to_owned())),
                '\\' => self.read_escape(&mut word, end, is_quoted)?,
                '`' if self.is_bash() => word.parts.push(self.read_backticks(is_quoted)?.into()),
                '`' => word.parts.push(self.read_basic_substitution('`')?),
                '$' if self.is_bash() => self.read_expansion(&mut word, is_quoted)?,
                '$' => word.parts.push(self.read_basic_expansion(is_quoted)?),
                _ => word.push_character(character, is_quoted),
            }
            if word.parts.len() > part_count.max(1) && !self.count_element() {
                return None;
            }
        }
        (!is_in_quotes).then_some(word)
    }

    /// Reads what follows a backslash.
    fn read_escape(&mut self, word: &mut Word, end: WordEnd, is_quoted: bool) -> Option<()> {
        match self.read_character() {
            None if self.is_bash() => word.push_character('\\', true),
            None => return None,
            Some('\n') => {}
            // Between backticks, the shell processes a backslash twice.
            Some(_) if end == WordEnd::Metacharacter(Some('`')) => return None,
            Some(escaped @ ('$' | '`' | '\\')) => word.push_character(escaped, true),
            Some(escaped) if !is_quoted || (escaped == '"' && end != WordEnd::EndOfText) => {
                word.push_character(escaped, true);
            }
            Some(other) => {
                word.push_character('\\', true);
                word.push_character(other, true);
            }
        }
        Some(())
    }

    fn read_array(&mut self) -> Option<Expansion> {
        self.offset += 1;
        let tokens = self.read_nested(|lexer| lexer.read_token_list(Some(')')))?;
        let words =
            tokens.into_iter().filter_map(|token| if let Token::Word(word) = token { Some(word) } else { None });
        Some(Expansion::Array(words.collect()))
    }

    fn read_basic_substitution(&mut self, terminator: char) -> Option<WordPart> {
        self.read_nested(|lexer| lexer.read_token_list(Some(terminator))).map(WordPart::Substitution)
    }

    /// Reads what follows a `$` in `Grammar::Basic`.
    fn read_basic_expansion(&mut self, is_quoted: bool) -> Option<WordPart> {
        let start = self.offset - 1;
        if self.consume_prefix("(") {
            return self.read_basic_substitution(')');
        }
        let expression = if self.consume_prefix("{") {
            self.read_until('}').filter(|expression| !expression.contains(['\'', '"', '`', '(', '{', '\\']))?
        } else {
            let name = &self.get_remaining()[..get_name_length(self.get_remaining())];
            self.offset += name.len();
            if name.is_empty() {
                match self.peek_character() {
                    Some('\'') if !is_quoted => return None,
                    Some('"' | ' ' | '/' | ')') | None if is_quoted => return Some(WordPart::Quoted("$".into())),
                    Some('$' | '#' | '?') => self.offset += 1,
                    _ => {}
                }
            }
            name
        };
        // A line continuation would join the name with the text after it.
        if self.get_remaining().starts_with("\\\n") {
            return None;
        }
        let name = expression.split_once(":-").map_or(expression, |(name, _)| name);
        if !is_variable_name(name) {
            return Some(WordPart::OtherExpansion);
        }
        Some(WordPart::Variable { name: name.to_owned(), is_quoted, span: start..self.offset })
    }
}

/// `!(` alone is a negated subshell.
fn is_extended_glob_prefix(word: &Word) -> bool {
    matches!(word.parts.last(), Some(WordPart::Unquoted(text)) if text.ends_with(['?', '*', '+', '@', '!']))
        && word.get_unquoted_text() != "!"
}

fn is_array_prefix(word: &Word) -> bool {
    word.get_unquoted_text().strip_suffix('=').is_some_and(|name| is_variable_name(name.trim_end_matches('+')))
}
