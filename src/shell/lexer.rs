//! Splits shell text into tokens, without backtracking.

use super::token::{Expansion, Token, Word};

const MAX_SUBSTITUTION_DEPTH: usize = 16;
/// Bounds the memory of `tokenize_bash`. Each token, quote and expansion is one element.
const MAX_ELEMENT_COUNT: usize = 250_000;
/// Each operator precedes its own prefixes.
const REDIRECT_OPERATORS: &[&str] = &["<<<", "<<", "<>", "<&", "<|", "<", ">>", ">&", ">|", ">"];
const BASH_REDIRECT_OPERATORS: &[&str] = &["&>>", "&>", "<<-"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grammar {
    /// A subset of POSIX. Stored trust hashes depend on what it accepts and returns, so it must not change.
    Basic,
    Bash,
}

/// Returns `None` for an unterminated quote, a here-document, or other syntax that needs a real shell.
pub fn tokenize(text: &str) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    Lexer::new(text, Grammar::Basic).read_tokens(None, &mut tokens)?;
    Some(tokens)
}

/// Accepts all of bash's syntax. At a syntax error or a limit, the `Err` holds the tokens before it.
pub(super) fn tokenize_bash(text: &str) -> Result<Vec<Token>, Vec<Token>> {
    let mut tokens = Vec::new();
    match Lexer::new(text, Grammar::Bash).read_tokens(None, &mut tokens) {
        Some(()) => Ok(tokens),
        None => Err(tokens),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub grammar: Grammar,
    /// False if `text` is an unescaped copy of the original text.
    pub has_original_offsets: bool,
    /// The number of enclosing expansions.
    depth: usize,
    element_count: usize,
}

pub(super) struct PendingHereDocument {
    /// The index of the token that the body replaces.
    pub token_index: usize,
    pub delimiter: String,
    pub strips_tabs: bool,
    pub is_quoted: bool,
}

/// What ends a word outside quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WordEnd {
    /// White space, an operator, or the terminator of the enclosing substitution.
    Metacharacter(Option<char>),
    /// White space outside parentheses, for the operand of `=~`.
    Regex,
    Delimiter(char),
    /// Only the end of the text. Quotes are ordinary characters, as in a here-document.
    EndOfText,
}

/// Distinguishes the `)` after a `case` pattern from the one that ends a substitution.
#[derive(Default)]
struct Nesting {
    parenthesis_depth: i32,
    /// The value of `parenthesis_depth` at each open `case`.
    case_depths: Vec<i32>,
    is_in_conditional: bool,
}

impl Nesting {
    fn is_in_case(&self) -> bool {
        self.case_depths.last() == Some(&self.parenthesis_depth)
    }

