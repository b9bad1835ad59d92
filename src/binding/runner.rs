//! The native object behind one `HookRunner`.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use napi::bindgen_prelude::{Either, Object};
use napi::{Env, Error, Result};
use napi_derive::napi;
use parking_lot::Mutex;

use super::enums::{CallMode, CallbackOutcome, ConfigOrigin, OutputAccess, RequiredData, ValueFormat};
use super::environment::EnvironmentWatcher;
use super::host::get_or_create_host_context;
use super::messages::{RegisterResult, advance_to_message};
use super::threads::{create_completion_promise, is_main_thread, run_until_terminated, spawn_promise};
use crate::builtin::ToolCallSummary;
use crate::config::ConfigStore;
use crate::engine::{BlockingMode, CallRequest, Options, Run, Runner, SharedResources};
use crate::json::{join_json_parts, serialize_value};
use crate::model::{Event, Payload};
use crate::system::cancellation::CancellationToken;
use crate::system::environment::Environment;

struct ActiveRun {
    run: Mutex<Run>,
    /// Usable while another thread holds the lock on `run`.
    cancellation: Arc<CancellationToken>,
    /// The run is waiting for a thread of the pool.
    is_queued: AtomicBool,
}

#[napi]
pub struct NativeRunner {
    runner: Arc<Runner>,
    /// Runs are addressed by id. As JavaScript objects, they would hold their payloads until a garbage collection.
    runs: RefCell<HashMap<u32, Arc<ActiveRun>>>,
    environment_watcher: RefCell<EnvironmentWatcher>,
}

#[napi]
impl NativeRunner {
    #[napi(constructor, catch_unwind)]
    pub fn new(
        env: Env,
        origin: ConfigOrigin,
        origin_text: String,
        options_json: String,
        environment_block: String,
        bootstrap_directory: String,
    ) -> Result<Self> {
        let origin = origin.with_text(origin_text);
        let options = Options::parse(&options_json, &origin).map_err(|error| Error::from_reason(error.to_string()))?;
        let host = get_or_create_host_context(env, bootstrap_directory)?;
        let runner = Runner::new(origin, options, Environment::parse(&environment_block), host);
        Ok(NativeRunner { runner: Arc::new(runner), runs: RefCell::default(), environment_watcher: RefCell::default() })
    }

    /// Resolves the hooks, which starts sending any spooled events.
    #[napi(catch_unwind)]
    pub fn activate_hooks(&self) {
        self.runner.get_hook_set();
    }

    /// Returns false only if the C environment is unchanged since the previous poll. A worker has its own environment.
    #[napi(catch_unwind)]
    pub fn poll_environment_change(&self) -> bool {
        !is_main_thread() || self.environment_watcher.borrow_mut().poll_change()
    }

    #[napi(catch_unwind)]
    pub fn set_environment(&self, environment_block: String) {
        self.runner.set_environment(Environment::parse(&environment_block));
    }

    #[napi(catch_unwind)]
    pub fn begin_call(
        &self,
        event_index: u32,
        is_error: bool,
        tool_name: Option<String>,
        session_id: Option<String>,
        turn_number: Option<f64>,
        call_id: Option<String>,
    ) -> Result<RequiredData> {
        let session_id = session_id.as_deref().unwrap_or(&self.runner.services.default_session_id);
        let tool_call =
            tool_name.as_deref().map(|tool_name| ToolCallSummary { tool_name, session_id, turn_number, call_id });
        Ok(self.runner.prepare_call(get_event(event_index)?, is_error, tool_call.as_ref()).into())
    }

    #[napi(catch_unwind)]
    pub fn get_output_access(&self, tool_name: String, is_error: bool) -> OutputAccess {
        self.runner.get_output_access(&tool_name, is_error).into()
    }

    #[napi(catch_unwind)]
    #[allow(clippy::too_many_arguments, reason = "separate arguments cross faster than the properties of an object")]
    pub fn create_run(
        &self,
        run_id: u32,
        mode: CallMode,
        event_index: u32,
        tool_name: String,
        input: Either<String, Vec<String>>,
        input_format: ValueFormat,
        output: String,
        output_format: ValueFormat,
        is_error: bool,
        fields_json: String,
        cwd: String,
        is_payload_omitted: bool,
    ) -> Result<()> {
        let request = CallRequest {
            event: get_event(event_index)?,
            tool_name,
            input: match input {
                Either::A(text) if input_format == ValueFormat::Text => Payload::new(text),
                Either::A(json) => Payload::from_stringified(json),
                Either::B(json_parts) => Payload::from_stringified(join_json_parts(&json_parts)),
            },
            output,
            is_output_json: output_format == ValueFormat::Json,
            is_error,
            fields_json,
            cwd: cwd.into(),
            is_payload_omitted,
        };
        let run = self.runner.start_run(request, mode.into());
        let active_run = ActiveRun {
            cancellation: run.get_cancellation().clone(),
            run: Mutex::new(run),
            is_queued: AtomicBool::new(false),
        };
        self.runs.borrow_mut().insert(run_id, Arc::new(active_run));
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn list_hook_names(&self, run_id: u32) -> Result<Vec<String>> {
        Ok(self
            .get_run(run_id)?
            .run
            .lock()
            .get_selected_hooks()
            .iter()
            .map(|hook| hook.definition.name.clone())
            .collect())
    }

    /// Returns the next `Step` as JSON, or null if the run would block.
    #[napi(catch_unwind)]
    pub fn try_advance_run(&self, run_id: u32) -> Result<Option<String>> {
        Ok(advance_to_message(&mut self.get_run(run_id)?.run.lock(), BlockingMode::NonBlocking))
    }

    /// Returns the next `Step` as JSON.
    #[napi(catch_unwind, ts_return_type = "string")]
    pub fn advance_run_blocking(&self, env: Env, run_id: u32) -> Result<Option<String>> {
        let active_run = self.get_run(run_id)?;
        let _call_guard = self.get_resources().processes.begin_call();
        let advance = || advance_to_message(&mut active_run.run.lock(), BlockingMode::Blocking);
        if is_main_thread() { Ok(advance()) } else { run_until_terminated(env, &active_run.cancellation, advance) }
    }

    /// Resolves to the next `Step` as JSON.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn advance_run_async<'env>(&self, env: &'env Env, run_id: u32) -> Result<Object<'env>> {
        let active_run = self.get_run(run_id)?;
        let resources = self.get_resources();
        let guards = (resources.processes.begin_call(), active_run.run.lock().register_task());
        active_run.is_queued.store(true, Ordering::SeqCst);
        let advance = move || {
            active_run.is_queued.store(false, Ordering::SeqCst);
            advance_to_message(&mut active_run.run.lock(), BlockingMode::Blocking)
        };
        spawn_promise(env, &resources.call_threads, self.runner.services.runner_id, advance, guards)
    }

