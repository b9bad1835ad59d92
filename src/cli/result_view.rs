//! Prints the result of a call.

use super::format::{format_keyword, get_status_style};
use super::terminal::{Style, Terminal};
use crate::engine::HookResult;
use crate::model::Decision;

pub fn write_result(terminal: &mut Terminal, result: &HookResult) {
    for message in result.messages {
        // A filter's stdout is printed below, as the new output.
        if result.output.is_none_or(|output| message != output.trim()) {
            terminal.write_line(message);
        }
    }
    for text in result.context {
        terminal.write_line(format!("context: {text}"));
    }
    for notice in result.notices {
        terminal.write_styled_line(format!("notice: {notice}"), Style::Warning);
    }
    if let Some(input) = result.input {
        terminal.write_line(format!("input: {input}"));
    }
    if let Some(output) = result.output {
        terminal.write_line(format!("output: {output}"));
    }
    let keyword = format_keyword(&result.decision);
    let summary = match result.reason {
        Some(reason) if result.decision == Decision::Deny => format!("denied: {reason}"),
        Some(reason) => format!("{keyword}: {reason}"),
        None => "allowed".to_owned(),
    };
    terminal.write_styled_line(summary, get_status_style(&keyword));
}
