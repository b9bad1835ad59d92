//! Finds the trusted hooks that have been changed or removed.

use std::collections::HashSet;

use super::entry::TrustEntry;

pub struct UntrustedHook {
    /// As in `TrustEntry`.
    pub file: String,
    pub name: String,
    pub is_guard_or_filter: bool,
}

impl UntrustedHook {
    pub fn has_name_of(&self, entry: &TrustEntry) -> bool {
        self.file == entry.file && self.name == entry.name
    }
}

/// The hooks that a project has now.
#[derive(Default)]
pub struct ProjectState {
    /// The content hashes of the trusted hooks.
    pub present_hashes: HashSet<String>,
    pub untrusted_hooks: Vec<UntrustedHook>,
    /// The files that have a hook or a setting, whether trusted or not.
    pub nonempty_files: HashSet<String>,
    /// The files that the runner does not load, or that only the main worktree has. Their entries do not count.
    pub skipped_files: Vec<String>,
}

impl ProjectState {
    /// Returns the entries that need a placeholder. `versions` are the approved sets of entries, newest first.
    pub fn list_missing_entries<'a>(&self, versions: &[&'a [TrustEntry]]) -> Vec<&'a TrustEntry> {
        let Some(baseline) = self.select_baseline(versions) else { return Vec::new() };
        let all_entries = || versions.iter().copied().flatten();
        let mut missing_entries = Vec::new();
        for entry in baseline.iter().filter(|entry| self.is_missing(entry)) {
            let may_be_edited = self.untrusted_hooks.iter().any(|hook| hook.file == entry.file);
            let has_trusted_substitute = all_entries()
                .any(|other| other.is_version_of(entry) && self.is_present(other) && !baseline.contains(other));
            if (entry.is_required() || may_be_edited) && !has_trusted_substitute {
                missing_entries.push(entry);
            }
        }
        // After a branch switch, the edited hook may be in another version only.
        for hook in &self.untrusted_hooks {
            if !baseline.iter().chain(missing_entries.iter().copied()).any(|entry| hook.has_name_of(entry)) {
                missing_entries.extend(all_entries().find(|entry| hook.has_name_of(entry) && self.is_missing(entry)));
            }
        }
        missing_entries
    }

    /// Returns the entries of format 1 that were removed and may have been filters.
    pub fn list_removed_legacy_entries<'a>(&self, entries: &'a [TrustEntry]) -> Vec<&'a TrustEntry> {
        let is_removed = |entry: &TrustEntry| {
            self.is_missing(entry) && !self.untrusted_hooks.iter().any(|hook| hook.file == entry.file)
        };
        entries.iter().filter(|entry| entry.may_be_unknown_filter() && is_removed(entry)).collect()
    }

    /// Returns the newest version whose guards, filters and files are all present, or else the newest version.
    fn select_baseline<'a>(&self, versions: &[&'a [TrustEntry]]) -> Option<&'a [TrustEntry]> {
        let latest_version = *versions.first()?;
        // An edited guard must not pass for a switch to a version that does not have it.
        let may_have_edited_guard = self.untrusted_hooks.iter().any(|hook| {
            hook.is_guard_or_filter || latest_version.iter().any(|entry| entry.is_required() && hook.has_name_of(entry))
        });
        if may_have_edited_guard || self.has_required_entries(latest_version) {
            return Some(latest_version);
        }
        // Nor must a deleted config pass for a version in which it had only other hooks.
        let is_complete = |version: &&[TrustEntry]| self.has_required_entries(version) && self.has_files(version);
        Some(versions.iter().copied().find(is_complete).unwrap_or(latest_version))
    }

    fn has_required_entries(&self, version: &[TrustEntry]) -> bool {
        !version.iter().any(|entry| entry.is_required() && self.is_missing(entry))
    }

    fn has_files(&self, version: &[TrustEntry]) -> bool {
        let mut project_entries = version.iter().filter(|entry| entry.is_from_project());
        project_entries
            .all(|entry| self.nonempty_files.contains(&entry.file) || self.skipped_files.contains(&entry.file))
    }

    fn is_present(&self, entry: &TrustEntry) -> bool {
        entry.content_hash.as_ref().is_some_and(|hash| self.present_hashes.contains(hash))
    }

    fn is_missing(&self, entry: &TrustEntry) -> bool {
        entry.guard.is_some() && !self.is_present(entry) && !self.skipped_files.contains(&entry.file)
    }
}
