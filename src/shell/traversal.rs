//! Visits every simple command that a text may run, and tracks variables and the working directory.

use std::collections::HashMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::lexer::tokenize_bash;
use super::parser::{Condition, List, Node, NodeKind, Pipeline, parse_tokens};
use super::scope::Scope;
use super::token::Token;
use super::value::Value;

const MAX_TRAVERSAL_DEPTH: usize = 64;
/// One unit is about one byte that is parsed or copied.
const MAX_WORK_UNITS: usize = 32 << 20;
/// The work units of one token, value or variable, in addition to its text.
pub(super) const ELEMENT_COST: usize = 32;

pub struct SimpleCommand<'a> {
    /// The program and its arguments. It is never empty.
    pub words: &'a [Value],
    pub cwd: &'a Value,
    /// The possible contents of stdin, if a redirection or a pipe supplies it.
    pub stdin: &'a [Value],
    /// The variables, including the assignments before the program.
    pub scope: &'a Scope,
    /// True for a command such as `env a`. The command that it runs is visited next.
    pub is_wrapper: bool,
    pub is_in_sourced_script: bool,
}

/// Receives the commands, and supplies all that the traversal knows of the environment and the file system.
pub trait CommandVisitor {
    /// Called once for each combination of possible values of the command's words.
    fn visit_command(&mut self, command: &SimpleCommand);

    /// Returns an inherited variable, or `None` if it is unset or unknown.
    fn get_variable(&self, name: &str) -> Option<String>;

    /// Returns the directory that stands for an unknown one in `cd "$directory"`, or `None` to keep it unknown.
    fn get_assumed_directory(&self) -> Option<Value> {
        None
    }

    /// Returns the text of a file for `.` or `source`, or `None` to skip it. `path` is absolute.
    fn read_sourced_script(&mut self, _path: &Value) -> Option<String> {
        None
    }

