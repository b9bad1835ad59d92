//! Buffers styled output, and escapes the control characters that configs and hooks may contain.

use std::borrow::Cow;
use std::io::{self, IsTerminal};
use std::sync::LazyLock;

use anstyle::AnsiColor;
use regex::{Captures, Regex};
use serde::Serialize;

use crate::json::{self, Layout};
use crate::system::environment::Environment;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Bold,
    Dim,
    Success,
    Warning,
    Error,
}

/// The default value has no color and no width limit.
#[derive(Default)]
pub struct Terminal {
    text: String,
    has_color: bool,
    width: Option<usize>,
}

impl Terminal {
    pub fn from_stdout(env: &Environment) -> Self {
        let is_color_disabled = env.get_first(&["NO_COLOR"]).is_some() || env.get("TERM") == Some("dumb");
        let configured_width = env.get("COLUMNS").and_then(|columns| columns.parse().ok());
        Terminal {
            text: String::new(),
            has_color: io::stdout().is_terminal() && !is_color_disabled,
            width: configured_width.or_else(measure_stdout_width).filter(|width| *width > 0),
        }
    }

    pub fn get_width(&self) -> Option<usize> {
        self.width
    }

    /// Returns an empty style if color is disabled.
    pub fn get_ansi_style(&self, style: Style) -> anstyle::Style {
        let plain = anstyle::Style::new();
        if !self.has_color {
            return plain;
        }
        match style {
            Style::Plain => plain,
            Style::Bold => plain.bold(),
            Style::Dim => plain.dimmed(),
            Style::Success => AnsiColor::Green.on_default(),
            Style::Warning => AnsiColor::Yellow.on_default(),
            Style::Error => AnsiColor::Red.on_default(),
        }
    }

    pub fn write_line(&mut self, text: impl AsRef<str>) {
        self.write_styled_line(text, Style::Plain);
    }

    pub fn write_styled_line(&mut self, text: impl AsRef<str>, style: Style) {
        let style = self.get_ansi_style(style);
        let text = escape_control_characters(text.as_ref());
        self.write_raw_line(&format!("{style}{text}{style:#}"));
    }

    /// The caller must have escaped the control characters in `line`.
    pub fn write_raw_line(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
    }

    pub fn write_json(&mut self, value: &(impl Serialize + ?Sized)) {
        let compact = json::serialize_value(value);
        let indented = json::format_json(&compact, Layout::Indented, usize::MAX).unwrap_or(compact);
        for character in indented.chars() {
            // JSON itself escapes only U+0000 to U+001F.
            if is_control_character(character) && character != '\n' {
                let escape_sequence = format!("\\u{:04x}", u32::from(character));
                self.text.push_str(&escape_sequence);
            } else {
                self.text.push(character);
            }
        }
        self.text.push('\n');
    }

    pub fn into_text(self) -> String {
        self.text
    }
}

fn measure_stdout_width() -> Option<usize> {
    let (width, _) = terminal_size::terminal_size_of(io::stdout())?;
    Some(usize::from(width.0))
}

/// Includes the bidirectional formatting characters, which reorder the displayed text.
fn is_control_character(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes the characters that a terminal shows as nothing or as a space, other than the space itself.
pub fn escape_invisible_characters(text: &str) -> Cow<'_, str> {
    static INVISIBLE_CHARACTER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[\p{Format}\p{Default_Ignorable_Code_Point}\p{Separator}\u{2800}--\x20]")
            .expect("the pattern is valid")
    });
    INVISIBLE_CHARACTER.replace_all(text, |captures: &Captures| captures[0].escape_unicode().to_string())
}

/// Keeps newlines and tabs.
pub fn escape_control_characters(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_control_character(character) && !matches!(character, '\n' | '\t') {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}
