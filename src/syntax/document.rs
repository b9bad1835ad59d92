//! The source text of a config, and the diagnostics collected against it.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::diagnostic::{Diagnostic, Finding, Severity};
use crate::limits::{MAX_CONFIG_BYTES, MIB};
use crate::text::secrets::{mask_secrets, mask_secrets_preserving_offsets};

/// Minified JSON is one long line, so an excerpt extends at most this far on each side of a span's start.
const MAX_EXCERPT_BYTES: usize = 1000;
/// Further diagnostics are counted but not rendered.
const MAX_DIAGNOSTICS: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("the file cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("this is not a regular file")]
    NotRegularFile,
    #[error("the config is larger than the limit of {} MiB", MAX_CONFIG_BYTES / MIB)]
    TooLarge,
    #[error("the file is not UTF-8 text; save it as UTF-8")]
    InvalidEncoding,
}

/// Decodes UTF-8, or UTF-16 with a byte order mark.
pub fn read_config_text(path: &Path) -> Result<String, ReadError> {
    // Opening a FIFO would block until it has a writer.
    if !path.metadata()?.is_file() {
        return Err(ReadError::NotRegularFile);
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_CONFIG_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_CONFIG_BYTES {
        return Err(ReadError::TooLarge);
    }
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    if has_errors || text.contains('\0') {
        return Err(ReadError::InvalidEncoding);
    }
    Ok(text.into_owned())
}

#[derive(Default)]
pub struct Document {
    /// `None` for a config that the host passed as an object.
    path: Option<Arc<Path>>,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Document {
    pub fn new(path: Option<Arc<Path>>, text: String) -> Self {
        let mut line_starts = vec![0];
        line_starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1));
        Document { path, text, line_starts }
    }

    pub fn get_label(&self) -> String {
        match &self.path {
            Some(path) => path.display().to_string(),
            None => "<config>".to_owned(),
        }
    }

    /// Line numbers start at 1.
    pub fn get_line_number(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    /// Masks secrets in both the message and the excerpt.
    pub fn render_finding(&self, finding: &Finding) -> Diagnostic {
        let start = self.text.floor_char_boundary(finding.span.start);
        let end = self.text.floor_char_boundary(finding.span.end).max(start);
        let line = self.get_line_number(start);
        let line_start = self.line_starts[line - 1];
        let line_end = self.line_starts.get(line).map_or(self.text.len(), |next_start| next_start - 1);
        let excerpt_start = self.text.floor_char_boundary(start.saturating_sub(MAX_EXCERPT_BYTES)).max(line_start);
        let excerpt_end = self.text.floor_char_boundary(start + MAX_EXCERPT_BYTES).min(line_end);
        let excerpt = self.text[excerpt_start..excerpt_end].trim_end_matches('\r');
        let annotated_span = (start - excerpt_start).min(excerpt.len())..(end - excerpt_start).min(excerpt.len());

        let file = self.get_label();
        let problem = mask_secrets(&finding.problem);
        let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let snippet = Snippet::source(mask_secrets_preserving_offsets(excerpt))
            .line_start(line)
            .path(&file)
            .annotation(AnnotationKind::Primary.span(annotated_span));
        let help = finding.help.as_deref().map(|help| Level::HELP.message(help));
        let text = Renderer::plain().render(&[level.primary_title(&*problem).element(snippet).elements(help)]);
        let message = match &finding.help {
            Some(help) => format!("{problem}; {help}"),
            None => problem.into_owned(),
        };
        let column = self.text[line_start..start].chars().count() + 1;
        Diagnostic {
            file,
            line,
            column,
            severity: finding.severity,
            message,
            text,
            disables_hook: finding.disables_hook,
        }
    }
}

#[derive(Default)]
pub struct Diagnostics {
    pub document: Document,
    pub items: Vec<Diagnostic>,
    /// Includes the errors past `MAX_DIAGNOSTICS`.
    pub error_count: usize,
}

impl Diagnostics {
    pub fn new(document: Document) -> Self {
        Diagnostics { document, items: Vec::new(), error_count: 0 }
    }

    pub fn report(&mut self, finding: &Finding) {
        // Warnings never keep an error from being rendered.
        let is_error = finding.severity == Severity::Error;
        let previous_count = if is_error { self.error_count } else { self.items.len() };
        self.error_count += usize::from(is_error);
        if previous_count < MAX_DIAGNOSTICS {
            self.items.push(self.document.render_finding(finding));
        }
    }

    pub fn get_last_error(&self) -> Option<&Diagnostic> {
        self.items.iter().rfind(|diagnostic| diagnostic.is_error())
    }

    pub fn sort_by_location(&mut self) {
        self.items.sort_by_key(|diagnostic| (diagnostic.line, diagnostic.column));
    }
}
