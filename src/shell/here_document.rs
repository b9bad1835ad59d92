//! Reads here-documents, whose bodies start on the line after their operators.

use super::lexer::{Lexer, PendingHereDocument, WordEnd};
use super::token::{Word, WordPart};

impl Lexer<'_> {
    pub(super) fn read_here_document_delimiter(
        &mut self,
        operator: &str,
        token_index: usize,
    ) -> Option<PendingHereDocument> {
        while self.consume_any(&[" ", "\t"]).is_some() {}
        let start = self.offset;
        let word = self.read_word(WordEnd::Metacharacter(None), false)?;
        let source = &self.text[start..self.offset];
        if source.is_empty() {
            return None;
        }
        let delimiter = word.to_literal().unwrap_or_else(|| source.replace(['\'', '"', '\\'], ""));
        let is_quoted = source.contains(['\'', '"', '\\']);
        Some(PendingHereDocument { token_index, delimiter, strips_tabs: operator == "<<-", is_quoted })
    }

    /// The end of the text also ends the body, as in bash and dash.
    pub(super) fn read_here_document_body(&mut self, pending: &PendingHereDocument) -> Option<Word> {
        let start = self.offset;
        let mut end = start;
        let mut is_continuation = false;
        for line in self.get_remaining().split_inclusive('\n') {
            self.offset += line.len();
            let line = line.strip_suffix('\n').unwrap_or(line);
            let line = if pending.strips_tabs { line.trim_start_matches('\t') } else { line };
            if line == pending.delimiter && !is_continuation {
                break;
            }
            is_continuation = !pending.is_quoted && (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;
            end = self.offset;
        }
        let body = &self.text[start..end];
        if pending.is_quoted || !body.contains(['$', '`', '\\']) {
            return Some(Word { parts: vec![WordPart::SingleQuoted(body.to_owned())] });
        }
        self.read_embedded(&self.text[..end], start, |lexer| lexer.read_word(WordEnd::EndOfText, true))
    }
}
