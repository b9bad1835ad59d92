//! Puts double quotes around variables that hold paths, so that a path with spaces stays one word.

use std::borrow::Cow;

use super::lexer::tokenize_bash;
use super::parser::{NodeKind, parse_tokens, visit_nodes};
use super::token::{Expansion, Parameter, Token, Word, WordPart};

pub(super) fn quote_variables<'a>(text: &'a str, is_path: &dyn Fn(&str) -> bool) -> Cow<'a, str> {
    let mut finder = QuoteFinder { is_path, offsets: Vec::new() };
    if text.contains('$')
        && let Ok(tokens) = tokenize_bash(text)
    {
        finder.search_tokens(&tokens);
    }
    if finder.offsets.is_empty() {
        return text.into();
    }
    finder.offsets.sort_unstable();
    let mut quoted = String::with_capacity(text.len() + finder.offsets.len());
    let mut start = 0;
    for offset in finder.offsets {
        quoted.push_str(&text[start..offset]);
        quoted.push('"');
        start = offset;
    }
    (quoted + &text[start..]).into()
}

struct QuoteFinder<'a> {
    is_path: &'a dyn Fn(&str) -> bool,
    /// The byte offsets at which to insert a double quote.
    offsets: Vec<usize>,
}

impl QuoteFinder<'_> {
    fn search_tokens(&mut self, tokens: &[Token]) {
        visit_nodes(&parse_tokens(tokens).list, &mut |node| {
            let (assignments, words) = node.split_assignments();
            for word in assignments {
                self.search_word(word, false);
            }
            for word in words {
                self.search_word(word, !matches!(node.kind, NodeKind::Case | NodeKind::Test));
            }
            for redirect in node.redirects.iter().filter(|redirect| !redirect.is_here_document()) {
                self.search_word(redirect.target, redirect.operator != "<<<");
            }
        });
    }

    /// `is_split` is true if the shell splits the unquoted expansions of `word`.
    fn search_word(&mut self, word: &Word, is_split: bool) {
        for expansion in word.list_expansions() {
            let mut is_nested_word_split = false;
            match expansion {
                Expansion::Commands { tokens, .. } => self.search_tokens(tokens),
                Expansion::Parameter(parameter) if is_split && !parameter.is_quoted => {
                    if is_quotable(parameter) && (self.is_path)(&parameter.name) {
                        self.offsets.extend(parameter.span.iter().flat_map(|span| [span.start, span.end]));
                    } else {
                        is_nested_word_split = matches!(parameter.operator, ":-" | "-" | ":+" | "+");
                    }
                }
                Expansion::Array(_) => is_nested_word_split = true,
                _ => {}
            }
            for nested_word in expansion.list_nested_words() {
                self.search_word(nested_word, is_nested_word_split);
            }
        }
    }
}

/// True for `$NAME`, `${NAME}`, and `${NAME:-default}` if quotes do not change the meaning of `default`.
fn is_quotable(parameter: &Parameter) -> bool {
    let is_plain = |part: &WordPart| match part {
        WordPart::Unquoted(text) => !text.contains([' ', '\t', '\n', '*', '?', '[', '~']),
        WordPart::Extended(expansion) => match &**expansion {
            Expansion::Parameter(nested) => is_quotable(nested),
            other => matches!(other, Expansion::Commands { .. }),
        },
        _ => false,
    };
    let operand = &parameter.operand.parts;
    let has_plain_operand = match parameter.operator {
        "" => operand.is_empty(),
        ":-" | "-" | ":?" | "?" => operand.iter().all(is_plain),
        _ => false,
    };
    has_plain_operand && parameter.prefix.is_none() && parameter.subscript.is_none()
}
