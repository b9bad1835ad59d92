//! Detects a change to any of many paths, most of which are absent, with few `stat` calls.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::system::fingerprint::FileFingerprint;

/// Some FUSE file systems do not update a directory's timestamps, so absent paths are also checked at this interval.
const FULL_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// Creating an entry changes its directory, so one fingerprint stands for all absent paths under that directory.
struct WatchedDirectory {
    path: PathBuf,
    fingerprint: FileFingerprint,
    /// From this time on, `fingerprint` alone does not prove that `absent_paths` are still absent.
    expiry_time: Instant,
    absent_paths: Vec<PathBuf>,
}

#[derive(Default)]
pub struct PathWatcher {
    files: Vec<(PathBuf, FileFingerprint)>,
    directories: Vec<WatchedDirectory>,
}

impl PathWatcher {
    pub fn add_path(&mut self, path: PathBuf, expected_fingerprint: FileFingerprint) {
        // Windows updates a directory's timestamps lazily, and not at all on FAT.
        if cfg!(unix)
            && expected_fingerprint == FileFingerprint::Absent
            && let Some(directory) = self.find_watched_parent(&path)
        {
            directory.absent_paths.push(path);
        } else {
            self.files.push((path, expected_fingerprint));
        }
    }

    /// True if the fingerprint of a path differs from the expected one.
    pub fn has_changed(&mut self) -> bool {
        let now = Instant::now();
        let is_outdated = |directory: &mut WatchedDirectory| {
            directory.expiry_time <= now || FileFingerprint::read(&directory.path) != directory.fingerprint
        };
        let outdated_directories: Vec<_> = self.directories.extract_if(.., is_outdated).collect();
        for path in outdated_directories.into_iter().flat_map(|directory| directory.absent_paths) {
            self.add_path(path, FileFingerprint::Absent);
        }
        self.files.iter().any(|(path, fingerprint)| FileFingerprint::read(path) != *fingerprint)
    }

    /// Returns the directory that must change for `path` to appear. There is none behind a dangling symbolic link.
    fn find_watched_parent(&mut self, path: &Path) -> Option<&mut WatchedDirectory> {
        let outermost_absent_path = path.ancestors().take_while(|ancestor| is_absent(ancestor)).last()?;
        let parent = outermost_absent_path.parent()?;
        if let Some(index) = self.directories.iter().position(|directory| directory.path == parent) {
            return Some(&mut self.directories[index]);
        }
        let fingerprint = FileFingerprint::read(parent);
        let lifetime = if fingerprint.is_within_timestamp_granularity() { Duration::ZERO } else { FULL_CHECK_INTERVAL };
        // The second test detects an entry that was created before the fingerprint was read.
        if !matches!(fingerprint, FileFingerprint::Present { .. }) || !is_absent(outermost_absent_path) {
            return None;
        }
        let expiry_time = Instant::now() + lifetime;
        let directory =
            WatchedDirectory { path: parent.to_owned(), fingerprint, expiry_time, absent_paths: Vec::new() };
        Some(self.directories.push_mut(directory))
    }
}

fn is_absent(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
}
