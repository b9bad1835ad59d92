//! Executes hooks. This is the only place where the kind of `Action` decides what runs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::command_input::CommandInput;
use super::execution::Execution;
use super::hook_set::HookSet;
use super::host_call::HostFunction;
use super::output_change::OutputChange;
use super::services::Services;
use super::task_tracker::TaskKind;
use crate::limits::compute_output_limit;
use crate::model::{Action, Call, Decision, Endpoint, Failure, Hook, HookContext, HookOutput, RawOutput};
use crate::process::{ConcurrencyClass, Job, JobResult, ProcessResources};
use crate::redaction::HookRole;
use crate::shell::{Command, Redirections};
use crate::system::cancellation::CancellationToken;
use crate::webhook::{WebhookRequest, call_webhook};

/// A pipe buffer holds a whole copy of a payload up to this size.
const PIPE_SAFE_PAYLOAD_BYTES: usize = 32 * 1024;

/// Marks a webhook's second request in one call.
const RECHECK_HEADER: &str = "x-hook-recheck";

/// The result of starting a hook without blocking the thread.
pub enum Dispatch {
    Done(Box<Execution>),
    /// Nothing was started. Call `Executor::execute_hook` on a thread that may block.
    WouldBlock,
    /// The host must call a JavaScript function.
    CallHost(HostFunction),
    /// The hook runs in the background, or its event was spooled.
    Queued,
}

/// Everything that executing a hook needs, other than the call.
#[derive(Clone)]
pub struct Executor {
    pub services: Arc<Services>,
    pub hook_set: Arc<HookSet>,
    pub concurrency_class: ConcurrencyClass,
    pub cancellation: Arc<CancellationToken>,
}

impl Executor {
    pub fn dispatch_hook(&self, hook: &Arc<Hook>, call: &Call) -> Dispatch {
        let context = hook.create_context(call, &self.services.settings);
        let queue_result = match &hook.definition.action {
            Action::Callback(callback_id) => {
                return Dispatch::CallHost(HostFunction::Callback { callback_id: *callback_id });
            }
            Action::HostHandler { handler_type, json } if self.has_host_handler(handler_type) => {
                let request_json = hook.protocol.build_host_request(&context, json);
                return Dispatch::CallHost(HostFunction::Handler { handler_type, request_json });
            }
            Action::Batch(endpoint, _) => {
                let batcher = self.hook_set.batchers.get_batcher(endpoint).expect("each active batch has a batcher");
                batcher.enqueue_event(|event_id| hook.protocol.build_batch_event(&context, event_id))
            }
            _ if hook.definition.is_background => self.start_background_hook(hook, call),
            _ => return Dispatch::WouldBlock,
        };
        match queue_result {
            Ok(()) => Dispatch::Queued,
            Err(failure) => Dispatch::Done(Box::new(Execution::from_failure(failure))),
        }
    }

    /// True if the hook can run on another thread together with others.
    pub fn can_execute_in_parallel(hook: &Hook) -> bool {
        !hook.definition.is_background && matches!(hook.definition.action, Action::Command(_) | Action::Webhook(_))
    }

    /// Blocks until the hook has finished.
    pub fn execute_hook(&self, hook: &Hook, call: &Call) -> Execution {
        let processes = &self.services.host.resources.processes;
        let Some(_permit) =
            processes.acquire_permit(self.concurrency_class, self.services.runner_id, &self.cancellation)
        else {
            return Execution::from_failure(Failure::from_cancellation());
        };
        let context = hook.create_context(call, &self.services.settings);
        let start_time = Instant::now();
        let failure = match &hook.definition.action {
            Action::Command(command) => return self.execute_command(hook, command, &context),
            Action::Webhook(endpoint) => return self.execute_webhook(hook, endpoint, &context),
            Action::AutoCommit => {
                let output = self.services.builtins.run_auto_commit(call, processes, &self.cancellation);
                return Execution::new(RawOutput::default(), output, call, start_time.elapsed());
            }
            Action::HostHandler { handler_type, .. } => {
                Failure::from_hook_error(format!("needs the host to supply `handlers.{handler_type}`"))
            }
            action @ (Action::Placeholder(_) | Action::Callback(_) | Action::Batch(..) | Action::Noop) => {
                Failure::from_runner_error(action.format_description())
            }
        };
        self.parse_execution(hook, &context, RawOutput::from_failure(failure), start_time.elapsed())
    }

