//! Decides whether a hook may need a variable that was omitted from its environment.

use super::inventory::{Inventory, ListedCommand, TRACKED_VALUE, read_script};
use super::job::Job;
use super::launch::Launch;
use crate::shell::{Language, Value, Word, get_program_name, is_shell_builtin, split_commands, tokenize};

/// Programs that neither read the runner's variables nor run the hook's code.
const STANDARD_UTILITIES: &str = "\
    base64 basename cat chmod cmp column cp cut date dd diff dirname echo egrep expand expr \
    false fgrep fmt fold ggrep grep gsed gzip head hostname iconv id ln logger ls md5sum mkdir mktemp mv nl od paste \
    printf readlink realpath rev rg rm sed seq sha1sum sha256sum shasum sleep sort stat strings tac tail tee test \
    touch tr true uname uniq wc whoami xxd";
/// Programs whose code can reach the environment only through a name that contains `env`.
const TEXT_PROCESSORS: &[&str] = &["awk", "gawk", "mawk", "nawk", "jq", "gojq", "yq"];

pub(super) struct VariableUse {
    /// The launched shell itself may expand the variable.
    pub is_expanded_by_shell: bool,
    /// Another process may read the variable, or would need it as an argument.
    pub is_needed_by_program: bool,
}

impl VariableUse {
    pub fn analyze(job: &Job, launch: &Launch, name: &str) -> VariableUse {
        let inventory = Inventory::collect(job, &launch.argv, Some(name));
        let is_mentioned = |is_nested| {
            inventory.sources.iter().any(|source| source.shell.is_nested == is_nested && source.text.contains(name))
        };
        let has_text = |pattern| inventory.sources.iter().any(|source| source.text.contains(pattern));
        let is_expanded_by_shell = is_mentioned(false) || has_text("${!") || has_text("eval ");
        // Where stderr is visible, the shell's message reveals an `exec` that has failed.
        let may_hide_failed_exec = || (has_text("2>") || has_text("&>")) && may_pass_derived_value(&inventory);
        VariableUse {
            is_expanded_by_shell,
            is_needed_by_program: inventory.is_incomplete
                || is_mentioned(true)
                || inventory.commands.iter().any(|command| may_need_variable(command, name))
                || (is_expanded_by_shell && may_hide_failed_exec()),
        }
    }
}

/// True if a program gets an argument or a variable whose size is unknown.
fn may_pass_derived_value(inventory: &Inventory) -> bool {
    let has_unknown_argument = |command: &ListedCommand| {
        !is_shell_builtin(&command.words[0].text) && !command.words.iter().all(Value::is_known)
    };
    let has_unknown_assignment = |words: &Vec<&Word>| {
        let assignment_count = words.iter().take_while(|word| word.is_assignment()).count();
        assignment_count < words.len() && words[..assignment_count].iter().any(|word| word.to_literal().is_none())
    };
    inventory.commands.iter().any(has_unknown_argument)
        || inventory
            .sources
            .iter()
            .filter_map(|source| tokenize(&source.text))
            .any(|tokens| split_commands(&tokens).iter().any(has_unknown_assignment))
}

fn may_need_variable(command: &ListedCommand, name: &str) -> bool {
    let [program, arguments @ ..] = &command.words[..] else { return false };
    let has_tracked_argument = command.words.iter().any(|word| word.text.contains(TRACKED_VALUE));
    let has_option = |flag| arguments.iter().any(|word| word.text.starts_with('-') && word.text.contains(flag));
    match program.text.as_str() {
        // These list the variables, or export one that may hold the value.
        "set" | "export" | "declare" | "typeset" if arguments.is_empty() => return true,
        "set" => return has_option('a') || arguments.iter().any(|word| word.text == "allexport"),
        "export" => return has_option('p') || arguments.iter().any(|word| !word.is_known() || word.text == name),
        "declare" | "typeset" => return has_option('p') || has_option('x'),
        "eval" | "." | "source" => return !arguments.iter().all(Value::is_known),
        builtin if is_shell_builtin(builtin) => return false,
        _ => {}
    }
    let program_name = get_program_name(&program.text);
    if has_tracked_argument || !program.is_known() {
        return true;
    }
    if command.is_transparent || STANDARD_UTILITIES.split(' ').any(|utility| utility == program_name) {
        return false;
    }
    // An interpreter that is given the value on stdin has no reason to load code that reads it elsewhere.
    let is_interpreter = Language::from_program(program_name).is_some() || matches!(program_name, "perl" | "ruby");
    let is_script = program.text.contains('/') && !is_interpreter;
    let has_visible_code =
        TEXT_PROCESSORS.contains(&program_name) || (command.has_tracked_stdin && (is_interpreter || is_script));
    let code_words = if is_script { &command.words[..] } else { arguments };
    !has_visible_code
        || code_words.iter().any(|word| {
            let file_text = word.resolve_path(&command.cwd).and_then(|path| read_script(path.as_path()));
            !word.is_known() || mentions_environment(file_text.as_ref().unwrap_or(&word.text))
        })
}

fn mentions_environment(code: &str) -> bool {
    code.lines().any(|line| !line.starts_with("#!") && line.to_ascii_lowercase().contains("env"))
}