    fn record_word(&mut self, word: &Word, previous_tokens: &[Token]) {
        match word.get_unquoted_text() {
            "case" if is_command_position(previous_tokens) => self.case_depths.push(self.parenthesis_depth),
            "esac" if is_command_position(previous_tokens) || ends_with_word(previous_tokens, "in") => {
                self.case_depths.pop();
            }
            "[[" if is_command_position(previous_tokens) => self.is_in_conditional = true,
            "]]" => self.is_in_conditional = false,
            _ => {}
        }
    }
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str, grammar: Grammar) -> Self {
        Lexer { text, offset: 0, grammar, has_original_offsets: true, depth: 0, element_count: 0 }
    }

    pub fn is_bash(&self) -> bool {
        self.grammar == Grammar::Bash
    }

    pub fn get_remaining(&self) -> &'a str {
        &self.text[self.offset..]
    }

    pub fn peek_character(&self) -> Option<char> {
        self.get_remaining().chars().next()
    }

    pub fn read_character(&mut self) -> Option<char> {
        let character = self.peek_character()?;
        self.offset += character.len_utf8();
        Some(character)
    }

    pub fn consume_prefix(&mut self, prefix: &str) -> bool {
        let is_present = self.get_remaining().starts_with(prefix);
        if is_present {
            self.offset += prefix.len();
        }
        is_present
    }

    /// Consumes and returns the first of `prefixes` that is present.
    pub fn consume_any(&mut self, prefixes: &[&'static str]) -> Option<&'static str> {
        prefixes.iter().copied().find(|prefix| self.consume_prefix(prefix))
    }

    /// Consumes `delimiter` too, but does not return it.
    pub fn read_until(&mut self, delimiter: char) -> Option<&'a str> {
        let (content, _) = self.get_remaining().split_once(delimiter)?;
        self.offset += content.len() + 1;
        Some(content)
    }

    /// With `Grammar::Bash`, returns false after `MAX_ELEMENT_COUNT` calls.
    pub fn count_element(&mut self) -> bool {
        self.element_count += 1;
        !self.is_bash() || self.element_count <= MAX_ELEMENT_COUNT
    }

    /// Calls `read` one level deeper, or returns `None` at `MAX_SUBSTITUTION_DEPTH`.
    pub fn read_nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == MAX_SUBSTITUTION_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Calls `read` with a lexer for `text` at `offset` that shares the limits of this one.
    pub fn read_embedded<'b, T>(
        &mut self,
        text: &'b str,
        offset: usize,
        read: impl FnOnce(&mut Lexer<'b>) -> Option<T>,
    ) -> Option<T> {
        let Lexer { grammar, has_original_offsets, depth, element_count, .. } = *self;
        let mut lexer = Lexer { text, offset, grammar, has_original_offsets, depth, element_count };
        let result = lexer.read_nested(read);
        self.element_count = lexer.element_count;
        result
    }

    pub fn read_token_list(&mut self, terminator: Option<char>) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        self.read_tokens(terminator, &mut tokens)?;
        Some(tokens)
    }

    /// Appends to `tokens` until `terminator`, or until the end of the text if that is `None`.
    fn read_tokens(&mut self, terminator: Option<char>, tokens: &mut Vec<Token>) -> Option<()> {
        let mut nesting = Nesting::default();
        let mut here_documents: Vec<PendingHereDocument> = Vec::new();
        while let Some(character) = self.peek_character() {
            if self.consume_prefix(" ") || self.consume_prefix("\t") || self.consume_prefix("\\\n") {
                continue;
            }
            if !self.count_element() {
                return None;
            }
            if character == '#' {
                self.offset += self.get_remaining().find('\n').unwrap_or(self.get_remaining().len());
            } else if Some(character) == terminator && nesting.parenthesis_depth == 0 && !nesting.is_in_case() {
                self.offset += 1;
                return Some(());
            } else if nesting.is_in_conditional && ends_with_word(tokens, "=~") {
                tokens.push(Token::Word(self.read_word(WordEnd::Regex, false)?));
            } else if let Some(expansion) = self.read_parenthesized_word(character) {
                tokens.push(Token::Word(Word { parts: vec![expansion?.into()] }));
            } else if let Some(operator) = self.read_redirect_operator(tokens) {
                if operator.starts_with("<<") && !self.is_bash() {
                    return None;
                }
                if matches!(operator, "<<" | "<<-") {
                    here_documents.push(self.read_here_document_delimiter(operator, tokens.len())?);
                    tokens.push(Token::Word(Word::default()));
                }
            } else if matches!(character, ';' | '&' | '|' | '(' | ')' | '\n') {
                match character {
                    '(' => nesting.parenthesis_depth += 1,
                    ')' if !nesting.is_in_case() => nesting.parenthesis_depth -= 1,
                    _ => {}
                }
                self.offset += 1;
                tokens.push(Token::Operator(character));
                if character == '\n' {
                    for pending in here_documents.drain(..) {
                        tokens[pending.token_index] = Token::Word(self.read_here_document_body(&pending)?);
                    }
                }
            } else {
                let word = self.read_word(WordEnd::Metacharacter(terminator), false)?;
                if self.is_bash() {
                    nesting.record_word(&word, tokens);
                }
                tokens.push(Token::Word(word));
            }
        }
        if terminator.is_some() {
            return None;
        }
        Some(())
    }

    /// Reads `((...))`, `<(...)` or `>(...)`. Returns `None` if none starts here, and `Some(None)` for an error.
    #[expect(clippy::option_option, reason = "the inner `None` is the lexer's error value")]
    fn read_parenthesized_word(&mut self, character: char) -> Option<Option<Expansion>> {
        if !self.is_bash() || !matches!(character, '(' | '<' | '>') {
            return None;
        }
        if let Some(length) = self.find_arithmetic_length() {
            return Some(self.read_arithmetic("((", length));
        }
        let opener = self.consume_any(&["<(", ">("])?;
        Some(self.read_commands(opener, false))
    }

    /// Appends the operator to `tokens`, and consumes the descriptor number before it.
    fn read_redirect_operator(&mut self, tokens: &mut Vec<Token>) -> Option<&'static str> {
        let remaining = self.get_remaining();
        let (digits, remaining) = remaining.split_at(remaining.bytes().take(2).take_while(u8::is_ascii_digit).count());
        if !(remaining.starts_with(['<', '>']) || (digits.is_empty() && remaining.starts_with('&'))) {
            return None;
        }
        let bash_operators = if self.is_bash() { BASH_REDIRECT_OPERATORS } else { &[] };
        let operator =
            bash_operators.iter().chain(REDIRECT_OPERATORS).find(|prefix| remaining.starts_with(**prefix))?;
        self.offset += digits.len() + operator.len();
        if self.is_bash()
            && let Ok(descriptor) = digits.parse()
        {
            tokens.push(Token::Descriptor(descriptor));
        }
        tokens.push(Token::Redirect(operator));
        Some(operator)
    }
}

fn ends_with_word(tokens: &[Token], text: &str) -> bool {
    matches!(tokens.last(), Some(Token::Word(word)) if word.get_unquoted_text() == text)
}

/// True if a word after `tokens` can be a reserved word.
fn is_command_position(tokens: &[Token]) -> bool {
    const MAX_KEYWORD_LOOKBEHIND: usize = 8;
    const KEYWORDS: &[&str] =
        &["if", "then", "elif", "else", "while", "until", "do", "!", "{", "}", "fi", "done", "esac"];
    let is_keyword =
        |token: &&Token| matches!(token, Token::Word(word) if KEYWORDS.contains(&word.get_unquoted_text()));
    matches!(
        tokens.iter().rev().take(MAX_KEYWORD_LOOKBEHIND).find(|token| !is_keyword(token)),
        None | Some(Token::Operator(_))
    )
}
