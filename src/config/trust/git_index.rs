//! Tells whether git tracks a file, without running git.

use std::path::Path;

use crate::system::repository::find_repository_root;

/// The headers of the index versions that store each path in full.
const SUPPORTED_HEADERS: &[&[u8]] = &[b"DIRC\0\0\0\x02", b"DIRC\0\0\0\x03"];

/// True if `path` exists in a main worktree and git does not track it, so that a linked worktree does not receive it.
pub fn is_untracked_file(path: &Path) -> bool {
    // Without a readable index, the naming convention of `settings.local.json` decides.
    let has_local_name = path.file_name().is_some_and(|name| name.to_string_lossy().contains(".local."));
    path.is_file() && has_index_entry(path).map_or(has_local_name, |is_tracked| !is_tracked)
}

/// Returns `None` if the index cannot be read, compresses its paths, or is split.
fn has_index_entry(path: &Path) -> Option<bool> {
    let root = find_repository_root(path)?;
    let git_directory = root.join(".git");
    let mut entries = git_directory.read_dir().ok()?.flatten();
    let is_split = entries.any(|entry| entry.file_name().to_string_lossy().starts_with("sharedindex."));
    let index = std::fs::read(git_directory.join("index")).ok()?;
    if is_split || !SUPPORTED_HEADERS.iter().any(|header| index.starts_with(header)) {
        return None;
    }
    let entry_path = format!("{}\0", path.strip_prefix(&root).ok()?.to_str()?.replace('\\', "/"));
    // A match after a slash is the end of a longer path, unless that byte is the length field of the entry.
    let may_have_slash_length = (entry_path.len() - 1) % 256 == usize::from(b'/');
    let mut offsets = memchr::memmem::find_iter(&index, &entry_path);
    Some(offsets.any(|offset| may_have_slash_length || !index[..offset].ends_with(b"/")))
}
