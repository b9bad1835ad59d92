//! Claude Code's dialect: matcher groups in settings files and plugins, with JSON on stdin and stdout.

mod config;
mod discovery;
mod handler;
mod host_handler;
mod input;
mod lint;
mod protocol;
#[cfg(test)]
mod tests;

pub use config::Claude;
