//! The ways to start a process, behind one interface.

use std::io;

use crate::model::StartMode;
use crate::process::job::Job;
use crate::process::launch::Launch;
use crate::process::unix::{Child, OutputDrainer, OutputSinks, SpawnSpec, SupervisionResult, supervise_child};
use crate::process::warm::{WarmLaunchPlan, WarmPool, WarmProcess};

pub(super) struct StartRequest<'a> {
    pub job: &'a Job<'a>,
    pub launch: &'a Launch,
    pub sinks: OutputSinks,
    /// `None` if no bootstrap script supports the launch.
    pub plan: Option<WarmLaunchPlan<'a>>,
    pub drainer: &'a OutputDrainer,
}

pub(super) trait StartStrategy {
    fn get_start_mode(&self) -> StartMode;

    /// Returns `None` if none of the hook's code has run, so that the next strategy cannot make it run twice.
    fn run_process(&self, request: &StartRequest) -> io::Result<Option<SupervisionResult>>;
}

/// A process that was started or forked ahead of the call.
pub(super) struct PooledStart<'a>(pub &'a WarmPool);

/// A new process in a bootstrap script, which alone can receive a value that the environment cannot hold.
pub(super) struct BootstrappedStart;

pub(super) struct PlainStart;

impl StartStrategy for PooledStart<'_> {
    fn get_start_mode(&self) -> StartMode {
        StartMode::Warm
    }

    fn run_process(&self, request: &StartRequest) -> io::Result<Option<SupervisionResult>> {
        let Some(plan) = request.get_pooled_plan() else { return Ok(None) };
        let Some(process) = self.0.take_process(&plan.key, request.job.runner_id) else { return Ok(None) };
        let result = process.run_job(request.job, plan, request.drainer);
        if result.is_none() {
            // A file that it had read ahead may have changed, which the other idle processes have read too.
            self.0.discard_processes(&plan.key);
        }
        Ok(result)
    }
}

impl StartStrategy for BootstrappedStart {
    fn get_start_mode(&self) -> StartMode {
        StartMode::Cold
    }

    fn run_process(&self, request: &StartRequest) -> io::Result<Option<SupervisionResult>> {
        let Some(plan) = request.plan.as_ref().filter(|plan| plan.requires_bootstrap) else { return Ok(None) };
        Ok(WarmProcess::start_for_immediate_job(&plan.key)?.run_job(request.job, plan, request.drainer))
    }
}

impl StartStrategy for PlainStart {
    fn get_start_mode(&self) -> StartMode {
        StartMode::Cold
    }

    fn run_process(&self, request: &StartRequest) -> io::Result<Option<SupervisionResult>> {
        let StartRequest { job, launch, .. } = request;
        let spec = SpawnSpec { program: &launch.program, argv: &launch.argv, env: &launch.env, cwd: job.cwd };
        let child = Child::start(request.sinks, &[], |descriptors| spec.spawn_process(&job.variables, descriptors))?;
        Ok(Some(supervise_child(child, job, None, request.drainer)))
    }
}

impl<'a> StartRequest<'a> {
    /// Returns the plan if the job may use the pool.
    pub fn get_pooled_plan(&self) -> Option<&WarmLaunchPlan<'a>> {
        self.plan.as_ref().filter(|plan| self.job.allows_warm_start && plan.cold_reason.is_none())
    }
}
