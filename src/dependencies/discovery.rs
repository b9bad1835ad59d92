//! The work queue that goes from a command to its scripts, and from each script to what it imports or runs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexSet;

use super::file_system::{
    FileSystem, MAX_PATH_BYTES, Ownership, is_environment_file, is_installed_path, read_first_line,
};
use super::language::SourceLanguage;
use super::workspace_package::WorkspacePackage;
use crate::shell::{
    Command, CommandKind, CommandVisitor, Scope, SimpleCommand, Traversal, Value, WorkBudget, is_variable_name,
    substitute_braced_variables,
};
use crate::system::path::resolve_links;
use crate::system::repository::find_repository_root;

const MAX_FILE_COUNT: usize = 10_000;
const MAX_TASK_COUNT: usize = 4096;
/// The number of different arguments and variables with which one script is traversed.
const MAX_TASKS_PER_KEY: usize = 256;
/// A larger module or sourced script outside the project is skipped. A version manager's script, such as `nvm.sh`, is large and
/// names no project code.
const MAX_EXTERNAL_SCRIPT_BYTES: u64 = 64 * 1024;

pub struct DependencyContext<'a> {
    /// The absolute path of the directory in which the command starts.
    pub cwd: &'a Path,
    /// An absolute path. Only files under it are listed.
    pub project_root: &'a Path,
    /// Returns a variable of the command's environment, or `None` if it is unset or differs between calls.
    pub get_variable: &'a dyn Fn(&str) -> Option<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct CodeDependencies {
    /// The project's code that the command runs, sorted, each path starting with `project_root`. A path may not exist:
    /// it would be run, or would shadow an import, if it were created.
    pub files: Vec<PathBuf>,
    /// For those of `files` of which only a part affects the command, the digests of that part.
    pub excerpt_digests: BTreeMap<PathBuf, String>,
    /// Sorted by path and name.
    pub package_scripts: Vec<PackageScript>,
    /// The scripts that the command itself names, also outside the project.
    pub entry_scripts: Vec<PathBuf>,
    /// Manifests and directories, sorted. They are not code, but this result is stale once one of them changes.
    pub consulted_paths: Vec<PathBuf>,
    /// True if some script is found relative to the working directory.
    pub uses_relative_script: bool,
    /// True if a program or a module is looked up in the working directory, even if it is not found there.
    pub searches_working_directory: bool,
    /// True if a limit, an unreadable file or a shell syntax error hid part of the code.
    pub is_incomplete: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct PackageScript {
    pub manifest_path: PathBuf,
    pub name: String,
    pub text: String,
}

pub fn find_code_dependencies(command: &Command, context: &DependencyContext) -> CodeDependencies {
    let mut discovery = Discovery {
        context,
        file_system: FileSystem::new(context.project_root),
        files: BTreeSet::new(),
        result: CodeDependencies::default(),
        queue: VecDeque::new(),
        known_tasks: HashMap::new(),
        task_count: 0,
        known_modules: HashSet::new(),
        search_paths: HashMap::new(),
        workspaces_by_root: HashMap::new(),
        process_directory: Value { depends_on_cwd: true, ..Value::new(context.cwd.to_string_lossy()) },
        is_entry_task: true,
        is_entry_command: true,
    };
    discovery.add_command(command);
    let mut budget = WorkBudget::default();
    while let Some((task, is_entry)) = discovery.queue.pop_front() {
        discovery.is_entry_task = is_entry;
        discovery.run_task(task, &mut budget);
    }
    let Discovery { mut result, file_system, files, .. } = discovery;
    result.files = files.into_iter().collect();
    result.package_scripts.sort();
    result.package_scripts.dedup();
    result.consulted_paths = file_system.consulted_paths.into_iter().collect();
    result.is_incomplete |= budget.is_incomplete || file_system.is_incomplete;
    result
}

#[derive(Clone, PartialEq)]
pub(super) enum Task {
    ShellText { text: String, scope: Scope },
    ShellFile { path: PathBuf, scope: Scope },
    Words { words: Vec<Value>, scope: Scope },
    Module { path: PathBuf, language: SourceLanguage, cwd: Value },
}

#[derive(Default)]
pub(super) struct SearchPath {
    pub directories: Vec<Value>,
    pub modules: IndexSet<String>,
}

