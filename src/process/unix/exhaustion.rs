//! Recognizes a hook that returned no decision because it ran out of processes, threads, memory or descriptors.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::task_limit::is_task_limit_near;
use crate::model::{Failure, FailureKind, RawOutput};
use crate::process::job::Job;

/// Each message costs a search of the payload.
const MAX_MESSAGE_COUNT: usize = 64;
/// The exit code of a shell whose last command received SIGABRT.
const ABORT_EXIT_CODE: i32 = 128 + libc::SIGABRT;

/// The fatal error lines of shells and interpreters. Each capture group is text that JSON does not escape.
static FATAL_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?mx)
        ^[^\n]*:\ (?:line\ )?[0-9]+:\ (?:[^\n]*:\ )?
            (Cannot\ fork|Pipe\ call\ failed|Out\ of\ space|Too\ many\ open\ files|Cannot\ allocate\ memory
            |Resource\ temporarily\ unavailable|No\ file\ descriptors\ available)$
        |^[^\s:]+:\ (?:fork|pipe\ error|pthread_create):
            \ (Resource\ temporarily|Too\ many\ open|Cannot\ allocate)[\ a-z]*$
        |^[^\n]*:\ (xmalloc|xrealloc):\ [^\n]*$
        |^[^\n]*can't\ open\ file\ [^\n]*(\[Errno\ (?:12|23|24)\])[^\n]*$
        |^\ *\#\ +(Assertion\ failed):\ [^\n]*uv_(?:thread_create|loop_init)[^\n]*$
        |^\#\ (Fatal\ process\ out\ of\ memory)[^\n]*$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A resource error anywhere in stderr. It counts only if the hook has failed.
static ERROR_MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "(?i-u)too many open files|no file descriptors available|cannot allocate memory|out of memory\
        |can(not|'t) fork|pipe call failed|(fork|thread|spawn)[ -~]*(temporarily unavailable|EAGAIN)\
        |\\b(EMFILE|ENFILE|ENOMEM|MemoryError|bad_alloc|uv_thread_create|uv_loop_init)\\b|BlockingIOError: \\[Errno 11\
        |can't start new thread|failed to create new OS thread|failed to map segment|shared object file: Error 2[34]";
    Regex::new(pattern).expect("the pattern is valid")
});

pub fn find_exhaustion_failure(job: &Job, output: &RawOutput) -> Option<Failure> {
    let stderr = output.stderr.trim_end();
    let is_aborted = output.signal == Some(libc::SIGABRT) || output.exit_code == Some(ABORT_EXIT_CODE);
    if stderr.is_empty() && !is_aborted {
        return None;
    }
    // libuv aborts without a message if it cannot start a thread. A shell then prints `Aborted`.
    let is_silent_abort = || (is_aborted || stderr.lines().any(is_abort_report)) && is_task_limit_near();
    let is_exhausted = match (output.failure.as_ref().map(|failure| failure.kind), output.exit_code) {
        // Only the last line of stderr can override a deny, since a guard may deny after a failed command.
        (None, Some(2)) => has_fatal_line(job, stderr.lines().next_back()?),
        (None, Some(0)) => has_fatal_line(job, stderr) || is_silent_abort(),
        (None | Some(FailureKind::HookError | FailureKind::Timeout), _) => {
            has_error_message(job, stderr) || has_fatal_line(job, stderr) || is_silent_abort()
        }
        _ => false,
    };
    is_exhausted.then(create_exhaustion_failure)
}

pub(super) fn create_exhaustion_failure() -> Failure {
    Failure::from_runner_error("ran out of processes, threads, memory or file descriptors")
}

fn is_abort_report(line: &str) -> bool {
    line.starts_with("Aborted") || (line.contains(": line ") && line.contains(" Aborted "))
}

fn has_error_message(job: &Job, text: &str) -> bool {
    let messages: HashSet<&str> =
        ERROR_MESSAGE.find_iter(text).map(|message| message.as_str()).take(MAX_MESSAGE_COUNT).collect();
    messages.into_iter().any(|message| !occurs_in_payload(job, message))
}

fn has_fatal_line(job: &Job, text: &str) -> bool {
    // Compiling the pattern takes longer than a warm start.
    const KEYWORDS: &[&str] =
        &["fork", "Pipe call", "Out of", "open", "alloc", "temporarily", "descriptors", "uv_", "memory"];
    if !KEYWORDS.iter().any(|keyword| text.contains(keyword)) {
        return false;
    }
    let Some(message) = FATAL_LINE.captures(text).and_then(|captures| captures.iter().skip(1).flatten().next()) else {
        return false;
    };
    !occurs_in_payload(job, message.as_str())
}

/// True if `message` occurs in the payload, which a logger or a linter may print.
fn occurs_in_payload(job: &Job, message: &str) -> bool {
    let mut payloads = job.stdin.iter().chain(job.variables.iter().map(|variable| &variable.value));
    payloads.any(|payload| payload.contains(message))
}
