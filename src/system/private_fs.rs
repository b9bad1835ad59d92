//! Creates files and directories that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

pub fn create_directory(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Fails unless `path` is a directory of the current user. In a shared directory, another user may have created it.
pub fn check_directory_owner(path: &Path) -> io::Result<()> {
    let metadata = path.symlink_metadata()?;
    let is_owned = cfg_select! {
        unix => std::os::unix::fs::MetadataExt::uid(&metadata) == rustix::process::geteuid().as_raw(),
        _ => true,
    };
    if metadata.is_dir() && is_owned {
        return Ok(());
    }
    Err(io::Error::other(format!("{} is not a directory of the current user", path.display())))
}

/// Creates the file and its parent directories if they are missing.
pub fn open_for_append(path: &Path) -> io::Result<File> {
    if let Some(parent) = path.parent() {
        create_directory(parent)?;
    }
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).read(true).append(true).open(path)
}

/// Takes an exclusive lock that lasts until the returned file is closed. Returns `None` if it is already held.
pub fn try_lock_file(path: &Path) -> io::Result<Option<File>> {
    let file = open_for_append(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Returns a temporary directory that no other user can have written to. It is stable across processes if possible.
pub fn get_temporary_directory(name: &str) -> PathBuf {
    let parent = if cfg!(unix) { PathBuf::from("/tmp") } else { std::env::temp_dir() };
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let user_id = rustix::process::geteuid().as_raw();
        let directory = parent.join(format!("{name}-{user_id}"));
        let metadata = create_directory(&directory).and_then(|()| directory.symlink_metadata());
        if metadata.is_ok_and(|metadata| metadata.uid() == user_id && metadata.mode() & 0o777 == 0o700) {
            return directory;
        }
    }
    parent.join(format!("{name}-{}", uuid::Uuid::new_v4()))
}
