//! Gives each session the notices about the loaded configs once.

use std::num::NonZeroUsize;
use std::sync::Arc;

use indexmap::IndexSet;
use lru::LruCache;

use crate::model::NoticeQueue;

/// A session that is evicted receives the notices again.
const MAX_SESSIONS: NonZeroUsize = NonZeroUsize::new(4096).unwrap();

pub struct SessionNotices {
    /// The notices that were current at each session's last call.
    delivered_notices: LruCache<String, Arc<IndexSet<String>>>,
}

impl SessionNotices {
    pub fn new() -> Self {
        SessionNotices { delivered_notices: LruCache::sparse(MAX_SESSIONS) }
    }

    /// Adds those of `notices` to `queue` that were not current at the previous call of `session_id`.
    pub fn queue_new_notices(&mut self, session_id: &str, notices: &Arc<IndexSet<String>>, queue: &NoticeQueue) {
        if notices.is_empty() && !self.delivered_notices.contains(session_id) {
            return;
        }
        let delivered = self.delivered_notices.get_or_insert_mut_ref(session_id, Arc::default);
        if !Arc::ptr_eq(delivered, notices) {
            queue.push_for_session(&session_id.into(), Vec::new(), notices.difference(delivered).cloned().collect());
            *delivered = notices.clone();
        }
    }
}
