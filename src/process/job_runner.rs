//! The steps of one job: prepare its environment, plan the launch, run it, and classify the result.

use std::io::{self, ErrorKind};

use super::bash_fallback::{BashFallback, find_dash_failure};
use super::cold_reason::ColdReason;
use super::command_list::ListPlan;
use super::job::{Job, JobResult};
use super::launch::{Launch, create_not_found_failure};
use super::missing_script::find_missing_script;
use super::oversized_variables::OversizedVariables;
use super::platform;
use super::starter::ProcessStarter;
use super::uv::UvRun;
use crate::limits::MAX_RUNNER_DEPTH;
use crate::model::{Failure, RawOutput, Variable, VariableKind};
use crate::shell::Redirections;
use crate::system::resource_error::is_resource_error;

/// Counts how many runners enclose a hook.
const DEPTH_VARIABLE: &str = "HOOK_RUNNER_DEPTH";

#[derive(Default)]
pub(super) struct JobRunner {
    pub starter: ProcessStarter,
    bash_fallback: BashFallback,
}

impl JobRunner {
    pub fn run_job(&self, mut job: Job) -> JobResult {
        self.try_run_job(&mut job).unwrap_or_else(|failure| JobResult {
            output: RawOutput::from_failure(failure),
            incomplete_input_error: None,
        })
    }

    pub fn request_warm_process(&self, job: Job) {
        self.inspect_launch(job, |job, launch| self.starter.request_warm_process(job, launch));
    }

    pub fn find_cold_reason(&self, job: Job) -> Option<ColdReason> {
        self.inspect_launch(job, |job, launch| self.starter.find_cold_reason(job, launch))?
    }

    /// Calls `inspect` with what `run_job` would start.
    fn inspect_launch<T>(&self, mut job: Job, inspect: impl FnOnce(&Job, &Launch) -> T) -> Option<T> {
        prepare_job(&mut job).ok()?;
        if let Some(list) = ListPlan::new(&job)
            && let Some((program_job, launch)) = self.plan_list_program(&job, &list)
        {
            return Some(inspect(&program_job, &launch));
        }
        Some(inspect(&job, &self.plan_launch(&job).ok()?))
    }

    fn plan_launch(&self, job: &Job) -> Result<Launch, Failure> {
        self.bash_fallback.select_shell(job, Launch::from_job(job)?)
    }

    fn plan_list_program<'a>(&self, job: &Job<'a>, list: &'a ListPlan) -> Option<(Job<'a>, Launch)> {
        let program_job = list.create_program_job(job);
        let launch = Launch::from_list_command(&program_job, list.get_program_words())?;
        let launch = self.bash_fallback.select_shell(&program_job, launch).ok()?;
        Some((program_job, launch))
    }

    fn try_run_job(&self, job: &mut Job) -> Result<JobResult, Failure> {
        let oversized_variables = prepare_job(job)?;
        if oversized_variables.is_empty()
            && let Some(output) = self.run_list(job)
        {
            return Ok(JobResult { output, incomplete_input_error: None });
        }

        let mut launch = self.plan_launch(job)?;
        if oversized_variables.remove_unsupported(job, &launch, &self.starter) {
            launch = self.plan_launch(job)?;
        }
        let mut result = self.starter.run_process(job, &launch);
        if launch.bypasses_shell && result.as_ref().is_err_and(|error| !is_resource_error(error)) {
            // The shell reports the error as it would without the bypass.
            launch = self.bash_fallback.select_shell(job, Launch::from_shell(job)?)?;
            result = self.starter.run_process(job, &launch);
        }
        let mut output = result.map_err(|error| create_start_failure(&launch, &error))?;
        self.detect_uv_failure(job, &launch, &mut output);
        classify_output(job, &launch, &launch.argv, &mut output);
        let incomplete_input_error = oversized_variables.find_incomplete_input_error(job, &launch, &output);
        Ok(JobResult { output, incomplete_input_error })
    }

    /// Returns `None`, having run nothing, if the command is not a simple list or its program cannot be started.
    fn run_list(&self, job: &Job) -> Option<RawOutput> {
        let list = ListPlan::new(job)?;
        let (program_job, launch) = self.plan_list_program(job, &list)?;
        let mut output = self.starter.run_process(&program_job, &launch).ok()?;
        if list.propagates_failure() {
            self.detect_uv_failure(&program_job, &launch, &mut output);
        }
        list.apply_epilogue(&mut output);
        classify_output(job, &launch, &[], &mut output);
        Some(output)
    }

    fn detect_uv_failure(&self, job: &Job, launch: &Launch, output: &mut RawOutput) {
        let Some(uv_run) = UvRun::parse(launch) else { return };
        let run_probe = || {
            let probe_job = Job {
                variables: Vec::new(),
                stdin: &[],
                redirections: Redirections::default(),
                allows_warm_start: false,
                ..job.clone()
            };
            self.starter.run_process(&probe_job, &uv_run.create_probe(job.bootstrap_directory)).ok()
        };
        if let Some(message) = uv_run.find_own_error(output, job.redirections.stderr, run_probe) {
            output.failure = Some(Failure::from_runner_error("was not started by uv").with_detail(message));
        }
    }
}

fn prepare_job(job: &mut Job) -> Result<OversizedVariables, Failure> {
    increment_runner_depth(job)?;
    platform::prepare_working_directory(job.cwd, &mut job.env).map_err(|error| {
        Failure::from_runner_error(format!("the working directory {} cannot be used: {error}", job.cwd.display()))
    })?;
    OversizedVariables::write_to_files(job)
}

/// Sets the failure of an `output` whose exit code is not the hook's decision. See `find_missing_script` for `argv`.
fn classify_output(job: &Job, launch: &Launch, argv: &[String], output: &mut RawOutput) {
    #[cfg(unix)]
    if let Some(failure) = platform::find_exhaustion_failure(job, output) {
        output.failure = Some(failure);
    }
    // A guard that uv could not start leaves its call unchecked, even if the reason is a missing script.
    let is_uv_failure = output.failure.is_some() && UvRun::parse(launch).is_some();
    if !is_uv_failure && let Some(script) = find_missing_script(job, argv, output) {
        output.failure = Some(create_not_found_failure(&script));
    } else if let Some(failure) = find_dash_failure(launch, output) {
        output.failure = Some(failure);
    }
}

fn increment_runner_depth(job: &mut Job) -> Result<(), Failure> {
    let depth = job.env.get(DEPTH_VARIABLE).and_then(|depth| depth.parse().ok()).unwrap_or(0);
    if depth >= MAX_RUNNER_DEPTH {
        return Err(Failure::from_hook_error(format!(
            "hooks that start runners may nest only {MAX_RUNNER_DEPTH} deep"
        )));
    }
    let value = (depth + 1).to_string().into();
    job.variables.push(Variable { name: DEPTH_VARIABLE.into(), value, kind: VariableKind::Text });
    Ok(())
}

fn create_start_failure(launch: &Launch, error: &io::Error) -> Failure {
    let summary = format!("could not start {}: {error}", launch.program.display());
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::PermissionDenied => Failure::from_hook_error(summary),
        _ => Failure::from_runner_error(summary),
    }
}
