//! A problem in a config, before and after its span is resolved to a line and column.

use serde::Serialize;

use super::tree::Span;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// A problem at a byte span. `Document::render_finding` turns it into a `Diagnostic`.
pub struct Finding {
    pub severity: Severity,
    pub span: Span,
    pub problem: String,
    pub help: Option<String>,
    /// The problem keeps a hook from running, so the user also gets a notice.
    pub disables_hook: bool,
}

impl Finding {
    pub fn new_error(span: &Span, problem: impl Into<String>) -> Self {
        Finding {
            severity: Severity::Error,
            span: span.clone(),
            problem: problem.into(),
            help: None,
            disables_hook: true,
        }
    }

    pub fn new_warning(span: &Span, problem: impl Into<String>) -> Self {
        Finding { severity: Severity::Warning, disables_hook: false, ..Finding::new_error(span, problem) }
    }

    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Finding { help: Some(help.into()), ..self }
    }

    /// Adds a "did you mean" help if there is a `suggestion`.
    #[must_use]
    pub fn with_suggestion(self, suggestion: Option<&str>) -> Self {
        Finding { help: suggestion.map(crate::text::suggest::format_suggestion), ..self }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Diagnostic {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub severity: Severity,
    pub message: String,
    /// The message with the source line, formatted for a terminal.
    pub text: String,
    #[serde(skip)]
    pub disables_hook: bool,
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn format_line(&self) -> String {
        format!("{}:{}:{}: {}", self.file, self.line, self.column, self.message)
    }
}
