//! What a hook produced (`RawOutput`), and its dialect-independent meaning (`HookOutput`).

use serde::{Deserialize, Serialize};

use super::failure::{Failure, FailureKind};
use crate::text::format::truncate_text;

const MAX_DETAIL_CHARACTERS: usize = 300;

/// Ordered by strength: the strongest decision of a call wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    #[default]
    None,
    Allow,
    Ask,
    Defer,
    Deny,
}

impl Decision {
    pub fn is_blocking(self) -> bool {
        self > Decision::Allow
    }

    /// `keyword` must be in lower case.
    pub fn parse(keyword: &str) -> Option<Decision> {
        match keyword {
            "none" => Some(Decision::None),
            "allow" | "approve" => Some(Decision::Allow),
            "ask" => Some(Decision::Ask),
            "defer" => Some(Decision::Defer),
            "deny" | "block" => Some(Decision::Deny),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StartMode {
    /// An interpreter that was started before the call ran the hook.
    Warm,
    Cold,
}

/// For a webhook, `stdout` is the response body. For a callback, it is the return value as JSON.
#[derive(Default, Debug)]
pub struct RawOutput {
    pub exit_code: Option<i32>,
    /// The signal that ended the process, unless the runner sent it.
    pub signal: Option<i32>,
    /// Set if the hook did not run to a normal exit. It takes precedence over `exit_code`.
    pub failure: Option<Failure>,
    pub stdout: String,
    pub stderr: String,
    /// Set if a process was started.
    pub start_mode: Option<StartMode>,
}

impl RawOutput {
    pub fn from_stdout(stdout: String) -> Self {
        RawOutput { stdout, ..Default::default() }
    }

    pub fn from_exit_code(exit_code: Option<i32>) -> Self {
        RawOutput { exit_code, ..Default::default() }
    }

    pub fn from_failure(failure: Failure) -> Self {
        RawOutput { failure: Some(failure), ..Default::default() }
    }

    /// True if the hook exited with code 2 by its own choice, even after exceeding the output limit.
    pub fn has_blocking_exit_code(&self) -> bool {
        self.exit_code == Some(2)
            && self.failure.as_ref().is_none_or(|failure| failure.kind == FailureKind::OutputLimitExceeded)
    }

    /// Also removes the byte order mark that PowerShell writes.
    pub fn get_trimmed_stdout(&self) -> &str {
        self.stdout.trim_start_matches('\u{feff}').trim()
    }

    /// Returns `failure`, or else a failure for a non-zero exit code.
    pub fn get_failure(&self) -> Option<Failure> {
        if self.failure.is_some() {
            return self.failure.clone();
        }
        let exit_code = self.exit_code.filter(|code| *code != 0)?;
        let mut lines = self.stderr.lines().map(str::trim).filter(|line| !line.is_empty());
        // A stack trace starts with a source location, which is less useful than the line that names the error.
        let line = lines.clone().find(|line| line.contains("Error:")).or_else(|| lines.next());
        let detail = line.map(|line| line.chars().take(MAX_DETAIL_CHARACTERS).collect());
        Some(Failure { detail, ..Failure::from_hook_error(format!("exited with code {exit_code}")) })
    }
}

#[derive(Default, PartialEq, Debug)]
pub struct HookOutput {
    pub decision: Decision,
    pub reason: Option<String>,
    pub messages: Vec<String>,
    /// Text for the model.
    pub context: Vec<String>,
    /// Text for the user.
    pub notices: Vec<String>,
    pub rewritten_input: Option<String>,
    pub rewritten_output: Option<String>,
    /// Set if the hook asks the agent to halt. It may be empty.
    pub stop_reason: Option<String>,
    /// A JSON object of event-specific values for which the result has no field.
    pub hook_specific_output: Option<String>,
    pub failure: Option<Failure>,
}

impl HookOutput {
    pub fn from_failure(failure: Failure) -> Self {
        HookOutput { failure: Some(failure), ..Default::default() }
    }

    /// Keeps the stronger decision, with the first non-blank reason given for it.
    pub fn raise_decision(&mut self, decision: Decision, reason: Option<String>) {
        if decision > self.decision || (decision == self.decision && self.reason.is_none()) {
            self.decision = decision;
            self.reason = reason.filter(|reason| !reason.trim().is_empty());
        }
    }

    /// Ignores an empty `message`.
    pub fn push_message(&mut self, message: &str) {
        if !message.is_empty() {
            self.messages.push(message.to_owned());
        }
    }

    /// Adds the reason of a blocking decision to `messages`, for hosts that display only those.
    pub fn copy_reason_to_messages(&mut self) {
        if let Some(reason) = &self.reason
            && self.decision.is_blocking()
            && !self.messages.contains(reason)
        {
            self.messages.push(reason.clone());
        }
    }

    /// Keeps the first failure.
    pub fn record_failure(&mut self, failure: Failure) {
        self.failure.get_or_insert(failure);
    }

    pub fn has_rewrite(&self) -> bool {
        self.rewritten_input.is_some() || self.rewritten_output.is_some()
    }

    /// After an abnormal exit, stdout may be truncated: discards rewrites and `allow`, and keeps blocking decisions.
    pub fn apply_abnormal_exit(&mut self, failure: Failure) {
        self.rewritten_input = None;
        self.rewritten_output = None;
        if self.decision == Decision::Allow {
            self.decision = Decision::None;
        }
        if failure.kind == FailureKind::OutputLimitExceeded {
            for text in self.messages.iter_mut().chain(&mut self.context).chain(&mut self.reason) {
                *text = truncate_text(text).to_owned();
            }
        }
        self.failure = Some(failure);
    }
}
