//! `trust` and `untrust`. Both apply to every project from the repository root down to the working directory.

use std::io::Write;

use serde::Serialize;

use crate::cli::arguments::{TrustArguments, list_dialect_flags};
use crate::cli::context::CliContext;
use crate::cli::error::{CliError, CommandResult, ExitCode};
use crate::cli::terminal::Terminal;
use crate::cli::trust_view::{ReviewRow, write_review_rows};
use crate::config::{ConfigFile, ConfigOrigin, ConfigStore, ProjectTrust, ReviewItem, TrustEntry, list_review_items};
use crate::model::{Paths, Scope};
use crate::text::format::format_count;

#[derive(Default, Serialize)]
struct TrustReport {
    trusted: Vec<ReviewRow>,
    /// The guards and filters that were trusted and no longer exist.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    removed: Vec<ReviewRow>,
}

impl TrustReport {
    fn list_rows(&self) -> impl Iterator<Item = &ReviewRow> {
        self.trusted.iter().chain(&self.removed)
    }
}

pub fn trust_project(context: &mut CliContext, arguments: &TrustArguments) -> CommandResult {
    if context.options.config.is_some() {
        return Err(CliError::TrustWithConfigFlag);
    }
    // Trust belongs to the directory, whichever agent loads it.
    context.options.dialects.ids = list_dialect_flags().map(|flag| flag.id).collect();
    let runner = context.create_runner(ConfigOrigin::Discovery);
    runner.read_configs(|configs| review_projects(context, configs, &runner.services.settings.paths, arguments))
}

pub fn untrust_project(context: &mut CliContext) -> CommandResult {
    if context.options.config.is_some() {
        return Err(CliError::TrustWithConfigFlag);
    }
    let mut messages = Vec::new();
    for project in ProjectTrust::read_all(&context.resolve_paths()) {
        if project.revoke_entries()? {
            messages.push(format!("{} is no longer trusted.", project.directory.display()));
        }
    }
    let was_trusted = !messages.is_empty();
    if !was_trusted {
        messages.push(format!("{} was not trusted.", context.cwd.display()));
    }
    let report = serde_json::json!({ "wasTrusted": was_trusted });
    context.write_report(&report, |terminal| terminal.write_line(messages.join("\n")));
    Ok(ExitCode::Success)
}

/// Trusts the config at `relative_path` without a prompt, and leaves the entries of other files unchanged.
pub(super) fn trust_single_file(context: &CliContext, relative_path: &str) -> Result<(), CliError> {
    let runner = context.create_runner(ConfigOrigin::Discovery);
    let path = context.cwd.join(relative_path);
    runner.read_configs(|configs| {
        let project = configs.projects.last().expect("the working directory is a project");
        let files = configs.files.iter().filter(|file| file.source.path == path);
        let items = list_review_items(project, files, &runner.services.settings.paths);
        let mut entries = project.get_latest_entries().to_vec();
        entries.retain(|entry| entry.file != relative_path);
        entries.extend(items.into_iter().map(|item| item.entry));
        Ok(project.approve_entries(entries)?)
    })
}

fn review_projects(
    context: &mut CliContext,
    configs: &ConfigStore,
    paths: &Paths,
    arguments: &TrustArguments,
) -> CommandResult {
    configs.files.iter().filter(|file| file.source.origin.scope == Scope::Project).try_for_each(check_file_is_valid)?;
    let mut report = TrustReport::default();
    let mut approvals = Vec::new();
    for project in &configs.projects {
        let items = list_review_items(project, configs.files.iter(), paths);
        report.trusted.extend(items.iter().map(|item| ReviewRow::from_item(item, paths)));
        for entry in project.get_latest_entries().iter().filter(|entry| is_removed(entry, &items)) {
            report.removed.push(ReviewRow::from_removed_entry(entry, &project.directory, paths));
        }
        approvals.push((project, items));
    }

    let needs_prompt = !arguments.skips_prompt && report.list_rows().any(|row| row.is_new);
    if needs_prompt && !prompt_for_trust(&report) {
        context.write_report(&TrustReport::default(), |terminal| {
            terminal.write_line("\nNothing was trusted. In a script, pass --yes.");
        });
        return Ok(ExitCode::Failure);
    }
    let mut messages = Vec::new();
    for (project, items) in approvals {
        if !items.is_empty() {
            let definitions = format_count(items.len(), "definition");
            messages.push(format!("Trusted {definitions} in {}.", project.directory.display()));
        }
        project.approve_entries(items.into_iter().map(|item| item.entry).collect())?;
    }
    if messages.is_empty() {
        messages.push(format!("{} has no hooks of its own.", context.cwd.display()));
    }
    context.write_report(&report, |terminal| {
        if !needs_prompt {
            write_review_rows(terminal, report.list_rows());
        }
        terminal.write_line(messages.join("\n"));
    });
    Ok(ExitCode::Success)
}

/// True for a guard or a filter that none of `items` is a version of.
fn is_removed(entry: &TrustEntry, items: &[ReviewItem]) -> bool {
    entry.is_required() && !items.iter().any(|item| item.entry.file == entry.file && item.entry.name == entry.name)
}

fn check_file_is_valid(file: &ConfigFile) -> Result<(), CliError> {
    let diagnostics = &file.latest_config.diagnostics;
    match diagnostics.items.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) => Err(CliError::TrustInvalidConfig {
            path: file.source.path.clone(),
            error_count: format_count(diagnostics.error_count, "error"),
            first_error: error.text.clone(),
        }),
        None => Ok(()),
    }
}

/// Writes to stderr, so that stdout holds only the report. An I/O error counts as "no".
fn prompt_for_trust(report: &TrustReport) -> bool {
    let mut terminal = Terminal::default();
    write_review_rows(&mut terminal, report.list_rows());
    let _ =
        write!(std::io::stderr(), "{}These hooks run with your permissions. Trust them? [y/N] ", terminal.into_text());
    let mut response = String::new();
    let _ = std::io::stdin().read_line(&mut response);
    matches!(response.trim().to_lowercase().as_str(), "y" | "yes")
}
