//! One file of a spool: a header line, then one event per line. docs/webhooks.md describes the format.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::limits::MIB;
use crate::system::private_fs;

const FORMAT_VERSION: u32 = 1;
const MAX_SEGMENT_BYTES: usize = MIB;
const MAX_BATCH_BYTES: usize = 8 * MIB;

#[derive(Deserialize)]
struct Header {
    #[serde(rename = "v")]
    version: u32,
    /// The number of bytes after the header that were sent or rejected.
    #[serde(rename = "sent")]
    processed_bytes: Option<u64>,
}

/// The header has a fixed length, so that it can be rewritten in place.
fn format_header(processed_bytes: u64) -> String {
    format!("{{\"v\":{FORMAT_VERSION},\"sent\":{processed_bytes:>20}}}\n")
}

pub(super) fn get_header_length() -> usize {
    format_header(0).len()
}

/// The writer of a segment holds the lock on this file.
pub(super) fn get_lock_path(segment_path: &Path) -> PathBuf {
    segment_path.with_extension("lock")
}

pub(super) struct SegmentWriter {
    pub path: PathBuf,
    file: File,
    event_bytes: usize,
    _lock: File,
}

impl SegmentWriter {
    pub fn create(path: PathBuf) -> io::Result<Self> {
        let lock = private_fs::try_lock_file(&get_lock_path(&path))?.ok_or(io::ErrorKind::AlreadyExists)?;
        let mut file = private_fs::open_for_append(&path)?;
        file.write_all(format_header(0).as_bytes())?;
        Ok(SegmentWriter { path, file, event_bytes: 0, _lock: lock })
    }

    /// Continues a segment that ends with a complete line and is not full. The caller must hold the spool's
    /// send lock, since a sender deletes a segment that it has found without a writer.
    pub fn reopen(path: PathBuf) -> Option<Self> {
        let mut file = OpenOptions::new().read(true).append(true).open(&path).ok()?;
        let event_bytes = (file.seek(SeekFrom::End(-1)).ok()? as usize + 1).checked_sub(get_header_length())?;
        let mut last_byte = [0];
        file.read_exact(&mut last_byte).ok()?;
        let lock = private_fs::try_lock_file(&get_lock_path(&path)).ok()??;
        let segment = SegmentWriter { path, file, event_bytes, _lock: lock };
        if last_byte != *b"\n" || segment.is_full() {
            return None;
        }
        Some(segment)
    }

    /// False if the state directory was deleted.
    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn is_full(&self) -> bool {
        self.event_bytes >= MAX_SEGMENT_BYTES
    }

    pub fn append_line(&mut self, line: &str) -> io::Result<()> {
        self.file.write_all(line.as_bytes())?;
        self.event_bytes += line.len();
        Ok(())
    }
}

pub(super) struct SegmentReader {
    reader: BufReader<File>,
    header_file: File,
    /// The offset after the last complete line that was read, relative to the end of the header.
    offset: u64,
    committed_offset: u64,
    /// The last read found no complete line.
    pub is_at_end: bool,
}

impl SegmentReader {
    /// Starts at the first unprocessed event, or at the first event if the header is damaged. Returns `None` if the
    /// header is incomplete or has a later version.
    pub fn open(path: &Path) -> io::Result<Option<SegmentReader>> {
        let mut reader = BufReader::with_capacity(64 * 1024, File::open(path)?);
        let mut header_line = Vec::new();
        reader.read_until(b'\n', &mut header_line)?;
        let header = serde_json::from_slice::<Header>(&header_line).ok();
        let is_later_version = header.as_ref().is_some_and(|header| header.version > FORMAT_VERSION);
        if is_later_version || path.metadata()?.len() < get_header_length() as u64 {
            return Ok(None);
        }
        let header_file = OpenOptions::new().write(true).open(path)?;
        let mut segment = SegmentReader { reader, header_file, offset: 0, committed_offset: 0, is_at_end: false };
        let stored_offset = header.and_then(|header| header.processed_bytes);
        if let Some(offset) = stored_offset
            && segment.is_line_start(offset)
        {
            segment.committed_offset = offset;
        }
        segment.rewind_to_committed_offset()?;
        Ok(Some(segment))
    }

    fn is_line_start(&mut self, offset: u64) -> bool {
        let mut previous_byte = [0];
        self.reader.seek(SeekFrom::Start(offset.saturating_add(get_header_length() as u64 - 1))).is_ok()
            && self.reader.read_exact(&mut previous_byte).is_ok()
            && previous_byte == *b"\n"
    }

    /// The next batch starts at the first line that is not marked as processed.
    pub fn rewind_to_committed_offset(&mut self) -> io::Result<()> {
        self.offset = self.committed_offset;
        self.is_at_end = false;
        self.reader.seek(SeekFrom::Start(get_header_length() as u64 + self.offset))?;
        Ok(())
    }

    /// Returns up to `max_count` lines.
    pub fn read_batch(&mut self, max_count: usize) -> io::Result<Vec<String>> {
        let mut lines = Vec::new();
        let mut batch_bytes = 0;
        while !self.is_at_end && lines.len() < max_count && batch_bytes < MAX_BATCH_BYTES {
            let mut line = Vec::new();
            let byte_count = self.reader.read_until(b'\n', &mut line)?;
            // A line without a newline is still being written, or its writer crashed.
            self.is_at_end = line.pop() != Some(b'\n');
            if !self.is_at_end {
                batch_bytes += byte_count;
                lines.push(String::from_utf8_lossy(&line).into_owned());
            }
        }
        self.offset += batch_bytes as u64;
        Ok(lines)
    }

    /// Marks everything read so far as processed.
    pub fn commit_offset(&mut self) -> io::Result<()> {
        self.committed_offset = self.offset;
        self.header_file.rewind()?;
        self.header_file.write_all(format_header(self.offset).as_bytes())
    }
}
