//! The text for a host's own `/hooks` command.

use super::arguments::DEFAULT_LOG_ROW_COUNT;
use super::commands::list::write_hook_table;
use super::commands::log::{take_last, write_run_table};
use super::terminal::Terminal;
use crate::engine::Runner;

/// `argument` is the text after `/hooks`.
pub fn run_slash_command(runner: &Runner, argument: &str) -> String {
    let mut terminal = Terminal::default();
    match argument.trim() {
        "" | "list" => write_hook_table(&mut terminal, &runner.list_hooks(), runner),
        "log" => {
            let runs = runner.services.run_log.list_recent_records();
            write_run_table(&mut terminal, take_last(&runs, DEFAULT_LOG_ROW_COUNT));
        }
        "reload" => {
            runner.reload_configs();
            terminal.write_line("Reloaded.\n");
            write_hook_table(&mut terminal, &runner.list_hooks(), runner);
        }
        _ => terminal.write_line("Usage: /hooks [log | reload]"),
    }
    terminal.into_text()
}
