//! All configs of one runner.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::discovery::{DiscoveryOptions, discover_sources};
use super::file::{ConfigFile, ReloadMode};
use super::resolver::{ResolvedHooks, Resolver};
use super::source::ConfigSource;
use super::trust::{ProjectTrust, check_files, migrate_trust_list};
use super::watcher::PathWatcher;
use crate::dialect::{ParseContext, ParsedConfig, parse_config_text};
use crate::model::{Hook, Origin, Paths};
use crate::syntax::Diagnostic;
use crate::system::environment::Environment;

/// Where a runner's hooks come from.
pub enum ConfigOrigin {
    /// The constructor's config, as JSON.
    Inline(String),
    /// The path given to `fromFile`.
    File(PathBuf),
    /// The policy, user and project files, for `load`.
    Discovery,
}

struct Discovery {
    options: DiscoveryOptions,
    /// The environment when the runner was created, so that the set of files does not move with `process.env`.
    env: Arc<Environment>,
}

#[derive(Default)]
pub struct ConfigStore {
    pub files: Vec<ConfigFile>,
    /// The files of the opt-in dialects that are not enabled. Their hooks never run.
    skipped_files: Vec<ConfigFile>,
    /// The configs from the constructor and from `register`, by registration id.
    inline_configs: IndexMap<u32, ParsedConfig>,
    last_registration_id: u32,
    discovery: Option<Discovery>,
    /// One for each of `Paths::project_directories`, or none if no hook needs trust.
    pub projects: Vec<ProjectTrust>,
    watcher: PathWatcher,
}

impl ConfigStore {
    /// `options` applies only to `ConfigOrigin::Discovery`.
    pub fn open(origin: ConfigOrigin, options: DiscoveryOptions, paths: &Paths, env: &Arc<Environment>) -> Self {
        let mut store = ConfigStore::default();
        match origin {
            ConfigOrigin::Inline(json) => {
                store.add_inline_config(parse_inline_config(json, paths, env));
            }
            ConfigOrigin::File(path) => store.files.push(ConfigFile::new(ConfigSource::from_host_path(path))),
            ConfigOrigin::Discovery => {
                if !options.trusts_project {
                    store.projects = ProjectTrust::read_all(paths);
                    migrate_shared_lists(&store.projects, paths, env);
                }
                store.discovery = Some(Discovery { options, env: env.clone() });
            }
        }
        store.reload(paths, env, ReloadMode::Forced);
        store
    }

    /// Returns the registration id.
    pub fn add_inline_config(&mut self, config: ParsedConfig) -> u32 {
        self.last_registration_id += 1;
        self.inline_configs.insert(self.last_registration_id, config);
        self.last_registration_id
    }

    /// Returns whether the config was present.
    pub fn remove_inline_config(&mut self, registration_id: u32) -> bool {
        self.inline_configs.shift_remove(&registration_id).is_some()
    }

    /// Costs one `stat` call for each file that exists, and one for each directory in which a file is absent.
    pub fn is_stale(&mut self) -> bool {
        self.files.iter().any(ConfigFile::is_recheck_due) || self.watcher.has_changed()
    }

    pub fn reload(&mut self, paths: &Paths, env: &Environment, mode: ReloadMode) {
        if let Some(discovery) = &self.discovery {
            let sources = discover_sources(&discovery.options, paths, &discovery.env);
            replace_sources(&mut self.files, sources.enabled);
            replace_sources(&mut self.skipped_files, sources.skipped);
        }
        self.watcher = PathWatcher::default();
        for file in self.files.iter_mut().chain(&mut self.skipped_files) {
            if mode == ReloadMode::Forced || file.is_stale() {
                file.reload(paths, env, mode);
            }
            self.watcher.add_path(file.source.path.clone(), file.fingerprint);
        }
        for project in &mut self.projects {
            project.reload();
            migrate_trust_list(project, self.files.iter().chain(&self.skipped_files), paths);
            for list in project.list_trust_lists() {
                self.watcher.add_path(list.path.clone(), list.fingerprint);
            }
        }
    }

    /// `builtin_hook` comes last in load order.
    pub fn resolve_hooks(&self, paths: &Paths, builtin_hook: Option<Arc<Hook>>) -> ResolvedHooks {
        let mut resolver = Resolver::default();
        for checked_file in check_files(&self.files, &self.skipped_files, &self.projects, paths) {
            resolver.add_file(checked_file);
        }
        for notice in self.skipped_files.iter().filter_map(|file| self.format_skipped_file_notice(file)) {
            resolver.add_notice(notice);
        }
        for config in self.inline_configs.values() {
            resolver.add_inline_config(config);
        }
        if let Some(hook) = builtin_hook {
            resolver.add_hook(hook);
        }
        resolver.finish()
    }

    pub fn list_diagnostics(&self) -> Vec<Diagnostic> {
        let configs = self.files.iter().map(|file| &*file.latest_config).chain(self.inline_configs.values());
        configs.flat_map(|config| config.diagnostics.items.iter().cloned()).collect()
    }

    fn format_skipped_file_notice(&self, file: &ConfigFile) -> Option<String> {
        let id = file.source.dialect?.get_id();
        let mut definitions = file.latest_config.hooks.iter().map(|hook| &hook.definition);
        let has_guard = definitions.any(|definition| definition.is_guard() && !definition.is_placeholder());
        let is_declined = self.discovery.as_ref()?.options.declined_dialects.contains(&id);
        let path = file.source.path.display();
        (has_guard && !is_declined)
            .then(|| format!("Skipped the guards in {path}; load them with `{id}: true` or --{id}"))
    }
}

/// Keeps the state of each file that is still listed.
fn replace_sources(files: &mut Vec<ConfigFile>, sources: Vec<ConfigSource>) {
    let mut previous_files = std::mem::take(files);
    for source in sources {
        let is_same_file =
            |file: &ConfigFile| file.source.path == source.path && file.source.origin.scope == source.origin.scope;
        files.push(match previous_files.iter().position(is_same_file) {
            Some(index) => previous_files.swap_remove(index),
            None => ConfigFile::new(source),
        });
    }
}

/// The main worktree's list must gain its content hashes from that worktree's files, so this loads them.
fn migrate_shared_lists(projects: &[ProjectTrust], paths: &Paths, env: &Arc<Environment>) {
    for list in projects.iter().filter_map(|project| project.shared_list.as_ref()) {
        if list.content.has_first_format() {
            ConfigStore::open(
                ConfigOrigin::Discovery,
                DiscoveryOptions::default(),
                &paths.with_project(&list.project),
                env,
            );
        }
    }
}

pub fn parse_inline_config(json: String, paths: &Paths, env: &Environment) -> ParsedConfig {
    parse_config_text(json, None, ParseContext { paths, env, origin: &Origin::default() })
}
