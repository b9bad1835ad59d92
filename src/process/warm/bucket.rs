//! The idle processes of one key, and how many of them the pool should keep.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::key::PoolKey;
use super::process::{ForkMode, WarmProcess};
use super::quota::{Footprint, MAX_PROCESSES_PER_BUCKET, MEGABYTE, Quota};
use super::source::{ProcessSource, STARTUP_TIMEOUT};
use crate::process::runner_id::RunnerId;
use crate::shell::Language;

pub(super) const IDLE_TIMEOUT: Duration = Duration::from_mins(3);
/// After this many failed starts since a process was last used, a bucket stays empty for `RETRY_DELAY`.
const MAX_STARTUP_FAILURES: u8 = 3;
const RETRY_DELAY: Duration = Duration::from_secs(30);
/// A replacement cannot be ready for a request that follows another this closely.
const DEMAND_WINDOW: Duration = Duration::from_millis(60);
/// In a burst of tool calls, a hook runs in every second call: before each tool or after it.
const MAX_BURST_CALL_DISTANCE: u64 = 2;

pub(super) struct PoolBucket {
    pub source: Arc<ProcessSource>,
    pub last_use_time: Instant,
    /// Consecutive calls use this bucket, so its next request will not wait for a quiet period.
    pub is_in_burst: bool,
    /// The pool's number for the last call that requested a process.
    last_call_number: Option<u64>,
    /// The fastest is first.
    idle_processes: Vec<WarmProcess>,
    /// The largest number of requests within `DEMAND_WINDOW`.
    target_size: usize,
    /// An estimate until `is_measured`.
    footprint: Footprint,
    is_measured: bool,
    recent_request_times: VecDeque<Instant>,
    startup_failure_count: u8,
    last_failure_time: Instant,
    /// When each runner last requested a process.
    use_times_by_runner: HashMap<RunnerId, Instant>,
}

impl PoolBucket {
    pub fn new(key: PoolKey) -> Self {
        let process_bytes = match key.language {
            Language::Node => 16 * MEGABYTE,
            Language::Python => 10 * MEGABYTE,
            Language::Shell => MEGABYTE / 2,
        };
        let now = Instant::now();
        PoolBucket {
            is_measured: key.language == Language::Shell,
            source: Arc::new(ProcessSource::new(key)),
            last_use_time: now,
            is_in_burst: false,
            last_call_number: None,
            idle_processes: Vec::new(),
            target_size: 1,
            footprint: Footprint { process_bytes, is_forked: false },
            recent_request_times: VecDeque::new(),
            startup_failure_count: 0,
            last_failure_time: now,
            use_times_by_runner: HashMap::new(),
        }
    }

    pub fn get_key(&self) -> &PoolKey {
        &self.source.key
    }

    pub fn get_process_count(&self) -> usize {
        self.idle_processes.len()
    }

    /// Keeps the bucket from expiring.
    pub fn record_use(&mut self, runner_id: RunnerId) {
        self.last_use_time = Instant::now();
        if self.use_times_by_runner.len() == self.use_times_by_runner.capacity() {
            self.use_times_by_runner.retain(|_, time| time.elapsed() < IDLE_TIMEOUT);
        }
        self.use_times_by_runner.insert(runner_id, self.last_use_time);
    }

    /// Returns whether another runner still uses the bucket.
    pub fn release_runners(&mut self, is_released: &dyn Fn(RunnerId) -> bool) -> bool {
        self.use_times_by_runner.retain(|runner_id, time| !is_released(*runner_id) && time.elapsed() < IDLE_TIMEOUT);
        !self.use_times_by_runner.is_empty()
    }

    /// `follows_call` is true if another call has only just ended.
    pub fn record_demand(&mut self, call_number: u64, follows_call: bool) {
        self.is_in_burst =
            follows_call && self.last_call_number.is_some_and(|number| call_number - number <= MAX_BURST_CALL_DISTANCE);
        self.last_call_number = Some(call_number);
        self.recent_request_times.retain(|time| time.elapsed() < DEMAND_WINDOW);
        if self.recent_request_times.len() < MAX_PROCESSES_PER_BUCKET {
            self.recent_request_times.push_back(Instant::now());
        }
        self.target_size = self.target_size.max(self.recent_request_times.len());
    }

