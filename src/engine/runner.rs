//! The native side of one `HookRunner`: keeps its hooks up to date and starts its calls.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Mutex, MutexGuard};

use super::executor::Executor;
use super::hook_set::{BatcherMap, HookSet};
use super::host::HostContext;
use super::options::Options;
use super::run::Run;
use super::selector::{OutputAccess, RequiredData, Selection, SelectionQuery};
use super::services::Services;
use super::session_notices::SessionNotices;
use super::warming::precedes_tool_calls;
use crate::builtin::ToolCallSummary;
use crate::config::{
    ConfigOrigin, ConfigStore, HookState, ReloadMode, ResolvedHooks, WatchedFile, parse_inline_config,
};
use crate::dialect::get_default_dialect;
use crate::json::OwnedObject;
use crate::limits::MAX_PAYLOAD_BYTES;
use crate::model::{Action, Call, Decision, DenyEffect, Event, Hook, Payload};
use crate::process::{ConcurrencyClass, remove_orphaned_payload_files};
use crate::syntax::Diagnostic;
use crate::system::completion::Completion;
use crate::system::environment::Environment;
use crate::webhook::{BatchTarget, Batcher};

/// A call as the host describes it. The runner adds the session and the environment.
pub struct CallRequest {
    pub event: Event,
    pub tool_name: String,
    pub input: Arc<Payload>,
    pub output: String,
    pub is_output_json: bool,
    pub is_error: bool,
    /// A JSON object: see `Call::fields`.
    pub fields_json: String,
    pub cwd: PathBuf,
    /// The host omitted the payload because it exceeds `MAX_PAYLOAD_BYTES`.
    pub is_payload_omitted: bool,
}

pub struct Runner {
    pub services: Arc<Services>,
    skips_spool_backlog: bool,
    state: Mutex<RunnerState>,
}

struct RunnerState {
    configs: ConfigStore,
    /// The last environment snapshot that the host sent.
    env: Arc<Environment>,
    hook_set: Arc<HookSet>,
    /// `configs` has changed since `hook_set` was built. It is rebuilt lazily, so many `register` calls cost one build.
    is_dirty: bool,
    /// A file has changed. The reload waits until the host has sent its current environment.
    needs_reload: bool,
    /// Keyed by spool directory. They survive reloads.
    batchers: HashMap<PathBuf, Arc<Batcher>>,
    session_notices: SessionNotices,
}

impl Runner {
    pub fn new(origin: ConfigOrigin, options: Options, env: Environment, host: HostContext) -> Self {
        let discovery_options = options.to_discovery_options();
        let skips_spool_backlog = options.skips_spool_backlog;
        remove_orphaned_payload_files(&env);
        let services = Arc::new(Services::new(options, &origin, &env, host));
        let env = Arc::new(env);
        let state = RunnerState {
            configs: ConfigStore::open(origin, discovery_options, &services.settings.paths, &env),
            env,
            hook_set: Arc::new(HookSet::new(ResolvedHooks::default(), BatcherMap::default())),
            is_dirty: true,
            needs_reload: false,
            batchers: HashMap::new(),
            session_notices: SessionNotices::new(),
        };
        Runner { services, skips_spool_backlog, state: Mutex::new(state) }
    }

    pub fn set_environment(&self, env: Environment) {
        self.state.lock().env = Arc::new(env);
    }

    /// Reloads changed files, then calls `read` under the runner's lock.
    pub fn read_configs<T>(&self, read: impl FnOnce(&ConfigStore) -> T) -> T {
        read(&self.lock_reloaded_state().configs)
    }

    /// Reloads changed files first. The first call also starts sending the events in the spools of batched webhooks.
    pub fn get_hook_set(&self) -> Arc<HookSet> {
        let mut state = self.lock_reloaded_state();
        self.rebuild_hook_set_if_dirty(&mut state);
        state.hook_set.clone()
    }

    pub fn reload_configs(&self) {
        let state = &mut *self.state.lock();
        state.configs.reload(&self.services.settings.paths, &state.env, ReloadMode::Forced);
        state.is_dirty = true;
    }

    /// Returns the id for `unregister_config`.
    pub fn register_config(&self, json: String) -> Result<u32, Vec<Diagnostic>> {
        let mut state = self.state.lock();
        let config = parse_inline_config(json, &self.services.settings.paths, &state.env);
        if config.diagnostics.error_count > 0 {
            return Err(config.diagnostics.items);
        }
        state.is_dirty = true;
        Ok(state.configs.add_inline_config(config))
    }

