//! Shows what `trust` is about to approve. Nothing is masked, since a hidden part could be the harmful one.

use std::path::Path;

use serde::Serialize;

use super::format::format_short_path;
use super::terminal::{Style, Terminal, escape_invisible_characters};
use crate::config::{ReviewItem, ReviewSubject, TrustEntry};
use crate::dependencies::CodeDependencies;
use crate::model::{Action, HookDefinition, Paths};
use crate::shell::{Command, CommandKind, quote_word};

/// A hook, or the settings of a file, that the user is asked to trust.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewRow {
    file: String,
    name: String,
    #[serde(rename = "does")]
    description: String,
    /// The project files and package scripts that the hash covers.
    #[serde(rename = "covers", skip_serializing_if = "Vec::is_empty")]
    covered_code: Vec<String>,
    pub is_new: bool,
}

impl ReviewRow {
    pub fn from_item(item: &ReviewItem, paths: &Paths) -> Self {
        let (description, covered_code) = match &item.subject {
            ReviewSubject::Hook(hook, dependencies) => {
                let mut description = describe_hook(&hook.definition);
                if dependencies.is_incomplete {
                    description.push_str("\nwarning: part of its code could not be analyzed, and is not covered");
                }
                (description, list_covered_code(dependencies, paths))
            }
            ReviewSubject::Settings(settings) => (settings.to_canonical_text().unwrap_or_default(), Vec::new()),
        };
        let file = format_short_path(&item.file.source.path, paths);
        ReviewRow { file, name: item.entry.name.clone(), description, covered_code, is_new: item.is_new }
    }

    pub fn from_removed_entry(entry: &TrustEntry, project: &Path, paths: &Paths) -> Self {
        ReviewRow {
            file: format_short_path(&project.join(&entry.file), paths),
            name: entry.name.clone(),
            description: "was removed, and will no longer check calls".into(),
            covered_code: Vec::new(),
            is_new: true,
        }
    }
}

pub fn write_review_rows<'a>(terminal: &mut Terminal, rows: impl Iterator<Item = &'a ReviewRow>) {
    let rows: Vec<_> = rows.collect();
    let format_line = |text: &str| escape_invisible_characters(text).replace('\n', "\\n");
    for file_rows in rows.chunk_by(|left, right| left.file == right.file) {
        terminal.write_styled_line(format_line(&file_rows[0].file), Style::Bold);
        for equal_rows in
            file_rows.chunk_by(|left, right| left.name == right.name && left.description == right.description)
        {
            let row = equal_rows[0];
            let marker = if equal_rows.iter().any(|row| row.is_new) { "  (new or changed)" } else { "" };
            terminal.write_line(format!("  {}{marker}", format_line(&row.name)));
            terminal
                .write_line(format!("    {}", escape_invisible_characters(&row.description).replace('\n', "\n    ")));
            for code in &row.covered_code {
                terminal.write_line(format!("    covers {}", format_line(code)));
            }
        }
        terminal.write_line("");
    }
}

fn list_covered_code(dependencies: &CodeDependencies, paths: &Paths) -> Vec<String> {
    let mut lines: Vec<String> = dependencies.files.iter().map(|path| format_short_path(path, paths)).collect();
    for script in &dependencies.package_scripts {
        let manifest_path = format_short_path(&script.manifest_path, paths);
        lines.push(format!("{manifest_path} script {}: {}", script.name, script.text));
    }
    lines
}

fn describe_hook(definition: &HookDefinition) -> String {
    if !definition.is_enabled {
        return "is disabled, and overrides any user hook with this name".into();
    }
    let mut words: Vec<String> =
        definition.env.iter().map(|(name, value)| format!("{}={}", format_argument(name), quote_word(value))).collect();
    words.push(match &definition.action {
        Action::Command(command) => describe_command(command),
        // The entry has each `${NAME}` unexpanded, so it shows which variables are sent without printing their values.
        Action::Webhook(endpoint) | Action::Batch(endpoint, _) => {
            format!("sends to {}\n{}", endpoint.get_origin(), definition.canonical.entry_json)
        }
        Action::HostHandler { json, .. } => json.clone(),
        Action::Callback(_) | Action::AutoCommit | Action::Placeholder(_) | Action::Noop => String::new(),
    });
    let event = if definition.is_for_every_event() { "every event" } else { definition.event.get_name() };
    format!("on {event}: {}", words.join(" "))
}

fn describe_command(command: &Command) -> String {
    let words = match &command.kind {
        CommandKind::Exec(words) => words.clone(),
        CommandKind::Script { path, args, .. } => [&[path.display().to_string()], &args[..]].concat(),
        _ => return command.get_text().into_owned(),
    };
    words.iter().map(|word| format_argument(word)).collect::<Vec<_>>().join(" ")
}

/// Quotes `text` unless a shell would read it as one literal word.
fn format_argument(text: &str) -> String {
    let is_literal = |character: char| character.is_alphanumeric() || "_-./:,@%+=".contains(character);
    if !text.is_empty() && text.chars().all(is_literal) { text.to_owned() } else { quote_word(text) }
}
