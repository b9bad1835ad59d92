//! One batched webhook of one runner. Callers append events to its spool, and it schedules their sending.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use super::batch_resources::BatchResources;
use super::batch_sender::{BatchSender, TransientError};
use super::batch_target::BatchTarget;
use super::spool::{DrainMode, DrainResult, Spool};
use crate::model::{Failure, NoticeQueue};
use crate::system::cancellation::CancellationToken;
use crate::system::completion::Completion;

/// After this long without an event, the open segment is closed and deleted.
const IDLE_TIMEOUT: Duration = Duration::from_mins(1);
const MIN_RETRY_DELAY: Duration = Duration::from_millis(25);
/// A flush ends at the next consecutive failure, after 375 ms of backoff in total.
const MAX_FLUSH_RETRIES: u32 = 4;
const MAX_BACKOFF: Duration = Duration::from_secs(30);
const MAX_RETRY_AFTER: Duration = Duration::from_mins(5);
const MAX_LOCK_RETRY_DELAY: Duration = Duration::from_millis(250);
/// After a write error, events are dropped for this long, since measuring a full spool is slow.
const WRITE_RETRY_DELAY: Duration = Duration::from_millis(250);

pub struct Batcher {
    spool: Spool,
    notices: Arc<NoticeQueue>,
    resources: Arc<BatchResources>,
    state: Mutex<BatcherState>,
}

struct BatcherState {
    target: BatchTarget,
    last_write_error: Option<(Instant, Failure)>,
    /// The number of events appended since the last full batch.
    pending_event_count: usize,
    /// When to send everything in the spool.
    send_time: Option<Instant>,
    /// When to close the segment. Set from an event until then.
    idle_time: Option<Instant>,
    consecutive_failure_count: u32,
    /// A failure has been reported since the spool was last sent in full.
    has_reported_outage: bool,
    flush_requests: Vec<FlushRequest>,
    /// A drain is running or waiting for a thread. It schedules the next one.
    is_draining: bool,
    cancellation: Arc<CancellationToken>,
}

struct FlushRequest {
    _completion: Completion,
    /// Until then, the flush retries, or waits for another sender that holds the spool's lock. Progress extends it.
    deadline: Instant,
    /// A drain has started since the request.
    is_started: bool,
}

impl Batcher {
    pub fn new(
        directory: PathBuf,
        target: BatchTarget,
        notices: Arc<NoticeQueue>,
        resources: Arc<BatchResources>,
    ) -> Arc<Batcher> {
        let state = BatcherState {
            target,
            last_write_error: None,
            pending_event_count: 0,
            send_time: None,
            idle_time: None,
            consecutive_failure_count: 0,
            has_reported_outage: false,
            flush_requests: Vec::new(),
            is_draining: false,
            cancellation: Arc::default(),
        };
        Arc::new(Batcher { spool: Spool::new(directory), notices, resources, state: Mutex::new(state) })
    }

    /// Starts sending the events that earlier runners left in the spool.
    pub fn send_backlog(self: &Arc<Self>) {
        if !self.spool.list_segments().is_empty() {
            let state = &mut self.state.lock();
            state.send_time = Some(Instant::now());
            self.schedule_drain(state);
        }
    }

    pub fn set_target(&self, target: BatchTarget) {
        self.state.lock().target = target;
    }

    /// `build_event` receives the event id and returns JSON. The event is on disk when this returns.
    pub fn enqueue_event(self: &Arc<Self>, build_event: impl FnOnce(&str) -> String) -> Result<(), Failure> {
        let mut line = build_event(&uuid::Uuid::new_v4().to_string());
        // Raw JSON from the host may span several lines.
        if line.contains('\n') {
            line = line.replace('\n', " ");
        }
        line.push('\n');

        let state = &mut self.state.lock();
        if let Some((time, failure)) = &state.last_write_error
            && time.elapsed() < WRITE_RETRY_DELAY
        {
            return Err(failure.clone());
        }
        if let Err(error) = self.resources.segments.append_line(&self.spool, &line) {
            let directory = self.spool.directory.display();
            let failure = Failure::from_hook_error(format!(
                "an event was dropped; cannot write to the spool {directory}: {error}"
            ));
            state.last_write_error = Some((Instant::now(), failure.clone()));
            return Err(failure);
        }
        let (now, batching) = (Instant::now(), state.target.batching);
        state.pending_event_count += 1;
        state.idle_time = Some(now + IDLE_TIMEOUT);
        if state.send_time.is_none() || state.pending_event_count == batching.batch_size {
            state.send_time.get_or_insert(now + batching.flush_interval);
            self.schedule_drain(state);
        }
        Ok(())
    }

    /// Holds a clone of `completion` until the spool is empty or the collector keeps failing.
    pub fn request_flush(self: &Arc<Self>, completion: &Completion) {
        let state = &mut self.state.lock();
        self.resources.segments.close_segment(&self.spool);
        state.idle_time = None;
        if !self.spool.list_segments().is_empty() {
            let deadline = Instant::now() + state.target.timeout;
            let request = FlushRequest { _completion: completion.clone(), deadline, is_started: false };
            state.flush_requests.push(request);
            self.schedule_drain(state);
        }
    }

