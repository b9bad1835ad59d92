//! The variables and the inherited environment of a Claude Code command.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::{HookContext, HookDefinition, Paths, VariableKind, VariableSource, VariableSpec};
use crate::system::environment::Environment;
use crate::system::hash::compute_sha256;
use crate::system::private_fs::create_directory;

/// The number of hexadecimal digits that distinguish plugins with the same directory name.
const PLUGIN_HASH_LENGTH: usize = 8;

pub const VARIABLES: &[VariableSpec] = &[
    VariableSpec::new_text("CLAUDECODE", |_| Some("1".into())),
    VariableSpec::new_text("CLAUDE_CODE_SESSION_ID", |context| Some((*context.call.session_id).into())),
    VariableSpec {
        name: "CLAUDE_PROJECT_DIR",
        source: VariableSource::ConfigDirectory(|definition, paths| {
            Some(paths.get_project_directory(&definition.origin))
        }),
    },
    VariableSpec { name: "CLAUDE_PLUGIN_ROOT", source: VariableSource::ConfigDirectory(get_plugin_root) },
    VariableSpec {
        name: "CLAUDE_PLUGIN_DATA",
        source: VariableSource::Call(VariableKind::Directory, |context| {
            Some(get_plugin_data_directory(context)?.to_string_lossy().into_owned().into())
        }),
    },
    VariableSpec {
        name: "CLAUDE_ENV_FILE",
        source: VariableSource::Call(VariableKind::File, |context| {
            context.call.fields.get_string("envFile").map(Cow::from)
        }),
    },
];

/// Removes the host's OpenTelemetry variables, and creates the plugin's data directory.
pub fn prepare_environment(context: &HookContext, env: &mut Arc<Environment>) {
    let telemetry_names: Vec<String> =
        env.iter().map(|(name, _)| name).filter(|name| name.starts_with("OTEL_")).map(String::from).collect();
    for name in &telemetry_names {
        env.remove_variable(name);
    }
    if let Some(directory) = get_plugin_data_directory(context) {
        // If this fails, a hook that needs the directory reports its own error.
        let _ = create_directory(&directory);
    }
}

/// The file system root has no name for a data directory, so it does not count as a plugin.
fn get_plugin_root<'a>(definition: &'a HookDefinition, _paths: &'a Paths) -> Option<&'a Path> {
    definition.origin.plugin_root.as_deref().filter(|root| root.file_name().is_some())
}

fn get_plugin_data_directory(context: &HookContext) -> Option<PathBuf> {
    let root = context.definition.origin.plugin_root.as_deref()?;
    let hash = compute_sha256(root.as_os_str().as_encoded_bytes());
    let name = format!("{}-{}", root.file_name()?.to_string_lossy(), &hash[..PLUGIN_HASH_LENGTH]);
    Some(context.settings.paths.state_directory.join("plugins").join(name))
}
