//! A started process with its standard streams.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};

use rustix::process::Pid;

use super::capture::{Capture, OutputDrainer, OutputSinks};
use super::pipe::create_pipe;
use super::process::Process;
use crate::shell::OutputTarget;

pub struct Child {
    pub process: Process,
    pub(super) stdin: File,
    pub(super) stdout: Capture,
    pub(super) stderr: Capture,
}

impl Child {
    /// `create_process` receives the descriptors 0 and up of the new child: its streams, then `extra_descriptors`.
    pub fn start(
        sinks: OutputSinks,
        extra_descriptors: &[BorrowedFd],
        create_process: impl FnOnce(&[BorrowedFd]) -> io::Result<Pid>,
    ) -> io::Result<Child> {
        let (child_stdin, stdin) = create_pipe()?;
        rustix::io::ioctl_fionbio(&stdin, true)?;
        let (stdout, child_stdout) = Capture::open(sinks.stdout)?;
        let (stderr, child_stderr) = Capture::open(sinks.stderr)?;
        let targets = [sinks.redirections.stdout, sinks.redirections.stderr];
        let open_null_device = || File::options().write(true).open("/dev/null");
        let null_device = targets.contains(&OutputTarget::Null).then(open_null_device).transpose()?;

        let mut descriptors = vec![child_stdin.as_fd()];
        descriptors.extend(targets.iter().filter_map(|target| match target {
            OutputTarget::Stdout => Some(child_stdout.as_fd()),
            OutputTarget::Stderr => Some(child_stderr.as_fd()),
            OutputTarget::Null => null_device.as_ref().map(AsFd::as_fd),
        }));
        descriptors.extend(extra_descriptors);
        // Ensures that descriptors are available for watching the process once it has started.
        let reserved_descriptors = [stdin.try_clone()?, stdin.try_clone()?];
        let pid = create_process(&descriptors)?;
        drop(reserved_descriptors);
        Ok(Child { process: Process::from_pid(pid)?, stdin, stdout, stderr })
    }

    pub fn has_written_output(&mut self) -> bool {
        [&mut self.stdout, &mut self.stderr]
            .into_iter()
            .any(|capture| !capture.read_available_output(0).unwrap_or(false))
    }

    /// For a child whose sinks are files, and whose `input` fits in a pipe's buffer.
    pub fn into_unsupervised(self, input: &[u8]) -> io::Result<UnsupervisedChild> {
        let Child { process, mut stdin, stdout, stderr } = self;
        io::Write::write_all(&mut stdin, input)?;
        Ok(UnsupervisedChild { process, stdout, stderr })
    }
}

/// A child that needs no attention until it has exited.
pub struct UnsupervisedChild {
    pub process: Process,
    stdout: Capture,
    stderr: Capture,
}

impl UnsupervisedChild {
    /// Returns stdout and stderr, each cut to `limit` bytes.
    pub fn into_output(self, limit: usize) -> io::Result<(String, String)> {
        let drainer = OutputDrainer::default();
        Ok((self.stdout.into_text(limit, &drainer)?, self.stderr.into_text(limit, &drainer)?))
    }
}
