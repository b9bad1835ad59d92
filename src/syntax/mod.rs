//! Parses JSON, TOML and YAML into one tree with source spans, and reports problems against those spans.

mod diagnostic;
mod document;
mod error;
mod fields;
mod file_format;
mod json;
mod toml;
mod tree;
mod yaml;

pub use diagnostic::{Diagnostic, Finding, Severity};
pub use document::{Diagnostics, Document, ReadError, read_config_text};
pub use fields::{FieldSpec, FieldTables, FieldType, Fields, is_comment_key, warn_unknown_key};
pub use file_format::FileFormat;
pub use tree::{Member, Node, Span};
