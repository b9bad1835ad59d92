//! Gives the entries of format 1 their content hashes.

use super::hash::{TrustHasher, needs_trusted_definition};
use super::project::ProjectTrust;
use super::review::create_review_items;
use crate::config::file::ConfigFile;
use crate::config::scoped_settings::ScopedSettings;
use crate::config::source::TrustRequirement;
use crate::model::Paths;

/// An entry is migrated once its legacy hash matches a hook, with the code that the hook runs at that time.
pub fn migrate_trust_list<'a>(project: &mut ProjectTrust, files: impl Iterator<Item = &'a ConfigFile>, paths: &Paths) {
    let content = &project.own_list.content;
    let has_first_format = content.has_first_format();
    if !has_first_format && content.entries.iter().all(|entry| entry.content_hash.is_some()) {
        return;
    }
    // The list was written by a runner whose working directory was this project, and applied to the user's hooks too.
    let mut files: Vec<_> = files.collect();
    files.retain(|file| {
        project.covers_file(file, paths) || file.source.trust_requirement == TrustRequirement::ProjectCode
    });
    let paths = &paths.with_project(&project.directory);
    let settings = ScopedSettings::from_files(files.iter().copied());
    let items = create_review_items(project, files.into_iter(), &mut TrustHasher::new(paths, &settings));
    let entries = &mut project.own_list.content.entries;
    let mut has_changed = has_first_format;
    for item in items {
        if needs_trusted_definition(item.file) {
            let unmigrated_entries = entries.iter_mut().filter(|entry| entry.content_hash.is_none());
            for entry in unmigrated_entries.filter(|entry| entry.legacy_hash == item.entry.legacy_hash) {
                entry.content_hash.clone_from(&item.entry.content_hash);
                entry.guard.clone_from(&item.entry.guard);
                has_changed = true;
            }
        } else if has_first_format {
            // Under format 1, the user's hooks ran the scripts of this trusted project without an entry.
            entries.push(item.entry);
        }
    }
    if has_first_format {
        for entry in entries.iter_mut().filter(|entry| entry.may_be_unknown_filter()) {
            entry.infer_filter(paths);
        }
    }
    if has_changed {
        // In a read-only state directory, the migrated entries last as long as the runner.
        let _ = project.own_list.write_migrated_content();
    }
}
