//! Maps the host's tools to canonical names and fields, and maps rewrites back. This is the `tools` option.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Deserialize;

use super::call::Call;
use crate::json::{self, JsonWriter, RawObject};
use crate::system::path::resolve_path;
use crate::text::case::matches_identifier;

const FILE_PATH_KEY: &str = "file_path";

/// Each canonical tool, with the other host names that map to it by default, in any case convention.
const CANONICAL_TOOLS: &[(&str, &[&str])] = &[
    ("Bash", &["shell", "run_command", "run_shell_command"]),
    ("Write", &["write_file"]),
    ("Read", &["read_file"]),
    ("Edit", &["edit_file"]),
    ("MultiEdit", &[]),
    ("NotebookEdit", &[]),
    ("Glob", &[]),
    ("Grep", &[]),
    ("WebFetch", &[]),
    ("WebSearch", &[]),
    ("Agent", &[]),
];

/// The canonical input fields without which a tool cannot run.
const REQUIRED_FIELDS: &[(&str, &[&str])] = &[
    ("Bash", &["command"]),
    ("Write", &[FILE_PATH_KEY, "content"]),
    ("Read", &[FILE_PATH_KEY]),
    ("Edit", &[FILE_PATH_KEY, "old_string", "new_string"]),
    ("MultiEdit", &[FILE_PATH_KEY, "edits"]),
    ("NotebookEdit", &["notebook_path", "new_source"]),
    ("Glob", &["pattern"]),
    ("Grep", &["pattern"]),
    ("WebFetch", &["url", "prompt"]),
    ("WebSearch", &["query"]),
    ("Agent", &["prompt"]),
];

#[derive(Default, Deserialize)]
pub struct ToolMap(HashMap<String, ToolMapping>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ToolMapping {
    #[serde(rename = "as")]
    canonical_name: Option<String>,
    /// Maps each host field name to its canonical name.
    #[serde(default)]
    fields: IndexMap<String, String>,
}

#[derive(Clone, Copy)]
struct FieldRename<'a> {
    from: &'a str,
    to: &'a str,
}

