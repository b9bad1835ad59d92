//! Produces the warm processes of one key: resolves its launcher, then spawns each process or forks it from a server.

use std::io;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::fork_server::ForkServer;
use super::hints::HintFile;
use super::key::PoolKey;
use super::probe::{Probe, Resolution};
use super::process::{ForkMode, WarmProcess};
use crate::shell::Language;

/// For a probe, a fork server or a warm process.
pub(super) const STARTUP_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct ProcessSource {
    pub key: PoolKey,
    state: Mutex<SourceState>,
}

#[derive(Default)]
struct SourceState {
    probe: Option<(Probe, Instant)>,
    resolution: Option<Arc<Resolution>>,
    server: Option<ForkServer>,
    lacks_fork_support: bool,
    hint_file: Option<Arc<HintFile>>,
}

impl ProcessSource {
    pub fn new(key: PoolKey) -> Self {
        ProcessSource { key, state: Mutex::default() }
    }

    /// Is pending while the probe or the fork server starts.
    pub fn poll_process(&self, fork_mode: ForkMode) -> Poll<io::Result<WarmProcess>> {
        let state = &mut *self.state.lock();
        if self.key.launcher.is_some() && state.resolution.is_none() {
            state.resolution = Some(Arc::new(std::task::ready!(state.poll_probe(&self.key))?));
        }
        let hint_file = match &state.hint_file {
            Some(hint_file) => hint_file.clone(),
            None => state.hint_file.insert(Arc::new(HintFile::create()?)).clone(),
        };
        let resolution = state.resolution.clone();
        let key = resolution.as_ref().map_or(&self.key, |resolution| &resolution.key);
        let mut process = if key.language == Language::Python && cfg!(target_os = "linux") && !state.lacks_fork_support
        {
            std::task::ready!(state.poll_server(key, &hint_file, fork_mode))?
        } else {
            WarmProcess::spawn(key, &hint_file, None)?
        };
        process.resolution = resolution;
        process.hint_file = Some(hint_file);
        Poll::Ready(Ok(process))
    }

    /// Returns a process only if one can be forked at once.
    pub fn fork_process(&self) -> Option<WarmProcess> {
        let has_server = self.state.lock().server.as_mut()?.process.has_reported_fork_support();
        match has_server.then(|| self.poll_process(ForkMode::Shared))? {
            Poll::Ready(result) => result.ok(),
            Poll::Pending => None,
        }
    }

    /// Stops the probe and the fork server. The next `poll_process` starts them again.
    pub fn stop_processes(&self) {
        let mut state = self.state.lock();
        state.probe = None;
        state.server = None;
        state.hint_file = None;
    }

    /// False if what the launcher selected has changed since its probe.
    pub fn is_current(&self) -> bool {
        let resolution = self.key.launcher.as_ref().and_then(|_| self.state.lock().resolution.clone());
        resolution.is_none_or(|resolution| resolution.is_current())
    }
}

impl SourceState {
    fn poll_probe(&mut self, key: &PoolKey) -> Poll<io::Result<Resolution>> {
        let Some((probe, start_time)) = self.probe.take() else {
            let launcher = key.launcher.as_ref().expect("only a key with a launcher is probed");
            self.probe = Some((Probe::start(key, launcher)?, Instant::now()));
            return Poll::Pending;
        };
        if !probe.has_exited() && start_time.elapsed() < STARTUP_TIMEOUT {
            self.probe = Some((probe, start_time));
            return Poll::Pending;
        }
        Poll::Ready(probe.into_resolution(key).ok_or_else(|| io::Error::other("the launcher selected no interpreter")))
    }

    fn poll_server(
        &mut self,
        key: &PoolKey,
        hint_file: &HintFile,
        fork_mode: ForkMode,
    ) -> Poll<io::Result<WarmProcess>> {
        let mut server = match self.server.take() {
            Some(server) => server,
            None => ForkServer::start(key, hint_file)?,
        };
        let process = &mut server.process;
        let supports_fork = process.has_reported_fork_support();
        // What Python printed at startup would be missing from a fork's output.
        if process.has_reported_ready() || (supports_fork && !server.has_forked && process.has_written_output()) {
            self.lacks_fork_support = true;
            return Poll::Ready(Ok(server.into_process()));
        }
        if process.has_exited() || (!supports_fork && process.get_age() > STARTUP_TIMEOUT) {
            return Poll::Ready(Err(io::Error::other("the fork server is not running")));
        }
        if !supports_fork {
            self.server = Some(server);
            return Poll::Pending;
        }
        let result = server.fork_process(key, fork_mode);
        match &result {
            Ok(_) => self.server = Some(server),
            // A sandbox or an emulator may refuse the system call, after which the server exits.
            Err(error) => self.lacks_fork_support = !server.has_forked && error.kind() == io::ErrorKind::UnexpectedEof,
        }
        Poll::Ready(result)
    }
}
