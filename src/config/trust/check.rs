//! Decides which hooks of the loaded files may run, and in which directory.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use super::hash::{TrustHasher, needs_trusted_definition};
use super::missing_hooks::{ProjectState, UntrustedHook};
use super::project::ProjectTrust;
use super::script::WatchedFile;
use super::user_hooks::{LocatedHook, locate_hook};
use crate::config::file::ConfigFile;
use crate::config::scoped_settings::ScopedSettings;
use crate::config::source::TrustRequirement;
use crate::dependencies::CodeDependencies;
use crate::dialect::get_default_dialect;
use crate::model::{Action, Hook, HookDefinition, Origin, Paths, Scope, WorkingDirectory};

pub const CHANGED_CAUSE: &str = "it or its script has changed since it was trusted; run `hook-runner trust`";
const REMOVED_CAUSE: &str = "it was removed after it was trusted; run `hook-runner trust`";
const UNTRUSTED_CODE_CAUSE: &str = "it runs project code that is not trusted; run `hook-runner trust`";

pub enum TrustStatus {
    Trusted,
    Untrusted,
    /// The hook is not the project's, but it would run untrusted code of the project.
    UntrustedCode {
        placeholder: Option<Arc<Hook>>,
    },
}

pub struct CheckedHook {
    pub hook: Arc<Hook>,
    pub status: TrustStatus,
    pub scripts: Vec<WatchedFile>,
}

impl CheckedHook {
    fn new(hook: Arc<Hook>, status: TrustStatus) -> Self {
        CheckedHook { hook, status, scripts: Vec::new() }
    }
}

pub struct CheckedFile<'a> {
    pub file: &'a ConfigFile,
    /// The file's hooks, then the placeholders for those that were changed or removed.
    pub hooks: Vec<CheckedHook>,
    pub are_settings_trusted: bool,
    pub notices: Vec<String>,
}

impl CheckedFile<'_> {
    pub fn list_untrusted_hooks(&self) -> impl Iterator<Item = &Arc<Hook>> {
        self.hooks.iter().filter(|hook| matches!(hook.status, TrustStatus::Untrusted)).map(|hook| &hook.hook)
    }

    fn add_placeholder(&mut self, placeholder: Hook) {
        self.hooks.push(CheckedHook::new(Arc::new(placeholder), TrustStatus::Trusted));
    }
}

/// Returns one element for each of `files`. A file that none of `projects` covers is trusted.
pub fn check_files<'a>(
    files: &'a [ConfigFile],
    skipped_files: &[ConfigFile],
    projects: &[ProjectTrust],
    paths: &Paths,
) -> Vec<CheckedFile<'a>> {
    let mut checked_files = Vec::new();
    for file in files {
        let are_settings_trusted = has_trusted_settings(file, projects, paths);
        checked_files.push(CheckedFile { file, hooks: Vec::new(), are_settings_trusted, notices: Vec::new() });
    }
    let applied_files = checked_files.iter().filter(|checked_file| checked_file.are_settings_trusted);
    let settings = ScopedSettings::from_files(applied_files.map(|checked_file| checked_file.file));
    for project in projects {
        let mut checker = ProjectChecker {
            project,
            all_projects: projects,
            paths,
            hasher: TrustHasher::new(paths, &settings),
            trusted_hashes: project.collect_content_hashes(),
            state: ProjectState::default(),
        };
        let skipped_files = skipped_files.iter().filter(|file| project.covers_file(file, paths));
        checker.state.skipped_files = skipped_files.map(|file| checker.hasher.get_stored_path(file)).collect();
        checker.state.skipped_files.extend(project.list_main_worktree_files());
        checker.check_project(
            checked_files.iter_mut().filter(|checked| project.covers_file(checked.file, paths)).collect(),
        );
    }
    let shared_paths = Arc::new(paths.clone());
    for CheckedFile { file, hooks, .. } in &mut checked_files {
        if projects.iter().any(|project| project.covers_file(file, paths)) {
            continue;
        }
        let is_named_by_host = file.source.trust_requirement == TrustRequirement::Nothing && !file.source.is_managed();
        for hook in file.active_config.hooks.iter().chain(&file.removed_guards) {
            if is_named_by_host {
                hooks.push(CheckedHook::new(hook.clone(), TrustStatus::Trusted));
            } else {
                hooks.push(defer_analysis(hook, shared_paths.clone(), settings.merge_env(hook)));
            }
        }
    }
    checked_files
}

