//! Feeds calls to the built-in hooks, and stores their records.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;

use super::auto_commit::AutoCommit;
use super::options::{BuiltinOptions, is_observer_enabled};
use super::stats::{SessionState, SessionStats, SessionTable, TurnStats, get_turn_number};
use crate::json::OwnedObject;
use crate::model::{Action, Call, Decision, Event, HookDefinition, HookOutput, OnFailure, Origin, Scope};
use crate::process::ProcessResources;
use crate::system::cancellation::CancellationToken;
use crate::system::jsonl_log::{JsonlLog, LogWriteError};
use crate::system::log_files::LogFile;
use crate::system::time::Timestamp;
use crate::text::format::truncate_text;
use crate::text::secrets::{find_token_types, mask_secrets};

pub const RECORD_LOG_FILE_NAME: &str = "records.jsonl";
const MAX_ERROR_MESSAGE_CHARACTERS: usize = 2000;

/// What is known about a tool call without its payload.
pub struct ToolCallSummary<'a> {
    pub tool_name: &'a str,
    pub session_id: &'a str,
    pub turn_number: Option<f64>,
    pub call_id: Option<String>,
}

pub struct BuiltinInfo {
    pub name: &'static str,
    pub event: Event,
    pub is_enabled: bool,
}

/// The shape of `Stats` in index.d.ts.
#[derive(Serialize)]
pub struct Stats {
    session: SessionStats,
    turns: VecDeque<TurnStats>,
    records: Vec<BuiltinRecord>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct BuiltinRecord {
    time: Timestamp,
    session_id: Arc<str>,
    #[serde(flatten)]
    observation: Observation,
}

#[derive(Clone, Serialize)]
#[serde(tag = "builtin", rename_all = "kebab-case", rename_all_fields = "camelCase")]
enum Observation {
    ToolAuditLog {
        turn_number: u64,
        tool_name: String,
        call_id: Option<String>,
        decision: Decision,
    },
    TurnStats(TurnStats),
    SessionSummary {
        summary: String,
    },
    ErrorReport {
        error_type: String,
        message: String,
        phase: String,
        turn_number: u64,
    },
    ResponseValidation {
        #[serde(rename = "found")]
        token_types: Vec<&'static str>,
    },
}

pub struct Builtins {
    options: BuiltinOptions,
    sessions: Mutex<SessionTable>,
    records: JsonlLog<BuiltinRecord>,
    auto_commit: Option<AutoCommit>,
}

impl Builtins {
    /// Without a `log_file`, records are kept only in memory.
    pub fn new(options: BuiltinOptions, log_file: Option<LogFile>, project: &Path) -> Self {
        Builtins {
            options,
            sessions: Mutex::new(SessionTable::new()),
            records: JsonlLog::new(log_file, project),
            auto_commit: options.get_turns_per_commit().map(AutoCommit::new),
        }
    }

    pub fn list_builtins(&self) -> [BuiltinInfo; 6] {
        let describe_observer =
            |name, event, option| BuiltinInfo { name, event, is_enabled: is_observer_enabled(option) };
        [
            describe_observer("tool-audit-log", Event::ToolCallStart, self.options.tool_audit_log),
            describe_observer("turn-stats", Event::TurnComplete, self.options.turn_stats),
            describe_observer("session-summary", Event::SessionEnd, self.options.session_summary),
            describe_observer("error-report", Event::Error, self.options.error_report),
            describe_observer("response-validation", Event::ModelResponse, self.options.response_validation),
            BuiltinInfo { name: "auto-commit", event: Event::TurnComplete, is_enabled: self.auto_commit.is_some() },
        ]
    }

    /// `auto-commit` starts processes, so it is scheduled like a configured hook, after all others.
    pub fn create_auto_commit_definition(&self) -> Option<HookDefinition> {
        self.auto_commit.is_some().then(|| HookDefinition {
            priority: f64::NEG_INFINITY,
            on_failure: Some(OnFailure::Warn),
            origin: Origin { scope: Scope::Builtin, ..Default::default() },
            ..HookDefinition::new("auto-commit".into(), Event::TurnComplete, Action::AutoCommit)
        })
    }

    pub fn run_auto_commit(
        &self,
        call: &Call,
        processes: &ProcessResources,
        cancellation: &CancellationToken,
    ) -> HookOutput {
        match &self.auto_commit {
            Some(auto_commit) => auto_commit.complete_turn(call, processes, cancellation),
            None => HookOutput::default(),
        }
    }

