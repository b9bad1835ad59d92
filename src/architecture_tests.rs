//! Enforces the dependency rules of docs/architecture.md on the source text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::dialect::DIALECTS;
use crate::model::Event;

/// A top-level module may import only those before it.
const LAYERS: &[&str] = &[
    "limits",
    "test_support",
    "json",
    "text",
    "redaction",
    "system",
    "shell",
    "dependencies",
    "syntax",
    "model",
    "process",
    "webhook",
    "dialect",
    "config",
    "builtin",
    "engine",
    "cli",
    "binding",
];

/// The stored trust format has a flag that is named after a dialect.
const FILE_WITH_STORED_DIALECT_NAME: &str = "config::trust::entry";

/// Matches a path that starts at `crate` or `super`, up to and including a brace group.
static MODULE_PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(crate|super)((?:::\w+)*)(?:::\{([^}]*)\})?").unwrap());

/// Maps each module path, such as `engine::run`, to its source without comments and unit tests.
fn read_modules() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    let mut directories = vec![root.clone()];
    while let Some(directory) = directories.pop() {
        for path in std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                directories.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let relative_path = path.strip_prefix(&root).unwrap().with_extension("");
                let segments: Vec<&str> = relative_path.iter().map(|segment| segment.to_str().unwrap()).collect();
                let source = std::fs::read_to_string(&path).unwrap();
                let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
                let lines: Vec<&str> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
                modules.insert(segments.join("::").trim_end_matches("::mod").to_owned(), lines.join("\n"));
            }
        }
    }
    modules.retain(|module, _| module != "lib" && module != "architecture_tests");
    modules
}

/// Maps each module to the modules that it refers to.
fn build_import_graph() -> BTreeMap<String, BTreeSet<String>> {
    let modules = read_modules();
    let mut graph = BTreeMap::new();
    for (module, source) in &modules {
        let mut imports = BTreeSet::new();
        for captures in MODULE_PATH.captures_iter(source) {
            let mut prefix: Vec<&str> = if &captures[1] == "crate" { Vec::new() } else { module.split("::").collect() };
            prefix.pop();
            prefix.extend(captures[2].split("::").skip(1));
            // `pub(super)` is not an import.
            if captures[2].is_empty() && captures.get(3).is_none() {
                continue;
            }
            for item in captures.get(3).map_or("", |group| group.as_str()).split(',') {
                let mut segments = [&prefix[..], &[item.trim()]].concat();
                while !segments.is_empty() && !modules.contains_key(&segments.join("::")) {
                    segments.pop();
                }
                imports.insert(segments.join("::"));
            }
        }
        // A module depends on its submodules, whose items it re-exports.
        imports.extend(
            modules.keys().filter(|other| other.rsplit_once("::").is_some_and(|(parent, _)| parent == module)).cloned(),
        );
        imports.retain(|import| !import.is_empty() && import != module && !module.starts_with(&format!("{import}::")));
        graph.insert(module.clone(), imports);
    }
    graph
}

fn get_layer_index(module: &str) -> usize {
    let layer = module.split("::").next().unwrap();
    LAYERS.iter().position(|name| *name == layer).unwrap_or_else(|| panic!("add `{layer}` to LAYERS"))
}

/// Returns the name of the dialect directory that contains `module`.
fn find_dialect_directory(module: &str) -> Option<&str> {
    let name = module.strip_prefix("dialect::")?.split("::").next()?;
    list_dialect_names().contains(name).then_some(name)
}

fn list_dialect_names() -> BTreeSet<&'static str> {
    DIALECTS.iter().map(|dialect| dialect.get_id().split('-').next().unwrap()).collect()
}

#[test]
fn a_module_imports_only_lower_layers() {
    let graph = build_import_graph();
    assert!(graph["engine::run"].contains("model") && graph["engine::run"].contains("engine::aggregator"));
    for (module, imports) in &graph {
        for import in imports {
            assert!(get_layer_index(import) <= get_layer_index(module), "{module} imports {import}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    let mut graph = build_import_graph();
    graph.retain(|module, _| !module.contains("tests") && !module.ends_with("fixtures"));
    // Removing the modules without remaining imports, repeatedly, leaves only cycles and their dependents.
    while let Some(leaf) = graph.iter().find(|(_, imports)| imports.iter().all(|import| !graph.contains_key(import))) {
        let leaf = leaf.0.clone();
        graph.remove(&leaf);
    }
    assert_eq!(graph.keys().collect::<Vec<_>>(), Vec::<&String>::new());
}

#[test]
fn only_the_registry_imports_a_dialect() {
    for (module, imports) in build_import_graph() {
        for dialect in imports.iter().filter_map(|import| find_dialect_directory(import)) {
            let is_allowed =
                matches!(&*module, "dialect" | "dialect::registry") || find_dialect_directory(&module) == Some(dialect);
            assert!(is_allowed, "{module} imports the dialect {dialect}");
        }
    }
}

#[test]
fn no_code_outside_the_dialect_layer_names_a_dialect() {
    for (module, source) in read_modules() {
        if module.starts_with("dialect") || module.contains("tests") || module == FILE_WITH_STORED_DIALECT_NAME {
            continue;
        }
        // This event is about an agent's skills, not about the dialect of that name.
        let source = source.replace(Event::PreSkillShellCommand.get_name(), "").to_lowercase();
        for name in list_dialect_names() {
            assert!(!source.contains(name), "{module} names the dialect {name}");
        }
    }
}
