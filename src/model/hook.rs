//! A hook: its definition and the protocol of its dialect.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::call::Call;
use super::definition::{HookDefinition, Scope};
use super::event::Event;
use super::filter_detection::is_filter_command;
use super::policy::{MergeStrategy, Policy};
use super::protocol::{HookContext, Protocol, VariableSource, VariableSpec};
use super::settings::{Paths, Settings};
use crate::dependencies::{self, CodeDependencies, DependencyContext};
use crate::shell::{self, VariableValue};

#[derive(Clone)]
pub struct Hook {
    pub definition: HookDefinition,
    pub protocol: Arc<dyn Protocol>,
}

/// Equal for hooks that run the same handler on the same event.
#[derive(PartialEq, Eq, Hash)]
pub struct DeduplicationKey<'a> {
    event: Event,
    entry_json: &'a str,
    /// A matcher that is a permission rule is tested after deduplication.
    rule_matcher: Option<&'a str>,
    plugin_root: Option<&'a Path>,
    parent_project: Option<&'a Path>,
    is_managed: bool,
}

impl Hook {
    /// Returns `None` for a placeholder, and unless the hook's dialect uses `MergeStrategy::Deduplicate`.
    pub fn get_deduplication_key(&self) -> Option<DeduplicationKey<'_>> {
        let definition = &self.definition;
        let is_deduplicated = self.get_policy().merge_strategy == MergeStrategy::Deduplicate;
        (is_deduplicated && !definition.is_placeholder()).then(|| DeduplicationKey {
            event: definition.event,
            entry_json: &definition.canonical.entry_json,
            rule_matcher: definition.matcher.source.as_deref().filter(|_| definition.matcher.is_permission_rule()),
            plugin_root: definition.origin.plugin_root.as_deref(),
            parent_project: definition.origin.parent_project.as_deref(),
            is_managed: definition.origin.scope == Scope::Managed,
        })
    }

    pub fn get_policy(&self) -> &'static Policy {
        self.protocol.get_policy()
    }

    pub fn get_timeout(&self) -> Duration {
        self.definition.timeout.unwrap_or_else(|| self.protocol.get_default_timeout(&self.definition))
    }

    pub fn create_context<'a>(&'a self, call: &'a Call, settings: &'a Settings) -> HookContext<'a> {
        HookContext { definition: &self.definition, policy: self.get_policy(), call, settings }
    }

    pub fn list_variable_specs(&self) -> impl Iterator<Item = &'static VariableSpec> + use<> {
        VariableSpec::COMMON.iter().chain(self.protocol.get_variables())
    }

    /// Returns the scripts that the hook's command names, as far as that is known without a call.
    pub fn list_named_scripts(&self, paths: &Paths) -> Vec<String> {
        let Some(command) = self.definition.action.as_command() else { return Vec::new() };
        shell::list_named_scripts(command, |name| self.get_directory_variable(name, paths))
    }

    /// Returns the project code that the hook's command runs, as far as that is known without a call.
    /// `file_env` is the `env` setting of the hook's config file.
    pub fn find_code_dependencies(&self, paths: &Paths, file_env: &[(String, String)]) -> CodeDependencies {
        let Some(command) = self.definition.action.as_command() else { return CodeDependencies::default() };
        let get_variable = |name: &str| match file_env.iter().chain(&self.definition.env).rfind(|(key, _)| key == name)
        {
            Some((_, value)) => Some(value.clone()),
            None => self.get_directory_variable(name, paths).map(|value| value.text.to_owned()),
        };
        let context = DependencyContext {
            cwd: paths.get_script_base(&self.definition.origin),
            project_root: paths.get_outermost_project(),
            get_variable: &get_variable,
        };
        dependencies::find_code_dependencies(command, &context)
    }

    /// True if the definition or the source shows that the hook masks the tool output. It reads the entry scripts.
    pub fn is_declared_filter(&self, paths: &Paths) -> bool {
        if !self.definition.can_rewrite_output() {
            return false;
        }
        if self.definition.replaces_output {
            return true;
        }
        let Some(command) = self.definition.action.as_command() else { return false };
        !command.is_stdout_redirected(&[])
            && is_filter_command(command, &self.find_code_dependencies(paths, &[]).entry_scripts)
    }

    fn get_directory_variable<'a>(&'a self, name: &str, paths: &'a Paths) -> Option<VariableValue<'a>> {
        let directory = match name {
            "HOME" => paths.home.as_deref()?,
            "PWD" => paths.get_script_base(&self.definition.origin),
            _ => match self.list_variable_specs().find(|spec| spec.name == name)?.source {
                VariableSource::ConfigDirectory(get_directory) => get_directory(&self.definition, paths)?,
                VariableSource::Call(..) => return None,
            },
        };
        Some(VariableValue { text: directory.to_str()?, is_path: true })
    }
}
