//! A runner's options, as lib/runner.js passes them.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::builtin::BuiltinOptions;
use crate::config::{ConfigOrigin, DiscoveryOptions, get_system_policy_directory};
use crate::dialect::{DIALECTS, find_dialect};
use crate::json::{JsonWriter, RawObject};
use crate::model::{OnFailure, PathOptions, Paths, ToolMap};
use crate::system::environment::Environment;

#[derive(Debug, thiserror::Error)]
pub enum OptionsError {
    #[error("option `{key}`: {problem}")]
    InvalidValue { key: String, problem: String },
    #[error("options.handlers has the unknown key `{key}`; expected one of {}", list_host_handler_types().join(", "))]
    UnknownHandlerType { key: String },
    #[error("option `{key}` applies only to `HookRunner.load`")]
    LoadOnlyOption { key: &'static str },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Options {
    /// Must be absolute.
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    pub state_dir: Option<PathBuf>,
    pub session_id: Option<String>,
    pub on_failure: OnFailure,
    pub warm: Option<bool>,
    pub builtins: BuiltinOptions,
    pub tools: ToolMap,
    pub trust_project: bool,
    pub plugins: Vec<PathBuf>,
    pub policy_files: Vec<PathBuf>,
    /// Whether the host has a function for each handler type.
    pub handlers: IndexMap<String, bool>,
    /// The ids of the opt-in dialects to load. In JSON, each id is a boolean option of its own.
    #[serde(skip)]
    pub enabled_dialects: Vec<&'static str>,
    /// The ids of the opt-in dialects whose option is false.
    #[serde(skip)]
    pub declined_dialects: Vec<&'static str>,
    /// Set by the CLI, where inspecting hooks must not send the events that other processes spooled.
    #[serde(skip)]
    pub skips_spool_backlog: bool,
}

impl Options {
    pub fn parse(json: &str, origin: &ConfigOrigin) -> Result<Self, OptionsError> {
        let mut enabled_dialects = Vec::new();
        let mut declined_dialects = Vec::new();
        let mut other_options = JsonWriter::new();
        for (key, raw) in RawObject::parse(json).unwrap_or_default().iter() {
            let Some(dialect) = find_dialect(key).filter(|dialect| dialect.get_opt_in_name().is_some()) else {
                other_options.write_raw(key, raw);
                continue;
            };
            if serde_json::from_str(raw).map_err(|error| create_value_error(key.to_owned(), &error))? {
                enabled_dialects.push(dialect.get_id());
            } else {
                declined_dialects.push(dialect.get_id());
            }
        }
        let other_options = other_options.finish();
        let options: Options =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&other_options))
                .map_err(|error| create_value_error(error.path().to_string(), error.inner()))?;

        let handler_types = list_host_handler_types();
        if let Some(key) = options.handlers.keys().find(|key| !handler_types.contains(&key.as_str())) {
            return Err(OptionsError::UnknownHandlerType { key: key.clone() });
        }
        let options = Options { enabled_dialects, declined_dialects, ..options };
        match options.find_load_only_key() {
            Some(key) if !matches!(origin, ConfigOrigin::Discovery) => Err(OptionsError::LoadOnlyOption { key }),
            _ => Ok(options),
        }
    }

    /// Returns the key of an option that affects discovery and does not have its default value.
    fn find_load_only_key(&self) -> Option<&'static str> {
        let keys = [
            self.enabled_dialects.first().copied(),
            (!self.plugins.is_empty()).then_some("plugins"),
            (!self.policy_files.is_empty()).then_some("policyFiles"),
            self.trust_project.then_some("trustProject"),
        ];
        keys.into_iter().flatten().next()
    }

    pub fn resolve_paths(&self, env: &Environment) -> Paths {
        let options =
            PathOptions { cwd: &self.cwd, home: self.home.as_deref(), state_directory: self.state_dir.as_deref() };
        Paths::new(&options, env)
    }

    pub fn to_discovery_options(&self) -> DiscoveryOptions {
        DiscoveryOptions {
            enabled_dialects: self.enabled_dialects.clone(),
            declined_dialects: self.declined_dialects.clone(),
            plugins: self.plugins.clone(),
            policy_files: self.policy_files.clone(),
            system_policy_directory: Some(get_system_policy_directory()),
            trusts_project: self.trust_project,
        }
    }
}

fn list_host_handler_types() -> Vec<&'static str> {
    DIALECTS.iter().flat_map(|dialect| dialect.list_host_handler_types()).copied().collect()
}

/// Omits the line and column, which refer to JSON that the caller never saw.
fn create_value_error(key: String, error: &serde_json::Error) -> OptionsError {
    let message = error.to_string();
    let problem = message.split(" at line ").next().unwrap_or_default().to_owned();
    OptionsError::InvalidValue { key, problem }
}
