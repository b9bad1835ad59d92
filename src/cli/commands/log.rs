//! `log`: shows the project's entries in the run log.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;

use crate::cli::arguments::LogArguments;
use crate::cli::context::CliContext;
use crate::cli::error::ExitCode;
use crate::cli::format::{format_duration, format_status_cell};
use crate::cli::table::{Cell, Table};
use crate::cli::terminal::Terminal;
use crate::engine::{LoggedRun, RUN_LOG_FILE_NAME};
use crate::model::{Paths, StartMode};
use crate::system::jsonl_log::{LogLine, read_log_lines};
use crate::system::path::resolve_links;

const NO_RUNS_MESSAGE: &str = "No hook has run in this project yet.";

/// The totals of all runs of one hook.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct HookTotals<'a> {
    name: &'a str,
    #[serde(rename = "runs")]
    run_count: u32,
    #[serde(rename = "coldStarts")]
    cold_start_count: u32,
    total_ms: f64,
    max_ms: f64,
}

pub fn show_run_log(context: &mut CliContext, arguments: &LogArguments) -> ExitCode {
    let lines = read_project_lines(&context.resolve_paths());
    if arguments.ranks_by_duration {
        let mut totals = compute_totals(lines.iter().map(|line| &line.record));
        totals.truncate(arguments.limit);
        context.write_report(&totals, |terminal| write_totals_table(terminal, &totals));
    } else {
        let lines = take_last(&lines, arguments.limit);
        let runs: Vec<LoggedRun> = lines.iter().map(|line| line.record.clone()).collect();
        context.write_report(lines, |terminal| write_run_table(terminal, &runs));
    }
    ExitCode::Success
}

pub fn take_last<T>(items: &[T], count: usize) -> &[T] {
    &items[items.len().saturating_sub(count)..]
}

pub fn write_run_table(terminal: &mut Terminal, runs: &[LoggedRun]) {
    if runs.is_empty() {
        terminal.write_line(NO_RUNS_MESSAGE);
        return;
    }
    let time_zone = jiff::tz::TimeZone::system();
    let mut table = Table::from_titles(&["TIME", "EVENT", "TOOL", "HOOK", "STATUS", "TOOK", "CAUSE"]);
    for LoggedRun { time, tool_name, record, .. } in runs {
        table.push_row(vec![
            Cell::new(time.to_jiff().to_zoned_datetime(time_zone.clone()).strftime("%m-%d %H:%M:%S").to_string()),
            Cell::new(&record.event),
            Cell::new(tool_name),
            Cell::new(&record.name),
            format_status_cell(&record.status),
            Cell::new(format_duration(record.duration_ms)),
            Cell::new(record.cause.as_deref().unwrap_or_default()),
        ]);
    }
    table.write_to(terminal);
}

/// Each line names its runner's working directory, which may be any directory of the repository.
fn read_project_lines(paths: &Paths) -> Vec<LogLine<String, LoggedRun>> {
    let root = resolve_links(paths.get_outermost_project());
    let mut is_project_by_path = HashMap::new();
    let mut lines = read_log_lines(&paths.state_directory.join(RUN_LOG_FILE_NAME));
    lines.retain(|line| {
        *is_project_by_path.entry(line.project.clone()).or_insert_with_key(|path| {
            resolve_links(paths.with_project(Path::new(path)).get_outermost_project()) == root
        })
    });
    lines
}

/// Sorts by descending total duration.
fn compute_totals<'a>(runs: impl Iterator<Item = &'a LoggedRun>) -> Vec<HookTotals<'a>> {
    let mut totals_by_name: IndexMap<&str, HookTotals> = IndexMap::new();
    for LoggedRun { record, .. } in runs {
        let totals = totals_by_name
            .entry(&record.name)
            .or_insert_with(|| HookTotals { name: &record.name, ..Default::default() });
        totals.run_count += 1;
        totals.cold_start_count += u32::from(record.start_mode == Some(StartMode::Cold));
        totals.total_ms += record.duration_ms;
        totals.max_ms = totals.max_ms.max(record.duration_ms);
    }
    totals_by_name.sort_by(|_, left, _, right| right.total_ms.total_cmp(&left.total_ms));
    totals_by_name.into_values().collect()
}

fn write_totals_table(terminal: &mut Terminal, all_totals: &[HookTotals]) {
    if all_totals.is_empty() {
        terminal.write_line(NO_RUNS_MESSAGE);
        return;
    }
    let mut table = Table::from_titles(&["HOOK", "RUNS", "COLD", "TOTAL", "MEAN", "SLOWEST"]);
    for totals in all_totals {
        table.push_row(vec![
            Cell::new(totals.name),
            Cell::new(totals.run_count.to_string()),
            Cell::new(totals.cold_start_count.to_string()),
            Cell::new(format_duration(totals.total_ms)),
            Cell::new(format_duration(totals.total_ms / f64::from(totals.run_count))),
            Cell::new(format_duration(totals.max_ms)),
        ]);
    }
    table.write_to(terminal);
}