    /// Returns the executions in the order of `hooks`.
    pub fn execute_in_parallel(&self, hooks: &[&Hook], call: &Call) -> Vec<Execution> {
        let next_index = AtomicUsize::new(0);
        let executions: Vec<OnceLock<Execution>> = hooks.iter().map(|_| OnceLock::new()).collect();
        let run_worker = || {
            loop {
                let index = next_index.fetch_add(1, Ordering::Relaxed);
                let Some(hook) = hooks.get(index) else { break };
                executions[index].get_or_init(|| self.execute_hook(hook, call));
            }
        };
        let thread_count = hooks.len().min(self.services.host.resources.processes.get_concurrency_limit());
        std::thread::scope(|scope| {
            for _ in 1..thread_count {
                // If a thread cannot be started, the other workers execute its hooks.
                let _ = std::thread::Builder::new().name("hook-parallel".into()).spawn_scoped(scope, run_worker);
            }
            run_worker();
        });
        executions.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Interprets the `response` of the JavaScript function that `Dispatch::CallHost` asked for.
    pub fn parse_host_response(
        &self,
        hook: &Hook,
        call: &Call,
        mut response: RawOutput,
        duration: Duration,
    ) -> Execution {
        if matches!(hook.definition.action, Action::HostHandler { .. }) {
            response = hook.protocol.convert_host_response(response);
        }
        // A synchronous function cannot be interrupted, so its timeout is applied afterwards.
        if !hook.definition.is_background && duration > hook.get_timeout() {
            response.failure = Some(Failure::from_timeout(hook.get_timeout()));
        }
        self.parse_execution(hook, &hook.create_context(call, &self.services.settings), response, duration)
    }

    pub fn build_command_input<'a>(
        &self,
        hook: &Hook,
        command: &Command,
        context: &HookContext<'a>,
    ) -> CommandInput<'a> {
        let file_settings = self.hook_set.resolved.file_settings.get_settings(hook);
        CommandInput::new(hook, command, context, file_settings)
    }

    fn parse_execution(
        &self,
        hook: &Hook,
        context: &HookContext,
        mut raw_output: RawOutput,
        duration: Duration,
    ) -> Execution {
        let output =
            parse_raw_output(context, &mut raw_output, |raw_output| hook.protocol.parse_output(context, raw_output));
        self.analyze_output_change(hook, context, Execution::new(raw_output, output, context.call, duration))
    }

    fn analyze_output_change(&self, hook: &Hook, context: &HookContext, mut execution: Execution) -> Execution {
        if hook.definition.can_rewrite_output() {
            let role = if self.services.is_filter(hook) { HookRole::Filter } else { HookRole::Other };
            execution.output_change =
                OutputChange::extract(&*hook.protocol, context, role, &execution.raw_output, &mut execution.output);
        }
        execution
    }

    fn has_host_handler(&self, handler_type: &str) -> bool {
        self.services.host_handler_types.iter().any(|supplied_type| supplied_type == handler_type)
    }

    /// Calls `use_job` with the job that runs `command`.
    pub(super) fn with_job<T>(
        &self,
        hook: &Hook,
        command: &Command,
        context: &HookContext,
        use_job: impl FnOnce(&ProcessResources, Job) -> T,
    ) -> T {
        let host = &self.services.host;
        let input = self.build_command_input(hook, command, context);
        let payload_bytes = context.call.get_byte_count();
        let job = Job {
            runner_id: self.services.runner_id,
            command,
            cwd: context.get_working_directory(),
            env: input.env,
            variables: input.variables,
            unset_path_names: input.unset_path_names,
            may_drop_nul: hook.definition.event.is_post_tool(),
            stdin: &input.stdin,
            reads_stdin: hook.definition.reads_stdin,
            may_print_payload: payload_bytes > PIPE_SAFE_PAYLOAD_BYTES,
            redirections: Redirections::default(),
            timeout: hook.get_timeout(),
            output_limit: compute_output_limit(payload_bytes),
            allows_warm_start: self.services.allows_warm_start,
            bootstrap_directory: &host.bootstrap_directory,
            cancellation: &self.cancellation,
        };
        use_job(&host.resources.processes, job)
    }

    fn execute_command(&self, hook: &Hook, command: &Command, context: &HookContext) -> Execution {
        let start_time = Instant::now();
        let JobResult { mut output, incomplete_input_error } =
            self.with_job(hook, command, context, ProcessResources::run_job);
        command.mask_own_secrets(&mut output.stderr);
        if output.get_failure().is_some() {
            command.mask_own_secrets(&mut output.stdout);
        }
        let mut execution = self.parse_execution(hook, context, output, start_time.elapsed());
        execution.incomplete_input_error = incomplete_input_error;
        execution
    }

    fn execute_webhook(&self, hook: &Hook, endpoint: &Endpoint, context: &HookContext) -> Execution {
        let start_time = Instant::now();
        let mut http_request = hook.protocol.build_http_request(context);
        if context.call.is_recheck {
            http_request.extra_headers.push((RECHECK_HEADER, "true".into()));
        }
        let request = WebhookRequest {
            endpoint,
            env: &context.call.env,
            request: http_request,
            timeout: hook.get_timeout(),
            response_limit: compute_output_limit(context.call.get_byte_count()),
            cancellation: &self.cancellation,
        };
        let is_deny = |body: &str| {
            let failure = Failure::from_hook_error("did not complete its response");
            let response = RawOutput { stdout: body.to_owned(), ..RawOutput::from_failure(failure) };
            hook.protocol.parse_http_response(context, &response).decision == Decision::Deny
        };
        let mut response = call_webhook(&self.services.host.resources.http_clients, request, &is_deny);
        let output =
            parse_raw_output(context, &mut response, |response| hook.protocol.parse_http_response(context, response));
        self.analyze_output_change(hook, context, Execution::new(response, output, context.call, start_time.elapsed()))
    }

    fn start_background_hook(&self, hook: &Arc<Hook>, call: &Call) -> Result<(), Failure> {
        let host = &self.services.host;
        if host.tasks.is_at_capacity() {
            return Err(Failure::from_hook_error("was skipped, since too many background hooks are waiting"));
        }
        let executor =
            Executor { concurrency_class: ConcurrencyClass::Background, cancellation: Arc::default(), ..self.clone() };
        let task_kind = TaskKind::BackgroundHook {
            runner_id: self.services.runner_id,
            shutdown_behavior: hook.get_policy().shutdown_behavior,
            payload_bytes: call.get_byte_count(),
        };
        let task_guard = host.tasks.register_task(task_kind, executor.cancellation.clone());
        let hook = hook.clone();
        let call = call.clone();
        host.resources.background_threads.spawn_task(self.services.runner_id.number, move || {
            let call_guard = executor.services.host.resources.processes.begin_call();
            let execution = executor.execute_hook(&hook, &call);
            executor.services.record_background_result(&hook, execution, &call);
            drop(call_guard);
            drop(task_guard);
        });
        Ok(())
    }
}

/// Under `replacesOutput`, stdout is the new tool output, so `parse` receives `raw_output` without it.
fn parse_raw_output(
    context: &HookContext,
    raw_output: &mut RawOutput,
    parse: impl Fn(&RawOutput) -> HookOutput,
) -> HookOutput {
    let definition = context.definition;
    if !definition.replaces_output || !matches!(definition.action, Action::Command(_) | Action::Webhook(_)) {
        return parse(raw_output);
    }
    let stdout = std::mem::take(&mut raw_output.stdout);
    let mut output = parse(raw_output);
    if raw_output.get_failure().is_none() {
        // Most programs end their last line, whether or not their input did.
        let added_line_ending = ["\r\n", "\n"].into_iter().find(|ending| stdout.ends_with(ending));
        let added_line_ending = added_line_ending.filter(|_| !context.call.output.text.ends_with('\n'));
        output.rewritten_output = Some(stdout[..stdout.len() - added_line_ending.map_or(0, str::len)].to_owned());
    }
    raw_output.stdout = stdout;
    output
}