pub(super) struct Discovery<'a> {
    pub context: &'a DependencyContext<'a>,
    pub file_system: FileSystem,
    pub result: CodeDependencies,
    pub search_paths: HashMap<SourceLanguage, SearchPath>,
    pub workspaces_by_root: HashMap<PathBuf, Rc<[WorkspacePackage]>>,
    /// The working directory of the process whose code is being searched.
    pub process_directory: Value,
    files: BTreeSet<PathBuf>,
    /// Each task with its value of `is_entry_task`.
    queue: VecDeque<(Task, bool)>,
    known_tasks: HashMap<String, Vec<Task>>,
    task_count: usize,
    known_modules: HashSet<(PathBuf, SourceLanguage, String)>,
    /// True while the task is part of the hook's own command, as opposed to a file that it runs.
    is_entry_task: bool,
    /// Like `is_entry_task`, and false inside a sourced script.
    is_entry_command: bool,
}

impl Discovery<'_> {
    fn add_command(&mut self, command: &Command) {
        let scope = Scope::new(self.context.cwd);
        let get_variable = self.context.get_variable;
        match &command.kind {
            CommandKind::Exec(words) => {
                let get_value = |name: &str| get_variable(name).or_else(|| Some(Value::create_unknown().text));
                let words = words.iter().map(|word| Value::new(substitute_braced_variables(word, get_value))).collect();
                self.add_task(Task::Words { words, scope });
            }
            CommandKind::Script { path, default_interpreter, args } => {
                let mut words = vec![Value::new(path.to_string_lossy())];
                words.extend(args.iter().map(Value::new));
                let has_shebang =
                    read_first_line(&self.context.cwd.join(path)).is_some_and(|line| line.starts_with("#!"));
                if !has_shebang {
                    words.insert(0, Value::new(*default_interpreter));
                } else if path.is_relative() {
                    words[0].text.insert_str(0, "./");
                }
                self.add_task(Task::Words { words, scope });
            }
            CommandKind::Shell(text) | CommandKind::PosixShell(text) | CommandKind::PowerShell(text) => {
                self.add_bash_startup_script(&scope, &self.process_directory.clone());
                let text = command.get_posix_text().map_or_else(|| convert_windows_command(text), str::to_owned);
                self.add_task(Task::ShellText { text, scope });
            }
        }
    }

    pub fn add_task(&mut self, task: Task) {
        let key = match &task {
            Task::ShellText { text, .. } => text.clone(),
            Task::Words { words, .. } => Value::join_values(words).text,
            Task::ShellFile { path, .. } | Task::Module { path, .. } => path.to_string_lossy().into_owned(),
        };
        let known_tasks = self.known_tasks.entry(key).or_default();
        if known_tasks.contains(&task) {
            return;
        }
        if known_tasks.len() == MAX_TASKS_PER_KEY || self.task_count == MAX_TASK_COUNT {
            self.result.is_incomplete = true;
            return;
        }
        self.task_count += 1;
        known_tasks.push(task.clone());
        let is_entry = self.is_entry_command && matches!(task, Task::ShellText { .. } | Task::Words { .. });
        self.queue.push_back((task, is_entry));
    }

    /// Adds a task for text that is not part of the hook's own command.
    pub fn add_indirect_task(&mut self, task: Task) {
        let is_entry_command = std::mem::replace(&mut self.is_entry_command, false);
        self.add_task(task);
        self.is_entry_command = is_entry_command;
    }

    pub fn add_indirect_words(&mut self, words: Vec<Value>, scope: Scope) {
        self.add_indirect_task(Task::Words { words, scope });
    }

    fn run_task(&mut self, task: Task, budget: &mut WorkBudget) {
        self.is_entry_command = self.is_entry_task;
        match task {
            Task::ShellText { text, scope } => Traversal::new(scope, self, budget).traverse_text(&text),
            Task::Words { words, scope } => Traversal::new(scope, self, budget).traverse_words(&words),
            Task::ShellFile { path, scope } => {
                if let Some(text) = self.file_system.read_text(&path) {
                    Traversal::new(scope, self, budget).traverse_text(&text);
                }
            }
            Task::Module { path, language, cwd } => {
                self.process_directory = cwd;
                if let Some(text) = self.file_system.read_text(&path) {
                    // Interpreters resolve imports from the target of a symbolic link.
                    let path = self.file_system.find_real_path(&path);
                    self.add_imports(language, &text, &Value::new(path.to_string_lossy()));
                }
            }
        }
    }

    /// Lists `path` if it is project code. Returns its normalized form and its ownership, or `None` if it is excluded.
    pub fn add_file(&mut self, path: &Path) -> Option<(PathBuf, Ownership)> {
        if path.as_os_str().len() > MAX_PATH_BYTES || !self.file_system.count_lookup() {
            return None;
        }
        let path = self.file_system.normalize_path(path);
        let ownership = self.file_system.classify_path(&path);
        match &ownership {
            Ownership::Excluded => return None,
            _ if path.is_dir() => return None,
            Ownership::Outside => {}
            Ownership::Project(_) if self.files.len() >= MAX_FILE_COUNT => self.result.is_incomplete = true,
            Ownership::Project(paths) => self.files.extend(paths.iter().cloned()),
        }
        Some((path, ownership))
    }

    /// Lists `path`, and follows its imports. A module outside the project is followed too, since it may run project
    /// code. Returns true if the file exists.
    pub fn add_module(&mut self, path: &Path, language: SourceLanguage) -> bool {
        let Some((path, ownership)) = self.add_file(path) else { return false };
        let exists = path.is_file();
        if !exists || language == SourceLanguage::Other {
            return exists;
        }
        let is_skipped = ownership == Ownership::Outside
            && (exceeds_external_limit(&path) || is_installed_path(&self.file_system.find_real_path(&path)));
        let cwd = self.process_directory.clone();
        if !is_skipped && self.known_modules.insert((path.clone(), language, cwd.text.clone())) {
            self.add_task(Task::Module { path, language, cwd });
        }
        exists
    }

    /// Records the absolute path `script`, which a command names. Returns what `add_file` returns.
    pub fn add_script(&mut self, script: &Value) -> Option<(PathBuf, Ownership)> {
        self.result.uses_relative_script |= script.depends_on_cwd;
        let (path, ownership) = self.add_file(script.as_path())?;
        if self.is_entry_command && !self.result.entry_scripts.contains(&path) {
            self.result.entry_scripts.push(path.clone());
        }
        Some((path, ownership))
    }

    /// Follows a shell script even outside the project, since it may run project code.
    pub fn add_shell_script(&mut self, script: &Value, arguments: &[Value], command: &SimpleCommand) {
        if let Some((path, _)) = self.add_script(script) {
            self.add_task(Task::ShellFile { path, scope: command.scope.create_child(script, arguments, command.cwd) });
        }
    }

    /// Adds a file that is run as a program. Its shebang, or else its extension, gives its language.
    pub fn add_executable(&mut self, script: &Value, arguments: &[Value], command: &SimpleCommand) {
        let Some((path, _)) = self.add_script(script) else { return };
        let Some(line) = read_first_line(&path) else { return };
        if let Some(shebang) = line.strip_prefix("#!") {
            let mut words: Vec<Value> = shebang.split_whitespace().map(Value::new).collect();
            words.extend([script].into_iter().chain(arguments).cloned());
            self.add_indirect_words(words, command.scope.create_child(script, &[], command.cwd));
        } else {
            match SourceLanguage::from_extension(&path) {
                None | Some(SourceLanguage::Shell) => self.add_shell_script(script, arguments, command),
                Some(language) => self.add_interpreted_script(script, language),
            }
        }
    }
}

