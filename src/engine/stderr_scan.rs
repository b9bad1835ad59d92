//! Finds an error message in the stderr of a command that exited with code 0.

use std::sync::LazyLock;

use regex::Regex;

const MAX_ERROR_LINE_CHARACTERS: usize = 300;
/// The number of error lines that are searched in the tool output. Each search is one pass over the output.
const MAX_SEARCHED_LINES: usize = 64;
/// The number of characters at the start of a line that identify it as text of the tool output.
const COMPARED_CHARACTERS: usize = 24;

/// The diagnostics of shells, text utilities and interpreters.
static ERROR_MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        r"^(?:\S*/)?(?:g?sed|[gmn]?awk|jq|yq|e?grep|tr|cut|cat|iconv|base64|xargs|env|node|python[0-9.]*): ",
        r"^(?:\S*/)?(?:ba|da|z)?sh: |^\S+: (?:line )?[0-9]+: ",
        r"(?:error|exception|fatal|usage)(?: \[\w+\])?:|(?:syntax|parse) error|^traceback|^killed|^can't ",
        r": (?:command )?not found|no such file|permission denied|segmentation fault| at \S+ line [0-9]+",
    ];
    Regex::new(&format!("(?i){}", alternatives.join("|"))).expect("the pattern is valid")
});

/// Returns the first line of `stderr` that reports an error. Warnings, `set -x` traces and lines of `tool_output`, which
/// a trace or a debug message may repeat, are ignored.
pub fn find_error_line(stderr: &str, tool_output: &str) -> Option<String> {
    let mut error_lines = stderr.lines().filter(|line| {
        !line.starts_with(['+', ' ', '\t']) && ERROR_MESSAGE.is_match(line) && !line.to_lowercase().contains("warning")
    });
    let error_line = error_lines.by_ref().take(MAX_SEARCHED_LINES).find(|line| !is_output_line(line, tool_output));
    // The error of a pipeline follows the trace of its arguments.
    let error_line =
        error_line.or_else(|| error_lines.next_back().filter(|line| !is_output_line(line, tool_output)))?;
    Some(error_line.chars().take(MAX_ERROR_LINE_CHARACTERS).collect())
}

/// A trace escapes single quotes, and appends further arguments to the last line of `tool_output`.
fn is_output_line(line: &str, tool_output: &str) -> bool {
    let prefix: String = line.chars().take_while(|character| *character != '\'').take(COMPARED_CHARACTERS).collect();
    let last_line = tool_output.lines().next_back().unwrap_or_default();
    tool_output.contains(&prefix) || ERROR_MESSAGE.is_match(last_line) && line.starts_with(last_line)
}