    pub fn record_tool_call(&self, call: &ToolCallSummary, decision: Decision) -> Result<(), LogWriteError> {
        let mut sessions = self.sessions.lock();
        let session = sessions.activate_session(call.session_id);
        session.count_tool_call(decision);
        if !is_observer_enabled(self.options.tool_audit_log) {
            return Ok(());
        }
        let session_id = session.id.clone();
        let turn_number = call.turn_number.map_or(session.turn_number, |number| number as u64);
        drop(sessions);
        let observation = Observation::ToolAuditLog {
            turn_number,
            tool_name: truncate_text(call.tool_name).to_owned(),
            call_id: call.call_id.as_deref().map(|call_id| truncate_text(call_id).to_owned()),
            decision,
        };
        self.records.push_record(BuiltinRecord { time: Timestamp::now(), session_id, observation })
    }

    /// Returns notices for the user.
    pub fn observe_call(&self, call: &Call, decision: Decision) -> Vec<String> {
        let mut notices = Vec::new();
        let log_result = if matches!(call.event, Event::PreToolUse | Event::ToolCallStart) {
            let summary = ToolCallSummary {
                tool_name: &call.tool_name,
                session_id: &call.session_id,
                turn_number: call.fields.get_number("turnNumber"),
                call_id: call.fields.get_string("toolUseId"),
            };
            self.record_tool_call(&summary, decision)
        } else if let Some(observation) = self.record_event(call) {
            notices.extend(observation.format_notice());
            self.records.push_record(BuiltinRecord {
                time: Timestamp::now(),
                session_id: call.session_id.clone(),
                observation,
            })
        } else {
            Ok(())
        };
        if let Err(error) = log_result {
            notices.push(error.to_string());
        }
        notices
    }

    /// Without `session_id`, describes the most recently active session.
    pub fn get_stats(&self, session_id: Option<&str>, default_session_id: &str) -> Stats {
        let sessions = self.sessions.lock();
        let empty_session = SessionState::new(session_id.unwrap_or(default_session_id));
        let session = sessions.get_session(session_id).unwrap_or(&empty_session);
        Stats {
            session: session.to_stats(),
            turns: session.recent_turns.clone(),
            records: self.records.list_recent_records(),
        }
    }

    /// Updates the session's statistics, and returns what an enabled observer records for the event.
    fn record_event(&self, call: &Call) -> Option<Observation> {
        let fields = &*call.fields;
        let mut sessions = self.sessions.lock();
        let session = sessions.activate_session(&call.session_id);
        match call.event {
            Event::SessionStart => session.start_session(),
            Event::TurnStart => session.start_turn(fields),
            Event::TurnComplete => {
                let turn = session.complete_turn(fields);
                if is_observer_enabled(self.options.turn_stats) {
                    session.push_recent_turn(turn.clone());
                    return Some(Observation::TurnStats(turn));
                }
            }
            Event::SessionEnd => {
                let summary = session.end_session();
                return is_observer_enabled(self.options.session_summary)
                    .then_some(Observation::SessionSummary { summary });
            }
            Event::Error => {
                session.count_error();
                return is_observer_enabled(self.options.error_report)
                    .then(|| create_error_report(fields, session.turn_number));
            }
            Event::ModelResponse if is_observer_enabled(self.options.response_validation) => {
                let token_types = find_token_types(&fields.get_text("response")?);
                return (!token_types.is_empty()).then_some(Observation::ResponseValidation { token_types });
            }
            _ => {}
        }
        None
    }
}

fn create_error_report(fields: &OwnedObject, current_turn_number: u64) -> Observation {
    let get_label = |key| truncate_text(&fields.get_text(key).unwrap_or_default()).to_owned();
    let message = fields.get_text("errorMessage").or_else(|| fields.get_text("error")).unwrap_or_default();
    Observation::ErrorReport {
        error_type: get_label("errorType"),
        message: mask_secrets(&message).chars().take(MAX_ERROR_MESSAGE_CHARACTERS).collect(),
        phase: get_label("phase"),
        turn_number: get_turn_number(fields).unwrap_or(current_turn_number),
    }
}

impl Observation {
    fn format_notice(&self) -> Option<String> {
        match self {
            Observation::SessionSummary { summary } => Some(summary.clone()),
            Observation::ResponseValidation { token_types } => {
                Some(format!("The model's response appears to contain {}", token_types.join(" and ")))
            }
            Observation::ToolAuditLog { .. } | Observation::TurnStats(_) | Observation::ErrorReport { .. } => None,
        }
    }
}