fn has_trusted_settings(file: &ConfigFile, projects: &[ProjectTrust], paths: &Paths) -> bool {
    let Some(project) = projects.iter().find(|project| project.covers_file(file, paths)) else { return true };
    let entry = TrustHasher::new(paths, &ScopedSettings::default()).create_settings_entry(file);
    entry.and_then(|entry| entry.content_hash).is_none_or(|hash| project.collect_content_hashes().contains(&*hash))
}

/// For a hook that needs no trust. Its working directory is determined at its first run.
fn defer_analysis(hook: &Arc<Hook>, paths: Arc<Paths>, env: Vec<(String, String)>) -> CheckedHook {
    let LocatedHook { hook, watched_files } = locate_hook(hook, &paths, &env);
    let source_hook = hook.clone();
    let analyze = move || needs_script_base(&source_hook.find_code_dependencies(&paths, &env));
    let hook = with_working_directory(&hook, WorkingDirectory::Deferred(Arc::new(LazyLock::new(Box::new(analyze)))));
    CheckedHook { hook, status: TrustStatus::Trusted, scripts: watched_files }
}

struct ProjectChecker<'a> {
    project: &'a ProjectTrust,
    /// The code of a user's hook is trusted if any of these has its hash.
    all_projects: &'a [ProjectTrust],
    paths: &'a Paths,
    hasher: TrustHasher<'a>,
    trusted_hashes: HashSet<&'a str>,
    state: ProjectState,
}

impl ProjectChecker<'_> {
    fn check_project(&mut self, mut files: Vec<&mut CheckedFile>) {
        for file in &mut files {
            self.check_file(file);
        }
        files.retain(|checked_file| needs_trusted_definition(checked_file.file));
        for file in &mut files {
            self.add_read_error_placeholders(file);
        }
        self.add_missing_hook_placeholders(&mut files);
        for entry in self.state.list_removed_legacy_entries(self.project.get_latest_entries()) {
            let Some(file) = files.first_mut() else { break };
            let path = self.project.directory.join(&entry.file);
            file.notices.push(format!(
                "The trusted hook {} was removed from {}, and no longer receives tool output; confirm it with \
                 `hook-runner trust`",
                entry.name,
                path.display()
            ));
        }
    }

    fn check_file(&mut self, checked_file: &mut CheckedFile) {
        let file = checked_file.file;
        checked_file.hooks = file.active_config.hooks.iter().map(|hook| self.check_hook(file, hook)).collect();
        if !checked_file.hooks.is_empty() || file.active_config.settings.to_canonical_text().is_some() {
            self.state.nonempty_files.insert(self.hasher.get_stored_path(file));
        }
        if checked_file.list_untrusted_hooks().next().is_none() {
            let removed_guards = file.removed_guards.iter().map(|guard| self.check_hook(file, guard));
            checked_file.hooks.extend(removed_guards.filter(|guard| !matches!(guard.status, TrustStatus::Untrusted)));
        }
        if !self.project.has_approval() {
            return;
        }
        for hook in checked_file.list_untrusted_hooks() {
            self.state.untrusted_hooks.push(UntrustedHook {
                file: self.hasher.get_stored_path(file),
                name: hook.definition.name.clone(),
                is_guard_or_filter: self.is_guard_or_filter(hook),
            });
        }
    }

    fn check_hook(&mut self, file: &ConfigFile, hook: &Arc<Hook>) -> CheckedHook {
        let is_project_hook = needs_trusted_definition(file);
        // No script of a project that was never trusted is read for the project's own hooks.
        if is_project_hook && (!self.project.has_approval() || hook.definition.is_placeholder()) {
            return CheckedHook::new(hook.clone(), TrustStatus::Untrusted);
        }
        let hashed_hook = self.hasher.hash_hook(file, hook);
        let hook = &hashed_hook.hook;
        let status = match hashed_hook.content_hash {
            hash if !is_project_hook => self.check_user_code(file, hook, hash.as_deref()),
            Some(hash) if self.trusted_hashes.contains(&*hash) => {
                self.state.present_hashes.insert(hash);
                TrustStatus::Trusted
            }
            _ => TrustStatus::Untrusted,
        };
        let hook = if needs_script_base(&hashed_hook.dependencies) {
            with_working_directory(hook, WorkingDirectory::ScriptBase)
        } else {
            hook.clone()
        };
        CheckedHook { hook, status, scripts: hashed_hook.watched_files }
    }

    /// `content_hash` is `None` if `hook` runs no project code, which includes a deleted script.
    fn check_user_code(&self, file: &ConfigFile, hook: &Hook, content_hash: Option<&str>) -> TrustStatus {
        let mut entries = self.all_projects.iter().flat_map(ProjectTrust::list_versions).flatten();
        if content_hash.is_some() && entries.any(|entry| entry.content_hash.as_deref() == content_hash) {
            return TrustStatus::Trusted;
        }
        let definition_hash = Some(self.hasher.compute_definition_hash(file, hook));
        let mut latest_entries = self.all_projects.iter().flat_map(ProjectTrust::get_latest_entries);
        let cause = if latest_entries.any(|entry| entry.user_filter_hash == definition_hash) {
            Some(CHANGED_CAUSE)
        } else if content_hash.is_none() {
            return TrustStatus::Trusted;
        } else {
            self.is_guard_or_filter(hook).then_some(UNTRUSTED_CODE_CAUSE)
        };
        TrustStatus::UntrustedCode { placeholder: cause.map(|cause| Arc::new(create_placeholder(hook, cause.into()))) }
    }

    fn is_guard_or_filter(&self, hook: &Hook) -> bool {
        hook.definition.is_guard() || hook.is_declared_filter(self.paths)
    }

    /// If the list cannot be read, any hook of the file may have been trusted.
    fn add_read_error_placeholders(&self, checked_file: &mut CheckedFile) {
        let Some(error) = self.project.get_read_error() else { return };
        let (guards, other_hooks): (Vec<_>, Vec<_>) =
            checked_file.list_untrusted_hooks().cloned().partition(|hook| hook.definition.is_guard());
        if !guards.is_empty() {
            let name = self.hasher.get_stored_path(checked_file.file);
            let definition =
                HookDefinition::new_placeholder(name, error.to_string(), checked_file.file.source.origin.clone());
            checked_file
                .add_placeholder(Hook { definition, protocol: get_default_dialect().create_default_protocol() });
        }
        for filter in other_hooks.iter().filter(|hook| self.is_guard_or_filter(hook)) {
            checked_file.add_placeholder(create_placeholder(filter, error.to_string()));
        }
    }

    fn add_missing_hook_placeholders(&self, files: &mut [&mut CheckedFile]) {
        let versions: Vec<_> = self.project.list_versions().collect();
        for entry in self.state.list_missing_entries(&versions) {
            let path = self.project.directory.join(&entry.file);
            // Discovery omits a file that has become a link to another config.
            let index = files.iter().position(|checked_file| checked_file.file.source.path == path).unwrap_or(0);
            let (Some(checked_file), Some(guard)) = (files.get_mut(index), &entry.guard) else { continue };
            let cause = format_missing_hook_cause(checked_file);
            let origin = Origin { file: Some(path.into()), ..checked_file.file.source.origin.clone() };
            let mut placeholder = guard.create_placeholder(entry.name.clone(), cause, origin);
            // Format 1 did not store whether a hook is a filter.
            if entry.may_be_unknown_filter() {
                let mut edited_hooks = self.state.untrusted_hooks.iter().filter(|hook| hook.has_name_of(entry));
                placeholder.definition.replaces_output = edited_hooks.any(|hook| hook.is_guard_or_filter);
            }
            checked_file.add_placeholder(placeholder);
        }
    }
}

