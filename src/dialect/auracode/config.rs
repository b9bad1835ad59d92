//! Finds and parses AuraCode's hooks.yaml.

use std::sync::Arc;

use super::protocol::{AuraCodeProtocol, DIALECT_ID};
use crate::dialect::api::{ConfigLocation, Dialect, DiscoveryContext};
use crate::dialect::common::entry::{ActionSyntax, COMMON_FIELDS, EntryBuilder};
use crate::dialect::common::event_map::{EventMapFormat, FileContent};
use crate::dialect::common::exit_code::BlockingExitCodes;
#[cfg(test)]
use crate::dialect::common::schema_builder::{SchemaBuilder, create_object_schema};
use crate::dialect::common::text_output::TextOutputFormat;
use crate::dialect::parser::ConfigParser;
use crate::dialect::triggers::Triggers;
use crate::model::{Matcher, OnFailure, Protocol, Scope};
use crate::syntax::{FieldSpec, FieldTables, FieldType, Fields, FileFormat, Finding, Node};

const CONFIG_PATHS: &[&str] = &[".auracode/hooks.yaml", ".auracode/hooks.yml"];

const ENTRY_FIELDS: &[FieldSpec] = &[
    FieldSpec::new("filter", FieldType::String, "A tool name or glob."),
    FieldSpec::new("matcher", FieldType::String, "A regex, searched in the file path."),
    FieldSpec::new("short_circuit", FieldType::Boolean, "Any non-zero exit blocks the tool."),
    FieldSpec::new("timeout", FieldType::PositiveNumber, "The timeout in seconds."),
];

const ENTRY_TABLES: FieldTables = &[ENTRY_FIELDS, COMMON_FIELDS];

pub struct AuraCode;

impl Dialect for AuraCode {
    fn get_id(&self) -> &'static str {
        DIALECT_ID
    }

    fn list_config_locations(&self, context: &DiscoveryContext) -> Vec<ConfigLocation> {
        CONFIG_PATHS.iter().flat_map(|path| context.list_mixed_locations(path, path)).collect()
    }

    fn claims_file(&self, format: FileFormat, _root: &Node) -> bool {
        format == FileFormat::Yaml
    }

    fn parse_config(&self, parser: &mut ConfigParser, root: &Node) {
        // A file that a plugin's manifest lists may hold other settings, whatever its format.
        let is_plugin_file = parser.context.origin.scope == Scope::Plugin;
        let content = if is_plugin_file { FileContent::HooksAndSettings } else { FileContent::HooksOnly };
        EventMapFormat { content, parse_listed_entry: parse_entry }.parse_root(parser, root);
    }

    fn create_default_protocol(&self) -> Arc<dyn Protocol> {
        Arc::new(AuraCodeProtocol::default())
    }

    fn get_variable_name_pattern(&self) -> Option<&'static str> {
        Some(r"TOOL_(?:NAME|INPUT|OUTPUT|RESULT|RESPONSE|ARGS)\w*|FILE_PATH|SESSION_ID")
    }

    #[cfg(test)]
    fn extend_schema(&self, schema: &mut SchemaBuilder) {
        schema.add_listed_entry(create_object_schema(ENTRY_TABLES, &[]));
    }
}

fn parse_entry(parser: &mut ConfigParser, node: &Node, triggers: &Triggers) {
    let mut entry = EntryBuilder::new(parser, node, ENTRY_TABLES);
    entry.parse_action(parser, ActionSyntax::default());
    entry.read_timeout_seconds(parser, "timeout");
    entry.definition.matcher = entry.fields.get_string("filter").map(Matcher::from_globs).unwrap_or_default();
    let mut output_format = TextOutputFormat::from_fields(&entry.fields);
    if entry.fields.is_true("short_circuit") {
        output_format.blocking_codes = BlockingExitCodes::AnyNonZero;
        entry.definition.on_failure.get_or_insert(OnFailure::Deny);
    }
    let path_matcher = parse_path_matcher(parser, &entry.fields);
    entry.build_hooks(parser, triggers, AuraCodeProtocol { output_format, path_matcher });
}

fn parse_path_matcher(parser: &mut ConfigParser, fields: &Fields) -> Option<Matcher> {
    let node = fields.get_node("matcher")?;
    let source = node.as_str().filter(|source| !source.is_empty())?;
    match Matcher::from_regex(source) {
        Ok(matcher) => Some(matcher),
        Err(error) => {
            let help = r"here `matcher` is a regex for the file path, such as '\.py$'; `filter` takes tool globs";
            parser.report(&Finding::new_error(&node.span, error.to_string()).with_help(help));
            None
        }
    }
}