    pub fn take_process(&mut self) -> Option<WarmProcess> {
        self.remove_exited_processes();
        if let Some(index) = self.idle_processes.iter_mut().position(WarmProcess::has_reported_ready) {
            self.startup_failure_count = 0;
            return Some(self.idle_processes.remove(index));
        }
        let process = self.idle_processes.first()?;
        let is_usable = process.fork_mode.is_some() || process.get_age() >= self.get_key().get_minimum_age();
        is_usable.then(|| self.idle_processes.remove(0))
    }

    pub fn add_process(&mut self, process: WarmProcess) {
        // A fork has its full size at once, and its server grows as it learns what the hook imports.
        if process.fork_mode.is_some() {
            self.measure_footprint(process.read_anonymous_bytes(), true);
        }
        let index = if process.fork_mode == Some(ForkMode::Prefaulted) { 0 } else { self.idle_processes.len() };
        self.idle_processes.insert(index, process);
    }

    pub fn remove_surplus_processes(&mut self, quota: Quota) -> Vec<WarmProcess> {
        let mut surplus = Vec::new();
        if !quota.allows_prefault && self.has_prefaulted_fork() {
            surplus.push(self.idle_processes.remove(0));
        }
        surplus.extend(self.idle_processes.drain(quota.process_count.min(self.idle_processes.len())..));
        surplus
    }

    /// At most one fork is prefaulted.
    pub fn get_next_fork_mode(&self, quota: Quota) -> ForkMode {
        if quota.allows_prefault && !self.has_prefaulted_fork() { ForkMode::Prefaulted } else { ForkMode::Shared }
    }

    /// True if starting a process takes much CPU time.
    pub fn has_slow_start(&self) -> bool {
        self.get_key().language != Language::Shell && !self.footprint.is_forked
    }

    pub fn record_startup_failure(&mut self) {
        self.startup_failure_count = self.startup_failure_count.saturating_add(1);
        self.last_failure_time = Instant::now();
    }

    /// Removes exited processes and measures the others. Returns how many slow starts are in progress.
    pub fn inspect_processes(&mut self) -> usize {
        self.remove_exited_processes();
        if !self.has_slow_start() {
            return 0;
        }
        let mut starting_count = 0;
        let mut sizes = Vec::new();
        for process in &mut self.idle_processes {
            if process.has_reported_ready() || process.get_age() > STARTUP_TIMEOUT {
                sizes.push(process.read_anonymous_bytes());
            } else {
                starting_count += 1;
            }
        }
        if let Some(size) = sizes.into_iter().max() {
            self.measure_footprint(size, false);
        }
        starting_count
    }

    /// Returns the number of processes that the bucket would like, and their size.
    pub fn get_demand(&self) -> (usize, Footprint) {
        let is_failing =
            self.startup_failure_count >= MAX_STARTUP_FAILURES && self.last_failure_time.elapsed() < RETRY_DELAY;
        let desired_count = match (is_failing, self.is_measured) {
            (true, _) => 0,
            (false, false) => 1,
            (false, true) => self.target_size,
        };
        (desired_count, self.footprint)
    }

    fn has_prefaulted_fork(&self) -> bool {
        self.idle_processes.first().is_some_and(|process| process.fork_mode == Some(ForkMode::Prefaulted))
    }

    fn measure_footprint(&mut self, process_bytes: Option<usize>, is_forked: bool) {
        self.footprint = Footprint { process_bytes: process_bytes.unwrap_or(self.footprint.process_bytes), is_forked };
        self.is_measured = true;
    }

    fn remove_exited_processes(&mut self) {
        for mut process in std::mem::take(&mut self.idle_processes) {
            if !process.has_exited() {
                self.idle_processes.push(process);
            } else if !process.has_reported_ready() {
                self.record_startup_failure();
            }
        }
    }
}
