//! The part of a runner's options that dialects and the config layer read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::definition::{OnFailure, Origin};
use super::tool_map::ToolMap;
use crate::system::environment::Environment;
use crate::system::path::{resolve_links, resolve_path};
use crate::system::private_fs::get_temporary_directory;
use crate::system::repository::list_directories_from_root;

const STATE_DIRECTORY_NAME: &str = "hook-runner";

pub struct Settings {
    pub paths: Paths,
    pub tool_map: ToolMap,
    pub default_on_failure: OnFailure,
}

pub struct PathOptions<'a> {
    /// Must be absolute. The other paths are resolved against it.
    pub cwd: &'a Path,
    pub home: Option<&'a Path>,
    pub state_directory: Option<&'a Path>,
}

#[derive(Clone)]
pub struct Paths {
    /// The working directory when the runner was created.
    pub project: Arc<Path>,
    /// The directories from the repository root down to `project`, which is the last. Each is a project of its own.
    pub project_directories: Vec<Arc<Path>>,
    /// `None` if neither the environment nor the user database has an absolute path.
    pub home: Option<PathBuf>,
    /// The host passed `home`, which then takes precedence over variables that relocate user config.
    pub has_explicit_home: bool,
    pub state_directory: PathBuf,
}

impl Paths {
    pub fn new(options: &PathOptions, env: &Environment) -> Self {
        let home = options.home.map(|home| resolve_path(options.cwd, home)).or_else(|| find_home(env));
        let state_directory = match options.state_directory {
            Some(directory) => resolve_path(options.cwd, directory),
            None => match find_platform_state_directory(home.as_deref(), env) {
                Some(directory) => directory.join(STATE_DIRECTORY_NAME),
                None => get_temporary_directory(STATE_DIRECTORY_NAME),
            },
        };
        Paths {
            project: options.cwd.into(),
            project_directories: list_project_directories(options.cwd, home.as_deref()),
            home,
            has_explicit_home: options.home.is_some(),
            state_directory,
        }
    }

    /// Returns the paths of a runner that has the same user and whose working directory is `project`.
    #[must_use]
    pub fn with_project(&self, project: &Path) -> Paths {
        let project_directories = list_project_directories(project, self.home.as_deref());
        Paths { project: project.into(), project_directories, ..self.clone() }
    }

    /// Returns the repository root, or `project` outside a repository.
    pub fn get_outermost_project(&self) -> &Path {
        &self.project_directories[0]
    }

    pub fn get_project_directory<'a>(&'a self, origin: &'a Origin) -> &'a Path {
        origin.parent_project.as_deref().unwrap_or(&self.project)
    }

    /// Returns the directory that the relative script paths of a hook from `origin` resolve against.
    pub fn get_script_base<'a>(&'a self, origin: &'a Origin) -> &'a Path {
        origin.script_base.as_deref().unwrap_or_else(|| self.get_project_directory(origin))
    }

    pub fn is_project_home(&self) -> bool {
        is_home(&self.project, self.home.as_deref())
    }
}

/// The home directory holds the user's files, so it is never a parent project.
fn list_project_directories(cwd: &Path, home: Option<&Path>) -> Vec<Arc<Path>> {
    let directories = list_directories_from_root(cwd).into_iter();
    directories.filter(|directory| directory == cwd || !is_home(directory, home)).map(Into::into).collect()
}

fn is_home(directory: &Path, home: Option<&Path>) -> bool {
    home.is_some_and(|home| resolve_links(home) == resolve_links(directory))
}

fn find_home(env: &Environment) -> Option<PathBuf> {
    let variable_name = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
    env.get_absolute_path(variable_name).or_else(std::env::home_dir).filter(|home| home.is_absolute())
}

fn find_platform_state_directory(home: Option<&Path>, env: &Environment) -> Option<PathBuf> {
    if let Some(directory) = env.get_absolute_path("XDG_STATE_HOME") {
        return Some(directory);
    }
    match std::env::consts::OS {
        "windows" => env.get_absolute_path("LOCALAPPDATA").or_else(|| Some(home?.join("AppData/Local"))),
        "macos" => Some(home?.join("Library/Application Support")),
        _ => Some(home?.join(".local/state")),
    }
}
