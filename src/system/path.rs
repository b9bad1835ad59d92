//! Path resolution.

use std::path::{Component, Path, PathBuf};

/// Resolves `path` against `base` lexically, like Node's `path.resolve`.
pub fn resolve_path(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::ParentDir => {
                resolved.pop();
            }
            Component::CurDir => {}
            other => resolved.push(other),
        }
    }
    resolved
}

/// Resolves symbolic links. Returns `path` unchanged if it does not exist.
pub fn resolve_links(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Returns the path from `base` to `path`, like Node's `path.relative`. Both must be absolute and normalized.
pub fn compute_relative_path(base: &Path, path: &Path) -> PathBuf {
    let mut relative_path = PathBuf::new();
    for ancestor in base.ancestors() {
        if let Ok(suffix) = path.strip_prefix(ancestor) {
            relative_path.extend(suffix);
            return relative_path;
        }
        relative_path.push(Component::ParentDir);
    }
    path.to_owned()
}
