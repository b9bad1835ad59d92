//! A warm Python process that clones itself for each run. `lib/bootstrap/python/fork_server.py` is the other side.

use std::io::{self, IoSlice, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};
use rustix::process::{Pid, Signal, WaitOptions};

use super::hints::HintFile;
use super::key::PoolKey;
use super::process::{ForkMode, WarmProcess};
use crate::process::unix::list_children;

/// Before a fork, the server may import the modules that the previous run had to load.
const REPLY_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct ForkServer {
    pub process: WarmProcess,
    control: UnixStream,
    pub has_forked: bool,
}

impl ForkServer {
    pub fn start(key: &PoolKey, hint_file: &HintFile) -> io::Result<ForkServer> {
        let (control, server_end) = UnixStream::pair()?;
        control.set_read_timeout(Some(REPLY_TIMEOUT))?;
        let process = WarmProcess::spawn(key, hint_file, Some(server_end.as_fd()))?;
        Ok(ForkServer { process, control, has_forked: false })
    }

    /// The fork is a child of this process, not of the server. After an error, the server must be dropped.
    pub fn fork_process(&mut self, key: &PoolKey, mode: ForkMode) -> io::Result<WarmProcess> {
        let mut process = WarmProcess::create(key, &[], |descriptors| {
            self.send_request(mode, descriptors)?;
            self.read_pid().or_else(|_| self.recover_fork())
        })?;
        self.has_forked = true;
        process.fork_mode = Some(mode);
        Ok(process)
    }

    /// Once its control socket is closed, the server waits for a job request itself.
    pub fn into_process(self) -> WarmProcess {
        self.process
    }

    fn send_request(&self, mode: ForkMode, descriptors: &[BorrowedFd]) -> io::Result<()> {
        let request = [IoSlice::new(if mode == ForkMode::Prefaulted { b"P" } else { b"F" })];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(8))];
        let mut message = SendAncillaryBuffer::new(&mut space);
        message.push(SendAncillaryMessage::ScmRights(descriptors));
        // Node ignores SIGPIPE.
        retry_on_intr(|| rustix::net::sendmsg(&self.control, &request, &mut message, SendFlags::empty()))?;
        Ok(())
    }

    fn read_pid(&self) -> io::Result<Pid> {
        let mut reply = [0; 4];
        (&self.control).read_exact(&mut reply)?;
        Pid::from_raw(i32::from_ne_bytes(reply)).ok_or_else(|| io::Error::other("the fork has no pid"))
    }

    /// Kills a server that has not replied. If it has forked, the fork either replies or is reaped here.
    fn recover_fork(&self) -> io::Result<Pid> {
        let server_pid = self.process.get_pid();
        let _ = rustix::process::kill_process_group(server_pid, Signal::KILL);
        self.read_pid().inspect_err(|error| {
            if error.kind() == io::ErrorKind::UnexpectedEof {
                reap_forks_in_group(server_pid);
            }
        })
    }
}

/// Reaps the forks that were killed before they left the server's process group. The server stays unreaped, since its
/// owner will still send signals to its pid.
fn reap_forks_in_group(server_pid: Pid) {
    for pid in list_children(rustix::process::getpid()) {
        if pid != server_pid && rustix::process::getpgid(Some(pid)) == Ok(server_pid) {
            let _ = retry_on_intr(|| rustix::process::waitpid(Some(pid), WaitOptions::empty()));
        }
    }
}
