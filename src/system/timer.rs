//! Calls functions at given times on one thread, which exists only while a function is scheduled.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Condvar, Mutex, MutexGuard};

pub struct Timer(Arc<SharedState>);

struct SharedState {
    thread_name: &'static str,
    schedule: Mutex<Schedule>,
    schedule_changed: Condvar,
}

#[derive(Default)]
struct Schedule {
    callbacks: BTreeMap<(Instant, usize), Box<dyn FnOnce() + Send>>,
    times_by_key: HashMap<usize, Instant>,
    has_thread: bool,
}

impl Timer {
    pub fn new(thread_name: &'static str) -> Self {
        Timer(Arc::new(SharedState { thread_name, schedule: Mutex::default(), schedule_changed: Condvar::new() }))
    }

    /// Replaces the callback that is scheduled for `key`. Fails if the thread cannot be started.
    pub fn schedule_callback(
        &self,
        key: usize,
        time: Instant,
        callback: impl FnOnce() + Send + 'static,
    ) -> io::Result<()> {
        let mut schedule = self.0.schedule.lock();
        if !schedule.has_thread {
            let state = self.0.clone();
            std::thread::Builder::new().name(self.0.thread_name.into()).spawn(move || state.run_callbacks())?;
            schedule.has_thread = true;
        }
        if let Some(previous_time) = schedule.times_by_key.insert(key, time) {
            schedule.callbacks.remove(&(previous_time, key));
        }
        schedule.callbacks.insert((time, key), Box::new(callback));
        self.0.schedule_changed.notify_one();
        Ok(())
    }
}

impl SharedState {
    fn run_callbacks(&self) {
        let mut schedule = self.schedule.lock();
        while let Some(entry) = schedule.callbacks.first_entry() {
            let (time, key) = *entry.key();
            if time > Instant::now() {
                self.schedule_changed.wait_until(&mut schedule, time);
                continue;
            }
            let callback = entry.remove();
            schedule.times_by_key.remove(&key);
            MutexGuard::unlocked(&mut schedule, callback);
        }
        schedule.has_thread = false;
    }
}
