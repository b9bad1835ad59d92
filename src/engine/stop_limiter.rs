//! Limits how many consecutive times hooks can keep an agent from stopping.

use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

use crate::limits::{MAX_CONSECUTIVE_BLOCKED_STOPS, MAX_SESSIONS};
use crate::model::{Call, Event};

#[derive(PartialEq, Eq, Hash)]
struct AgentKey {
    session_id: Arc<str>,
    event: Event,
    agent_id: Option<String>,
}

impl AgentKey {
    fn from_call(call: &Call) -> Self {
        AgentKey { session_id: call.session_id.clone(), event: call.event, agent_id: call.fields.get_string("agentId") }
    }
}

pub struct StopLimiter {
    blocked_counts: Mutex<LruCache<AgentKey, u32>>,
}

impl StopLimiter {
    pub fn new() -> Self {
        StopLimiter { blocked_counts: Mutex::new(LruCache::sparse(MAX_SESSIONS)) }
    }

    pub fn was_last_stop_blocked(&self, call: &Call) -> bool {
        self.blocked_counts.lock().contains(&AgentKey::from_call(call))
    }

    /// Returns false, and resets the count, if the limit is reached and the stop must proceed.
    pub fn try_record_blocked_stop(&self, call: &Call) -> bool {
        let key = AgentKey::from_call(call);
        let mut blocked_counts = self.blocked_counts.lock();
        let blocked_count = blocked_counts.pop(&key).unwrap_or(0);
        let is_below_limit = blocked_count < MAX_CONSECUTIVE_BLOCKED_STOPS;
        if is_below_limit {
            blocked_counts.put(key, blocked_count + 1);
        }
        is_below_limit
    }

    pub fn record_allowed_stop(&self, call: &Call) {
        self.blocked_counts.lock().pop(&AgentKey::from_call(call));
    }

    pub fn reset_session(&self, session_id: &str) {
        self.blocked_counts.lock().retain(|key, _| &*key.session_id != session_id);
    }
}