    /// Ends the requested flushes and the send in progress. The unsent events stay in the spool.
    pub fn cancel_flush(&self) {
        let mut state = self.state.lock();
        state.flush_requests.clear();
        std::mem::take(&mut state.cancellation).cancel();
    }

    fn schedule_drain(self: &Arc<Self>, state: &mut BatcherState) {
        let Some(time) = state.get_next_drain_time().filter(|_| !state.is_draining) else { return };
        let batcher = self.clone();
        let key = Arc::as_ptr(self).addr();
        if self.resources.timer.schedule_callback(key, time, move || batcher.queue_drain()).is_err() {
            // Without a thread, the events stay in the spool. The next event or flush tries again.
            state.flush_requests.clear();
            state.send_time = None;
        }
    }

    fn queue_drain(self: Arc<Self>) {
        let mut state = self.state.lock();
        if state.is_draining || state.get_next_drain_time().is_none_or(|time| time > Instant::now()) {
            return self.schedule_drain(&mut state);
        }
        state.is_draining = true;
        let (group, cancellation) = (state.target.compute_origin_hash(), state.cancellation.clone());
        drop(state);
        let batcher = self.clone();
        self.resources.sender_threads.spawn_task(group, move || batcher.run_drain(&cancellation));
    }

    fn run_drain(self: &Arc<Self>, cancellation: &CancellationToken) {
        let mut state = self.state.lock();
        if state.idle_time.take_if(|time| *time <= Instant::now()).is_some() {
            self.resources.segments.close_segment(&self.spool);
            state.send_time = Some(Instant::now());
        }
        if !cancellation.is_cancelled() {
            let mode = state.begin_drain();
            let target = state.target.clone();
            let mut sender = BatchSender {
                spool: &self.spool,
                target: &target,
                clients: &self.resources.clients,
                notices: &self.notices,
                cancellation,
                has_made_progress: false,
            };
            let result = MutexGuard::unlocked(&mut state, || sender.drain_spool(mode));
            if sender.has_made_progress {
                state.consecutive_failure_count = 0;
                for request in &mut state.flush_requests {
                    request.deadline = Instant::now() + target.timeout;
                }
            }
            if let Err(TransientError { cause, .. }) = &result
                && !cancellation.is_cancelled()
                && !std::mem::replace(&mut state.has_reported_outage, true)
            {
                let name = &target.hook_name;
                self.notices
                    .push_global(format!("Hook {name} could not send its events, which stay in the spool: {cause}"));
            }
            state.finish_drain(result);
        }
        state.is_draining = false;
        self.schedule_drain(&mut state);
    }
}

impl BatcherState {
    fn get_next_drain_time(&self) -> Option<Instant> {
        let has_full_batch =
            self.pending_event_count >= self.target.batching.batch_size && self.consecutive_failure_count == 0;
        if has_full_batch || self.flush_requests.iter().any(|request| !request.is_started) {
            return Some(Instant::now());
        }
        self.send_time.or(self.idle_time)
    }

    fn begin_drain(&mut self) -> DrainMode {
        if self.flush_requests.is_empty() && self.send_time.is_some_and(|time| time > Instant::now()) {
            self.pending_event_count %= self.target.batching.batch_size;
            return DrainMode::FullBatches;
        }
        for request in &mut self.flush_requests {
            request.is_started = true;
        }
        self.pending_event_count = 0;
        self.send_time = None;
        DrainMode::AllEvents
    }

    fn finish_drain(&mut self, result: Result<DrainResult, TransientError>) {
        let now = Instant::now();
        // The time of the next attempt, if the flushes that have started wait for it.
        let mut flush_retry_time = None;
        match result {
            Ok(DrainResult::Locked) => {
                let delay =
                    if self.flush_requests.is_empty() { self.target.batching.flush_interval } else { Duration::ZERO };
                self.send_time = Some(now + delay.clamp(MIN_RETRY_DELAY, MAX_LOCK_RETRY_DELAY));
                flush_retry_time = Some(now);
            }
            Ok(DrainResult::Finished) => {
                self.consecutive_failure_count = 0;
                self.has_reported_outage = false;
            }
            Err(error) => {
                let backoff = (MIN_RETRY_DELAY * (1 << self.consecutive_failure_count.min(16))).min(MAX_BACKOFF);
                self.send_time = Some(now + backoff.max(error.retry_after.unwrap_or_default().min(MAX_RETRY_AFTER)));
                self.consecutive_failure_count += 1;
                flush_retry_time = self.send_time.filter(|_| self.consecutive_failure_count <= MAX_FLUSH_RETRIES);
            }
        }
        self.flush_requests
            .retain(|request| !request.is_started || flush_retry_time.is_some_and(|time| time < request.deadline));
    }
}
