//! Bounded access to files, and the rules for which of them are the project's own code.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use wildmatch::WildMatch;

use super::language::SourceLanguage;
use crate::limits::MIB;
use crate::system::file::read_prefix;
use crate::system::path::{resolve_links, resolve_path};

pub(super) const MAX_PATH_BYTES: usize = 4096;
const MAX_FILE_BYTES: usize = 8 * MIB;
const MAX_TOTAL_BYTES: usize = 32 * MIB;
/// Counts the paths that are looked up and the directory entries that are listed.
const MAX_LOOKUP_COUNT: usize = 50_000;
const MAX_SHEBANG_BYTES: u64 = 256;
const THIRD_PARTY_DIRECTORIES: &[&str] = &["node_modules", ".venv", ".yarn", "site-packages"];
/// Files that mark their directory as a virtual environment or as Composer's `vendor`.
const THIRD_PARTY_MARKERS: &[&str] = &["pyvenv.cfg", "conda-meta", "composer/autoload_real.php"];

#[derive(PartialEq, Eq)]
pub(super) enum Ownership {
    /// Holds the path as it is named and the path that it links to, where each is under the project root.
    Project(Vec<PathBuf>),
    /// Third-party code.
    Excluded,
    Outside,
}

pub(super) struct FileSystem {
    root: PathBuf,
    real_root: PathBuf,
    real_directories: HashMap<PathBuf, PathBuf>,
    third_party_directories: HashMap<PathBuf, bool>,
    read_bytes: usize,
    lookup_count: usize,
    pub consulted_paths: BTreeSet<PathBuf>,
    pub is_incomplete: bool,
}

impl FileSystem {
    pub fn new(root: &Path) -> FileSystem {
        FileSystem {
            root: root.to_owned(),
            real_root: resolve_links(root),
            real_directories: HashMap::new(),
            third_party_directories: HashMap::new(),
            read_bytes: 0,
            lookup_count: 0,
            consulted_paths: BTreeSet::new(),
            is_incomplete: false,
        }
    }

    /// Returns false after `MAX_LOOKUP_COUNT` calls.
    pub fn count_lookup(&mut self) -> bool {
        self.lookup_count += 1;
        self.is_incomplete |= self.lookup_count > MAX_LOOKUP_COUNT;
        self.lookup_count <= MAX_LOOKUP_COUNT
    }

