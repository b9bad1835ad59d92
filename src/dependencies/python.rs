//! The imports of Python, and their resolution.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::discovery::Discovery;
use super::language::SourceLanguage::Python;
use super::path_expression::PathEvaluator;
use super::source_lexer::SourceToken::{self, Name, Symbol, Text};
use super::source_lexer::split_arguments;
use crate::shell::Value;

/// Modules that are built in or frozen, so that no file can shadow them.
const BUILTIN_MODULES: &[&str] = &["sys", "builtins", "os", "io", "abc", "time"];

impl Discovery<'_> {
    pub(super) fn add_python_import(
        &mut self,
        previous: Option<&SourceToken>,
        tokens: &[SourceToken],
        evaluator: &PathEvaluator,
    ) {
        let is_statement_start = matches!(previous, None | Some(Symbol(b'\n' | b';' | b':')));
        match tokens {
            [Name("import"), names @ ..] if is_statement_start => {
                for module in list_imported_names(names) {
                    self.add_searched_module(Python, &module);
                }
            }
            [Name("from"), remaining @ ..] if is_statement_start => {
                let level = remaining.iter().take_while(|token| **token == Symbol(b'.')).count();
                let (package, remaining) = read_dotted_name(&remaining[level..]);
                let [Name("import"), names @ ..] = remaining else { return };
                // An imported name may be a submodule.
                let submodules = list_imported_names(names).into_iter().map(|name| format!("{package}.{name}"));
                for module in submodules.chain([package.clone()]) {
                    if level == 0 {
                        self.add_searched_module(Python, &module);
                    } else if let Some(directory) = evaluator.file.ancestors().nth(level) {
                        self.add_module(&directory.join("__init__.py"), Python);
                        self.add_python_module(directory, &module);
                    }
                }
            }
            [Name("import_module" | "__import__"), Symbol(b'('), Text(module), Symbol(b')'), ..] => {
                self.add_searched_module(Python, module);
            }
            [Name("run_module"), Symbol(b'('), Text(module), ..] => {
                self.add_searched_module(Python, &format!("{module}.__main__"));
            }
            [Name(function), Symbol(b'('), arguments @ ..] if *function != "addsitedir" => {
                if let Some(path) = find_loaded_path(function, arguments, evaluator) {
                    self.add_cwd_module(&path, Python);
                }
            }
            [Name("path"), Symbol(b'.'), Name("insert"), Symbol(b'('), _, Symbol(b','), expression @ ..]
            | [Name("path"), Symbol(b'.'), Name("append"), Symbol(b'('), expression @ ..]
            | [Name("path"), Symbol(b'.'), Name("extend"), Symbol(b'('), Symbol(b'['), expression @ ..]
            | [Name("path"), Symbol(b'+'), Symbol(b'='), Symbol(b'['), expression @ ..]
            | [Name("addsitedir"), Symbol(b'('), expression @ ..] => {
                let start = expression.iter().take_while(|token| **token == Symbol(b'\n')).count();
                if let Some(path) = evaluator.evaluate_path(&expression[start..]) {
                    self.add_cwd_search_directory(&path, Python);
                }
            }
            _ => {}
        }
    }

    /// Handles `python -m module`.
    pub(super) fn add_python_main_module(&mut self, module: &str, cwd: &Value) {
        if module.contains('\0') {
            return;
        }
        self.add_search_directory(Python, cwd);
        self.add_searched_module(Python, &format!("{module}.__main__"));
        let path = cwd.as_path().join(module.replace('.', "/"));
        if let Some(script) = [path.join("__main__.py"), path.with_extension("py")].iter().find(|path| path.is_file()) {
            self.add_script(&cwd.derive_path(script));
        }
    }

    /// Adds the files that importing the dotted name `module` from `directory` runs, or would run if they existed.
    /// Returns true if one of them exists.
    pub(super) fn add_python_module(&mut self, directory: &Path, module: &str) -> bool {
        if BUILTIN_MODULES.contains(&module.split('.').next().unwrap_or_default()) {
            return false;
        }
        let mut path = directory.to_owned();
        let mut exists = false;
        for name in module.split('.').filter(|name| !name.is_empty()) {
            path.push(name);
            let is_package = self.add_module(&path.join("__init__.py"), Python);
            let is_module = !is_package && self.add_module(&path.with_extension("py"), Python);
            exists |= is_package || is_module;
            if is_module || !path.is_dir() {
                break;
            }
        }
        exists
    }
}

