//! Finds git repositories and linked worktrees without running git.

use std::path::{Path, PathBuf};

use super::path::resolve_links;

const MAX_POINTER_FILE_BYTES: u64 = 8192;

/// Returns the nearest of `directory` and its ancestors in which `.git` exists. Symbolic links in `directory` are kept.
pub fn find_repository_root(directory: &Path) -> Option<PathBuf> {
    directory.ancestors().find(|ancestor| ancestor.join(".git").exists()).map(Path::to_owned)
}

/// Returns the directories from the repository root down to `directory`, or only `directory` outside a repository.
pub fn list_directories_from_root(directory: &Path) -> Vec<PathBuf> {
    // Like git, this searches the parents of a symbolic link's target.
    let real_directory = resolve_links(directory);
    let root_index = real_directory.ancestors().position(|ancestor| ancestor.join(".git").symlink_metadata().is_ok());
    let mut given_ancestors = directory.ancestors();
    let mut directories = Vec::new();
    for real_ancestor in real_directory.ancestors().take(root_index.unwrap_or(0) + 1) {
        let given_ancestor = given_ancestors.next().filter(|ancestor| resolve_links(ancestor) == real_ancestor);
        directories.push(given_ancestor.unwrap_or(real_ancestor).to_owned());
    }
    directories.reverse();
    directories
}

/// If `directory` is in a linked worktree, returns the corresponding directory of the main worktree.
///
/// Any archive can contain a `.git` file, so the repository's `worktrees/*/gitdir` must point back to that file.
pub fn find_directory_in_main_worktree(directory: &Path) -> Option<PathBuf> {
    let directory = resolve_links(directory);
    let root = directory.ancestors().find(|ancestor| ancestor.join(".git").symlink_metadata().is_ok())?;
    let git_file = root.join(".git");
    let metadata_directory = root.join(read_pointer_file(&git_file)?.strip_prefix("gitdir: ")?).canonicalize().ok()?;
    let registered_file = metadata_directory.join(read_pointer_file(&metadata_directory.join("gitdir"))?);
    let is_registered = registered_file.ends_with(".git") && resolve_links(registered_file.parent()?) == root;
    if !is_registered || !metadata_directory.parent()?.ends_with(".git/worktrees") {
        return None;
    }
    let main_root = metadata_directory.ancestors().nth(3)?;
    Some(main_root.components().chain(directory.strip_prefix(root).ok()?.components()).collect())
}

fn read_pointer_file(path: &Path) -> Option<String> {
    // Opening a FIFO would block until it has a writer.
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MAX_POINTER_FILE_BYTES {
        return None;
    }
    Some(std::fs::read_to_string(path).ok()?.trim_end_matches(['\r', '\n']).to_owned())
}
