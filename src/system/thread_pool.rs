//! A bounded pool for blocking work. It starts threads on demand, and does not use libuv's pool.
//!
//! Tokio's blocking pool has one queue for all callers, and panics if it cannot start a thread.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::fair_share::{FairShare, GroupId};

const IDLE_TIMEOUT: Duration = Duration::from_secs(10);

type Task = Box<dyn FnOnce() + Send>;

/// Groups share the threads by the rule of `FairShare`.
pub struct ThreadPool(Arc<SharedState>);

struct SharedState {
    thread_name: &'static str,
    max_threads: usize,
    queues: Mutex<TaskQueues>,
    task_admitted: Condvar,
}

#[derive(Default)]
struct TaskQueues {
    /// Tasks that have a slot and wait only for a thread.
    admitted_tasks: VecDeque<(GroupId, Task)>,
    /// The tasks of each group that has no free slot. No inner queue is empty.
    waiting_groups: VecDeque<(GroupId, VecDeque<Task>)>,
    slots: FairShare,
    thread_count: usize,
}

impl ThreadPool {
    pub fn new(thread_name: &'static str, max_threads: usize) -> Self {
        let state = SharedState { thread_name, max_threads, queues: Mutex::default(), task_admitted: Condvar::new() };
        ThreadPool(Arc::new(state))
    }

    /// If the pool has no thread and cannot start one, `task` runs on the calling thread.
    pub fn spawn_task(&self, group: GroupId, task: impl FnOnce() + Send + 'static) {
        let mut queues = self.0.queues.lock();
        match queues.waiting_groups.iter_mut().find(|(waiting_group, _)| *waiting_group == group) {
            Some((_, tasks)) => tasks.push_back(Box::new(task)),
            None => queues.waiting_groups.push_back((group, VecDeque::from([Box::new(task) as Task]))),
        }
        self.0.admit_tasks(&mut queues);
        if queues.thread_count == 0 {
            self.0.run_admitted_tasks(&mut queues);
        }
    }
}

impl SharedState {
    /// Gives the free slots to the waiting groups in turn, and provides a thread for each slot.
    fn admit_tasks(self: &Arc<Self>, queues: &mut TaskQueues) {
        while queues.slots.get_total_count() < self.max_threads
            && let Some(index) =
                queues.waiting_groups.iter().position(|(group, _)| queues.slots.has_free_slot(*group, self.max_threads))
            && let Some((group, mut tasks)) = queues.waiting_groups.remove(index)
        {
            queues.slots.take_slot(group);
            queues.admitted_tasks.extend(tasks.pop_front().map(|task| (group, task)));
            if !tasks.is_empty() {
                queues.waiting_groups.push_back((group, tasks));
            }
            if queues.thread_count >= queues.slots.get_total_count() {
                self.task_admitted.notify_one();
                continue;
            }
            let state = self.clone();
            let result = std::thread::Builder::new().name(self.thread_name.into()).spawn(move || state.run_worker());
            queues.thread_count += usize::from(result.is_ok());
        }
    }

    fn run_worker(self: &Arc<Self>) {
        let mut queues = self.queues.lock();
        loop {
            self.run_admitted_tasks(&mut queues);
            if self.task_admitted.wait_for(&mut queues, IDLE_TIMEOUT).timed_out() && queues.admitted_tasks.is_empty() {
                queues.thread_count -= 1;
                return;
            }
        }
    }

    fn run_admitted_tasks(self: &Arc<Self>, queues: &mut MutexGuard<TaskQueues>) {
        while let Some((group, task)) = queues.admitted_tasks.pop_front() {
            // A panic must not leak the slot.
            let _ = MutexGuard::unlocked(queues, || catch_unwind(AssertUnwindSafe(task)));
            queues.slots.release_slot(group);
            self.admit_tasks(queues);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn the_backlog_of_one_group_does_not_delay_another_group() {
        let pool = ThreadPool::new("test", 4);
        let gate = Arc::new(Mutex::new(()));
        let gate_guard = gate.lock();
        let (sender, receiver) = mpsc::channel();
        for _ in 0..20 {
            let (gate, sender) = (gate.clone(), sender.clone());
            pool.spawn_task(0, move || {
                drop(gate.lock());
                sender.send(0).unwrap();
            });
        }
        pool.spawn_task(1, move || sender.send(1).unwrap());
        assert_eq!(receiver.recv_timeout(Duration::from_secs(30)), Ok(1));
        drop(gate_guard);
        assert_eq!(receiver.iter().count(), 20);
    }
}
