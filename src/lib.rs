//! The native core of hook-runner. See docs/architecture.md for the layers and what each one holds.

#[cfg(test)]
mod architecture_tests;
mod binding;
mod builtin;
mod cli;
mod config;
mod dependencies;
mod dialect;
mod engine;
mod json;
mod limits;
mod model;
mod process;
mod redaction;
mod shell;
mod syntax;
mod system;
#[cfg(test)]
mod test_support;
mod text;
mod webhook;
