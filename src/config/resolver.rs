//! Combines the hooks of all configs into one list in execution order, applying trust, overrides and deduplication.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;
use serde::Serialize;

use super::file::ConfigFile;
use super::scoped_settings::ScopedSettings;
use super::trust::{CheckedFile, CheckedHook, TrustStatus, WatchedFile};
use crate::dialect::ParsedConfig;
use crate::model::{Event, Hook, HookDefinition, MergeStrategy, Origin, Scope};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum HookState {
    Active,
    Disabled,
    Overridden,
    Untrusted,
    Duplicate,
}

pub struct ResolvedHook {
    pub hook: Arc<Hook>,
    pub state: HookState,
    /// If one of these changes, the hook's trust must be evaluated again.
    pub scripts: Vec<WatchedFile>,
}

#[derive(Default)]
pub struct ResolvedHooks {
    /// Sorted by event, then by descending priority, then in load order.
    pub hooks: Vec<ResolvedHook>,
    pub file_settings: ScopedSettings,
    /// Each session receives each of these once.
    pub notices: Arc<IndexSet<String>>,
}

/// Collects hooks in load order.
#[derive(Default)]
pub(super) struct Resolver {
    hooks: Vec<ResolvedHook>,
    file_settings: ScopedSettings,
    notices: IndexSet<String>,
    /// The index and the placeholder of each hook with `TrustStatus::UntrustedCode`.
    untrusted_code_hooks: Vec<(usize, Option<Arc<Hook>>)>,
}

/// A default name is only the command text, so it overrides a hook only if the event and the matcher are equal too.
#[derive(PartialEq, Eq, Hash)]
enum OverrideKey {
    ExplicitName(String),
    DefaultName { name: String, event: Event, matcher: Option<String> },
}

impl OverrideKey {
    fn from_name(definition: &HookDefinition) -> Self {
        OverrideKey::ExplicitName(definition.name.clone())
    }

    fn from_definition(definition: &HookDefinition) -> Self {
        let matcher = definition.matcher.source.clone();
        OverrideKey::DefaultName { name: definition.name.clone(), event: definition.event, matcher }
    }
}

impl Resolver {
    pub fn add_hook(&mut self, hook: Arc<Hook>) -> &mut ResolvedHook {
        let state = if hook.definition.is_enabled { HookState::Active } else { HookState::Disabled };
        self.hooks.push_mut(ResolvedHook { hook, state, scripts: Vec::new() })
    }

    pub fn add_notice(&mut self, notice: String) {
        self.notices.insert(notice);
    }

    pub fn add_inline_config(&mut self, config: &ParsedConfig) {
        for hook in &config.hooks {
            self.add_hook(hook.clone());
        }
        self.file_settings.add_file(&Origin::default(), config.dialect_id, &config.settings);
        for diagnostic in config.diagnostics.items.iter().filter(|diagnostic| diagnostic.disables_hook) {
            self.add_notice(format!("Hook config problem: {}", diagnostic.format_line()));
        }
    }

    pub fn add_file(&mut self, checked_file: CheckedFile) {
        let file = checked_file.file;
        self.notices.extend(format_problem_notice(file));
        self.notices.extend(format_trust_notice(&checked_file));
        self.notices.extend(checked_file.notices);
        if checked_file.are_settings_trusted {
            let config = &file.active_config;
            self.file_settings.add_file(&file.source.origin, config.dialect_id, &config.settings);
        }
        for CheckedHook { hook, status, scripts } in checked_file.hooks {
            let index = self.hooks.len();
            self.add_hook(hook).scripts = scripts;
            match status {
                TrustStatus::Trusted => {}
                TrustStatus::Untrusted => self.hooks[index].state = HookState::Untrusted,
                TrustStatus::UntrustedCode { placeholder } => self.untrusted_code_hooks.push((index, placeholder)),
            }
        }
    }

    pub fn finish(mut self) -> ResolvedHooks {
        self.apply_overrides();
        self.apply_file_settings();
        self.replace_untrusted_code();
        self.mark_duplicates();
        self.hooks.sort_by(|left, right| {
            let (left, right) = (&left.hook.definition, &right.hook.definition);
            left.event.cmp(&right.event).then(right.priority.total_cmp(&left.priority))
        });
        ResolvedHooks { hooks: self.hooks, file_settings: self.file_settings, notices: Arc::new(self.notices) }
    }

