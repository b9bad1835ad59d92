//! The `scripts` of a package.json, and the package managers that run them.

use std::path::Path;

use wildmatch::WildMatch;

use super::discovery::{Discovery, PackageScript, Task};
use crate::shell::{Arguments, OptionSyntax, Scope, SimpleCommand, Value, quote_word};

pub(super) const BINARY_DIRECTORY: &str = "node_modules/.bin";
const NPX_OPTIONS: OptionSyntax = OptionSyntax::new("-c -p -w --call --package --prefix --workspace");
const DIRECTORY_OPTIONS: &str = "-C --cwd --dir --prefix";
const PACKAGE_MANAGER_OPTIONS: OptionSyntax = OptionSyntax::new(
    "-C -F --cwd --dir --filter --loglevel --prefix --registry --reporter --script-shell --workspace",
);
/// Subcommands of pnpm and Yarn that take precedence over a script of the same name.
const BUILTIN_SUBCOMMANDS: &[&str] = &["add", "audit", "i", "install", "list", "outdated", "remove", "update", "why"];

/// Returns `null` for invalid JSON.
pub(super) fn parse_manifest(text: &str) -> serde_json::Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

impl Discovery<'_> {
    pub(super) fn add_package_manager_command(&mut self, name: &str, arguments: &[Value], command: &SimpleCommand) {
        // npm reads its own options anywhere before `--`, and its `-w` takes a value.
        let expand_alias = |word: &Value| match (name, word.text.as_str()) {
            ("npm", "-w") | ("yarn", "workspace") => Value::new("--workspace"),
            ("npm", "-ws" | "--ws") | ("pnpm", "-r" | "--recursive") => Value::new("--workspaces"),
            _ => word.clone(),
        };
        let words: Vec<Value> = arguments.iter().map(expand_alias).collect();
        let manager_words = words.split(|word| word.text == "--").next().unwrap_or_default();
        let (options, _) = PACKAGE_MANAGER_OPTIONS.parse_interleaved(manager_words);
        let cwd = options.resolve_directory(DIRECTORY_OPTIONS, command.cwd);
        let operands = PACKAGE_MANAGER_OPTIONS.parse_arguments(&words).operands;
        self.add_node_options(command);
        for cwd in &self.select_packages(&options, cwd) {
            self.add_subcommand(name == "npm", operands, &SimpleCommand { cwd, ..*command });
        }
    }

    /// Returns the directories in which a package manager with `options` runs its subcommand.
    fn select_packages(&mut self, options: &Arguments, cwd: Value) -> Vec<Value> {
        let selectors: Vec<&Value> = options.list_values("-F --filter --workspace").collect();
        if selectors.is_empty() && !options.has_option("--workspaces") {
            return vec![cwd];
        }
        self.result.uses_relative_script |= cwd.depends_on_cwd;
        let paths: Vec<Value> = selectors.iter().filter_map(|selector| selector.resolve_path(&cwd)).collect();
        let mut directories = Vec::new();
        for workspace in self.list_workspaces(cwd.as_path()).iter() {
            let has_name = |selector: &&Value| WildMatch::new(&selector.text).matches(workspace.get_name());
            let has_path = |path: &Value| workspace.directory.starts_with(path.as_path());
            if selectors.is_empty() || selectors.iter().any(has_name) || paths.iter().any(has_path) {
                directories.push(cwd.derive_path(&workspace.directory));
            }
        }
        if directories.is_empty() {
            return paths;
        }
        if options.has_option("--include-workspace-root") {
            directories.push(cwd);
        }
        directories
    }

    fn add_subcommand(&mut self, is_npm: bool, operands: &[Value], command: &SimpleCommand) {
        let [subcommand, arguments @ ..] = operands else { return };
        let operands = match subcommand.text.as_str() {
            "exec" | "x" | "dlx" => return self.add_package_binary(arguments, command),
            "run" | "run-script" => PACKAGE_MANAGER_OPTIONS.parse_arguments(arguments).operands,
            "t" | "tst" => &[Value::new("test")],
            "test" | "start" | "stop" | "restart" => operands,
            other if is_npm || BUILTIN_SUBCOMMANDS.contains(&other) => return,
            _ => operands,
        };
        let [script_name, arguments @ ..] = operands else { return };
        let arguments = match arguments.iter().position(|word| word.text == "--") {
            Some(index) => &arguments[index + 1..],
            None => arguments,
        };
        if self.add_package_script(&script_name.text, arguments, command) {
            return;
        }
        if !is_npm {
            let scope = self.create_package_scope(command.cwd, command);
            self.add_task(Task::Words { words: operands.to_vec(), scope });
        } else if script_name.text == "start" {
            self.add_words(vec![Value::new("node"), Value::new("server.js")], command);
        }
    }

    /// Handles the arguments of `npx` and its equivalents.
    pub(super) fn add_package_binary(&mut self, arguments: &[Value], command: &SimpleCommand) {
        let parsed = NPX_OPTIONS.parse_arguments(arguments);
        self.result.searches_working_directory |= command.cwd.depends_on_cwd;
        self.add_node_options(command);
        let scope = self.create_package_scope(command.cwd, command);
        for text in parsed.list_values("-c --call") {
            let words = vec![Value::new("sh"), Value::new("-c"), text.clone()];
            self.add_task(Task::Words { words, scope: scope.clone() });
        }
        let mut words = parsed.operands.to_vec();
        let Some(package) = words.first_mut() else { return };
        // The program of `@scope/name@version` is `name`.
        if package.text.starts_with('@') {
            package.text.drain(..=package.text.find('/').unwrap_or(0));
        }
        package.text.truncate(package.text.find('@').unwrap_or(package.text.len()));
        self.add_task(Task::Words { words, scope });
    }

    /// Returns the scope of a command that a package manager runs in `directory`, with the installed programs in `PATH`.
    fn create_package_scope(&self, directory: &Value, command: &SimpleCommand) -> Scope {
        let mut scope = command.scope.create_child(&Value::new("sh"), &[], directory);
        let mut search_paths = self.list_variable_values("PATH", command.scope);
        let normalized_directory = self.file_system.normalize_path(directory.as_path());
        for ancestor in normalized_directory.ancestors().take_while(|path| path.starts_with(self.context.project_root))
        {
            let binary_directory = directory.derive_path(&ancestor.join(BINARY_DIRECTORY));
            if !search_paths.contains(&binary_directory) {
                search_paths.push(binary_directory);
            }
        }
        scope.set_values("PATH", search_paths);
        scope
    }

    /// Adds the script `name` with its `pre` and `post` scripts. Returns false if the nearest package.json lacks it.
    pub(super) fn add_package_script(&mut self, name: &str, arguments: &[Value], command: &SimpleCommand) -> bool {
        let cwd = command.cwd;
        self.result.uses_relative_script |= cwd.depends_on_cwd;
        if !cwd.is_known() {
            return false;
        }
        let Some((path, text)) = self.file_system.find_manifest(cwd.as_path(), "package.json") else { return false };
        let manifest = parse_manifest(&text);
        let directory = cwd.derive_path(path.parent().unwrap_or(Path::new("")));
        let scope = self.create_package_scope(&directory, command);
        for prefix in ["pre", "", "post"] {
            let name = format!("{prefix}{name}");
            let Some(text) = manifest["scripts"][&name].as_str() else { continue };
            if self.is_project_path(&path) {
                self.result.package_scripts.push(PackageScript {
                    manifest_path: path.clone(),
                    name,
                    text: text.into(),
                });
            }
            let mut text = text.to_owned();
            if prefix.is_empty() {
                for argument in arguments {
                    text.extend([" ", &quote_word(&argument.text)]);
                }
            }
            self.add_indirect_task(Task::ShellText { text, scope: scope.clone() });
        }
        manifest["scripts"][name].is_string()
    }
}
