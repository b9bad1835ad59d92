//! Computes the hashes in the trust list. A change to the hashed bytes revokes every user's trust.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::{StoredGuard, TrustEntry};
use super::script::{HashedScript, ScriptContent, WatchedFile};
use super::user_hooks::{LocatedHook, locate_hook};
use crate::config::file::ConfigFile;
use crate::config::scoped_settings::ScopedSettings;
use crate::config::source::TrustRequirement;
use crate::dependencies::CodeDependencies;
use crate::model::{Hook, Paths};
use crate::system::hash::compute_sha256;
use crate::system::path::{compute_relative_path, resolve_path};

/// A directory that is in no project and has no files.
const EMPTY_DIRECTORY: &str = "/dev/null/hook-runner";

pub struct HashedHook {
    /// The hook with the project that `locate_hook` selected.
    pub hook: Arc<Hook>,
    /// `None` if the hook needs no trust.
    pub content_hash: Option<String>,
    /// Its `files` are those that exist and are hashed.
    pub dependencies: CodeDependencies,
    pub watched_files: Vec<WatchedFile>,
}

/// Reads each script at most once.
pub struct TrustHasher<'a> {
    paths: &'a Paths,
    settings: &'a ScopedSettings,
    scripts: HashMap<PathBuf, HashedScript>,
}

impl<'a> TrustHasher<'a> {
    /// `settings` are those with which the hooks will run.
    pub fn new(paths: &'a Paths, settings: &'a ScopedSettings) -> Self {
        TrustHasher { paths, settings, scripts: HashMap::new() }
    }

    /// Returns the path of `file` as `TrustEntry::file` stores it.
    pub fn get_stored_path(&self, file: &ConfigFile) -> String {
        let path = &file.source.path;
        let relative_path = path.strip_prefix(self.paths.get_project_directory(&file.source.origin)).ok();
        relative_path.filter(|_| needs_trusted_definition(file)).unwrap_or(path).to_string_lossy().into_owned()
    }

    /// Hashes the project code that `hook` runs and, if `file` is the project's, the hook's definition.
    pub fn hash_hook(&mut self, file: &ConfigFile, hook: &Arc<Hook>) -> HashedHook {
        let project = get_list_directory(file, self.paths);
        let LocatedHook { hook, mut watched_files } = locate_hook(hook, self.paths, &self.settings.merge_env(hook));
        let mut dependencies = self.find_hashed_code(file, &hook);
        watched_files.extend(dependencies.consulted_paths.iter().map(|path| WatchedFile::new(path)));
        let mut parts = Vec::new();
        dependencies.files.retain(|path| {
            let script = self.read_script(path);
            watched_files.push(script.watched_file.clone());
            let Some(digest) = script.format_digest() else { return false };
            let digest = dependencies.excerpt_digests.get(path).cloned().unwrap_or(digest);
            parts.push(vec![format_portable_path(project, path), digest]);
            true
        });
        for script in &dependencies.package_scripts {
            let manifest_path = format_portable_path(project, &script.manifest_path);
            parts.push(vec![manifest_path, script.name.clone(), script.text.clone()]);
        }
        if needs_trusted_definition(file) {
            parts.push(vec![self.format_definition(file, &hook)]);
        }
        let content_hash = (!parts.is_empty()).then(|| compute_sha256(crate::json::serialize_value(&parts)));
        HashedHook { hook, content_hash, dependencies, watched_files }
    }

    /// Hashes the hook's definition and the project scripts that its command names, as format 1 does.
    pub fn compute_legacy_hash(&mut self, file: &ConfigFile, hook: &Hook) -> String {
        let project = self.paths.get_project_directory(&file.source.origin);
        let mut hashed_text = self.format_definition(file, hook);
        for path in self.list_named_scripts(hook).iter().filter(|path| path.starts_with(project)) {
            hashed_text.push('\0');
            if let ScriptContent::Sha256(digest) = &self.read_script(path).content {
                hashed_text.push_str(digest);
            }
        }
        compute_sha256(hashed_text)
    }

    pub fn compute_definition_hash(&self, file: &ConfigFile, hook: &Hook) -> String {
        compute_sha256(self.format_definition(file, hook))
    }

