//! Hashes and watches the files that a trusted hook depends on.

use std::path::{Path, PathBuf};

use crate::limits::MIB;
use crate::system::fingerprint::FileFingerprint;
use crate::system::hash::compute_sha256;

const MAX_SCRIPT_BYTES: u64 = 64 * MIB as u64;

/// A file on which a hash depends, with its fingerprint at the time of hashing.
#[derive(Clone)]
pub struct WatchedFile {
    path: PathBuf,
    /// `None` if an equal fingerprint would not prove that the hash is still valid.
    fingerprint: Option<FileFingerprint>,
}

impl WatchedFile {
    pub(super) fn new(path: &Path) -> Self {
        let fingerprint = Some(FileFingerprint::read(path));
        let fingerprint = fingerprint.filter(|fingerprint| !fingerprint.is_within_timestamp_granularity());
        WatchedFile { path: path.to_owned(), fingerprint }
    }

    pub fn has_changed(&self) -> bool {
        self.fingerprint.is_none_or(|fingerprint| FileFingerprint::read(&self.path) != fingerprint)
    }
}

pub(super) enum ScriptContent {
    /// The path is absent, or is not a regular file.
    Missing,
    Sha256(String),
    /// The file is too large or cannot be read, so its fingerprint stands for its content.
    Opaque(FileFingerprint),
}

pub(super) struct HashedScript {
    pub watched_file: WatchedFile,
    pub content: ScriptContent,
}

impl HashedScript {
    pub fn read(path: &Path) -> Self {
        // The fingerprint is taken before the read, so that an edit between the two is detected at the next call.
        let mut watched_file = WatchedFile::new(path);
        let content = match path.metadata().ok().filter(std::fs::Metadata::is_file) {
            None => ScriptContent::Missing,
            Some(metadata) if metadata.len() > MAX_SCRIPT_BYTES => ScriptContent::Opaque(FileFingerprint::read(path)),
            Some(_) => {
                if let Ok(bytes) = std::fs::read(path) {
                    ScriptContent::Sha256(compute_sha256(bytes))
                } else {
                    // An error such as EMFILE can go away without a change to the file.
                    watched_file.fingerprint = None;
                    ScriptContent::Opaque(FileFingerprint::read(path))
                }
            }
        };
        HashedScript { watched_file, content }
    }

    /// Returns `None` for a missing file.
    pub fn format_digest(&self) -> Option<String> {
        match &self.content {
            ScriptContent::Sha256(digest) => Some(digest.clone()),
            ScriptContent::Opaque(FileFingerprint::Present { change_time, size, file_id }) => {
                let nanoseconds = change_time.duration_since(std::time::UNIX_EPOCH).unwrap_or_default().as_nanos();
                Some(format!("{nanoseconds}:{size}:{file_id}"))
            }
            ScriptContent::Missing | ScriptContent::Opaque(_) => None,
        }
    }
}
