//! The shell, the limits and the working directory conventions of Unix.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use rustix::process::{Resource, getrlimit};

use crate::model::Variable;
use crate::process::job::Job;
use crate::system::environment::Environment;

/// Linux's limit on one `NAME=value` entry. Other systems limit only the total, which this stays within.
const MAX_ENTRY_BYTES: usize = 128 * 1024;

pub fn is_variable_too_large(variable: &Variable) -> bool {
    variable.get_entry_bytes() > MAX_ENTRY_BYTES
}

pub fn build_shell_argv(_job: &Job, text: String) -> Vec<String> {
    vec!["/bin/sh".into(), "-c".into(), text]
}

pub fn get_descriptor_limit() -> usize {
    getrlimit(Resource::Nofile).current.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
}

/// Checks that `cwd` is a directory, and sets `PWD` as a shell would, since the command may start without one.
pub fn prepare_working_directory(cwd: &Path, env: &mut Arc<Environment>) -> io::Result<()> {
    let metadata = cwd.join(".").metadata()?;
    let is_same_directory = |pwd: &str| {
        cwd.as_os_str() == pwd
            || (pwd.starts_with('/')
                && std::fs::metadata(pwd)
                    .is_ok_and(|other| other.dev() == metadata.dev() && other.ino() == metadata.ino()))
    };
    if !env.get("PWD").is_some_and(is_same_directory) {
        env.set_variable("PWD", &cwd.canonicalize()?.to_string_lossy());
    }
    Ok(())
}
