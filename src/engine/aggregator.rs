//! Combines the outputs of a call's hooks under the rules of docs/safety.md. It performs no I/O.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::execution::Execution;
use super::hook_rules::HookRules;
use super::output_change::OutputChange;
use super::output_redactor::{Confidentiality, OutputRedactor};
use super::record::{HookRecord, HookStatus};
use crate::model::{Call, Decision, DenyEffect, Event, Failure, FailureKind, HookOutput, Payload, ToolMap};
use crate::redaction::{Redaction, contains_mask_literal};

/// Has the form of a mask, so that `mergeOutput` also substitutes it for the original output.
const WITHHELD_OUTPUT: &str = "[REDACTED: output withheld because a hook failed]";

#[derive(Default)]
pub struct Aggregator {
    pub decision: Decision,
    /// Set if `decision` is blocking.
    pub reason: Option<String>,
    pub messages: Vec<String>,
    pub context: Vec<String>,
    pub notices: Vec<String>,
    pub stop_reason: Option<String>,
    pub records: Vec<HookRecord>,
    pub has_rewritten_input: bool,
    pub redactor: OutputRedactor,
    /// The inputs that hooks have allowed. An `allow` counts only if it is for the final input.
    allowed_inputs: Vec<Arc<Payload>>,
    /// Where the masked output goes in `messages`, for callers that pass the original output to `mergeOutput`.
    masked_copy_index: Option<usize>,
    /// An output whose masks `mergeOutput` would ignore, and the copy with labels that replaces it in `messages`.
    labeled_copy: Option<(Arc<Payload>, String)>,
}

impl Aggregator {
    /// After a deny, no further hook starts.
    pub fn is_denied(&self) -> bool {
        self.decision == Decision::Deny
    }

    /// Keeps the stronger decision, with the first reason given for it. `decision` must be blocking.
    pub fn block_action(&mut self, decision: Decision, reason: String) {
        if decision > self.decision {
            self.decision = decision;
            self.reason = Some(reason);
        }
    }

    pub fn clear_decision(&mut self) {
        self.decision = Decision::None;
        self.reason = None;
    }

    /// Merges `execution` into the result, applies its rewrites to `call`, and returns its record.
    pub fn add_execution(
        &mut self,
        hook: HookRules,
        execution: Execution,
        call: &mut Call,
        tool_map: &ToolMap,
    ) -> &HookRecord {
        let is_outdated = execution.has_outdated_output(call);
        let Execution {
            mut output, output_change, raw_output, duration, incomplete_input_error, input_snapshot, ..
        } = execution;
        let mut judged_input = input_snapshot;
        let mut is_rewritten = false;
        if let Some(rewrite) = take_input_rewrite(hook, &mut output, call, tool_map) {
            is_rewritten = self.apply_input_rewrite(&rewrite, call);
            judged_input = Some(rewrite);
        }
        if call.is_recheck {
            output = HookOutput {
                decision: output.decision,
                reason: output.reason,
                stop_reason: output.stop_reason,
                failure: output.failure,
                ..Default::default()
            };
            output.copy_reason_to_messages();
        }
        self.apply_stop_request(hook, &mut output);
        let is_blocked = self.apply_decision(hook, &mut output, judged_input);

        if let Some(error) = incomplete_input_error.or_else(|| output_change.find_failure(hook.is_filter)) {
            self.apply_incomplete_check(hook, error, &mut output);
        }
        // A dialect may give an exit code another meaning, but a filter that exits with it has not filtered.
        if hook.is_filter && output.failure.is_none() && matches!(output_change, OutputChange::None) {
            output.failure = raw_output.get_failure();
        }
        let message_index = self.messages.len();
        self.collect_texts(hook, &mut output);
        let mut status = HookStatus::Ok;
        if self.apply_output_change(output_change, call, message_index) || is_rewritten {
            status = HookStatus::Modified;
        }
        if let Some(failure) = &output.failure {
            status = self.apply_failure(hook, failure, call);
        }
        // Exit codes 126 and 127 can block, but they mean that the shell could not run the command.
        let has_failed_to_start = output.failure.is_some() && matches!(raw_output.exit_code, Some(126 | 127));
        if is_blocked && !has_failed_to_start {
            status = HookStatus::Denied;
        }
        self.records.push(HookRecord {
            exit_code: raw_output.exit_code,
            start_mode: raw_output.start_mode,
            is_recheck: call.is_recheck,
            cause: output.failure.as_ref().map(Failure::format_cause),
            loggable_cause: output.failure.map(|failure| failure.summary),
            hook_specific_output: output.hook_specific_output.and_then(|json| RawValue::from_string(json).ok()),
            ..HookRecord::new(hook.definition, status, duration)
        });
        if is_outdated || (self.redactor.has_replaced_output() && status != HookStatus::Ok) {
            self.update_quotations(call);
        }
        &self.records[self.records.len() - 1]
    }

