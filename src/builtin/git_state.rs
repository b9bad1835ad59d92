//! Detects the states of a repository in which a commit would interfere with the user's work.

use std::path::Path;

use super::git::Git;
use crate::model::Failure;

/// Entries of the git directory, with the operation that each belongs to. A commit would delete the two messages.
const OPERATION_FILES: &[(&str, &str)] = &[
    ("MERGE_HEAD", "a merge"),
    ("rebase-merge", "a rebase"),
    ("rebase-apply", "a rebase or `git am`"),
    ("sequencer", "a cherry-pick or revert"),
    ("BISECT_LOG", "a bisect"),
    ("SQUASH_MSG", "a squash merge"),
    ("MERGE_MSG", "a merge, cherry-pick or revert"),
];
/// In a reftable repository, these are not files.
const OPERATION_REFS: &[(&str, &str)] = &[("CHERRY_PICK_HEAD", "a cherry-pick"), ("REVERT_HEAD", "a revert")];

/// Returns why no commit may be made now.
pub(super) fn find_postponement_reason(git: Git, git_directory: &Path) -> Result<Option<String>, Failure> {
    for (name, operation) in OPERATION_REFS {
        if git.run_predicate(&["rev-parse", "--quiet", "--verify", name])? {
            return Ok(Some(format!("{operation} is in progress")));
        }
    }
    if let Some((_, operation)) = OPERATION_FILES.iter().find(|(name, _)| git_directory.join(name).exists()) {
        return Ok(Some(format!("{operation} is in progress")));
    }
    if !git.run_command(&["ls-files", "--unmerged"], &[])?.is_empty() {
        return Ok(Some("a conflict resolution is in progress".into()));
    }
    // A commit on a detached HEAD is lost at the next checkout.
    let is_on_branch = git.run_predicate(&["symbolic-ref", "--quiet", "HEAD"])?;
    Ok((!is_on_branch).then(|| "HEAD is detached".into()))
}

/// True if `file` is in a submodule or another repository below `root`.
pub(super) fn is_in_nested_repository(file: &Path, root: &Path) -> bool {
    let mut directories = file.ancestors().skip(1).take_while(|directory| *directory != root);
    file.starts_with(root) && file != root && directories.any(|directory| directory.join(".git").exists())
}
