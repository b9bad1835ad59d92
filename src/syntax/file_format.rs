//! Chooses the parser for a file.

use std::path::Path;

use super::error::SyntaxError;
use super::tree::Node;
use super::{json, toml, yaml};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FileFormat {
    Json,
    Toml,
    Yaml,
}

impl FileFormat {
    /// An unknown extension means JSON.
    pub fn from_path(path: &Path) -> FileFormat {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") => FileFormat::Toml,
            Some("yaml" | "yml") => FileFormat::Yaml,
            _ => FileFormat::Json,
        }
    }

    /// The error list is never empty.
    pub fn parse_text(self, text: &str) -> Result<Node, Vec<SyntaxError>> {
        match self {
            FileFormat::Json => json::parse_json(text).map_err(|error| vec![error]),
            FileFormat::Toml => toml::parse_toml(text),
            FileFormat::Yaml => yaml::parse_yaml(text).map_err(|error| vec![error]),
        }
    }
}
