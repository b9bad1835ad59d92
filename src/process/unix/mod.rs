//! Child processes on Unix.
//!
//! Nothing here relies on SIGCHLD. Node replaces that handler whenever the host spawns a child and never restores it,
//! after which `wait-timeout` and `tokio::process` miss an exit and report a deny as a timeout.

mod capture;
mod child;
mod conventions;
mod exhaustion;
mod pipe;
mod process;
mod process_tree;
mod spawn;
mod status_pipe;
mod supervisor;
mod task_limit;

pub use capture::{OutputDrainer, OutputSink, OutputSinks, create_append_only_file};
pub use child::{Child, UnsupervisedChild};
pub use conventions::{build_shell_argv, get_descriptor_limit, is_variable_too_large, prepare_working_directory};
pub use exhaustion::find_exhaustion_failure;
pub use pipe::{PipeWriter, create_pipe};
pub use process::Process;
pub use process_tree::list_children;
pub use spawn::SpawnSpec;
pub use status_pipe::StatusPipe;
pub use supervisor::{BootstrapChannels, SupervisionResult, supervise_child};
