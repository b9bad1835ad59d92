//! Launchers: `uv run` and version managers' shims, which select an interpreter at each start.
//!
//! A probe runs a launcher once, and its selection holds while none of the files that it consults changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::process::cold_reason::ColdReason;
use crate::process::inventory::read_script;
use crate::process::job::Job;
use crate::process::launch::Launch;
use crate::process::uv::{PROBE_DIRECTORY_NAME, UvRun};
use crate::shell::{Invocation, Language};
use crate::system::environment::Environment;
use crate::system::fingerprint::{FileFingerprint, are_files_unchanged};
use crate::system::path::resolve_links;

/// The version managers whose shims select by the files below, and have no other effect.
const VERSION_MANAGERS: &[&str] = &["pyenv", "nodenv", "asdf"];
const SHIM_DIRECTORY_NAME: &str = "shims";
/// In the working directory, the script's directory, their ancestors and the home directory.
const VERSION_FILES: &[&str] = &[".python-version", ".node-version", ".nvmrc", ".tool-versions"];
const ASDF_FILE_VARIABLES: &[&str] =
    &["ASDF_CONFIG_FILE", "ASDF_DEFAULT_TOOL_VERSIONS_FILENAME", "ASDF_TOOL_VERSIONS_FILENAME"];
/// In the version manager's own directory.
const VERSION_MANAGER_FILES: &[&str] = &["version", "versions", "plugins", "installs/python", "installs/nodejs"];

const UV_DIRECTORY_FILES: &[&str] =
    &["pyproject.toml", "uv.toml", ".python-version", ".python-versions", ".venv/pyvenv.cfg"];
/// Beside a pyproject.toml.
const UV_PROJECT_FILES: &[&str] = &["uv.lock", "setup.py", "setup.cfg"];
/// With any other option, uv reads further files, or does not reuse an environment.
const UV_OPTIONS: &str = "-p -q -s --active --all-extras --all-groups --extra --frozen --group --locked --managed-python \
    --no-config --no-dev --no-env-file --no-managed-python --no-progress --no-project --no-python-downloads --no-sync \
    --offline --project --python --quiet --script --with -w";
const UV_UNWATCHABLE_VARIABLES: &[&str] =
    &["UV_CONFIG_FILE", "UV_CONSTRAINT", "UV_ENV_FILE", "UV_OVERRIDE", "UV_PROJECT", "UV_WORKING_DIR"];
const UV_UNWATCHABLE_SETTINGS: &[&str] =
    &["uv.sources", "uv.workspace", "cache-keys", "file://", "reinstall", "upgrade ="];

#[derive(Clone, PartialEq)]
pub struct Launcher {
    pub(super) probe_argv: Vec<String>,
    pub(super) probe_env: Arc<Environment>,
    kind: LauncherKind,
    /// The files that the launcher consults, whether or not they exist.
    inputs: Vec<(PathBuf, FileFingerprint)>,
}

#[derive(Clone, PartialEq)]
enum LauncherKind {
    Uv {
        script: PathBuf,
    },
    /// The interpreter reads `probe_script` from stdin.
    Shim {
        probe_script: PathBuf,
    },
}

impl Launcher {
    pub(super) fn from_uv_run(
        uv_run: &UvRun,
        invocation: &Invocation,
        job: &Job,
        launch: &Launch,
    ) -> Result<Launcher, ColdReason> {
        let mut option_names = uv_run.options.options.iter().map(|(name, _)| name.as_str());
        let option = option_names.find(|name| !UV_OPTIONS.split_ascii_whitespace().any(|option| option == *name));
        let variable = UV_UNWATCHABLE_VARIABLES.iter().copied().find(|name| launch.env.get(name).is_some());
        let mut packages = uv_run.options.list_values("-w --with").map(|package| package.text.as_str());
        let local_package = packages.find(|package| package.starts_with('.') || package.contains('/'));
        if let Some(name) = option.or(variable).or(local_package) {
            return Err(ColdReason::UvSetting(name.to_owned()));
        }

        let script = job.cwd.join(invocation.get_script().unwrap_or("-"));
        let mut inputs = InputList::new(job.cwd, &script, &launch.env);
        for project in uv_run.options.list_values("--project") {
            inputs.add_ancestors(&job.cwd.join(&project.text));
        }
        for directory in inputs.directories.clone() {
            inputs.add_files(&directory, UV_DIRECTORY_FILES);
            if directory.join("pyproject.toml").exists() {
                inputs.add_files(&directory, UV_PROJECT_FILES);
            }
        }
        inputs.add_file(script.with_added_extension("lock"));
        inputs.add_file(script.clone());
        inputs.add_file("/etc/uv/uv.toml".into());
        let get_directory =
            |name, default| launch.env.get_absolute_path(name).unwrap_or_else(|| inputs.home.join(default));
        let config_directory = get_directory("XDG_CONFIG_HOME", ".config");
        let data_directory = get_directory("XDG_DATA_HOME", ".local/share");
        inputs.add_files(&config_directory, &["uv/uv.toml", "uv/.python-version"]);
        inputs.add_file(
            launch.env.get_absolute_path("UV_PYTHON_INSTALL_DIR").unwrap_or(data_directory.join("uv/python")),
        );

        let Launch { argv, env, .. } = uv_run.create_probe(job.bootstrap_directory);
        Ok(Launcher { probe_argv: argv, probe_env: env, kind: LauncherKind::Uv { script }, inputs: inputs.files })
    }

