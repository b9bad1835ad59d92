//! Turn and session statistics.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use lru::LruCache;
use serde::Serialize;

use crate::json::OwnedObject;
use crate::limits::MAX_SESSIONS;
use crate::model::Decision;
use crate::system::time::{Timestamp, to_milliseconds};
use crate::text::format::format_count;

const MAX_RECENT_TURNS: usize = 100;
const MAX_EDITED_FILES: usize = 10_000;

pub(super) struct SessionTable(LruCache<Arc<str>, SessionState>);

impl SessionTable {
    pub fn new() -> Self {
        SessionTable(LruCache::sparse(MAX_SESSIONS))
    }

    /// Creates the session if necessary, and makes it the most recently active one.
    pub fn activate_session(&mut self, session_id: &str) -> &mut SessionState {
        if !self.0.promote(session_id) {
            let session = SessionState::new(session_id);
            self.0.put(session.id.clone(), session);
        }
        let (_, session) = self.0.iter_mut().next().expect("the session is the most recently used entry");
        session
    }

    /// Without `session_id`, returns the most recently active session.
    pub fn get_session(&self, session_id: Option<&str>) -> Option<&SessionState> {
        match session_id {
            Some(session_id) => self.0.peek(session_id),
            None => self.0.peek_mru().map(|(_, session)| session),
        }
    }
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TurnStats {
    turn_number: u64,
    duration_ms: f64,
    #[serde(rename = "toolCalls")]
    tool_call_count: usize,
    edited_files: Vec<String>,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct SessionTotals {
    #[serde(rename = "turns")]
    turn_count: usize,
    #[serde(rename = "toolCalls")]
    tool_call_count: usize,
    #[serde(rename = "refused")]
    blocked_call_count: usize,
    #[serde(rename = "errors")]
    error_count: usize,
    edited_files: BTreeSet<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SessionStats {
    session_id: Arc<str>,
    started_at: Timestamp,
    duration_ms: f64,
    #[serde(flatten)]
    totals: SessionTotals,
}

pub(super) struct SessionState {
    pub id: Arc<str>,
    pub turn_number: u64,
    pub recent_turns: VecDeque<TurnStats>,
    start_time: Timestamp,
    /// Set when the session has ended.
    final_duration: Option<Duration>,
    totals: SessionTotals,
    turn_start_time: Instant,
    tool_call_count_before_turn: usize,
}

impl SessionState {
    pub fn new(id: &str) -> Self {
        SessionState {
            id: id.into(),
            turn_number: 0,
            recent_turns: VecDeque::new(),
            start_time: Timestamp::now(),
            final_duration: None,
            totals: SessionTotals::default(),
            turn_start_time: Instant::now(),
            tool_call_count_before_turn: 0,
        }
    }

    /// `SessionStart` also fires after a compaction, so only a session that has ended is reset.
    pub fn start_session(&mut self) {
        if self.final_duration.is_some() {
            *self = SessionState::new(&self.id);
        }
    }

    pub fn count_tool_call(&mut self, decision: Decision) {
        self.totals.tool_call_count += 1;
        self.totals.blocked_call_count += usize::from(decision.is_blocking());
    }

    pub fn count_error(&mut self) {
        self.totals.error_count += 1;
    }

    pub fn start_turn(&mut self, fields: &OwnedObject) {
        self.turn_number = get_turn_number(fields).unwrap_or(self.totals.turn_count as u64 + 1);
        self.reset_turn_counters();
    }

    /// Values in `fields` take precedence over those that the runner measured.
    pub fn complete_turn(&mut self, fields: &OwnedObject) -> TurnStats {
        let totals = &mut self.totals;
        totals.turn_count += 1;
        self.turn_number = get_turn_number(fields).unwrap_or(self.turn_number.max(totals.turn_count as u64));
        let measured_call_count = totals.tool_call_count - self.tool_call_count_before_turn;
        let turn = TurnStats {
            turn_number: self.turn_number,
            duration_ms: fields
                .get_number("durationMs")
                .unwrap_or_else(|| to_milliseconds(self.turn_start_time.elapsed())),
            tool_call_count: fields.get_number("toolCalls").map_or(measured_call_count, |count| count as usize),
            edited_files: fields.get_texts("editedFiles").into_iter().take(MAX_EDITED_FILES).collect(),
        };
        totals.tool_call_count =
            self.tool_call_count_before_turn.saturating_add(measured_call_count.max(turn.tool_call_count));
        let remaining_capacity = MAX_EDITED_FILES - totals.edited_files.len();
        totals.edited_files.extend(turn.edited_files.iter().take(remaining_capacity).cloned());
        self.reset_turn_counters();
        turn
    }

    pub fn push_recent_turn(&mut self, turn: TurnStats) {
        if self.recent_turns.len() == MAX_RECENT_TURNS {
            self.recent_turns.pop_front();
        }
        self.recent_turns.push_back(turn);
    }

    /// Returns the summary notice.
    pub fn end_session(&mut self) -> String {
        let duration = self.get_duration();
        self.final_duration = Some(duration);
        let totals = &self.totals;
        let counts = [
            format_count(totals.turn_count, "turn"),
            format_count(totals.tool_call_count, "tool call"),
            format_count(totals.edited_files.len(), "edited file"),
            format_count(totals.error_count, "error"),
        ];
        format!(
            "Session summary: {}, {} refused, in {:.1} s",
            counts.join(", "),
            totals.blocked_call_count,
            duration.as_secs_f64()
        )
    }

    pub fn to_stats(&self) -> SessionStats {
        SessionStats {
            session_id: self.id.clone(),
            started_at: self.start_time,
            duration_ms: to_milliseconds(self.get_duration()),
            totals: self.totals.clone(),
        }
    }

    fn get_duration(&self) -> Duration {
        self.final_duration.unwrap_or_else(|| self.start_time.0.elapsed().unwrap_or_default())
    }

    fn reset_turn_counters(&mut self) {
        self.turn_start_time = Instant::now();
        self.tool_call_count_before_turn = self.totals.tool_call_count;
    }
}

pub(super) fn get_turn_number(fields: &OwnedObject) -> Option<u64> {
    fields.get_number("turnNumber").map(|number| number as u64)
}
