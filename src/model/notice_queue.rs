//! Holds notices and context that arise between calls until the next result.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

/// When the queue is full, the oldest entry is dropped.
const MAX_ENTRIES: usize = 256;

#[derive(Default)]
pub struct NoticeQueue(Mutex<VecDeque<QueuedText>>);

struct QueuedText {
    /// `None` addresses whichever session calls next.
    session_id: Option<Arc<str>>,
    recipient: Recipient,
    text: String,
}

enum Recipient {
    Model,
    User,
}

impl NoticeQueue {
    pub fn push_global(&self, notice: String) {
        self.push_entry(QueuedText { session_id: None, recipient: Recipient::User, text: notice });
    }

    pub fn push_for_session(&self, session_id: &Arc<str>, context: Vec<String>, notices: Vec<String>) {
        for text in context {
            self.push_entry(QueuedText { session_id: Some(session_id.clone()), recipient: Recipient::Model, text });
        }
        for text in notices {
            self.push_entry(QueuedText { session_id: Some(session_id.clone()), recipient: Recipient::User, text });
        }
    }

    fn push_entry(&self, entry: QueuedText) {
        let mut entries = self.0.lock();
        if entries.len() == MAX_ENTRIES {
            entries.pop_front();
        }
        entries.push_back(entry);
    }

    pub fn has_entries(&self, session_id: &str) -> bool {
        self.0.lock().iter().any(|entry| entry.is_for_session(session_id))
    }

    /// Moves the entries for `session_id` to `context` and `notices`.
    pub fn drain_into(&self, session_id: &str, context: &mut Vec<String>, notices: &mut Vec<String>) {
        let mut entries = self.0.lock();
        for entry in std::mem::take(&mut *entries) {
            match entry.recipient {
                _ if !entry.is_for_session(session_id) => entries.push_back(entry),
                Recipient::Model => context.push(entry.text),
                Recipient::User => notices.push(entry.text),
            }
        }
    }
}

impl QueuedText {
    fn is_for_session(&self, session_id: &str) -> bool {
        self.session_id.as_deref().is_none_or(|entry_session_id| entry_session_id == session_id)
    }
}