    /// Returns `None` unless the launch's program is the shim of a known version manager.
    pub(super) fn from_shim(invocation: &Invocation, job: &Job, launch: &Launch) -> Option<Launcher> {
        let shim = job.cwd.join(&launch.program);
        let manager_directory = shim.parent().filter(|directory| directory.ends_with(SHIM_DIRECTORY_NAME))?.parent()?;
        let text = read_script(&shim)?;
        let is_exec_line =
            |line: &str| line.starts_with("exec ") && VERSION_MANAGERS.iter().any(|name| line.contains(name));
        let probe_name = match invocation.language {
            Language::Node => "probe.cjs",
            Language::Python => "sitecustomize.py",
            Language::Shell => return None,
        };
        // Such a shim selects by the first argument that is a path, and the probe has only the script.
        let may_select_by_argument = text.contains("for arg")
            && !invocation.entry.contains('/')
            && invocation.args.iter().any(|argument| argument.contains('/'));
        let has_other_files = launch.env.get_first(ASDF_FILE_VARIABLES).is_some();
        if !text.lines().any(is_exec_line) || may_select_by_argument || has_other_files {
            return None;
        }

        // Some shims select by the directory of the script, which after `-` is only an argument.
        let entry = invocation.get_script().unwrap_or("-");
        let mut inputs = InputList::new(job.cwd, &job.cwd.join(entry), &launch.env);
        inputs.add_version_manager(manager_directory);
        let probe_script = job.bootstrap_directory.join(PROBE_DIRECTORY_NAME).join(probe_name);
        Some(Launcher {
            probe_argv: vec![launch.argv[0].clone(), "-".into(), entry.into()],
            probe_env: launch.env.clone(),
            kind: LauncherKind::Shim { probe_script },
            inputs: inputs.files,
        })
    }

    /// uv installs and builds whatever its files ask for.
    pub(super) fn may_build_code(&self) -> bool {
        matches!(self.kind, LauncherKind::Uv { .. })
    }

    pub(super) fn has_unchanged_inputs(&self) -> bool {
        are_files_unchanged(&self.inputs)
    }

    pub(super) fn read_probe_input(&self) -> std::io::Result<Vec<u8>> {
        match &self.kind {
            LauncherKind::Uv { .. } => Ok(b"retain".to_vec()),
            LauncherKind::Shim { probe_script } => std::fs::read(probe_script),
        }
    }

    /// Reads uv's settings for one that makes it consult files other than `inputs`.
    pub fn find_unwatchable_setting(&self) -> Option<ColdReason> {
        let LauncherKind::Uv { script } = &self.kind else { return None };
        let source = read_script(script).unwrap_or_default();
        let metadata = source.split_once("# /// script").map(|(_, text)| text.split("# ///").next().unwrap_or(text));
        // A script with its own metadata is independent of the project.
        let settings_files = self
            .inputs
            .iter()
            .map(|(path, _)| path)
            .filter(|path| path.ends_with("uv.toml") || (path.ends_with("pyproject.toml") && metadata.is_none()));
        let mut texts = settings_files.filter_map(|path| read_script(path)).chain(metadata.map(String::from));
        let setting = texts.find_map(|text| UV_UNWATCHABLE_SETTINGS.iter().find(|setting| text.contains(**setting)))?;
        Some(ColdReason::UvSetting((*setting).to_owned()))
    }
}

struct InputList {
    home: PathBuf,
    /// The directories in which a launcher looks for its files.
    directories: Vec<PathBuf>,
    files: Vec<(PathBuf, FileFingerprint)>,
}

impl InputList {
    /// Includes the directories of the PATH, whose fingerprints change when an interpreter is installed there.
    fn new(cwd: &Path, script: &Path, env: &Environment) -> Self {
        let home = env.get_absolute_path("HOME").unwrap_or_default();
        let mut inputs = InputList { home, directories: Vec::new(), files: Vec::new() };
        let variable_directories = ["PWD", "PYENV_DIR", "NODENV_DIR"].map(|name| env.get_absolute_path(name));
        for directory in variable_directories.iter().flatten() {
            inputs.add_ancestors(directory);
        }
        inputs.add_ancestors(&resolve_links(cwd));
        inputs.add_ancestors(script.parent().unwrap_or(cwd));
        for directory in std::env::split_paths(env.get_search_path()).filter(|directory| directory.is_absolute()) {
            match directory.parent() {
                Some(parent) if directory.ends_with(SHIM_DIRECTORY_NAME) => inputs.add_version_manager(parent),
                _ => inputs.add_file(directory),
            }
        }
        inputs
    }

    fn add_ancestors(&mut self, directory: &Path) {
        for ancestor in directory.ancestors() {
            if !self.directories.iter().any(|known_directory| known_directory.as_os_str() == ancestor) {
                self.directories.push(ancestor.to_owned());
            }
        }
    }

    fn add_version_manager(&mut self, manager_directory: &Path) {
        self.add_files(manager_directory, VERSION_MANAGER_FILES);
        self.add_files(&self.home.clone(), &[".tool-versions", ".asdfrc"]);
        for directory in self.directories.clone() {
            self.add_files(&directory, VERSION_FILES);
        }
    }

    fn add_files(&mut self, directory: &Path, names: &[&str]) {
        for name in names {
            self.add_file(directory.join(name));
        }
    }

    fn add_file(&mut self, path: PathBuf) {
        if !self.files.iter().any(|(known_path, _)| known_path.as_os_str() == path.as_os_str()) {
            let fingerprint = FileFingerprint::read(&path);
            self.files.push((path, fingerprint));
        }
    }
}
