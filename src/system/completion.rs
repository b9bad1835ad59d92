//! Reports the end of several pieces of work without a thread that waits for them.

use std::sync::{Arc, mpsc};
use std::time::Instant;

use parking_lot::Mutex;

/// Each piece of work holds a clone. Dropping the last clone calls the callback.
#[derive(Clone)]
pub struct Completion {
    _callback: Arc<DropCallback>,
}

struct DropCallback(Mutex<Option<Box<dyn FnOnce() + Send>>>);

impl Completion {
    /// `callback` may run under the lock of whoever drops the last clone, so it must not block.
    pub fn new(callback: impl FnOnce() + Send + 'static) -> Self {
        Completion { _callback: Arc::new(DropCallback(Mutex::new(Some(Box::new(callback))))) }
    }

    /// Blocks until all clones that `start_work` made were dropped. Returns false if `deadline` passes first.
    pub fn wait_for_work(deadline: Option<Instant>, start_work: impl FnOnce(&Completion)) -> bool {
        let (sender, receiver) = mpsc::channel();
        start_work(&Completion::new(move || sender.send(()).unwrap_or_default()));
        match deadline {
            Some(deadline) => receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).is_ok(),
            None => receiver.recv().is_ok(),
        }
    }
}

impl Drop for DropCallback {
    fn drop(&mut self) {
        if let Some(callback) = self.0.get_mut().take() {
            callback();
        }
    }
}
