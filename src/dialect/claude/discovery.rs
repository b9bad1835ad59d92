//! The locations of Claude Code's settings files and of a plugin's hook files.

use std::path::{Path, PathBuf};

use crate::dialect::api::{ConfigLocation, DiscoveryContext};
use crate::model::Scope;
use crate::syntax::{FileFormat, Node, read_config_text};

pub fn list_settings_files(context: &DiscoveryContext) -> Vec<ConfigLocation> {
    let user_file =
        get_user_directory(context).map(|directory| ConfigLocation::new(&directory, "settings.json", Scope::User));
    let project_files = [".claude/settings.json", ".claude/settings.local.json"]
        .map(|relative_path| ConfigLocation::new(context.project, relative_path, Scope::Project));
    user_file.into_iter().chain(project_files).collect()
}

/// Returns the default hook file, the manifest, and the files that the manifest lists under `hooks`.
pub fn list_plugin_files(root: &Path) -> Vec<ConfigLocation> {
    let create_location = |relative_path: &str| ConfigLocation::new(root, relative_path, Scope::Plugin);
    // Requiring the default file makes a missing plugin directory an error.
    let default_file = ConfigLocation { is_required: !root.is_dir(), ..create_location("hooks/hooks.json") };
    let manifest_file = create_location(".claude-plugin/plugin.json");
    let manifest = read_manifest(&manifest_file.path);
    let mut locations = vec![default_file, manifest_file];
    if let Some(hooks) = manifest.as_ref().and_then(|manifest| manifest.get_member("hooks")) {
        for relative_path in hooks.get_elements().iter().filter_map(Node::as_str) {
            locations.push(ConfigLocation { is_required: true, ..create_location(relative_path) });
        }
    }
    locations
}

fn get_user_directory(context: &DiscoveryContext) -> Option<PathBuf> {
    if !context.paths.has_explicit_home
        && let Some(directory) = context.env.get_absolute_path("CLAUDE_CONFIG_DIR")
    {
        return Some(directory);
    }
    Some(context.paths.home.as_ref()?.join(".claude"))
}

/// Ignores errors, which are reported when the manifest is loaded as a config.
fn read_manifest(path: &Path) -> Option<Node> {
    let text = read_config_text(path).ok()?;
    FileFormat::Json.parse_text(&text).ok()
}
