//! Interprets the output of AtomCode's scripts and commands.

use crate::dialect::common::decision_output::{BackgroundReason, parse_decision_output};
use crate::dialect::common::exit_code::{BlockingExitCodes, apply_exit_code};
use crate::dialect::common::foreign_denial::complete_parsed_output;
use crate::dialect::common::result_json::{DecisionKeys, parse_result_stdout};
use crate::model::{HookContext, HookOutput, Protocol, RawOutput};

pub fn parse_command_output(
    protocol: &dyn Protocol,
    context: &HookContext,
    raw_output: &RawOutput,
    decision_keys: DecisionKeys,
) -> HookOutput {
    let mut output = parse_result_stdout(context.definition, raw_output.get_trimmed_stdout(), decision_keys);
    apply_exit_code(&mut output, context, raw_output, BlockingExitCodes::OnlyTwo);
    output.copy_reason_to_messages();
    complete_parsed_output(output, protocol, context, raw_output)
}

/// A JSON-dialect `UserPromptSubmit` hook prints `decision_json`.
pub fn parse_prompt_output(protocol: &dyn Protocol, context: &HookContext, raw_output: &RawOutput) -> HookOutput {
    let output = parse_decision_output(context, raw_output, BackgroundReason::Discard);
    complete_parsed_output(output, protocol, context, raw_output)
}
