//! The threads and open files that all batched webhooks share, so that neither grows with the number of runners.

use std::sync::Arc;

use super::client::HttpClients;
use super::segment_cache::SegmentCache;
use crate::system::thread_pool::ThreadPool;
use crate::system::timer::Timer;

/// Creating it starts no thread.
pub struct BatchResources {
    pub(super) clients: Arc<HttpClients>,
    pub(super) segments: SegmentCache,
    pub(super) timer: Timer,
    /// Grouped by origin, so that an unresponsive collector does not delay another.
    pub(super) sender_threads: ThreadPool,
}

impl BatchResources {
    pub fn new(clients: Arc<HttpClients>) -> Self {
        BatchResources {
            clients,
            segments: SegmentCache::default(),
            timer: Timer::new("hook-timer"),
            sender_threads: ThreadPool::new("hook-batches", 12),
        }
    }
}
