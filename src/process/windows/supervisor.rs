//! Starts a child and collects its output under a deadline.

use std::io::{self, Read, Write};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use process_wrap::std::{CommandWrap, CreationFlags, JobObject};
use wait_timeout::ChildExt;

use crate::model::{Failure, RawOutput};
use crate::process::job::Job;
use crate::process::output_buffer::{OVERFLOW_GRACE_PERIOD, OutputBuffer};
use crate::system::environment::Environment;

const CREATE_NO_WINDOW: u32 = 0x0800_0000;
/// The output limit and cancellation are polled at this interval. An exit is detected immediately.
const CHECK_INTERVAL: Duration = Duration::from_millis(10);
const LATE_OUTPUT_TIMEOUT: Duration = Duration::from_millis(50);

pub fn run_process(job: &Job, program: &Path, args: &[String], env: &Environment) -> io::Result<RawOutput> {
    let command = build_command(job, program, args, env);
    let mut child = CommandWrap::from(command).wrap(CreationFlags(CREATE_NO_WINDOW)).wrap(JobObject).spawn()?;
    let deadline = Instant::now() + job.timeout;

    if let Some(mut stdin) = child.stdin().take() {
        let input = job.stdin.concat().into_bytes();
        // A write error is ignored, since a hook need not read its input.
        std::thread::Builder::new().spawn(move || drop(stdin.write_all(&input)))?;
    }
    let limit = job.output_limit;
    let stdout = Capture::start(child.stdout().take(), limit)?;
    let stderr = Capture::start(child.stderr().take(), limit)?;
    let exceeds_limit = || [&stdout, &stderr].iter().any(|capture| capture.buffer.lock().bytes.len() > limit);
    let mut overflow_time = None;

    let mut output = loop {
        // SAFETY: the process is only waited for, which does not change the state of the job object.
        let process =
            unsafe { child.try_inner_child_mut() }.ok_or_else(|| io::Error::other("no process to wait for"))?;
        let remaining_time = deadline.saturating_duration_since(Instant::now());
        let failure = match process.wait_timeout(remaining_time.min(CHECK_INTERVAL))? {
            Some(status) => break RawOutput::from_exit_code(status.code()),
            None if exceeds_limit()
                && (overflow_time.get_or_insert_with(Instant::now).elapsed() > OVERFLOW_GRACE_PERIOD
                    || remaining_time.is_zero()) =>
            {
                Failure::from_output_limit(limit)
            }
            None if job.cancellation.is_cancelled() => Failure::from_cancellation(),
            None if remaining_time.is_zero() => Failure::from_timeout(job.timeout),
            None => continue,
        };
        child.start_kill()?;
        break RawOutput::from_failure(failure);
    };
    let exit_time = Instant::now();
    while !(stdout.thread.is_finished() && stderr.thread.is_finished()) && exit_time.elapsed() < LATE_OUTPUT_TIMEOUT {
        std::thread::sleep(Duration::from_micros(200));
    }
    if exceeds_limit() {
        output.failure = Some(Failure::from_output_limit(limit));
    }
    output.stdout = stdout.take_text();
    output.stderr = stderr.take_text();
    Ok(output)
}

fn build_command(job: &Job, program: &Path, args: &[String], env: &Environment) -> Command {
    let mut command = Command::new(program);
    match args {
        // `cmd` has its own quoting rules. With /S, it takes the text between the outer quotes verbatim.
        [flag, text] if flag == "/C" => command.raw_arg(format!("/D /S /C \"{text}\"")),
        _ => command.args(args),
    };
    command.current_dir(job.cwd).env_clear().envs(env.iter());
    command.envs(job.variables.iter().map(|variable| (&*variable.name, &*variable.value)));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

struct Capture {
    buffer: Arc<Mutex<OutputBuffer>>,
    thread: JoinHandle<()>,
}

impl Capture {
    /// Reads until EOF, or until a background job exceeds `limit` after the capture was dropped.
    fn start(pipe: Option<impl Read + Send + 'static>, limit: usize) -> io::Result<Capture> {
        let mut pipe = pipe.ok_or_else(|| io::Error::other("the pipe is missing"))?;
        let buffer = Arc::new(Mutex::new(OutputBuffer::default()));
        let shared_buffer = buffer.clone();
        let thread = std::thread::Builder::new().spawn(move || {
            let mut chunk = vec![0; 64 * 1024];
            while let Ok(byte_count @ 1..) = pipe.read(&mut chunk) {
                let mut buffer = shared_buffer.lock();
                buffer.bytes.extend_from_slice(&chunk[..byte_count]);
                if !buffer.apply_limit(limit) && Arc::strong_count(&shared_buffer) == 1 {
                    break;
                }
            }
        })?;
        Ok(Capture { buffer, thread })
    }

    fn take_text(&self) -> String {
        std::mem::take(&mut *self.buffer.lock()).into_text()
    }
}