    /// Takes the outcome of a function, then acts like `try_advance_run`. `text` is the function's return value as
    /// JSON, or its error message.
    #[napi(catch_unwind)]
    pub fn resume_run(
        &self,
        run_id: u32,
        hook_index: u32,
        outcome: CallbackOutcome,
        text: String,
    ) -> Result<Option<String>> {
        let active_run = self.get_run(run_id)?;
        let mut run = active_run.run.lock();
        run.resume(hook_index as usize, outcome.with_text(text));
        Ok(advance_to_message(&mut run, BlockingMode::NonBlocking))
    }

    /// Takes the outcome of a background function, after its run is done.
    #[napi(catch_unwind)]
    pub fn complete_background_hook(
        &self,
        run_id: u32,
        hook_index: u32,
        outcome: CallbackOutcome,
        text: String,
    ) -> Result<()> {
        self.get_run(run_id)?.run.lock().resume(hook_index as usize, outcome.with_text(text));
        Ok(())
    }

    /// Returns true if the run is still waiting for a thread, so that it has no process to wait for.
    #[napi(catch_unwind)]
    pub fn cancel_run(&self, run_id: u32) -> Result<bool> {
        let active_run = self.get_run(run_id)?;
        active_run.cancellation.cancel();
        Ok(active_run.is_queued.load(Ordering::SeqCst))
    }

    #[napi(catch_unwind)]
    pub fn release_run(&self, run_id: u32) {
        self.runs.borrow_mut().remove(&run_id);
    }

    /// Returns a `RegisterResult` as JSON.
    #[napi(catch_unwind)]
    pub fn register_hooks(&self, config_json: String) -> String {
        serialize_value(&match self.runner.register_config(config_json) {
            Ok(registration_id) => RegisterResult::Registered { registration_id },
            Err(diagnostics) => RegisterResult::Rejected { diagnostics },
        })
    }

    #[napi(catch_unwind)]
    pub fn unregister_hooks(&self, registration_id: u32) {
        self.runner.unregister_config(registration_id);
    }

    #[napi(catch_unwind)]
    pub fn reload_config(&self) {
        self.runner.reload_configs();
    }

    #[napi(catch_unwind)]
    pub fn list_hooks(&self) -> String {
        serialize_value(&self.runner.list_hooks())
    }

    #[napi(catch_unwind)]
    pub fn get_run_log(&self) -> String {
        serialize_value(&self.runner.services.run_log.list_recent_records())
    }

    #[napi(catch_unwind)]
    pub fn list_diagnostics(&self) -> String {
        serialize_value(&self.runner.read_configs(ConfigStore::list_diagnostics))
    }

    #[napi(catch_unwind)]
    pub fn get_stats(&self, session_id: Option<String>) -> String {
        let services = &self.runner.services;
        serialize_value(&services.builtins.get_stats(session_id.as_deref(), &services.default_session_id))
    }

    #[napi(catch_unwind)]
    pub fn run_slash_command(&self, argument: String) -> String {
        crate::cli::run_slash_command(&self.runner, &argument)
    }

    #[napi(catch_unwind, ts_return_type = "Promise<unknown>")]
    pub fn flush<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        create_completion_promise(env, |completion| self.runner.request_flush(completion))
    }

    /// Terminates the background hooks, which get SIGKILL within `grace_period_ms`, and stops sending batched events.
    #[napi(catch_unwind)]
    pub fn cancel_background_work(&self, grace_period_ms: u32) {
        self.runner.cancel_background_work(Instant::now() + Duration::from_millis(grace_period_ms.into()));
    }

    #[napi(catch_unwind, ts_return_type = "Promise<unknown>")]
    pub fn release_warm_processes<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        let runner = self.runner.clone();
        let work = move || {
            runner.release_warm_processes();
            None
        };
        spawn_promise(env, &self.get_resources().cleanup_threads, self.runner.services.runner_id, work, ())
    }
}

impl NativeRunner {
    fn get_resources(&self) -> &SharedResources {
        &self.runner.services.host.resources
    }

    fn get_run(&self, run_id: u32) -> Result<Arc<ActiveRun>> {
        self.runs
            .borrow()
            .get(&run_id)
            .cloned()
            .ok_or_else(|| Error::from_reason(format!("no run has the id {run_id}")))
    }
}

fn get_event(index: u32) -> Result<Event> {
    Event::ALL.get(index as usize).copied().ok_or_else(|| Error::from_reason(format!("no event has the index {index}")))
}