    fn apply_overrides(&mut self) {
        let mut project_hooks = HashMap::new();
        for ResolvedHook { hook, .. } in self.hooks.iter().filter(|hook| hook.takes_part_in_override(Scope::Project)) {
            let definition = &hook.definition;
            if definition.has_explicit_name {
                project_hooks.insert(OverrideKey::from_name(definition), hook.clone());
            } else {
                project_hooks.insert(OverrideKey::from_definition(definition), hook.clone());
            }
        }
        if project_hooks.is_empty() {
            return;
        }
        for resolved_hook in self.hooks.iter_mut().filter(|hook| hook.takes_part_in_override(Scope::User)) {
            let definition = &resolved_hook.hook.definition;
            let keys = [OverrideKey::from_name(definition), OverrideKey::from_definition(definition)];
            if let Some(project_hook) = keys.iter().find_map(|key| project_hooks.get(key)) {
                resolved_hook.state = HookState::Overridden;
                let verb = if project_hook.definition.is_enabled { "overrides" } else { "disables" };
                self.notices.extend(format_override_notice(&project_hook.definition.origin, verb, definition));
            }
        }
    }

    fn apply_file_settings(&mut self) {
        for ResolvedHook { hook, state, .. } in &mut self.hooks {
            if self.file_settings.merge_settings(hook).disables_all_hooks != Some(true) || *state != HookState::Active {
                continue;
            }
            *state = HookState::Disabled;
            if let Some(origin) = self.file_settings.find_disabling_origin(hook) {
                self.notices.extend(format_override_notice(origin, "disables", &hook.definition));
            }
        }
    }

    /// A hook that is overridden or disabled would not have run, so it needs neither a placeholder nor a notice.
    fn replace_untrusted_code(&mut self) {
        // The reverse order keeps the remaining indices valid.
        for (index, placeholder) in std::mem::take(&mut self.untrusted_code_hooks).into_iter().rev() {
            let ResolvedHook { hook, state, .. } = &mut self.hooks[index];
            if *state != HookState::Active {
                continue;
            }
            *state = HookState::Untrusted;
            let name = &hook.definition.name;
            self.notices.insert(format!(
                "Skipped the hook {name}, which runs untrusted project code; review it with `hook-runner trust`"
            ));
            if let Some(hook) = placeholder {
                self.hooks.insert(index + 1, ResolvedHook { hook, state: HookState::Active, scripts: Vec::new() });
            }
        }
    }

    /// Marks handlers that are equal under an equal matcher. The selector handles those under different matchers.
    fn mark_duplicates(&mut self) {
        let mut keys = HashSet::new();
        for ResolvedHook { hook, state, .. } in &mut self.hooks {
            if *state == HookState::Active
                && let Some(key) = hook.get_deduplication_key()
                && !keys.insert((key, &hook.definition.canonical.qualifier))
            {
                *state = HookState::Duplicate;
            }
        }
    }
}

impl ResolvedHook {
    fn takes_part_in_override(&self, scope: Scope) -> bool {
        self.hook.definition.origin.scope == scope
            && self.hook.get_policy().merge_strategy == MergeStrategy::OverrideByName
            && !self.hook.definition.is_placeholder()
            && self.state != HookState::Untrusted
    }
}

/// Returns `None` unless the file at `origin` is a project's and `definition` is a user's guard.
fn format_override_notice(origin: &Origin, verb: &str, definition: &HookDefinition) -> Option<String> {
    let path = origin.file.as_ref()?.display();
    (origin.scope == Scope::Project && definition.origin.scope == Scope::User && definition.is_guard())
        .then(|| format!("{path} {verb} the user's guard {}", definition.name))
}

fn format_trust_notice(checked_file: &CheckedFile) -> Option<String> {
    // An invalid entry is reported by its error.
    let skipped = match checked_file.list_untrusted_hooks().find(|hook| !hook.definition.is_placeholder()) {
        Some(_) => "hooks",
        None if checked_file.are_settings_trusted => return None,
        None => "settings",
    };
    let path = checked_file.file.source.path.display();
    Some(format!("Skipped untrusted {skipped} in {path}; review them with `hook-runner trust`"))
}

fn format_problem_notice(file: &ConfigFile) -> Option<String> {
    let diagnostics = &file.latest_config.diagnostics;
    let problem = diagnostics.items.iter().find(|diagnostic| diagnostic.disables_hook)?.format_line();
    let other_errors = match diagnostics.error_count {
        0 | 1 => String::new(),
        error_count => format!(" (and {} more)", error_count - 1),
    };
    let consequence = if file.uses_last_valid_version() { "; the last valid version stays in use" } else { "" };
    Some(format!("Hook config problem: {problem}{other_errors}{consequence}"))
}
