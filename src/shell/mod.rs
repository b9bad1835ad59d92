//! Commands, and the shell syntax to analyze them without running them.

#[cfg(test)]
#[cfg(unix)]
mod analysis_tests;
mod bashisms;
mod command;
mod expand;
mod expansion_lexer;
mod field_expansion;
mod here_document;
mod interpreter;
mod lexer;
mod options;
mod output;
mod parser;
mod quoting;
mod redirection;
mod scope;
mod scripts;
mod simple_command;
mod simple_list;
mod syntax;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod token;
mod traversal;
mod value;
mod word_lexer;
mod wrappers;

pub use bashisms::find_bash_syntax;
pub use command::{Command, CommandKind};
pub use expand::{VariableValue, expand_word};
pub use interpreter::{Invocation, Language};
pub use lexer::tokenize;
pub use options::{Arguments, OptionSyntax, get_program_name, strip_version_suffix};
pub use parser::Condition;
pub use scope::Scope;
pub use scripts::{find_script_argument, list_named_scripts, list_scripts_by_command};
pub use simple_list::{ListCommand, ListItem, OutputTarget, Redirections};
pub use syntax::{is_shell_builtin, is_variable_name, quote_word, substitute_braced_variables};
pub use token::{Token, Word, WordPart, split_commands};
pub use traversal::{CommandVisitor, SimpleCommand, Traversal, WorkBudget};
pub use value::Value;
pub use wrappers::{ShellInput, is_shell_program, parse_shell_arguments};
