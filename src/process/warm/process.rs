//! One warm process, from its start to its only job.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::hints::HintFile;
use super::key::PoolKey;
use super::plan::WarmLaunchPlan;
use super::probe::Resolution;
use crate::process::job::Job;
use crate::process::unix::{
    BootstrapChannels, Child, OutputDrainer, PipeWriter, SpawnSpec, StatusPipe, SupervisionResult, create_pipe,
    supervise_child,
};
use crate::shell::{Language, OutputTarget};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ForkMode {
    /// The fork shares nearly all of its memory with its server.
    Shared,
    /// The fork copies its memory while it is idle, which makes it faster.
    Prefaulted,
}

pub struct WarmProcess {
    child: Child,
    request_pipe: File,
    status_pipe: StatusPipe,
    /// The process closes its status descriptor before it runs the hook, and reopens this path for the exit code.
    status_pipe_path: String,
    start_time: Instant,
    /// `None` for a process that was spawned.
    pub(super) fork_mode: Option<ForkMode>,
    /// Set if the process bypasses a launcher.
    pub(super) resolution: Option<Arc<Resolution>>,
    pub(super) hint_file: Option<Arc<HintFile>>,
}

impl WarmProcess {
    /// The process reads nothing ahead, so a changed file cannot make it decline its job.
    pub fn start_for_immediate_job(key: &PoolKey) -> io::Result<WarmProcess> {
        let mut key = key.clone();
        if key.language != Language::Shell {
            key.startup_text = Some("required\0".into());
        }
        WarmProcess::spawn(&key, &HintFile::create()?, None)
    }

    /// With `control_socket`, Python starts as a fork server.
    pub(super) fn spawn(
        key: &PoolKey,
        hint_file: &HintFile,
        control_socket: Option<BorrowedFd>,
    ) -> io::Result<WarmProcess> {
        let startup_pipe = key.startup_text.as_deref().map(create_filled_pipe).transpose()?;
        let mut descriptors: Vec<BorrowedFd> = startup_pipe.iter().map(AsFd::as_fd).collect();
        if key.language != Language::Shell {
            descriptors.push(hint_file.get_descriptor());
        }
        if key.language == Language::Python {
            // Python closes this descriptor at once if it is no socket.
            descriptors.push(control_socket.unwrap_or(hint_file.get_descriptor()));
        }
        let spec = SpawnSpec { program: &key.program, argv: &key.argv, env: &key.env, cwd: &key.cwd };
        WarmProcess::create(key, &descriptors, |descriptors| spec.spawn_process(&[], descriptors))
    }

    /// `extra_descriptors` follow the request and status pipes. See `Child::start` for `create_process`.
    pub(super) fn create(
        key: &PoolKey,
        extra_descriptors: &[BorrowedFd],
        create_process: impl FnOnce(&[BorrowedFd]) -> io::Result<Pid>,
    ) -> io::Result<WarmProcess> {
        let (child_request_pipe, request_pipe) = create_pipe()?;
        let (status_reader, status_writer) = create_pipe()?;
        rustix::io::ioctl_fionbio(&request_pipe, true)?;
        rustix::io::ioctl_fionbio(&status_reader, true)?;
        let descriptors = [&[child_request_pipe.as_fd(), status_writer.as_fd()], extra_descriptors].concat();
        let mut child = Child::start(key.sinks, &descriptors, create_process)?;
        let status_pipe_path = format!("/proc/{}/fd/{}", std::process::id(), status_writer.as_raw_fd());
        // The descriptor number must not be reused while the process could still open that path.
        child.process.retain_file(status_writer);
        Ok(WarmProcess {
            child,
            request_pipe,
            status_pipe: StatusPipe::new(status_reader),
            status_pipe_path,
            start_time: Instant::now(),
            fork_mode: None,
            resolution: None,
            hint_file: None,
        })
    }

    /// Returns `None` if the process exited before it ran any of the hook's code.
    pub fn run_job(mut self, job: &Job, plan: &WarmLaunchPlan, drainer: &OutputDrainer) -> Option<SupervisionResult> {
        self.status_pipe.carries_exit_code = plan.reports_exit_code(job);
        let request = [plan.encode_job_request(job, &self.status_pipe_path).into()];
        let channels = BootstrapChannels {
            request_writer: PipeWriter::new(self.request_pipe, &request),
            status_pipe: &mut self.status_pipe,
        };
        let mut result = supervise_child(self.child, job, Some(channels), drainer);
        if let Some(hint_file) = &self.hint_file {
            hint_file.append_lines(self.status_pipe.get_hints());
        }
        let warnings = self.resolution.as_ref().map_or("", |resolution| &resolution.warnings);
        match job.redirections.stderr {
            OutputTarget::Stdout => result.output.stdout.insert_str(0, warnings),
            OutputTarget::Stderr => result.output.stderr.insert_str(0, warnings),
            OutputTarget::Null => {}
        }
        let is_final = job.cancellation.is_cancelled() || result.unreaped_process.is_some();
        (self.status_pipe.has_reported_start() || is_final).then_some(result)
    }

    pub(super) fn get_pid(&self) -> Pid {
        self.child.process.get_pid()
    }

    /// Resident memory without file pages, which processes share. Returns `None` on systems without `/proc`.
    pub(super) fn read_anonymous_bytes(&self) -> Option<usize> {
        let statistics = std::fs::read_to_string(format!("/proc/{}/statm", self.get_pid().as_raw_nonzero())).ok()?;
        let mut page_counts = statistics.split(' ').skip(1).map(str::parse::<usize>);
        let (resident_count, file_count) = (page_counts.next()?.ok()?, page_counts.next()?.ok()?);
        Some(resident_count.saturating_sub(file_count) * rustix::param::page_size())
    }

    pub(super) fn get_age(&self) -> Duration {
        self.start_time.elapsed()
    }

    pub(super) fn has_reported_ready(&mut self) -> bool {
        self.status_pipe.has_reported_ready()
    }

    pub(super) fn has_reported_fork_support(&mut self) -> bool {
        self.status_pipe.has_reported_fork_support()
    }

    pub(super) fn has_written_output(&mut self) -> bool {
        self.child.has_written_output()
    }

    pub(super) fn has_exited(&self) -> bool {
        self.child.process.has_exited()
    }
}

/// Returns the read end. `text` must fit in the pipe's buffer.
fn create_filled_pipe(text: &str) -> io::Result<File> {
    let (reader, mut writer) = create_pipe()?;
    writer.write_all(text.as_bytes())?;
    Ok(reader)
}
