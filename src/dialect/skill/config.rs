//! Parses an event map whose entries are commands, webhooks or callbacks.

use std::sync::Arc;

use super::callback::CallbackProtocol;
use super::protocol::{DIALECT_ID, SkillProtocol};
use crate::dialect::api::Dialect;
use crate::dialect::common::entry::{ActionSyntax, COMMON_FIELDS, EntryBuilder};
use crate::dialect::common::event_map::{EventMapFormat, FileContent, dispatch_listed_entry};
#[cfg(test)]
use crate::dialect::common::schema_builder::{SchemaBuilder, create_object_schema};
use crate::dialect::common::text_output::TextOutputFormat;
use crate::dialect::parser::{ConfigParser, EntryNode};
use crate::dialect::triggers::Triggers;
use crate::model::{Action, Protocol};
use crate::syntax::{FieldSpec, FieldType, FileFormat, Finding, Node};

const CALLBACK_FIELDS: &[FieldSpec] = &[FieldSpec::new("handler", FieldType::Any, "A function.")];

pub struct Skill;

impl Dialect for Skill {
    fn get_id(&self) -> &'static str {
        DIALECT_ID
    }

    fn claims_file(&self, format: FileFormat, _root: &Node) -> bool {
        format == FileFormat::Json
    }

    fn parse_config(&self, parser: &mut ConfigParser, root: &Node) {
        let parse_listed_entry = if parser.is_mixed { dispatch_listed_entry } else { parse_entry };
        EventMapFormat { content: FileContent::HooksOnly, parse_listed_entry }.parse_root(parser, root);
    }

    fn parse_mixed_entry(&self, parser: &mut ConfigParser, entry: &EntryNode) -> bool {
        let EntryNode::Listed(node, triggers) = entry else { return false };
        parse_entry(parser, node, triggers);
        true
    }

    fn create_default_protocol(&self) -> Arc<dyn Protocol> {
        Arc::new(SkillProtocol::default())
    }

    fn get_variable_name_pattern(&self) -> Option<&'static str> {
        Some(r"HOOK_TOOL_\w+")
    }

    #[cfg(test)]
    fn extend_schema(&self, schema: &mut SchemaBuilder) {
        schema.add_listed_entry(serde_json::json!({ "type": "string" }));
        schema.add_listed_entry(create_object_schema(&[COMMON_FIELDS], &[]));
    }
}

fn parse_entry(parser: &mut ConfigParser, node: &Node, triggers: &Triggers) {
    let mut entry = EntryBuilder::new(parser, node, &[COMMON_FIELDS, CALLBACK_FIELDS]);
    parse_callback(parser, &mut entry);
    entry.parse_action(parser, ActionSyntax::default());
    if matches!(entry.definition.action, Action::Callback(_)) {
        entry.build_hooks(parser, triggers, CallbackProtocol);
    } else {
        let protocol = SkillProtocol { output_format: TextOutputFormat::from_fields(&entry.fields) };
        entry.build_hooks(parser, triggers, protocol);
    }
}

/// lib/callbacks.js replaces each function in a config with `{ "$callback": id, "$name": name }`.
fn parse_callback(parser: &mut ConfigParser, entry: &mut EntryBuilder) {
    let handler = entry.fields.get_node("handler");
    let reference = handler.unwrap_or(entry.node);
    // A file must not be able to refer to the host's functions.
    let is_inline_config = parser.context.origin.file.is_none();
    if is_inline_config && let Some(callback_id) = reference.get_member("$callback").and_then(Node::to_number) {
        entry.set_action("handler", Action::Callback(callback_id as u32));
        if !entry.definition.has_explicit_name {
            entry.definition.name = reference.get_member("$name").and_then(Node::to_scalar_text).unwrap_or_default();
        }
    } else if let Some(handler) = handler {
        parser.report(&Finding::new_error(&handler.span, "`handler` must be a function"));
    }
}
