//! How warm `dash` and `bash` processes start.
//!
//! Each method keeps `$0`, line numbers and error messages equal to those of a cold start, unlike `eval` and `.`.

use std::fmt::Write;
use std::path::Path;

use rustix::process::{getegid, geteuid, getgid, getuid};

use super::key::PoolKey;
use crate::model::Variable;
use crate::process::cold_reason::ColdReason;
use crate::process::unix::is_variable_too_large;
use crate::shell::{Invocation, quote_word};

/// The job request sets `__hook` last, so a truncated or missing request runs nothing.
macro_rules! build_bootstrap {
    ($before_start:literal, $after_start:literal) => {
        concat!(
            r#"printf R >&4; __hook=; . /dev/fd/3; [ "$__hook" ] || exit; "#,
            $before_start,
            "unset __hook; printf S >&4; exec 3<&- 4>&-",
            $after_start
        )
    };
}

const MAX_SCRIPT_BYTES: u64 = 256 * 1024;
const BASH_STARTUP_VARIABLES: &[&str] = &[
    "BASH_ENV",
    "POSIXLY_CORRECT",
    "POSIX_PEDANTIC",
    "SHELLOPTS",
    "BASHOPTS",
    "BASH_FUNC_printf%%",
    "BASH_FUNC_export%%",
];

pub(super) enum ShellBootstrap {
    /// The job request defines the hook's source as a function, in which dash reports errors as at the top level.
    Dash { source: String },
    /// Bash reads the hook's source itself, after the bootstrap text.
    Bash,
}

/// With `is_required`, differences that few scripts observe are accepted.
pub(super) fn configure_bootstrap(
    key: &mut PoolKey,
    invocation: &Invocation,
    binary_name: &str,
    is_required: bool,
    read_sourced_text: &dyn Fn() -> Option<String>,
) -> Result<ShellBootstrap, ColdReason> {
    // The bash of macOS cannot source a pipe.
    if !cfg!(target_os = "linux") {
        return Err(ColdReason::UnsupportedPlatform);
    }
    key.argv.extend_from_slice(invocation.flags);
    match binary_name {
        "dash" => configure_dash_bootstrap(key, invocation, is_required, read_sourced_text).ok_or(
            ColdReason::ShellText("`local`, `alias`, `trap` with arguments, or a file that cannot be read ahead"),
        ),
        "bash" => configure_bash_bootstrap(key, invocation, is_required)
            .ok_or(ColdReason::ShellText("`$_`, a startup file, or a file that cannot be read ahead")),
        _ => Err(ColdReason::UnsupportedProgram(binary_name.to_owned())),
    }
}

fn read_source(cwd: &Path, invocation: &Invocation) -> Option<String> {
    if invocation.inline_flag.is_some() {
        return Some(invocation.entry.to_owned());
    }
    let script = cwd.join(invocation.entry);
    let metadata = script.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MAX_SCRIPT_BYTES {
        return None;
    }
    std::fs::read_to_string(script).ok()
}

fn configure_dash_bootstrap(
    key: &mut PoolKey,
    invocation: &Invocation,
    is_required: bool,
    read_sourced_text: &dyn Fn() -> Option<String>,
) -> Option<ShellBootstrap> {
    let source = read_source(&key.cwd, invocation)?;
    if source.contains('\0') || source.ends_with('\\') || (!is_required && behaves_differently_in_function(&source)) {
        return None;
    }
    let may_source_file = source
        .split(|character: char| character.is_whitespace() || ";&|({`".contains(character))
        .any(|word| word == ".");
    if may_source_file && !is_required && read_sourced_text().is_none_or(|text| behaves_differently_in_function(&text))
    {
        return None;
    }
    let bootstrap = build_bootstrap!(
        r#"[ "$__hook" = report ] && { printf S >&4; __hook "$@" && exec >&- 2>&- && printf '\0' >&4; exit; }; "#,
        r#"; __hook "$@""#
    );
    key.argv.extend(["-c".into(), bootstrap.into()]);
    // The next argument becomes `$0`.
    match invocation.inline_flag {
        Some(_) => key.argv.extend(invocation.args.first().cloned()),
        None => key.argv.push(invocation.entry.to_owned()),
    }
    Some(ShellBootstrap::Dash { source })
}

