//! A directory of segments that hold the unsent events of one batched webhook.
//!
//! Each process appends to its own segment, so a writer never waits for another process. One process at a time sends,
//! from all segments.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::segment::{SegmentReader, SegmentWriter, get_header_length, get_lock_path};
use crate::json;
use crate::limits::{MAX_SPOOL_BYTES, MIB};
use crate::system::private_fs;
use crate::system::rotating_file::RotatingFile;

const SEGMENT_EXTENSION: &str = "events";
const MAX_DEAD_LETTER_BYTES: usize = 32 * MIB;

pub(super) struct Spool {
    pub directory: PathBuf,
    /// The segment that `open_segment` returned last.
    last_segment_path: Mutex<Option<PathBuf>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DrainMode {
    AllEvents,
    /// Leaves the last, partial batch of each segment that still has a writer.
    FullBatches,
}

pub(super) enum SendResult {
    Accepted,
    /// The events must not be sent again.
    Rejected,
    /// The events must be sent in smaller batches.
    TooLarge,
}

#[derive(PartialEq, Eq, Debug)]
pub(super) enum DrainResult {
    Finished,
    /// Another runner or process is sending.
    Locked,
}

impl Spool {
    pub fn new(directory: PathBuf) -> Self {
        Spool { directory, last_segment_path: Mutex::default() }
    }

    /// Returns the segments, oldest first.
    pub fn list_segments(&self) -> Vec<PathBuf> {
        let Ok(entries) = std::fs::read_dir(&self.directory) else { return Vec::new() };
        let paths = entries.flatten().map(|entry| entry.path());
        let mut segments: Vec<_> =
            paths.filter(|path| path.extension().is_some_and(|extension| extension == SEGMENT_EXTENSION)).collect();
        segments.sort();
        segments
    }

    /// Continues the previous segment if it is still the newest, since a batch never spans segments.
    pub fn open_segment(&self) -> io::Result<SegmentWriter> {
        let segments = self.list_segments();
        let mut last_segment_path = self.last_segment_path.lock();
        let reopen_segment = |path| {
            let _lock = self.try_lock_for_sending().ok()??;
            SegmentWriter::reopen(path)
        };
        let segment =
            match last_segment_path.take().filter(|path| segments.last() == Some(path)).and_then(reopen_segment) {
                Some(segment) => segment,
                None => self.create_segment(&segments)?,
            };
        *last_segment_path = Some(segment.path.clone());
        Ok(segment)
    }

    fn try_lock_for_sending(&self) -> io::Result<Option<File>> {
        private_fs::try_lock_file(&self.directory.join("send.lock"))
    }

    fn create_segment(&self, segments: &[PathBuf]) -> io::Result<SegmentWriter> {
        let total_bytes: u64 =
            segments.iter().flat_map(|segment| segment.metadata()).map(|metadata| metadata.len()).sum();
        if total_bytes >= MAX_SPOOL_BYTES as u64 {
            return Err(io::Error::other(format!("it is full, at {} MiB", MAX_SPOOL_BYTES / MIB)));
        }
        // A sequence number, unlike a timestamp, keeps the order when the clock is set back.
        let sequence_number = segments.last().and_then(|segment| parse_sequence_number(segment)).unwrap_or(0) + 1;
        let unique_suffix = &uuid::Uuid::new_v4().to_string()[24..];
        SegmentWriter::create(self.directory.join(format!("{sequence_number:016}-{unique_suffix}.{SEGMENT_EXTENSION}")))
    }

