//! Requests warm processes for the hooks that a session is about to run, so that their first calls are warm too.

use std::sync::Arc;

use super::executor::Executor;
use super::task_tracker::TaskKind;
use crate::config::HookState;
use crate::model::{Call, Event, Hook, Payload, ShutdownBehavior};
use crate::process::{Job, ProcessResources};

/// The pool has room for no more.
const MAX_WARMED_HOOKS: usize = 32;
/// The events that follow in most turns, by how soon and how often.
const WARMED_EVENTS: &[Event] =
    &[Event::PreToolUse, Event::ToolCallStart, Event::PostToolUse, Event::UserPromptSubmit, Event::Stop];

/// After one of these events, the agent waits for its user or its model, which leaves time to start interpreters.
pub(super) fn precedes_tool_calls(event: Event) -> bool {
    matches!(event, Event::SessionStart | Event::UserPromptSubmit)
}

impl Executor {
    /// Does its work on another thread, and only for hooks that are trusted and enabled.
    pub(super) fn warm_hooks_after(&self, call: &Call) {
        if !self.services.allows_warm_start || !precedes_tool_calls(call.event) {
            return;
        }
        let hooks = self.list_warmed_hooks();
        if hooks.is_empty() || !self.hook_set.begin_warming() {
            return;
        }
        let host = &self.services.host;
        let runner_id = self.services.runner_id;
        let executor = Executor { cancellation: Arc::default(), ..self.clone() };
        // As a task, it ends before `close` stops the warm processes.
        let task_kind =
            TaskKind::BackgroundHook { runner_id, shutdown_behavior: ShutdownBehavior::WaitForExit, payload_bytes: 0 };
        let task_guard = host.tasks.register_task(task_kind, executor.cancellation.clone());
        let call = call.clone();
        host.resources.call_threads.spawn_task(runner_id.number, move || {
            let call_guard = executor.services.host.resources.processes.begin_call();
            // The pool prefers the latest requests.
            for hook in hooks.iter().rev() {
                executor.with_anticipated_job(hook, &call, ProcessResources::request_warm_process);
            }
            executor.hook_set.end_warming();
            drop(call_guard);
            drop(task_guard);
        });
    }

    /// Calls `use_job` with the job of `hook` for an empty payload, in the session, directory and environment of `call`.
    /// Returns `None` if the hook is not a command.
    pub(super) fn with_anticipated_job<T>(
        &self,
        hook: &Hook,
        call: &Call,
        use_job: impl FnOnce(&ProcessResources, Job) -> T,
    ) -> Option<T> {
        let command = hook.definition.action.as_command()?;
        // A variable in the command must not be empty, or the command would need a shell.
        let call = Call {
            event: hook.definition.event,
            tool_name: "tool".into(),
            input: Payload::new(r#"{"file_path":"file"}"#.into()),
            output: Payload::new("output".into()),
            fields: Arc::default(),
            ..call.clone()
        };
        Some(self.with_job(hook, command, &hook.create_context(&call, &self.services.settings), use_job))
    }

    fn list_warmed_hooks(&self) -> Vec<Arc<Hook>> {
        let active_hooks =
            self.hook_set.resolved.hooks.iter().filter(|resolved_hook| resolved_hook.state == HookState::Active);
        let commands = active_hooks
            .map(|resolved_hook| &resolved_hook.hook)
            .filter(|hook| hook.definition.action.as_command().is_some());
        let list_event_hooks =
            |event: &'static Event| commands.clone().filter(move |hook| hook.definition.event == *event);
        WARMED_EVENTS.iter().flat_map(list_event_hooks).take(MAX_WARMED_HOOKS).cloned().collect()
    }
}
