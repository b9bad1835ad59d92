//! Warm processes: interpreters that are started before a call, and wait in a bootstrap script before any user code.
//!
//! docs/architecture.md describes the protocol between the runner and the bootstrap scripts.

mod bucket;
mod fork_server;
mod hints;
mod inspector;
mod key;
mod launcher;

mod node;
mod plan;
mod pool;
mod probe;
mod process;
mod python;
mod quota;
mod shell;
mod source;
#[cfg(test)]
mod tests;

pub use inspector::LaunchInspector;
pub use plan::WarmLaunchPlan;
pub use pool::WarmPool;
pub use process::WarmProcess;
