//! The imports of JavaScript and TypeScript, and their resolution.

use std::path::{Path, PathBuf};

use super::discovery::Discovery;
use super::language::SourceLanguage;
use super::package_scripts::parse_manifest;
use super::path_expression::PathEvaluator;
use super::source_lexer::SourceToken::{self, Name, Symbol, Text};
use super::source_lexer::count_tokens_to_closing_bracket;
use crate::shell::Value;
use crate::system::path::resolve_path;

/// Node prefers `.js` and Bun prefers `.ts`, so any of these can shadow another.
const IMPLICIT_EXTENSIONS: &[&str] = &["js", "ts", "tsx", "jsx", "mjs", "cjs", "mts", "cts"];
const TYPESCRIPT_EXTENSIONS: &[(&str, &str)] =
    &[("js", "ts"), ("js", "tsx"), ("jsx", "tsx"), ("mjs", "mts"), ("cjs", "cts")];
const DATA_EXTENSIONS: &[&str] = &["json", "jsonc", "toml", "yaml", "yml", "txt", "md", "css"];
/// The built-in modules that hooks commonly import without `node:`. No package is searched for them.
#[rustfmt::skip]
const BUILTIN_MODULES: &[&str] = &[
    "assert", "buffer", "child_process", "crypto", "events", "fs", "http", "https", "module", "net", "os", "path",
    "process", "readline", "stream", "timers", "url", "util", "worker_threads", "zlib",
];
/// The number of tokens that are searched for the start of an import clause.
const MAX_CLAUSE_TOKENS: usize = 256;

