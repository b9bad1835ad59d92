//! Holds one output stream of a hook. Of a stream above the limit, it keeps the start and the end.

use std::time::Duration;

/// A hook that exceeds the output limit has this long to reach its decision.
pub const OVERFLOW_GRACE_PERIOD: Duration = Duration::from_secs(1);
/// The end of an oversized stream may hold a deny.
pub const TAIL_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub struct OutputBuffer {
    pub bytes: Vec<u8>,
}

impl OutputBuffer {
    /// Discards what is between the first `limit` bytes and the last `TAIL_BYTES`. Returns whether the stream is
    /// within `limit`.
    pub fn apply_limit(&mut self, limit: usize) -> bool {
        if let Some(tail_start) = self.bytes.len().checked_sub(TAIL_BYTES).filter(|start| *start > limit) {
            self.bytes.drain(limit..tail_start);
            self.bytes[limit] = b'\n';
        }
        self.bytes.len() <= limit
    }

    pub fn into_text(self) -> String {
        String::from_utf8(self.bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}