/// Returns the file that a call to `function` runs, given the tokens after its opening parenthesis.
fn find_loaded_path(function: &str, tokens: &[SourceToken], evaluator: &PathEvaluator) -> Option<PathBuf> {
    let argument_index = match function {
        "run_path" | "exec" => 0,
        "spec_from_file_location" | "SourceFileLoader" => 1,
        _ => return None,
    };
    let mut expression = *split_arguments(tokens).get(argument_index)?;
    if function == "exec" {
        if let [Name("compile"), Symbol(b'('), arguments @ ..] = expression {
            expression = split_arguments(arguments).first()?;
        }
        expression = match expression {
            [Name("open"), Symbol(b'('), path @ ..]
            | [path @ .., Symbol(b'.'), Name("read_text"), Symbol(b'('), Symbol(b')')] => path,
            _ => return None,
        };
    }
    evaluator.evaluate_path(expression)
}

/// Removes the imports under `if TYPE_CHECKING:`, which never run.
pub(super) fn remove_type_imports(text: &str) -> Cow<'_, str> {
    if !text.contains("TYPE_CHECKING:") || text.contains("TYPE_CHECKING = True") {
        return text.into();
    }
    let mut remaining_text = String::new();
    // The indentation of the `if` statement whose body is being read.
    let mut block_indentation = None;
    for line in text.lines() {
        let mut statement = line.trim_start();
        if statement.is_empty() || statement.starts_with('#') {
            remaining_text.extend([line, "\n"]);
            continue;
        }
        let indentation = line.len() - statement.len();
        block_indentation.take_if(|block_indentation| indentation <= *block_indentation);
        if let Some(("if TYPE_CHECKING" | "if typing.TYPE_CHECKING", body)) = statement.split_once(':') {
            block_indentation = Some(indentation);
            statement = body.trim_start();
        }
        let is_import = statement.starts_with("import ") || statement.starts_with("from ");
        if block_indentation.is_none() || !is_import {
            remaining_text.extend([line, "\n"]);
        }
    }
    remaining_text.into()
}

fn read_dotted_name<'a, 'b>(mut tokens: &'a [SourceToken<'b>]) -> (String, &'a [SourceToken<'b>]) {
    let mut dotted_name = String::new();
    while let [Name(name), remaining @ ..] = tokens
        && *name != "import"
    {
        dotted_name.push_str(name);
        let [Symbol(b'.'), remaining @ ..] = remaining else { return (dotted_name, remaining) };
        dotted_name.push('.');
        tokens = remaining;
    }
    (dotted_name, tokens)
}

/// Returns the names in `a.b as c, d`, which may be in parentheses.
fn list_imported_names(mut tokens: &[SourceToken]) -> Vec<String> {
    let is_parenthesized = tokens.first() == Some(&Symbol(b'('));
    tokens = &tokens[usize::from(is_parenthesized)..];
    let mut names = Vec::new();
    loop {
        tokens = match tokens {
            [Symbol(b','), remaining @ ..] | [Name("as"), _, remaining @ ..] => remaining,
            [Symbol(b'\n'), remaining @ ..] if is_parenthesized => remaining,
            [Name(name), ..] if *name != "import" => {
                let (name, remaining) = read_dotted_name(tokens);
                names.push(name);
                remaining
            }
            _ => return names,
        };
    }
}
