//! Handles the call variables that an environment cannot hold: those that are too large or contain a NUL.

use super::job::Job;
use super::launch::Launch;
use super::payload_file::PayloadFile;
use super::platform::is_variable_too_large;
use super::starter::ProcessStarter;
use super::variable_use::VariableUse;
use crate::model::{Failure, FailureKind, RawOutput, Variable, VariableKind};

const HELP: &str = "set `readsStdin` if the hook takes its payload from stdin or the _FILE variables, \
                    or `async` if it only logs";

#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
enum Problem {
    #[error("contains a NUL, which an environment variable cannot hold")]
    ContainsNul,
    #[error("is too large for an environment variable")]
    TooLarge,
}

/// Each value is stored in a private file, which `<NAME>_FILE` names, until this is dropped.
#[derive(Default)]
pub(super) struct OversizedVariables {
    /// The name of each variable that cannot be in the environment, with the reason.
    problems: Vec<(String, Problem)>,
    files: Vec<PayloadFile>,
}

impl OversizedVariables {
    pub fn write_to_files(job: &mut Job) -> Result<Self, Failure> {
        let mut oversized = OversizedVariables::default();
        let mut file_variables = Vec::new();
        for variable in &mut job.variables {
            let file_variable_name = format!("{}_FILE", variable.name);
            // An enclosing runner may have set these to the payload of another call.
            job.env.remove_variable(&file_variable_name);
            job.env.remove_variable(&variable.name);
            let mut problem = find_problem(variable);
            if problem.is_none() {
                continue;
            }
            if job.command.may_read_variable(&file_variable_name) {
                let file = PayloadFile::create(&variable.value, &job.env).map_err(|error| {
                    Failure::from_runner_error(format!(
                        "{} could not be written to a temporary file: {error}",
                        variable.name
                    ))
                })?;
                let value = file.path.to_string_lossy().into_owned().into();
                file_variables.push(Variable { name: file_variable_name.into(), value, kind: VariableKind::File });
                oversized.files.push(file);
            }
            if job.may_drop_nul && problem == Some(Problem::ContainsNul) {
                variable.value = variable.value.replace('\0', "").into();
                problem = find_problem(variable);
            }
            oversized.problems.extend(problem.map(|problem| (variable.name.to_string(), problem)));
        }
        job.variables.extend(file_variables);
        Ok(oversized)
    }

    pub fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }

    /// Removes the variables that will not be set inside the interpreter either. Returns whether there was one.
    pub fn remove_unsupported(&self, job: &mut Job, launch: &Launch, starter: &ProcessStarter) -> bool {
        let variable_count = job.variables.len();
        for (name, problem) in &self.problems {
            let has_nul = *problem == Problem::ContainsNul;
            if has_nul || !should_set_in_interpreter(job, launch, name) || !starter.can_bootstrap(job, launch) {
                job.variables.retain(|variable| variable.name != *name);
            }
        }
        job.variables.len() < variable_count
    }

    /// Returns an error if the hook, which has run as `launch`, may have missed one of the values.
    pub fn find_incomplete_input_error(&self, job: &Job, launch: &Launch, output: &RawOutput) -> Option<Failure> {
        self.problems.iter().filter(|_| !job.reads_stdin).find_map(|(name, problem)| {
            let is_set = job.get_call_variable(name).is_some();
            // Node and Python export the value, after which they cannot start a program.
            let has_failed_exec = if launch.is_shell() {
                output.stderr.contains("Argument list too long")
            } else {
                output.get_failure().is_some_and(|failure| failure.kind == FailureKind::HookError)
            };
            if is_set && has_failed_exec {
                let summary = format!("failed while {name} was too large to pass to other programs; {HELP}");
                return Some(Failure::from_runner_error(summary));
            }
            let may_have_missed_value = (!is_set || launch.is_shell()) && {
                let variable_use = VariableUse::analyze(job, launch, name);
                variable_use.is_needed_by_program || (variable_use.is_expanded_by_shell && !is_set)
            };
            may_have_missed_value.then(|| Failure::from_runner_error(format!("{name} {problem}; {HELP}")))
        })
    }
}

fn find_problem(variable: &Variable) -> Option<Problem> {
    if memchr::memchr(0, variable.value.as_bytes()).is_some() {
        return Some(Problem::ContainsNul);
    }
    is_variable_too_large(variable).then_some(Problem::TooLarge)
}

/// A hook that reads stdin gets no value that could make its `exec` calls fail.
fn should_set_in_interpreter(job: &Job, launch: &Launch, name: &str) -> bool {
    if !launch.is_shell() {
        return !job.reads_stdin;
    }
    let variable_use = VariableUse::analyze(job, launch, name);
    variable_use.is_expanded_by_shell && !(job.reads_stdin && variable_use.is_needed_by_program)
}
