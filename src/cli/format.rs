//! Display forms of the values that several commands print.

use std::path::Path;

use serde::Serialize;

use super::table::Cell;
use super::terminal::Style;
use crate::json;
use crate::model::Paths;
use crate::system::path::compute_relative_path;

pub const NO_HOOKS_MESSAGE: &str =
    "No hooks found. `hook-runner paths` shows the searched paths; `hook-runner init` writes a starter config.";

/// Returns the serialized name of an enum variant, so that text output and `--json` use the same keyword.
pub fn format_keyword(variant: &(impl Serialize + ?Sized)) -> String {
    json::unquote_value(&json::serialize_value(variant))
}

/// `keyword` names a state, status or decision.
pub fn get_status_style(keyword: &str) -> Style {
    match keyword {
        "active" | "ok" | "modified" | "allow" | "none" | "found" => Style::Success,
        "untrusted" | "unchecked" | "ask" | "defer" => Style::Warning,
        "denied" | "failed" | "deny" | "invalid" => Style::Error,
        _ => Style::Dim,
    }
}

pub fn format_status_cell(status: &(impl Serialize + ?Sized)) -> Cell {
    let keyword = format_keyword(status);
    Cell::new_styled(&keyword, get_status_style(&keyword))
}

pub fn format_duration(milliseconds: f64) -> String {
    if milliseconds < 1000.0 { format!("{milliseconds:.1} ms") } else { format!("{:.2} s", milliseconds / 1000.0) }
}

/// Returns `path` relative to the working directory or to `~`. If the repository contains the home directory, `~`
/// takes precedence.
pub fn format_short_path(path: &Path, paths: &Paths) -> String {
    let root = paths.get_outermost_project();
    match paths.home.as_deref().filter(|home| path.starts_with(home)) {
        Some(home) if home.starts_with(root) || !path.starts_with(root) => {
            Path::new("~").join(compute_relative_path(home, path)).display().to_string()
        }
        _ if path.starts_with(root) => compute_relative_path(&paths.project, path).display().to_string(),
        _ => path.display().to_string(),
    }
}