    /// Removes `.` and `..` from `path`. After a symbolic link, `..` is the parent of the link's target.
    pub fn normalize_path(&self, path: &Path) -> PathBuf {
        let mut normalized = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir {
                if normalized.is_symlink() {
                    normalized = resolve_links(&normalized);
                }
                normalized.pop();
            } else {
                normalized.push(component);
            }
        }
        self.rebase_path(&normalized).unwrap_or(normalized)
    }

    /// Returns `path` under the project root in the form that the caller passed, or `None` if it is outside.
    fn rebase_path(&self, path: &Path) -> Option<PathBuf> {
        let relative = path.strip_prefix(&self.root).or_else(|_| path.strip_prefix(&self.real_root)).ok()?;
        Some(self.root.join(relative))
    }

    /// Resolves the symbolic links in the normalized `path`, even if it does not exist.
    pub fn find_real_path(&mut self, path: &Path) -> PathBuf {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return path.to_owned() };
        let real_parent = self.real_directories.entry(parent.to_owned()).or_insert_with(|| {
            let resolve_from_ancestor =
                |ancestor: &Path| Some(ancestor.canonicalize().ok()?.join(parent.strip_prefix(ancestor).ok()?));
            parent.ancestors().find_map(resolve_from_ancestor).unwrap_or_else(|| parent.to_owned())
        });
        match path.read_link() {
            Ok(target) => path.canonicalize().unwrap_or_else(|_| resolve_path(real_parent, target)),
            Err(_) => real_parent.join(name),
        }
    }

    /// `path` must be normalized.
    pub fn classify_path(&mut self, path: &Path) -> Ownership {
        let real_path = self.find_real_path(path);
        let [named, target] = [path, &real_path].map(|path| self.rebase_path(path));
        if named.is_none() && target.is_none() {
            return Ownership::Outside;
        }
        let paths: Vec<PathBuf> = named.into_iter().chain(target).filter(|path| !self.is_third_party(path)).collect();
        if paths.is_empty() { Ownership::Excluded } else { Ownership::Project(paths) }
    }

    fn is_third_party(&mut self, path: &Path) -> bool {
        path.ancestors().skip(1).take_while(|directory| *directory != self.root).any(|directory| {
            *self.third_party_directories.entry(directory.to_owned()).or_insert_with(|| {
                THIRD_PARTY_DIRECTORIES.iter().any(|name| directory.ends_with(name))
                    || THIRD_PARTY_MARKERS.iter().any(|marker| directory.join(marker).exists())
            })
        })
    }

    /// Returns `None` unless `path` is a readable regular file within the size limits.
    pub fn read_text(&mut self, path: &Path) -> Option<String> {
        let limit = MAX_FILE_BYTES.min(MAX_TOTAL_BYTES - self.read_bytes);
        let size = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
        if size <= limit as u64
            && let Some(bytes) = read_prefix(path, size)
        {
            self.read_bytes += bytes.len();
            return Some(String::from_utf8_lossy(&bytes).into_owned());
        }
        self.is_incomplete = true;
        None
    }

    /// Reads a file that is not code, but that decides which code runs.
    pub fn read_manifest(&mut self, path: &Path) -> Option<String> {
        if !self.count_lookup() {
            return None;
        }
        self.consulted_paths.insert(path.to_owned());
        self.read_text(path)
    }

    /// Returns the nearest file called `name` in `directory` or its ancestors, with its text.
    pub fn find_manifest(&mut self, directory: &Path, name: &str) -> Option<(PathBuf, String)> {
        let directory = self.normalize_path(directory);
        for ancestor in directory.ancestors() {
            let path = ancestor.join(name);
            if let Some(text) = self.read_manifest(&path) {
                return Some((path, text));
            }
        }
        None
    }

    /// Expands `*` and `?` in the absolute `pattern`. Only directories in the project are listed.
    pub fn expand_glob(&mut self, pattern: &Path) -> Vec<PathBuf> {
        let mut paths = vec![PathBuf::new()];
        for component in pattern.components() {
            let name = component.as_os_str().to_string_lossy();
            if matches!(component, Component::Normal(_)) && name.contains(['*', '?']) {
                paths = paths.iter().flat_map(|directory| self.list_matches(directory, &name)).collect();
            } else {
                for path in &mut paths {
                    path.push(component);
                }
            }
        }
        paths.sort();
        paths
    }

    fn list_matches(&mut self, directory: &Path, pattern: &str) -> Vec<PathBuf> {
        let directory = self.normalize_path(directory);
        if !self.count_lookup() || !matches!(self.classify_path(&directory.join("*")), Ownership::Project(_)) {
            return Vec::new();
        }
        let glob = WildMatch::new(pattern);
        let is_match = |name: &str| glob.matches(name) && (pattern.starts_with('.') || !name.starts_with('.'));
        let mut paths = Vec::new();
        for entry in directory.read_dir().into_iter().flatten().flatten() {
            if !self.count_lookup() {
                break;
            }
            if is_match(&entry.file_name().to_string_lossy()) {
                paths.push(entry.path());
            }
        }
        self.consulted_paths.insert(directory);
        paths
    }
}

/// Returns the first line of a regular file, or `None` if it is binary.
pub(super) fn read_first_line(path: &Path) -> Option<String> {
    let bytes = read_prefix(path, MAX_SHEBANG_BYTES)?;
    let line = bytes.split(|byte| *byte == b'\n').next()?;
    (!line.contains(&0)).then(|| String::from_utf8_lossy(line).into_owned())
}

/// True if `path` is under one of `THIRD_PARTY_DIRECTORIES`.
pub(super) fn is_installed_path(path: &Path) -> bool {
    path.iter().any(|component| THIRD_PARTY_DIRECTORIES.iter().any(|name| component == *name))
}

/// Such a file is data if it is sourced or included. True for `.env`, `.env.local` and `prod.env`, but not for `.env.sh`.
pub(super) fn is_environment_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.rsplit_once('.').is_some_and(|(_, extension)| extension == "env")
        || (name.starts_with(".env.") && SourceLanguage::from_extension(path).is_none())
}