    pub fn unregister_config(&self, registration_id: u32) {
        let mut state = self.state.lock();
        state.is_dirty |= state.configs.remove_inline_config(registration_id);
    }

    /// The first step of every call, before the host serializes anything. `tool_call` is set for a tool event.
    ///
    /// If the result is `RequiredData::Nothing`, the call is complete and the built-in hooks have recorded it.
    pub fn prepare_call(&self, event: Event, is_error: bool, tool_call: Option<&ToolCallSummary>) -> RequiredData {
        let query = SelectionQuery { event, match_target: tool_call.map(|call| call.tool_name), is_error };
        let selection = self.find_current_selection(query, tool_call.map(|call| call.session_id));
        // A reload needs the host's current environment.
        let required_data = selection.map_or(RequiredData::PayloadAndEnvironment, |selection| selection.required_data);
        if self.services.allows_warm_start && precedes_tool_calls(event) {
            // Warm processes start with the host's current environment.
            return RequiredData::PayloadAndEnvironment;
        }
        let Some(tool_call) = tool_call else {
            // Built-in hooks read the payload of events without a tool.
            return required_data.max(RequiredData::Payload);
        };
        if required_data != RequiredData::Nothing || self.services.notices.has_entries(tool_call.session_id) {
            return required_data.max(RequiredData::Payload);
        }
        if matches!(event, Event::PreToolUse | Event::ToolCallStart) {
            self.services.report_log_error(self.services.builtins.record_tool_call(tool_call, Decision::None));
        }
        RequiredData::Nothing
    }

    /// Returns what the hooks of a `PostToolUse` call can do. Reloads changed files first.
    pub fn get_output_access(&self, tool_name: &str, is_error: bool) -> OutputAccess {
        let query = SelectionQuery { event: Event::PostToolUse, match_target: Some(tool_name), is_error };
        let reload = || self.get_hook_set().get_selection(query, &self.services.settings.tool_map);
        self.find_current_selection(query, None).unwrap_or_else(reload).get_output_access()
    }

    pub fn start_run(&self, request: CallRequest, concurrency_class: ConcurrencyClass) -> Run {
        let mut state = self.state.lock();
        self.reload_if_needed(&mut state);
        self.rebuild_hook_set_if_dirty(&mut state);
        let hook_set = state.hook_set.clone();
        let env = state.env.clone();
        drop(state);

        let payload_bytes = request.input.text.len() + request.output.len() + request.fields_json.len();
        let is_payload_too_large = request.is_payload_omitted || payload_bytes > MAX_PAYLOAD_BYTES;
        let call = self.create_call(request, env);
        self.queue_config_notices(&mut self.state.lock(), &call.session_id);
        let match_target = call.get_match_target();
        let query =
            SelectionQuery { event: call.event, match_target: match_target.as_deref(), is_error: call.is_error };
        let selection = hook_set.get_selection(query, &self.services.settings.tool_map);
        let executor =
            Executor { services: self.services.clone(), hook_set, concurrency_class, cancellation: Arc::default() };
        Run::new(executor, selection, call, is_payload_too_large)
    }

    /// Holds clones of `completion` until the background hooks have finished and the batched events were sent or have
    /// failed to send.
    pub fn request_flush(&self, completion: &Completion) {
        self.services.host.tasks.watch_background_hooks(self.services.runner_id, completion);
        for batcher in self.state.lock().batchers.values() {
            batcher.request_flush(completion);
        }
    }

    /// Ends the work that `request_flush` waits for. Unsent events stay in the spool.
    pub fn cancel_background_work(&self, deadline: Instant) {
        self.services.host.tasks.cancel_background_hooks(self.services.runner_id, deadline);
        for batcher in self.state.lock().batchers.values() {
            batcher.cancel_flush();
        }
    }

    /// Stops the warm processes that no other runner uses. The runner remains usable.
    pub fn release_warm_processes(&self) {
        let processes = &self.services.host.resources.processes;
        processes.release_warm_processes(&|runner_id| runner_id == self.services.runner_id);
    }

