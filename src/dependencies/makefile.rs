//! Finds the makefiles of a `make` command, and the recipes that its targets need.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::discovery::{Discovery, Task};
use super::file_system::{Ownership, is_environment_file};
use super::makefile_excerpt::extract_excerpts;
use crate::limits::MIB;
use crate::shell::{OptionSyntax, SimpleCommand, Value, is_variable_name};
use crate::system::hash::compute_sha256;

const MAKE_OPTIONS: OptionSyntax = OptionSyntax {
    with_attached_value: "-j -l -O",
    ..OptionSyntax::new("-C -f -I -o -W --directory --file --include-dir --makefile")
};
const DEFAULT_MAKEFILES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];
const MAX_VARIABLE_DEPTH: usize = 8;
const MAX_EXPANDED_BYTES: usize = 4 * MIB;

#[derive(Default)]
struct Rule {
    targets: Vec<String>,
    prerequisites: String,
    recipe: Vec<String>,
}

#[derive(Default)]
struct Makefile {
    variables: HashMap<String, String>,
    rules: Vec<Rule>,
    included_paths: Vec<String>,
    /// The commands of `$(shell ...)`.
    shell_commands: Vec<String>,
    expanded_bytes: usize,
}

impl Makefile {
    fn parse_text(&mut self, text: &str) {
        for line in text.replace("\\\n", " ").lines() {
            if let (Some(recipe_line), Some(rule)) = (line.strip_prefix('\t'), self.rules.last_mut()) {
                rule.recipe.push(recipe_line.to_owned());
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            if let Some(("include" | "-include" | "sinclude", paths)) = line.split_once(' ') {
                let paths = self.expand_text(paths, 0);
                self.included_paths.extend(paths.split_whitespace().map(String::from));
            } else if let Some((name, value)) = line.split_once('=')
                && !name.trim_end_matches(':').contains(':')
            {
                // The expansion records each `$(shell ...)`.
                let expanded = self.expand_text(value.trim(), 0);
                let value = if name.ends_with(':') { expanded.replace('$', "$$") } else { value.trim().to_owned() };
                let variable =
                    name.trim_end_matches([':', '?', '+', '!']).split_whitespace().last().unwrap_or_default();
                let previous = self.variables.entry(variable.to_owned()).or_default();
                match name.chars().last() {
                    Some('+') => previous.extend([" ", &value]),
                    Some('?') if !previous.is_empty() => {}
                    Some('!') => self.shell_commands.push(expanded),
                    _ => *previous = value,
                }
            } else if let Some((targets, remainder)) = line.split_once(':') {
                let (prerequisites, recipe) = remainder.split_once(';').unwrap_or((remainder, ""));
                let targets = self.expand_text(targets, 0).split_whitespace().map(String::from).collect();
                let prerequisites = self.expand_text(prerequisites.trim_start_matches(':'), 0);
                self.rules.push(Rule { targets, prerequisites, recipe: vec![recipe.to_owned()] });
            }
        }
    }

    /// Replaces references to variables. An undefined one becomes a shell variable, and a function call is unknown.
    fn expand_text(&mut self, mut text: &str, depth: usize) -> String {
        let mut expanded = String::new();
        self.expanded_bytes += text.len() + 1;
        if depth == MAX_VARIABLE_DEPTH || self.expanded_bytes > MAX_EXPANDED_BYTES {
            return Value::create_unknown().text;
        }
        while let Some((literal, remainder)) = text.split_once('$') {
            expanded.push_str(literal);
            let (reference, remainder) = split_reference(remainder);
            text = remainder;
            if reference == "$" {
                expanded.push('$');
            } else if let Some(command) = reference.strip_prefix("shell ") {
                let command = self.expand_text(command, depth + 1);
                expanded.extend(["$(", &command, ")"]);
                self.shell_commands.push(command);
            } else if self.expanded_bytes <= MAX_EXPANDED_BYTES
                && let Some(value) = self.variables.get(reference)
            {
                expanded.push_str(&self.expand_text(&value.clone(), depth + 1));
            } else if is_variable_name(reference) {
                expanded.extend(["${", reference, "}"]);
            } else {
                expanded.push_str(&Value::create_unknown().text);
            }
        }
        expanded + text
    }

    /// Returns the commands that making `targets` may run. Without a target, it uses the default goal.
    fn list_commands(&mut self, mut targets: Vec<String>) -> Vec<String> {
        let rules = std::mem::take(&mut self.rules);
        let mut rule_indices: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, rule) in rules.iter().enumerate() {
            for target in &rule.targets {
                rule_indices.entry(target).or_default().push(index);
            }
        }
        if targets.is_empty() {
            let first_target = rules.iter().flat_map(|rule| &rule.targets).find(|target| !target.starts_with('.'));
            targets.extend(self.variables.get(".DEFAULT_GOAL").or(first_target).cloned());
        }
        let mut visited_indices = HashSet::new();
        while let Some(target) = targets.pop() {
            let indices = rule_indices.remove(target.as_str()).unwrap_or_default();
            for index in indices {
                if !visited_indices.insert(index) {
                    continue;
                }
                let rule = &rules[index];
                targets.extend(rule.prerequisites.split_whitespace().map(String::from));
                self.variables.insert("@".into(), target.clone());
                let first_prerequisite = rule.prerequisites.split_whitespace().next().unwrap_or_default();
                self.variables.insert("<".into(), first_prerequisite.into());
                for line in &rule.recipe {
                    let command = self.expand_text(line, 0);
                    self.shell_commands.push(command.trim_start_matches(['@', '-', '+', ' ', '\t']).to_owned());
                }
            }
        }
        std::mem::take(&mut self.shell_commands)
    }
}

