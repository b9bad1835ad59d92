//! One approved hook, or the approved settings of one file, as a trust list stores it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::dialect::{find_dialect, get_default_dialect};
use crate::model::{Action, Event, Hook, HookDefinition, OnFailure, Origin, Paths};
use crate::shell::{Command, CommandKind};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrustEntry {
    /// The hash of format 1, which covers only the scripts that the command names. Older releases compare it.
    #[serde(rename = "hash")]
    pub legacy_hash: String,
    /// Covers all project code that the hook runs. `None` in an entry of format 1 that has not been migrated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_hash: Option<String>,
    /// The config file: relative to the project if it is the project's, and otherwise absolute.
    pub file: String,
    pub name: String,
    /// Set for a project hook whose absence matters: one that can block, or that runs after a tool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<StoredGuard>,
    /// Set for a user's hook that is a filter: the hash of its definition, which survives an edit of its script.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_filter_hash: Option<String>,
}

impl TrustEntry {
    /// True for a guard or a filter, whose removal needs trust.
    pub fn is_required(&self) -> bool {
        self.guard.as_ref().is_some_and(|guard| guard.is_filter || guard.get_event() == Event::PreToolUse)
    }

    /// False for a user's hook.
    pub(super) fn is_from_project(&self) -> bool {
        Path::new(&self.file).is_relative()
    }

    /// True for a post-tool hook of format 1 that is not known to be a filter. That format did not store it.
    pub(super) fn may_be_unknown_filter(&self) -> bool {
        let is_candidate = |guard: &StoredGuard| !guard.is_filter && guard.get_event().is_post_tool();
        self.content_hash.is_none() && self.guard.as_ref().is_some_and(is_candidate)
    }

    /// Marks an entry of format 1 as a filter if it fails closed, or if its name is the command of a filter.
    pub(super) fn infer_filter(&mut self, paths: &Paths) {
        let Some(guard) = &mut self.guard else { return };
        let mut hook = guard.create_placeholder(self.name.clone(), String::new(), Origin::default());
        hook.definition.action = Action::Command(Command::new(CommandKind::Shell(self.name.clone())));
        guard.is_filter = guard.on_failure == Some(OnFailure::Deny) || hook.is_declared_filter(paths);
    }

    /// True if both entries have the same name in the same file, and apply to the same calls.
    pub(super) fn is_version_of(&self, other: &TrustEntry) -> bool {
        self.file == other.file && self.name == other.name && self.guard == other.guard
    }
}

/// What a placeholder needs in order to replace a hook whose trusted definition no longer exists.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredGuard {
    event: String,
    on_failure: Option<OnFailure>,
    matcher: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    dialect: Option<String>,
    /// Format 1 requires this flag, and lists without `dialect` have nothing else to tell the dialect by.
    #[serde(rename = "claude")]
    has_flagged_dialect: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_filter: bool,
}

/// The dialect that `StoredGuard::has_flagged_dialect` stands for.
const FLAGGED_DIALECT_ID: &str = "claude";

impl StoredGuard {
    pub(super) fn from_hook(hook: &Hook, paths: &Paths) -> Option<StoredGuard> {
        let definition = &hook.definition;
        let affects_result = definition.can_block(hook.get_policy()) || definition.event.is_post_tool();
        if !definition.is_enabled || definition.is_background || !affects_result {
            return None;
        }
        let dialect_id = hook.protocol.get_dialect_id();
        Some(StoredGuard {
            event: definition.event.get_name().to_owned(),
            // A changed guard yields `ask` even if it is fail-closed.
            on_failure: if definition.is_guard() { None } else { definition.on_failure },
            matcher: definition.matcher.source.clone(),
            dialect: Some(dialect_id.to_owned()),
            has_flagged_dialect: dialect_id == FLAGGED_DIALECT_ID,
            is_filter: hook.is_declared_filter(paths),
        })
    }

    pub(super) fn create_placeholder(&self, name: String, cause: String, origin: Origin) -> Hook {
        let dialect_id = self.dialect.as_deref().or(self.has_flagged_dialect.then_some(FLAGGED_DIALECT_ID));
        let dialect = dialect_id.and_then(find_dialect).unwrap_or_else(get_default_dialect);
        let definition = HookDefinition {
            event: self.get_event(),
            on_failure: self.on_failure,
            matcher: dialect.restore_matcher(self.matcher.as_deref().unwrap_or("")),
            replaces_output: self.is_filter,
            ..HookDefinition::new_placeholder(name, cause, origin)
        };
        Hook { definition, protocol: dialect.create_default_protocol() }
    }

    fn get_event(&self) -> Event {
        Event::parse(&self.event).unwrap_or(Event::PreToolUse)
    }
}
