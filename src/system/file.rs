//! Bounded reads of files that users control.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Returns up to `max_bytes` from the start of `path`, or `None` unless it is a readable regular file.
pub fn read_prefix(path: &Path, max_bytes: u64) -> Option<Vec<u8>> {
    // Opening a FIFO would block until it has a writer.
    let size = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    let mut bytes = Vec::with_capacity(size.min(max_bytes) as usize);
    File::open(path).ok()?.take(max_bytes).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
