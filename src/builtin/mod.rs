//! The built-in hooks. All except `auto-commit` only observe calls, so they start no process and have no record.

mod auto_commit;
mod git;
mod git_state;
mod observers;
mod options;
mod stats;

pub use observers::{Builtins, RECORD_LOG_FILE_NAME, ToolCallSummary};
pub use options::BuiltinOptions;
