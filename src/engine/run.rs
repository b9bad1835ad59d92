//! Schedules the hooks of one call. Sync calls, async calls and the CLI all drive this state machine.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::aggregator::Aggregator;
use super::execution::Execution;
use super::executor::{Dispatch, Executor};
use super::hook_rules::HookRules;
use super::host_call::{HostCall, HostFunction, HostResponse};
use super::recheck::RecheckTracker;
use super::record::{HookRecord, HookStatus};
use super::result::{CallbackPayload, HookResult};
use super::selector::Selection;
use super::task_tracker::{TaskGuard, TaskKind};
use crate::limits::{MAX_CONSECUTIVE_BLOCKED_STOPS, PayloadTooLarge};
use crate::model::{Call, Decision, DenyEffect, Event, ExecutionOrder, Failure, Hook};
use crate::system::cancellation::CancellationToken;

/// Whether `Run::advance` may block its thread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockingMode {
    Blocking,
    NonBlocking,
}

/// Why `Run::advance` returned.
pub enum Step {
    /// `Run::get_result` is final.
    Done,
    /// The host must call the function and pass its outcome to `Run::resume`.
    CallHost(HostCall),
    /// The next hook needs `BlockingMode::Blocking`.
    WouldBlock,
}

pub struct Run {
    pub call: Call,
    pub(super) executor: Executor,
    selection: Arc<Selection>,
    is_payload_too_large: bool,
    aggregator: Aggregator,
    /// The hook of each of the aggregator's records.
    recorded_hooks: Vec<Arc<Hook>>,
    /// The indices in `selection.hooks` of the hooks that remain to be started or aggregated.
    pending_indices: VecDeque<usize>,
    /// Executions that have finished but are not aggregated yet, by hook index.
    completed_executions: HashMap<usize, Execution>,
    /// The start time of each JavaScript function that has not returned, by hook index.
    pending_host_calls: HashMap<usize, Instant>,
    recheck_tracker: RecheckTracker,
}

impl Run {
    pub(super) fn new(executor: Executor, selection: Arc<Selection>, call: Call, is_payload_too_large: bool) -> Self {
        Run {
            call,
            executor,
            pending_indices: (0..selection.hooks.len()).collect(),
            selection,
            is_payload_too_large,
            aggregator: Aggregator::default(),
            recorded_hooks: Vec::new(),
            completed_executions: HashMap::default(),
            pending_host_calls: HashMap::default(),
            recheck_tracker: RecheckTracker::default(),
        }
    }

    pub fn get_cancellation(&self) -> &Arc<CancellationToken> {
        &self.executor.cancellation
    }

    pub fn get_selected_hooks(&self) -> &[Arc<Hook>] {
        &self.selection.hooks
    }

    /// Hold the guard while another thread drives this run, so that the exit of the host cancels it.
    pub fn register_task(&self) -> TaskGuard {
        self.executor.services.host.tasks.register_task(TaskKind::Call, self.executor.cancellation.clone())
    }

