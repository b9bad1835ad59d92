//! Decides, from its program, which code a simple command runs.

use std::path::Path;

use super::discovery::{Discovery, Task, convert_windows_command};
use super::file_system::Ownership;
use super::interpreters::{Interpreter, find_interpreter};
use super::language::SourceLanguage;
use super::package_scripts::BINARY_DIRECTORY;
use crate::shell::{
    OptionSyntax, ShellInput, SimpleCommand, Value, get_program_name, is_shell_builtin, is_shell_program,
    parse_shell_arguments, strip_version_suffix,
};

const RUNNER_OPTIONS: OptionSyntax = OptionSyntax::new(
    "-C -n -p -P -w --config-file --directory --env-file --extra --group --index --index-url --name --only-group \
     --package --project --python --with --with-editable --with-requirements",
);
const POWERSHELL_OPTIONS: OptionSyntax = OptionSyntax {
    has_single_dash_names: true,
    terminal: "-f -file -c -command",
    ..OptionSyntax::new("-f -file -c -command -ep -ex -executionpolicy -inputformat -outputformat -w -windowstyle")
};

/// A program that is known to run code from its arguments.
#[derive(Clone, Copy)]
pub(super) enum Launcher<'a> {
    Shell,
    PackageRunner,
    PackageManager(&'a str),
    Runtime(&'a str),
    EnvironmentRunner,
    Make,
    Go,
    PowerShell,
    RunParts,
    Awk,
    Sed,
    Jq,
    Interpreter(&'static Interpreter),
}

impl Launcher<'_> {
    pub fn from_program(program: &str) -> Option<Launcher<'_>> {
        Some(match strip_version_suffix(get_program_name(program).trim_end_matches(".cmd")) {
            name if is_shell_program(name) => Launcher::Shell,
            "npx" | "bunx" | "pnpx" => Launcher::PackageRunner,
            name @ ("npm" | "pnpm" | "yarn") => Launcher::PackageManager(name),
            name @ ("bun" | "deno") => Launcher::Runtime(name),
            "uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pixi" | "conda" | "bundle" => {
                Launcher::EnvironmentRunner
            }
            "make" | "gmake" => Launcher::Make,
            "go" => Launcher::Go,
            "pwsh" | "powershell" => Launcher::PowerShell,
            "run-parts" => Launcher::RunParts,
            "awk" | "gawk" | "mawk" | "nawk" => Launcher::Awk,
            "sed" | "gsed" => Launcher::Sed,
            "jq" | "gojq" | "jaq" => Launcher::Jq,
            name => Launcher::Interpreter(find_interpreter(name)?),
        })
    }
}

