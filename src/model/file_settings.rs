//! The top-level settings of a config file. They apply to all hooks of that file's dialect, from any file.

#[derive(Clone, Default)]
pub struct FileSettings {
    pub env: Vec<(String, String)>,
    pub disables_all_hooks: Option<bool>,
}

impl FileSettings {
    /// Values in `later` take precedence.
    pub fn merge_from(&mut self, later: &FileSettings) {
        self.env.extend_from_slice(&later.env);
        self.disables_all_hooks = later.disables_all_hooks.or(self.disables_all_hooks);
    }

    /// Returns `None` if nothing is set. Stored trust hashes depend on the exact text.
    pub fn to_canonical_text(&self) -> Option<String> {
        let mut lines = Vec::new();
        if let Some(is_disabled) = self.disables_all_hooks {
            lines.push(format!("disableAllHooks: {is_disabled}"));
        }
        for (name, value) in &self.env {
            lines.push(format!("env {name}={}", crate::json::serialize_value(value)));
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}