    /// Returns the paths that match the absolute `pattern`.
    fn expand_glob(&mut self, _pattern: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn find_repository_root(&self, _directory: &Path) -> Option<PathBuf> {
        None
    }

    fn resolve_links(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// Bounds the total work of one or more traversals.
#[derive(Default)]
pub struct WorkBudget {
    used_units: usize,
    /// True if a limit or a syntax error hid some commands.
    pub is_incomplete: bool,
}

impl WorkBudget {
    /// Returns false if the budget is exhausted.
    pub fn consume_units(&mut self, unit_count: usize) -> bool {
        self.used_units = self.used_units.saturating_add(unit_count);
        self.is_incomplete |= self.used_units > MAX_WORK_UNITS;
        self.used_units <= MAX_WORK_UNITS
    }
}

pub struct Traversal<'a> {
    pub(super) visitor: &'a mut dyn CommandVisitor,
    pub(super) budget: &'a mut WorkBudget,
    pub(super) scope: Scope,
    pub(super) stdin: Rc<[Value]>,
    /// What the commands so far may print. `None` unless a pipe or a substitution reads it.
    pub(super) outputs: Option<Vec<Value>>,
    pub(super) functions: HashMap<String, Rc<[Token]>>,
    pub(super) active_functions: Vec<String>,
    pub(super) active_scripts: Vec<PathBuf>,
    depth: usize,
}

impl<'a> Traversal<'a> {
    pub fn new(scope: Scope, visitor: &'a mut dyn CommandVisitor, budget: &'a mut WorkBudget) -> Self {
        Traversal {
            visitor,
            budget,
            scope,
            stdin: Rc::default(),
            outputs: None,
            functions: HashMap::new(),
            active_functions: Vec::new(),
            active_scripts: Vec::new(),
            depth: 0,
        }
    }

    pub fn traverse_text(&mut self, text: &str) {
        if self.budget.consume_units(text.len()) {
            let tokens = tokenize_bash(text).unwrap_or_else(|tokens| {
                self.budget.is_incomplete = true;
                tokens
            });
            self.traverse_tokens(&tokens);
        }
    }

    pub(super) fn traverse_tokens(&mut self, tokens: &[Token]) {
        if self.budget.consume_units(tokens.len() * ELEMENT_COST) {
            let tree = parse_tokens(tokens);
            self.budget.is_incomplete |= tree.is_truncated;
            self.traverse_list(&tree.list);
        }
    }

    /// Calls `traverse` one level deeper, unless a limit is reached.
    pub(super) fn run_nested(&mut self, traverse: impl FnOnce(&mut Self)) {
        if self.depth == MAX_TRAVERSAL_DEPTH {
            self.budget.is_incomplete = true;
        } else if self.budget.consume_units(ELEMENT_COST + self.scope.count_variables()) {
            self.depth += 1;
            traverse(self);
            self.depth -= 1;
        }
    }

    /// Calls `traverse` on a copy of the scope, and returns that copy.
    pub(super) fn run_in_subshell(&mut self, traverse: impl FnOnce(&mut Self)) -> Scope {
        let scope = self.scope.clone();
        traverse(self);
        mem::replace(&mut self.scope, scope)
    }

    /// Like `run_in_subshell`, but returns the possible outputs.
    pub(super) fn capture_outputs(&mut self, traverse: impl FnOnce(&mut Self)) -> Vec<Value> {
        let outer_outputs = self.outputs.replace(Vec::new());
        self.run_in_subshell(traverse);
        mem::replace(&mut self.outputs, outer_outputs).unwrap_or_default()
    }

    pub(super) fn get_inherited_value(visitor: &dyn CommandVisitor, name: &str) -> Value {
        visitor.get_variable(name).map_or_else(Value::create_unknown, Value::new)
    }

    pub(super) fn merge_scopes(&mut self, scopes: impl IntoIterator<Item = Scope>) {
        for scope in scopes {
            if self.budget.consume_units(1) {
                let count = self.scope.merge_scope(&scope, |name| Self::get_inherited_value(self.visitor, name));
                self.budget.consume_units(count * 4);
            }
        }
    }

    fn traverse_list(&mut self, list: &List) {
        // The scopes at which the current `&&` or `||` chain may have stopped.
        let mut exit_scopes = Vec::new();
        for pipeline in list {
            if pipeline.condition != Condition::OnSuccess {
                self.merge_scopes(exit_scopes.drain(..));
            }
            if pipeline.condition != Condition::Always {
                exit_scopes.push(self.scope.clone());
            }
            self.run_nested(|traversal| traversal.traverse_pipeline(pipeline));
        }
        self.merge_scopes(exit_scopes);
    }

    fn traverse_pipeline(&mut self, pipeline: &Pipeline) {
        let [sources @ .., last] = &pipeline.nodes[..] else { return };
        let stdin = self.stdin.clone();
        for node in sources {
            self.stdin = self.capture_outputs(|traversal| traversal.traverse_node(node)).into();
        }
        if sources.is_empty() && !pipeline.is_background {
            self.traverse_node(last);
        } else {
            self.run_in_subshell(|traversal| traversal.traverse_node(last));
        }
        self.stdin = stdin;
    }

    fn traverse_node(&mut self, node: &Node) {
        self.apply_redirects(&node.redirects);
        match node.kind {
            NodeKind::Simple => self.traverse_simple_command(node),
            NodeKind::Group => self.traverse_bodies(node),
            NodeKind::Subshell => {
                self.run_in_subshell(|traversal| traversal.traverse_bodies(node));
            }
            NodeKind::If => self.traverse_if(node),
            NodeKind::While => self.traverse_loop(node),
            NodeKind::For { variable, has_word_list } => {
                let values = self.expand_alternatives(&node.words).concat();
                let values = if has_word_list { values } else { self.scope.arguments.to_vec() };
                self.scope.set_values(variable, if values.is_empty() { vec![Value::create_unknown()] } else { values });
                self.traverse_loop(node);
            }
            NodeKind::Case | NodeKind::Test => {
                for word in &node.words {
                    self.expand_unsplit(word);
                }
                let scopes: Vec<Scope> = node.bodies.iter().map(|body| self.traverse_branch(body)).collect();
                self.merge_scopes(scopes);
            }
            NodeKind::Function { name, tokens } => {
                // The body is visited even without a visible call, since a trap or an unknown word may call it.
                self.capture_outputs(|traversal| {
                    traversal.scope.arguments = [Value::create_unknown()].into();
                    traversal.traverse_bodies(node);
                });
                if self.budget.consume_units(tokens.len() * ELEMENT_COST) {
                    self.functions.insert(name.to_owned(), tokens.into());
                }
            }
        }
    }

    fn traverse_bodies(&mut self, node: &Node) {
        for body in &node.bodies {
            self.traverse_list(body);
        }
    }

    /// A loop may not run at all, so the values from before it remain possible.
    fn traverse_loop(&mut self, node: &Node) {
        let scope = self.scope.clone();
        self.traverse_bodies(node);
        self.merge_scopes([scope]);
    }

    fn traverse_branch(&mut self, body: &List) -> Scope {
        self.run_in_subshell(|traversal| traversal.traverse_list(body))
    }

    fn traverse_if(&mut self, node: &Node) {
        let mut scopes = Vec::new();
        for bodies in node.bodies.chunks(2) {
            // A chunk is a condition and its branch, or the `else` branch alone.
            self.traverse_list(&bodies[0]);
            if let Some(branch) = bodies.get(1) {
                scopes.push(self.traverse_branch(branch));
            }
        }
        self.merge_scopes(scopes);
    }
}
