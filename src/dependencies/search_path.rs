//! Resolves modules that an interpreter looks up in a list of directories, such as `sys.path` or `@INC`.
//!
//! Any file can extend the list, so each module is resolved against each directory, whichever is found first.

use super::discovery::Discovery;
use super::language::SourceLanguage;
use crate::shell::Value;

const MAX_SEARCH_DIRECTORIES: usize = 64;

impl Discovery<'_> {
    pub(super) fn add_search_directory(&mut self, language: SourceLanguage, directory: &Value) {
        let search_path = self.search_paths.entry(language).or_default();
        if !directory.is_known() || search_path.directories.contains(directory) {
            return;
        }
        if search_path.directories.len() == MAX_SEARCH_DIRECTORIES {
            self.result.is_incomplete = true;
            return;
        }
        search_path.directories.push(directory.clone());
        for module in search_path.modules.clone() {
            self.resolve_module(language, &module, directory);
        }
    }

    pub(super) fn add_searched_module(&mut self, language: SourceLanguage, module: &str) {
        let search_path = self.search_paths.entry(language).or_default();
        if search_path.modules.insert(module.to_owned()) {
            for directory in search_path.directories.clone() {
                self.resolve_module(language, module, &directory);
            }
        }
    }

    fn resolve_module(&mut self, language: SourceLanguage, module: &str, directory: &Value) {
        let path = directory.as_path().join(module);
        let exists = match language {
            SourceLanguage::Python => self.add_python_module(directory.as_path(), module),
            SourceLanguage::JavaScript => self.add_javascript_path(&path).is_some(),
            SourceLanguage::Lua => {
                self.add_module(&path.with_added_extension("lua"), language)
                    || self.add_module(&path.join("init.lua"), language)
            }
            _ => self.add_module(&path, language),
        };
        self.result.searches_working_directory |= directory.depends_on_cwd;
        self.result.uses_relative_script |= exists && directory.depends_on_cwd;
    }
}
