//! A hook's command as its config defines it.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::lexer::tokenize;
use super::quoting::quote_variables;
use super::redirection::{is_stdout_redirected, runs_silent_script};
use super::simple_list::{ListItem, parse_simple_list};
use super::token::{Token, WordPart};
use crate::text::secrets::find_secret_spans;

/// Builtins that start no program and read no input.
const SELF_CONTAINED_BUILTINS: &[&str] = &["echo", "printf", "test", "[", "true", "false", ":", "exit"];
/// A shorter secret could occur in unrelated output by chance.
const MIN_MASKED_SECRET_BYTES: usize = 8;

#[derive(Clone, Debug)]
pub enum CommandKind {
    /// Text for the platform's shell: `sh`, or `cmd` on Windows.
    Shell(String),
    /// Text for a POSIX shell, which on Windows is Git Bash.
    PosixShell(String),
    PowerShell(String),
    /// A program and its arguments, run without a shell.
    Exec(Vec<String>),
    /// A file that need not be executable. Its shebang names the interpreter, or else `default_interpreter` does.
    Script {
        path: PathBuf,
        default_interpreter: &'static str,
        args: Vec<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Command {
    pub kind: CommandKind,
    tokens: OnceLock<Option<Vec<Token>>>,
    simple_list: OnceLock<Option<Vec<ListItem>>>,
    secrets: OnceLock<Vec<String>>,
}

impl Command {
    pub fn new(kind: CommandKind) -> Self {
        Command { kind, tokens: OnceLock::new(), simple_list: OnceLock::new(), secrets: OnceLock::new() }
    }

    /// Returns the command as one string. Secrets are not masked.
    pub fn get_text(&self) -> Cow<'_, str> {
        match &self.kind {
            CommandKind::Shell(text) | CommandKind::PosixShell(text) | CommandKind::PowerShell(text) => text.into(),
            CommandKind::Exec(words) => words.join(" ").into(),
            CommandKind::Script { path, args, .. } => {
                format!("{} {}", path.display(), args.join(" ")).trim().to_owned().into()
            }
        }
    }

    /// Returns the text if a POSIX shell will run it.
    pub fn get_posix_text(&self) -> Option<&str> {
        match &self.kind {
            CommandKind::Shell(text) if cfg!(unix) => Some(text),
            CommandKind::PosixShell(text) => Some(text),
            _ => None,
        }
    }

    pub fn get_tokens(&self) -> Option<&[Token]> {
        self.tokens.get_or_init(|| tokenize(self.get_posix_text()?.trim_end_matches('\n'))).as_deref()
    }

    /// Returns the tokens if they form one simple command: words and redirections, without an operator.
    pub fn get_simple_command(&self) -> Option<&[Token]> {
        self.get_tokens().filter(|tokens| !tokens.iter().any(|token| matches!(token, Token::Operator(_))))
    }

    /// Returns `None` if the command has syntax that a `ListItem` cannot express.
    pub fn get_simple_list(&self) -> Option<&[ListItem]> {
        self.simple_list.get_or_init(|| parse_simple_list(self.get_posix_text()?)).as_deref()
    }

    /// True for one shell builtin that starts no program and reads no input.
    pub fn is_single_builtin(&self) -> bool {
        let Some(tokens @ [Token::Word(program), ..]) = self.get_simple_command() else { return false };
        let mut parts = tokens.iter().flat_map(Token::get_parts);
        program.to_literal().is_some_and(|name| SELF_CONTAINED_BUILTINS.contains(&name.as_str()))
            && !parts.any(|part| matches!(part, WordPart::Substitution(_)))
    }

    /// If this is false, the variable `name` need not be computed or passed.
    pub fn may_read_variable(&self, name: &str) -> bool {
        !self.is_single_builtin() || self.get_text().contains(name)
    }

    /// Returns the text with double quotes around each variable for which `is_path` holds, wherever the shell would
    /// split its value. Text that is not for a POSIX shell, or that has a syntax error, is returned unchanged.
    pub fn quote_path_variables(&self, is_path: impl Fn(&str) -> bool) -> Cow<'_, str> {
        self.get_posix_text().map_or_else(|| self.get_text(), |text| quote_variables(text, &is_path))
    }

    /// True if nothing that the command prints reaches the runner's stdout. `silent_scripts` are the file names of
    /// scripts that are known not to write to stdout.
    pub fn is_stdout_redirected(&self, silent_scripts: &[&str]) -> bool {
        match &self.kind {
            CommandKind::Exec(words) => runs_silent_script(words.iter().map(String::as_str), silent_scripts),
            CommandKind::Script { path, .. } => runs_silent_script(path.to_str().into_iter(), silent_scripts),
            _ => self.get_posix_text().is_some_and(|text| is_stdout_redirected(text, silent_scripts)),
        }
    }

    /// Masks the credentials of the command text in `output`, since shells and `curl` repeat their arguments.
    pub fn mask_own_secrets(&self, output: &mut String) {
        let secrets = self.secrets.get_or_init(|| {
            let text = self.get_text();
            let spans = find_secret_spans(&text).into_iter().filter(|span| span.len() >= MIN_MASKED_SECRET_BYTES);
            spans.map(|span| text[span].to_owned()).collect()
        });
        for secret in secrets {
            *output = output.replace(secret, "***");
        }
    }
}
