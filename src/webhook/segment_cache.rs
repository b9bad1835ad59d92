//! The segments that this process has open for writing: at most one for each spool.

use std::ffi::OsString;
use std::io;
use std::num::NonZeroUsize;

use lru::LruCache;
use parking_lot::Mutex;

use super::segment::SegmentWriter;
use super::spool::Spool;

const MAX_OPEN_SEGMENTS: NonZeroUsize = NonZeroUsize::new(8).unwrap();

/// Keyed by spool directory. Evicting a segment closes it.
pub(super) struct SegmentCache(Mutex<LruCache<OsString, SegmentWriter>>);

impl Default for SegmentCache {
    fn default() -> Self {
        SegmentCache(Mutex::new(LruCache::sparse(MAX_OPEN_SEGMENTS)))
    }
}

impl SegmentCache {
    pub fn append_line(&self, spool: &Spool, line: &str) -> io::Result<()> {
        let mut segments = self.0.lock();
        let (directory, mut segment) = match segments.pop_entry(spool.directory.as_os_str()) {
            Some((directory, segment)) if segment.exists() => (directory, segment),
            _ => (spool.directory.clone().into(), spool.open_segment()?),
        };
        segment.append_line(line)?;
        if !segment.is_full() {
            segments.put(directory, segment);
        }
        Ok(())
    }

    /// The next drain deletes a closed segment.
    pub fn close_segment(&self, spool: &Spool) {
        self.0.lock().pop(spool.directory.as_os_str());
    }
}
