//! Finds and parses AtomCode's hooks.toml.

use std::sync::Arc;
use std::time::Duration;

use super::protocol::{TOML_DIALECT_ID, TomlProtocol};
use crate::dialect::api::{ConfigLocation, Dialect, DiscoveryContext};
use crate::dialect::common::entry::{ActionSyntax, COMMON_FIELDS, EntryBuilder};
use crate::dialect::common::event_map::report_unknown_section;
#[cfg(test)]
use crate::dialect::common::schema_builder::SchemaBuilder;
use crate::dialect::common::unused_keys::{ActionKeys, report_unused_keys};
use crate::dialect::parser::ConfigParser;
use crate::dialect::triggers::Triggers;
use crate::model::{Action, Batching, Event, OnFailure, Protocol};
use crate::shell::{Command, CommandKind};
use crate::syntax::{FieldSpec, FieldTables, FieldType, Fields, FileFormat, Finding, Node, Severity};
use crate::system::path::resolve_path;
use crate::text::case::matches_identifier;

const CONFIG_PATH: &str = ".atomcode/hooks/hooks.toml";
const DEFAULT_BATCH_SIZE: usize = 10;
const DEFAULT_FLUSH_INTERVAL: Duration = Duration::from_secs(1);

const ENTRY_FIELDS: &[FieldSpec] = &[
    FieldSpec::new("trigger", FieldType::String, "Events, separated by commas."),
    FieldSpec::new("timeout_secs", FieldType::PositiveNumber, "The timeout in seconds."),
];

const SCRIPT_FIELDS: &[FieldSpec] = &[
    FieldSpec::new("script", FieldType::String, "A path relative to this file's directory."),
    FieldSpec::new(
        "script_type",
        FieldType::Enum(&["shell", "bash", "python"]),
        "The interpreter for a script without a shebang.",
    ),
];

const SCRIPT_KEYS: &[ActionKeys] = &[ActionKeys {
    keys: &["script_type"],
    is_used_by: |action| action.as_command().is_some_and(|command| matches!(command.kind, CommandKind::Script { .. })),
    description: "a `script`",
}];

const BATCH_FIELDS: &[FieldSpec] = &[
    FieldSpec::new("batch_size", FieldType::PositiveNumber, "Sends a batch as soon as this many events are queued."),
    FieldSpec::new("flush_interval_ms", FieldType::PositiveNumber, "Sends the queued events at this interval."),
];

/// A top-level array of tables.
struct Section {
    name: &'static str,
    tables: FieldTables,
    parse_entry: fn(&mut ConfigParser, EntryBuilder),
}

const SECTIONS: [Section; 3] = [
    Section { name: "hooks", tables: &[ENTRY_FIELDS, SCRIPT_FIELDS, COMMON_FIELDS], parse_entry: parse_script },
    Section { name: "webhooks", tables: &[ENTRY_FIELDS, COMMON_FIELDS], parse_entry: parse_webhook },
    Section { name: "async_webhooks", tables: &[ENTRY_FIELDS, BATCH_FIELDS, COMMON_FIELDS], parse_entry: parse_batch },
];

pub struct AtomCodeToml;

impl Dialect for AtomCodeToml {
    fn get_id(&self) -> &'static str {
        TOML_DIALECT_ID
    }

    fn list_config_locations(&self, context: &DiscoveryContext) -> Vec<ConfigLocation> {
        context.list_mixed_locations(CONFIG_PATH, CONFIG_PATH)
    }

    fn claims_file(&self, format: FileFormat, _root: &Node) -> bool {
        format == FileFormat::Toml
    }

    fn parse_config(&self, parser: &mut ConfigParser, root: &Node) {
        for member in root.get_members() {
            let Some(section) = SECTIONS.iter().find(|section| matches_identifier(section.name, &member.key)) else {
                report_unknown_section(parser, member, &SECTIONS.map(|section| section.name));
                continue;
            };
            for node in member.node.get_elements() {
                let mut entry = EntryBuilder::new(parser, node, section.tables);
                entry.read_timeout_seconds(parser, "timeout_secs");
                entry.reject_value(parser, "json", false, "this hook's output is always parsed");
                (section.parse_entry)(parser, entry);
            }
        }
    }

    fn create_default_protocol(&self) -> Arc<dyn Protocol> {
        Arc::new(TomlProtocol)
    }

    #[cfg(test)]
    fn extend_schema(&self, schema: &mut SchemaBuilder) {
        for section in SECTIONS {
            schema.add_section(section.name, section.tables);
        }
    }
}

