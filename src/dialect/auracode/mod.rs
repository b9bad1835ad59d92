//! AuraCode's dialect: a YAML event map, with the payload in variables and the decision in the exit code.

mod config;
mod input;
mod protocol;
#[cfg(test)]
mod tests;

pub use config::AuraCode;