impl Discovery<'_> {
    pub(super) fn add_launched_code(&mut self, command: &SimpleCommand) {
        let [program, arguments @ ..] = command.words else { return };
        let launcher = Launcher::from_program(&program.text);
        let is_launcher = command.is_wrapper || launcher.is_some();
        if let Some(launcher) = launcher {
            self.add_launcher_arguments(launcher, arguments, command);
        } else if !command.is_wrapper {
            self.add_nested_commands(command);
        }
        let may_run_code = is_launcher || program.text.contains('/') || !program.is_known();
        self.result.is_incomplete |= may_run_code && command.words.iter().any(Value::is_overflow);
        if program.text.contains('/') || is_powershell_script(program) {
            let Some(path) = program.resolve_path(command.cwd) else { return };
            self.result.searches_working_directory |= path.depends_on_cwd;
            if path.as_path().parent().is_some_and(|directory| directory.ends_with(BINARY_DIRECTORY)) {
                self.add_node_options(command);
            }
            if !is_launcher || self.is_project_path(path.as_path()) {
                self.add_executable(&path, arguments, command);
            }
        } else if !program.is_known() {
            // In `"$PYTHON" guard.py`, the extension determines the language.
            let script = OptionSyntax::default().parse_arguments(arguments).operands.split_first();
            if let Some((script, arguments)) = script
                && SourceLanguage::from_extension(script.as_path()).is_some()
                && let Some(script) = script.resolve_path(command.cwd)
            {
                self.add_executable(&script, arguments, command);
            }
        } else if !is_shell_builtin(&program.text) {
            self.add_searched_program(&program.text, arguments, command);
        }
    }

    /// Adds the project's candidates for `program` in `PATH`.
    fn add_searched_program(&mut self, program: &str, arguments: &[Value], command: &SimpleCommand) {
        let mut package_directory = None;
        let mut has_binary_link = false;
        for directory in self.list_variable_directories("PATH", command) {
            self.result.searches_working_directory |= directory.depends_on_cwd;
            let path = directory.derive_path(&directory.as_path().join(program));
            if directory.as_path().ends_with(BINARY_DIRECTORY) {
                self.file_system.consulted_paths.insert(directory.as_path().to_owned());
                has_binary_link |= path.as_path().is_symlink();
                package_directory.get_or_insert(directory);
            }
            if !self.is_project_path(path.as_path()) {
                continue;
            }
            if path.as_path().exists() {
                self.add_executable(&path, arguments, command);
            } else {
                self.add_file(path.as_path());
            }
        }
        // Before an installation there is no link, and pnpm writes a script instead of one.
        if let Some(directory) = package_directory
            && !has_binary_link
            && Launcher::from_program(program).is_none()
        {
            let package = directory.as_path().ancestors().nth(2).unwrap_or(Path::new(""));
            for path in self.list_workspaces(package).iter().filter_map(|workspace| workspace.find_binary(program)) {
                self.add_executable(&directory.derive_path(&path), arguments, command);
            }
        }
    }

    pub(super) fn is_project_path(&mut self, path: &Path) -> bool {
        self.file_system.count_lookup()
            && matches!(self.file_system.classify_path(&self.file_system.normalize_path(path)), Ownership::Project(_))
    }

    fn add_launcher_arguments(&mut self, launcher: Launcher, arguments: &[Value], command: &SimpleCommand) {
        match launcher {
            Launcher::Shell => {
                if get_program_name(&command.words[0].text) == "bash" {
                    self.add_bash_startup_script(command.scope, command.cwd);
                }
                if let Some(ShellInput::Script { path, arguments }) = parse_shell_arguments(arguments)
                    && let Some(script) = path.resolve_script(command.cwd)
                {
                    self.add_shell_script(&script, arguments, command);
                }
            }
            Launcher::PackageRunner => self.add_package_binary(arguments, command),
            Launcher::PackageManager(name) => self.add_package_manager_command(name, arguments, command),
            Launcher::Runtime(name) => self.add_runtime_command(name, arguments, command),
            Launcher::EnvironmentRunner => self.add_runner_command(arguments, command),
            Launcher::Make => self.add_make_command(arguments, command),
            Launcher::Go => self.add_go_command(arguments, command),
            Launcher::PowerShell => self.add_powershell_command(arguments, command),
            Launcher::RunParts => self.add_directory_scripts(arguments, command),
            Launcher::Awk => self.add_program_files("-f -E -F -v --file", arguments, command),
            Launcher::Sed => self.add_program_files("-f -e -l --file --expression", arguments, command),
            Launcher::Jq => self.add_jq_program(arguments, command),
            Launcher::Interpreter(interpreter) => self.add_interpreter_command(interpreter, arguments, command),
        }
    }

    /// Handles `run-parts`.
    fn add_directory_scripts(&mut self, arguments: &[Value], command: &SimpleCommand) {
        let (parsed, operands) = OptionSyntax::new("-a -u --arg --regex --umask").parse_interleaved(arguments);
        if parsed.has_option("--list --test") {
            return;
        }
        for directory in operands.iter().filter_map(|operand| operand.resolve_path(command.cwd)) {
            self.result.uses_relative_script |= directory.depends_on_cwd;
            for path in self.file_system.expand_glob(&directory.as_path().join("*")) {
                self.add_executable(&directory.derive_path(&path), &[], command);
            }
        }
    }

    /// Queues `words` as a command that `command` runs.
    pub(super) fn add_words(&mut self, words: Vec<Value>, command: &SimpleCommand) {
        let scope = command.scope.create_child(&command.words[0], &[], command.cwd);
        self.add_task(Task::Words { words, scope });
    }

    /// Handles `uv run` and its equivalents.
    fn add_runner_command(&mut self, arguments: &[Value], command: &SimpleCommand) {
        let global = RUNNER_OPTIONS.parse_arguments(arguments);
        let [subcommand, arguments @ ..] = global.operands else { return };
        if !matches!(subcommand.text.as_str(), "run" | "exec") {
            return;
        }
        let parsed = RUNNER_OPTIONS.parse_arguments(arguments);
        let cwd = parsed.resolve_directory("-C --directory", &global.resolve_directory("-C --directory", command.cwd));
        let Some(program) = parsed.operands.first() else { return };
        // The runner selects the environment of the nearest manifest.
        self.result.searches_working_directory |= cwd.depends_on_cwd;
        let is_python_script = SourceLanguage::from_extension(program.as_path()) == Some(SourceLanguage::Python);
        let prefix: &[&str] = if parsed.has_option("-m --module") {
            &["python", "-m"]
        } else if is_python_script || parsed.has_option("-s --script") {
            &["python"]
        } else {
            &[]
        };
        let words = prefix.iter().copied().map(Value::new).chain(parsed.operands.iter().cloned()).collect();
        self.add_words(words, &SimpleCommand { cwd: &cwd, ..*command });
    }

    fn add_go_command(&mut self, arguments: &[Value], command: &SimpleCommand) {
        let with_value = "-c -exec -gcflags -ldflags -mod -modfile -p -tags";
        let syntax = OptionSyntax { has_single_dash_names: true, ..OptionSyntax::new(with_value) };
        let global = syntax.parse_arguments(arguments);
        let [subcommand, arguments @ ..] = global.operands else { return };
        if subcommand.text != "run" {
            return;
        }
        let parsed = syntax.parse_arguments(arguments);
        let cwd = parsed.resolve_directory("-c", &global.resolve_directory("-c", command.cwd));
        let is_source_file = |word: &&Value| SourceLanguage::from_extension(word.as_path()) == Some(SourceLanguage::Go);
        for script in parsed.operands.iter().take_while(is_source_file).filter_map(|word| word.resolve_path(&cwd)) {
            self.add_interpreted_script(&script, SourceLanguage::Go);
        }
        if let Some(package) = parsed.operands.first().filter(|word| !is_source_file(word))
            && let Some(directory) = package.resolve_path(&cwd)
        {
            if package.text.starts_with('.') || package.as_path().has_root() {
                self.result.uses_relative_script |= directory.depends_on_cwd;
                self.add_go_package(directory.as_path());
            } else if self.add_go_import(&package.text, cwd.as_path()) {
                self.result.uses_relative_script |= cwd.depends_on_cwd;
            }
        }
    }

    fn add_powershell_command(&mut self, arguments: &[Value], command: &SimpleCommand) {
        let parsed = POWERSHELL_OPTIONS.parse_arguments(arguments);
        if let Some(text) = parsed.list_values("-c -command").next() {
            let text = convert_windows_command(&format!("{} {}", text.text, Value::join_values(parsed.operands).text));
            self.add_task(Task::ShellText {
                text,
                scope: command.scope.create_child(&command.words[0], &[], command.cwd),
            });
        } else if let Some(script) = parsed.list_values("-f -file").chain(parsed.operands).next()
            && let Some(script) = script.derive_value(script.text.replace('\\', "/")).resolve_path(command.cwd)
        {
            self.add_interpreted_script(&script, SourceLanguage::PowerShell);
        }
    }

    /// Handles `awk -f` and `sed -f`.
    fn add_program_files(&mut self, options_with_value: &'static str, arguments: &[Value], command: &SimpleCommand) {
        let syntax = OptionSyntax { with_attached_value: "-i", ..OptionSyntax::new(options_with_value) };
        let (parsed, _) = syntax.parse_interleaved(arguments);
        let names =
            if get_program_name(&command.words[0].text).ends_with("sed") { "-f --file" } else { "-f -E --file" };
        for script in parsed.list_values(names).filter_map(|word| word.resolve_script(command.cwd)) {
            self.add_script(&script);
        }
    }

    /// `-f` takes no value: it makes jq's first operand a file name.
    fn add_jq_program(&mut self, arguments: &[Value], command: &SimpleCommand) {
        let mut words = Vec::new();
        let mut remaining = arguments.iter();
        while let Some(word) = remaining.next() {
            if matches!(word.text.as_str(), "--arg" | "--argjson" | "--rawfile" | "--slurpfile") {
                remaining.nth(1);
            } else {
                words.push(word.clone());
            }
        }
        let (parsed, operands) = OptionSyntax::new("-L --indent").parse_interleaved(&words);
        if parsed.has_option("-f --from-file")
            && let Some(script) = operands.first().and_then(|word| word.resolve_script(command.cwd))
        {
            self.add_script(&script);
        }
    }
}

fn is_powershell_script(program: &Value) -> bool {
    SourceLanguage::from_extension(program.as_path()) == Some(SourceLanguage::PowerShell)
}
