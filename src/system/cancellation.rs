//! Cancellation that can interrupt any kind of wait: a condition variable, a `poll` or a future.

use std::time::Instant;

use parking_lot::Mutex;

type Waker = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct CancellationToken {
    state: Mutex<TokenState>,
}

#[derive(Default)]
struct TokenState {
    is_cancelled: bool,
    deadline: Option<Instant>,
    wakers: Vec<Option<Waker>>,
}

/// Unregisters a waker when dropped.
pub struct CancellationGuard<'a> {
    token: &'a CancellationToken,
    waker_index: usize,
}

impl CancellationToken {
    pub fn cancel(&self) {
        let mut state = self.state.lock();
        state.is_cancelled = true;
        let wakers: Vec<Waker> = state.wakers.iter_mut().filter_map(Option::take).collect();
        drop(state);
        for waker in wakers {
            waker();
        }
    }

    /// Like `cancel`, and asks the work to end by `deadline` even if it cannot clean up by then.
    pub fn cancel_by_deadline(&self, deadline: Instant) {
        self.state.lock().deadline = Some(deadline);
        self.cancel();
    }

    #[cfg_attr(windows, expect(dead_code, reason = "a job object ends its processes immediately"))]
    pub fn get_deadline(&self) -> Option<Instant> {
        self.state.lock().deadline
    }

    pub fn is_cancelled(&self) -> bool {
        self.state.lock().is_cancelled
    }

    /// Calls `waker` on cancellation, or immediately if the token is already cancelled.
    pub fn register_waker(&self, waker: impl FnOnce() + Send + 'static) -> CancellationGuard<'_> {
        let mut state = self.state.lock();
        let waker_index = state.wakers.len();
        state.wakers.push(Some(Box::new(waker)));
        if state.is_cancelled {
            drop(state);
            self.cancel();
        }
        CancellationGuard { token: self, waker_index }
    }
}

impl Drop for CancellationGuard<'_> {
    fn drop(&mut self) {
        self.token.state.lock().wakers[self.waker_index] = None;
    }
}
