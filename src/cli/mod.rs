//! The `hook-runner` command. It returns its output as text, which lib/cli.js prints.

mod arguments;
mod commands;
mod context;
mod dispatch;
mod error;
mod format;
mod lint;
mod payload;
mod result_view;
mod slash_command;
mod table;
mod terminal;
mod trust_view;

pub use dispatch::run_cli;
pub use slash_command::run_slash_command;
