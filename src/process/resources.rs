//! The owner of all process state that runners share.

use std::sync::Arc;

use super::cold_reason::ColdReason;
use super::concurrency::{ConcurrencyClass, ConcurrencyLimiter, Permit};
use super::job::{Job, JobResult};
use super::job_runner::JobRunner;
use super::runner_id::RunnerId;
use crate::system::cancellation::CancellationToken;

/// Creating it starts no thread and no process.
#[derive(Clone, Default)]
pub struct ProcessResources(Arc<SharedState>);

#[derive(Default)]
struct SharedState {
    limiter: ConcurrencyLimiter,
    job_runner: JobRunner,
}

/// Replaces the warm processes that a call used when it is dropped. Any earlier, they would compete with its hooks.
pub struct CallGuard(ProcessResources);

impl ProcessResources {
    /// Blocks until the command has finished.
    pub fn run_job(&self, job: Job) -> JobResult {
        self.0.job_runner.run_job(job)
    }

    /// Requests a warm process for a later job like `job`. It starts when a `CallGuard` is dropped.
    pub fn request_warm_process(&self, job: Job) {
        self.0.job_runner.request_warm_process(job);
    }

    /// Starts no process. Returns `None` if the job can start warm, or cannot start at all.
    pub fn find_cold_reason(&self, job: Job) -> Option<ColdReason> {
        self.0.job_runner.find_cold_reason(job)
    }

    /// Blocks until another hook of `class` may start. Returns `None` on cancellation.
    pub fn acquire_permit(
        &self,
        class: ConcurrencyClass,
        runner_id: RunnerId,
        cancellation: &CancellationToken,
    ) -> Option<Permit<'_>> {
        self.0.limiter.acquire_permit(class, runner_id.number, cancellation)
    }

    pub fn get_concurrency_limit(&self) -> usize {
        self.0.limiter.get_limit()
    }

    pub fn begin_call(&self) -> CallGuard {
        CallGuard(self.clone())
    }

    /// Stops the idle processes that only runners for which `is_released` holds have used.
    pub fn release_warm_processes(&self, is_released: &dyn Fn(RunnerId) -> bool) {
        self.0.job_runner.starter.release_warm_processes(is_released);
    }
}

impl Drop for CallGuard {
    fn drop(&mut self) {
        self.0.0.job_runner.starter.finish_call();
    }
}
