//! Parses the command line and runs the command.

use clap::Parser;

use super::arguments::{CliCommand, CommandLine};
use super::commands::{check, init, list, log, paths, run, self_check, test, trust};
use super::context::CliContext;
use super::error::{CliError, CommandResult, ExitCode};
use super::terminal::escape_control_characters;
use crate::engine::HostContext;
use crate::system::environment::Environment;

pub struct CliOutput {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
}

/// `args` excludes the program name.
pub fn run_cli(args: Vec<String>, env: Environment, host: HostContext) -> CliOutput {
    let CommandLine { command, options } =
        match CommandLine::try_parse_from(std::iter::once("hook-runner".into()).chain(args)) {
            Ok(command_line) => command_line,
            Err(error) if error.use_stderr() => {
                return CliOutput {
                    stdout: String::new(),
                    stderr: error.to_string(),
                    exit_code: ExitCode::UsageError as u8,
                };
            }
            Err(help) => {
                return CliOutput {
                    stdout: help.to_string(),
                    stderr: String::new(),
                    exit_code: ExitCode::Success as u8,
                };
            }
        };
    let mut context = CliContext::new(options, env, host);
    let result = dispatch_command(&mut context, command);
    context.host.shut_down();
    let stdout = context.terminal.into_text();
    match result {
        Ok(exit_code) => CliOutput { stdout, stderr: String::new(), exit_code: exit_code as u8 },
        Err(error) => {
            let stderr = format!("error: {}\n", escape_control_characters(&error.to_string()));
            CliOutput { stdout, stderr, exit_code: ExitCode::UsageError as u8 }
        }
    }
}

fn dispatch_command(context: &mut CliContext, command: CliCommand) -> CommandResult {
    if !context.cwd.is_dir() {
        return Err(CliError::NotADirectory(context.cwd.clone()));
    }
    let options = &context.options;
    let discovery_flag = options.dialects.ids.first().copied().or(options.plugins.first().map(|_| "plugin"));
    if let Some(flag) = discovery_flag.filter(|_| options.config.is_some()) {
        return Err(CliError::FlagWithConfigFlag(flag));
    }
    match command {
        CliCommand::Init => init::write_starter_files(context),
        CliCommand::List => list::list_hooks(context),
        CliCommand::Paths => Ok(paths::list_config_paths(context)),
        CliCommand::Check => Ok(check::check_configs(context)),
        CliCommand::Test(arguments) => match arguments.name.clone() {
            Some(name) => test::test_hook(context, &name, arguments),
            None => self_check::run_self_check(context),
        },
        CliCommand::Pre(arguments) => run::run_pre_tool_hooks(context, arguments),
        CliCommand::Post(arguments) => run::run_post_tool_hooks(context, arguments),
        CliCommand::Run(arguments) => run::run_event_hooks(context, &arguments),
        CliCommand::Log(arguments) => Ok(log::show_run_log(context, &arguments)),
        CliCommand::Trust(arguments) => trust::trust_project(context, &arguments),
        CliCommand::Untrust => trust::untrust_project(context),
    }
}
