//! A snapshot of the caller's `process.env`. The C environment differs from it in workers and under jest.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Environment(IndexMap<String, String>);

/// Variable names are case-insensitive on Windows.
fn normalize_name(name: &str) -> Cow<'_, str> {
    if cfg!(windows) { name.to_uppercase().into() } else { name.into() }
}

impl Environment {
    /// Parses NUL-terminated `NAME=value` entries.
    pub fn parse(block: &str) -> Self {
        let entries = block.split('\0').filter_map(|entry| entry.split_once('='));
        Environment(entries.map(|(name, value)| (normalize_name(name).into_owned(), value.to_owned())).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(&*normalize_name(name)).map(String::as_str)
    }

    /// Returns the value of the first of `names` that is set and not empty.
    pub fn get_first(&self, names: &[&str]) -> Option<&str> {
        names.iter().filter_map(|name| self.get(name)).find(|value| !value.is_empty())
    }

    /// Returns the value of `name` if it is an absolute path.
    pub fn get_absolute_path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Copies a shared snapshot only if the value changes.
    pub fn set_variable(self: &mut Arc<Self>, name: &str, value: &str) {
        if self.get(name) != Some(value) {
            Arc::make_mut(self).0.insert(normalize_name(name).into_owned(), value.to_owned());
        }
    }

    /// Copies a shared snapshot only if `name` is set.
    pub fn remove_variable(self: &mut Arc<Self>, name: &str) {
        if self.get(name).is_some() {
            Arc::make_mut(self).0.shift_remove(&*normalize_name(name));
        }
    }

    pub fn get_search_path(&self) -> &str {
        self.get("PATH").unwrap_or(DEFAULT_PATH)
    }

    /// Returns the file that a shell in `cwd` would run for `program`.
    pub fn find_program(&self, program: &str, cwd: &Path) -> Option<PathBuf> {
        let search_path = self.get_search_path();
        // Relative entries resolve against the hook's directory, not the host's.
        let directories = std::env::split_paths(search_path).map(|directory| cwd.join(directory));
        let search_path = std::env::join_paths(directories).unwrap_or_else(|_| search_path.into());
        which::which_in(program, Some(search_path), cwd).ok()
    }
}
