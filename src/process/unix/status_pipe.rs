//! The pipe on which a bootstrap script reports its progress. docs/architecture.md describes the protocol.

use std::fs::File;
use std::io::Read;
use std::os::fd::{AsFd, BorrowedFd};

/// A process writes its exit code and its hints at once, and a pipe delivers this much in one piece.
const MAX_REPORT_BYTES: usize = 4096;

pub struct StatusPipe {
    /// Non-blocking.
    reader: File,
    received: Vec<u8>,
    /// The process may report its exit code before it exits.
    pub carries_exit_code: bool,
}

impl StatusPipe {
    pub fn new(reader: File) -> Self {
        StatusPipe { reader, received: Vec::new(), carries_exit_code: false }
    }

    /// True if the process is waiting for a job request.
    pub fn has_reported_ready(&mut self) -> bool {
        self.has_marker(b'R')
    }

    /// True if the process is waiting for fork requests.
    pub fn has_reported_fork_support(&mut self) -> bool {
        self.read_available();
        self.received.starts_with(b"F")
    }

    /// True if the process has begun to run the hook's code.
    pub fn has_reported_start(&mut self) -> bool {
        self.has_marker(b'S')
    }

    /// Returns the descriptor if an exit code may arrive on it.
    pub(super) fn get_exit_code_descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.carries_exit_code.then(|| self.reader.as_fd())
    }

    pub(super) fn read_exit_code(&mut self) -> Option<i32> {
        if !self.carries_exit_code {
            return None;
        }
        self.read_available().strip_prefix(b"RS")?.first().map(|code| i32::from(*code))
    }

    /// Returns what the process has written after its exit code.
    pub fn get_hints(&self) -> &[u8] {
        self.get_received().get(b"RS".len() + 1..).unwrap_or_default()
    }

    fn has_marker(&mut self, marker: u8) -> bool {
        self.read_available().iter().take(2).any(|byte| *byte == marker)
    }

    fn read_available(&mut self) -> &[u8] {
        let mut buffer = [0; 2 * MAX_REPORT_BYTES];
        let byte_count = self.reader.read(&mut buffer).unwrap_or(0);
        self.received.extend_from_slice(&buffer[..byte_count]);
        self.get_received()
    }

    /// Omits a fork server's marker.
    fn get_received(&self) -> &[u8] {
        self.received.strip_prefix(b"F").unwrap_or(&self.received)
    }
}