fn parse_script(parser: &mut ConfigParser, mut entry: EntryBuilder) {
    if let Some(script) = entry.fields.get_string("script") {
        entry.set_action("script", Action::Command(create_script_command(parser, script, &entry.fields)));
        if !entry.definition.has_explicit_name {
            script.clone_into(&mut entry.definition.name);
        }
    }
    entry.read_stdin_by_default();
    let has_action_key = ["script", "command", "url"].iter().any(|key| entry.node.has_member(key));
    if !has_action_key && entry.definition.is_enabled {
        let error = Finding::new_error(&entry.node.span, "this hook has no `script`");
        parser.report(&error.with_help("name a file in this directory"));
    }
    entry.parse_action(parser, ActionSyntax::default());
    report_unused_keys(parser, &entry.fields, &entry.definition.action, SCRIPT_KEYS, Severity::Error);
    let triggers = entry.parse_triggers(parser, "trigger");
    let explicit_async = entry.fields.get_boolean("async");
    entry.build_hooks_with(parser, &triggers, TomlProtocol, |definition| {
        let is_background_by_default = definition.event.is_post_tool() || definition.event == Event::TurnComplete;
        let is_fail_closed = definition.event.is_post_tool() && definition.on_failure == Some(OnFailure::Deny);
        let affects_output = definition.replaces_output || is_fail_closed;
        definition.is_background = explicit_async.unwrap_or(is_background_by_default && !affects_output);
    });
}

#[expect(clippy::case_sensitive_file_extension_comparisons, reason = "only a lower-case `.py` selects Python")]
fn create_script_command(parser: &ConfigParser, script: &str, fields: &Fields) -> Command {
    let path = match script.strip_prefix("~/").zip(parser.context.paths.home.as_deref()) {
        Some((relative_path, home)) => home.join(relative_path),
        None => resolve_path(parser.get_base_directory(), script),
    };
    let default_interpreter = match fields.get_variant("script_type") {
        Some("python") => "python3",
        Some("bash") => "bash",
        None if script.ends_with(".py") => "python3",
        _ => "sh",
    };
    let args = fields.get_string_array("args").unwrap_or_default();
    Command::new(CommandKind::Script { path, default_interpreter, args })
}

fn parse_webhook(parser: &mut ConfigParser, mut entry: EntryBuilder) {
    entry.parse_action(parser, ActionSyntax::default());
    let triggers = entry.parse_triggers(parser, "trigger");
    entry.build_hooks(parser, &triggers, TomlProtocol);
}

fn parse_batch(parser: &mut ConfigParser, mut entry: EntryBuilder) {
    entry.qualifier = "batched".into();
    entry.definition.is_background = true;
    entry.reject_value(parser, "async", false, "define a synchronous webhook under `webhooks`");
    entry.parse_action(parser, ActionSyntax::default());
    match &entry.definition.action {
        Action::Webhook(endpoint) => {
            entry.definition.action = Action::Batch(endpoint.clone(), read_batching(&entry.fields));
        }
        Action::Noop => {}
        _ => parser.report(&Finding::new_error(&entry.node.span, "a batched webhook needs a `url`")),
    }
    let is_blank = |node: &Node| node.as_str().is_some_and(|text| text.trim().is_empty());
    let triggers = if entry.node.get_member("trigger").is_none_or(is_blank) {
        Triggers::from_all_events()
    } else {
        entry.parse_triggers(parser, "trigger")
    };
    entry.build_hooks(parser, &triggers, TomlProtocol);
}

fn read_batching(fields: &Fields) -> Batching {
    Batching {
        batch_size: fields.get_number("batch_size").map_or(DEFAULT_BATCH_SIZE, |size| size.ceil() as usize),
        flush_interval: fields.get_milliseconds("flush_interval_ms").unwrap_or(DEFAULT_FLUSH_INTERVAL),
        name_header: "x-atomcode-webhook",
        size_header: "x-atomcode-batch-size",
    }
}
