//! Runs git commands.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::limits::compute_output_limit;
use crate::model::{Failure, RawOutput};
use crate::process::{Job, ProcessResources, RunnerId};
use crate::shell::{Command, CommandKind, Redirections};
use crate::system::cancellation::CancellationToken;
use crate::system::environment::Environment;

const TIMEOUT: Duration = Duration::from_mins(1);
/// These change the meaning of a pathspec.
const PATHSPEC_VARIABLES: &[&str] =
    &["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"];

#[derive(Clone, Copy)]
pub(super) struct Git<'a> {
    pub cwd: &'a Path,
    pub env: &'a Arc<Environment>,
    pub processes: &'a ProcessResources,
    pub cancellation: &'a CancellationToken,
}

impl Git<'_> {
    /// Returns stdout. `paths` are passed on stdin as literal pathspecs.
    pub fn run_command(self, args: &[&str], paths: &[&str]) -> Result<String, Failure> {
        convert_output(args[0], self.run_process(args, paths))
    }

    /// For a command that answers a question with exit code 0 or 1.
    pub fn run_predicate(self, args: &[&str]) -> Result<bool, Failure> {
        let output = self.run_process(args, &[]);
        if output.exit_code == Some(1) && output.failure.is_none() {
            return Ok(false);
        }
        convert_output(args[0], output).map(|_| true)
    }

    fn run_process(self, args: &[&str], paths: &[&str]) -> RawOutput {
        let mut env = self.env.clone();
        for name in PATHSPEC_VARIABLES {
            env.remove_variable(name);
        }
        let mut argv = vec!["git", "--no-optional-locks"];
        argv.extend(args);
        if !paths.is_empty() {
            argv.extend(["--pathspec-from-file=-", "--pathspec-file-nul"]);
        }
        let job = Job {
            // Only warm starts read it.
            runner_id: RunnerId::default(),
            command: &Command::new(CommandKind::Exec(argv.into_iter().map(String::from).collect())),
            cwd: self.cwd,
            env,
            variables: Vec::new(),
            unset_path_names: Vec::new(),
            may_drop_nul: false,
            stdin: &[paths.iter().flat_map(|path| [":(literal)", path, "\0"]).collect()],
            reads_stdin: true,
            may_print_payload: false,
            redirections: Redirections::default(),
            timeout: TIMEOUT,
            output_limit: compute_output_limit(0),
            allows_warm_start: false,
            bootstrap_directory: Path::new(""),
            cancellation: self.cancellation,
        };
        self.processes.run_job(job).output
    }
}

fn convert_output(subcommand: &str, output: RawOutput) -> Result<String, Failure> {
    match output.get_failure() {
        Some(failure) => Err(Failure { summary: format!("git {subcommand} {}", failure.summary), ..failure }),
        None => Ok(output.stdout),
    }
}
