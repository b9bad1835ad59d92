//! Decides from its source whether a command prints a masked copy of the tool output. If in doubt, it does.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::redaction::contains_mask_literal;
use crate::shell::{Command, CommandKind, get_program_name, is_shell_program, strip_version_suffix};
use crate::system::file::read_prefix;

/// The number of bytes of an entry script that are inspected.
const MAX_INSPECTED_SCRIPT_BYTES: u64 = 1024 * 1024;
/// Modules of Node.js and Python that write to stdout only if the script names it.
#[rustfmt::skip]
const SILENT_MODULES: &[&str] = &[
    "crypto", "datetime", "fs", "fs/promises", "hashlib", "json", "logging", "os", "os.path", "path", "pathlib",
    "process", "re", "readline", "stream/consumers", "sys", "time", "typing", "url", "util",
];

fn compile_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The name of an output variable or payload field, or a program or function that reads stdin.
static OUTPUT_ACCESS: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"output|response|result|stdin|hook_context|_error|/dev/fd/0|<>|::in\b";
    let readers = r"cat|jq|g?sed|sd|perl|ruby|[gmn]?awk|gets|argf|(?:file)?input|read(?:file|line|all|sync|_)\w*|read";
    compile_regex(&format!(r"(?i-u){names}|\b(?:{readers})\b|\bopen\(0"))
});
/// A search for a mask, which does not produce one.
static SEARCH_PATTERN: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r#"(?-u:\b)(?:[ef]?grep|rg)(?: +-[A-Za-z]+)* +(?:'[^'\n]*'|"[^"\n]*")"#));
/// Text that contains a match of `STDOUT_ACCESS` but does not write to stdout.
static OTHER_STREAM_ACCESS: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(r#"console\.(?:error|warn)\b|\bprint\([^;\n]*\bfile=|esponse\??\.stdout|["']stdout["']|exit\(1\)"#)
});
/// JavaScript or Python that writes to stdout or file descriptor 1, or runs code that is not visible.
static STDOUT_ACCESS: LazyLock<Regex> = LazyLock::new(|| {
    let writers = r"console|print|stdout|/dev/|/proc/|\(\s*1\s*[,)]|\bfd\b|\binput\(|\b(?:bun|deno)\.";
    let indirections = r"process\[|getattr|__import__|\b(?:eval|system|popen|spawn\w*)\(|(?:^|[^.]|os\.)\bexec\w*\(";
    compile_regex(&format!("(?i){writers}|{indirections}"))
});
/// The first group that matches has the modules of an import, or is empty if they are computed.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let javascript = r#"\b(?:from|import)\s*["']([^"']*)|\b(?:require|import)\(\s*(?:["']([^"']*)|())"#;
    let python = r"(?m:^|[;:])[ \t]*(?:from +([\w.]+) +import\b|import +([\w., ]+?)[ \t\r]*(?m:$|[;#]))";
    compile_regex(&format!("{python}|{javascript}"))
});

/// True if `command` or one of its `entry_scripts` has a mask literal and reads the output, and stdout may be written.
pub(super) fn is_filter_command(command: &Command, entry_scripts: &[PathBuf]) -> bool {
    let scripts: Vec<EntryScript> = entry_scripts.iter().filter_map(|path| EntryScript::read_file(path)).collect();
    let command_text = command.get_text();
    let mut sources = vec![command_text.as_ref()];
    sources.extend(scripts.iter().map(|script| script.source.as_str()));
    if !sources.iter().any(|source| contains_mask_literal(&SEARCH_PATTERN.replace_all(source, "")))
        || !sources.iter().any(|source| OUTPUT_ACCESS.is_match(source))
    {
        return false;
    }
    if scripts.is_empty() || scripts.len() < entry_scripts.len() || scripts.iter().any(EntryScript::may_print) {
        return true;
    }
    let script_names: Vec<&str> = scripts.iter().filter_map(|script| script.path.file_name()?.to_str()).collect();
    !command.is_stdout_redirected(&script_names)
}

struct EntryScript<'a> {
    path: &'a Path,
    source: String,
    is_truncated: bool,
}

impl<'a> EntryScript<'a> {
    fn read_file(path: &'a Path) -> Option<Self> {
        let bytes = read_prefix(path, MAX_INSPECTED_SCRIPT_BYTES)?;
        let is_truncated = bytes.len() as u64 >= MAX_INSPECTED_SCRIPT_BYTES;
        Some(EntryScript { path, source: String::from_utf8_lossy(&bytes).into_owned(), is_truncated })
    }

    /// Returns the interpreter in the shebang, or else the file extension.
    fn get_language_name(&self) -> Option<&str> {
        let Some(shebang) = self.source.lines().next()?.strip_prefix("#!") else {
            return self.path.extension()?.to_str();
        };
        let mut programs = shebang.split_whitespace().map(get_program_name);
        programs.find(|name| *name != "env" && !name.starts_with('-')).map(strip_version_suffix)
    }

    fn may_print(&self) -> bool {
        match self.get_language_name() {
            _ if self.is_truncated => true,
            Some(name) if is_shell_program(name) => {
                !Command::new(CommandKind::PosixShell(self.source.clone())).is_stdout_redirected(&[])
            }
            Some("node" | "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" | "python" | "py") => {
                STDOUT_ACCESS.is_match(&OTHER_STREAM_ACCESS.replace_all(&self.source, ""))
                    || imports_other_module(&self.source)
            }
            _ => true,
        }
    }
}

/// True if `source` imports a module that is not in `SILENT_MODULES`.
fn imports_other_module(source: &str) -> bool {
    IMPORT.captures_iter(source).any(|captures| {
        let modules = captures.iter().skip(1).flatten().next().map_or("", |group| group.as_str());
        modules.split(',').any(|module| {
            let name = module.split_whitespace().next().unwrap_or_default();
            !SILENT_MODULES.contains(&name.trim_start_matches("node:"))
        })
    })
}
