//! Parses one handler of a matcher group.

use super::protocol::ClaudeProtocol;
use crate::dialect::common::decision_output::BackgroundReason;
use crate::dialect::common::endpoint::VariableExpansion;
use crate::dialect::common::entry::{ActionSyntax, COMMON_FIELDS, EntryBuilder};
use crate::dialect::common::matcher_group::{SpannedMatcher, parse_matcher};
use crate::dialect::common::rule::Rule;
use crate::dialect::common::unused_keys::{ActionKeys, report_unused_keys};
use crate::dialect::parser::ConfigParser;
use crate::dialect::triggers::Triggers;
use crate::model::Action;
use crate::shell::CommandKind;
use crate::syntax::{FieldSpec, FieldTables, FieldType, Fields, Finding, Node, Severity};

const HANDLER_FIELDS: &[FieldSpec] = &[
    FieldSpec::new("type", FieldType::String, "command, http, prompt, agent or mcp_tool."),
    FieldSpec::new("if", FieldType::String, "A permission rule, such as `Bash(git *)`, that the call must match."),
    FieldSpec::new("timeout", FieldType::PositiveNumber, "The timeout in seconds."),
    FieldSpec::new("shell", FieldType::Enum(&["bash", "powershell"]), "The shell."),
    FieldSpec::new("asyncRewake", FieldType::Boolean, "As `async`; exit code 2 then sends stderr to the model."),
    FieldSpec::new("allowedEnvVars", FieldType::StringArray, "The variables that header values may read."),
    FieldSpec::new("prompt", FieldType::String, "For `prompt` and `agent`. $ARGUMENTS is replaced by the payload."),
    FieldSpec::new("model", FieldType::String, "For `prompt` and `agent`."),
    FieldSpec::new("server", FieldType::String, "For `mcp_tool`."),
    FieldSpec::new("tool", FieldType::String, "For `mcp_tool`."),
    FieldSpec::new("input", FieldType::Any, "For `mcp_tool`. Strings may contain ${tool_input.field}."),
    FieldSpec::new("continueOnBlock", FieldType::Any, "Passed to the host's function."),
    FieldSpec::new("statusMessage", FieldType::Any, "Accepted, with no effect."),
    FieldSpec::new("once", FieldType::Any, "Accepted, with no effect."),
    FieldSpec::new("rewakeMessage", FieldType::Any, "Accepted, with no effect."),
    FieldSpec::new("rewakeSummary", FieldType::Any, "Accepted, with no effect."),
];

/// Claude Code runs a handler that has the keys of another type, so these are warnings.
const HANDLER_TYPE_KEYS: &[ActionKeys] = &[
    ActionKeys {
        keys: &["shell"],
        is_used_by: |action| action.as_command().is_some_and(|command| !matches!(command.kind, CommandKind::Exec(_))),
        description: "a `command` without `args`",
    },
    ActionKeys { keys: &["allowedEnvVars"], is_used_by: Action::is_http_request, description: "an `http` handler" },
    ActionKeys {
        keys: &["prompt", "model", "server", "tool", "input"],
        is_used_by: |action| matches!(action, Action::HostHandler { .. }),
        description: "a handler that the host runs",
    },
];

pub const HANDLER_TABLES: FieldTables = &[HANDLER_FIELDS, COMMON_FIELDS];

pub fn parse_handler(
    parser: &mut ConfigParser,
    node: &Node,
    group_matcher: Option<&SpannedMatcher>,
    triggers: &Triggers,
) {
    let mut entry = EntryBuilder::new(parser, node, HANDLER_TABLES);
    let handler_matcher = parse_matcher(parser, &entry.fields, triggers);
    let SpannedMatcher { matcher, span } = handler_matcher.or_else(|| group_matcher.cloned()).unwrap_or_default();
    entry.qualifier = matcher.source.as_deref().unwrap_or_default().into();
    entry.definition.matcher = matcher;
    entry.definition.origin.matcher_span = span;
    entry.read_stdin_by_default();
    entry.reject_value(parser, "json", true, "this hook prints `hookSpecificOutput`, not `result`");
    entry.read_timeout_seconds(parser, "timeout");

    let mut protocol = ClaudeProtocol { rule: parse_rule(parser, &entry.fields), ..Default::default() };
    if entry.fields.is_true("asyncRewake") {
        entry.definition.is_background = true;
        protocol.background_reason = BackgroundReason::AddToContext;
    }

    parse_handler_type(parser, &mut entry);
    let syntax = ActionSyntax {
        create_shell_command: match entry.fields.get_variant("shell") {
            Some("powershell") => CommandKind::PowerShell,
            _ => CommandKind::PosixShell,
        },
        variable_expansion: VariableExpansion::AtCall { allowlist_key: "allowedEnvVars" },
    };
    entry.parse_action(parser, syntax);
    report_unused_keys(parser, &entry.fields, &entry.definition.action, HANDLER_TYPE_KEYS, Severity::Warning);
    entry.build_hooks(parser, triggers, protocol);
}

fn parse_rule(parser: &mut ConfigParser, fields: &Fields) -> Option<Rule> {
    let node = fields.get_node("if")?;
    let rule = Rule::parse(node.as_str()?);
    if !rule.is_valid() {
        let warning = Finding::new_warning(&node.span, "this rule cannot be parsed, so the hook always runs");
        parser.report(&warning.with_help("write it as `Bash(git *)`"));
    }
    Some(rule)
}

/// For `command` and `http`, the presence of `command` or `url` determines the action.
fn parse_handler_type(parser: &mut ConfigParser, entry: &mut EntryBuilder) {
    let Some(node) = entry.fields.get_node("type") else { return };
    match node.as_str().unwrap_or_default().trim().to_ascii_lowercase().as_str() {
        "command" | "http" => {}
        "prompt" => parse_host_handler(parser, entry, "prompt", &["prompt"]),
        "agent" => parse_host_handler(parser, entry, "agent", &["prompt"]),
        "mcp_tool" => parse_host_handler(parser, entry, "mcp_tool", &["server", "tool"]),
        handler_type => {
            let error = Finding::new_error(&node.span, format!("unknown handler type `{handler_type}`"));
            parser.report(&error.with_help("use `command`, `http`, `prompt`, `agent` or `mcp_tool`"));
        }
    }
}

fn parse_host_handler(
    parser: &mut ConfigParser,
    entry: &mut EntryBuilder,
    handler_type: &'static str,
    required_keys: &[&'static str],
) {
    for key in required_keys {
        if !entry.node.has_member(key) {
            parser.report(&Finding::new_error(&entry.node.span, format!("a `{handler_type}` handler needs `{key}`")));
        }
    }
    entry.set_action(required_keys[0], Action::HostHandler { handler_type, json: entry.node.to_canonical_json() });
}
