//! The parts of a runner that its calls and background hooks use.

use std::sync::Arc;

use super::aggregator::Aggregator;
use super::execution::Execution;
use super::filter_registry::FilterRegistry;
use super::hook_rules::HookRules;
use super::host::HostContext;
use super::options::Options;
use super::record::{HookRecord, LoggedRun, RUN_LOG_FILE_NAME};
use super::stop_limiter::StopLimiter;
use crate::builtin::{Builtins, RECORD_LOG_FILE_NAME};
use crate::config::ConfigOrigin;
use crate::model::{Call, Hook, HookOutput, NoticeQueue, Settings};
use crate::process::RunnerId;
use crate::system::environment::Environment;
use crate::system::jsonl_log::{JsonlLog, LogWriteError};
use crate::system::time::Timestamp;
use crate::text::format::truncate_text;

pub struct Services {
    pub runner_id: RunnerId,
    pub settings: Settings,
    pub host: HostContext,
    pub builtins: Builtins,
    pub run_log: JsonlLog<LoggedRun>,
    /// For calls whose context has no `sessionId`.
    pub default_session_id: Arc<str>,
    pub(super) notices: Arc<NoticeQueue>,
    pub(super) stop_limiter: StopLimiter,
    pub(super) filters: FilterRegistry,
    pub(super) allows_warm_start: bool,
    /// The handler types that the host has a function for.
    pub(super) host_handler_types: Vec<String>,
}

impl Services {
    pub(super) fn new(options: Options, origin: &ConfigOrigin, env: &Environment, host: HostContext) -> Self {
        let paths = options.resolve_paths(env);
        // Only `load` runners write logs to disk.
        let log_directory = matches!(origin, ConfigOrigin::Discovery).then_some(&*paths.state_directory);
        let get_log_file =
            |name| log_directory.map(|directory| host.resources.log_files.get_file(&directory.join(name)));
        let supplied_handlers = options.handlers.into_iter().filter(|(_, is_supplied)| *is_supplied);
        Services {
            runner_id: host.allocate_runner_id(),
            builtins: Builtins::new(options.builtins, get_log_file(RECORD_LOG_FILE_NAME), &paths.project),
            run_log: JsonlLog::new(get_log_file(RUN_LOG_FILE_NAME), &paths.project),
            host,
            default_session_id: options.session_id.unwrap_or_else(|| uuid::Uuid::new_v4().to_string()).into(),
            notices: Arc::default(),
            stop_limiter: StopLimiter::new(),
            filters: FilterRegistry::default(),
            allows_warm_start: options.warm != Some(false),
            host_handler_types: supplied_handlers.map(|(handler_type, _)| handler_type).collect(),
            settings: Settings { paths, tool_map: options.tools, default_on_failure: options.on_failure },
        }
    }

    pub(super) fn is_filter(&self, hook: &Hook) -> bool {
        self.filters.is_filter(hook, &self.settings.paths)
    }

    /// Returns the rules under which `execution` is aggregated, and remembers a hook that has redacted as a filter.
    pub(super) fn classify_hook<'a>(&self, hook: &'a Hook, execution: &Execution) -> HookRules<'a> {
        if execution.has_redacted() {
            self.filters.add_filter(hook);
        }
        let is_filter = if execution.is_unreliable() {
            self.filters.recheck_filter(hook, &self.settings.paths)
        } else {
            self.is_filter(hook)
        };
        HookRules {
            definition: &hook.definition,
            policy: hook.get_policy(),
            default_on_failure: self.settings.default_on_failure,
            is_filter,
            forces_fail_closed: false,
        }
    }

    pub(super) fn log_record(&self, record: &HookRecord, call: &Call) {
        self.report_log_error(self.run_log.push_record(LoggedRun {
            time: Timestamp::now(),
            session_id: call.session_id.clone(),
            tool_name: truncate_text(&call.tool_name).to_owned(),
            record: record.to_loggable(),
        }));
    }

    pub(super) fn report_log_error(&self, result: Result<(), LogWriteError>) {
        if let Err(error) = result {
            self.notices.push_global(error.to_string());
        }
    }

    /// Logs a finished background hook, and queues its context and notices for the session's next result.
    pub(super) fn record_background_result(&self, hook: &Hook, mut execution: Execution, call: &Call) {
        execution.incomplete_input_error = None;
        if !hook.get_policy().delivers_background_output {
            execution.output = HookOutput { failure: execution.output.failure, ..Default::default() };
        }
        let mut aggregator = Aggregator::default();
        let rules = self.classify_hook(hook, &execution);
        let record = aggregator.add_execution(rules, execution, &mut call.clone(), &self.settings.tool_map);
        self.log_record(record, call);
        self.notices.push_for_session(&call.session_id, aggregator.context, aggregator.notices);
    }
}
