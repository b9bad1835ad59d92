//! Detects file changes with one `stat` call.

use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FileFingerprint {
    Absent,
    Present { change_time: SystemTime, size: u64, file_id: u64 },
    Unreadable,
}

/// True if each file still has its fingerprint.
pub fn are_files_unchanged(files: &[(PathBuf, FileFingerprint)]) -> bool {
    files.iter().all(|(path, fingerprint)| FileFingerprint::read(path) == *fingerprint)
}

impl FileFingerprint {
    pub fn read(path: &Path) -> FileFingerprint {
        match path.metadata() {
            Ok(metadata) => FileFingerprint::from_metadata(&metadata),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                FileFingerprint::Absent
            }
            Err(_) => FileFingerprint::Unreadable,
        }
    }

    /// Uses the status change time, which unlike the modification time cannot be set back.
    #[cfg(unix)]
    fn from_metadata(metadata: &Metadata) -> FileFingerprint {
        use std::os::unix::fs::MetadataExt;
        let seconds = metadata.ctime().try_into().unwrap_or(0);
        let nanoseconds = metadata.ctime_nsec().try_into().unwrap_or(0);
        let change_time = SystemTime::UNIX_EPOCH + Duration::new(seconds, nanoseconds);
        FileFingerprint::Present { change_time, size: metadata.len(), file_id: metadata.ino() }
    }

    #[cfg(windows)]
    fn from_metadata(metadata: &Metadata) -> FileFingerprint {
        use std::os::windows::fs::MetadataExt;
        let change_time = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        FileFingerprint::Present { change_time, size: metadata.len(), file_id: metadata.creation_time() }
    }

    /// Returns the time since the file last changed.
    pub fn get_age(self) -> Option<Duration> {
        match self {
            FileFingerprint::Present { change_time, .. } => change_time.elapsed().ok(),
            FileFingerprint::Absent | FileFingerprint::Unreadable => None,
        }
    }

    /// True if the file changed so recently that another edit could produce the same fingerprint.
    pub fn is_within_timestamp_granularity(self) -> bool {
        let FileFingerprint::Present { change_time, .. } = self else { return false };
        let since_epoch = change_time.duration_since(SystemTime::UNIX_EPOCH);
        let has_whole_second_timestamps = since_epoch.is_ok_and(|time| time.subsec_nanos() == 0);
        let granularity = Duration::from_millis(if has_whole_second_timestamps { 2000 } else { 20 });
        self.get_age().is_some_and(|age| age < granularity)
    }
}
