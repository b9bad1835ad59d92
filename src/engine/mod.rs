//! Runs calls: selects hooks, executes them, and aggregates their outputs into one result.

mod aggregator;
mod command_input;
mod execution;
mod executor;
mod filter_registry;
mod hook_rules;
mod hook_set;
mod host;
mod host_call;
mod inspect;
mod listing;
mod options;
mod output_change;
mod output_redactor;
mod recheck;
mod record;
mod result;
mod run;
mod runner;
mod selector;
mod services;
mod session_notices;
mod stderr_scan;
mod stop_limiter;
mod task_tracker;
#[cfg(test)]
mod tests;
mod warming;

pub use host::{HostContext, SharedResources};
pub use host_call::{HostCall, HostFunction, HostResponse};
pub use inspect::Explanation;
pub use listing::{ListedDetails, ListedHook};
pub use options::Options;
pub use record::{HookStatus, LoggedRun, RUN_LOG_FILE_NAME};
pub use result::{CallbackPayload, HookResult};
pub use run::{BlockingMode, Run, Step};
pub use runner::{CallRequest, Runner};
pub use selector::{OutputAccess, RequiredData};
