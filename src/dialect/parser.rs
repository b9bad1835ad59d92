//! The state that a dialect parses one config into.

use std::path::Path;
use std::sync::Arc;

use super::triggers::Triggers;
use crate::model::{FileSettings, Hook, HookDefinition, Origin, Paths, Protocol};
use crate::syntax::{Diagnostic, Diagnostics, Finding, Member, Node, Span};
use crate::system::environment::Environment;

/// What a config is parsed relative to.
#[derive(Clone, Copy)]
pub struct ParseContext<'a> {
    pub paths: &'a Paths,
    /// For the variables in webhook URLs and headers.
    pub env: &'a Environment,
    pub origin: &'a Origin,
}

#[derive(Default)]
pub struct ParsedConfig {
    /// The valid hooks, and a placeholder for each guard that could not be parsed.
    pub hooks: Vec<Arc<Hook>>,
    pub diagnostics: Diagnostics,
    /// The id of the file's dialect, to whose hooks `settings` applies.
    pub dialect_id: &'static str,
    pub settings: FileSettings,
}

/// One entry of an event map.
pub enum EntryNode<'a> {
    /// An element of the array under an event key.
    Listed(&'a Node, &'a Triggers),
    /// An object under a key that is the hook's name.
    Named(&'a Member),
}

pub struct ConfigParser<'a> {
    pub context: ParseContext<'a>,
    pub config: ParsedConfig,
    /// The dialect was detected from the content, so entries of other dialects may be present.
    pub is_mixed: bool,
    /// For placeholders whose dialect is unknown.
    pub default_protocol: Arc<dyn Protocol>,
    /// Passes an entry to the first dialect that recognizes its shape.
    pub dispatch_entry: fn(&mut ConfigParser, &EntryNode),
}

impl<'a> ConfigParser<'a> {
    /// Returns the directory that relative paths in this config resolve against.
    pub fn get_base_directory(&self) -> &'a Path {
        self.context.origin.file.as_deref().and_then(Path::parent).unwrap_or(&self.context.paths.project)
    }

    pub fn create_origin(&self, span: &Span) -> Origin {
        Origin { line: self.config.diagnostics.document.get_line_number(span.start), ..self.context.origin.clone() }
    }

    pub fn get_error_count(&self) -> usize {
        self.config.diagnostics.error_count
    }

    pub fn report(&mut self, finding: &Finding) {
        self.config.diagnostics.report(finding);
    }

    /// Reports an error in a part of the config that may have defined a guard.
    pub fn report_with_placeholder(&mut self, error: &Finding) {
        self.report(error);
        self.add_hook(self.create_placeholder(&error.span), self.default_protocol.clone());
    }

    /// Returns a placeholder guard for the entry at `span`, whose cause is the last reported error.
    pub fn create_placeholder(&self, span: &Span) -> HookDefinition {
        let diagnostics = &self.config.diagnostics;
        let origin = self.create_origin(span);
        let name = format!("{}:{}", diagnostics.document.get_label(), origin.line);
        let last_error = diagnostics.get_last_error().map(Diagnostic::format_line).unwrap_or_default();
        HookDefinition::new_placeholder(name, format!("its config is invalid ({last_error})"), origin)
    }

    pub fn add_hook(&mut self, definition: HookDefinition, protocol: Arc<dyn Protocol>) {
        self.config.hooks.push(Arc::new(Hook { definition, protocol }));
    }
}
