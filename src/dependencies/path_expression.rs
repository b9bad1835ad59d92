//! Evaluates the expressions with which scripts build a path from their own location.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::file_system::MAX_PATH_BYTES;
use super::source_lexer::SourceToken::{self, Name, Symbol, Text};
use super::source_lexer::{count_tokens_to_closing_bracket, split_arguments};

const MAX_EXPRESSION_TOKENS: usize = 96;
/// Names that leave a path unchanged, or that join their arguments.
#[rustfmt::skip]
const PASSTHROUGH_NAMES: &[&str] = &[
    "os", "path", "pathlib", "Path", "str", "fspath", "join", "joinpath", "abspath", "realpath", "normpath", "resolve",
    "absolute", "as_posix", "File", "FindBin", "import", "meta", "new", "URL", "href", "pathname", "fileURLToPath",
    "pathToFileURL", "process", "f", "r", "qw", "q", "qq", "$FindBin",
];
const DIRECTORY_NAMES: &[&str] =
    &["__dirname", "__DIR__", "__dir__", "$Bin", "$RealBin", "Bin", "RealBin", "$PSScriptRoot"];
const DIRECTORY_PREFIXES: &[&str] =
    &["$FindBin::Bin", "$FindBin::RealBin", "$Bin", "$RealBin", "$PSScriptRoot", "#{__dir__}"];

pub(super) struct PathEvaluator<'a> {
    pub file: &'a Path,
    pub get_variable: &'a dyn Fn(&str) -> Option<String>,
    /// The variables of the script that hold a path.
    pub variables: HashMap<&'a str, PathBuf>,
}

impl<'a> PathEvaluator<'a> {
    pub fn get_directory(&self) -> &'a Path {
        self.file.parent().unwrap_or(self.file)
    }

    /// Records `NAME = expression` if `tokens` starts with that.
    pub fn record_assignment(&mut self, tokens: &[SourceToken<'a>]) {
        if let [Name(name), Symbol(b'='), expression @ ..] = tokens
            && let Some(path) = self.evaluate_path(expression)
        {
            self.variables.insert(name, path);
        }
    }

    /// Evaluates the expression at the start of `tokens`, or returns `None` if it has an unknown operand.
    ///
    /// Every operator and call is assumed to join its operands from left to right, which holds for the usual idioms.
    pub fn evaluate_path(&self, tokens: &[SourceToken]) -> Option<PathBuf> {
        let mut tokens = &tokens[..tokens.len().min(MAX_EXPRESSION_TOKENS)];
        let mut path = PathBuf::new();
        // For each open parenthesis, whether it is that of a `dirname` call.
        let mut calls = Vec::new();
        let mut is_after_operand = false;
        loop {
            let mut token_count = 1;
            match tokens {
                [] | [Symbol(b';' | b'\n' | b',' | b')' | b']' | b'}'), ..] if calls.is_empty() => break,
                // The next statement or a statement modifier.
                [Name(_), ..] if calls.is_empty() && is_after_operand => break,
                [Symbol(b'.' | b':' | b'/' | b'+' | b',' | b'\n') | Text(""), ..] => {}
                [Symbol(b'('), ..] => calls.push(false),
                [Symbol(b')'), ..] => {
                    let is_dirname_call = calls.pop()?;
                    if is_dirname_call {
                        remove_trailing_components(&mut path, 1);
                    }
                }
                [Name("dirname"), Symbol(b'('), ..] => {
                    calls.push(true);
                    token_count = 2;
                }
                [Name("parent"), ..] => remove_trailing_components(&mut path, 1),
                [Name("parents"), Symbol(b'['), Name(index), Symbol(b']'), ..] => {
                    remove_trailing_components(&mut path, usize::from(index.parse::<u8>().ok()?) + 1);
                    token_count = 4;
                }
                // In these two, the base follows the relative path.
                [Name("expand_path" | "URL"), Symbol(b'('), Text(relative), Symbol(b','), base @ ..] => {
                    let is_file_base = base.first() == Some(&Name("__FILE__"));
                    let base_path = if is_file_base { self.file } else { self.get_directory() };
                    path = base_path.join(relative);
                    break;
                }
                [Name("__file__" | "__FILE__" | "__filename" | "url" | "filename"), ..] => {
                    self.file.clone_into(&mut path);
                }
                [Name(name), ..] if self.variables.contains_key(name) => path.push(&self.variables[name]),
                [Name(name), ..] if DIRECTORY_NAMES.contains(name) || *name == "dirname" => {
                    self.get_directory().clone_into(&mut path);
                }
                [Name("getcwd" | "cwd"), Symbol(b'('), Symbol(b')'), ..] => {
                    path.push(".");
                    token_count = 3;
                }
                [Name("env"), Symbol(b'.'), Name(name), remaining @ ..] => {
                    let has_default = matches!(remaining, [Symbol(b'|' | b'?'), Symbol(b'|' | b'?'), ..]);
                    match (self.get_variable)(name) {
                        Some(value) if has_default && calls.is_empty() => return Some(path.join(value)),
                        None if has_default => token_count = 5,
                        value => {
                            path.push(value?);
                            token_count = 3;
                        }
                    }
                }
                [Name("environ" | "getenv"), ..] => {
                    let start = tokens.iter().position(|token| matches!(token, Symbol(b'(' | b'[')))? + 1;
                    let arguments = split_arguments(&tokens[start..]);
                    let [Text(name)] = arguments.first()? else { return None };
                    match (self.get_variable)(name) {
                        Some(value) => path.push(value),
                        None => path.push(self.evaluate_path(arguments.get(1)?)?),
                    }
                    token_count = start + count_tokens_to_closing_bracket(&tokens[start..])?;
                }
                [Name(name), ..] if PASSTHROUGH_NAMES.contains(name) => {}
                [Text(text), ..] => self.append_text(&mut path, text)?,
                _ => return None,
            }
            is_after_operand = matches!(tokens[token_count - 1], Text(_) | Symbol(b')' | b']'))
                || matches!(tokens[token_count - 1], Name(name) if !PASSTHROUGH_NAMES.contains(&name));
            tokens = &tokens[token_count..];
            if path.as_os_str().len() > MAX_PATH_BYTES {
                return None;
            }
        }
        (!path.as_os_str().is_empty()).then_some(path)
    }

    fn append_text(&self, path: &mut PathBuf, mut text: &str) -> Option<()> {
        if let Some(remainder) = DIRECTORY_PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix)) {
            self.get_directory().clone_into(path);
            text = remainder;
        }
        if text.len() > MAX_PATH_BYTES || text.contains(['$', '{', '\0']) {
            return None;
        }
        path.push(if path.as_os_str().is_empty() { text } else { text.trim_start_matches(['/', '\\']) });
        Some(())
    }
}

fn remove_trailing_components(path: &mut PathBuf, component_count: usize) {
    for _ in 0..component_count {
        if path.ends_with("..") || !path.pop() {
            path.push("..");
        }
    }
}