    fn create_call(&self, request: CallRequest, env: Arc<Environment>) -> Call {
        let fields = OwnedObject::parse(&request.fields_json).unwrap_or_default();
        let mut call = Call {
            event: request.event,
            tool_name: request.tool_name,
            input: request.input,
            output: Payload::new(request.output),
            is_output_json: request.is_output_json,
            is_error: request.is_error,
            session_id: fields
                .get_string("sessionId")
                .map_or_else(|| self.services.default_session_id.clone(), Into::into),
            fields: Arc::new(fields),
            cwd: request.cwd.into(),
            env,
            is_stop_hook_active: false,
            is_recheck: false,
        };
        if call.event.get_deny_effect() == DenyEffect::PreventStop {
            call.is_stop_hook_active = self.services.stop_limiter.was_last_stop_blocked(&call);
        }
        call
    }

    /// Returns `None`, and schedules a reload, if a config or a script of a hook that matches `query` has changed.
    fn find_current_selection(&self, query: SelectionQuery, session_id: Option<&str>) -> Option<Arc<Selection>> {
        let mut state = self.state.lock();
        if !state.needs_reload && !state.configs.is_stale() {
            self.rebuild_hook_set_if_dirty(&mut state);
            let selection = state.hook_set.get_selection(query, &self.services.settings.tool_map);
            if !selection.has_changed_script() {
                if let Some(session_id) = session_id {
                    self.queue_config_notices(&mut state, session_id);
                }
                return Some(selection);
            }
        }
        state.needs_reload = true;
        None
    }

    fn queue_config_notices(&self, state: &mut RunnerState, session_id: &str) {
        state.session_notices.queue_new_notices(session_id, &state.hook_set.resolved.notices, &self.services.notices);
    }

    fn lock_reloaded_state(&self) -> MutexGuard<'_, RunnerState> {
        let mut state = self.state.lock();
        let mut scripts = state.hook_set.resolved.hooks.iter().flat_map(|resolved_hook| &resolved_hook.scripts);
        let has_changed_script = scripts.any(WatchedFile::has_changed);
        state.needs_reload = state.needs_reload || has_changed_script || state.configs.is_stale();
        self.reload_if_needed(&mut state);
        state
    }

    fn reload_if_needed(&self, state: &mut RunnerState) {
        if state.needs_reload {
            state.configs.reload(&self.services.settings.paths, &state.env, ReloadMode::Automatic);
            state.needs_reload = false;
            state.is_dirty = true;
        }
    }

    fn rebuild_hook_set_if_dirty(&self, state: &mut RunnerState) {
        if !state.is_dirty {
            return;
        }
        let builtin_hook =
            self.services.builtins.create_auto_commit_definition().map(|definition| {
                Arc::new(Hook { definition, protocol: get_default_dialect().create_default_protocol() })
            });
        let mut resolved = state.configs.resolve_hooks(&self.services.settings.paths, builtin_hook);
        self.services.filters.fail_untrusted_filters(&mut resolved.hooks);
        let batchers = self.connect_batchers(&resolved, state);
        state.hook_set = Arc::new(HookSet::new(resolved, batchers));
        state.is_dirty = false;
    }

    /// Creates or updates the batcher of each active batched webhook.
    fn connect_batchers(&self, resolved: &ResolvedHooks, state: &mut RunnerState) -> BatcherMap {
        let mut batchers = BatcherMap::default();
        for resolved_hook in resolved.hooks.iter().filter(|resolved_hook| resolved_hook.state == HookState::Active) {
            let Action::Batch(endpoint, batching) = &resolved_hook.hook.definition.action else { continue };
            if batchers.get_batcher(endpoint).is_some() {
                continue;
            }
            let target = BatchTarget::new(&resolved_hook.hook, endpoint.clone(), *batching, state.env.clone());
            let directory = target.get_spool_directory(&self.services.settings.paths.state_directory);
            let batcher = state
                .batchers
                .entry(directory)
                .or_insert_with_key(|directory| self.create_batcher(directory.clone(), target.clone()));
            batcher.set_target(target);
            batchers.insert_batcher(endpoint, batcher.clone());
        }
        batchers
    }

    fn create_batcher(&self, directory: PathBuf, target: BatchTarget) -> Arc<Batcher> {
        let host = &self.services.host;
        let batcher = Batcher::new(directory, target, self.services.notices.clone(), host.resources.batches.clone());
        if !self.skips_spool_backlog {
            host.tasks.register_batcher(&batcher);
            batcher.send_backlog();
        }
        batcher
    }
}
