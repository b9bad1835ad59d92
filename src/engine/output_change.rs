//! Determines what a post-tool hook did to the tool output.

use std::ops::Range;

use super::stderr_scan::find_error_line;
use crate::json::RawObject;
use crate::model::{Failure, HookContext, HookOutput, Protocol, RawOutput};
use crate::redaction::{
    HookRole, Redaction, StdoutAnalysis, analyze_stdout, contains_mask_literal, find_unchanged_lines,
};

#[derive(Default)]
pub enum OutputChange {
    #[default]
    None,
    /// Stdout is a masked copy.
    MaskedCopy(Redaction),
    /// The hook returned `output` explicitly. `secrets` is `None` unless that is a masked copy too.
    Replacement { output: String, secrets: Option<Vec<String>> },
    /// Stdout has masks that cannot be located in the output, or is a filter's truncated copy.
    UnlocatedMasks,
    /// A failure that counts only if the hook is a filter.
    FilterFailure(Failure),
}

impl OutputChange {
    /// Moves the rewrite or the masked copy out of `hook_output`, which is the dialect's interpretation of `raw_output`.
    pub fn extract(
        protocol: &dyn Protocol,
        context: &HookContext,
        role: HookRole,
        raw_output: &RawOutput,
        hook_output: &mut HookOutput,
    ) -> Self {
        let definition = context.definition;
        let stdout = raw_output.get_trimmed_stdout();
        let tool_output = &context.call.output.text;
        let Some(command) = definition.action.as_command().filter(|_| !definition.replaces_output) else {
            // Without stdout, the first message would be the hook's stderr.
            if stdout.is_empty() && hook_output.rewritten_output.is_none() {
                return OutputChange::None;
            }
            return OutputChange::extract_from_result(tool_output, role, hook_output);
        };
        let parser = StdoutParser { protocol, context, raw_output };
        let change = if stdout.is_empty() { OutputChange::None } else { parser.extract_change(role, hook_output) };
        if !matches!(change, OutputChange::None) || raw_output.get_failure().is_some() {
            return change;
        }
        let failure = find_unreported_failure(&command.get_text(), raw_output, tool_output);
        failure.map_or(OutputChange::None, OutputChange::FilterFailure)
    }

    /// Moves the rewrite, or a first message that is a masked copy, out of `hook_output`.
    pub(super) fn extract_from_result(tool_output: &str, role: HookRole, hook_output: &mut HookOutput) -> Self {
        if let Some(output) = hook_output.rewritten_output.take() {
            if output == tool_output {
                return OutputChange::None;
            }
            let secrets = match analyze_stdout(tool_output, &output, role) {
                StdoutAnalysis::Redaction(redaction) => Some(redaction.secrets),
                StdoutAnalysis::Message | StdoutAnalysis::UnlocatedMasks => None,
            };
            return OutputChange::Replacement { output, secrets };
        }
        let Some(message) = hook_output.messages.first() else { return OutputChange::None };
        // A reason may quote masked text.
        let role = if hook_output.reason.as_ref() == Some(message) { HookRole::Other } else { role };
        let change = OutputChange::from_analysis(analyze_stdout(tool_output, message, role), tool_output, message);
        if matches!(change, OutputChange::MaskedCopy(_)) {
            hook_output.messages.remove(0);
        }
        change
    }

    fn from_analysis(analysis: StdoutAnalysis, tool_output: &str, stdout: &str) -> Self {
        match analysis {
            StdoutAnalysis::Redaction(redaction) => OutputChange::MaskedCopy(redaction),
            StdoutAnalysis::UnlocatedMasks => OutputChange::UnlocatedMasks,
            StdoutAnalysis::Message if has_unrelated_masks(tool_output, stdout) => {
                OutputChange::FilterFailure(create_unlocated_masks_failure())
            }
            StdoutAnalysis::Message => OutputChange::None,
        }
    }

    /// Returns why the output may still have a secret that the hook should have masked.
    pub fn find_failure(&self, is_filter: bool) -> Option<Failure> {
        match self {
            OutputChange::UnlocatedMasks => Some(create_unlocated_masks_failure()),
            OutputChange::FilterFailure(failure) if is_filter => Some(failure.clone()),
            _ => None,
        }
    }
}

/// True if `stdout` has a mask literal that is neither from the output nor an addition to an unchanged copy.
fn has_unrelated_masks(tool_output: &str, stdout: &str) -> bool {
    contains_mask_literal(stdout)
        && !contains_mask_literal(tool_output)
        && find_unchanged_lines(tool_output, stdout).is_none()
}

fn create_unlocated_masks_failure() -> Failure {
    Failure::from_hook_error("its masked copy differs from the output in other ways too, so it was not used")
}

