//! An append-only file that several processes share, with one rotated predecessor.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::private_fs;

/// Another process may have rotated the file, so it is reopened after this much time or this many bytes.
const REOPEN_INTERVAL: Duration = Duration::from_secs(1);
const REOPEN_BYTES: usize = 64 * 1024;

pub struct RotatingFile {
    pub path: PathBuf,
    max_bytes: usize,
    handle: Option<OpenHandle>,
}

struct OpenHandle {
    file: File,
    open_time: Instant,
    written_bytes: usize,
}

pub fn get_rotated_path(path: &Path) -> PathBuf {
    path.with_extension("1.jsonl")
}

impl RotatingFile {
    pub fn new(path: PathBuf, max_bytes: usize) -> Self {
        RotatingFile { path, max_bytes, handle: None }
    }

    /// Uses one write call, so that lines from different processes never interleave.
    pub fn append_line(&mut self, line: &[u8]) -> io::Result<()> {
        let mut handle = match self.handle.take() {
            Some(handle) if handle.open_time.elapsed() < REOPEN_INTERVAL && handle.written_bytes < REOPEN_BYTES => {
                handle
            }
            _ => self.rotate_and_open()?,
        };
        handle.file.write_all(line)?;
        handle.written_bytes += line.len();
        self.handle = Some(handle);
        Ok(())
    }

    fn rotate_and_open(&self) -> io::Result<OpenHandle> {
        // The size is checked again under the lock. Otherwise two processes could both rotate, and lose a whole file.
        if self.is_full()
            && let Some(_lock) = private_fs::try_lock_file(&self.path.with_extension("lock"))?
            && self.is_full()
        {
            std::fs::rename(&self.path, get_rotated_path(&self.path))?;
        }
        Ok(OpenHandle { file: private_fs::open_for_append(&self.path)?, open_time: Instant::now(), written_bytes: 0 })
    }

    fn is_full(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| metadata.len() >= self.max_bytes as u64)
    }
}
