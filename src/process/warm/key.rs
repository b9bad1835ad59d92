//! Everything that is fixed once a warm process has started.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::launcher::Launcher;
use crate::process::unix::OutputSinks;
use crate::shell::Language;
use crate::system::environment::Environment;
use crate::system::fingerprint::FileFingerprint;

/// A warm process serves only a job with an equal key.
#[derive(Clone, PartialEq)]
pub struct PoolKey {
    pub language: Language,
    /// The text on descriptor 5. Bash runs it before its script. Node and Python get the kind of their job (`script`,
    /// `inline` or `required`), a NUL, and the script to read ahead, if any.
    pub startup_text: Option<String>,
    pub program: PathBuf,
    pub argv: Vec<String>,
    pub cwd: PathBuf,
    pub sinks: OutputSinks,
    pub inherited_state: InheritedState,
    pub env: Arc<Environment>,
    /// If set, `program` is this launcher, which selects the real program and environment.
    pub launcher: Option<Launcher>,
}

/// What a process inherits from the host and the file system, other than its arguments and environment.
#[derive(Clone, PartialEq)]
pub struct InheritedState {
    pub program_fingerprint: FileFingerprint,
    /// Of the script that is read ahead.
    pub script_fingerprint: FileFingerprint,
    pub cwd_device: u64,
    pub cwd_inode: u64,
    pub user_id: u32,
    pub group_id: u32,
    pub umask: Option<String>,
}

impl PoolKey {
    /// True if `other` is for the same command, but for an earlier state of its files.
    pub(super) fn supersedes(&self, other: &PoolKey) -> bool {
        (&self.startup_text, &self.program, &self.argv, &self.cwd, self.sinks, &self.env)
            == (&other.startup_text, &other.program, &other.argv, &other.cwd, other.sinks, &other.env)
            && self.launcher.as_ref().map(|launcher| &launcher.probe_argv)
                == other.launcher.as_ref().map(|launcher| &launcher.probe_argv)
    }

    /// True if no process may start until a real call has finished with the same files.
    pub(super) fn needs_real_call(&self) -> bool {
        self.launcher.as_ref().is_some_and(Launcher::may_build_code)
    }

    /// From this age, a process that is still starting is faster than a cold start.
    pub(super) fn get_minimum_age(&self) -> Duration {
        if self.language == Language::Shell { Duration::ZERO } else { Duration::from_millis(20) }
    }
}
