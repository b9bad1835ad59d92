//! Inspection of a run, for `--explain` and `hook-runner test`.

use std::sync::Arc;

use indexmap::IndexMap;

use super::execution::Execution;
use super::record::HookRecord;
use super::run::Run;
use super::selector::{SelectionQuery, SkipReason, list_candidates};
use crate::model::Hook;
use crate::process::{ColdReason, ProcessResources};

pub struct Explanation<'a> {
    pub hook: &'a Arc<Hook>,
    /// The hook's record if it ran, or else why it did not.
    pub outcome: Result<&'a HookRecord, SkipReason>,
}

/// What a hook receives.
pub struct HookInput {
    pub variables: IndexMap<String, String>,
    /// A command's stdin, or a webhook's request body.
    pub body: String,
}

impl Run {
    /// Explains every hook for the event of a finished run, in execution order.
    pub fn explain_hooks(&self) -> Vec<Explanation<'_>> {
        let match_target = self.call.get_match_target();
        let query = SelectionQuery {
            event: self.call.event,
            match_target: match_target.as_deref(),
            is_error: self.call.is_error,
        };
        let mut explanations = Vec::new();
        for candidate in
            list_candidates(&self.executor.hook_set.resolved, query, &self.executor.services.settings.tool_map)
        {
            let hook = &candidate.resolved_hook.hook;
            let outcome = self.find_record(hook).ok_or_else(|| {
                let unmet_condition = || self.find_skip_reason(hook).map(SkipReason::Condition);
                candidate.get_skip_reason(query).or_else(unmet_condition).unwrap_or(SkipReason::AlreadyDenied)
            });
            explanations.push(Explanation { hook, outcome });
        }
        explanations
    }

    pub fn describe_hook_input(&self, hook: &Hook) -> HookInput {
        let context = hook.create_context(&self.call, &self.executor.services.settings);
        let Some(command) = hook.definition.action.as_command() else {
            return HookInput { variables: IndexMap::new(), body: hook.protocol.build_http_request(&context).body };
        };
        let input = self.executor.build_command_input(hook, command, &context);
        let variables = input.variables.into_iter().map(|variable| (variable.name.into(), variable.value.into()));
        HookInput { variables: variables.collect(), body: input.stdin.concat() }
    }

    /// Starts no process. Returns `None` if `hook` can start warm, or is not a command that can start at all.
    pub fn find_cold_reason(&self, hook: &Hook) -> Option<ColdReason> {
        self.executor.with_anticipated_job(hook, &self.call, ProcessResources::find_cold_reason)?
    }

    /// Executes `hook` in the foreground whether or not it is selected. Pass the result to `finish_with_execution`.
    pub fn execute_single_hook(&self, hook: &Hook) -> Execution {
        self.executor.execute_hook(hook, &self.call)
    }
}
