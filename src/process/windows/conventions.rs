//! The shell, the limits and the working directory conventions of Windows.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::Variable;
use crate::process::job::Job;
use crate::system::environment::Environment;

const MAX_ENTRY_BYTES: usize = 32_767;

pub fn is_variable_too_large(variable: &Variable) -> bool {
    variable.get_entry_bytes() > MAX_ENTRY_BYTES
}

pub fn build_shell_argv(job: &Job, text: String) -> Vec<String> {
    if job.command.get_posix_text().is_some()
        && let Some(bash) = find_git_bash(job)
    {
        return vec![bash.to_string_lossy().into_owned(), "-c".into(), text];
    }
    vec![job.env.get("ComSpec").unwrap_or("cmd.exe").into(), "/C".into(), text]
}

/// The `bash` on the PATH is usually that of WSL, so Git's is located relative to `git`.
fn find_git_bash(job: &Job) -> Option<PathBuf> {
    let git = job.env.find_program("git", job.cwd)?;
    git.ancestors().map(|directory| directory.join("bin").join("bash.exe")).find(|bash| bash.is_file())
}

pub fn get_descriptor_limit() -> usize {
    usize::MAX
}

pub fn prepare_working_directory(cwd: &Path, _env: &mut Arc<Environment>) -> io::Result<()> {
    if cwd.metadata()?.is_dir() { Ok(()) } else { Err(io::ErrorKind::NotADirectory.into()) }
}