    /// Must be called once, after the last execution.
    pub fn finish(&mut self, call: &Call) {
        if self.decision == Decision::None && self.allowed_inputs.iter().any(|input| input.is_equivalent(&call.input)) {
            self.decision = Decision::Allow;
        }
        if !self.redactor.has_replaced_output() {
            return;
        }
        let texts = [&mut self.messages, &mut self.context, &mut self.notices].into_iter().flatten();
        for text in texts.chain(&mut self.reason).chain(&mut self.stop_reason) {
            self.redactor.scrub_text(text);
        }
        for record in &mut self.records {
            for text in record.cause.iter_mut().chain([&mut record.name]) {
                self.redactor.scrub_text(text);
            }
            if let Some(hook_specific_output) = record.hook_specific_output.take() {
                let mut json = hook_specific_output.get().to_owned();
                self.redactor.scrub_json(&mut json);
                record.hook_specific_output = RawValue::from_string(json).ok();
            }
        }
        let masked_copy = match &self.labeled_copy {
            Some((output, labeled_output)) if Arc::ptr_eq(output, &call.output) => labeled_output.trim(),
            _ => call.output.text.trim(),
        };
        if let Some(index) = self.masked_copy_index
            && !self.messages.iter().any(|message| message == masked_copy)
        {
            self.messages.insert(index.min(self.messages.len()), masked_copy.to_owned());
        }
    }

    /// Returns whether the input changed. A recheck never changes it, so it always terminates.
    fn apply_input_rewrite(&mut self, rewrite: &Arc<Payload>, call: &mut Call) -> bool {
        if call.is_recheck || rewrite.is_equivalent(&call.input) {
            return false;
        }
        call.input = rewrite.clone();
        self.has_rewritten_input = true;
        true
    }

    /// Returns whether the tool output changed. `message_index` is where the hook's messages start.
    fn apply_output_change(&mut self, change: OutputChange, call: &mut Call, message_index: usize) -> bool {
        match change {
            OutputChange::MaskedCopy(Redaction { output, secrets, labeled_output, .. }) => {
                self.masked_copy_index = Some(message_index);
                self.redactor.replace_output(call, output, &Confidentiality::Spans(&secrets));
                self.labeled_copy = labeled_output.map(|text| (call.output.clone(), text));
            }
            OutputChange::Replacement { output, secrets } => {
                let confidentiality = match &secrets {
                    Some(secrets) => Confidentiality::Spans(secrets),
                    None if contains_mask_literal(&output) => Confidentiality::Everything,
                    None => Confidentiality::None,
                };
                self.redactor.replace_output(call, output, &confidentiality);
            }
            OutputChange::None | OutputChange::UnlocatedMasks | OutputChange::FilterFailure(_) => return false,
        }
        true
    }

    /// Keeps the texts collected so far from restoring an output that was replaced.
    fn update_quotations(&mut self, call: &Call) {
        let current_output = &call.output.text;
        for texts in [&mut self.messages, &mut self.context, &mut self.notices] {
            self.redactor.update_quotations(texts, current_output);
        }
        for text in self.records.iter_mut().map(|record| &mut record.cause).chain([&mut self.stop_reason]) {
            let Some(old_text) = text.take() else { continue };
            let mut texts = vec![old_text];
            self.redactor.update_quotations(&mut texts, current_output);
            *text = Some(texts.pop().unwrap_or_else(|| current_output.clone()));
        }
    }

    /// A request to halt the agent also denies the pending action.
    fn apply_stop_request(&mut self, hook: HookRules, output: &mut HookOutput) {
        if hook.definition.is_background {
            return;
        }
        let Some(mut reason) = output.stop_reason.take() else { return };
        if reason.is_empty() || reason == "true" {
            reason = format!("Hook {} asked the agent to stop", hook.definition.name);
        }
        if hook.can_block_action() {
            output.raise_decision(Decision::Deny, Some(reason.clone()));
        }
        self.notices.push(reason.clone());
        self.stop_reason.get_or_insert(reason);
    }

