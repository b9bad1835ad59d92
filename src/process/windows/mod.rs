//! Child processes on Windows: a job object for the process tree, no console window, and one thread per pipe.

mod conventions;
mod supervisor;

pub use conventions::{build_shell_argv, get_descriptor_limit, is_variable_too_large, prepare_working_directory};
pub use supervisor::run_process;