impl ToolMap {
    /// Ignores the `tools` option.
    pub fn find_default_canonical_name(tool_name: &str) -> Option<&'static str> {
        let is_match = |name: &str| matches_identifier(name, tool_name);
        let mut tools = CANONICAL_TOOLS.iter();
        tools
            .find(|(name, host_names)| is_match(name) || host_names.iter().copied().any(is_match))
            .map(|(name, _)| *name)
    }

    /// Returns `tool_name` itself if it has no mapping.
    pub fn get_canonical_name<'a>(&'a self, tool_name: &'a str) -> &'a str {
        if let Some(ToolMapping { canonical_name: Some(name), .. }) = self.0.get(tool_name) {
            return name;
        }
        ToolMap::find_default_canonical_name(tool_name).unwrap_or(tool_name)
    }

    pub fn is_shell_tool(&self, tool_name: &str) -> bool {
        self.get_canonical_name(tool_name) == "Bash"
    }

    pub fn is_file_tool(&self, tool_name: &str) -> bool {
        matches!(self.get_canonical_name(tool_name), "Read" | "Write" | "Edit" | "MultiEdit")
    }

    /// Returns the call's input with canonical fields and an absolute file path, or `None` if it needs no change.
    pub fn map_input(&self, call: &Call) -> Option<String> {
        let tool_name = &*call.tool_name;
        let mut writer;
        if self.is_shell_tool(tool_name) && !call.input.as_compact_json().starts_with('{') {
            writer = JsonWriter::new();
            writer.write_raw("command", call.input.as_compact_json());
            return Some(writer.finish());
        }
        let is_file_tool = self.is_file_tool(tool_name);
        if !is_file_tool && !self.0.contains_key(tool_name) {
            return None;
        }
        let input = RawObject::parse(call.input.as_compact_json())?;
        writer = JsonWriter::new();
        for (key, raw) in rename_fields(&input, &self.list_renames(tool_name, &input)) {
            if is_file_tool
                && key == FILE_PATH_KEY
                && let Some(path) = resolve_file_path(raw, call)
            {
                writer.write_value(key, &path);
            } else {
                writer.write_raw(key, raw);
            }
        }
        Some(writer.finish())
    }

    /// Converts the canonical input `rewrite` to the host's form.
    pub fn unmap_input(&self, call: &Call, rewrite: &RawObject) -> String {
        let Some(input) = RawObject::parse(call.input.as_compact_json()) else {
            return match rewrite.get_string("command") {
                Some(command) if self.is_shell_tool(&call.tool_name) => command,
                _ => rewrite.iter().collect::<JsonWriter>().finish(),
            };
        };
        let mut renames = self.list_renames(&call.tool_name, &input);
        for rename in &mut renames {
            std::mem::swap(&mut rename.from, &mut rename.to);
        }
        let path_key =
            renames.iter().find(|rename| rename.from == FILE_PATH_KEY).map_or(FILE_PATH_KEY, |rename| rename.to);
        let mut writer = JsonWriter::new();
        for (key, raw) in rename_fields(rewrite, &renames) {
            match input.get_raw(key) {
                // A path that the hook did not change keeps the host's spelling.
                Some(original) if key == path_key && resolve_file_path(original, call) == json::parse_string(raw) => {
                    writer.write_raw(key, original);
                }
                _ => writer.write_raw(key, raw),
            }
        }
        writer.finish()
    }

    /// Returns the canonical name of a required field that the call's input has and `rewritten_input` lacks. Both
    /// are in the host's form.
    pub fn find_missing_field(&self, call: &Call, rewritten_input: &str) -> Option<String> {
        let canonical_name = self.get_canonical_name(&call.tool_name);
        let (_, required_fields) = REQUIRED_FIELDS.iter().find(|(name, _)| *name == canonical_name)?;
        let rewrite = RawObject::parse(rewritten_input);
        let Some(input) = RawObject::parse(call.input.as_compact_json()) else {
            // A shell tool's input that is not an object is the command itself.
            let lacks_command = self.is_shell_tool(&call.tool_name) && rewrite?.get_raw("command").is_none();
            return lacks_command.then(|| "command".to_owned());
        };
        let rewrite = rewrite.unwrap_or_default();
        let renames = self.list_renames(&call.tool_name, &input);
        let is_dropped = |field: &str| {
            let mut host_keys = renames.iter().filter(|rename| rename.to == field).map(|rename| rename.from);
            let host_key = host_keys.find(|key| input.get_raw(key).is_some()).unwrap_or(field);
            input.get_raw(host_key).is_some() && rewrite.get_raw(host_key).is_none()
        };
        required_fields.iter().copied().find(|field| is_dropped(field)).map(String::from)
    }

    /// Returns the shell tool's output in its canonical shape, or `None` if the output needs no change.
    pub fn map_output(&self, call: &Call) -> Option<String> {
        self.needs_output_mapping(call).then(|| {
            let mut writer = JsonWriter::new();
            writer.write_string("stdout", &call.output.text);
            writer.write_value("stderr", "");
            writer.write_value("interrupted", &false);
            writer.write_value("isImage", &false);
            writer.finish()
        })
    }

    /// Converts the canonical output `rewrite_json` to the host's form.
    pub fn unmap_output(&self, call: &Call, rewrite_json: &str) -> String {
        if self.needs_output_mapping(call)
            && let Some(rewrite) = RawObject::parse(rewrite_json)
            && let Some(stdout) = rewrite.get_string("stdout")
        {
            return match rewrite.get_text("stderr") {
                Some(stderr) => format!("{stdout}\n{stderr}"),
                None => stdout,
            };
        }
        json::unquote_value(rewrite_json)
    }

    fn needs_output_mapping(&self, call: &Call) -> bool {
        if !self.is_shell_tool(&call.tool_name) {
            return false;
        }
        let has_canonical_shape = call.is_output_json
            && RawObject::parse(&call.output.text).is_some_and(|output| output.get_raw("stdout").is_some());
        !has_canonical_shape
    }

    /// Returns the renames from host fields to canonical fields that apply to `input`.
    fn list_renames<'a>(&'a self, tool_name: &str, input: &RawObject) -> Vec<FieldRename<'a>> {
        let mut renames = Vec::new();
        if let Some(mapping) = self.0.get(tool_name) {
            renames.extend(mapping.fields.iter().map(|(from, to)| FieldRename { from, to }));
        }
        let has_file_path =
            input.get_raw(FILE_PATH_KEY).is_some() || renames.iter().any(|rename| rename.to == FILE_PATH_KEY);
        if self.is_file_tool(tool_name)
            && !has_file_path
            && let Some(from) = ["path", "filePath"].into_iter().find(|key| input.get_raw(key).is_some())
        {
            renames.push(FieldRename { from, to: FILE_PATH_KEY });
        }
        renames
    }
}

/// Drops a field that already has the target name of a rename, so that it cannot hide the renamed one from a guard.
fn rename_fields<'a>(object: &'a RawObject, renames: &[FieldRename<'a>]) -> Vec<(&'a str, &'a str)> {
    let mut members = Vec::new();
    for (key, raw) in object.iter() {
        if let Some(rename) = renames.iter().find(|rename| rename.from == key) {
            members.push((rename.to, raw));
        } else if !renames.iter().any(|rename| rename.to == key && object.get_raw(rename.from).is_some()) {
            members.push((key, raw));
        }
    }
    members
}

/// Resolves the JSON string `path_json` against the home directory or the call's `cwd`.
fn resolve_file_path(path_json: &str, call: &Call) -> Option<String> {
    let mut path = json::parse_string(path_json).filter(|path| !path.is_empty())?;
    if let Some(relative_path) = path.strip_prefix("~/")
        && let Some(home) = call.env.get("HOME")
    {
        path = format!("{home}/{relative_path}");
    }
    Some(resolve_path(&call.cwd, path).to_string_lossy().into_owned())
}
