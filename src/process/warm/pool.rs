//! The idle warm processes, and the maintenance thread that starts, expires and reaps them.

use std::io;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::bucket::{IDLE_TIMEOUT, PoolBucket};
use super::key::PoolKey;
use super::launcher::Launcher;
use super::process::{ForkMode, WarmProcess};
use super::quota::compute_quotas;
use super::source::ProcessSource;
use crate::process::concurrency::get_cpu_count;
use crate::process::runner_id::RunnerId;
use crate::process::unix::{Process, get_descriptor_limit};

/// Includes fork servers.
const MAX_TOTAL_PROCESSES: usize = 32;
const MAX_BUCKETS: usize = 64;
/// An immediate refill would take the CPU on which the call is still returning.
const REFILL_DELAY: Duration = Duration::from_micros(400);
/// Calls that are closer together than this, such as those around a fast tool, should not compete with a refill.
const QUIET_PERIOD: Duration = Duration::from_millis(4);
/// A start waits this long for its turn. A hook that is still running by then is probably not using a CPU.
const MAX_START_DELAY: Duration = Duration::from_millis(200);
/// How long a release waits for the processes that have reported their exit codes.
const EXIT_TIMEOUT: Duration = Duration::from_millis(200);
/// For processes that are starting or exiting.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Default)]
struct PoolState {
    /// The most recently used bucket is first.
    buckets: Vec<PoolBucket>,
    /// Processes that have reported an exit code but are not reaped yet.
    exiting_processes: Vec<Process>,
    refill_time: Option<Instant>,
    /// A bucket was used since the last `schedule_refill`.
    needs_refill: bool,
    last_call_end_time: Option<Instant>,
    /// The number of calls that have used the pool and ended.
    call_count: u64,
    /// Since when a start has been waiting for its turn.
    start_delay_time: Option<Instant>,
    has_maintenance_thread: bool,
    /// The maintenance thread has released the lock while it holds processes that are in no bucket.
    is_replenishing: bool,
    replenish_count: u64,
}

#[derive(Default)]
pub struct WarmPool {
    state: Mutex<PoolState>,
    state_changed: Condvar,
    /// Each running hook holds a clone.
    running_hooks: Arc<()>,
}

impl WarmPool {
    /// While the result exists, the pool leaves one CPU to the hook.
    pub fn register_running_hook(&self) -> Arc<()> {
        self.running_hooks.clone()
    }

    /// Returns a process if one is idle or can be forked. In either case, the next refill includes `key`.
    pub fn take_process(&self, key: &PoolKey, runner_id: RunnerId) -> Option<WarmProcess> {
        let mut state = self.state.lock();
        let (call_number, follows_call) = (state.call_count, !state.is_quiet());
        let bucket = state.use_bucket(key, runner_id, !key.needs_real_call())?;
        bucket.record_demand(call_number, follows_call);
        let (process, source) = (bucket.take_process(), bucket.source.clone());
        drop(state);
        if !source.is_current() {
            self.discard_processes(key);
            return None;
        }
        process.or_else(|| source.fork_process())
    }

    /// The next refill includes `key`, unless its launcher still needs a real call.
    pub fn request_process(&self, key: &PoolKey, runner_id: RunnerId) {
        self.state.lock().use_bucket(key, runner_id, !key.needs_real_call());
    }

    /// A launcher has done whatever its files ask for, so it may be probed while they stay the same.
    pub fn record_cold_run(&self, key: &PoolKey, runner_id: RunnerId) {
        let has_bucket = self.state.lock().find_bucket_index(key).is_some();
        if !has_bucket && key.launcher.as_ref().is_none_or(Launcher::has_unchanged_inputs) {
            self.state.lock().use_bucket(key, runner_id, true);
        }
    }

    /// Stops the processes of `key`, and forgets what its launcher selected.
    pub fn discard_processes(&self, key: &PoolKey) {
        let mut state = self.state.lock();
        let bucket = state.find_bucket_index(key).map(|index| state.buckets.remove(index));
        drop(state);
        drop(bucket);
    }

