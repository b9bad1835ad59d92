//! The environment variables that decide which code a program loads.

use super::discovery::Discovery;
use crate::shell::{Scope, SimpleCommand, Value};

/// The number of directories that are read from one value of a variable such as `PATH`.
const MAX_SEARCH_DIRECTORIES: usize = 64;

impl Discovery<'_> {
    /// Returns the values that the text assigns to `name`, or else the value in the command's environment.
    pub(super) fn list_variable_values(&self, name: &str, scope: &Scope) -> Vec<Value> {
        match scope.get_values(name) {
            [] => (self.context.get_variable)(name).map(Value::new).into_iter().collect(),
            values => values.to_vec(),
        }
    }

    /// Returns the known directories in a variable such as `PATH`.
    pub(super) fn list_variable_directories(&self, name: &str, command: &SimpleCommand) -> Vec<Value> {
        let mut directories = Vec::new();
        for value in self.list_variable_values(name, command.scope) {
            let paths = std::env::split_paths(&value.text).take(MAX_SEARCH_DIRECTORIES);
            directories.extend(paths.filter_map(|path| value.derive_path(&path).resolve_path(command.cwd)));
        }
        directories
    }

    /// Adds the script in `BASH_ENV`, which bash sources before any other command.
    pub(super) fn add_bash_startup_script(&mut self, scope: &Scope, cwd: &Value) {
        for path in self.list_variable_values("BASH_ENV", scope) {
            if let Some(script) = path.resolve_path(cwd) {
                let scope = scope.create_child(&script, &[], cwd);
                self.add_indirect_words(vec![Value::new("."), script], scope);
            }
        }
    }
}
