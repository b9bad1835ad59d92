//! One package of a monorepo.

use std::path::PathBuf;

pub(super) struct WorkspacePackage {
    pub directory: PathBuf,
    pub manifest: serde_json::Value,
}

impl WorkspacePackage {
    pub fn get_name(&self) -> &str {
        self.manifest["name"].as_str().unwrap_or_default()
    }

    /// Returns the file that the `bin` field maps `program` to.
    pub fn find_binary(&self, program: &str) -> Option<PathBuf> {
        let path = match &self.manifest["bin"] {
            serde_json::Value::String(path) if self.get_name().rsplit('/').next() == Some(program) => path,
            binaries => binaries[program].as_str()?,
        };
        Some(self.directory.join(path))
    }
}
