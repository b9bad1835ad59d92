//! `paths`: shows where configs are searched for.

use std::path::Path;

use serde::Serialize;

use crate::cli::arguments::list_dialect_flags;
use crate::cli::context::CliContext;
use crate::cli::error::ExitCode;
use crate::cli::format::{format_keyword, format_short_path, format_status_cell};
use crate::cli::table::{Cell, Table};
use crate::config::ConfigFile;
use crate::model::Scope;
use crate::system::fingerprint::FileFingerprint;

#[derive(Serialize)]
struct ConfigPathRow {
    path: String,
    scope: Scope,
    #[serde(rename = "found")]
    exists: bool,
    #[serde(rename = "errors")]
    error_count: usize,
}

impl ConfigPathRow {
    fn from_file(file: &ConfigFile) -> Self {
        ConfigPathRow {
            path: file.source.path.display().to_string(),
            scope: file.source.origin.scope,
            exists: file.fingerprint != FileFingerprint::Absent,
            error_count: file.latest_config.diagnostics.error_count,
        }
    }

    fn get_state(&self) -> &'static str {
        match (self.exists, self.error_count) {
            (false, _) => "absent",
            (true, 0) => "found",
            (true, _) => "invalid",
        }
    }
}

pub fn list_config_paths(context: &mut CliContext) -> ExitCode {
    let runner = context.load_runner();
    let paths = &runner.services.settings.paths;
    let rows: Vec<_> = runner.read_configs(|configs| configs.files.iter().map(ConfigPathRow::from_file).collect());
    let options = &context.options;
    let unused_flags: Vec<_> = list_dialect_flags()
        .filter(|flag| options.config.is_none() && !options.dialects.ids.contains(&flag.id))
        .collect();

    context.write_report(&rows, |terminal| {
        let mut table = Table::from_titles(&["STATE", "SCOPE", "FILE"]);
        for row in &rows {
            let path = format_short_path(Path::new(&row.path), paths);
            table.push_row(vec![
                format_status_cell(row.get_state()),
                Cell::new(format_keyword(&row.scope)),
                Cell::new(path),
            ]);
        }
        table.write_to(terminal);
        terminal.write_line("");
        for project in &paths.project_directories {
            terminal.write_line(format!("Project: {}", project.display()));
        }
        terminal.write_line(format!("Trust list, log and spool: {}", paths.state_directory.display()));
        for flag in unused_flags {
            terminal.write_line(format!("Add --{} to include {}'s settings files.", flag.id, flag.product_name));
        }
    });
    ExitCode::Success
}
