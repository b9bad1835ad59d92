//! `list`: shows the loaded hooks by event.

use std::path::Path;

use indexmap::IndexMap;

use crate::cli::context::CliContext;
use crate::cli::error::{CommandResult, ExitCode};
use crate::cli::format::{NO_HOOKS_MESSAGE, format_short_path, format_status_cell};
use crate::cli::table::{Cell, Table};
use crate::cli::terminal::{Style, Terminal};
use crate::config::HookState;
use crate::engine::{ListedDetails, ListedHook, Runner};
use crate::model::{Event, Paths};

const SOURCE_COLUMN_INDEX: usize = 3;
const MIN_WIDTH_FOR_SOURCE_COLUMN: usize = 64;

pub fn list_hooks(context: &mut CliContext) -> CommandResult {
    let runner = context.load_valid_runner()?;
    let hooks = runner.list_hooks();
    context.write_report(&hooks, |terminal| write_hook_table(terminal, &hooks, &runner));
    Ok(ExitCode::Success)
}

pub fn write_hook_table(terminal: &mut Terminal, hooks: &[ListedHook], runner: &Runner) {
    if hooks.iter().all(|hook| hook.details.is_none()) {
        terminal.write_line(format!("{NO_HOOKS_MESSAGE}\n"));
    }
    let mut rows_by_heading: IndexMap<&str, Vec<Vec<Cell>>> = IndexMap::new();
    for hook in hooks {
        let heading = match &hook.details {
            None => "Built-in",
            Some(details) if !details.is_for_every_event => hook.event.get_name(),
            Some(_) if hook.event == Event::ALL[0] => "Every event",
            Some(_) => continue,
        };
        rows_by_heading.entry(heading).or_default().push(format_row(hook, &runner.services.settings.paths));
    }

    let mut table = Table::from_titles(&["  HOOK", "PRIORITY", "MATCHER", "SOURCE", "STATE"]);
    for (heading, rows) in rows_by_heading {
        table.push_heading(heading);
        for row in rows {
            table.push_row(row);
        }
    }
    if terminal.get_width().is_some_and(|width| width < MIN_WIDTH_FOR_SOURCE_COLUMN) {
        table.remove_column(SOURCE_COLUMN_INDEX);
    }
    table.write_to(terminal);
    for notice in runner.get_hook_set().resolved.notices.iter() {
        terminal.write_styled_line(format!("\n{notice}"), Style::Warning);
    }
}

fn format_row(hook: &ListedHook, paths: &Paths) -> Vec<Cell> {
    let name = Cell::new(format!("  {}", hook.name));
    let mut state = format_status_cell(&hook.state);
    let Some(details) = &hook.details else {
        return vec![name, Cell::new(""), Cell::new(""), Cell::new(hook.event.get_name()), state];
    };
    if details.is_placeholder && hook.state == HookState::Active {
        state = format_status_cell(hook.action_type);
    }
    vec![
        name,
        Cell::new(hook.priority.to_string()),
        Cell::new(format_conditions(details)),
        Cell::new(format_source(details, paths)),
        state,
    ]
}

fn format_conditions(details: &ListedDetails) -> String {
    let conditions = [&details.matcher, &details.path_matcher, &details.rule].into_iter().flatten();
    let conditions: Vec<&str> = conditions.map(String::as_str).filter(|condition| !condition.is_empty()).collect();
    if conditions.is_empty() { "*".to_owned() } else { conditions.join(" & ") }
}

fn format_source(details: &ListedDetails, paths: &Paths) -> String {
    let Some(file) = &details.file else { return "code".to_owned() };
    let path = format_short_path(Path::new(file), paths);
    match details.line {
        Some(line) => format!("{path}:{line}"),
        None => path,
    }
}
