//! The input of every lint check.

use crate::model::{FileSettings, Hook, Settings};
use crate::syntax::{Document, Finding};
use crate::system::environment::Environment;

pub struct LintContext<'a> {
    pub hook: &'a Hook,
    /// The text and the top-level settings of the config that defines `hook`.
    pub document: &'a Document,
    pub file_settings: &'a FileSettings,
    pub settings: &'a Settings,
    pub env: &'a Environment,
}

impl LintContext<'_> {
    /// True if the `env` of the hook or of its file sets the variable `name`.
    pub(super) fn has_configured_variable(&self, name: &str) -> bool {
        let mut variables = self.hook.definition.env.iter().chain(&self.file_settings.env);
        variables.any(|(configured_name, _)| configured_name == name)
    }

    /// An error means that the command cannot work at all.
    pub(super) fn create_command_error(&self, problem: impl Into<String>, help: impl Into<String>) -> Finding {
        Finding::new_error(&self.hook.definition.origin.action_span, problem).with_help(help)
    }

    pub(super) fn create_command_warning(&self, problem: impl Into<String>, help: impl Into<String>) -> Finding {
        Finding::new_warning(&self.hook.definition.origin.action_span, problem).with_help(help)
    }
}