    pub fn get_callback_payload(&self) -> CallbackPayload<'_> {
        CallbackPayload::new(&self.aggregator, &self.call)
    }

    pub fn get_result(&self) -> HookResult<'_> {
        HookResult::from_call(&self.aggregator, &self.call)
    }

    /// Processes hooks in order until the run is done or needs the host or another thread.
    pub fn advance(&mut self, mode: BlockingMode) -> Step {
        while let Some(index) = self.take_next_index() {
            match self.process_hook(index, mode) {
                ControlFlow::Continue(()) => {}
                ControlFlow::Break(Step::WouldBlock) => {
                    self.pending_indices.push_front(index);
                    return Step::WouldBlock;
                }
                ControlFlow::Break(step) => return step,
            }
        }
        self.finish_call();
        Step::Done
    }

    /// Takes the outcome of a `Step::CallHost`. For a background hook, this may happen after the run is done.
    pub fn resume(&mut self, hook_index: usize, response: HostResponse) {
        let Some(start_time) = self.pending_host_calls.remove(&hook_index) else { return };
        let hook = &self.selection.hooks[hook_index];
        let raw_output = response.into_raw_output(hook.get_timeout());
        let execution = self.executor.parse_host_response(hook, &self.call, raw_output, start_time.elapsed());
        if hook.definition.is_background {
            self.executor.services.record_background_result(hook, execution, &self.call);
        } else {
            self.aggregate_selected_hook(hook_index, execution);
        }
    }

    /// Moves the notices and context that are queued for this session into the result.
    pub fn collect_queued_notices(&mut self) {
        let Aggregator { context, notices, .. } = &mut self.aggregator;
        self.executor.services.notices.drain_into(&self.call.session_id, context, notices);
    }

    /// Makes `execution` the whole result of a run that is never advanced.
    pub fn finish_with_execution(&mut self, hook: &Arc<Hook>, execution: Execution) {
        self.aggregate_execution(hook, execution);
        self.aggregator.finish(&self.call);
    }

    /// Returns the last record of `hook`.
    pub(super) fn find_record(&self, hook: &Arc<Hook>) -> Option<&HookRecord> {
        let index = self.recorded_hooks.iter().rposition(|recorded_hook| Arc::ptr_eq(recorded_hook, hook))?;
        self.aggregator.records.get(index)
    }

    pub(super) fn find_skip_reason(&self, hook: &Hook) -> Option<&'static str> {
        hook.protocol.find_skip_reason(&hook.create_context(&self.call, &self.executor.services.settings))
    }

    /// After the first pass, starts the recheck of the guards that judged an input other than the final one.
    fn take_next_index(&mut self) -> Option<usize> {
        if self.pending_indices.is_empty() && self.aggregator.has_rewritten_input && !self.call.is_recheck {
            self.pending_indices =
                self.recheck_tracker.list_outdated_hooks(&self.selection.hooks, &self.call.input).into();
            self.call.is_recheck = true;
        }
        self.pending_indices.pop_front()
    }

    fn process_hook(&mut self, index: usize, mode: BlockingMode) -> ControlFlow<Step> {
        // A hook that has already run in parallel counts even after a deny.
        if self.completed_executions.contains_key(&index) {
            return self.aggregate_completed_execution(index, mode);
        }
        if self.aggregator.is_denied() || self.executor.cancellation.is_cancelled() {
            return ControlFlow::Continue(());
        }
        let hook = self.selection.hooks[index].clone();
        if self.is_payload_too_large {
            self.aggregate_selected_hook(index, Execution::from_failure(Failure::from_hook_error(PayloadTooLarge)));
            return ControlFlow::Continue(());
        }
        if self.find_skip_reason(&hook).is_some() {
            self.recheck_tracker.record_input(index, self.call.input.clone());
            return ControlFlow::Continue(());
        }
        match self.executor.dispatch_hook(&hook, &self.call) {
            Dispatch::Done(execution) => self.aggregate_selected_hook(index, *execution),
            Dispatch::Queued => self.record_queued_hook(hook),
            Dispatch::CallHost(function) => return ControlFlow::Break(self.begin_host_call(index, function)),
            Dispatch::WouldBlock if mode == BlockingMode::NonBlocking => return ControlFlow::Break(Step::WouldBlock),
            Dispatch::WouldBlock => {
                self.execute_group(index);
                return self.aggregate_completed_execution(index, mode);
            }
        }
        ControlFlow::Continue(())
    }

    fn begin_host_call(&mut self, hook_index: usize, function: HostFunction) -> Step {
        let hook = &self.selection.hooks[hook_index];
        let is_background = hook.definition.is_background;
        let host_call =
            HostCall { function, hook_index, event: hook.definition.event, timeout: hook.get_timeout(), is_background };
        self.pending_host_calls.insert(hook_index, Instant::now());
        if is_background {
            self.record_queued_hook(hook.clone());
        }
        Step::CallHost(host_call)
    }

    /// Executes the hook at `first_index`, together with the pending hooks that may run in parallel with it.
    fn execute_group(&mut self, first_index: usize) {
        let hooks = &self.selection.hooks;
        let mut indices = vec![first_index];
        // The hooks after a filter must receive its output.
        let mut ends_with_filter = self.executor.services.is_filter(&hooks[first_index]);
        for &index in &self.pending_indices {
            let hook = &hooks[index];
            if ends_with_filter || !are_in_same_parallel_group(&hooks[first_index], hook) {
                break;
            }
            if Executor::can_execute_in_parallel(hook)
                && !self.completed_executions.contains_key(&index)
                && self.find_skip_reason(hook).is_none()
            {
                indices.push(index);
                ends_with_filter = self.executor.services.is_filter(hook);
            }
        }
        let group: Vec<&Hook> = indices.iter().map(|index| &*hooks[*index]).collect();
        let executions = self.executor.execute_in_parallel(&group, &self.call);
        self.completed_executions.extend(indices.into_iter().zip(executions));
    }

    /// If the execution's rewrite is based on an outdated value, the hook runs again on the current one.
    fn aggregate_completed_execution(&mut self, index: usize, mode: BlockingMode) -> ControlFlow<Step> {
        let has_conflict = self.completed_executions[&index].has_conflicting_rewrite(&self.call);
        if has_conflict && mode == BlockingMode::NonBlocking {
            return ControlFlow::Break(Step::WouldBlock);
        }
        let mut execution =
            self.completed_executions.remove(&index).expect("the caller has checked that the execution exists");
        if has_conflict && !self.aggregator.is_denied() {
            let first_output = execution.output;
            execution = self.executor.execute_hook(&self.selection.hooks[index], &self.call);
            if first_output.decision.is_blocking() {
                execution.output.raise_decision(first_output.decision, first_output.reason);
            }
            execution.output.stop_reason = execution.output.stop_reason.or(first_output.stop_reason);
        }
        self.aggregate_selected_hook(index, execution);
        ControlFlow::Continue(())
    }

    fn aggregate_selected_hook(&mut self, index: usize, execution: Execution) {
        if let Some(input) = &execution.input_snapshot {
            self.recheck_tracker.record_input(index, input.clone());
        }
        let previous_input = self.call.input.clone();
        self.aggregate_execution(&self.selection.hooks[index].clone(), execution);
        if !Arc::ptr_eq(&previous_input, &self.call.input) {
            self.recheck_tracker.record_rewrite(index);
        }
    }

    /// Adds `execution` to the result and to the run log.
    fn aggregate_execution(&mut self, hook: &Arc<Hook>, execution: Execution) {
        let services = &self.executor.services;
        let rules =
            HookRules { forces_fail_closed: self.is_payload_too_large, ..services.classify_hook(hook, &execution) };
        let record = self.aggregator.add_execution(rules, execution, &mut self.call, &services.settings.tool_map);
        services.log_record(record, &self.call);
        self.recorded_hooks.push(hook.clone());
    }

    fn record_queued_hook(&mut self, hook: Arc<Hook>) {
        self.aggregator.records.push(HookRecord::new(&hook.definition, HookStatus::Queued, Duration::ZERO));
        self.recorded_hooks.push(hook);
    }

    fn finish_call(&mut self) {
        self.call.is_recheck = false;
        self.aggregator.finish(&self.call);
        let is_cancelled = self.executor.cancellation.is_cancelled();
        if is_cancelled {
            self.aggregator.block_action(Decision::Deny, "The call was cancelled".into());
        } else if self.call.event.get_deny_effect() == DenyEffect::PreventStop {
            self.apply_stop_limit();
        } else if matches!(self.call.event, Event::UserPromptSubmit | Event::SessionEnd) {
            self.executor.services.stop_limiter.reset_session(&self.call.session_id);
        }
        let builtin_notices = self.executor.services.builtins.observe_call(&self.call, self.aggregator.decision);
        self.aggregator.notices.extend(builtin_notices);
        // The caller discards the result of a cancelled call, so queued notices wait for the next one.
        if !is_cancelled {
            self.executor.warm_hooks_after(&self.call);
            self.collect_queued_notices();
        }
    }

    /// A request to halt takes precedence over a hook that blocks the stop.
    fn apply_stop_limit(&mut self) {
        let stop_limiter = &self.executor.services.stop_limiter;
        if self.aggregator.stop_reason.is_some() {
            stop_limiter.record_allowed_stop(&self.call);
            self.aggregator.clear_decision();
        } else if !self.aggregator.decision.is_blocking() {
            stop_limiter.record_allowed_stop(&self.call);
        } else if !stop_limiter.try_record_blocked_stop(&self.call) {
            let event_name = self.call.event.get_name();
            let notice =
                format!("Hooks blocked {event_name} {MAX_CONSECUTIVE_BLOCKED_STOPS} times in a row, so it proceeds");
            self.aggregator.notices.push(notice);
            self.aggregator.clear_decision();
        }
    }
}

fn are_in_same_parallel_group(left: &Hook, right: &Hook) -> bool {
    let are_parallel = [left, right].iter().all(|hook| hook.get_policy().execution_order == ExecutionOrder::Parallel);
    let (left, right) = (&left.definition, &right.definition);
    are_parallel
        && left.event == right.event
        && left.priority.total_cmp(&right.priority).is_eq()
        && (!left.event.is_post_tool() || left.action.is_remote() == right.action.is_remote())
}
