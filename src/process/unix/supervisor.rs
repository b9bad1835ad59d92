//! Writes a child's stdin and reads its stdout and stderr in one `poll` loop, under one deadline.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::process::WaitStatus;

use super::capture::{Capture, OutputDrainer};
use super::child::Child;
use super::exhaustion::create_exhaustion_failure;
use super::pipe::{PipeWriter, create_pipe, poll_descriptors};
use super::process::Process;
use super::status_pipe::StatusPipe;
use super::task_limit::StallDetector;
use crate::model::{Failure, RawOutput};
use crate::process::job::Job;
use crate::process::output_buffer::OVERFLOW_GRACE_PERIOD;

/// `poll` does not report that a file has grown, or that the kernel has stopped a process.
const FILE_SIZE_CHECK_INTERVAL: Duration = Duration::from_millis(10);
const TERMINAL_CHECK_INTERVAL: Duration = Duration::from_millis(200);
/// With `exec > >(tee log)`, the last output arrives shortly after the exit.
const LATE_OUTPUT_TIMEOUT: Duration = Duration::from_millis(50);
/// A process in uninterruptible sleep survives even SIGKILL.
const KILL_TIMEOUT: Duration = Duration::from_millis(500);

/// The extra pipes of a process that runs a bootstrap script.
pub struct BootstrapChannels<'a> {
    pub request_writer: PipeWriter<'a>,
    pub status_pipe: &'a mut StatusPipe,
}

pub struct SupervisionResult {
    pub output: RawOutput,
    /// Set if the process has not exited yet. The caller must reap it later.
    pub unreaped_process: Option<Process>,
}

enum Termination {
    Exited,
    /// The process reported this exit code before exiting.
    Reported(i32),
    Aborted(Failure),
}

struct Supervisor<'a> {
    job: &'a Job<'a>,
    process: Process,
    stdout: Capture,
    stderr: Capture,
}

/// Never returns an error: the hook has started, so it must not be started again.
pub fn supervise_child(
    child: Child,
    job: &Job,
    channels: Option<BootstrapChannels>,
    drainer: &OutputDrainer,
) -> SupervisionResult {
    let Child { process, stdin, stdout, stderr } = child;
    let mut writers = Vec::with_capacity(2);
    let mut status_pipe = None;
    if let Some(channels) = channels {
        writers.push(channels.request_writer);
        status_pipe = Some(channels.status_pipe);
    }
    writers.push(PipeWriter::new(stdin, job.stdin));

    let mut supervisor = Supervisor { job, process, stdout, stderr };
    let termination = supervisor.wait_for_termination(writers, status_pipe);
    termination.and_then(|termination| supervisor.collect_output(termination, drainer)).unwrap_or_else(|error| {
        let failure = Failure::from_runner_error(format!("could not be supervised until its exit: {error}"));
        SupervisionResult { output: RawOutput::from_failure(failure), unreaped_process: None }
    })
}

