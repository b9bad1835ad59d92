//! Tracks the unfinished work of one JavaScript thread, and finishes or cancels it when that thread exits.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::limits::{MAX_BACKGROUND_BYTES, MAX_BACKGROUND_HOOKS};
use crate::model::ShutdownBehavior;
use crate::process::RunnerId;
use crate::system::cancellation::CancellationToken;
use crate::system::completion::Completion;
use crate::webhook::Batcher;

const BACKGROUND_GRACE_PERIOD: Duration = Duration::from_secs(2);
const BATCH_GRACE_PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub enum TaskKind {
    /// An async call. It is cancelled as soon as the thread exits.
    Call,
    BackgroundHook {
        runner_id: RunnerId,
        shutdown_behavior: ShutdownBehavior,
        payload_bytes: usize,
    },
}

impl TaskKind {
    fn is_background_hook_of(self, runner_id: RunnerId) -> bool {
        matches!(self, TaskKind::BackgroundHook { runner_id: id, .. } if id == runner_id)
    }

    fn get_payload_bytes(self) -> usize {
        match self {
            TaskKind::Call => 0,
            TaskKind::BackgroundHook { payload_bytes, .. } => payload_bytes,
        }
    }
}

struct Task {
    kind: TaskKind,
    cancellation: Arc<CancellationToken>,
    /// Dropped when the task finishes.
    completions: Vec<Completion>,
}

#[derive(Default)]
struct TaskTable {
    tasks: HashMap<u64, Task>,
    last_id: u64,
    payload_bytes: usize,
}

#[derive(Default)]
pub struct TaskTracker {
    table: Mutex<TaskTable>,
    task_finished: Condvar,
    batchers: Mutex<Vec<Weak<Batcher>>>,
}

/// Marks its task as finished when dropped.
pub struct TaskGuard {
    tracker: Arc<TaskTracker>,
    task_id: u64,
}

impl TaskTracker {
    pub fn register_task(self: &Arc<Self>, kind: TaskKind, cancellation: Arc<CancellationToken>) -> TaskGuard {
        let mut table = self.table.lock();
        table.last_id += 1;
        table.payload_bytes += kind.get_payload_bytes();
        let task_id = table.last_id;
        table.tasks.insert(task_id, Task { kind, cancellation, completions: Vec::new() });
        TaskGuard { tracker: self.clone(), task_id }
    }

    /// The batcher is flushed on shutdown.
    pub fn register_batcher(&self, batcher: &Arc<Batcher>) {
        let mut batchers = self.batchers.lock();
        batchers.retain(|batcher| batcher.strong_count() > 0);
        batchers.push(Arc::downgrade(batcher));
    }

    pub fn is_at_capacity(&self) -> bool {
        let table = self.table.lock();
        table.tasks.len() >= MAX_BACKGROUND_HOOKS || table.payload_bytes >= MAX_BACKGROUND_BYTES
    }

    /// Each background hook that the runner has started so far holds a clone of `completion` until it finishes.
    pub fn watch_background_hooks(&self, runner_id: RunnerId, completion: &Completion) {
        for task in self.table.lock().tasks.values_mut().filter(|task| task.kind.is_background_hook_of(runner_id)) {
            task.completions.push(completion.clone());
        }
    }

    pub fn cancel_background_hooks(&self, runner_id: RunnerId, deadline: Instant) {
        for token in self.list_cancellation_tokens(|kind| kind.is_background_hook_of(runner_id)) {
            token.cancel_by_deadline(deadline);
        }
    }

    pub(super) fn shut_down(&self) {
        let start_time = Instant::now();
        self.cancel_tasks(|kind| matches!(kind, TaskKind::Call));
        let batchers: Vec<_> = self.batchers.lock().iter().filter_map(Weak::upgrade).collect();
        let flush_batchers = |completion: &Completion| {
            for batcher in &batchers {
                batcher.request_flush(completion);
            }
        };
        if !Completion::wait_for_work(Some(start_time + BATCH_GRACE_PERIOD), flush_batchers) {
            for batcher in &batchers {
                batcher.cancel_flush();
            }
        }

        let has_tasks = |table: &mut TaskTable| !table.tasks.is_empty();
        self.task_finished.wait_while_until(&mut self.table.lock(), has_tasks, start_time + BACKGROUND_GRACE_PERIOD);
        self.cancel_tasks(|kind| {
            matches!(kind, TaskKind::BackgroundHook { shutdown_behavior: ShutdownBehavior::CancelAfterGracePeriod, .. })
        });
        self.task_finished.wait_while(&mut self.table.lock(), has_tasks);
    }

    fn cancel_tasks(&self, is_selected: impl Fn(TaskKind) -> bool) {
        for token in self.list_cancellation_tokens(is_selected) {
            token.cancel();
        }
    }

    fn list_cancellation_tokens(&self, is_selected: impl Fn(TaskKind) -> bool) -> Vec<Arc<CancellationToken>> {
        let table = self.table.lock();
        table.tasks.values().filter(|task| is_selected(task.kind)).map(|task| task.cancellation.clone()).collect()
    }
}

impl Drop for TaskGuard {
    fn drop(&mut self) {
        let mut table = self.tracker.table.lock();
        if let Some(task) = table.tasks.remove(&self.task_id) {
            table.payload_bytes -= task.kind.get_payload_bytes();
        }
        self.tracker.task_finished.notify_all();
    }
}
