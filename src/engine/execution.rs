//! The result of executing one hook, before aggregation.

use std::sync::Arc;
use std::time::Duration;

use super::output_change::OutputChange;
use crate::model::{Call, Failure, HookOutput, Payload, RawOutput};

#[derive(Default)]
pub struct Execution {
    pub raw_output: RawOutput,
    pub output: HookOutput,
    pub output_change: OutputChange,
    pub duration: Duration,
    /// Set if the hook may have received only part of the call.
    pub incomplete_input_error: Option<Failure>,
    /// The tool input and output that the hook received. `None` if it was never started.
    pub(super) input_snapshot: Option<Arc<Payload>>,
    pub(super) output_snapshot: Option<Arc<Payload>>,
}

impl Execution {
    /// `output` is the dialect's interpretation of `raw_output`.
    pub(super) fn new(raw_output: RawOutput, mut output: HookOutput, call: &Call, duration: Duration) -> Self {
        if let Some(failure) = &raw_output.failure {
            output.apply_abnormal_exit(failure.clone());
        }
        Execution {
            raw_output,
            output,
            output_change: OutputChange::None,
            duration,
            incomplete_input_error: None,
            input_snapshot: Some(call.input.clone()),
            output_snapshot: Some(call.output.clone()),
        }
    }

    /// For a hook that was never started.
    pub(super) fn from_failure(failure: Failure) -> Self {
        Execution { output: HookOutput::from_failure(failure), ..Default::default() }
    }

    /// True if a parallel hook has changed the tool output since this one started.
    pub(super) fn has_outdated_output(&self, call: &Call) -> bool {
        self.output_snapshot.as_ref().is_some_and(|snapshot| !Arc::ptr_eq(snapshot, &call.output))
    }

    /// True if the hook rewrote a value that a parallel hook has rewritten in the meantime.
    pub(super) fn has_conflicting_rewrite(&self, call: &Call) -> bool {
        if call.event.is_post_tool() {
            let is_rewrite =
                matches!(self.output_change, OutputChange::MaskedCopy(_) | OutputChange::Replacement { .. });
            return is_rewrite && self.has_outdated_output(call);
        }
        self.output.rewritten_input.is_some()
            && self.input_snapshot.as_ref().is_some_and(|snapshot| !Arc::ptr_eq(snapshot, &call.input))
    }

    pub(super) fn has_redacted(&self) -> bool {
        matches!(self.output_change, OutputChange::MaskedCopy(_) | OutputChange::Replacement { secrets: Some(_), .. })
    }

    /// True if a filter with this execution may have left a secret in the output.
    pub(super) fn is_unreliable(&self) -> bool {
        self.output.failure.is_some()
            || self.incomplete_input_error.is_some()
            || self.raw_output.exit_code.is_some_and(|code| code != 0)
            || matches!(self.output_change, OutputChange::UnlocatedMasks | OutputChange::FilterFailure(_))
    }
}
