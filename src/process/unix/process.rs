//! A child process. It is reaped last, so that its pid cannot be reused while signals may still be sent to it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitOptions, WaitStatus};

use super::pipe::{create_pipe, poll_descriptors};
use super::process_tree::ProcessTree;

/// The time between SIGTERM and SIGKILL, in which a `trap` can clean up.
const TERMINATION_GRACE_PERIOD: Duration = Duration::from_millis(200);

/// Dropping it kills the process group, unless the process was reaped.
pub struct Process {
    pid: Pid,
    /// Becomes readable when the process exits.
    exit_descriptor: OwnedFd,
    is_reaped: bool,
    retained_file: Option<File>,
}

impl Process {
    /// Takes ownership of the child `pid`, and kills it on error.
    pub(super) fn from_pid(pid: Pid) -> io::Result<Process> {
        let exit_descriptor = open_exit_descriptor(pid).inspect_err(|_| kill_and_reap(pid))?;
        Ok(Process { pid, exit_descriptor, is_reaped: false, retained_file: None })
    }

    /// Keeps `file` open until the process is reaped.
    pub fn retain_file(&mut self, file: File) {
        self.retained_file = Some(file);
    }

    pub fn get_pid(&self) -> Pid {
        self.pid
    }

    pub(super) fn get_exit_descriptor(&self) -> BorrowedFd<'_> {
        self.exit_descriptor.as_fd()
    }

    pub fn has_exited(&self) -> bool {
        self.wait_for_exit(Duration::ZERO)
    }

    /// Returns whether the process exited within `timeout`.
    pub fn wait_for_exit(&self, timeout: Duration) -> bool {
        let mut descriptors = [PollFd::new(&self.exit_descriptor, PollFlags::IN)];
        poll_descriptors(&mut descriptors, timeout).is_ok() && !descriptors[0].revents().is_empty()
    }

    /// The kernel stops a process outside the terminal's foreground group when it uses the terminal.
    pub(super) fn is_stopped_by_terminal(&self) -> bool {
        let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = rustix::process::waitid(WaitId::Pid(self.pid), options).ok().flatten();
        matches!(status.and_then(|status| status.stopping_signal()), Some(libc::SIGTTIN | libc::SIGTTOU))
    }

    /// Sends SIGTERM, then SIGKILL after the grace period or at `deadline`, whichever is earlier.
    pub(super) fn terminate_tree(&self, deadline: Option<Instant>) {
        let mut tree = ProcessTree::new(self.pid);
        tree.send_signal(Signal::TERM);
        tree.send_signal(Signal::CONT);
        let remaining_time =
            deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        self.wait_for_exit(TERMINATION_GRACE_PERIOD.min(remaining_time));
        tree.send_signal(Signal::KILL);
    }

    /// Blocks until the process has exited.
    pub fn reap(mut self) -> io::Result<WaitStatus> {
        self.is_reaped = true;
        let result = retry_on_intr(|| rustix::process::waitpid(Some(self.pid), WaitOptions::empty()))?;
        result.map(|(_, status)| status).ok_or_else(|| io::Error::other("the process has no exit status"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.is_reaped {
            kill_and_reap(self.pid);
        }
    }
}

/// An error means that the process no longer exists.
fn kill_and_reap(pid: Pid) {
    let _ = rustix::process::kill_process_group(pid, Signal::KILL);
    let _ = rustix::process::kill_process(pid, Signal::KILL);
    let _ = retry_on_intr(|| rustix::process::waitpid(Some(pid), WaitOptions::empty()));
}

fn open_exit_descriptor(pid: Pid) -> io::Result<OwnedFd> {
    #[cfg(target_os = "linux")]
    if let Ok(pidfd) = rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty()) {
        return Ok(pidfd);
    }
    watch_exit_on_thread(pid)
}

/// For macOS, old kernels, and sandboxes that forbid `pidfd_open`.
fn watch_exit_on_thread(pid: Pid) -> io::Result<OwnedFd> {
    let (reader, writer) = create_pipe()?;
    std::thread::Builder::new().name("hook-wait".into()).spawn(move || {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let _ = retry_on_intr(|| rustix::process::waitid(WaitId::Pid(pid), options));
        drop(writer);
    })?;
    Ok(reader.into())
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    #[expect(clippy::zombie_processes, reason = "`Process::reap` waits for it")]
    fn a_thread_detects_the_exit_without_a_pidfd() {
        let mut child =
            Command::new("/bin/sh").args(["-c", "read line; exit 2"]).stdin(Stdio::piped()).spawn().unwrap();
        let pid = Pid::from_child(&child);
        let process =
            Process { pid, exit_descriptor: watch_exit_on_thread(pid).unwrap(), is_reaped: false, retained_file: None };
        assert!(!process.has_exited());
        drop(child.stdin.take());
        assert!(process.wait_for_exit(Duration::from_secs(30)));
        assert_eq!(process.reap().unwrap().exit_status(), Some(2));
    }
}
