//! The input and the result of running a command.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::runner_id::RunnerId;
use crate::model::{Failure, RawOutput, Variable, VariableKind};
use crate::shell::{Command, Redirections, VariableValue, Word};
use crate::system::cancellation::CancellationToken;
use crate::system::environment::Environment;

#[cfg_attr(windows, expect(dead_code, reason = "only warm starts and Unix output capture read some fields"))]
#[expect(clippy::struct_excessive_bools, reason = "the properties are independent")]
#[derive(Clone)]
pub struct Job<'a> {
    pub runner_id: RunnerId,
    pub command: &'a Command,
    pub cwd: &'a Path,
    /// The inherited environment. A warm process is started with it.
    pub env: Arc<Environment>,
    /// The variables of this call. A warm process receives them in the job request.
    pub variables: Vec<Variable<'a>>,
    /// The path variables that this call leaves unset. Like the others, each expands to one word.
    pub unset_path_names: Vec<&'static str>,
    /// A variable may be passed without its NUL characters, instead of being left unset.
    pub may_drop_nul: bool,
    /// The chunks are written in order.
    pub stdin: &'a [Cow<'a, str>],
    pub reads_stdin: bool,
    /// The payload exceeds a pipe buffer, and the command may print a copy of it and exit immediately.
    pub may_print_payload: bool,
    pub redirections: Redirections,
    pub timeout: Duration,
    pub output_limit: usize,
    pub allows_warm_start: bool,
    /// The path of lib/bootstrap.
    pub bootstrap_directory: &'a Path,
    pub cancellation: &'a CancellationToken,
}

pub struct JobResult {
    pub output: RawOutput,
    /// Set if the command may have received only part of the call.
    pub incomplete_input_error: Option<Failure>,
}

impl Job<'_> {
    pub(super) fn get_call_variable(&self, name: &str) -> Option<&Variable<'_>> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// True if `word` expands a variable that may differ between calls.
    pub(super) fn is_varying_word(&self, word: &Word) -> bool {
        let mut call_variables = word.list_variable_names().filter_map(|name| self.get_call_variable(name));
        call_variables.any(|variable| variable.kind != VariableKind::Directory)
    }

    pub(super) fn list_path_names(&self) -> impl Iterator<Item = &str> {
        let path_variables = self.variables.iter().filter(|variable| variable.kind != VariableKind::Text);
        path_variables.map(|variable| &*variable.name).chain(self.unset_path_names.iter().copied())
    }

    /// Returns the value that the command will see, from `variables` or else from `env`.
    pub(super) fn get_variable_value(&self, name: &str) -> Option<VariableValue<'_>> {
        match self.get_call_variable(name) {
            Some(variable) => {
                Some(VariableValue { text: &variable.value, is_path: variable.kind != VariableKind::Text })
            }
            None => Some(VariableValue { text: self.env.get(name)?, is_path: self.unset_path_names.contains(&name) }),
        }
    }
}
