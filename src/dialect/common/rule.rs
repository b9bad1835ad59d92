//! One permission rule, such as `Bash(git *)`. It only avoids starting a process, so an undecidable case matches.

use std::path::Path;
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};

use super::command_pattern::may_match_command;
use crate::json::RawObject;
use crate::model::{Event, HookContext, Matcher};
use crate::text::case::matches_identifier;

const MAX_PATH_ANCESTORS: usize = 256;

pub struct Rule {
    pub source: String,
    /// `None` if `source` is invalid.
    parsed: Option<ParsedRule>,
    /// Compiled on first use. An inner `None` means that the pattern is not a valid glob.
    path_glob: OnceLock<Option<GlobMatcher>>,
}

struct ParsedRule {
    tool_globs: Vec<String>,
    tool_matcher: Matcher,
    /// The text in parentheses, unless it matches every input.
    input_pattern: Option<String>,
}

/// A glob, and the directories to which it may be relative.
struct PathPattern<'a> {
    base_directories: Vec<&'a Path>,
    glob: String,
}

impl Rule {
    pub fn parse(source: &str) -> Self {
        Rule { source: source.to_owned(), parsed: ParsedRule::parse(source.trim()), path_glob: OnceLock::new() }
    }

    pub fn is_valid(&self) -> bool {
        self.parsed.is_some()
    }

    /// Returns the globs for the names of the tools that the rule covers.
    pub fn get_tool_globs(&self) -> &[String] {
        self.parsed.as_ref().map_or(&[], |parsed| &parsed.tool_globs)
    }

    /// On any other event, a handler with a rule never runs.
    pub fn supports_event(event: Event) -> bool {
        event.has_tool() && event != Event::PreSkillShellCommand
    }

    pub fn may_match(&self, context: &HookContext) -> bool {
        if !Rule::supports_event(context.definition.event) {
            return false;
        }
        let Some(parsed) = &self.parsed else { return true };
        let HookContext { call, settings, .. } = *context;
        let tool_map = &settings.tool_map;
        if !parsed.tool_matcher.matches_tool(&call.tool_name, tool_map.get_canonical_name(&call.tool_name)) {
            return false;
        }
        let Some(pattern) = &parsed.input_pattern else { return true };

        let mapped_input = tool_map.map_input(call);
        let input = RawObject::parse(mapped_input.as_deref().unwrap_or(&call.input.text)).unwrap_or_default();
        if tool_map.is_shell_tool(&call.tool_name) {
            input.get_string("command").is_none_or(|command| may_match_command(pattern, &command))
        } else if tool_map.is_file_tool(&call.tool_name) {
            input.get_string("file_path").is_none_or(|path| self.may_match_path(pattern, Path::new(&path), context))
        } else {
            true
        }
    }

    fn may_match_path(&self, pattern: &str, path: &Path, context: &HookContext) -> bool {
        let PathPattern { base_directories, glob } = PathPattern::parse(pattern, path, context);
        let Some(glob) = self.path_glob.get_or_init(|| compile_glob(&glob)) else { return true };
        // As in .gitignore, a pattern that matches a directory matches everything in it.
        let relative_paths = base_directories.into_iter().filter_map(|directory| path.strip_prefix(directory).ok());
        relative_paths.flat_map(|path| path.ancestors().take(MAX_PATH_ANCESTORS)).any(|path| glob.is_match(path))
    }
}

impl ParsedRule {
    fn parse(source: &str) -> Option<Self> {
        let Some((tool_pattern, remainder)) = source.split_once('(') else { return ParsedRule::new(source, "") };
        // `A(x)|B(y)` is two rules.
        let input_pattern = remainder.strip_suffix(')').filter(|pattern| !pattern.contains(")|"))?;
        ParsedRule::new(tool_pattern.trim(), input_pattern.trim())
    }

    fn new(tool_pattern: &str, input_pattern: &str) -> Option<Self> {
        let is_name_character = |character: char| character.is_alphanumeric() || "_-*.".contains(character);
        if tool_pattern.is_empty() || !tool_pattern.chars().all(is_name_character) {
            return None;
        }
        let input_pattern = if matches!(input_pattern, "" | "*") { None } else { Some(input_pattern.to_owned()) };
        let tool_globs = list_tool_globs(tool_pattern);
        let tool_matcher = Matcher::from_rule_tools(tool_pattern, &tool_globs);
        Some(ParsedRule { tool_globs, tool_matcher, input_pattern })
    }
}

/// `Edit` covers every tool that modifies a file, and `mcp__server` covers every tool of that server.
fn list_tool_globs(tool_pattern: &str) -> Vec<String> {
    let mut globs = vec![tool_pattern.to_owned()];
    if matches_identifier(tool_pattern, "Edit") {
        globs.extend(["Write", "MultiEdit", "NotebookEdit"].map(String::from));
    } else if tool_pattern.starts_with("mcp__") {
        globs.push(format!("{tool_pattern}__*"));
    }
    globs
}

impl<'a> PathPattern<'a> {
    /// `path` supplies the file system root, which on Windows is its drive.
    fn parse(pattern: &str, path: &'a Path, context: &HookContext<'a>) -> Self {
        let paths = &context.settings.paths;
        let root = path.ancestors().last().unwrap_or(path);
        if let Some(glob) = pattern.strip_prefix("//") {
            PathPattern { base_directories: vec![root], glob: glob.into() }
        } else if let Some(glob) = pattern.strip_prefix("~/") {
            PathPattern { base_directories: paths.home.as_deref().into_iter().collect(), glob: glob.into() }
        } else if let Some(glob) = pattern.strip_prefix('/') {
            let config_directory = context.definition.origin.file.as_deref().and_then(Path::parent);
            let base_directories =
                config_directory.into_iter().chain([paths.get_project_directory(&context.definition.origin)]).collect();
            PathPattern { base_directories, glob: glob.into() }
        } else if pattern.trim_end_matches('/').contains('/') && !pattern.starts_with("**/") {
            let parent_project = context.definition.origin.parent_project.as_deref();
            let base_directories = parent_project.into_iter().chain([&*context.call.cwd]).collect();
            PathPattern { base_directories, glob: pattern.trim_start_matches("./").into() }
        } else {
            PathPattern { base_directories: vec![root], glob: format!("**/{pattern}") }
        }
    }
}

fn compile_glob(glob: &str) -> Option<GlobMatcher> {
    let glob = GlobBuilder::new(glob.trim_end_matches('/')).literal_separator(true).build().ok()?;
    Some(glob.compile_matcher())
}
