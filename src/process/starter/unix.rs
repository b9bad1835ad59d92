//! Tries the start strategies in order, and tells the pool which processes later calls will need.

use std::io;
use std::sync::Arc;

use super::strategies::{BootstrappedStart, PlainStart, PooledStart, StartRequest, StartStrategy};
use crate::model::{RawOutput, StartMode};
use crate::process::cold_reason::ColdReason;
use crate::process::inventory::Inventory;
use crate::process::job::Job;
use crate::process::launch::Launch;
use crate::process::runner_id::RunnerId;
use crate::process::unix::{OutputDrainer, OutputSink, OutputSinks, is_variable_too_large};
use crate::process::warm::{LaunchInspector, WarmLaunchPlan, WarmPool};
use crate::shell::{Language, get_program_name};

#[derive(Default)]
pub struct ProcessStarter {
    pool: Arc<WarmPool>,
    inspector: LaunchInspector,
    drainer: OutputDrainer,
}

impl ProcessStarter {
    /// An error means that the process could not be started.
    pub fn run_process(&self, job: &Job, launch: &Launch) -> io::Result<RawOutput> {
        let requires_bootstrap = job.variables.iter().any(is_variable_too_large);
        let needs_plan = job.allows_warm_start || requires_bootstrap;
        let plan = needs_plan.then(|| self.plan_warm_launch(job, launch, requires_bootstrap).ok()).flatten();
        let request =
            StartRequest { job, launch, sinks: choose_output_sinks(job, launch), plan, drainer: &self.drainer };

        let _running_guard = self.pool.register_running_hook();
        let strategies: [&dyn StartStrategy; 3] = [&PooledStart(&self.pool), &BootstrappedStart, &PlainStart];
        for strategy in strategies {
            let Some(result) = strategy.run_process(&request)? else { continue };
            if let Some(process) = result.unreaped_process {
                self.pool.reap_later(process);
            }
            let start_mode = strategy.get_start_mode();
            if start_mode == StartMode::Cold
                && result.output.exit_code.is_some()
                && let Some(plan) = request.get_pooled_plan()
            {
                self.pool.record_cold_run(&plan.key, job.runner_id);
            }
            return Ok(RawOutput { start_mode: Some(start_mode), ..result.output });
        }
        unreachable!("a plain start has a result or an error")
    }

    /// True if a bootstrap script can run `launch`, and so can set a value that is too large for the environment.
    pub fn can_bootstrap(&self, job: &Job, launch: &Launch) -> bool {
        self.plan_warm_launch(job, launch, true).is_ok()
    }

    pub fn request_warm_process(&self, job: &Job, launch: &Launch) {
        if let Ok(WarmLaunchPlan { key, cold_reason: None, .. }) = self.plan_warm_launch(job, launch, false) {
            self.pool.request_process(&key, job.runner_id);
        }
    }

    /// Unlike a call, this also reads the files of a launcher and the scripts of a shell.
    pub fn find_cold_reason(&self, job: &Job, launch: &Launch) -> Option<ColdReason> {
        if launch.is_shell() {
            let commands = Inventory::collect(job, &launch.argv, None).commands;
            let mut programs =
                commands.iter().filter_map(|command| Some(get_program_name(&command.words.first()?.text)));
            let is_interpreter = |name: &&str| {
                matches!(*name, "uv" | "bun" | "npx")
                    || Language::from_program(name).is_some_and(|language| language != Language::Shell)
            };
            if let Some(name) = programs.find(is_interpreter) {
                return Some(ColdReason::InterpreterInShell(name.to_owned()));
            }
        }
        match self.plan_warm_launch(job, launch, false) {
            Ok(plan) => plan.cold_reason.or_else(|| plan.key.launcher?.find_unwatchable_setting()),
            Err(reason) => Some(reason),
        }
    }

    pub fn finish_call(&self) {
        self.pool.schedule_refill();
    }

    pub fn release_warm_processes(&self, is_released: &dyn Fn(RunnerId) -> bool) {
        self.pool.release_buckets(is_released);
    }

    fn plan_warm_launch<'a>(
        &self,
        job: &Job,
        launch: &'a Launch,
        requires_bootstrap: bool,
    ) -> Result<WarmLaunchPlan<'a>, ColdReason> {
        WarmLaunchPlan::new(job, launch, choose_output_sinks(job, launch), requires_bootstrap, &self.inspector)
    }
}

fn choose_output_sinks(job: &Job, launch: &Launch) -> OutputSinks {
    let redirections = job.redirections;
    if Language::from_program(&launch.argv[0]) == Some(Language::Node) {
        return OutputSinks { stdout: OutputSink::File, stderr: OutputSink::File, redirections };
    }
    // A descendant may be Node. Stderr stays a pipe, whose EOF shows that the last writer has exited.
    let may_lose_output = job.may_print_payload || job.command.get_text().contains("node");
    let stdout = if may_lose_output { OutputSink::File } else { OutputSink::Pipe };
    OutputSinks { stdout, stderr: OutputSink::Pipe, redirections }
}
