//! Lists the shell sources and the commands that a launch may run, through nested shells and shell scripts.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::job::Job;
use super::shebang::{Shebang, is_script_without_shebang, read_file_header};
use crate::limits::MIB;
use crate::model::VariableKind;
use crate::shell::{
    CommandVisitor, Scope, ShellInput, SimpleCommand, Traversal, Value, WorkBudget, is_shell_program,
    parse_shell_arguments,
};
use crate::system::file::read_prefix;
use crate::system::fingerprint::{FileFingerprint, are_files_unchanged};
use crate::system::repository::find_repository_root;

/// Represents the value of the tracked variable. To the traversal, text with a NUL is unknown.
pub(super) const TRACKED_VALUE: &str = "\0\x02";
const MAX_SCRIPT_BYTES: u64 = MIB as u64;
const MAX_SCRIPT_COUNT: usize = 64;

#[derive(Default)]
pub(super) struct Inventory {
    pub sources: Vec<ShellSource>,
    pub commands: Vec<ListedCommand>,
    /// Some commands could not be listed.
    pub is_incomplete: bool,
    pub dependencies: Dependencies,
}

/// Shell text, or the content of a script.
pub(super) struct ShellSource {
    pub text: String,
    pub shell: Shell,
}

#[derive(Clone, Default)]
pub(super) struct Shell {
    /// The program as written in the command or the shebang.
    pub program: String,
    /// The word with which a command starts this shell: `program`, or the path of a script with a shebang.
    pub command_word: String,
    /// The arguments that a shebang inserts before those of the command.
    pub implicit_arguments: Vec<String>,
    /// This is the launch's own program, or the program that it uses for a script without a shebang.
    pub is_launch_program: bool,
    /// This is a descendant of the launched process.
    pub is_nested: bool,
}

pub(super) struct ListedCommand {
    pub words: Vec<Value>,
    pub cwd: Value,
    pub has_tracked_stdin: bool,
    /// The command runs only other commands of the inventory.
    pub is_transparent: bool,
}

/// The files and variables that the inventory was derived from.
#[derive(Default)]
pub(super) struct Dependencies {
    files: Vec<(PathBuf, FileFingerprint)>,
    variables: Vec<(String, Option<String>)>,
    /// A later inventory may differ although no dependency has changed.
    is_volatile: bool,
}

impl Dependencies {
    pub fn are_unchanged(&self, job: &Job) -> bool {
        !self.is_volatile
            && self.variables.iter().all(|(name, value)| get_fixed_variable(job, name) == value.as_deref())
            && are_files_unchanged(&self.files)
    }
}

impl Inventory {
    /// The variable `tracked_name` expands to `TRACKED_VALUE`.
    pub fn collect(job: &Job, argv: &[String], tracked_name: Option<&str>) -> Inventory {
        let mut collector = Collector {
            job,
            tracked_name,
            inventory: Inventory::default(),
            read_variables: RefCell::default(),
            current_shell: None,
            pending_scripts: Vec::new(),
        };
        let mut budget = WorkBudget::default();
        let words: Vec<Value> = argv.iter().map(Value::new).collect();
        Traversal::new(Scope::new(job.cwd), &mut collector, &mut budget).traverse_words(&words);
        for _ in 0..MAX_SCRIPT_COUNT {
            let Some((source, scope)) = collector.pending_scripts.pop() else { break };
            collector.current_shell = Some(source.shell);
            Traversal::new(scope, &mut collector, &mut budget).traverse_text(&source.text);
        }
        let mut inventory = collector.inventory;
        inventory.is_incomplete |= budget.is_incomplete || !collector.pending_scripts.is_empty();
        for name in collector.read_variables.into_inner() {
            let value = get_fixed_variable(job, &name).map(String::from);
            inventory.dependencies.variables.push((name, value));
        }
        inventory
    }

    /// Returns the text that the launched shell itself runs, with the files that it sources. `None` if that is unknown.
    #[cfg(unix)]
    pub fn into_own_shell_text(self) -> Option<String> {
        let own_sources = self.sources.into_iter().filter(|source| !source.shell.is_nested);
        (!self.is_incomplete).then(|| own_sources.map(|source| source.text).collect::<Vec<_>>().join("\n"))
    }
}

/// Returns `None` for a variable that differs between calls.
fn get_fixed_variable<'a>(job: &'a Job, name: &str) -> Option<&'a str> {
    match job.get_call_variable(name) {
        Some(variable) => (variable.kind == VariableKind::Directory).then_some(&variable.value),
        None => job.env.get(name),
    }
}

