//! Collects one output stream of a child, up to a limit.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use rustix::fs::OFlags;

use super::pipe::create_pipe;
use crate::limits::MIB;
use crate::process::output_buffer::{OutputBuffer, TAIL_BYTES};
use crate::shell::Redirections;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OutputSink {
    /// The default, since `>/dev/stdout` would truncate a file.
    Pipe,
    /// An unlinked file. At `process.exit`, Node discards the output that a full pipe has not accepted.
    File,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct OutputSinks {
    pub stdout: OutputSink,
    pub stderr: OutputSink,
    pub redirections: Redirections,
}

pub(super) struct Capture {
    sink: OutputSink,
    file: File,
    buffer: OutputBuffer,
    is_at_eof: bool,
}

impl Capture {
    /// Also returns the descriptor that the child writes to.
    pub fn open(sink: OutputSink) -> io::Result<(Capture, File)> {
        let (file, child_end) = match sink {
            OutputSink::Pipe => {
                let (reader, writer) = create_pipe()?;
                rustix::io::ioctl_fionbio(&reader, true)?;
                (reader, writer)
            }
            OutputSink::File => {
                let file = create_append_only_file()?;
                (file.try_clone()?, file)
            }
        };
        Ok((Capture { sink, file, buffer: OutputBuffer::default(), is_at_eof: false }, child_end))
    }

    pub fn is_file(&self) -> bool {
        self.sink == OutputSink::File
    }

    /// Returns the pipe while it may have a writer.
    pub fn get_open_pipe(&self) -> Option<BorrowedFd<'_>> {
        (self.sink == OutputSink::Pipe && !self.is_at_eof).then(|| self.file.as_fd())
    }

    /// Returns whether the output so far is within `limit`.
    pub fn read_available_output(&mut self, limit: usize) -> io::Result<bool> {
        if self.is_file() {
            let size = self.file.metadata()?.len();
            #[cfg(target_os = "linux")]
            let _ = release_discarded_range(&self.file, size, limit);
            return Ok(size <= limit as u64);
        }
        if !self.is_at_eof {
            // Output past the limit is read and discarded, so that the hook can reach its exit.
            let max_read_bytes = (limit + 1).saturating_sub(self.buffer.bytes.len()) + MIB;
            let result = (&self.file).take(max_read_bytes as u64).read_to_end(&mut self.buffer.bytes);
            match result {
                Ok(byte_count) => self.is_at_eof = byte_count < max_read_bytes,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.buffer.apply_limit(limit))
    }

    /// A background job that still holds the stream can continue to write to it, up to `limit`.
    pub fn into_text(mut self, limit: usize, drainer: &OutputDrainer) -> io::Result<String> {
        if self.is_file() {
            let size = self.file.metadata()?.len();
            let bytes = &mut self.buffer.bytes;
            bytes.resize(size.min((limit + TAIL_BYTES + 1) as u64) as usize, 0);
            let (head, tail) = bytes.split_at_mut(size.min(limit as u64) as usize);
            self.file.read_exact_at(head, 0)?;
            self.file.read_exact_at(tail, size - tail.len() as u64)?;
            self.buffer.apply_limit(limit);
            #[cfg(target_os = "linux")]
            let _ = limit_file_size(&self.file, limit);
        } else if !self.is_at_eof {
            drainer.discard_output(self.file, limit);
        }
        Ok(self.buffer.into_text())
    }
}

/// Reads the pipes of the background jobs that hooks leave. Closing a pipe instead would kill its job with SIGPIPE.
#[derive(Default)]
pub struct OutputDrainer {
    /// Each thread holds a clone, so the strong count is one more than the number of threads.
    thread_counter: Arc<()>,
}

impl OutputDrainer {
    const MAX_THREADS: usize = 16;

    fn discard_output(&self, pipe: File, limit: usize) {
        let thread_counter = self.thread_counter.clone();
        if Arc::strong_count(&thread_counter) > OutputDrainer::MAX_THREADS + 1 {
            return;
        }
        // On any error, the pipe is closed.
        let _ = std::thread::Builder::new().name("hook-discard".into()).spawn(move || {
            let _ = rustix::io::ioctl_fionbio(&pipe, false);
            let _ = io::copy(&mut pipe.take(limit as u64), &mut io::sink());
            drop(thread_counter);
        });
    }
}

/// The file has no name.
pub fn create_append_only_file() -> io::Result<File> {
    let file = create_unlinked_file()?;
    rustix::fs::fcntl_setfl(&file, OFlags::APPEND)?;
    Ok(file)
}

#[cfg(target_os = "linux")]
fn create_unlinked_file() -> io::Result<File> {
    use rustix::fs::{MemfdFlags, SealFlags};
    let file = rustix::fs::memfd_create("hook-output", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
    // Without the seal, reopening `/dev/stdout` would truncate a decision that was already printed.
    rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK)?;
    Ok(file.into())
}

#[cfg(not(target_os = "linux"))]
fn create_unlinked_file() -> io::Result<File> {
    tempfile::tempfile()
}

/// Frees the memory between the first `limit` bytes and the tail, while an oversized hook continues to write.
#[cfg(target_os = "linux")]
fn release_discarded_range(file: &File, size: u64, limit: usize) -> io::Result<()> {
    use rustix::fs::FallocateFlags;
    let Some(length @ 1..) = size.checked_sub((limit + TAIL_BYTES + 1) as u64) else { return Ok(()) };
    Ok(rustix::fs::fallocate(file, FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, limit as u64, length)?)
}

/// The file is in memory, and its size is no longer polled.
#[cfg(target_os = "linux")]
fn limit_file_size(file: &File, limit: usize) -> io::Result<()> {
    rustix::fs::fcntl_setfl(file, OFlags::empty())?;
    file.set_len(file.metadata()?.len().max(limit as u64))?;
    Ok(rustix::fs::fcntl_add_seals(file, rustix::fs::SealFlags::GROW)?)
}
