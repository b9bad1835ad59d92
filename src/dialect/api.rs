//! The load-time interface of a dialect. `model::Protocol` is the run-time interface.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::common::rule_matcher::create_rule_matcher;
use super::parser::{ConfigParser, EntryNode};
use crate::model::{Matcher, Paths, Protocol, Scope};
use crate::syntax::{FileFormat, Node};
use crate::system::environment::Environment;

pub trait Dialect: Sync {
    /// Equals `Protocol::get_dialect_id` of the dialect's hooks. The trust list stores it.
    fn get_id(&self) -> &'static str;

    /// If this is set, `load` reads the dialect's files only on request. The id is then the name of the `load` option
    /// and of the CLI flag, and the returned text is the product name in the flag's help.
    fn get_opt_in_name(&self) -> Option<&'static str> {
        None
    }

    /// Returns the user and project files, in load order.
    fn list_config_locations(&self, _context: &DiscoveryContext) -> Vec<ConfigLocation> {
        Vec::new()
    }

    /// Returns the config files of the plugin in the directory `root`.
    fn list_plugin_locations(&self, _root: &Path) -> Vec<ConfigLocation> {
        Vec::new()
    }

    /// Decides whether a file of unknown dialect is this one's. The first dialect in the registry to claim it wins.
    fn claims_file(&self, _format: FileFormat, _root: &Node) -> bool {
        false
    }

    /// Adds the hooks in the object `root` to `parser`.
    fn parse_config(&self, parser: &mut ConfigParser, root: &Node);

    /// Parses an entry of a file that mixes dialects, if it has this dialect's shape. Returns whether it did.
    fn parse_mixed_entry(&self, _parser: &mut ConfigParser, _entry: &EntryNode) -> bool {
        false
    }

    /// Returns a protocol without dialect-specific fields, for a placeholder or a built-in hook.
    fn create_default_protocol(&self) -> Arc<dyn Protocol>;

    /// Rebuilds a matcher from the source text that the trust list stores.
    fn restore_matcher(&self, source: &str) -> Matcher {
        create_rule_matcher(source).unwrap_or_else(|| Matcher::from_globs(source))
    }

    /// Returns the keys that the `handlers` option accepts for this dialect.
    fn list_host_handler_types(&self) -> &'static [&'static str] {
        &[]
    }

    /// Returns a regex for the variable names that the dialect sets, or that users wrongly expect it to set.
    fn get_variable_name_pattern(&self) -> Option<&'static str> {
        None
    }

    /// Adds the dialect's config shapes to schema.json.
    #[cfg(test)]
    fn extend_schema(&self, schema: &mut super::common::schema_builder::SchemaBuilder);
}

pub struct DiscoveryContext<'a> {
    pub paths: &'a Paths,
    pub env: &'a Environment,
    /// One of `Paths::project_directories`.
    pub project: &'a Path,
}

impl DiscoveryContext<'_> {
    /// Returns a user file, if there is a home directory, and a project file. Their dialect is detected.
    pub fn list_mixed_locations(&self, user_path: &str, project_path: &str) -> Vec<ConfigLocation> {
        let user_file = self.paths.home.as_deref().map(|home| ConfigLocation::new_mixed(home, user_path, Scope::User));
        user_file.into_iter().chain([ConfigLocation::new_mixed(self.project, project_path, Scope::Project)]).collect()
    }
}

/// A file in which a dialect looks for hooks.
pub struct ConfigLocation {
    pub path: PathBuf,
    pub scope: Scope,
    /// If true, the dialect is detected from the content instead of being the one that listed the file.
    pub is_mixed: bool,
    /// If true, a missing file is an error.
    pub is_required: bool,
}

impl ConfigLocation {
    /// Returns an optional file of the listing dialect.
    pub fn new(directory: &Path, relative_path: &str, scope: Scope) -> Self {
        let path = crate::system::path::resolve_path(directory, relative_path);
        ConfigLocation { path, scope, is_mixed: false, is_required: false }
    }

    /// Returns an optional file whose dialect is detected from its content.
    pub fn new_mixed(directory: &Path, relative_path: &str, scope: Scope) -> Self {
        ConfigLocation { is_mixed: true, ..ConfigLocation::new(directory, relative_path, scope) }
    }
}
