//! Reads the state of the host and of the interpreter's file that a `PoolKey` depends on.

use std::fs::File;
use std::num::NonZeroUsize;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use lru::LruCache;
use parking_lot::Mutex;

use super::key::InheritedState;
use super::python::find_stack_access;
use crate::process::inventory::read_script;
use crate::process::shebang::Shebang;
use crate::system::fingerprint::FileFingerprint;

const MAX_CACHED_FILES: NonZeroUsize = NonZeroUsize::new(64).unwrap();

pub struct LaunchInspector {
    binary_names: Mutex<LruCache<FileFingerprint, Arc<str>>>,
    stack_accesses: Mutex<LruCache<FileFingerprint, Option<&'static str>>>,
    /// `/proc/self/status`, if it exists.
    status_file: OnceLock<Option<File>>,
}

impl Default for LaunchInspector {
    fn default() -> Self {
        LaunchInspector {
            binary_names: Mutex::new(LruCache::sparse(MAX_CACHED_FILES)),
            stack_accesses: Mutex::new(LruCache::sparse(MAX_CACHED_FILES)),
            status_file: OnceLock::new(),
        }
    }
}

impl LaunchInspector {
    pub(super) fn read_inherited_state(&self, program: &Path, cwd: &Path) -> Option<InheritedState> {
        let cwd_metadata = cwd.metadata().ok()?;
        Some(InheritedState {
            program_fingerprint: FileFingerprint::read(program),
            script_fingerprint: FileFingerprint::Absent,
            cwd_device: cwd_metadata.dev(),
            cwd_inode: cwd_metadata.ino(),
            user_id: rustix::process::geteuid().as_raw(),
            group_id: rustix::process::getegid().as_raw(),
            umask: self.read_umask(),
        })
    }

    /// Returns the file name of `program` with symbolic links resolved. It is empty for a script, such as a version
    /// manager's shim, which may choose a different interpreter at each start.
    pub(super) fn get_binary_name(&self, program: &Path, fingerprint: FileFingerprint) -> Arc<str> {
        let read_binary_name = || {
            let binary =
                program.canonicalize().ok().filter(|binary| Shebang::read(binary).is_none()).unwrap_or_default();
            binary.file_name().unwrap_or_default().to_string_lossy().into()
        };
        self.binary_names.lock().get_or_insert(fingerprint, read_binary_name).clone()
    }

    /// Returns the text with which a Python script may inspect its call stack.
    pub(super) fn find_stack_access(&self, script: &Path, fingerprint: FileFingerprint) -> Option<&'static str> {
        let analyze_script = || find_stack_access(&read_script(script)?);
        if fingerprint.is_within_timestamp_granularity() {
            return analyze_script();
        }
        *self.stack_accesses.lock().get_or_insert(fingerprint, analyze_script)
    }

    /// The `umask` system call can read the mask only by changing it, which would race with the host's other threads.
    fn read_umask(&self) -> Option<String> {
        let status_file = self.status_file.get_or_init(|| File::open("/proc/self/status").ok()).as_ref()?;
        let mut header = [0; 128];
        status_file.read_at(&mut header, 0).ok()?;
        String::from_utf8_lossy(&header).lines().find(|line| line.starts_with("Umask")).map(String::from)
    }
}
