//! Finds the command in the arguments of an unknown program, as in `taskset -c 0 node guard.js`.

use super::discovery::Discovery;
use super::launchers::Launcher;
use crate::shell::{SimpleCommand, Value, get_program_name, is_shell_builtin};

const MAX_NESTED_COMMANDS: usize = 16;
/// Text utilities, formatters and linters. They run none of their arguments.
#[rustfmt::skip]
const DATA_PROGRAMS: &[&str] = &[
    "ack", "ag", "basename", "bat", "biome", "black", "cat", "chmod", "cp", "curl", "cut", "diff", "dirname", "dprint",
    "egrep", "esbuild", "eslint", "fgrep", "flake8", "git", "gofmt", "grep", "head", "isort", "ln", "logger", "ls",
    "mkdir", "mv", "mypy", "notify-send", "oxlint", "pgrep", "prettier", "pygmentize", "pylint", "rg", "rm", "rubocop",
    "ruff", "rustfmt", "say", "semgrep", "shellcheck", "shfmt", "sort", "stylelint", "tail", "tar", "tee", "touch",
    "tr", "tsc", "wc", "which",
];
/// After one of these options, a word such as `node` or `bash` names a language.
const LANGUAGE_OPTIONS: &[&str] =
    &["--dialect", "--env", "--lang", "--language", "--parser", "--platform", "--shell", "--target", "--type"];

impl Discovery<'_> {
    pub(super) fn add_nested_commands(&mut self, command: &SimpleCommand) {
        let words = command.words;
        let program = &words[0].text;
        if is_shell_builtin(program) || DATA_PROGRAMS.contains(&get_program_name(program)) {
            return;
        }
        let start_indices = (1..words.len()).filter(|index| is_command_start(&words[..*index], &words[*index]));
        for index in start_indices.take(MAX_NESTED_COMMANDS) {
            self.add_words(words[index..].to_vec(), command);
        }
    }
}

fn is_command_start(preceding_words: &[Value], word: &Value) -> bool {
    match preceding_words {
        [.., option] if LANGUAGE_OPTIONS.contains(&option.text.as_str()) => false,
        [.., option] if option.text == "-exec" => true,
        [.., subcommand, separator] if subcommand.text == "exec" && separator.text == "--" => true,
        _ => {
            let may_be_program = !word.text.contains('/') || word.text.contains("bin/");
            may_be_program && Launcher::from_program(&word.text).is_some()
        }
    }
}
