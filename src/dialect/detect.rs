//! Parses config text with its dialect, which is detected if the file's location does not determine it.

use super::api::Dialect;
use super::parser::{ConfigParser, EntryNode, ParseContext, ParsedConfig};
use super::registry::{DIALECTS, get_default_dialect};
use crate::limits::MAX_CONFIG_BYTES;
use crate::syntax::{Diagnostics, Document, FileFormat, Finding, Node, ReadError};

/// With `dialect` unset, the first dialect that claims the file parses it.
pub fn parse_config_text(text: String, dialect: Option<&dyn Dialect>, context: ParseContext) -> ParsedConfig {
    if text.len() > MAX_CONFIG_BYTES {
        return create_unreadable_config(&ReadError::TooLarge, context);
    }
    let format = context.origin.file.as_deref().map_or(FileFormat::Json, FileFormat::from_path);
    let parse_result = format.parse_text(&text);
    let mut parser = create_parser(text, context);
    match parse_result {
        Ok(root) if root.is_object() => {
            // A manifest may list a file in a format that its own dialect does not use.
            let dialect = dialect.filter(|dialect| format == FileFormat::Json || dialect.claims_file(format, &root));
            parser.is_mixed = dialect.is_none();
            let dialect = dialect.unwrap_or_else(|| detect_dialect(format, &root));
            parser.config.dialect_id = dialect.get_id();
            dialect.parse_config(&mut parser, &root);
        }
        Ok(root) => {
            let problem = format!("a config must be an object, not {}", root.describe_type());
            parser.report_with_placeholder(&Finding::new_error(&root.span, problem));
        }
        Err(errors) => {
            for error in &errors {
                parser.report(&Finding::new_error(&error.span, error.kind.to_string()));
            }
            parser.add_hook(parser.create_placeholder(&errors[0].span), parser.default_protocol.clone());
        }
    }
    parser.config.diagnostics.sort_by_location();
    parser.config
}

/// Returns a config that holds only `error` and a placeholder guard.
pub fn create_unreadable_config(error: &ReadError, context: ParseContext) -> ParsedConfig {
    let mut parser = create_parser(String::new(), context);
    parser.report_with_placeholder(&Finding::new_error(&(0..0), error.to_string()));
    parser.config
}

fn create_parser(text: String, context: ParseContext) -> ConfigParser {
    let diagnostics = Diagnostics::new(Document::new(context.origin.file.clone(), text));
    ConfigParser {
        context,
        config: ParsedConfig { diagnostics, ..Default::default() },
        is_mixed: false,
        default_protocol: get_default_dialect().create_default_protocol(),
        dispatch_entry,
    }
}

fn detect_dialect(format: FileFormat, root: &Node) -> &'static dyn Dialect {
    DIALECTS.iter().copied().find(|dialect| dialect.claims_file(format, root)).unwrap_or_else(get_default_dialect)
}

fn dispatch_entry(parser: &mut ConfigParser, entry: &EntryNode) {
    for dialect in DIALECTS {
        if dialect.parse_mixed_entry(parser, entry) {
            return;
        }
    }
}