/// Returns `None` unless `path` is a regular file of at most `MAX_SCRIPT_BYTES`.
pub(super) fn read_script(path: &Path) -> Option<String> {
    let bytes = read_prefix(path, MAX_SCRIPT_BYTES + 1).filter(|bytes| bytes.len() as u64 <= MAX_SCRIPT_BYTES)?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

struct Collector<'a> {
    job: &'a Job<'a>,
    tracked_name: Option<&'a str>,
    inventory: Inventory,
    read_variables: RefCell<HashSet<String>>,
    /// The shell whose source is being traversed. `None` for the launch itself.
    current_shell: Option<Shell>,
    pending_scripts: Vec<(ShellSource, Scope)>,
}

impl Collector<'_> {
    fn record_file(&mut self, path: &Path) {
        let fingerprint = FileFingerprint::read(path);
        let dependencies = &mut self.inventory.dependencies;
        dependencies.is_volatile |= fingerprint.is_within_timestamp_granularity();
        if !dependencies.files.iter().any(|(recorded_path, _)| recorded_path == path) {
            dependencies.files.push((path.to_owned(), fingerprint));
        }
    }

    fn add_script_source(&mut self, path: Option<&Value>, shell: Shell) -> Option<String> {
        if let Some(path) = path {
            self.record_file(path.as_path());
            if let Some(text) = read_script(path.as_path()) {
                self.inventory.sources.push(ShellSource { text: text.clone(), shell });
                return Some(text);
            }
        }
        self.inventory.is_incomplete = true;
        None
    }

    fn queue_script(&mut self, command: &SimpleCommand, script: &Value, arguments: &[Value], shell: Shell) {
        if let Some(text) = self.add_script_source(script.resolve_path(command.cwd).as_ref(), shell.clone()) {
            let scope = command.scope.create_child(script, arguments, command.cwd);
            self.pending_scripts.push((ShellSource { text, shell }, scope));
        }
    }

    /// Returns false if the shell's input is unknown.
    fn visit_shell(&mut self, command: &SimpleCommand) -> bool {
        let is_launch_program = self.inventory.commands.is_empty();
        let program = command.words[0].text.clone();
        let shell = Shell {
            command_word: program.clone(),
            program,
            implicit_arguments: Vec::new(),
            is_launch_program,
            is_nested: !is_launch_program,
        };
        match parse_shell_arguments(&command.words[1..]) {
            // The traversal enters the text itself.
            Some(ShellInput::Text { text, .. }) => {
                self.current_shell.get_or_insert_with(|| shell.clone());
                self.inventory.sources.push(ShellSource { text: text.text.clone(), shell });
            }
            Some(ShellInput::Script { path, arguments }) => self.queue_script(command, path, arguments, shell),
            Some(ShellInput::Stdin { .. }) | None => return false,
        }
        true
    }

    /// Returns the shell that runs the executable file `program`, if it is a shell script.
    fn find_script_shell(&mut self, program: &Value, cwd: &Value) -> Option<Shell> {
        if !program.text.contains('/') {
            return None;
        }
        let path = program.resolve_path(cwd)?;
        self.record_file(path.as_path());
        let header = read_file_header(path.as_path()).ok()?;
        if is_script_without_shebang(&header) {
            return Some(Shell { is_nested: true, ..self.current_shell.clone()? });
        }
        let mut argv = Shebang::parse(&header)?.into_argv();
        argv.push(program.text.clone());
        let shell = Shell {
            program: argv.remove(0),
            command_word: program.text.clone(),
            implicit_arguments: argv,
            is_launch_program: false,
            is_nested: true,
        };
        is_shell_program(&shell.program).then_some(shell)
    }
}

impl CommandVisitor for Collector<'_> {
    fn visit_command(&mut self, command: &SimpleCommand) {
        let [program, arguments @ ..] = command.words else { return };
        let is_transparent = if is_shell_program(&program.text) {
            self.visit_shell(command)
        } else if let Some(shell) = self.find_script_shell(program, command.cwd) {
            self.queue_script(command, program, arguments, shell);
            true
        } else {
            command.is_wrapper
        };
        self.inventory.commands.push(ListedCommand {
            words: command.words.to_vec(),
            cwd: command.cwd.clone(),
            has_tracked_stdin: command.stdin.iter().any(|value| value.text.contains(TRACKED_VALUE)),
            is_transparent,
        });
    }

    fn get_variable(&self, name: &str) -> Option<String> {
        if self.tracked_name == Some(name) {
            return Some(TRACKED_VALUE.to_owned());
        }
        self.read_variables.borrow_mut().insert(name.to_owned());
        get_fixed_variable(self.job, name).map(String::from)
    }

    fn read_sourced_script(&mut self, path: &Value) -> Option<String> {
        let shell = self.current_shell.clone().unwrap_or_default();
        self.add_script_source(Some(path), shell)
    }

    fn find_repository_root(&self, directory: &Path) -> Option<PathBuf> {
        find_repository_root(directory)
    }
}
