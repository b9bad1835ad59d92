//! The state that all commands share.

use std::path::PathBuf;

use serde::Serialize;

use super::arguments::GlobalOptions;
use super::error::CliError;
use super::terminal::Terminal;
use crate::config::{ConfigOrigin, ConfigStore};
use crate::engine::{HostContext, Options, Runner};
use crate::model::Paths;
use crate::system::environment::Environment;
use crate::system::path::resolve_path;

pub struct CliContext {
    pub options: GlobalOptions,
    /// The absolute project directory.
    pub cwd: PathBuf,
    pub env: Environment,
    pub host: HostContext,
    pub terminal: Terminal,
}

impl CliContext {
    pub fn new(options: GlobalOptions, env: Environment, host: HostContext) -> Self {
        let cwd = resolve_path(&std::env::current_dir().unwrap_or_default(), options.cwd.clone().unwrap_or_default());
        CliContext { terminal: Terminal::from_stdout(&env), options, cwd, env, host }
    }

    pub fn resolve_paths(&self) -> Paths {
        self.create_runner_options().resolve_paths(&self.env)
    }

    pub fn create_runner(&self, origin: ConfigOrigin) -> Runner {
        Runner::new(origin, self.create_runner_options(), self.env.clone(), self.host.clone())
    }

    /// Loads the `--config` file, or else the user and project files, even if they have errors.
    pub fn load_runner(&self) -> Runner {
        self.create_runner(match &self.options.config {
            // The path is relative to the shell's directory, unless it exists only in the project.
            Some(path) if path.exists() => ConfigOrigin::File(std::path::absolute(path).unwrap_or_default()),
            Some(path) => ConfigOrigin::File(resolve_path(&self.cwd, path)),
            None => ConfigOrigin::Discovery,
        })
    }

    /// Like `load_runner`, but rejects a `--config` file with errors, as `fromFile` does.
    pub fn load_valid_runner(&self) -> Result<Runner, CliError> {
        let runner = self.load_runner();
        if self.options.config.is_none() {
            return Ok(runner);
        }
        let diagnostics = runner.read_configs(ConfigStore::list_diagnostics);
        let errors: Vec<&str> =
            diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).map(|error| &*error.text).collect();
        if errors.is_empty() {
            return Ok(runner);
        }
        // The caller prints the first `error: ` prefix.
        Err(CliError::InvalidConfig(errors.join("\n\n").replacen("error: ", "", 1)))
    }

    /// Prints `report` as JSON under `--json`, and otherwise calls `write_text`.
    pub fn write_report(&mut self, report: &(impl Serialize + ?Sized), write_text: impl FnOnce(&mut Terminal)) {
        if self.options.prints_json {
            self.terminal.write_json(report);
        } else {
            write_text(&mut self.terminal);
        }
    }

    fn create_runner_options(&self) -> Options {
        Options {
            cwd: self.cwd.clone(),
            enabled_dialects: self.options.dialects.ids.clone(),
            plugins: self
                .options
                .plugins
                .iter()
                .map(|directory| std::path::absolute(directory).unwrap_or_default())
                .collect(),
            // A single call cannot benefit from a warm process.
            warm: Some(false),
            skips_spool_backlog: true,
            ..Default::default()
        }
    }
}
