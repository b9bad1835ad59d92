//! The part of the traversal that handles one simple command: assignments, builtins, functions and nested shells.

use std::mem;

use super::field_expansion::Selection;
use super::options::{OptionSyntax, get_program_name};
use super::output::predict_output;
use super::parser::{Node, Redirect};
use super::token::{Expansion, Word};
use super::traversal::{ELEMENT_COST, SimpleCommand, Traversal};
use super::value::Value;
use super::wrappers::{ShellInput, is_shell_program, parse_shell_arguments, split_assignment, unwrap_command};
use crate::system::path::resolve_path;

impl Traversal<'_> {
    /// Traverses a program and its arguments that no shell expands.
    pub fn traverse_words(&mut self, words: &[Value]) {
        for cwd in self.scope.get_values("PWD").to_vec() {
            self.run_command(words, &cwd);
        }
    }

    pub(super) fn apply_redirects(&mut self, redirects: &[Redirect]) {
        for redirect in redirects {
            let targets = self.expand_unsplit(redirect.target);
            if redirect.descriptor == 0 && redirect.operator.starts_with("<<") {
                self.stdin = targets.into();
            } else if redirect.descriptor == 0 {
                let mut contents = Vec::new();
                self.enumerate_selections(|traversal, selection| {
                    let cwd = traversal.select_variable("PWD", selection);
                    contents.extend(targets.iter().map(|path| match path.source_file {
                        Some(_) => path.clone(),
                        None => Value::create_file_content(path, &cwd),
                    }));
                });
                self.stdin = contents.into();
            }
        }
    }

    pub(super) fn traverse_simple_command(&mut self, node: &Node) {
        let (assignments, words) = node.split_assignments();
        let is_declaration = words.first().is_some_and(|program| is_declaration_builtin(program.get_unquoted_text()));
        let mut commands = Vec::new();
        let has_overflow = self.enumerate_selections(|traversal, selection| {
            let fields = traversal.expand_command(words, is_declaration, selection);
            if !fields.is_empty() {
                commands.push((fields, traversal.select_variable("PWD", selection)));
            }
        });
        if has_overflow && let Some((fields, cwd)) = commands.first() {
            commands.push((vec![fields[0].clone(), Value::create_overflow()], cwd.clone()));
        }
        let outer_scope = (!words.is_empty() && !assignments.is_empty()).then(|| self.scope.clone());
        for word in assignments {
            self.assign_word(word);
        }
        if let ([], [], Some(outputs)) = (assignments, words, &mut self.outputs) {
            // `$(<file)`
            outputs.extend(self.stdin.iter().take(1).cloned());
        }
        if let [(fields, cwd)] = &commands[..] {
            self.run_command(fields, cwd);
        } else {
            let mut scopes = Vec::new();
            for (fields, cwd) in &commands {
                scopes.push(self.run_in_subshell(|traversal| traversal.run_command(fields, cwd)));
            }
            if let Some(scope) = scopes.pop() {
                self.scope = scope;
                self.merge_scopes(scopes);
            }
        }
        if let Some(outer_scope) = outer_scope {
            for (name, _) in assignments.iter().filter_map(|word| word.get_assignment_target()) {
                self.scope.set_values(name, outer_scope.get_values(name).to_vec());
            }
        }
    }

    fn expand_command(&mut self, words: &[&Word], is_declaration: bool, selection: &mut Selection) -> Vec<Value> {
        let mut fields = Vec::new();
        for word in words {
            if is_declaration && word.is_assignment() {
                fields.push(self.expand_to_value(word, selection));
            } else {
                fields.extend(self.expand_to_fields(word, selection));
            }
        }
        fields
    }

    fn assign_word(&mut self, word: &Word) {
        let Some((name, operator)) = word.get_assignment_target() else { return };
        let mut values = Vec::new();
        let has_overflow = self.enumerate_selections(|traversal, selection| {
            let mut assigned = traversal.expand_to_value(word, selection);
            assigned.text.drain(..assigned.text.find('=').map_or(0, |index| index + 1));
            if operator == '=' {
                values.push(assigned);
            } else {
                let previous = traversal.select_variable(name, selection);
                let is_array =
                    operator == '[' || word.list_expansions().any(|part| matches!(part, Expansion::Array(_)));
                let separator = if is_array { " " } else { "" };
                values.push(assigned.derive_value([previous.text.as_str(), &assigned.text].join(separator)));
            }
        });
        if has_overflow || values.iter().any(Value::is_overflow) {
            values = vec![Value::create_overflow()];
        }
        self.assign_values(name, values);
    }

    fn assign_values(&mut self, name: &str, values: Vec<Value>) {
        let expand_tilde = |value: Value| match value.text.strip_prefix("~/") {
            Some(path) => Value::new(format!("{}/{path}", Self::get_inherited_value(self.visitor, "HOME").text)),
            None => value,
        };
        let mut values: Vec<Value> = values.into_iter().map(expand_tilde).collect();
        values.dedup();
        self.scope.set_values(name, values);
    }

    fn run_command(&mut self, words: &[Value], cwd: &Value) {
        let input_bytes: usize = words.iter().chain(&*self.stdin).map(|word| word.text.len() + ELEMENT_COST).sum();
        let [program, arguments @ ..] = words else { return };
        if !self.budget.consume_units(input_bytes) {
            return;
        }
        if self.functions.contains_key(&program.text) && !self.active_functions.contains(&program.text) {
            return self.call_function(&program.text, arguments);
        }
        let name = get_program_name(&program.text);
        let wrapped = unwrap_command(name, arguments, cwd);
        let command = SimpleCommand {
            words,
            cwd,
            stdin: &self.stdin,
            scope: &self.scope,
            is_wrapper: wrapped.is_some(),
            is_in_sourced_script: !self.active_scripts.is_empty(),
        };
        self.visitor.visit_command(&command);
        if let Some(wrapped) = wrapped {
            let scope = self.run_in_subshell(|traversal| {
                for (variable, value) in wrapped.assignments {
                    traversal.scope.set_value(&variable, value);
                }
                traversal.run_nested(|traversal| traversal.run_command(&wrapped.words, &wrapped.cwd));
            });
            if matches!(name, "command" | "builtin" | "time") {
                self.scope = scope;
            }
            return;
        }
        if let Some(outputs) = &mut self.outputs {
            outputs.extend(predict_output(&command, self.visitor));
        }
        if is_shell_program(name) {
            self.run_shell(program, arguments, cwd);
        } else if program.is_optional {
            self.run_nested(|traversal| traversal.run_command(arguments, cwd));
        } else {
            self.run_builtin(&program.text, arguments, cwd);
        }
    }

    fn call_function(&mut self, name: &str, arguments: &[Value]) {
        let tokens = self.functions[name].clone();
        let outer_arguments = mem::replace(&mut self.scope.arguments, arguments.into());
        self.active_functions.push(name.to_owned());
        self.traverse_tokens(&tokens);
        self.active_functions.pop();
        self.scope.arguments = outer_arguments;
    }

    fn run_shell(&mut self, program: &Value, words: &[Value], cwd: &Value) {
        let (texts, name, arguments) = match parse_shell_arguments(words) {
            Some(ShellInput::Text { text, arguments: [name, arguments @ ..] }) => (vec![text.clone()], name, arguments),
            Some(ShellInput::Text { text, arguments }) => (vec![text.clone()], program, arguments),
            Some(ShellInput::Stdin { arguments }) => (mem::take(&mut self.stdin).to_vec(), program, arguments),
            Some(ShellInput::Script { .. }) | None => return,
        };
        self.run_in_subshell(|traversal| {
            traversal.scope = traversal.scope.create_child(name, arguments, cwd);
            for text in &texts {
                traversal.evaluate_code(text);
            }
        });
    }

    fn evaluate_code(&mut self, code: &Value) {
        match &code.source_file {
            Some(path) => self.source_script(path, &[]),
            None => self.traverse_text(&code.text),
        }
    }

    fn source_script(&mut self, path: &Value, arguments: &[Value]) {
        let key = self.visitor.resolve_links(path.as_path());
        if self.active_scripts.contains(&key) {
            return;
        }
        let Some(text) = self.visitor.read_sourced_script(path) else { return };
        let outer_scope = self.scope.clone();
        self.scope.set_value("BASH_SOURCE", path.clone());
        if !arguments.is_empty() {
            self.scope.arguments = arguments.into();
        }
        self.active_scripts.push(key);
        self.traverse_text(&text);
        self.active_scripts.pop();
        self.scope.set_values("BASH_SOURCE", outer_scope.get_values("BASH_SOURCE").to_vec());
        self.scope.arguments = outer_scope.arguments;
    }

    fn run_builtin(&mut self, name: &str, arguments: &[Value], cwd: &Value) {
        let get_operands = || OptionSyntax::default().parse_arguments(arguments).operands;
        let needs_all_values = matches!(name, "cd" | "pushd" | "eval" | "." | "source") || is_declaration_builtin(name);
        if needs_all_values && arguments.iter().any(Value::is_overflow) {
            self.budget.is_incomplete = true;
            return;
        }
        match (name, arguments) {
            ("cd" | "pushd" | "popd", _) => self.change_directory(name, get_operands().first(), cwd),
            ("eval", _) => self.evaluate_code(&Value::join_values(arguments)),
            ("trap", [code, _, ..]) => {
                self.capture_outputs(|traversal| traversal.evaluate_code(code));
            }
            ("." | "source", [path, arguments @ ..]) => {
                if let Some(path) = path.resolve_script(cwd) {
                    self.source_script(&path, arguments);
                }
            }
            _ if is_declaration_builtin(name) => {
                for (variable, value) in arguments.iter().filter_map(split_assignment) {
                    self.assign_values(&variable, vec![value]);
                }
            }
            ("read" | "unset", _) => {
                for variable in get_operands() {
                    self.scope.set_value(&variable.text, Value::create_unknown());
                }
            }
            ("shift", _) => {
                let count = arguments.first().and_then(|count| count.text.parse().ok()).unwrap_or(1);
                if self.budget.consume_units(self.scope.arguments.len() * ELEMENT_COST) {
                    self.scope.arguments = self.scope.arguments.get(count..).unwrap_or_default().into();
                }
            }
            ("set", [separator, arguments @ ..]) if separator.text == "--" => self.scope.arguments = arguments.into(),
            _ => {}
        }
    }

    /// The directory stack of `pushd` is the variable `DIRSTACK`, with the top last.
    fn change_directory(&mut self, builtin: &str, operand: Option<&Value>, cwd: &Value) {
        let mut stack = self.scope.get_values("DIRSTACK").to_vec();
        self.budget.consume_units(stack.len() * ELEMENT_COST);
        let target = match operand {
            _ if builtin == "popd" => stack.pop(),
            Some(operand) if operand.text == "-" => self.scope.get_values("OLDPWD").first().cloned(),
            Some(operand) if operand.text.is_empty() => Some(cwd.clone()),
            Some(operand) if !operand.is_known() => {
                self.visitor.get_assumed_directory().map(|directory| operand.replace_unknown_prefix(&directory))
            }
            Some(operand) => operand.resolve_path(cwd),
            None => self.visitor.get_variable("HOME").map(Value::new),
        };
        if builtin == "pushd" {
            stack.push(cwd.clone());
        }
        if builtin != "cd" {
            self.scope.set_values("DIRSTACK", stack);
        }
        let normalize_path = |path: Value| path.derive_path(&resolve_path(path.as_path(), ""));
        self.scope.set_value("OLDPWD", cwd.clone());
        self.scope.set_value("PWD", target.filter(Value::is_known).map_or_else(Value::create_unknown, normalize_path));
    }
}

fn is_declaration_builtin(name: &str) -> bool {
    matches!(name, "export" | "local" | "readonly" | "declare" | "typeset")
}
