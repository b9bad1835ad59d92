//! What is trusted in one project directory: its own list and, in a linked worktree, that of the main worktree.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::entry::TrustEntry;
use super::format::StoredList;
use super::git_index::is_untracked_file;
use super::hash::get_list_directory;
use super::list::{TrustError, TrustList};
use crate::config::file::ConfigFile;
use crate::config::source::TrustRequirement;
use crate::model::Paths;
use crate::system::fingerprint::FileFingerprint;
use crate::system::repository::find_directory_in_main_worktree;

pub struct ProjectTrust {
    pub directory: Arc<Path>,
    pub(super) own_list: TrustList,
    pub(in crate::config) shared_list: Option<TrustList>,
}

impl ProjectTrust {
    /// Returns one element for each of `paths.project_directories`.
    pub fn read_all(paths: &Paths) -> Vec<ProjectTrust> {
        let read_list = |directory: &Path| TrustList::read(directory, &paths.state_directory);
        let read_project = |directory: &Arc<Path>| ProjectTrust {
            directory: directory.clone(),
            own_list: read_list(directory),
            shared_list: find_directory_in_main_worktree(directory).as_deref().map(read_list),
        };
        paths.project_directories.iter().map(read_project).collect()
    }

    pub fn reload(&mut self) {
        self.own_list.reload();
        if let Some(list) = &mut self.shared_list {
            list.reload();
        }
    }

    /// True if the hooks of `file` need an entry in this project's list.
    pub fn covers_file(&self, file: &ConfigFile, paths: &Paths) -> bool {
        file.source.trust_requirement != TrustRequirement::Nothing
            && get_list_directory(file, paths) == &*self.directory
    }

    pub(in crate::config) fn list_trust_lists(&self) -> impl Iterator<Item = &TrustList> {
        let shared_list = self.shared_list.as_ref().filter(|_| !self.own_list.content.is_revoked);
        std::iter::once(&self.own_list).chain(shared_list)
    }

    /// Yields each approved set of entries, newest first.
    pub fn list_versions(&self) -> impl Iterator<Item = &[TrustEntry]> {
        self.list_trust_lists().flat_map(|list| list.content.list_versions())
    }

    pub(super) fn has_approval(&self) -> bool {
        self.list_versions().next().is_some()
    }

    pub fn get_latest_entries(&self) -> &[TrustEntry] {
        self.list_versions().next().unwrap_or_default()
    }

    pub(super) fn collect_content_hashes(&self) -> HashSet<&str> {
        self.list_versions().flatten().filter_map(|entry| entry.content_hash.as_deref()).collect()
    }

    /// In a linked worktree, returns the trusted configs that only the main worktree has because git does not track them.
    pub(super) fn list_main_worktree_files(&self) -> Vec<String> {
        let Some(shared_list) = &self.shared_list else { return Vec::new() };
        let shared_entries = shared_list.content.list_versions().flatten().filter(|entry| entry.is_from_project());
        let mut files: BTreeSet<&String> = shared_entries.map(|entry| &entry.file).collect();
        for entry in self.own_list.content.list_versions().flatten() {
            files.remove(&entry.file);
        }
        files.retain(|file| self.directory.join(file).symlink_metadata().is_err());
        files.into_iter().filter(|file| is_untracked_file(&shared_list.project.join(file))).cloned().collect()
    }

    pub(super) fn get_read_error(&self) -> Option<&TrustError> {
        self.list_trust_lists().find_map(|list| list.read_error.as_ref())
    }

    /// Stores `entries` as the newest version. A project that has neither entries nor a list gets none.
    pub fn approve_entries(&self, entries: Vec<TrustEntry>) -> Result<(), TrustError> {
        if entries.is_empty() && self.list_trust_lists().all(|list| list.fingerprint == FileFingerprint::Absent) {
            return Ok(());
        }
        self.own_list.update_file(|list| list.with_new_version(entries))
    }

    /// Removes every version, and returns whether there was a list. The main worktree keeps its own.
    pub fn revoke_entries(&self) -> Result<bool, TrustError> {
        if self.shared_list.as_ref().is_some_and(|list| list.fingerprint != FileFingerprint::Absent) {
            self.own_list.update_file(|_| StoredList::new_revoked())?;
        } else {
            self.own_list.remove_file()?;
        }
        Ok(self.has_approval() || self.get_read_error().is_some())
    }
}
