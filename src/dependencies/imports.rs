//! Finds the static imports in source text. JavaScript and Python have their own files.

use std::collections::HashMap;
use std::path::Path;

use super::child_processes::list_spawn_functions;
use super::discovery::Discovery;
use super::language::SourceLanguage;
use super::path_expression::PathEvaluator;
use super::python::remove_type_imports;
use super::source_lexer::SourceToken::{self, Name, Symbol, Text};
use super::source_lexer::tokenize_source;
use crate::shell::Value;

/// The number of tokens that are searched for directories after `use lib` or `@INC`.
const MAX_PERL_STATEMENT_TOKENS: usize = 64;
const MAX_QUOTED_WORD_TOKENS: usize = 32;

impl Discovery<'_> {
    /// Adds what `text` imports. `file` is the absolute path of that text.
    pub(super) fn add_imports(&mut self, language: SourceLanguage, text: &str, file: &Value) {
        if !file.is_known() {
            return;
        }
        let text = &if language == SourceLanguage::Python { remove_type_imports(text) } else { text.into() };
        let tokens = tokenize_source(text, language);
        let spawn_functions = list_spawn_functions(language, text);
        let get_variable = self.context.get_variable;
        let mut evaluator = PathEvaluator { file: file.as_path(), get_variable, variables: HashMap::new() };
        let directory = file.derive_path(evaluator.get_directory());
        for index in 0..tokens.len() {
            let (preceding_tokens, tokens) = tokens.split_at(index);
            evaluator.record_assignment(tokens);
            if let [Name(function), Symbol(b'('), arguments @ ..] = tokens
                && spawn_functions.contains(function)
            {
                self.add_child_process(arguments, &evaluator);
            }
            match language {
                SourceLanguage::JavaScript => {
                    self.add_javascript_import(preceding_tokens, tokens, &evaluator, &directory);
                }
                SourceLanguage::Python => self.add_python_import(preceding_tokens.last(), tokens, &evaluator),
                SourceLanguage::Ruby => self.add_ruby_import(tokens, &evaluator),
                SourceLanguage::Perl => self.add_perl_import(tokens, &evaluator),
                SourceLanguage::Php => self.add_php_import(tokens, &evaluator),
                SourceLanguage::Go => self.add_go_imports(tokens, directory.as_path()),
                SourceLanguage::Lua => {
                    if let [Name("require"), Text(name), ..] | [Name("require"), Symbol(b'('), Text(name), ..] = tokens
                    {
                        self.add_required_module(language, name, &directory);
                    } else if let [Name("dofile" | "loadfile"), Symbol(b'('), Text(path), ..] = tokens {
                        self.add_cwd_module(Path::new(path), language);
                    }
                }
                SourceLanguage::PowerShell | SourceLanguage::Shell | SourceLanguage::Other => break,
            }
        }
        if language == SourceLanguage::PowerShell {
            self.add_powershell_imports(text, directory.as_path());
        }
    }

    /// Adds a module by the name that `require` takes in `language`.
    pub(super) fn add_required_module(&mut self, language: SourceLanguage, name: &str, directory: &Value) {
        let module = match language {
            SourceLanguage::JavaScript => return self.add_javascript_specifier(name, directory),
            SourceLanguage::Perl => format!("{}.pm", name.replace("::", "/")),
            SourceLanguage::Ruby => format!("{}.rb", name.trim_end_matches(".rb")),
            _ => name.replace('.', "/"),
        };
        self.add_path_or_searched_module(Path::new(&module), language);
    }

    fn add_path_or_searched_module(&mut self, path: &Path, language: SourceLanguage) {
        if path.has_root() || path.starts_with(".") || path.starts_with("..") {
            self.add_cwd_module(path, language);
        } else {
            self.add_searched_module(language, &path.to_string_lossy());
        }
    }

    /// Adds a module whose path, if relative, resolves against the working directory.
    pub(super) fn add_cwd_module(&mut self, path: &Path, language: SourceLanguage) {
        let Some(path) = Value::new(path.to_string_lossy()).resolve_path(&self.process_directory) else { return };
        let exists = self.add_module(path.as_path(), language);
        self.result.searches_working_directory |= path.depends_on_cwd;
        self.result.uses_relative_script |= exists && path.depends_on_cwd;
    }

    /// Adds a search directory whose path, if relative, resolves against the working directory.
    pub(super) fn add_cwd_search_directory(&mut self, path: &Path, language: SourceLanguage) {
        if let Some(directory) = Value::new(path.to_string_lossy()).resolve_path(&self.process_directory) {
            self.add_search_directory(language, &directory);
        }
    }

    fn add_ruby_import(&mut self, tokens: &[SourceToken], evaluator: &PathEvaluator) {
        let language = SourceLanguage::Ruby;
        match tokens {
            [Name(keyword @ ("require_relative" | "require" | "load")), expression @ ..] => {
                let Some(mut path) = evaluator.evaluate_path(expression) else { return };
                if *keyword != "load" && SourceLanguage::from_extension(&path) != Some(language) {
                    path.add_extension("rb");
                }
                if *keyword == "require_relative" {
                    path = evaluator.get_directory().join(path);
                }
                if SourceLanguage::from_extension(&path) == Some(language) {
                    self.add_path_or_searched_module(&path, language);
                }
            }
            [Name("$LOAD_PATH"), _, _, expression @ ..] | [Name("$"), Symbol(b':'), _, _, expression @ ..] => {
                if let Some(path) = evaluator.evaluate_path(expression) {
                    self.add_cwd_search_directory(&path, language);
                }
            }
            _ => {}
        }
    }

    fn add_perl_import(&mut self, tokens: &[SourceToken], evaluator: &PathEvaluator) {
        let language = SourceLanguage::Perl;
        match tokens {
            [Name("use"), Name("lib"), expression @ ..]
            | [Symbol(b'@'), Name("INC"), Symbol(b','), expression @ ..] => {
                let statement =
                    expression.iter().take(MAX_PERL_STATEMENT_TOKENS).take_while(|token| **token != Symbol(b';'));
                for (index, token) in statement.enumerate() {
                    let path = match (token, expression[..index].last()) {
                        (Name("qw"), None) => join_quoted_words(&expression[1..]).map(Into::into),
                        (_, None | Some(Symbol(b','))) => evaluator.evaluate_path(&expression[index..]),
                        _ => None,
                    };
                    if let Some(path) = path {
                        self.add_cwd_search_directory(&path, language);
                    }
                }
            }
            [Name("use"), Name("parent" | "base"), arguments @ ..] => {
                for class in list_perl_classes(arguments) {
                    self.add_searched_module(language, &format!("{}.pm", class.replace("::", "/")));
                }
            }
            [Name("use" | "require"), Name(name), ..] if name.starts_with(char::is_uppercase) => {
                let mut module = (*name).to_owned();
                let mut remaining = &tokens[2..];
                while let [Symbol(b':'), Symbol(b':'), Name(name), rest @ ..] = remaining {
                    module.extend(["/", name]);
                    remaining = rest;
                }
                self.add_searched_module(language, &format!("{module}.pm"));
            }
            [Name("require" | "do"), expression @ ..] => {
                if let Some(path) = evaluator.evaluate_path(expression) {
                    self.add_path_or_searched_module(&path, language);
                }
            }
            _ => {}
        }
    }

    /// PHP tries the working directory, and then the script's directory unless the path starts with a dot.
    fn add_php_import(&mut self, tokens: &[SourceToken], evaluator: &PathEvaluator) {
        if let [Name("require" | "require_once" | "include" | "include_once"), expression @ ..] = tokens
            && let Some(path) = evaluator.evaluate_path(expression)
        {
            self.add_cwd_module(&path, SourceLanguage::Php);
            if !path.starts_with(".") && !path.starts_with("..") {
                self.add_module(&evaluator.get_directory().join(path), SourceLanguage::Php);
            }
        }
    }

    /// Adds each `.ps1` or `.psm1` path outside a comment line.
    fn add_powershell_imports(&mut self, text: &str, directory: &Path) {
        for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
            for word in line.split([' ', '\t', '"', '\'', '(', ')', ';']).map(|word| word.replace('\\', "/")) {
                if SourceLanguage::from_extension(Path::new(&word)) != Some(SourceLanguage::PowerShell) {
                    continue;
                }
                let relative = word.trim_start_matches("$PSScriptRoot/");
                if line.contains("$PSScriptRoot") {
                    self.add_module(&directory.join(relative), SourceLanguage::PowerShell);
                } else {
                    self.add_cwd_module(Path::new(relative), SourceLanguage::PowerShell);
                }
            }
        }
    }

    fn add_go_imports(&mut self, tokens: &[SourceToken], directory: &Path) {
        let [Name("import"), declaration @ ..] = tokens else { return };
        let terminator = Symbol(if declaration.first() == Some(&Symbol(b'(')) { b')' } else { b'\n' });
        for token in declaration.iter().take_while(|token| **token != terminator && **token != Name("import")) {
            if let Text(import_path) = token {
                self.add_go_import(import_path, directory);
            }
        }
    }

    /// Returns true if `import_path` is in the Go module that contains `directory`.
    pub(super) fn add_go_import(&mut self, import_path: &str, directory: &Path) -> bool {
        let Some((manifest_path, text)) = self.file_system.find_manifest(directory, "go.mod") else { return false };
        let Some(module) = text.lines().find_map(|line| line.strip_prefix("module ")) else { return false };
        let Ok(relative_path) = Path::new(import_path).strip_prefix(module.trim()) else { return false };
        self.add_go_package(&manifest_path.with_file_name(relative_path));
        true
    }

    pub(super) fn add_go_package(&mut self, directory: &Path) {
        for path in self.file_system.expand_glob(&directory.join("*.go")) {
            if !path.to_string_lossy().ends_with("_test.go") {
                self.add_module(&path, SourceLanguage::Go);
            }
        }
    }
}

/// Returns the classes that `use parent` loads, given the tokens after it.
fn list_perl_classes(tokens: &[SourceToken]) -> Vec<String> {
    let mut names = String::new();
    let mut previous = None;
    for token in tokens.iter().take(MAX_PERL_STATEMENT_TOKENS).take_while(|token| **token != Symbol(b';')) {
        match token {
            Name("norequire") | Text("-norequire") => return Vec::new(),
            Name("qw") => {}
            Symbol(b':') => names.push(':'),
            Name(name) if previous == Some(&Symbol(b':')) => names.push_str(name),
            Name(name) | Text(name) => names.extend([" ", name]),
            Symbol(_) => {}
        }
        previous = Some(token);
    }
    names.split_whitespace().map(String::from).collect()
}

/// Returns the one path in Perl's `qw(path)`, given the tokens after `qw`.
fn join_quoted_words(tokens: &[SourceToken]) -> Option<String> {
    let mut path = String::new();
    for token in tokens.iter().skip(1).take(MAX_QUOTED_WORD_TOKENS) {
        match token {
            Name(name) => path.push_str(name),
            Symbol(symbol @ (b'.' | b'/' | b'-')) => path.push(char::from(*symbol)),
            _ => return Some(path),
        }
    }
    None
}
