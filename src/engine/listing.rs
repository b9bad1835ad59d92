//! The loaded hooks, in the shape of `ListedHook` in index.d.ts.

use serde::Serialize;

use super::runner::Runner;
use crate::config::{HookState, ResolvedHook};
use crate::model::{Event, Scope};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedHook {
    pub name: String,
    pub event: Event,
    #[serde(rename = "type")]
    pub action_type: &'static str,
    pub state: HookState,
    pub scope: Scope,
    pub priority: f64,
    /// `None` for a built-in hook.
    #[serde(flatten)]
    pub details: Option<ListedDetails>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedDetails {
    pub dialect: &'static str,
    #[serde(rename = "runs")]
    pub action_description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matcher: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_matcher: Option<String>,
    #[serde(rename = "if", skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(rename = "async")]
    pub is_background: bool,
    pub timeout_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip)]
    pub is_for_every_event: bool,
    #[serde(skip)]
    pub is_placeholder: bool,
}

impl Runner {
    /// Returns the configured hooks in execution order, then the built-in ones.
    pub fn list_hooks(&self) -> Vec<ListedHook> {
        let mut listed_hooks = Vec::new();
        for resolved_hook in &self.get_hook_set().resolved.hooks {
            if resolved_hook.hook.definition.origin.scope != Scope::Builtin {
                listed_hooks.push(describe_hook(resolved_hook));
            }
        }
        for builtin in self.services.builtins.list_builtins() {
            listed_hooks.push(ListedHook {
                name: builtin.name.to_owned(),
                event: builtin.event,
                action_type: "builtin",
                state: if builtin.is_enabled { HookState::Active } else { HookState::Disabled },
                scope: Scope::Builtin,
                priority: 0.0,
                details: None,
            });
        }
        listed_hooks
    }
}

fn describe_hook(ResolvedHook { hook, state, .. }: &ResolvedHook) -> ListedHook {
    let definition = &hook.definition;
    let origin = &definition.origin;
    let conditions = hook.protocol.get_conditions();
    let details = ListedDetails {
        dialect: hook.protocol.get_dialect_id(),
        action_description: definition.action.format_description(),
        matcher: definition.matcher.source.clone(),
        path_matcher: conditions.path_matcher.and_then(|matcher| matcher.source.clone()),
        rule: conditions.rule.map(String::from),
        is_background: definition.is_background,
        timeout_ms: hook.get_timeout().as_millis() as u64,
        file: origin.file.as_ref().map(|file| file.display().to_string()),
        line: (origin.file.is_some() && origin.line > 0).then_some(origin.line),
        is_for_every_event: definition.is_for_every_event(),
        is_placeholder: definition.is_placeholder(),
    };
    ListedHook {
        name: definition.name.clone(),
        event: definition.event,
        action_type: definition.action.get_type_name(),
        state: *state,
        scope: origin.scope,
        priority: definition.priority,
        details: Some(details),
    }
}
