//! How a command ends.

use std::io;
use std::path::PathBuf;

use crate::config::TrustError;
use crate::limits::PayloadTooLarge;
use crate::model::UnknownEventError;

pub type CommandResult = Result<ExitCode, CliError>;

#[derive(Clone, Copy)]
pub enum ExitCode {
    Success = 0,
    /// A blocking decision or a failed check.
    Failure = 1,
    /// Any `CliError`.
    UsageError = 2,
}

impl ExitCode {
    pub fn from_success(is_success: bool) -> Self {
        if is_success { ExitCode::Success } else { ExitCode::Failure }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum CliError {
    #[error("{} is not a directory", .0.display())]
    NotADirectory(PathBuf),
    /// Holds the rendered diagnostics.
    #[error("{0}")]
    InvalidConfig(String),
    #[error("{0} exists already, so nothing was written")]
    FileExists(&'static str),
    #[error("{path} cannot be written: {source}")]
    Write { path: &'static str, source: io::Error },
    #[error("stdin cannot be read: {0}")]
    Stdin(io::Error),
    #[error(transparent)]
    UnknownEvent(#[from] UnknownEventError),
    #[error(transparent)]
    PayloadTooLarge(#[from] PayloadTooLarge),
    #[error("the payload must be a JSON object")]
    InvalidPayload,
    #[error(r#"{0} needs a payload on stdin, such as {{"toolName": "bash", "input": {{}}}}"#)]
    MissingToolName(&'static str),
    #[error("no hook is named `{name}`; {help}")]
    UnknownHook { name: String, help: String },
    #[error("`{name}` could be `{first_match}` or `{second_match}`")]
    AmbiguousHook { name: String, first_match: String, second_match: String },
    #[error("`{0}` is untrusted; review it with `hook-runner trust`")]
    UntrustedHook(String),
    #[error("a batched webhook has no output to show; fire its event with `hook-runner run`")]
    BatchedWebhook,
    #[error("a file named with --config is trusted already")]
    TrustWithConfigFlag,
    #[error("--{0} cannot be used with --config, which reads only one file")]
    FlagWithConfigFlag(&'static str),
    #[error("cannot trust {}: it has {error_count}\n\n{first_error}", path.display())]
    TrustInvalidConfig { path: PathBuf, error_count: String, first_error: String },
    #[error(transparent)]
    Trust(#[from] TrustError),
}
