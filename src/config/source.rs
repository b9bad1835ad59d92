//! Where a config file is, and how it is treated.

use std::path::PathBuf;

use crate::dialect::Dialect;
use crate::model::{Origin, Scope};

/// What the user must have trusted before a hook of the file runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrustRequirement {
    /// The host named the file.
    Nothing,
    /// The file is outside the project, but a command may run a script that the project supplies.
    ProjectCode,
    DefinitionAndCode,
}

pub struct ConfigSource {
    pub path: PathBuf,
    pub origin: Origin,
    /// `None` means that the dialect is detected from the content.
    pub dialect: Option<&'static dyn Dialect>,
    /// If true, a missing file is an error.
    pub is_required: bool,
    pub trust_requirement: TrustRequirement,
}

impl ConfigSource {
    /// Returns the source for a required file that needs no trust.
    pub fn new(path: PathBuf, scope: Scope) -> Self {
        let origin = Origin { scope, file: Some(path.as_path().into()), ..Default::default() };
        ConfigSource { path, origin, dialect: None, is_required: true, trust_requirement: TrustRequirement::Nothing }
    }

    /// Returns the source for the file that the host passed to `fromFile`.
    pub fn from_host_path(path: PathBuf) -> Self {
        let mut source = ConfigSource::new(path, Scope::Host);
        if source.path.ends_with("hooks/hooks.json") {
            source.origin.plugin_root = source.path.ancestors().nth(2).map(Into::into);
        }
        source
    }

    pub fn is_managed(&self) -> bool {
        self.origin.scope == Scope::Managed
    }
}
