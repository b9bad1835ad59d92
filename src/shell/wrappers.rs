//! The command lines of programs that run another command.

use super::options::{OptionSyntax, get_program_name};
use super::syntax::is_variable_name;
use super::value::Value;

struct Wrapper {
    name: &'static str,
    options_with_value: &'static str,
    directory_options: &'static str,
    /// With one of these options, the wrapper runs nothing.
    query_options: &'static str,
    /// The number of operands before the command.
    operand_count: usize,
}

const fn define_wrapper(name: &'static str, options_with_value: &'static str) -> Wrapper {
    Wrapper { name, options_with_value, directory_options: "", query_options: "", operand_count: 0 }
}

const SUDO_OPTIONS: &str = "-C -D -g -h -p -R -r -T -t -U -u --chdir --group --host --prompt --role --type --user";
const TIMEOUT_OPTIONS: &str = "-k -s --kill-after --signal";
const WRAPPERS: &[Wrapper] = &[
    define_wrapper("builtin", ""),
    define_wrapper("busybox", ""),
    Wrapper { query_options: "-v -V", ..define_wrapper("command", "") },
    define_wrapper("cross-env", ""),
    define_wrapper("doas", "-C -u"),
    Wrapper {
        directory_options: "-C --chdir",
        ..define_wrapper("env", "-a -C -P -S -u --chdir --split-string --unset")
    },
    define_wrapper("exec", "-a"),
    Wrapper { operand_count: 1, ..define_wrapper("flock", "-E -w --conflict-exit-code --timeout --wait") },
    Wrapper { operand_count: 1, ..define_wrapper("gtimeout", TIMEOUT_OPTIONS) },
    define_wrapper("ionice", "-c -n --class --classdata"),
    define_wrapper("nice", "-n --adjustment"),
    define_wrapper("nohup", ""),
    define_wrapper("setsid", ""),
    define_wrapper("stdbuf", "-e -i -o --error --input --output"),
    Wrapper { directory_options: "-D --chdir", query_options: "-e -l", ..define_wrapper("sudo", SUDO_OPTIONS) },
    define_wrapper("time", "-f -o --format --output"),
    Wrapper { operand_count: 1, ..define_wrapper("timeout", TIMEOUT_OPTIONS) },
    define_wrapper("xargs", "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-chars --max-procs"),
];

pub(super) struct WrappedCommand {
    pub assignments: Vec<(String, Value)>,
    pub words: Vec<Value>,
    pub cwd: Value,
}

/// Returns the command that the wrapper `name` runs, or `None` if `name` is not a wrapper or runs nothing.
pub(super) fn unwrap_command(name: &str, arguments: &[Value], cwd: &Value) -> Option<WrappedCommand> {
    let wrapper = WRAPPERS.iter().find(|wrapper| wrapper.name == name)?;
    let arguments = OptionSyntax::new(wrapper.options_with_value).parse_arguments(arguments);
    if arguments.has_option(wrapper.query_options) {
        return None;
    }
    let mut words = Vec::new();
    for value in arguments.list_values(if name == "env" { "-S --split-string" } else { "" }) {
        words.extend(value.text.split_whitespace().map(|text| value.derive_value(text.trim_matches(['"', '\'']))));
    }
    let operands = arguments.operands.iter().skip(wrapper.operand_count);
    words.extend(operands.skip_while(|word| word.text == "-").cloned());
    let assignments: Vec<_> = words.iter().map_while(split_assignment).collect();
    words.drain(..assignments.len());
    if name == "flock" && words.first()?.text == "-c" {
        words.insert(0, Value::new("sh"));
    } else if name == "xargs" && !words.is_empty() {
        // The input replaces the placeholder of `-I`. Without that option, it follows the arguments.
        match arguments.list_values("-I").find(|placeholder| !placeholder.text.is_empty()) {
            Some(placeholder) => {
                for word in &mut words {
                    word.text = word.text.replace(&placeholder.text, &Value::create_unknown().text);
                }
            }
            None => words.push(Value::create_unknown()),
        }
    }
    let cwd = arguments.resolve_directory(wrapper.directory_options, cwd);
    (!words.is_empty()).then_some(WrappedCommand { assignments, words, cwd })
}

pub(super) fn split_assignment(word: &Value) -> Option<(String, Value)> {
    let (name, text) = word.text.split_once('=')?;
    is_variable_name(name).then(|| (name.to_owned(), word.derive_value(text)))
}

pub fn is_shell_program(program: &str) -> bool {
    matches!(get_program_name(program), "sh" | "bash" | "dash" | "zsh" | "ksh" | "mksh" | "ash")
}

/// Where a shell reads its commands.
pub enum ShellInput<'a> {
    /// `arguments` starts with `$0`.
    Text {
        text: &'a Value,
        arguments: &'a [Value],
    },
    Script {
        path: &'a Value,
        arguments: &'a [Value],
    },
    Stdin {
        arguments: &'a [Value],
    },
}

/// Returns `None` if the shell runs nothing, as with `-n`.
pub fn parse_shell_arguments(words: &[Value]) -> Option<ShellInput<'_>> {
    let parsed = OptionSyntax::new("-o -O --rcfile --init-file").parse_arguments(words);
    if parsed.has_option("-n --version --help") && !words.iter().any(|word| word.text == "+n") {
        return None;
    }
    let operands = match parsed.operands {
        [first, remaining @ ..] if first.text == "-" => remaining,
        operands => operands,
    };
    Some(match operands {
        [text, arguments @ ..] if parsed.has_option("-c") => ShellInput::Text { text, arguments },
        [path, arguments @ ..] if path.text == "/dev/stdin" => ShellInput::Stdin { arguments },
        [path, arguments @ ..] if !parsed.has_option("-s") => ShellInput::Script { path, arguments },
        arguments => ShellInput::Stdin { arguments },
    })
}