    /// Returns whether the hook blocked the action. `judged_input` is the input that its decision is about.
    fn apply_decision(&mut self, hook: HookRules, output: &mut HookOutput, judged_input: Option<Arc<Payload>>) -> bool {
        let decision = output.decision;
        if !decision.is_blocking() {
            if decision == Decision::Allow && hook.can_block() {
                self.allowed_inputs.extend(judged_input);
            }
            return false;
        }
        if hook.can_block() {
            let prefix = if decision == Decision::Deny { "Hook denied" } else { "Hook asks for approval" };
            let reason = output.reason.clone().unwrap_or_else(|| format!("{prefix}: {}", hook.definition.name));
            self.block_action(decision, reason);
            return true;
        }
        if hook.policy.forwards_denial_reason {
            match hook.definition.event.get_deny_effect() {
                DenyEffect::AddContext => output.context.extend(output.reason.take()),
                DenyEffect::AddNotice => output.notices.extend(output.reason.take()),
                DenyEffect::Block | DenyEffect::BlockIfSupported | DenyEffect::PreventStop | DenyEffect::Ignore => {}
            }
        }
        false
    }

    /// `error` says why the hook's result is unreliable. It is a failure for a guard or a fail-closed hook.
    fn apply_incomplete_check(&mut self, hook: HookRules, error: Failure, output: &mut HookOutput) {
        if output.decision == Decision::Deny && hook.can_block() {
            return;
        }
        if hook.definition.is_guard() || hook.is_fail_closed() {
            output.failure = Some(error);
        } else {
            self.notices.push(format!(
                "Hook {} may have missed something: {}",
                hook.definition.name,
                error.format_cause()
            ));
        }
    }

    fn collect_texts(&mut self, hook: HookRules, output: &mut HookOutput) {
        // The stdout of a failed filter may contain part of the output that is about to be withheld.
        let withholds_output =
            hook.is_fail_closed() && hook.definition.can_rewrite_output() && output.failure.is_some();
        if !withholds_output {
            self.messages.append(&mut output.messages);
            self.context.append(&mut output.context);
        }
        self.notices.append(&mut output.notices);
    }

    fn apply_failure(&mut self, hook: HookRules, failure: &Failure, call: &mut Call) -> HookStatus {
        let is_unchecked = hook.leaves_call_unchecked(failure);
        let predicate = if is_unchecked { "could not check this call" } else { "failed" };
        let notice = format!("Hook {} {predicate}: {}", hook.definition.name, failure.format_cause());

        if hook.can_block_action() {
            if hook.is_fail_closed() {
                self.block_action(Decision::Deny, notice.clone());
            } else if is_unchecked || failure.kind == FailureKind::PromiseInSyncCall {
                self.block_action(Decision::Ask, notice.clone());
            }
        } else if hook.is_fail_closed() && hook.definition.can_rewrite_output() && call.output.text != WITHHELD_OUTPUT {
            self.masked_copy_index = Some(self.messages.len());
            self.redactor.replace_output(call, WITHHELD_OUTPUT.to_owned(), &Confidentiality::Everything);
        }
        // A recheck usually repeats the failure of the first run.
        if !call.is_recheck || !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
        if is_unchecked { HookStatus::Unchecked } else { HookStatus::Failed }
    }
}

/// Returns the hook's rewrite of the input if it is valid. An invalid one becomes a failure or a deny in `output`.
fn take_input_rewrite(
    hook: HookRules,
    output: &mut HookOutput,
    call: &Call,
    tool_map: &ToolMap,
) -> Option<Arc<Payload>> {
    if hook.definition.is_background || !matches!(hook.definition.event, Event::PreToolUse | Event::PermissionRequest) {
        return None;
    }
    let rewrite = Payload::new(output.rewritten_input.take()?);
    if call.is_recheck {
        return Some(rewrite);
    }
    if call.input.is_json() && !rewrite.is_json() {
        output.record_failure(Failure::from_malformed_output("the rewrite of a JSON input is not JSON"));
        // The approval was for the rewrite.
        if output.decision == Decision::Allow {
            output.decision = Decision::None;
        }
        return None;
    }
    if let Some(field) = tool_map.find_missing_field(call, &rewrite.text) {
        let reason = format!("Hook {} rewrote the input without the required field `{field}`", hook.definition.name);
        output.raise_decision(Decision::Deny, Some(reason));
        output.copy_reason_to_messages();
        return None;
    }
    Some(rewrite)
}