/// Returns the failure of a command that exited with code 0 and printed no copy of `tool_output`. A shell discards the
/// exit codes inside a pipeline or substitution.
fn find_unreported_failure(command_text: &str, raw_output: &RawOutput, tool_output: &str) -> Option<Failure> {
    let stdout = raw_output.get_trimmed_stdout();
    if tool_output.trim().is_empty() {
        return None;
    }
    if stdout.is_empty() && tool_output.trim_start().starts_with(r"\c") && command_text.contains("echo ") {
        return Some(Failure::from_hook_error(r"printed no copy of the output, since `echo` stops at `\c`"));
    }
    let error_line = find_error_line(&raw_output.stderr, tool_output)?;
    if find_unchanged_lines(tool_output, stdout).is_some() {
        return None;
    }
    Some(Failure::from_hook_error("printed an error and no copy of the output").with_detail(error_line))
}

/// Separates a copy of the tool output in a command's stdout from the text that is addressed to the dialect.
struct StdoutParser<'a> {
    protocol: &'a dyn Protocol,
    context: &'a HookContext<'a>,
    raw_output: &'a RawOutput,
}

impl StdoutParser<'_> {
    /// If stdout has a copy, `hook_output` becomes the interpretation of the rest, since a copy's keys are tool data.
    fn extract_change(&self, role: HookRole, hook_output: &mut HookOutput) -> OutputChange {
        let stdout = self.raw_output.get_trimmed_stdout();
        let tool_output = &self.context.call.output.text;
        let mut empty_output = self.parse_stdout(String::new());
        let is_malformed = hook_output.failure.is_some() && empty_output.failure.is_none();
        empty_output.failure.clone_from(&hook_output.failure);
        let is_message = hook_output.messages.first().is_some_and(|message| message == stdout);
        let is_result = !is_message && *hook_output != empty_output;
        // Some lines of a result object or of a rewrite may resemble a copy.
        let is_indivisible = is_result && (hook_output.has_rewrite() || RawObject::parse(stdout).is_some());
        let is_all_of_stdout = |range: &Range<usize>| stdout[range.clone()].trim().len() == stdout.len();

        let analysis = self.analyze_mapped_copy(role).unwrap_or_else(|| analyze_stdout(tool_output, stdout, role));
        let ends_with_reason = hook_output.reason.as_ref().is_some_and(|reason| stdout.ends_with(reason));
        let is_decision_in_unlocated_copy = role == HookRole::Filter
            && analysis == StdoutAnalysis::UnlocatedMasks
            && !is_indivisible
            && !ends_with_reason;
        if let StdoutAnalysis::Redaction(redaction) = &analysis
            && (!is_indivisible || is_all_of_stdout(&redaction.copy_range))
        {
            *hook_output = self.parse_stdout_without(&redaction.copy_range);
            // The other lines are banners, unless they have a decision.
            if !hook_output.decision.is_blocking() && hook_output.stop_reason.is_none() {
                *hook_output = self.parse_stdout(String::new());
            }
        } else if (is_result || is_malformed)
            && let Some(range) = find_unchanged_lines(tool_output, stdout)
            && (is_all_of_stdout(&range) || role == HookRole::Filter && !is_indivisible)
        {
            *hook_output = self.parse_stdout_without(&range);
        } else if is_result && !is_decision_in_unlocated_copy {
            // The messages of a dialect may also hold stderr.
            if hook_output.messages == empty_output.messages && !hook_output.has_rewrite() {
                return OutputChange::None;
            }
            return OutputChange::extract_from_result(tool_output, role, hook_output);
        }
        OutputChange::from_analysis(analysis, tool_output, stdout)
    }

    /// Returns a redaction if stdout is a masked copy of the object in which a dialect wraps a shell tool's text.
    fn analyze_mapped_copy(&self, role: HookRole) -> Option<StdoutAnalysis> {
        let HookContext { call, settings, .. } = self.context;
        let stdout = self.raw_output.get_trimmed_stdout();
        let object = RawObject::parse(stdout)?;
        let mapped_output = settings.tool_map.map_output(call)?;
        if !RawObject::parse(&mapped_output)?.iter().all(|(key, _)| object.contains_key(key)) {
            return None;
        }
        let copy = settings.tool_map.unmap_output(call, stdout);
        let StdoutAnalysis::Redaction(redaction) = analyze_stdout(&call.output.text, &copy, role) else { return None };
        Some(StdoutAnalysis::Redaction(Redaction { copy_range: 0..stdout.len(), ..redaction }))
    }

    fn parse_stdout_without(&self, range: &Range<usize>) -> HookOutput {
        let stdout = self.raw_output.get_trimmed_stdout();
        self.parse_stdout(format!("{}\n{}", &stdout[..range.start], &stdout[range.end..]))
    }

    /// Returns the dialect's interpretation of the same execution with another `stdout`.
    fn parse_stdout(&self, stdout: String) -> HookOutput {
        let RawOutput { failure, stderr, .. } = self.raw_output;
        let raw_output = RawOutput { stdout, stderr: stderr.clone(), failure: failure.clone(), ..*self.raw_output };
        let mut hook_output = self.protocol.parse_output(self.context, &raw_output);
        if let Some(failure) = raw_output.failure {
            hook_output.apply_abnormal_exit(failure);
        }
        hook_output
    }
}
