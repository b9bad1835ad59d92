//! Decides which hooks a call runs.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::Arc;

use crate::config::{HookState, ResolvedHook, ResolvedHooks, WatchedFile};
use crate::model::{Event, Hook, HookDefinition, ToolMap};

/// What the host must send for a call. Each variant costs more to collect than the previous one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum RequiredData {
    /// No hook applies, so the call is complete.
    #[default]
    Nothing,
    Payload,
    PayloadAndEnvironment,
}

/// What the hooks of a post-tool call can do with the tool output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputAccess {
    None,
    Read,
    Rewrite,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SkipReason {
    #[error("it is disabled")]
    Disabled,
    #[error("the project has a hook of the same name")]
    Overridden,
    #[error("it is untrusted; see `hook-runner trust`")]
    Untrusted,
    #[error("`{matcher}` does not match {target}")]
    MatcherMismatch { matcher: String, target: String },
    #[error("the same handler comes earlier")]
    Duplicate,
    /// From `Protocol::find_skip_reason`. It depends on the payload, so it is evaluated when the hook is due.
    #[error("{0}")]
    Condition(&'static str),
    #[error("an earlier hook denied the call")]
    AlreadyDenied,
}

/// The part of a call that selection depends on.
#[derive(Clone, Copy)]
pub struct SelectionQuery<'a> {
    pub event: Event,
    /// Without a target, every matcher matches.
    pub match_target: Option<&'a str>,
    pub is_error: bool,
}

/// A hook for the event of a query.
pub struct Candidate<'a> {
    pub resolved_hook: &'a ResolvedHook,
    pub is_match: bool,
    is_duplicate: bool,
}

/// The hooks that a query selects, in execution order.
#[derive(Default)]
pub struct Selection {
    pub hooks: Vec<Arc<Hook>>,
    pub required_data: RequiredData,
    /// The scripts of all matching hooks, trusted or not.
    scripts: Vec<WatchedFile>,
}

impl Selection {
    pub fn get_output_access(&self) -> OutputAccess {
        if self.hooks.iter().any(|hook| hook.definition.can_rewrite_output()) {
            OutputAccess::Rewrite
        } else if self.hooks.is_empty() {
            OutputAccess::None
        } else {
            OutputAccess::Read
        }
    }

    pub fn has_changed_script(&self) -> bool {
        self.scripts.iter().any(WatchedFile::has_changed)
    }
}

pub fn select_hooks(resolved: &ResolvedHooks, query: SelectionQuery, tool_map: &ToolMap) -> Selection {
    let mut selection = Selection::default();
    for candidate in list_candidates(resolved, query, tool_map).iter().filter(|candidate| candidate.is_match) {
        let ResolvedHook { hook, scripts, .. } = candidate.resolved_hook;
        selection.scripts.extend_from_slice(scripts);
        if candidate.get_skip_reason(query).is_none() {
            let reads_environment = hook.definition.action.reads_environment();
            let required_data =
                if reads_environment { RequiredData::PayloadAndEnvironment } else { RequiredData::Payload };
            selection.required_data = selection.required_data.max(required_data);
            selection.hooks.push(hook.clone());
        }
    }
    selection
}

pub fn list_candidates<'a>(
    resolved: &'a ResolvedHooks,
    query: SelectionQuery,
    tool_map: &ToolMap,
) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    let mut handler_keys = HashSet::new();
    for resolved_hook in resolved.hooks.iter().filter(|resolved_hook| is_triggered(&resolved_hook.hook, query)) {
        let hook = &resolved_hook.hook;
        let is_match =
            query.match_target.is_none_or(|target| hook.protocol.matches_target(&hook.definition, target, tool_map));
        let mut is_duplicate = resolved_hook.state == HookState::Duplicate;
        if is_match
            && resolved_hook.state == HookState::Active
            && let Some(key) = hook.get_deduplication_key()
        {
            is_duplicate = !handler_keys.insert(key);
        }
        candidates.push(Candidate { resolved_hook, is_match, is_duplicate });
    }
    if query.event.is_post_tool() {
        candidates.sort_by(|left, right| {
            compare_post_tool_hooks(&left.resolved_hook.hook.definition, &right.resolved_hook.hook.definition)
        });
    }
    candidates
}

/// Orders the hooks so that the tool output is filtered before it leaves the call or the machine.
fn compare_post_tool_hooks(left: &HookDefinition, right: &HookDefinition) -> Ordering {
    let by_mode = right.is_synchronous().cmp(&left.is_synchronous());
    let by_priority = right.priority.total_cmp(&left.priority);
    by_mode.then(by_priority).then(left.action.is_remote().cmp(&right.action.is_remote()))
}

impl Candidate<'_> {
    /// Returns `None` if the hook is selected.
    pub fn get_skip_reason(&self, query: SelectionQuery) -> Option<SkipReason> {
        match self.resolved_hook.state {
            HookState::Disabled => Some(SkipReason::Disabled),
            HookState::Overridden => Some(SkipReason::Overridden),
            HookState::Untrusted => Some(SkipReason::Untrusted),
            HookState::Active | HookState::Duplicate if !self.is_match => Some(SkipReason::MatcherMismatch {
                matcher: self.resolved_hook.hook.definition.matcher.source.clone().unwrap_or_default(),
                target: query.match_target.unwrap_or_default().to_owned(),
            }),
            HookState::Active | HookState::Duplicate => self.is_duplicate.then_some(SkipReason::Duplicate),
        }
    }
}

/// A `PreToolUse` call also fires `ToolCallStart`, and a failed `PostToolUse` call also fires `PostToolUseFailure`.
fn is_triggered(hook: &Hook, query: SelectionQuery) -> bool {
    match (query.event, hook.definition.event) {
        (Event::PreToolUse, Event::ToolCallStart) => true,
        (Event::PostToolUse, Event::PostToolUseFailure) => query.is_error,
        (Event::PostToolUse, Event::PostToolUse) => !query.is_error || hook.get_policy().runs_after_tool_error,
        (call_event, hook_event) => call_event == hook_event,
    }
}
