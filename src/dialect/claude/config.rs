//! Recognizes and parses Claude Code's settings files.

use std::path::Path;
use std::sync::Arc;

use super::discovery::{list_plugin_files, list_settings_files};
#[cfg(test)]
use super::handler::HANDLER_TABLES;
use super::handler::parse_handler;
use super::protocol::{ClaudeProtocol, DIALECT_ID};
use crate::dialect::api::{ConfigLocation, Dialect, DiscoveryContext};
use crate::dialect::common::event_map::{EventMapFormat, FileContent, dispatch_listed_entry};
use crate::dialect::common::matcher_group::{is_group_or_handler, parse_group};
use crate::dialect::common::rule_matcher::create_rule_matcher;
#[cfg(test)]
use crate::dialect::common::schema_builder::SchemaBuilder;
use crate::dialect::parser::{ConfigParser, EntryNode};
use crate::dialect::triggers::Triggers;
use crate::model::{FileSettings, Matcher, Protocol, Scope};
use crate::syntax::{FileFormat, Node};

/// Top-level keys that identify a settings file even if it has no hooks.
const SETTINGS_KEYS: &[&str] = &["permissions", "disableAllHooks", "statusLine", "enabledPlugins"];

pub struct Claude;

impl Dialect for Claude {
    fn get_id(&self) -> &'static str {
        DIALECT_ID
    }

    fn get_opt_in_name(&self) -> Option<&'static str> {
        Some("Claude Code")
    }

    fn list_config_locations(&self, context: &DiscoveryContext) -> Vec<ConfigLocation> {
        list_settings_files(context)
    }

    fn list_plugin_locations(&self, root: &Path) -> Vec<ConfigLocation> {
        list_plugin_files(root)
    }

    fn claims_file(&self, format: FileFormat, root: &Node) -> bool {
        format == FileFormat::Json && matches_config_shape(root)
    }

    fn parse_config(&self, parser: &mut ConfigParser, root: &Node) {
        if parser.context.origin.scope != Scope::Plugin {
            parser.config.settings = read_file_settings(root);
        }
        let parse_listed_entry = if parser.is_mixed { dispatch_listed_entry } else { parse_entry };
        EventMapFormat { content: FileContent::HooksAndSettings, parse_listed_entry }.parse_root(parser, root);
    }

    fn parse_mixed_entry(&self, parser: &mut ConfigParser, entry: &EntryNode) -> bool {
        match entry {
            EntryNode::Listed(node, triggers) if is_group_or_handler(node) => {
                parse_entry(parser, node, triggers);
                true
            }
            _ => false,
        }
    }

    fn create_default_protocol(&self) -> Arc<dyn Protocol> {
        Arc::new(ClaudeProtocol::default())
    }

    fn restore_matcher(&self, source: &str) -> Matcher {
        create_rule_matcher(source).or_else(|| Matcher::from_names_or_regex(source).ok()).unwrap_or_default()
    }

    fn list_host_handler_types(&self) -> &'static [&'static str] {
        &["prompt", "agent", "mcp_tool"]
    }

    fn get_variable_name_pattern(&self) -> Option<&'static str> {
        Some(r"CLAUDE_(?:TOOL_\w+|FILE_PATHS?|PROJECT_DIR|PLUGIN_ROOT|USER_PROMPT)")
    }

    #[cfg(test)]
    fn extend_schema(&self, schema: &mut SchemaBuilder) {
        schema.add_matcher_group(HANDLER_TABLES);
    }
}

fn matches_config_shape(root: &Node) -> bool {
    let events = root.get_member("hooks").unwrap_or(root).get_members();
    let has_group =
        events.iter().any(|event| event.node.is_array() && event.node.get_elements().iter().any(is_group_or_handler));
    has_group || SETTINGS_KEYS.iter().any(|key| root.has_member(key))
}

fn read_file_settings(root: &Node) -> FileSettings {
    let mut env = root.get_member("env").map(Node::to_string_map).unwrap_or_default();
    env.retain(|(name, value)| !name.contains(['=', '\0']) && !value.contains('\0'));
    FileSettings { env, disables_all_hooks: root.get_member("disableAllHooks").and_then(Node::to_boolean) }
}

fn parse_entry(parser: &mut ConfigParser, node: &Node, triggers: &Triggers) {
    parse_group::<ClaudeProtocol>(parser, node, triggers, parse_handler);
}
