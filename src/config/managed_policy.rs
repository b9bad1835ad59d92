//! Policy files, whose hooks fail closed and are not affected by any other config.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::source::{ConfigSource, TrustRequirement};
use crate::dialect::{ParsedConfig, get_default_dialect};
use crate::model::{Hook, HookDefinition, OnFailure, Origin, Paths, Scope};

const SYSTEM_FILE_NAMES: &[&str] = &["policy.json", "policy.toml", "policy.yaml", "policy.yml"];

/// No environment variable affects the result, since the user whom the policy restricts can set any.
pub fn get_system_policy_directory() -> PathBuf {
    PathBuf::from(match std::env::consts::OS {
        "windows" => r"C:\Program Files\hook-runner",
        "macos" => "/Library/Application Support/hook-runner",
        _ => "/etc/hook-runner",
    })
}

pub fn list_policy_sources(
    system_directory: Option<&Path>,
    policy_files: impl Iterator<Item = PathBuf>,
) -> Vec<ConfigSource> {
    let mut sources = Vec::new();
    for path in SYSTEM_FILE_NAMES.iter().filter_map(|name| Some(system_directory?.join(name))) {
        sources.push(ConfigSource {
            is_required: false,
            trust_requirement: TrustRequirement::ProjectCode,
            ..ConfigSource::new(path, Scope::Managed)
        });
    }
    for path in policy_files {
        sources.retain(|source| source.path != path);
        sources.push(ConfigSource::new(path, Scope::Managed));
    }
    sources
}

/// Makes the hooks of `config` fail closed by default. If it has an error, every tool call is denied.
pub fn apply_policy_defaults(config: &mut ParsedConfig, origin: &Origin, paths: &Paths) {
    if let Some(error) = config.diagnostics.items.iter().find(|diagnostic| diagnostic.is_error()) {
        let name = config.diagnostics.document.get_label();
        let cause = format!("the policy file is invalid ({})", error.format_line());
        let definition = HookDefinition::new_placeholder(name, cause, origin.clone());
        config.hooks.push(Arc::new(Hook { definition, protocol: get_default_dialect().create_default_protocol() }));
    }
    for hook in &mut config.hooks {
        let hook = Arc::make_mut(hook);
        hook.definition.on_failure.get_or_insert(OnFailure::Deny);
        hook.definition.origin.script_base = origin.file.as_deref().and_then(Path::parent).map(Into::into);
        // A script beside the policy file takes precedence, so that a project cannot substitute its own.
        let dependencies = hook.find_code_dependencies(paths, &config.settings.env);
        if !dependencies.uses_relative_script || !dependencies.entry_scripts.iter().any(|script| script.is_file()) {
            hook.definition.origin.script_base = None;
        }
    }
}
