//! The hook formats of other agents. Each dialect is one directory and one line of `registry.rs`.

mod api;
mod atomcode;
mod auracode;
mod claude;
mod common;
mod detect;
mod parser;
mod registry;
#[cfg(test)]
mod schema;
mod skill;
#[cfg(test)]
mod tests;
mod triggers;

pub use api::{ConfigLocation, Dialect, DiscoveryContext};
pub use detect::{create_unreadable_config, parse_config_text};
pub use parser::{ParseContext, ParsedConfig};
pub use registry::{DIALECTS, find_dialect, get_default_dialect};
