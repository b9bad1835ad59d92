//! Interprets the exit code in the dialects in which every non-zero code is either a denial or a failure.

use crate::model::{Decision, HookContext, HookOutput, RawOutput};

/// The codes with which a shell reports "cannot execute" and "not found".
const SHELL_LAUNCH_ERROR_CODES: [i32; 2] = [126, 127];

#[derive(Clone, Copy, Default)]
pub enum BlockingExitCodes {
    #[default]
    OnlyTwo,
    AnyNonZero,
}

pub fn apply_exit_code(
    output: &mut HookOutput,
    context: &HookContext,
    raw_output: &RawOutput,
    blocking_codes: BlockingExitCodes,
) {
    let has_non_zero_code = raw_output.failure.is_none() && raw_output.exit_code.is_some_and(|code| code != 0);
    let has_blocking_code = match blocking_codes {
        BlockingExitCodes::OnlyTwo => raw_output.has_blocking_exit_code(),
        BlockingExitCodes::AnyNonZero => raw_output.has_blocking_exit_code() || has_non_zero_code,
    };
    if has_blocking_code && context.can_block() {
        let stderr = raw_output.stderr.trim();
        let reason = if stderr.is_empty() { output.messages.first().cloned() } else { Some(stderr.to_owned()) };
        output.raise_decision(Decision::Deny, reason);
        // A launch error blocks too, but remains a failure because the hook did not run.
        let is_launch_error = raw_output.exit_code.is_some_and(|code| SHELL_LAUNCH_ERROR_CODES.contains(&code));
        output.failure = if is_launch_error { raw_output.get_failure() } else { None };
    } else if let Some(failure) = raw_output.get_failure() {
        output.failure = Some(failure);
    }
}
