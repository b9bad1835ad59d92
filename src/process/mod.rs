//! Runs one command as a child process, to completion. Nothing here knows about hooks' dialects.

mod bash_fallback;
mod cold_reason;
mod command_list;
mod concurrency;
mod inventory;
mod job;
mod job_runner;
mod launch;
mod list_builtins;
mod missing_script;
mod output_buffer;
mod oversized_variables;
mod payload_file;
mod resources;
mod runner_id;
mod shebang;
mod starter;
#[cfg(unix)]
mod unix;
mod uv;
mod variable_use;
#[cfg(unix)]
mod warm;
#[cfg(windows)]
mod windows;

pub use cold_reason::ColdReason;
pub use concurrency::ConcurrencyClass;
pub use job::{Job, JobResult};
pub use payload_file::remove_orphaned_payload_files;
pub use resources::ProcessResources;
pub use runner_id::RunnerId;
pub use shebang::{Shebang, has_crlf_line_ending};
#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;
