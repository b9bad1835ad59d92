//! Decides which files' top-level settings apply to a hook.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::file::ConfigFile;
use crate::model::{FileSettings, Hook, Origin, Scope};

#[derive(Clone, PartialEq, Eq, Hash)]
enum SettingsScope {
    Managed,
    /// Holds `Origin::parent_project`.
    Project(Option<Arc<Path>>),
    Other,
}

impl SettingsScope {
    fn from_origin(origin: &Origin) -> Self {
        match origin.scope {
            Scope::Managed => SettingsScope::Managed,
            Scope::Project => SettingsScope::Project(origin.parent_project.clone()),
            _ => SettingsScope::Other,
        }
    }

    /// A managed hook gets only managed settings, and one project's settings never apply to another's hooks.
    fn applies_to(&self, hook_scope: &SettingsScope) -> bool {
        match (self, hook_scope) {
            (_, SettingsScope::Managed) | (SettingsScope::Project(_), SettingsScope::Project(_)) => self == hook_scope,
            _ => true,
        }
    }
}

#[derive(Default)]
pub struct ScopedSettings {
    /// The origin, dialect id and settings of each file, in load order.
    files: Vec<(Origin, &'static str, FileSettings)>,
    merged: HashMap<(&'static str, SettingsScope), FileSettings>,
}

impl ScopedSettings {
    pub(super) fn add_file(&mut self, origin: &Origin, dialect_id: &'static str, settings: &FileSettings) {
        self.files.push((origin.clone(), dialect_id, settings.clone()));
    }

    pub(super) fn from_files<'a>(files: impl Iterator<Item = &'a ConfigFile>) -> Self {
        let mut settings = ScopedSettings::default();
        for file in files {
            settings.add_file(&file.source.origin, file.active_config.dialect_id, &file.active_config.settings);
        }
        settings
    }

    /// Computes the result of `get_settings` for `hook`. Call it after the last `add_file`.
    pub(super) fn merge_settings(&mut self, hook: &Hook) -> &FileSettings {
        self.merged.entry(create_key(hook)).or_insert_with(|| merge_files(self.files.iter(), hook))
    }

    /// Returns the `env` setting that applies to `hook`.
    pub(super) fn merge_env(&self, hook: &Hook) -> Vec<(String, String)> {
        merge_files(self.files.iter(), hook).env
    }

    /// Like `merge_env`, without the files of any project.
    pub(super) fn merge_user_env(&self, hook: &Hook) -> Vec<(String, String)> {
        merge_files(self.files.iter().filter(|(origin, ..)| origin.scope != Scope::Project), hook).env
    }

    pub fn get_settings(&self, hook: &Hook) -> Option<&FileSettings> {
        self.merged.get(&create_key(hook))
    }

    /// Returns the last file that sets `disables_all_hooks` for the dialect of `hook`.
    pub(super) fn find_disabling_origin(&self, hook: &Hook) -> Option<&Origin> {
        let (origin, ..) = self.files.iter().rfind(|(_, dialect_id, settings)| {
            *dialect_id == hook.protocol.get_dialect_id() && settings.disables_all_hooks == Some(true)
        })?;
        Some(origin)
    }
}

fn merge_files<'a>(files: impl Iterator<Item = &'a (Origin, &'static str, FileSettings)>, hook: &Hook) -> FileSettings {
    let (hook_dialect_id, hook_scope) = create_key(hook);
    let mut files: Vec<_> = files.collect();
    // Later values take precedence.
    files.sort_by_key(|(origin, ..)| origin.scope == Scope::Managed);
    let mut merged = FileSettings::default();
    for (origin, dialect_id, settings) in files {
        if *dialect_id == hook_dialect_id && SettingsScope::from_origin(origin).applies_to(&hook_scope) {
            merged.merge_from(settings);
        }
    }
    merged.disables_all_hooks.take_if(|_| hook_scope == SettingsScope::Managed);
    merged
}

fn create_key(hook: &Hook) -> (&'static str, SettingsScope) {
    (hook.protocol.get_dialect_id(), SettingsScope::from_origin(&hook.definition.origin))
}
