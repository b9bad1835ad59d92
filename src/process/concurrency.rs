//! Limits how many hooks run at the same time. Runners share the slots by the rule of `FairShare`.

use std::sync::{Arc, OnceLock};

use parking_lot::{Condvar, Mutex};

use super::platform;
use crate::system::cancellation::CancellationToken;
use crate::system::fair_share::{FairShare, GroupId};

/// Each class has its own limit: a sync call blocks the event loop, so it must not wait behind async calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConcurrencyClass {
    Sync,
    Async,
    Background,
}

#[derive(Default)]
struct Semaphore {
    slots: Mutex<FairShare>,
    permit_released: Condvar,
}

#[derive(Default)]
pub struct ConcurrencyLimiter {
    /// Indexed by `ConcurrencyClass`.
    semaphores: [Arc<Semaphore>; 3],

    limit: OnceLock<usize>,
}

/// Releases its slot when dropped.
pub struct Permit<'a> {
    semaphore: &'a Semaphore,
    group: GroupId,
}

pub(super) fn get_cpu_count() -> usize {
    std::thread::available_parallelism().map_or(2, usize::from)
}

impl ConcurrencyLimiter {
    /// Returns the limit of one runner. A higher one would only slow each hook toward its timeout, or exhaust the
    /// host's file descriptors.
    pub fn get_limit(&self) -> usize {
        *self.limit.get_or_init(|| {
            let cpu_limit = (4 * get_cpu_count()).max(32);
            cpu_limit.min(platform::get_descriptor_limit() / 32).max(2)
        })
    }

    /// Blocks until a slot is free. Returns `None` on cancellation.
    pub fn acquire_permit(
        &self,
        class: ConcurrencyClass,
        group: GroupId,
        cancellation: &CancellationToken,
    ) -> Option<Permit<'_>> {
        let semaphore = &self.semaphores[class as usize];
        let capacity = if class == ConcurrencyClass::Background { self.get_limit() } else { 2 * self.get_limit() };
        let shared_semaphore = semaphore.clone();
        let _cancellation_guard = cancellation.register_waker(move || {
            let _lock = shared_semaphore.slots.lock();
            shared_semaphore.permit_released.notify_all();
        });
        let mut slots = semaphore.slots.lock();
        let must_wait = |slots: &mut FairShare| !slots.has_free_slot(group, capacity) && !cancellation.is_cancelled();
        semaphore.permit_released.wait_while(&mut slots, must_wait);
        if cancellation.is_cancelled() {
            return None;
        }
        slots.take_slot(group);
        Some(Permit { semaphore, group })
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.semaphore.slots.lock().release_slot(self.group);
        // The first waiter may belong to a group that cannot take the slot.
        self.semaphore.permit_released.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_class_blocks_until_cancellation_or_a_release_and_does_not_block_another_class_or_group() {
        let limiter = ConcurrencyLimiter { limit: OnceLock::from(2), ..Default::default() };
        let token = CancellationToken::default();
        let mut permits = vec![limiter.acquire_permit(ConcurrencyClass::Async, 0, &token).unwrap()];
        permits.push(limiter.acquire_permit(ConcurrencyClass::Async, 0, &token).unwrap());
        assert!(limiter.acquire_permit(ConcurrencyClass::Sync, 0, &token).is_some());
        assert!(limiter.acquire_permit(ConcurrencyClass::Async, 1, &token).is_some());

        let cancelled_token = CancellationToken::default();
        std::thread::scope(|scope| {
            let cancelled =
                scope.spawn(|| limiter.acquire_permit(ConcurrencyClass::Async, 0, &cancelled_token).is_some());
            let waiting = scope.spawn(|| limiter.acquire_permit(ConcurrencyClass::Async, 0, &token).is_some());
            cancelled_token.cancel();
            assert!(!cancelled.join().unwrap());
            assert!(!waiting.is_finished());
            permits.pop();
            assert!(waiting.join().unwrap());
        });
    }
}
