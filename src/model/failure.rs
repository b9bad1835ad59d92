//! Why a hook produced no valid result. Failures are values: the engine never returns one as an error.

use std::fmt::Display;
use std::time::Duration;

use crate::limits::MIB;
use crate::text::secrets::mask_secrets;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FailureKind {
    /// The hook crashed, is missing, or returned invalid output.
    HookError,
    Timeout,
    OutputLimitExceeded,
    /// The runner could not start the hook or could not give it the whole call.
    RunnerError,
    PromiseInSyncCall,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    /// Contains no tool data, so it may be logged.
    pub summary: String,
    /// Text from the hook, which may quote tool data.
    pub detail: Option<String>,
}

impl Failure {
    pub fn new(kind: FailureKind, summary: impl Display) -> Self {
        Failure { kind, summary: mask_secrets(&summary.to_string()).into_owned(), detail: None }
    }

    pub fn from_hook_error(summary: impl Display) -> Self {
        Failure::new(FailureKind::HookError, summary)
    }

    pub fn from_runner_error(summary: impl Display) -> Self {
        Failure::new(FailureKind::RunnerError, summary)
    }

    pub fn from_timeout(timeout: Duration) -> Self {
        Failure::new(FailureKind::Timeout, format!("timed out after {} ms", timeout.as_millis()))
    }

    pub fn from_cancellation() -> Self {
        Failure::from_runner_error("was cancelled")
    }

    pub fn from_output_limit(limit_bytes: usize) -> Self {
        Failure::new(
            FailureKind::OutputLimitExceeded,
            format!("exceeded the output limit of {} MiB", limit_bytes / MIB),
        )
    }

    pub fn from_malformed_output(problem: impl Display) -> Self {
        Failure::from_hook_error(format!("returned malformed output: {problem}"))
    }

    #[must_use]
    pub fn with_detail(self, detail: String) -> Self {
        Failure { detail: Some(detail), ..self }
    }

    /// Joins the summary and the detail, with secrets masked.
    pub fn format_cause(&self) -> String {
        match &self.detail {
            Some(detail) => mask_secrets(&format!("{}: {detail}", self.summary)).into_owned(),
            None => self.summary.clone(),
        }
    }
}
