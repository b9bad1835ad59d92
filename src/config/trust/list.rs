//! Reads and writes the trust list of one project. docs/configs.md describes its location.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::format::StoredList;
use crate::system::fingerprint::FileFingerprint;
use crate::system::hash::compute_sha256;
use crate::system::path::resolve_links;
use crate::system::private_fs;

#[derive(Debug, thiserror::Error)]
pub enum TrustError {
    #[error("the trust list {} cannot be read: {source}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("the trust list {} cannot be read: a newer hook-runner wrote it", path.display())]
    NewerVersion { path: PathBuf },
    #[error("{} cannot be written: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("{} cannot be removed: {source}", path.display())]
    Remove { path: PathBuf, source: io::Error },
}

pub struct TrustList {
    pub path: PathBuf,
    /// Every write holds this lock, so that a migration cannot undo a concurrent `trust` or `untrust`.
    lock_path: PathBuf,
    /// The project directory with symbolic links resolved.
    pub project: PathBuf,
    pub fingerprint: FileFingerprint,
    /// The bytes that `content` was parsed from.
    stored_bytes: Option<Vec<u8>>,
    pub content: StoredList,
    /// If set, `content` is empty.
    pub read_error: Option<TrustError>,
}

impl TrustList {
    pub fn read(project: &Path, state_directory: &Path) -> TrustList {
        let project = resolve_links(project);
        let name = &compute_sha256(&*project.to_string_lossy())[..32];
        let mut list = TrustList {
            path: state_directory.join("trust").join(format!("{name}.json")),
            lock_path: state_directory.join("trust-locks").join(name),
            project,
            fingerprint: FileFingerprint::Absent,
            stored_bytes: None,
            content: StoredList::default(),
            read_error: None,
        };
        list.reload();
        list
    }

    /// Keeps `content` if the file is unchanged, so that a migration which could not be written stays in effect.
    pub fn reload(&mut self) {
        self.fingerprint = FileFingerprint::read(&self.path);
        let bytes = (self.fingerprint != FileFingerprint::Absent).then(|| std::fs::read(&self.path));
        if matches!((&bytes, &self.stored_bytes), (Some(Ok(bytes)), Some(stored_bytes)) if bytes == stored_bytes) {
            return;
        }
        self.stored_bytes = None;
        self.content = StoredList::default();
        self.read_error = bytes.and_then(|bytes| self.parse_content(bytes).err());
    }

    /// Replaces the stored list with the result of `update`, which receives the current one. `self` is not updated.
    pub fn update_file(&self, update: impl FnOnce(&StoredList) -> StoredList) -> Result<(), TrustError> {
        let write_file = || {
            let _lock = self.lock_file()?;
            let current_list = std::fs::read(&self.path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
            let mut list = update(&current_list.filter(StoredList::is_supported).unwrap_or_default());
            list.set_header(self.project.to_string_lossy().into_owned());
            write_list(&self.path, &list)
        };
        write_file().map_err(|source| TrustError::Write { path: self.path.clone(), source })
    }

    /// Stores the migrated `content`, unless another process is writing the list or has changed it since it was read.
    pub fn write_migrated_content(&mut self) -> io::Result<()> {
        self.content.set_header(self.project.to_string_lossy().into_owned());
        if let Some(_lock) = private_fs::try_lock_file(&self.lock_path)?
            && Some(std::fs::read(&self.path)?) == self.stored_bytes
        {
            write_list(&self.path, &self.content)?;
        }
        Ok(())
    }

    pub fn remove_file(&self) -> Result<(), TrustError> {
        if self.fingerprint == FileFingerprint::Absent {
            return Ok(());
        }
        match self.lock_file().and_then(|_lock| std::fs::remove_file(&self.path)) {
            Err(source) if source.kind() != io::ErrorKind::NotFound => {
                Err(TrustError::Remove { path: self.path.clone(), source })
            }
            _ => Ok(()),
        }
    }

    fn lock_file(&self) -> io::Result<File> {
        let file = private_fs::open_for_append(&self.lock_path)?;
        file.lock()?;
        Ok(file)
    }

    fn parse_content(&mut self, bytes: io::Result<Vec<u8>>) -> Result<(), TrustError> {
        let to_read_error = |source| TrustError::Read { path: self.path.clone(), source };
        let bytes = bytes.map_err(to_read_error)?;
        let content: StoredList = serde_json::from_slice(&bytes).map_err(|error| to_read_error(error.into()))?;
        if !content.is_supported() {
            return Err(TrustError::NewerVersion { path: self.path.clone() });
        }
        self.stored_bytes = Some(bytes);
        self.content = content;
        Ok(())
    }
}

/// Replaces the file atomically, so that no runner reads a partial list.
fn write_list(path: &Path, list: &StoredList) -> io::Result<()> {
    let directory = path.parent().expect("the list is in the state directory");
    private_fs::create_directory(directory)?;
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.write_all(&serde_json::to_vec_pretty(list)?)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
