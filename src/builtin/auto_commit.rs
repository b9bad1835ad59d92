//! Commits the files that the last few turns edited, and no other change.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::git::Git;
use super::git_state::{find_postponement_reason, is_in_nested_repository};
use crate::model::{Call, Failure, HookOutput};
use crate::process::ProcessResources;
use crate::system::cancellation::CancellationToken;
use crate::system::path::{resolve_links, resolve_path};
use crate::text::format::format_count;

pub(super) struct AutoCommit {
    turns_per_commit: u32,
    /// Keyed by working directory.
    pending_edits: Mutex<HashMap<Arc<Path>, PendingEdits>>,
}

#[derive(Default)]
struct PendingEdits {
    turn_count: u32,
    files: BTreeSet<PathBuf>,
}

enum CommitResult {
    Finished { notices: Vec<String> },
    Postponed { reason: String },
}

impl AutoCommit {
    pub fn new(turns_per_commit: u32) -> Self {
        AutoCommit { turns_per_commit, pending_edits: Mutex::default() }
    }

    pub fn complete_turn(
        &self,
        call: &Call,
        processes: &ProcessResources,
        cancellation: &CancellationToken,
    ) -> HookOutput {
        // The lock is held during the commit, since concurrent commits would fail on git's index lock.
        let mut pending_edits = self.pending_edits.lock();
        let edits = pending_edits.entry(call.cwd.clone()).or_default();
        edits.turn_count += 1;
        for file in call.fields.get_texts("editedFiles") {
            edits.files.insert(resolve_parent_links(&resolve_path(&call.cwd, file)));
        }
        if edits.turn_count < self.turns_per_commit {
            return HookOutput::default();
        }
        let notices = match commit_edits(edits, Git { cwd: &call.cwd, env: &call.env, processes, cancellation }) {
            Ok(CommitResult::Finished { notices }) => {
                pending_edits.remove(&call.cwd);
                notices
            }
            Ok(CommitResult::Postponed { reason }) => vec![format!("auto-commit waits: {reason}")],
            Err(failure) => {
                edits.turn_count = 0;
                return HookOutput::from_failure(failure);
            }
        };
        HookOutput { notices, ..Default::default() }
    }
}

/// Resolves the nearest existing ancestor only, since the file may itself be a link, or be deleted with its directory.
fn resolve_parent_links(file: &Path) -> PathBuf {
    for directory in file.ancestors().skip(1) {
        if let Ok(real_directory) = directory.canonicalize()
            && let Ok(relative_path) = file.strip_prefix(directory)
        {
            return real_directory.join(relative_path);
        }
    }
    file.to_owned()
}

fn commit_edits(edits: &PendingEdits, git: Git) -> Result<CommitResult, Failure> {
    let mut notices = Vec::new();
    if edits.files.is_empty() {
        return Ok(CommitResult::Finished { notices });
    }
    let directories = git.run_command(&["rev-parse", "--show-toplevel", "--absolute-git-dir"], &[])?;
    let (root, git_directory) = directories.trim_end().split_once('\n').unwrap_or_default();
    let root = resolve_links(Path::new(root));
    let git = Git { cwd: &root, ..git };
    if let Some(reason) = find_postponement_reason(git, Path::new(git_directory))? {
        return Ok(CommitResult::Postponed { reason });
    }

    let status = git.run_command(&["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"], &[])?;
    let mut files = Vec::new();
    let mut untracked_files = Vec::new();
    for (status_code, file) in status.split('\0').filter_map(|entry| entry.split_at_checked(3)) {
        if !edits.files.contains(&root.join(file)) {
            continue;
        }
        // Committing a file with staged changes would include them.
        if !status_code.starts_with([' ', '?']) {
            notices.push(format!("auto-commit skipped {file}: it has staged changes"));
            continue;
        }
        files.push(file);
        if status_code.starts_with('?') {
            untracked_files.push(file);
        }
    }
    for file in edits.files.iter().filter(|file| is_in_nested_repository(file, &root)) {
        let relative_path = file.strip_prefix(&root).unwrap_or(file);
        if !files.iter().any(|file| Path::new(file) == relative_path) {
            notices.push(format!("auto-commit skipped {}: it is in a nested repository", relative_path.display()));
        }
    }
    if !files.is_empty() {
        let description =
            format!("{} from {}", format_count(files.len(), "file"), format_count(edits.turn_count as usize, "turn"));
        commit_files(git, &files, &untracked_files, &format!("Auto-commit {description}"))?;
        notices.push(format!("auto-commit committed {description}"));
    }
    Ok(CommitResult::Finished { notices })
}

/// If the commit fails, `untracked_files` are removed from the index again.
fn commit_files(git: Git, files: &[&str], untracked_files: &[&str], message: &str) -> Result<(), Failure> {
    if !untracked_files.is_empty() {
        git.run_command(&["add", "--intent-to-add"], untracked_files)?;
    }
    let result = git.run_command(&["commit", "--quiet", "--only", "--message", message], files);
    if result.is_err() && !untracked_files.is_empty() {
        let _ = git.run_command(&["rm", "--quiet", "--cached"], untracked_files);
    }
    result.map(drop)
}
