//! The errors that the parsers return.

use super::tree::Span;
use crate::limits::MAX_CONFIG_DEPTH;

#[derive(Debug)]
pub struct SyntaxError {
    pub span: Span,
    pub kind: SyntaxErrorKind,
}

#[derive(Debug, thiserror::Error)]
pub enum SyntaxErrorKind {
    #[error("invalid JSON: {0}")]
    Json(String),
    #[error("invalid TOML: {0}")]
    Toml(String),
    #[error("invalid YAML: {0}")]
    Yaml(String),
    #[error("the file is empty; write {{}} for no hooks")]
    Empty,
    #[error("nested deeper than {MAX_CONFIG_DEPTH} levels")]
    TooDeep,
}

pub(super) fn check_depth(depth: usize, span: &Span) -> Result<(), SyntaxError> {
    if depth > MAX_CONFIG_DEPTH {
        return Err(SyntaxError { span: span.clone(), kind: SyntaxErrorKind::TooDeep });
    }
    Ok(())
}
