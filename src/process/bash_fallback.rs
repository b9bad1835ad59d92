//! Runs bash in place of `sh` for a hook that uses bash's syntax. `sh` is bash on macOS, and dash on Debian.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use lru::LruCache;
use parking_lot::Mutex;
use regex::Regex;

use super::inventory::{Dependencies, Inventory, Shell};
use super::job::Job;
use super::launch::Launch;
use crate::model::{Failure, RawOutput};
use crate::shell::{Language, find_bash_syntax, get_program_name, quote_word};
use crate::system::path::resolve_links;
use crate::system::resource_error::find_descriptor_error;

const MAX_CACHED_LAUNCHES: NonZeroUsize = NonZeroUsize::new(256).unwrap();
/// The subdirectory of lib/bootstrap with an `sh` that runs bash.
const SHIM_DIRECTORY_NAME: &str = "bash-as-sh";

/// Dash's messages have `: <line>: `, where those of bash have `: line <line>: `.
static DASH_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?m)^[^\s:][^:\n]*: [0-9]+: .*",
        r"(Syntax error|Bad substitution|Illegal option|unexpected operator",
        r"|(\[\[|source|declare|function|let|shopt): not found)",
    );
    Regex::new(pattern).expect("the pattern is valid")
});

/// Where a launch gives bash syntax to `sh`.
struct BashUse {
    /// One of the constructs, or `None` if there is none.
    construct: Option<&'static str>,
    is_in_launch_program: bool,
    /// In a nested `sh` that is found on the PATH.
    is_in_searched_shell: bool,
    /// Bash functions that replace the nested commands that name `sh` by its path, directly or in a shebang.
    function_definitions: String,
    dependencies: Dependencies,
}

/// The working directory, and the words of `Launch::argv` that are the same in each call.
type LaunchKey = (PathBuf, Vec<String>);

pub(super) struct BashFallback(Mutex<LruCache<LaunchKey, Arc<BashUse>>>);

impl Default for BashFallback {
    fn default() -> Self {
        BashFallback(Mutex::new(LruCache::sparse(MAX_CACHED_LAUNCHES)))
    }
}

impl BashFallback {
    /// Fails if the hook needs bash and only dash is available.
    pub fn select_shell(&self, job: &Job, mut launch: Launch) -> Result<Launch, Failure> {
        let language = Language::from_program(&launch.argv[0]);
        if cfg!(any(windows, target_os = "macos")) || matches!(language, Some(Language::Node | Language::Python)) {
            return Ok(launch);
        }
        let bash_use = self.get_bash_use(job, &launch);
        let Some(construct) = bash_use.construct else { return Ok(launch) };
        launch.bash_construct = Some(construct);
        let sh = if bash_use.is_in_launch_program {
            Some(job.cwd.join(&launch.program))
        } else if bash_use.is_in_searched_shell {
            launch.env.find_program("sh", job.cwd)
        } else {
            None
        };
        let Some(sh) = sh.map(|sh| resolve_links(&sh)) else { return Ok(launch) };
        if sh.ends_with("bash") {
            return Ok(launch);
        }
        let Some(bash) = launch.env.find_program("bash", job.cwd) else {
            // BusyBox's `sh` implements much of bash's syntax.
            let summary = format!("uses bash's `{construct}`, but sh is dash and bash is not on the PATH");
            return if sh.ends_with("dash") { Err(Failure::from_hook_error(summary)) } else { Ok(launch) };
        };
        if bash_use.is_in_searched_shell {
            let shim_directory = job.bootstrap_directory.join(SHIM_DIRECTORY_NAME);
            let search_path = format!("{}:{}", shim_directory.display(), launch.env.get_search_path());
            launch.env.set_variable("PATH", &search_path);
        }
        if bash_use.is_in_launch_program {
            launch.argv[0] = "bash".into();
            if let Some(text) = launch.argv.get_mut(2) {
                text.insert_str(0, &bash_use.function_definitions);
            }
            launch.program = bash;
        }
        Ok(launch)
    }

    fn get_bash_use(&self, job: &Job, launch: &Launch) -> Arc<BashUse> {
        // A varying word may select a shell's script. Any other would only fill the cache.
        let is_varying_script = launch.is_shell() && launch.varying_word_count + 1 == launch.argv.len();
        let fixed_word_count = launch.argv.len().saturating_sub(launch.varying_word_count).max(1);
        let word_count = if is_varying_script { launch.argv.len().min(2) } else { fixed_word_count };
        let key = (job.cwd.to_owned(), launch.argv[..word_count].to_vec());
        let cached_use = self.0.lock().get(&key).cloned();
        if let Some(bash_use) = cached_use.filter(|bash_use| bash_use.dependencies.are_unchanged(job)) {
            return bash_use;
        }
        let bash_use = Arc::new(BashUse::analyze(job, &key.1));
        // Without a descriptor, scripts could not be read.
        if find_descriptor_error().is_none() {
            self.0.lock().put(key, bash_use.clone());
        }
        bash_use
    }
}

impl BashUse {
    fn analyze(job: &Job, argv: &[String]) -> BashUse {
        let Inventory { sources, dependencies, .. } = Inventory::collect(job, argv, None);
        let mut bash_use = BashUse {
            construct: None,
            is_in_launch_program: false,
            is_in_searched_shell: false,
            function_definitions: String::new(),
            dependencies,
        };
        for source in sources.iter().filter(|source| get_program_name(&source.shell.program) == "sh") {
            let Some(construct) = find_bash_syntax(&source.text) else { continue };
            bash_use.construct.get_or_insert(construct);
            bash_use.is_in_launch_program |= source.shell.is_launch_program;
            bash_use.is_in_searched_shell |= !source.shell.is_launch_program && source.shell.program == "sh";
            let is_shell_text = matches!(argv, [program, flag, _] if get_program_name(program) == "sh" && flag == "-c");
            if is_shell_text && let Some(definition) = build_function_definition(&source.shell) {
                bash_use.function_definitions.push_str(&definition);
                bash_use.is_in_launch_program = true;
            }
        }
        bash_use
    }
}

/// Bash looks for a function even if the command is a path. Returns `None` unless the path is a valid function name.
fn build_function_definition(shell: &Shell) -> Option<String> {
    let name = &shell.command_word;
    let is_valid_name = name.chars().all(|character| character.is_alphanumeric() || "/._-@+".contains(character));
    if !is_valid_name || shell.is_launch_program || !shell.program.contains('/') {
        return None;
    }
    let arguments: Vec<String> = shell.implicit_arguments.iter().map(|word| quote_word(word)).collect();
    Some(format!("{name}() {{ bash {} \"$@\"; }}; ", arguments.join(" ")))
}

/// Not every nested shell can be replaced, for example not `env /bin/sh`. After a dash error, its exit code
/// is not a decision.
pub(super) fn find_dash_failure(launch: &Launch, output: &RawOutput) -> Option<Failure> {
    let construct = launch.bash_construct?;
    if output.failure.is_some() || output.stderr.is_empty() || !DASH_ERROR.is_match(&output.stderr) {
        return None;
    }
    let summary = format!("a script that uses bash's `{construct}` ran under dash; start it with bash");
    Some(Failure::from_runner_error(summary))
}
