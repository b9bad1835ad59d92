//! The `builtins` option.

use std::num::NonZeroU32;

use serde::Deserialize;

const DEFAULT_TURNS_PER_COMMIT: u32 = 5;

/// An unset observer is enabled.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct BuiltinOptions {
    pub(super) tool_audit_log: Option<bool>,
    pub(super) turn_stats: Option<bool>,
    pub(super) session_summary: Option<bool>,
    pub(super) error_report: Option<bool>,
    pub(super) response_validation: Option<bool>,
    auto_commit: Option<AutoCommitOption>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, deny_unknown_fields, rename_all_fields = "camelCase", expecting = "true, false or { everyTurns: 5 }")]
enum AutoCommitOption {
    Boolean(bool),
    Interval { every_turns: Option<NonZeroU32> },
}

impl BuiltinOptions {
    /// Returns `None` if `auto-commit` is disabled, which is the default.
    pub(super) fn get_turns_per_commit(self) -> Option<u32> {
        match self.auto_commit? {
            AutoCommitOption::Boolean(is_enabled) => is_enabled.then_some(DEFAULT_TURNS_PER_COMMIT),
            AutoCommitOption::Interval { every_turns } => {
                Some(every_turns.map_or(DEFAULT_TURNS_PER_COMMIT, NonZeroU32::get))
            }
        }
    }
}

pub(super) fn is_observer_enabled(option: Option<bool>) -> bool {
    option != Some(false)
}
