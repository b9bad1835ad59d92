//! On Windows, every process starts cold.

use std::io;

use crate::model::{RawOutput, StartMode};
use crate::process::cold_reason::ColdReason;
use crate::process::job::Job;
use crate::process::launch::Launch;
use crate::process::runner_id::RunnerId;
use crate::process::windows::run_process;

#[derive(Default)]
pub struct ProcessStarter {}

#[expect(clippy::unused_self, clippy::unnecessary_wraps, reason = "the interface is that of Unix")]
impl ProcessStarter {
    pub fn run_process(&self, job: &Job, launch: &Launch) -> io::Result<RawOutput> {
        let output = run_process(job, &launch.program, &launch.argv[1..], &launch.env)?;
        Ok(RawOutput { start_mode: Some(StartMode::Cold), ..output })
    }

    pub fn can_bootstrap(&self, _job: &Job, _launch: &Launch) -> bool {
        false
    }

    pub fn request_warm_process(&self, _job: &Job, _launch: &Launch) {}

    pub fn find_cold_reason(&self, _job: &Job, _launch: &Launch) -> Option<ColdReason> {
        Some(ColdReason::UnsupportedPlatform)
    }

    pub fn finish_call(&self) {}

    pub fn release_warm_processes(&self, _is_released: &dyn Fn(RunnerId) -> bool) {}
}
