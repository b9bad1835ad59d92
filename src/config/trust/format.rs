//! The content of a trust list file.

use serde::{Deserialize, Serialize};

use super::entry::TrustEntry;

/// The format that this release writes.
const FORMAT_VERSION: u32 = 2;
/// Format 2 only adds keys. A release that rejected the list would skip the project's filters, so format 1 may read it.
const MIN_READER_VERSION: u32 = 1;
const MAX_EARLIER_VERSIONS: usize = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredList {
    /// A release whose format is older than this must not use the list. It is 0 if no list is stored.
    #[serde(rename = "version")]
    min_reader_version: u32,
    /// Absent in format 1.
    format_version: Option<u32>,
    project: String,
    /// What the last `trust` approved.
    pub entries: Vec<TrustEntry>,
    /// The previous values of `entries`, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    earlier_versions: Vec<Vec<TrustEntry>>,
    /// Set by `untrust` in a linked worktree, which then does not use the main worktree's list.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_revoked: bool,
}

impl StoredList {
    pub fn new_revoked() -> Self {
        StoredList { is_revoked: true, ..Default::default() }
    }

    pub fn is_supported(&self) -> bool {
        self.min_reader_version <= FORMAT_VERSION
    }

    pub fn has_first_format(&self) -> bool {
        self.has_approval() && self.format_version.is_none()
    }

    pub fn has_approval(&self) -> bool {
        self.min_reader_version > 0 && !self.is_revoked
    }

    /// Yields each approved set of entries, newest first.
    pub fn list_versions(&self) -> impl Iterator<Item = &[TrustEntry]> {
        self.has_approval().then_some(&self.entries).into_iter().chain(&self.earlier_versions).map(Vec::as_slice)
    }

    /// Returns the list in which `entries` is the newest version.
    pub fn with_new_version(&self, entries: Vec<TrustEntry>) -> StoredList {
        // A version with an unmigrated entry can no longer be compared in full.
        let is_kept =
            |version: &&[TrustEntry]| **version != entries && version.iter().all(|entry| entry.content_hash.is_some());
        let earlier_versions = self.list_versions().filter(is_kept).take(MAX_EARLIER_VERSIONS).map(Vec::from).collect();
        StoredList { entries, earlier_versions, ..Default::default() }
    }

    pub fn set_header(&mut self, project: String) {
        self.min_reader_version = MIN_READER_VERSION;
        self.format_version = Some(FORMAT_VERSION);
        self.project = project;
    }
}