    /// Sends batches in order. An error from `send_batch` leaves that batch and all later ones in the spool.
    pub fn drain_events<Error: From<io::Error>>(
        &self,
        batch_size: usize,
        mode: DrainMode,
        mut send_batch: impl FnMut(&[String]) -> Result<SendResult, Error>,
    ) -> Result<DrainResult, Error> {
        if self.list_segments().is_empty() {
            return Ok(DrainResult::Finished);
        }
        let Some(_lock) = self.try_lock_for_sending()? else {
            return Ok(DrainResult::Locked);
        };
        let mut size_limit = batch_size;
        for path in self.list_segments() {
            // Checked before reading: without a writer, the end of the file is final.
            let has_writer = private_fs::try_lock_file(&get_lock_path(&path))?.is_none();
            let Some(mut reader) = SegmentReader::open(&path)? else {
                if !has_writer && path.metadata()?.len() < get_header_length() as u64 {
                    remove_segment(&path)?;
                }
                continue;
            };
            loop {
                let lines = reader.read_batch(size_limit)?;
                if lines.is_empty() || (reader.is_at_end && has_writer && mode == DrainMode::FullBatches) {
                    break;
                }
                let (events, corrupt_lines): (Vec<_>, Vec<_>) =
                    lines.into_iter().partition(|line| json::is_valid(line));
                match if events.is_empty() { SendResult::Accepted } else { send_batch(&events)? } {
                    // The limit recovers gradually, since the next events are probably of similar size.
                    SendResult::Accepted => {
                        size_limit = batch_size.min(size_limit.saturating_add(size_limit.div_ceil(8)));
                    }
                    SendResult::Rejected => self.write_dead_letters(&events)?,
                    SendResult::TooLarge => {
                        size_limit = events.len().div_ceil(2);
                        reader.rewind_to_committed_offset()?;
                        continue;
                    }
                }
                self.write_dead_letters(&corrupt_lines)?;
                reader.commit_offset()?;
            }
            drop(reader);
            if !has_writer {
                remove_segment(&path)?;
            }
        }
        Ok(DrainResult::Finished)
    }

    pub fn get_dead_letter_path(&self) -> PathBuf {
        self.directory.join("rejected.jsonl")
    }

    fn write_dead_letters(&self, lines: &[String]) -> io::Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let text = lines.join("\n") + "\n";
        RotatingFile::new(self.get_dead_letter_path(), MAX_DEAD_LETTER_BYTES).append_line(text.as_bytes())
    }
}

fn parse_sequence_number(segment_path: &Path) -> Option<u64> {
    segment_path.file_name()?.to_str()?.split('-').next()?.parse().ok()
}

fn remove_segment(path: &Path) -> io::Result<()> {
    std::fs::remove_file(path)?;
    std::fs::remove_file(get_lock_path(path))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{OUTPUT_TOKENS, create_proptest_config, generate_token_sequence};

    #[test]
    fn a_damaged_header_byte_loses_no_event() {
        let events = ["{\"id\":0}", "{\"id\":1}"];
        for index in 0..get_header_length() {
            for byte in [0, b'\n', b' ', b'0', b'1', b'x', 0xff] {
                let directory = tempfile::tempdir().unwrap();
                let spool = Spool::new(directory.path().into());
                spool.open_segment().unwrap().append_line(&(events.join("\n") + "\n")).unwrap();
                let path = &spool.list_segments()[0];
                let mut bytes = std::fs::read(path).unwrap();
                bytes[index] = byte;
                std::fs::write(path, bytes).unwrap();

                let mut received_events = Vec::new();
                let result = spool.drain_events(1, DrainMode::AllEvents, |batch| {
                    received_events.extend_from_slice(batch);
                    io::Result::Ok(SendResult::Accepted)
                });
                assert_eq!(result.unwrap(), DrainResult::Finished);
                assert_eq!(received_events, events, "byte {byte} at index {index}");
            }
        }
    }

    proptest! {
        #![proptest_config(create_proptest_config(5))]

        #[test]
        fn fuzz_every_complete_event_is_sent_once_and_in_order(
            event_count in 0..30_usize,
            batch_size in 1..7_usize,
            corrupt_tail in generate_token_sequence(OUTPUT_TOKENS, 6),
            outages in prop::collection::vec(any::<bool>(), 0..8),
        ) {
            let directory = tempfile::tempdir().unwrap();
            let spool = Spool::new(directory.path().into());
            let events: Vec<String> = (0..event_count).map(|id| format!("{{\"id\":{id}}}")).collect();
            let mut segment = spool.open_segment().unwrap();
            for event in &events {
                segment.append_line(&format!("{event}\n")).unwrap();
            }
            segment.append_line(&format!("<{}", corrupt_tail.replace('\n', "\n<"))).unwrap();
            drop(segment);

            let mut received_events = Vec::new();
            let mut outages = outages.into_iter();
            while !spool.list_segments().is_empty() {
                let result = spool.drain_events(batch_size, DrainMode::AllEvents, |batch| {
                    if outages.next() == Some(true) {
                        return Err(io::Error::from(io::ErrorKind::ConnectionRefused));
                    }
                    received_events.extend_from_slice(batch);
                    Ok(SendResult::Accepted)
                });
                prop_assert!(result.err().is_none_or(|error| error.kind() == io::ErrorKind::ConnectionRefused));
            }
            prop_assert_eq!(received_events, events);
        }
    }
}
