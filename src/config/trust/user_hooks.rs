//! Selects the project of a user's hook, whose script may be in a parent of the runner's working directory.

use std::sync::Arc;

use super::script::WatchedFile;
use crate::dependencies::CodeDependencies;
use crate::model::{Hook, Paths, Scope};

pub struct LocatedHook {
    pub hook: Arc<Hook>,
    /// If one of these changes, another project may be selected.
    pub watched_files: Vec<WatchedFile>,
}

/// If a user's `hook` misses a script in `paths.project`, assigns it to the nearest parent project that has it.
/// `env` is the `env` setting that applies to the hook.
pub fn locate_hook(hook: &Arc<Hook>, paths: &Paths, env: &[(String, String)]) -> LocatedHook {
    let mut located_hook = LocatedHook { hook: hook.clone(), watched_files: Vec::new() };
    let parent_projects = &paths.project_directories[..paths.project_directories.len() - 1];
    if hook.definition.origin.scope != Scope::User || parent_projects.is_empty() || paths.is_project_home() {
        return located_hook;
    }
    let dependencies = hook.find_code_dependencies(paths, env);
    let script_count = count_existing_scripts(&dependencies);
    // `make` without a makefile has no entry script.
    let lacks_default_script = dependencies.entry_scripts.is_empty() && dependencies.uses_relative_script;
    if script_count == dependencies.entry_scripts.len() && !lacks_default_script {
        return located_hook;
    }
    located_hook.watched_files.extend(dependencies.files.iter().map(|path| WatchedFile::new(path)));
    for project in parent_projects.iter().rev() {
        let mut candidate = Hook::clone(hook);
        candidate.definition.origin.parent_project = Some(project.clone());
        let dependencies = candidate.find_code_dependencies(paths, env);
        located_hook.watched_files.extend(dependencies.entry_scripts.iter().map(|path| WatchedFile::new(path)));
        if count_existing_scripts(&dependencies) > script_count {
            located_hook.hook = Arc::new(candidate);
            break;
        }
    }
    located_hook
}

fn count_existing_scripts(dependencies: &CodeDependencies) -> usize {
    dependencies.entry_scripts.iter().filter(|path| path.is_file()).count()
}