fn behaves_differently_in_function(source: &str) -> bool {
    // `local` is an error only at the top level, and an alias has no effect on text that is already parsed.
    let mut words = source.split(|character: char| !character.is_ascii_alphanumeric() && !"_/-.".contains(character));
    if words.any(|word| matches!(word, "local" | "alias")) {
        return true;
    }
    // An EXIT trap runs after the function has returned, so it would not see the function's positional parameters.
    let is_positional_parameter =
        |expansion: &str| expansion.starts_with(|character| "123456789@*#".contains(character));
    source.contains("trap") && source.split(['$', '{']).skip(1).any(is_positional_parameter)
}

fn configure_bash_bootstrap(key: &mut PoolKey, invocation: &Invocation, is_required: bool) -> Option<ShellBootstrap> {
    if BASH_STARTUP_VARIABLES.iter().any(|name| key.env.get(name).is_some()) {
        return None;
    }
    if reads_state_changed_by_bootstrap(&read_source(&key.cwd, invocation)?) && !is_required {
        return None;
    }
    let is_invoked_as_bash = key.argv[0].ends_with("bash");
    if invocation.inline_flag.is_some() {
        // Under sshd, `bash -c` reads ~/.bashrc first.
        if is_invoked_as_bash && key.env.get("SSH_CLIENT").is_some() {
            return None;
        }
        key.argv.extend(["-c".into(), format!("{}{}", build_bootstrap!("", "; "), invocation.entry)]);
        key.argv.extend(invocation.args.first().cloned());
    } else {
        // When invoked as `sh` or with setuid, bash ignores BASH_ENV and would run the script immediately.
        let is_setuid = getuid() != geteuid() || getgid() != getegid();
        if !is_invoked_as_bash || is_setuid || !Path::new("/dev/fd/").is_dir() {
            return None;
        }
        key.env.set_variable("BASH_ENV", "/dev/fd/5");
        key.startup_text = Some(build_bootstrap!("", " 5<&-; unset BASH_ENV\n").into());
        key.argv.push(invocation.entry.to_owned());
    }
    Some(ShellBootstrap::Bash)
}

/// True if `source` may read `$_`, `BASH_ARGC` or `BASH_ARGV`.
fn reads_state_changed_by_bootstrap(source: &str) -> bool {
    let continues_name =
        |text: &str| text.starts_with(|character: char| character.is_alphanumeric() || character == '_');
    source.split("$_").skip(1).any(|text| !continues_name(text))
        || source.contains("${_}")
        || source.contains("BASH_ARG")
}

impl ShellBootstrap {
    /// Returns the shell text that the bootstrap sources.
    pub fn encode_job_request(
        &self,
        invocation: &Invocation,
        variables: &[&Variable],
        reports_exit_code: bool,
    ) -> String {
        let mut request = match self {
            // With two different kinds of bracket, an unbalanced one in `source` is a syntax error before anything runs.
            ShellBootstrap::Dash { source } => {
                format!("{{ __hook() case _ in _) unset -f __hook; {source}\n;; esac; }}\n")
            }
            ShellBootstrap::Bash if invocation.inline_flag.is_some() => {
                format!("SECONDS=0\nBASH_EXECUTION_STRING={}\n", quote_word(invocation.entry))
            }
            ShellBootstrap::Bash => "SECONDS=0\n".to_owned(),
        };
        for variable in variables {
            // With an exported value of this size, the shell could start no program.
            let prefix = if is_variable_too_large(variable) { "" } else { "export " };
            let _ = writeln!(request, "{prefix}{}={}", variable.name, quote_word(&variable.value));
        }
        // After `-c` text, the first argument is `$0`, which is already in the key's `argv`.
        let args = invocation.args.iter().skip(usize::from(invocation.inline_flag.is_some()));
        let quoted_args: Vec<String> = args.map(|argument| quote_word(argument)).collect();
        let mode = if reports_exit_code { "report" } else { "run" };
        let _ = writeln!(request, "set -- {}\n__hook={mode}", quoted_args.join(" "));
        request
    }
}
