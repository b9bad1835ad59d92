//! The output format in which the exit code is the decision, and stdout and stderr are messages.

use super::event_rules::apply_event_rules;
use super::exit_code::{BlockingExitCodes, apply_exit_code};
use super::foreign_denial::find_sole_denial;
use super::result_json::{DecisionKeys, parse_result_stdout};
use super::stdout_scan::check_json_syntax;
use crate::model::{Decision, HookContext, HookOutput, RawOutput};
use crate::syntax::Fields;

#[derive(Clone, Copy, Default)]
pub enum StdoutFormat {
    #[default]
    Message,
    /// The format of `result_json`.
    ResultJson,
}

#[derive(Clone, Copy, Default)]
pub struct TextOutputFormat {
    pub stdout_format: StdoutFormat,
    pub blocking_codes: BlockingExitCodes,
}

impl TextOutputFormat {
    /// Reads the entry's `json` field.
    pub fn from_fields(fields: &Fields) -> Self {
        let stdout_format = if fields.is_true("json") { StdoutFormat::ResultJson } else { StdoutFormat::Message };
        TextOutputFormat { stdout_format, blocking_codes: BlockingExitCodes::OnlyTwo }
    }

    /// The texts and the order of the messages are public: hosts match on them.
    pub fn parse_output(self, context: &HookContext, raw_output: &RawOutput) -> HookOutput {
        let definition = context.definition;
        let stdout = raw_output.get_trimmed_stdout();
        let mut output = HookOutput::default();
        match self.stdout_format {
            StdoutFormat::Message => output.push_message(stdout),
            StdoutFormat::ResultJson => output = parse_result_stdout(definition, stdout, DecisionKeys::ResultOnly),
        }
        apply_exit_code(&mut output, context, raw_output, self.blocking_codes);
        if let Some(denial) = find_sole_denial(context, stdout) {
            denial.apply_to(&mut output);
        }
        if matches!(self.stdout_format, StdoutFormat::ResultJson) {
            check_json_syntax(&mut output, context, stdout);
        }
        apply_event_rules(&mut output, context);

        let stderr = raw_output.stderr.trim();
        if !stderr.is_empty() {
            output.messages.push(format!("[stderr] {stderr}"));
        }
        if output.decision == Decision::Deny && context.can_block() {
            output.messages.push(format!("Hook denied: {}", definition.name));
        } else if let Some(failure) = raw_output.get_failure() {
            let cause = raw_output.exit_code.map_or(failure.summary, |code| format!("exit {code}"));
            output.messages.push(format!("Hook warning: {} ({cause})", definition.name));
        }
        output
    }
}