impl Supervisor<'_> {
    fn wait_for_termination(
        &mut self,
        mut writers: Vec<PipeWriter>,
        mut status_pipe: Option<&mut StatusPipe>,
    ) -> io::Result<Termination> {
        let deadline = Instant::now() + self.job.timeout;
        // This comes first, so that a warm process wakes up while the rest is set up.
        for writer in &mut writers {
            writer.write_available();
        }
        let (cancellation_reader, cancellation_writer) = create_pipe()?;
        let _cancellation_guard = self.job.cancellation.register_waker(move || drop(cancellation_writer));
        let mut overflow_time: Option<Instant> = None;
        let mut stall_detector = StallDetector::new(self.process.get_pid());

        loop {
            for writer in &mut writers {
                writer.write_available();
            }
            let mut descriptors = Vec::with_capacity(7);
            descriptors.extend([self.process.get_exit_descriptor(), cancellation_reader.as_fd()].map(watch_for_input));
            if let Some(descriptor) = status_pipe.as_deref().and_then(StatusPipe::get_exit_code_descriptor) {
                descriptors.push(watch_for_input(descriptor));
            }
            descriptors.extend(self.list_open_pipes());
            descriptors.extend(writers.iter().filter_map(PipeWriter::to_poll_descriptor));

            let remaining_time = deadline.saturating_duration_since(Instant::now());
            let checks_size = self.stdout.is_file() || overflow_time.is_some();
            let check_interval = if checks_size { FILE_SIZE_CHECK_INTERVAL } else { TERMINAL_CHECK_INTERVAL };
            poll_descriptors(&mut descriptors, remaining_time.min(check_interval))?;
            let has_exited = !descriptors[0].revents().is_empty();
            let is_cancelled = !descriptors[1].revents().is_empty();
            let is_idle = descriptors.iter().all(|descriptor| descriptor.revents().is_empty());

            if !self.read_available_output()? {
                overflow_time.get_or_insert_with(Instant::now);
            }
            if has_exited {
                return Ok(Termination::Exited);
            }
            if let Some(exit_code) = status_pipe.as_deref_mut().and_then(StatusPipe::read_exit_code) {
                return Ok(Termination::Reported(exit_code));
            }
            let is_timed_out = remaining_time.is_zero();
            let is_grace_period_over =
                overflow_time.is_some_and(|time| time.elapsed() > OVERFLOW_GRACE_PERIOD || is_timed_out);
            let failure = if is_grace_period_over {
                Failure::from_output_limit(self.job.output_limit)
            } else if is_cancelled {
                Failure::from_cancellation()
            } else if stall_detector.is_stalled() || (is_timed_out && stall_detector.has_stalled_process()) {
                create_exhaustion_failure()
            } else if is_timed_out {
                Failure::from_timeout(self.job.timeout)
            } else if is_idle && self.process.is_stopped_by_terminal() {
                Failure::from_runner_error("tried to use the terminal, which is not available to hooks")
            } else {
                continue;
            };
            return Ok(Termination::Aborted(failure));
        }
    }

    fn collect_output(mut self, termination: Termination, drainer: &OutputDrainer) -> io::Result<SupervisionResult> {
        let is_aborted = matches!(termination, Termination::Aborted(_));
        let exceeds_limit = !is_aborted && !self.read_late_output()?;
        if is_aborted || exceeds_limit {
            self.process.terminate_tree(self.job.cancellation.get_deadline());
            self.read_available_output()?;
        }
        let mut unreaped_process = None;

        let mut output = match termination {
            Termination::Exited => convert_wait_status(self.process.reap()?),
            Termination::Reported(exit_code) => {
                unreaped_process = Some(self.process);
                RawOutput::from_exit_code(Some(exit_code))
            }
            Termination::Aborted(failure) => {
                if !self.process.wait_for_exit(KILL_TIMEOUT) {
                    unreaped_process = Some(self.process);
                }
                RawOutput::from_failure(failure)
            }
        };
        let limit = self.job.output_limit;
        if exceeds_limit {
            output.failure = Some(Failure::from_output_limit(limit));
        }
        output.stdout = self.stdout.into_text(limit, drainer)?;
        output.stderr = self.stderr.into_text(limit, drainer)?;

        Ok(SupervisionResult { output, unreaped_process })
    }

    fn list_open_pipes(&self) -> impl Iterator<Item = PollFd<'_>> {
        [&self.stdout, &self.stderr].into_iter().filter_map(Capture::get_open_pipe).map(watch_for_input)
    }

    /// Returns whether both streams are within the output limit.
    fn read_available_output(&mut self) -> io::Result<bool> {
        let is_stdout_within_limit = self.stdout.read_available_output(self.job.output_limit)?;
        let is_stderr_within_limit = self.stderr.read_available_output(self.job.output_limit)?;
        Ok(is_stdout_within_limit && is_stderr_within_limit)
    }

    /// Reads until EOF or `LATE_OUTPUT_TIMEOUT`. Returns whether both streams are within the output limit.
    fn read_late_output(&mut self) -> io::Result<bool> {
        let deadline = Instant::now() + LATE_OUTPUT_TIMEOUT;
        loop {
            let mut descriptors: Vec<_> = self.list_open_pipes().collect();
            let remaining_time = deadline.saturating_duration_since(Instant::now());
            let is_finished = descriptors.is_empty() || remaining_time.is_zero();
            if !is_finished {
                poll_descriptors(&mut descriptors, remaining_time)?;
            }
            let is_within_limit = self.read_available_output()?;
            if is_finished || !is_within_limit {
                return Ok(is_within_limit);
            }
        }
    }
}

fn watch_for_input(descriptor: BorrowedFd<'_>) -> PollFd<'_> {
    PollFd::from_borrowed_fd(descriptor, PollFlags::IN)
}

fn convert_wait_status(status: WaitStatus) -> RawOutput {
    match status.terminating_signal() {
        Some(signal) => {
            let failure = Failure::from_hook_error(format!("was killed by {}", format_signal(signal)));
            RawOutput { signal: Some(signal), ..RawOutput::from_failure(failure) }
        }
        None => RawOutput::from_exit_code(status.exit_status()),
    }
}

fn format_signal(signal: i32) -> String {
    macro_rules! match_signal_names {
        ($($name:ident)*) => {
            match signal {
                $(libc::$name => stringify!($name).to_owned(),)*
                _ => format!("signal {signal}"),
            }
        };
    }
    match_signal_names! {
        SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE SIGALRM
        SIGTERM SIGXCPU SIGXFSZ SIGSYS
    }
}
