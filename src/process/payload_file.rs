//! The private file that a `<NAME>_FILE` variable names. On Linux it is never linked in the file system.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::system::environment::Environment;
use crate::system::private_fs;

/// The file is readable at `path` until this is dropped.
pub(super) struct PayloadFile {
    pub path: PathBuf,
    _storage: Storage,
}

#[expect(dead_code, reason = "the fields are only dropped")]
enum Storage {
    #[cfg(target_os = "linux")]
    Memory(File),
    /// A shared lock shows that its owner is alive.
    Linked(NamedTempFile),
}

impl PayloadFile {
    pub fn create(content: &str, env: &Environment) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        if let Ok((file, path)) = create_memory_file(content) {
            return Ok(PayloadFile { path, _storage: Storage::Memory(file) });
        }
        let file = create_linked_file(content, &get_directory(env))?;
        Ok(PayloadFile { path: file.path().to_owned(), _storage: Storage::Linked(file) })
    }
}

/// Deletes the payload files that a killed host has left.
pub fn remove_orphaned_payload_files(env: &Environment) {
    remove_unlocked_files(&get_directory(env));
}

/// Returns the file with the path at which other processes of this user can open it.
#[cfg(target_os = "linux")]
fn create_memory_file(content: &str) -> io::Result<(File, PathBuf)> {
    use std::os::fd::{AsRawFd, RawFd};

    use rustix::fs::{MemfdFlags, Mode, SealFlags};
    use rustix::process::{DumpableBehavior, dumpable_behavior};

    // After `setuid`, the host's descriptors are inaccessible to its children.
    if dumpable_behavior()? != DumpableBehavior::Dumpable {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let process_directory = Path::new("/proc").join(Path::new("/proc/self").read_link()?);
    let mut file =
        File::from(rustix::fs::memfd_create("hook-payload", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
    rustix::fs::fchmod(&file, Mode::RUSR | Mode::WUSR)?;
    file.write_all(content.as_bytes())?;
    rustix::fs::fcntl_add_seals(&file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?;

    // A hook's background job may open the path after the file is closed. The lowest free number would by then belong
    // to another file, such as the stdout of another hook.
    let number_count = super::platform::get_descriptor_limit().min(2048) / 4;
    let minimum_number = 2 * number_count + usize::from(uuid::Uuid::new_v4().as_fields().1) % number_count.max(1);
    let minimum_number = RawFd::try_from(minimum_number).map_err(io::Error::other)?;
    let file = File::from(rustix::io::fcntl_dupfd_cloexec(&file, minimum_number)?);
    let path = process_directory.join(format!("fd/{}", file.as_raw_fd()));
    Ok((file, path))
}

fn get_directory(env: &Environment) -> PathBuf {
    let name = cfg_select! {
        unix => format!("hook-runner-payloads-{}", rustix::process::geteuid().as_raw()),
        _ => "hook-runner-payloads",
    };
    env.get_first(&["TMPDIR", "TEMP"]).map_or_else(std::env::temp_dir, PathBuf::from).join(name)
}

fn create_linked_file(content: &str, directory: &Path) -> io::Result<NamedTempFile> {
    private_fs::create_directory(directory)?;
    private_fs::check_directory_owner(directory)?;
    loop {
        let mut file = NamedTempFile::new_in(directory)?;
        // Another runner deletes the file if it finds it unlocked. On Windows, a shared lock also rejects writes.
        file.as_file().lock()?;
        file.write_all(content.as_bytes())?;
        file.as_file().unlock()?;
        file.as_file().lock_shared()?;
        if file.path().exists() {
            return Ok(file);
        }
    }
}

fn remove_unlocked_files(directory: &Path) {
    let Ok(entries) = private_fs::check_directory_owner(directory).and_then(|()| directory.read_dir()) else { return };
    for path in entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file()) {
        if let Ok(file) = File::open(&path)
            && file.try_lock().is_ok()
        {
            let _ = std::fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_linked_file_without_an_owner_is_removed() {
        let temporary_directory = tempfile::tempdir().unwrap();
        let directory = temporary_directory.path().join("payloads");
        let owned_file = create_linked_file("owned", &directory).unwrap();
        std::fs::write(directory.join("orphaned"), "").unwrap();
        remove_unlocked_files(&directory);
        assert_eq!(directory.read_dir().unwrap().count(), 1);
        assert_eq!(std::fs::read_to_string(owned_file.path()).unwrap(), "owned");
    }
}
