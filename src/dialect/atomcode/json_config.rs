//! Finds and parses AtomCode's JSON config: `{ "hooks": { "<name>": { "event", "command" } } }`.

use std::sync::Arc;

use super::protocol::{JSON_DIALECT_ID, JsonProtocol};
use crate::dialect::api::{ConfigLocation, Dialect, DiscoveryContext};
use crate::dialect::common::entry::{ActionSyntax, COMMON_FIELDS, EntryBuilder};
use crate::dialect::common::event_map::{EventMapFormat, FileContent, dispatch_listed_entry};
#[cfg(test)]
use crate::dialect::common::schema_builder::SchemaBuilder;
use crate::dialect::parser::{ConfigParser, EntryNode};
use crate::model::{Event, Protocol};
use crate::syntax::{FieldSpec, FieldTables, FieldType, Member, Node};

const ENTRY_FIELDS: &[FieldSpec] = &[FieldSpec::new("event", FieldType::String, "The event.")];

const ENTRY_TABLES: FieldTables = &[ENTRY_FIELDS, COMMON_FIELDS];

pub struct AtomCodeJson;

impl Dialect for AtomCodeJson {
    fn get_id(&self) -> &'static str {
        JSON_DIALECT_ID
    }

    fn list_config_locations(&self, context: &DiscoveryContext) -> Vec<ConfigLocation> {
        context.list_mixed_locations(".atomcode/hooks.json", ".hooks.json")
    }

    /// This dialect has only named entries, so listed entries belong to other dialects.
    fn parse_config(&self, parser: &mut ConfigParser, root: &Node) {
        let format = EventMapFormat { content: FileContent::HooksOnly, parse_listed_entry: dispatch_listed_entry };
        format.parse_root(parser, root);
    }

    fn parse_mixed_entry(&self, parser: &mut ConfigParser, entry: &EntryNode) -> bool {
        let EntryNode::Named(member) = entry else { return false };
        parse_named_entry(parser, member);
        true
    }

    fn create_default_protocol(&self) -> Arc<dyn Protocol> {
        Arc::new(JsonProtocol)
    }

    fn get_variable_name_pattern(&self) -> Option<&'static str> {
        Some(r"ATOMCODE_(?:HOOK|TOOL)_\w+")
    }

    #[cfg(test)]
    fn extend_schema(&self, schema: &mut SchemaBuilder) {
        schema.add_named_entry(ENTRY_TABLES);
    }
}

fn parse_named_entry(parser: &mut ConfigParser, member: &Member) {
    let mut entry = EntryBuilder::new(parser, &member.node, ENTRY_TABLES);
    entry.qualifier = member.key.as_str().into();
    if !entry.definition.has_explicit_name {
        entry.definition.name.clone_from(&member.key);
        entry.definition.has_explicit_name = true;
    }
    entry.reject_value(parser, "json", false, "this hook's output is always parsed");
    let explicit_reads_stdin = entry.fields.get_boolean("readsStdin");
    entry.parse_action(parser, ActionSyntax::default());
    let triggers = entry.parse_triggers(parser, "event");
    entry.build_hooks_with(parser, &triggers, JsonProtocol, |definition| {
        definition.reads_stdin = explicit_reads_stdin.unwrap_or(definition.event == Event::UserPromptSubmit);
    });
}