impl Discovery<'_> {
    pub(super) fn add_javascript_import(
        &mut self,
        preceding_tokens: &[SourceToken],
        tokens: &[SourceToken],
        evaluator: &PathEvaluator,
        directory: &Value,
    ) {
        match tokens {
            [Name("from"), Text(_), ..] if is_type_import(preceding_tokens) => {}
            [Name("createRequire"), Symbol(b'('), remaining @ ..] => {
                for expression in list_required_expressions(preceding_tokens, remaining) {
                    if let Some(path) = evaluator.evaluate_path(expression) {
                        self.add_javascript_specifier(&path.to_string_lossy(), directory);
                    }
                }
            }
            [Name("import" | "from"), Text(specifier), ..]
            | [Name("import" | "require"), Symbol(b'('), Text(specifier), Symbol(b')' | b','), ..] => {
                self.add_javascript_specifier(specifier, directory);
            }
            [Name("import" | "require" | "fork" | "Worker"), Symbol(b'('), expression @ ..] => {
                if let Some(path) = evaluator.evaluate_path(expression) {
                    self.add_javascript_specifier(&path.to_string_lossy(), directory);
                }
            }
            _ => {}
        }
    }

    pub(super) fn add_javascript_specifier(&mut self, specifier: &str, directory: &Value) {
        let specifier = specifier.trim_start_matches("file://").split('?').next().unwrap_or_default();
        if specifier.starts_with('.') || Path::new(specifier).has_root() {
            if let Some(path) = Value::new(specifier).resolve_path(directory) {
                self.result.uses_relative_script |= path.depends_on_cwd;
                self.add_javascript_path(&resolve_path(path.as_path(), ""));
            }
        } else if specifier.starts_with('#') {
            if let Some((path, text)) = self.file_system.find_manifest(directory.as_path(), "package.json") {
                self.add_mapped_targets(&parse_manifest(&text)["imports"], specifier, path.parent().unwrap_or(&path));
            }
        } else if !specifier.contains([':', '\0']) && !specifier.is_empty() {
            self.add_searched_module(SourceLanguage::JavaScript, specifier);
            self.add_project_package(specifier, directory);
        }
    }

    /// Follows a package only if it is a directory of the project.
    fn add_project_package(&mut self, specifier: &str, directory: &Value) {
        let separator_index = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
        let (name, subpath) = specifier.split_at(separator_index.map_or(specifier.len(), |(index, _)| index));
        if BUILTIN_MODULES.contains(&name) {
            return;
        }
        self.result.searches_working_directory |= directory.depends_on_cwd;
        let Some(package) = self.find_package(name, directory.as_path()) else { return };
        let manifest_path = package.join("package.json");
        if !self.is_project_path(&manifest_path) {
            return;
        }
        let manifest = parse_manifest(&self.file_system.read_manifest(&manifest_path).unwrap_or_default());
        let subpath = format!(".{subpath}");
        match &manifest["exports"] {
            serde_json::Value::Null => {
                self.add_javascript_path(&package.join(subpath));
            }
            exports => self.add_mapped_targets(exports, &subpath, &package),
        }
    }

    /// Returns the directory of the package `name`: the importing package itself, an installed one, or a workspace.
    fn find_package(&mut self, name: &str, directory: &Path) -> Option<PathBuf> {
        if let Some((path, text)) = self.file_system.find_manifest(directory, "package.json") {
            let manifest = parse_manifest(&text);
            if manifest["name"] == name && !manifest["exports"].is_null() {
                return path.parent().map(Path::to_owned);
            }
        }
        if let Some(package) = self.find_installed_package(name, directory) {
            return Some(package);
        }
        let workspaces = self.list_workspaces(directory);
        let workspace = workspaces.iter().find(|workspace| workspace.get_name() == name)?;
        Some(workspace.directory.clone())
    }

    /// Returns the real path of the nearest `node_modules/<name>` in `directory` or its ancestors.
    fn find_installed_package(&mut self, name: &str, directory: &Path) -> Option<PathBuf> {
        for ancestor in directory.ancestors() {
            if !self.file_system.count_lookup() {
                break;
            }
            let path = ancestor.join("node_modules").join(name);
            if path.exists() {
                return path.canonicalize().ok();
            }
        }
        None
    }

    /// Adds the targets of `key` in the `imports` or `exports` of a package.json, under every condition.
    fn add_mapped_targets(&mut self, map: &serde_json::Value, key: &str, package: &Path) {
        let mut entries = vec![(map, "")];
        while let Some((entry, wildcard)) = entries.pop() {
            match entry {
                serde_json::Value::String(target) if target.starts_with("./") => {
                    self.add_javascript_path(&package.join(target.replace('*', wildcard)));
                }
                serde_json::Value::Array(targets) => entries.extend(targets.iter().map(|target| (target, wildcard))),
                serde_json::Value::Object(object) => {
                    entries.extend(object.iter().filter_map(|(name, target)| match name.split_once('*') {
                        Some((prefix, suffix)) => Some((target, key.strip_prefix(prefix)?.strip_suffix(suffix)?)),
                        None if name.starts_with(['.', '#']) => (name == key).then_some((target, "")),
                        None => (name != "types").then_some((target, wildcard)),
                    }));
                }
                _ => {}
            }
        }
    }

    /// Adds the file that `path` resolves to, and the candidates that could shadow it. Returns the former.
    pub(super) fn add_javascript_path(&mut self, path: &Path) -> Option<PathBuf> {
        let path = self.file_system.normalize_path(path);
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        if DATA_EXTENSIONS.contains(&extension) {
            return None;
        }
        if let Some(file) = self.add_javascript_file(&path) {
            return Some(file);
        }
        if IMPLICIT_EXTENSIONS.contains(&extension) && !path.is_dir() {
            return None;
        }
        if path.is_dir()
            && let Some(text) = self.file_system.read_manifest(&path.join("package.json"))
            && let Some(main) = parse_manifest(&text)["main"].as_str().map(|main| path.join(main))
            && let Some(file) =
                self.add_javascript_file(&main).or_else(|| self.add_implicit_extensions(&main.join("index")))
        {
            return Some(file);
        }
        self.add_implicit_extensions(&path.join("index"))
    }

    fn add_javascript_file(&mut self, path: &Path) -> Option<PathBuf> {
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        let language =
            if matches!(extension, "node" | "wasm") { SourceLanguage::Other } else { SourceLanguage::JavaScript };
        let exists = self.add_module(path, language);
        let sources = TYPESCRIPT_EXTENSIONS.iter().filter(|(compiled, _)| *compiled == extension);
        // tsx prefers the TypeScript source even if the named file exists.
        let sources = sources.map(|(_, source)| path.with_extension(source));
        let sources = sources.filter(|source| !exists || source.exists()).collect();
        let source = self.add_candidates(sources);
        if exists {
            return Some(path.to_owned());
        }
        if IMPLICIT_EXTENSIONS.contains(&extension) && !path.is_dir() {
            return source;
        }
        self.add_implicit_extensions(path)
    }

    fn add_implicit_extensions(&mut self, path: &Path) -> Option<PathBuf> {
        self.add_candidates(IMPLICIT_EXTENSIONS.iter().map(|extension| path.with_added_extension(extension)).collect())
    }

    /// Adds every candidate, and returns the first that exists.
    fn add_candidates(&mut self, candidates: Vec<PathBuf>) -> Option<PathBuf> {
        let mut first_existing = None;
        for path in candidates {
            let exists = self.add_module(&path, SourceLanguage::JavaScript);
            if exists && first_existing.is_none() {
                first_existing = Some(path);
            }
        }
        first_existing
    }
}

/// True if the tokens before `from` belong to `import type` or `export type`, which load nothing.
fn is_type_import(preceding_tokens: &[SourceToken]) -> bool {
    let tokens = &preceding_tokens[preceding_tokens.len().saturating_sub(MAX_CLAUSE_TOKENS)..];
    let Some(index) = tokens.iter().rposition(|token| matches!(token, Name("import" | "export"))) else { return false };
    matches!(tokens[index + 1..], [Name("type"), Name(_) | Symbol(b'{' | b'*'), ..])
}

/// Returns the tokens of each argument that the result of a `createRequire` call receives, directly or through the
/// variable that it is assigned to. `tokens` follow the opening parenthesis of that call.
fn list_required_expressions<'a, 'b>(
    preceding_tokens: &[SourceToken<'b>],
    tokens: &'a [SourceToken<'b>],
) -> Vec<&'a [SourceToken<'b>]> {
    if let Some(token_count) = count_tokens_to_closing_bracket(tokens)
        && let [Symbol(b'('), expression @ ..] = &tokens[token_count..]
    {
        return vec![expression];
    }
    let ([.., variable, Symbol(b'=')] | [.., variable, Symbol(b'='), Name(_), Symbol(b'.')]) = preceding_tokens else {
        return Vec::new();
    };
    let calls = tokens.windows(2).enumerate().filter(|(_, pair)| *pair == [*variable, Symbol(b'(')]);
    calls.map(|(index, _)| &tokens[index + 2..]).collect()
}