    pub fn create_hook_entry(&mut self, file: &ConfigFile, hook: &Hook, content_hash: String) -> TrustEntry {
        let is_user_filter = !needs_trusted_definition(file) && hook.is_declared_filter(self.paths);
        TrustEntry {
            legacy_hash: self.compute_legacy_hash(file, hook),
            content_hash: Some(content_hash),
            file: self.get_stored_path(file),
            name: hook.definition.name.clone(),
            guard: needs_trusted_definition(file).then(|| StoredGuard::from_hook(hook, self.paths)).flatten(),
            user_filter_hash: is_user_filter.then(|| self.compute_definition_hash(file, hook)),
        }
    }

    /// A project's settings need trust, since `env` can inject code into user hooks and another can disable them.
    pub fn create_settings_entry(&self, file: &ConfigFile) -> Option<TrustEntry> {
        let text = file.active_config.settings.to_canonical_text().filter(|_| needs_trusted_definition(file))?;
        let file = self.get_stored_path(file);
        let hash = compute_sha256(format!("{file}\0{text}"));
        Some(TrustEntry {
            content_hash: Some(hash.clone()),
            legacy_hash: hash,
            file,
            name: "settings".into(),
            guard: None,
            user_filter_hash: None,
        })
    }

    fn find_hashed_code(&self, file: &ConfigFile, hook: &Hook) -> CodeDependencies {
        let mut dependencies = hook.find_code_dependencies(self.paths, &self.settings.merge_env(hook));
        if dependencies.is_incomplete {
            let named_scripts = self.list_named_scripts(hook).into_iter();
            dependencies
                .files
                .extend(named_scripts.filter(|path| path.starts_with(self.paths.get_outermost_project())));
            dependencies.files.sort();
            dependencies.files.dedup();
        }
        if !needs_trusted_definition(file) {
            self.remove_user_code(hook, &mut dependencies);
        }
        dependencies
    }

    /// Code that `hook` would run in any project is the user's own, even if it is located in this one.
    fn remove_user_code(&self, hook: &Hook, dependencies: &mut CodeDependencies) {
        if dependencies.files.is_empty() && dependencies.package_scripts.is_empty() {
            return;
        }
        let user_code = if self.paths.is_project_home() {
            dependencies.clone()
        } else {
            let paths = Paths { project: Path::new(EMPTY_DIRECTORY).into(), ..self.paths.clone() };
            let mut hook = hook.clone();
            hook.definition.origin.parent_project = None;
            hook.find_code_dependencies(&paths, &self.settings.merge_user_env(&hook))
        };
        dependencies.files.retain(|path| user_code.files.binary_search(path).is_err());
        dependencies.package_scripts.retain(|script| !user_code.package_scripts.contains(script));
    }

    fn list_named_scripts(&self, hook: &Hook) -> Vec<PathBuf> {
        let base = self.paths.get_script_base(&hook.definition.origin);
        hook.list_named_scripts(self.paths).into_iter().map(|script| resolve_path(base, script)).collect()
    }

    fn format_definition(&self, file: &ConfigFile, hook: &Hook) -> String {
        let canonical = &hook.definition.canonical;
        let event = hook.definition.event.get_name();
        [&self.get_stored_path(file), event, &canonical.qualifier, &canonical.entry_json].join("\0")
    }

    fn read_script(&mut self, path: &Path) -> &HashedScript {
        self.scripts.entry(path.to_owned()).or_insert_with(|| HashedScript::read(path))
    }
}

pub(super) fn needs_trusted_definition(file: &ConfigFile) -> bool {
    file.source.trust_requirement == TrustRequirement::DefinitionAndCode
}

/// Returns the project whose list stores the entries of `file`. A user's hook has one entry for the whole repository.
pub(super) fn get_list_directory<'a>(file: &'a ConfigFile, paths: &'a Paths) -> &'a Path {
    if needs_trusted_definition(file) {
        paths.get_project_directory(&file.source.origin)
    } else {
        paths.get_outermost_project()
    }
}

/// The result is equal in every worktree of a repository.
fn format_portable_path(project: &Path, path: &Path) -> String {
    compute_relative_path(project, path).to_string_lossy().into_owned()
}
