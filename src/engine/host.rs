//! The state that outlives a runner.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::task_tracker::TaskTracker;
use crate::process::{ProcessResources, RunnerId};
use crate::system::log_files::LogFiles;
use crate::system::thread_pool::ThreadPool;
use crate::webhook::{BatchResources, HttpClients};

/// Everything that all runners of a process share. Creating it starts no thread and no process.
pub struct SharedResources {
    pub processes: ProcessResources,
    pub http_clients: Arc<HttpClients>,
    pub batches: Arc<BatchResources>,
    pub log_files: Arc<LogFiles>,
    /// Drives async calls.
    pub call_threads: ThreadPool,
    /// Separate from `call_threads`, so that a backlog of background hooks never delays a guard.
    pub background_threads: ThreadPool,
    /// Stops warm processes for `close`, which must not wait for any hook.
    pub cleanup_threads: ThreadPool,
    last_id: AtomicU64,
}

impl Default for SharedResources {
    fn default() -> Self {
        let http_clients = Arc::<HttpClients>::default();
        SharedResources {
            processes: ProcessResources::default(),
            batches: Arc::new(BatchResources::new(http_clients.clone())),
            http_clients,
            log_files: Arc::default(),
            call_threads: ThreadPool::new("hook-call", 256),
            background_threads: ThreadPool::new("hook-background", 32),
            cleanup_threads: ThreadPool::new("hook-cleanup", 1),
            last_id: AtomicU64::new(0),
        }
    }
}

impl SharedResources {
    fn allocate_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed)
    }
}

/// What the runners of one JavaScript thread share.
#[derive(Clone)]
pub struct HostContext {
    pub id: u64,
    pub resources: Arc<SharedResources>,
    pub tasks: Arc<TaskTracker>,
    /// The path of lib/bootstrap.
    pub bootstrap_directory: PathBuf,
}

impl HostContext {
    pub fn new(resources: Arc<SharedResources>, bootstrap_directory: PathBuf) -> Self {
        HostContext { id: resources.allocate_id(), resources, tasks: Arc::default(), bootstrap_directory }
    }

    pub(super) fn allocate_runner_id(&self) -> RunnerId {
        RunnerId { host_id: self.id, number: self.resources.allocate_id() }
    }

    /// Called when the JavaScript thread exits. Blocks until its tasks have finished or were cancelled.
    pub fn shut_down(&self) {
        self.tasks.shut_down();
        self.resources.processes.release_warm_processes(&|runner_id| runner_id.host_id == self.id);
    }
}
