//! Lists what `hook-runner trust` would approve.

use super::entry::TrustEntry;
use super::hash::TrustHasher;
use super::project::ProjectTrust;
use crate::config::file::ConfigFile;
use crate::config::scoped_settings::ScopedSettings;
use crate::dependencies::CodeDependencies;
use crate::model::{FileSettings, Hook, Paths};

pub enum ReviewSubject<'a> {
    Hook(&'a Hook, CodeDependencies),
    Settings(&'a FileSettings),
}

pub struct ReviewItem<'a> {
    pub file: &'a ConfigFile,
    pub subject: ReviewSubject<'a>,
    pub entry: TrustEntry,
    /// No version of the project's list has the entry.
    pub is_new: bool,
}

/// Returns the items of those `files` that the list of `project` covers, in load order.
pub fn list_review_items<'a>(
    project: &ProjectTrust,
    files: impl Iterator<Item = &'a ConfigFile>,
    paths: &Paths,
) -> Vec<ReviewItem<'a>> {
    let files: Vec<_> = files.collect();
    let settings = ScopedSettings::from_files(files.iter().copied());
    let covered_files = files.into_iter().filter(|file| project.covers_file(file, paths));
    create_review_items(project, covered_files, &mut TrustHasher::new(paths, &settings))
}

pub(super) fn create_review_items<'a>(
    project: &ProjectTrust,
    files: impl Iterator<Item = &'a ConfigFile>,
    hasher: &mut TrustHasher,
) -> Vec<ReviewItem<'a>> {
    let trusted_hashes = project.collect_content_hashes();
    let mut items = Vec::new();
    for file in files {
        let mut add_item = |subject, entry: TrustEntry| {
            let is_new = entry.content_hash.as_deref().is_none_or(|hash| !trusted_hashes.contains(hash));
            items.push(ReviewItem { file, subject, entry, is_new });
        };
        for hook in file.active_config.hooks.iter().filter(|hook| !hook.definition.is_placeholder()) {
            let hashed_hook = hasher.hash_hook(file, hook);
            if let Some(hash) = hashed_hook.content_hash {
                add_item(
                    ReviewSubject::Hook(hook, hashed_hook.dependencies),
                    hasher.create_hook_entry(file, &hashed_hook.hook, hash),
                );
            }
        }
        if let Some(entry) = hasher.create_settings_entry(file) {
            add_item(ReviewSubject::Settings(&file.active_config.settings), entry);
        }
    }
    items
}