impl CommandVisitor for Discovery<'_> {
    fn visit_command(&mut self, command: &SimpleCommand) {
        self.is_entry_command = self.is_entry_task && !command.is_in_sourced_script;
        self.process_directory = command.cwd.clone();
        self.add_launched_code(command);
    }

    fn get_assumed_directory(&self) -> Option<Value> {
        Some(Value::new(self.context.cwd.to_string_lossy()))
    }

    fn get_variable(&self, name: &str) -> Option<String> {
        (self.context.get_variable)(name)
    }

    fn read_sourced_script(&mut self, path: &Value) -> Option<String> {
        if is_environment_file(path.as_path()) {
            self.result.uses_relative_script |= path.depends_on_cwd;
            return None;
        }
        let (path, ownership) = self.add_script(path)?;
        if ownership == Ownership::Outside && exceeds_external_limit(&path) {
            return None;
        }
        self.file_system.read_text(&path)
    }

    fn expand_glob(&mut self, pattern: &Path) -> Vec<PathBuf> {
        self.file_system.expand_glob(pattern)
    }

    fn find_repository_root(&self, directory: &Path) -> Option<PathBuf> {
        find_repository_root(&self.file_system.normalize_path(directory))
    }

    fn resolve_links(&self, path: &Path) -> PathBuf {
        resolve_links(path)
    }
}

fn exceeds_external_limit(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() > MAX_EXTERNAL_SCRIPT_BYTES)
}

/// Rewrites the paths and variables of a PowerShell or `cmd` command, so that simple ones parse as POSIX text.
pub(super) fn convert_windows_command(text: &str) -> String {
    let text = text.replace('\\', "/").replace("$env:", "$").replace("${env:", "${").replace('`', "");
    let chunks: Vec<&str> = text.split('%').collect();
    let mut converted = String::new();
    for (index, chunk) in chunks.iter().enumerate() {
        let is_between_percent_signs = index % 2 == 1 && index + 1 < chunks.len();
        if is_between_percent_signs && is_variable_name(chunk) {
            converted.extend(["${", chunk, "}"]);
        } else {
            converted.push_str(chunk);
        }
    }
    converted
}
