//! What earlier runs of a hook had to load during their calls, so that later processes can load it ahead.
//!
//! A process reports hints as lines after its exit code. Only the bootstrap scripts interpret them.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};

use crate::limits::MIB;
use crate::process::unix::create_append_only_file;

const MAX_FILE_BYTES: u64 = 4 * MIB as u64;

/// Every Node or Python process of one key inherits it. It has no name, and ends with its bucket.
pub(super) struct HintFile(File);

impl HintFile {
    pub fn create() -> io::Result<HintFile> {
        create_append_only_file().map(HintFile)
    }

    pub fn get_descriptor(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }

    /// Omits an incomplete last line. An error costs only speed.
    pub fn append_lines(&self, text: &[u8]) {
        let Some(end_index) = memchr::memrchr(b'\n', text) else { return };
        if self.0.metadata().is_ok_and(|metadata| metadata.len() < MAX_FILE_BYTES) {
            let _ = (&self.0).write_all(&text[..=end_index]);
        }
    }
}