    /// Schedules the replacement of the processes that were requested since the last refill.
    pub fn schedule_refill(self: &Arc<Self>) {
        let mut state = self.state.lock();
        if std::mem::take(&mut state.needs_refill) {
            let now = Instant::now();
            state.call_count += 1;
            state.last_call_end_time = Some(now);
            state.refill_time = Some(now + REFILL_DELAY);
        }
        if state.refill_time.is_some() || !state.exiting_processes.is_empty() {
            self.wake_maintenance_thread(&mut state);
        }
    }

    /// The process is reaped after the next `schedule_refill`.
    pub fn reap_later(&self, process: Process) {
        self.state.lock().exiting_processes.push(process);
    }

    /// Removes the buckets that only released runners have used, and returns when their processes have exited.
    pub fn release_buckets(&self, is_released: &dyn Fn(RunnerId) -> bool) {
        let mut state = self.state.lock();
        let unused_buckets: Vec<_> =
            state.buckets.extract_if(.., |bucket| !bucket.release_runners(is_released)).collect();
        let mut exiting_processes = std::mem::take(&mut state.exiting_processes);
        MutexGuard::unlocked(&mut state, || {
            drop(unused_buckets);
            let deadline = Instant::now() + EXIT_TIMEOUT;
            let has_exited =
                |process: &mut Process| process.wait_for_exit(deadline.saturating_duration_since(Instant::now()));
            for process in exiting_processes.extract_if(.., has_exited) {
                let _ = process.reap();
            }
        });
        state.exiting_processes.extend(exiting_processes);
        if state.is_replenishing {
            // Waits only for the current start, since the calls of other runners may keep the pool replenishing.
            let replenish_count = state.replenish_count;
            self.state_changed.wait_while(&mut state, |state| state.replenish_count == replenish_count);
        }
        self.state_changed.notify_all();
    }

    fn wake_maintenance_thread(self: &Arc<Self>, state: &mut PoolState) {
        if !state.has_maintenance_thread {
            let pool = self.clone();
            let result =
                std::thread::Builder::new().name("hook-warm-pool".into()).spawn(move || pool.run_maintenance_loop());
            state.has_maintenance_thread = result.is_ok();
        }
        self.state_changed.notify_all();
    }

    /// Returns when the pool is empty.
    fn run_maintenance_loop(&self) {
        let cpu_count = get_cpu_count();
        let mut state = self.state.lock();
        loop {
            for process in state.exiting_processes.extract_if(.., |process| process.has_exited()) {
                let _ = process.reap();
            }
            state.buckets.retain(|bucket| bucket.last_use_time.elapsed() < IDLE_TIMEOUT);
            if state.refill_time.take_if(|time| *time <= Instant::now()).is_some() {
                // Each iteration starts one process, so that reaping continues under load.
                if let Some(delay) = self.replenish_pool(&mut state, cpu_count) {
                    state.refill_time.get_or_insert_with(|| Instant::now() + delay);
                }
                continue;
            }
            let Some(wake_time) = state.get_next_wake_time() else {
                state.has_maintenance_thread = false;
                return;
            };
            self.state_changed.wait_until(&mut state, wake_time);
        }
    }

    /// Stops the processes that exceed their quota and starts one that is missing. Returns the delay until the next
    /// step, or `None` if the pool is full.
    fn replenish_pool(&self, state: &mut MutexGuard<PoolState>, cpu_count: usize) -> Option<Duration> {
        let starting_count: usize = state.buckets.iter_mut().map(PoolBucket::inspect_processes).sum();
        let running_count = Arc::strong_count(&self.running_hooks) - 1;
        let has_free_cpu = starting_count + running_count < cpu_count;
        let is_quiet = running_count == 0 && state.is_quiet();
        let is_overdue = state.start_delay_time.is_some_and(|time| time.elapsed() > MAX_START_DELAY);
        let step = state.plan_refill_step(|bucket| {
            let is_due = is_quiet || bucket.is_in_burst;
            is_overdue || (is_due && (has_free_cpu || !bucket.has_slow_start()))
        });
        state.start_delay_time = step.has_delayed_start.then(|| state.start_delay_time.unwrap_or_else(Instant::now));
        let is_pending = starting_count > 0 || step.has_delayed_start || !step.needed_sources.is_empty();

        state.is_replenishing = true;
        let start = MutexGuard::unlocked(state, || step.perform());
        let delay = if start.is_some() { Some(Duration::ZERO) } else { is_pending.then_some(POLL_INTERVAL) };
        // If the bucket was removed in the meantime, the new process is dropped here.
        if let Some((source, result)) = start
            && let Some(bucket) = state.find_source_bucket(&source)
        {
            match result {
                Ok(process) => bucket.add_process(process),
                Err(_) => bucket.record_startup_failure(),
            }
        }
        state.is_replenishing = false;
        state.replenish_count += 1;
        self.state_changed.notify_all();
        delay
    }
}

