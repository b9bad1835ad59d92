//! Runs a launcher without the hook, to learn which interpreter it starts and in which environment.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::key::PoolKey;
use super::launcher::Launcher;
use crate::limits::MIB;
use crate::process::unix::{Child, OutputSink, OutputSinks, SpawnSpec, UnsupervisedChild};
use crate::shell::Redirections;
use crate::system::environment::Environment;
use crate::system::fingerprint::{FileFingerprint, are_files_unchanged};

/// The first field that a script of lib/bootstrap/launcher-probe prints.
const OUTPUT_MARKER: &str = "hook-runner-probe\0";
/// A launcher that is killed leaves its temporary files.
const EXIT_TIMEOUT: Duration = Duration::from_millis(500);
const RETAINED_SUFFIX: &str = "-hook-runner";
/// The probe sets these, or Python itself does. No launcher changes them.
const PROBE_VARIABLES: &[&str] = &["PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "LC_CTYPE"];

/// `None` once its output has been read.
pub(super) struct Probe(Option<UnsupervisedChild>);

/// What a launcher selected.
pub(super) struct Resolution {
    /// Starts the interpreter directly.
    pub key: PoolKey,
    /// The warnings that the launcher prints at each start.
    pub warnings: String,
    _retained_environment: Option<RetainedEnvironment>,
    /// The interpreter and its package directories. After a change to one, the launcher may have work to do.
    files: Vec<(PathBuf, FileFingerprint)>,
}

/// A temporary environment that the probe has kept uv from deleting. Dropping this deletes it.
struct RetainedEnvironment(PathBuf);

impl Drop for RetainedEnvironment {
    fn drop(&mut self) {
        // After an error, `uv cache prune` removes the directory.
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

impl Probe {
    pub fn start(key: &PoolKey, launcher: &Launcher) -> io::Result<Probe> {
        if !launcher.has_unchanged_inputs() || launcher.find_unwatchable_setting().is_some() {
            return Err(io::Error::other("the launcher's selection cannot be reused"));
        }
        let spec =
            SpawnSpec { program: &key.program, argv: &launcher.probe_argv, env: &launcher.probe_env, cwd: &key.cwd };
        let sinks =
            OutputSinks { stdout: OutputSink::File, stderr: OutputSink::File, redirections: Redirections::default() };
        let child = Child::start(sinks, &[], |descriptors| spec.spawn_process(&[], descriptors))?;
        Ok(Probe(Some(child.into_unsupervised(&launcher.read_probe_input()?)?)))
    }

    pub fn has_exited(&self) -> bool {
        self.0.as_ref().is_none_or(|child| child.process.has_exited())
    }

    /// Returns the fields after the marker and the retained environment, then stderr.
    fn read_output(&mut self) -> Option<(Option<RetainedEnvironment>, String, String)> {
        let (stdout, stderr) = self.0.take()?.into_output(MIB).ok()?;
        let (directory, fields) = stdout.strip_prefix(OUTPUT_MARKER)?.split_once('\0')?;
        let environment = directory.ends_with(RETAINED_SUFFIX).then(|| RetainedEnvironment(directory.into()));
        Some((environment, fields.to_owned(), stderr))
    }

    /// Returns `None` if the launcher failed, or did more than select an interpreter.
    pub fn into_resolution(mut self, launcher_key: &PoolKey) -> Option<Resolution> {
        let (retained_environment, fields, stderr) = self.read_output()?;
        let [program, argv0, search_path, variables] = fields.splitn(4, '\0').collect::<Vec<_>>()[..] else {
            return None;
        };
        let has_only_warnings = stderr.lines().all(|line| line.starts_with("warning: "));
        if !has_only_warnings || !launcher_key.launcher.as_ref()?.has_unchanged_inputs() {
            return None;
        }

        let mut env = Arc::new(Environment::parse(variables));
        for name in PROBE_VARIABLES {
            match launcher_key.env.get(name) {
                Some(value) => env.set_variable(name, value),
                None => env.remove_variable(name),
            }
        }
        let mut key = PoolKey { program: program.into(), env, launcher: None, ..launcher_key.clone() };
        argv0.clone_into(&mut key.argv[0]);
        let package_directories = search_path.split(':').filter(|directory| directory.ends_with("-packages"));
        let paths = package_directories.chain([program]).map(PathBuf::from);
        let files = paths.map(|path| (path.clone(), FileFingerprint::read(&path))).collect();
        key.program.is_file().then(|| Resolution {
            key,
            warnings: stderr,
            _retained_environment: retained_environment,
            files,
        })
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        if self.0.as_ref().is_some_and(|child| child.process.wait_for_exit(EXIT_TIMEOUT)) {
            self.read_output();
        }
    }
}

impl Resolution {
    pub fn is_current(&self) -> bool {
        are_files_unchanged(&self.files)
    }
}
