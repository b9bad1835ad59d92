//! Predicts the output of the commands that scripts use to compute paths.

use super::options::{OptionSyntax, get_program_name};
use super::traversal::{CommandVisitor, SimpleCommand};
use super::value::Value;

/// Returns what `command` prints, without the final newline: one value for each file of `cat`, otherwise at most one.
pub(super) fn predict_output(command: &SimpleCommand, visitor: &dyn CommandVisitor) -> Vec<Value> {
    let [program, words @ ..] = command.words else { return Vec::new() };
    let name = get_program_name(&program.text);
    let cwd = command.cwd;
    let arguments = OptionSyntax::new(if name == "git" { "-C -c" } else { "" }).parse_arguments(words);
    let output = match (name, arguments.operands) {
        ("cd" | "pushd" | "popd" | "true" | "false" | ":" | "[" | "test" | "exit" | "unset", _) => return Vec::new(),
        ("cat", []) => return command.stdin.to_vec(),
        ("cat", paths) => return paths.iter().map(|path| Value::create_file_content(path, cwd)).collect(),
        ("pwd", []) => Some(cwd.clone()),
        ("echo", operands) => Some(Value::join_values(operands)),
        ("printf", [format, value]) if matches!(format.text.as_str(), "%s" | "%s\\n") => Some(value.clone()),
        ("dirname", [path]) if path.is_known() => match path.as_path().parent() {
            Some(parent) if parent.as_os_str().is_empty() => Some(path.derive_value(".")),
            parent => Some(path.derive_path(parent.unwrap_or(path.as_path()))),
        },
        ("basename", [path]) if path.is_known() => {
            path.as_path().file_name().map(|name| Value::new(name.to_string_lossy()))
        }
        ("realpath" | "readlink" | "greadlink", [path]) => {
            path.resolve_path(cwd).map(|path| path.derive_path(&visitor.resolve_links(path.as_path())))
        }
        ("which" | "command" | "type", [program, ..]) => Some(program.clone()),
        ("git", [subcommand, option]) if subcommand.text == "rev-parse" && option.text == "--show-toplevel" => {
            let directory = arguments.resolve_directory("-C", cwd);
            let root = if directory.is_known() { visitor.find_repository_root(directory.as_path()) } else { None };
            root.map(|root| directory.derive_path(&root))
        }
        _ => None,
    };
    vec![output.unwrap_or_else(Value::create_unknown)]
}