#[derive(Default)]
struct RefillStep {
    surplus_processes: Vec<WarmProcess>,
    unused_sources: Vec<Arc<ProcessSource>>,
    /// The sources of the buckets that lack a process, emptiest first, each with its number of processes.
    needed_sources: Vec<(usize, Arc<ProcessSource>, ForkMode)>,
    has_delayed_start: bool,
}

impl RefillStep {
    /// Returns the result of the first source that is not pending.
    fn perform(self) -> Option<(Arc<ProcessSource>, io::Result<WarmProcess>)> {
        drop(self.surplus_processes);
        for source in self.unused_sources {
            source.stop_processes();
        }
        self.needed_sources.into_iter().find_map(|(_, source, fork_mode)| match source.poll_process(fork_mode) {
            Poll::Ready(result) => Some((source, result)),
            Poll::Pending => None,
        })
    }
}

impl PoolState {
    fn is_quiet(&self) -> bool {
        self.last_call_end_time.is_none_or(|time| time.elapsed() >= QUIET_PERIOD)
    }

    fn plan_refill_step(&mut self, may_start_now: impl Fn(&PoolBucket) -> bool) -> RefillStep {
        self.buckets.truncate(MAX_BUCKETS);
        let demands: Vec<_> = self.buckets.iter().map(PoolBucket::get_demand).collect();
        let quotas = compute_quotas(&demands, MAX_TOTAL_PROCESSES.min(get_descriptor_limit() / 50));
        let mut step = RefillStep::default();
        for (bucket, quota) in self.buckets.iter_mut().zip(quotas) {
            step.surplus_processes.extend(bucket.remove_surplus_processes(quota));
            let process_count = bucket.get_process_count();
            if quota.process_count == 0 {
                step.unused_sources.push(bucket.source.clone());
            } else if process_count < quota.process_count && !may_start_now(bucket) {
                step.has_delayed_start = true;
            } else if process_count < quota.process_count {
                step.needed_sources.push((process_count, bucket.source.clone(), bucket.get_next_fork_mode(quota)));
            }
        }
        step.needed_sources.sort_by_key(|(process_count, ..)| *process_count);
        step
    }

    fn find_bucket_index(&self, key: &PoolKey) -> Option<usize> {
        self.buckets.iter().position(|bucket| bucket.get_key() == key)
    }

    fn find_source_bucket(&mut self, source: &Arc<ProcessSource>) -> Option<&mut PoolBucket> {
        self.buckets.iter_mut().find(|bucket| Arc::ptr_eq(&bucket.source, source))
    }

    /// Makes the bucket of `key` the most recently used one. Returns `None` if there is none and `may_create` is false.
    fn use_bucket(&mut self, key: &PoolKey, runner_id: RunnerId, may_create: bool) -> Option<&mut PoolBucket> {
        let bucket = if let Some(index) = self.find_bucket_index(key) {
            self.buckets.remove(index)
        } else {
            self.buckets.retain(|bucket| !key.supersedes(bucket.get_key()));
            may_create.then(|| PoolBucket::new(key.clone()))?
        };
        self.needs_refill = true;
        let bucket = self.buckets.insert_mut(0, bucket);
        bucket.record_use(runner_id);
        Some(bucket)
    }

    fn get_next_wake_time(&self) -> Option<Instant> {
        let expiry_times = self.buckets.iter().map(|bucket| bucket.last_use_time + IDLE_TIMEOUT);
        let reap_time = (!self.exiting_processes.is_empty()).then(|| Instant::now() + POLL_INTERVAL);
        expiry_times.chain(reap_time).chain(self.refill_time).min()
    }
}
