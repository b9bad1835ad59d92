//! The command line of `uv run`, and the errors of uv itself. Those exit with 2, like a deny.

use std::path::Path;

use super::launch::Launch;
use crate::model::RawOutput;
use crate::shell::{Arguments, Invocation, Language, OptionSyntax, OutputTarget, Value, get_program_name};

/// Contains the `sitecustomize` module that exits Python before its script runs.
pub(super) const PROBE_DIRECTORY_NAME: &str = "launcher-probe";

const OPTIONS: OptionSyntax = OptionSyntax::new(
    "-C -P -f -i -p -w --allow-insecure-host --cache-dir --color --config-file --config-setting --default-index \
     --directory --env-file --exclude-newer --extra --extra-index-url --find-links --group --index --index-strategy \
     --index-url --link-mode --no-extra --no-group --only-group --package --prerelease --project --python \
     --refresh-package --reinstall-package --resolution --upgrade-package --with --with-editable --with-requirements",
);

pub(super) struct UvRun<'a> {
    launch: &'a Launch,
    /// The options before and after `run`.
    pub options: Arguments<'static>,
    /// The index in `launch.argv` of the command or script that uv runs.
    target_index: usize,
}

impl<'a> UvRun<'a> {
    pub fn parse(launch: &'a Launch) -> Option<Self> {
        if get_program_name(&launch.argv[0]) != "uv" {
            return None;
        }
        let words: Vec<Value> = launch.argv[1..].iter().map(Value::new).collect();
        let Arguments { mut options, operands } = OPTIONS.parse_arguments(&words);
        let (_, words) = operands.split_first().filter(|(subcommand, _)| subcommand.text == "run")?;
        let arguments = OPTIONS.parse_arguments(words);
        options.extend(arguments.options);
        let target_index = launch.argv.len() - arguments.operands.len();
        let options = Arguments { options, operands: &[] };
        (target_index < launch.argv.len()).then_some(UvRun { launch, options, target_index })
    }

    /// Returns `None` unless uv runs Python in a way that the probe can intercept.
    pub fn get_invocation(&self) -> Option<Invocation<'a>> {
        let words = &self.launch.argv[self.target_index..];
        let (target, args) = words.split_first()?;
        let has_script_extension = Path::new(target).extension().is_some_and(|extension| extension == "py");
        if self.options.has_option("-m --module") || target == "-" || target.contains("://") {
            return None;
        }
        if has_script_extension || self.options.has_option("-s --script") {
            return Some(Invocation { language: Language::Python, flags: &[], inline_flag: None, entry: target, args });
        }
        let invocation = Invocation::parse(words).filter(|_| !target.contains('/'))?;
        let ignores_python_path = invocation.flags.iter().any(|flag| flag.contains(['E', 'I', 'S']));
        (invocation.language == Language::Python && !ignores_python_path).then_some(invocation)
    }

    /// Returns a launch in which uv does all of its own work, and which runs none of the hook's code.
    pub fn create_probe(&self, bootstrap_directory: &Path) -> Launch {
        let mut probe = self.launch.clone();
        if let Some(invocation) = self.get_invocation() {
            probe.argv.truncate(probe.argv.len() - invocation.args.len());
            probe.env.set_variable("PYTHONPATH", &bootstrap_directory.join(PROBE_DIRECTORY_NAME).to_string_lossy());
            probe.env.set_variable("PYTHONDONTWRITEBYTECODE", "1");
        } else {
            probe.argv.splice(self.target_index.., ["true".into()]);
        }
        probe
    }

    /// Returns uv's error message if the hook never started. A hook could print the same text, so the message counts
    /// only if it names the hook's own program, or if `run_probe` gets it too. Where `stderr_target` discards it, the
    /// probe alone decides.
    pub fn find_own_error(
        &self,
        output: &RawOutput,
        stderr_target: OutputTarget,
        run_probe: impl FnOnce() -> Option<RawOutput>,
    ) -> Option<String> {
        let has_hook_output = !output.stdout.is_empty() && stderr_target != OutputTarget::Stdout;
        if output.exit_code != Some(2) || output.failure.is_some() || has_hook_output {
            return None;
        }
        let message = match stderr_target {
            OutputTarget::Stdout => Some(find_error_message(&output.stdout)?),
            OutputTarget::Stderr => Some(find_error_message(&output.stderr)?),
            OutputTarget::Null => None,
        };
        let spawn_error = format!("Failed to spawn: `{}`", self.launch.argv[self.target_index]);
        if message == Some(&spawn_error) {
            return Some(spawn_error);
        }
        let probe_output = run_probe().filter(|probe_output| probe_output.exit_code == Some(2))?;
        let probe_message = find_error_message(&probe_output.stderr)?;
        message.is_none_or(|message| message == probe_message).then(|| probe_message.to_owned())
    }
}

fn find_error_message(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.strip_prefix("error: "))
}
