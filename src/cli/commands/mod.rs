//! One module per command.

pub mod check;
pub mod init;
pub mod list;
pub mod log;
pub mod paths;
pub mod run;
pub mod self_check;
pub mod test;
pub mod trust;
