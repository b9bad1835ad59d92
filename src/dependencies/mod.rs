//! Finds the project code that a command runs, without running it.

mod child_processes;
mod discovery;
mod environment;
mod file_system;
mod imports;
mod interpreters;
mod javascript;
mod language;
mod launchers;
mod makefile;
mod makefile_excerpt;
mod nested_commands;
mod package_scripts;
mod path_expression;
mod python;
mod search_path;
mod source_lexer;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod workspace_package;
mod workspaces;

pub use discovery::{CodeDependencies, DependencyContext, find_code_dependencies};
