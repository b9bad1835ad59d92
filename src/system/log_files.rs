//! The open log files of the process. Runners share them, so that descriptors do not grow with the number of runners.

use std::ffi::OsString;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

use super::rotating_file::RotatingFile;
use crate::limits::MIB;

const MAX_OPEN_FILES: NonZeroUsize = NonZeroUsize::new(8).unwrap();
const MAX_FILE_BYTES: usize = 4 * MIB;

pub struct LogFiles(Mutex<LruCache<OsString, RotatingFile>>);

/// One log file. It holds no descriptor itself.
pub struct LogFile {
    pub path: PathBuf,
    files: Arc<LogFiles>,
}

impl Default for LogFiles {
    fn default() -> Self {
        LogFiles(Mutex::new(LruCache::sparse(MAX_OPEN_FILES)))
    }
}

impl LogFiles {
    /// The next write reopens `path`, since the file may have been deleted after another runner opened it.
    pub fn get_file(self: &Arc<Self>, path: &Path) -> LogFile {
        self.0.lock().pop(path.as_os_str());
        LogFile { path: path.to_owned(), files: self.clone() }
    }
}

impl LogFile {
    pub fn append_line(&self, line: &[u8]) -> io::Result<()> {
        let create_file = || RotatingFile::new(self.path.clone(), MAX_FILE_BYTES);
        self.files.0.lock().get_or_insert_mut_ref(self.path.as_os_str(), create_file).append_line(line)
    }
}
