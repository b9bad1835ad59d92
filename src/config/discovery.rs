//! Lists the config files of a runner, in load order.

use std::collections::HashSet;
use std::path::PathBuf;

use super::managed_policy::list_policy_sources;
use super::source::{ConfigSource, TrustRequirement};
use crate::dialect::{ConfigLocation, DIALECTS, Dialect, DiscoveryContext};
use crate::model::{Paths, Scope};
use crate::system::environment::Environment;
use crate::system::path::{resolve_links, resolve_path};

/// The options of `HookRunner.load` that decide which hooks are loaded.
#[derive(Clone, Default)]
pub struct DiscoveryOptions {
    /// The ids of the opt-in dialects to read.
    pub enabled_dialects: Vec<&'static str>,
    /// The ids of the opt-in dialects that the host set to false. Skipping their guards causes no notice.
    pub declined_dialects: Vec<&'static str>,
    pub plugins: Vec<PathBuf>,
    pub policy_files: Vec<PathBuf>,
    pub system_policy_directory: Option<PathBuf>,
    /// Project hooks run without an entry in the trust list.
    pub trusts_project: bool,
}

#[derive(Default)]
pub struct DiscoveredSources {
    pub enabled: Vec<ConfigSource>,
    /// The files of the opt-in dialects that are not enabled.
    pub skipped: Vec<ConfigSource>,
}

pub fn discover_sources(options: &DiscoveryOptions, paths: &Paths, env: &Environment) -> DiscoveredSources {
    let mut sources = DiscoveredSources::default();
    for project in &paths.project_directories {
        for &dialect in DIALECTS {
            let is_enabled =
                dialect.get_opt_in_name().is_none() || options.enabled_dialects.contains(&dialect.get_id());
            for location in dialect.list_config_locations(&DiscoveryContext { paths, env, project }) {
                let mut source = create_source(location, dialect);
                if source.origin.scope == Scope::Project && *project != paths.project {
                    source.origin.parent_project = Some(project.clone());
                }
                if is_enabled { &mut sources.enabled } else { &mut sources.skipped }.push(source);
            }
        }
    }
    for plugin in &options.plugins {
        let root = resolve_path(&paths.project, plugin);
        for &dialect in DIALECTS {
            for location in dialect.list_plugin_locations(&root) {
                let mut source = create_source(location, dialect);
                source.origin.plugin_root = Some(root.as_path().into());
                sources.enabled.push(source);
            }
        }
    }
    remove_duplicate_sources(&mut sources.enabled);
    remove_duplicate_sources(&mut sources.skipped);
    let policy_files = options.policy_files.iter().map(|path| resolve_path(&paths.project, path));
    sources.enabled.splice(..0, list_policy_sources(options.system_policy_directory.as_deref(), policy_files));
    sources
}

fn create_source(location: ConfigLocation, dialect: &'static dyn Dialect) -> ConfigSource {
    ConfigSource {
        dialect: (!location.is_mixed).then_some(dialect),
        is_required: location.is_required,
        trust_requirement: match location.scope {
            Scope::Project => TrustRequirement::DefinitionAndCode,
            Scope::User => TrustRequirement::ProjectCode,
            _ => TrustRequirement::Nothing,
        },
        ..ConfigSource::new(location.path, location.scope)
    }
}

/// If the project is the home directory, a file is listed twice. It counts as the user's, which comes first.
/// A file that two projects link to stays in both, since its relative script paths differ.
fn remove_duplicate_sources(sources: &mut Vec<ConfigSource>) {
    let mut user_files = HashSet::new();
    let mut other_files = HashSet::new();
    sources.retain(|source| {
        let real_path = resolve_links(&source.path);
        if source.origin.scope == Scope::User {
            return user_files.insert(real_path);
        }
        !user_files.contains(&real_path) && other_files.insert((real_path, source.origin.parent_project.clone()))
    });
}
