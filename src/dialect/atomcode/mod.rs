//! AtomCode's two dialects: scripts and webhooks in TOML, and named commands in JSON.

mod input;
mod json_config;
mod output;
mod protocol;
#[cfg(test)]
mod tests;
mod toml_config;

pub use json_config::AtomCodeJson;
pub use toml_config::AtomCodeToml;
