//! Finds the script files that a command names. Trust hashes depend on these results.

use super::command::{Command, CommandKind};
use super::expand::{VariableValue, expand_word};
use super::interpreter::Invocation;
use super::syntax::substitute_braced_variables;
use super::token::split_commands;

/// Returns the script that the interpreter in `argv` is told to run.
pub fn find_script_argument(argv: &[String]) -> Option<&str> {
    if let [launcher, subcommand, script, ..] = argv
        && matches!(launcher.as_str(), "uv" | "bun")
        && subcommand == "run"
    {
        let has_script_extension = [".py", ".ts", ".js"].iter().any(|extension| script.ends_with(extension));
        return has_script_extension.then_some(script);
    }
    Invocation::parse(argv)?.get_script()
}

/// Returns the scripts that `command` passes to an interpreter, and the programs that it runs by path.
pub fn list_named_scripts<'a>(
    command: &Command,
    get_value: impl FnMut(&str) -> Option<VariableValue<'a>>,
) -> Vec<String> {
    list_scripts_by_command(command, get_value).into_iter().flatten().collect()
}

/// Like `list_named_scripts`, with one element for each simple command.
pub fn list_scripts_by_command<'a>(
    command: &Command,
    mut get_value: impl FnMut(&str) -> Option<VariableValue<'a>>,
) -> Vec<Option<String>> {
    match &command.kind {
        CommandKind::Script { path, .. } => vec![Some(path.to_string_lossy().into_owned())],
        CommandKind::Exec(words) => {
            let mut argv = Vec::new();
            for word in words {
                let word = substitute_braced_variables(word, |name| Some(get_value(name)?.text.to_owned()));
                if word.contains("${") {
                    break;
                }
                argv.push(word);
            }
            vec![find_script(&argv)]
        }
        CommandKind::Shell(_) | CommandKind::PosixShell(_) | CommandKind::PowerShell(_) => {
            let mut scripts = Vec::new();
            for words in split_commands(command.get_tokens().unwrap_or_default()) {
                let words = words.into_iter().skip_while(|word| word.is_assignment());
                let argv: Vec<String> = words.map_while(|word| expand_word(word, &mut get_value)).collect();
                scripts.push(find_script(&argv));
            }
            scripts
        }
    }
}

fn find_script(argv: &[String]) -> Option<String> {
    match find_script_argument(argv) {
        Some(script) => Some(script.to_owned()),
        None => argv.first().filter(|program| program.contains('/')).cloned(),
    }
}
