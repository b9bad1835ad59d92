//! Reports the keys that an entry's field tables accept, but that would have no effect on its action.

use crate::dialect::parser::ConfigParser;
use crate::model::Action;
use crate::syntax::{Fields, Finding, Node, Severity};

/// Keys that only some actions use.
pub struct ActionKeys {
    pub keys: &'static [&'static str],
    pub is_used_by: fn(&Action) -> bool,
    /// Completes the sentence "`key` applies only to".
    pub description: &'static str,
}

pub const COMMON_ACTION_KEYS: &[ActionKeys] = &[
    ActionKeys {
        keys: &["args", "env", "readsStdin"],
        is_used_by: |action| action.as_command().is_some(),
        description: "a command",
    },
    ActionKeys {
        keys: &["method", "headers", "retries"],
        is_used_by: Action::is_http_request,
        description: "a webhook",
    },
    ActionKeys {
        keys: &["json"],
        is_used_by: |action| matches!(action, Action::Command(_) | Action::Webhook(_)),
        description: "a command or a synchronous webhook",
    },
];

pub fn report_unused_keys(
    parser: &mut ConfigParser,
    fields: &Fields,
    action: &Action,
    table: &[ActionKeys],
    severity: Severity,
) {
    // The entry is disabled, or its action is invalid.
    if matches!(action, Action::Noop) {
        return;
    }
    for ActionKeys { keys, description, .. } in table.iter().filter(|row| !(row.is_used_by)(action)) {
        for key in *keys {
            if let Some(node) = fields.get_node(key).filter(|node| !is_empty_value(node)) {
                let problem = format!("`{key}` applies only to {description}");
                let create_finding =
                    if severity == Severity::Error { Finding::new_error } else { Finding::new_warning };
                parser.report(&create_finding(&node.span, problem).with_help("remove it"));
            }
        }
    }
}

/// True for `false`, `0`, `[]` and `{}`, which request nothing.
fn is_empty_value(node: &Node) -> bool {
    node.to_boolean() == Some(false)
        || node.get_elements().is_empty()
        || (node.is_object() && node.get_members().is_empty())
}