/// Splits the text after a `$` into the reference, without its brackets, and the remainder.
fn split_reference(text: &str) -> (&str, &str) {
    if !text.starts_with(['(', '{']) {
        return text.split_at(text.chars().next().map_or(0, char::len_utf8));
    }
    let mut depth = 0;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'{' => depth += 1,
            b')' | b'}' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return (&text[1..index], &text[index + 1..]);
        }
    }
    (text, "")
}

impl Discovery<'_> {
    pub(super) fn add_make_command(&mut self, arguments: &[Value], command: &SimpleCommand) {
        let (parsed, operands) = MAKE_OPTIONS.parse_interleaved(arguments);
        let cwd = parsed.resolve_directory("-C --directory", command.cwd);
        let mut scripts: Vec<Value> =
            parsed.list_values("-f --file --makefile").filter_map(|word| word.resolve_path(&cwd)).collect();
        if scripts.is_empty() {
            self.result.uses_relative_script |= cwd.depends_on_cwd;
            scripts.extend(self.add_default_makefiles(&cwd));
        }
        let mut paths: Vec<PathBuf> = Vec::new();
        for script in &scripts {
            if let Some((path, _)) = self.add_script(script) {
                paths.push(path);
            }
        }
        let mut makefile = Makefile::default();
        makefile.variables.extend([("MAKE".into(), "make".into()), ("CURDIR".into(), "$$PWD".into())]);
        let mut visited_paths = HashSet::new();
        let mut read_paths = Vec::new();
        let mut texts = Vec::new();
        while let Some(path) = paths.pop() {
            if visited_paths.insert(path.clone())
                && let Some(text) = self.file_system.read_text(&path)
            {
                makefile.parse_text(&text);
                read_paths.push(path);
                texts.push(text);
            }
            for included in makefile.included_paths.drain(..).filter_map(|path| Value::new(path).resolve_path(&cwd)) {
                let is_glob = included.text.contains('*');
                let matches =
                    if is_glob { self.file_system.expand_glob(included.as_path()) } else { vec![included.text.into()] };
                for matched_path in matches.iter().filter(|path| !is_environment_file(path)) {
                    if let Some((path, _)) = self.add_file(matched_path) {
                        paths.push(path);
                    }
                }
            }
        }
        // A variable on the command line can name a target.
        let has_overrides = operands.iter().any(|operand| operand.text.contains('='));
        let mut targets = Vec::new();
        // The value of `-j` can be a separate word.
        for operand in operands.into_iter().filter(|operand| operand.text.parse::<u32>().is_err()) {
            if let Some((name, value)) = operand.text.split_once('=') {
                makefile.variables.insert(name.into(), value.into());
            } else {
                targets.push(operand.text);
            }
        }
        let excerpts = extract_excerpts(&texts, &targets).filter(|_| !has_overrides).unwrap_or(texts);
        for (path, excerpt) in read_paths.iter().zip(excerpts) {
            self.add_excerpt(path, &excerpt);
        }
        let scope = command.scope.create_child(&Value::new("sh"), &[], &cwd);
        for text in makefile.list_commands(targets).into_iter().filter(|text| !text.is_empty()) {
            self.add_indirect_task(Task::ShellText { text, scope: scope.clone() });
        }
        self.result.is_incomplete |= makefile.expanded_bytes > MAX_EXPANDED_BYTES;
    }

    fn add_excerpt(&mut self, path: &Path, excerpt: &str) {
        if let Ownership::Project(paths) = self.file_system.classify_path(path) {
            for path in paths {
                self.result.excerpt_digests.entry(path).or_default().push_str(&compute_sha256(excerpt));
            }
        }
    }

    /// Adds the `DEFAULT_MAKEFILES` of `cwd` up to the first that exists, and returns that one.
    fn add_default_makefiles(&mut self, cwd: &Value) -> Option<Value> {
        for candidate in DEFAULT_MAKEFILES.iter().filter_map(|name| Value::new(*name).resolve_path(cwd)) {
            if let Some((path, _)) = self.add_file(candidate.as_path())
                && path.exists()
            {
                return Some(candidate);
            }
        }
        None
    }
}
