//! Operating system services: files, paths, time, threads and the environment.

pub mod cancellation;
pub mod completion;
pub mod environment;
pub mod fair_share;
pub mod file;
pub mod fingerprint;
pub mod hash;
pub mod jsonl_log;
pub mod log_files;
pub mod path;
pub mod private_fs;
pub mod repository;
pub mod resource_error;
pub mod rotating_file;
pub mod thread_pool;
pub mod time;
pub mod timer;