/// `hook` is a guard or a filter. The placeholder applies to the same calls.
fn create_placeholder(hook: &Hook, cause: String) -> Hook {
    let mut placeholder = hook.clone();
    let definition = &mut placeholder.definition;
    definition.action = Action::Placeholder(cause);
    definition.replaces_output = !definition.is_guard();
    if definition.is_guard() && definition.origin.scope != Scope::Managed {
        definition.on_failure = None;
    }
    placeholder
}

/// A config error takes precedence, since `trust` rejects an invalid file.
fn format_missing_hook_cause(checked_file: &CheckedFile) -> String {
    let diagnostics = &checked_file.file.active_config.diagnostics;
    if let Some(error) = diagnostics.items.iter().find(|diagnostic| diagnostic.is_error()) {
        return format!("its config is invalid ({})", error.format_line());
    }
    let may_be_edited = checked_file.list_untrusted_hooks().next().is_some();
    if may_be_edited { CHANGED_CAUSE.to_owned() } else { REMOVED_CAUSE.to_owned() }
}

fn needs_script_base(dependencies: &CodeDependencies) -> bool {
    dependencies.uses_relative_script || dependencies.searches_working_directory || dependencies.is_incomplete
}

fn with_working_directory(hook: &Hook, working_directory: WorkingDirectory) -> Arc<Hook> {
    let mut hook = hook.clone();
    hook.definition.origin.working_directory = working_directory;
    Arc::new(hook)
}
