//! The command-line syntax. Doc comments in this file are the `--help` text.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, Parser, Subcommand};

use crate::dialect::DIALECTS;

pub const DEFAULT_LOG_ROW_COUNT: usize = 20;

/// Runs and inspects the hooks of an AI agent.
#[derive(Parser)]
#[command(
    name = "hook-runner",
    version,
    after_help = "\
Exit codes: 0 success, 1 a blocking decision or a failed check, 2 a usage error or an invalid config.
To get started, run `hook-runner init`."
)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: CliCommand,
    #[command(flatten)]
    pub options: GlobalOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct GlobalOptions {
    /// The project directory [default: the current directory]
    #[arg(long, global = true, value_name = "DIRECTORY")]
    pub cwd: Option<PathBuf>,
    /// Read only this file, as trusted, instead of the user and project configs
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub dialects: OptInDialects,
    /// Also read this plugin; may be repeated
    #[arg(long = "plugin", global = true, value_name = "DIRECTORY")]
    pub plugins: Vec<PathBuf>,
    /// Print JSON
    #[arg(long = "json", global = true)]
    pub prints_json: bool,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Write a starter config and a working guard
    Init,
    /// Show the hooks by event, in execution order
    List,
    /// Show each config path that is searched, and whether the file exists
    Paths,
    /// Validate the configs without running any hook
    Check,
    /// Run one hook and show its input and output; with no name, run a self-check
    Test(TestArguments),
    /// Run the hooks that precede a tool call (from HOOK_PRE, if that is set)
    #[expect(clippy::doc_markdown, reason = "backticks would appear in the help text")]
    Pre(PreArguments),
    /// Run the hooks that follow a tool call (from HOOK_POST, if that is set)
    #[expect(clippy::doc_markdown, reason = "backticks would appear in the help text")]
    Post(PostArguments),
    /// Fire any event, with its payload as JSON on stdin
    Run(RunArguments),
    /// Show this project's recent hook runs
    Log(LogArguments),
    /// Review this project's hooks and allow them to run
    Trust(TrustArguments),
    /// Stop this project's hooks from running
    Untrust,
}

#[derive(Args)]
pub struct TestArguments {
    /// The hook's name, or a substring of it
    pub name: Option<String>,
    /// The tool's name [default: one that the hook matches]
    #[arg(long)]
    pub tool: Option<String>,
    /// The tool's input [default: a sample without side effects]
    #[arg(long)]
    pub input: Option<String>,
    /// The tool's output, for a hook that follows the tool call
    #[arg(long, allow_hyphen_values = true)]
    pub output: Option<String>,
    /// The whole payload, as for `run`
    #[arg(long, value_name = "JSON")]
    pub payload: Option<String>,
}

#[derive(Args)]
pub struct PreArguments {
    /// The tool's name
    pub tool: String,
    /// The tool's input, usually JSON
    #[arg(default_value = "{}")]
    pub input: String,
    #[command(flatten)]
    pub options: EventOptions,
}

#[derive(Args)]
pub struct PostArguments {
    #[command(flatten)]
    pub call: PreArguments,
    /// The tool's output
    #[arg(default_value = "")]
    pub output: String,
    /// 1 or true if the tool failed
    #[arg(default_value = "0", value_parser = BoolishValueParser::new(), action = ArgAction::Set)]
    pub is_error: bool,
}

#[derive(Args)]
pub struct RunArguments {
    #[arg(help = "The event, such as UserPromptSubmit")]
    pub event: String,
    #[command(flatten)]
    pub options: EventOptions,
}

#[derive(Args)]
pub struct EventOptions {
    /// Show why each hook ran or was skipped
    #[arg(long = "explain")]
    pub explains_selection: bool,
}

#[derive(Args)]
pub struct LogArguments {
    /// Rank hooks by total duration
    #[arg(long = "slow")]
    pub ranks_by_duration: bool,
    /// The maximum number of rows
    #[arg(short = 'n', long, default_value_t = DEFAULT_LOG_ROW_COUNT)]
    pub limit: usize,
}

#[derive(Args)]
pub struct TrustArguments {
    /// Skip the confirmation prompt
    #[arg(short = 'y', long = "yes")]
    pub skips_prompt: bool,
}

/// The opt-in dialects whose flag was passed. Each flag is named after its dialect's id.
pub struct OptInDialects {
    pub ids: Vec<&'static str>,
}

pub struct DialectFlag {
    pub id: &'static str,
    pub product_name: &'static str,
}

pub fn list_dialect_flags() -> impl Iterator<Item = DialectFlag> {
    DIALECTS
        .iter()
        .filter_map(|dialect| Some(DialectFlag { id: dialect.get_id(), product_name: dialect.get_opt_in_name()? }))
}

impl Args for OptInDialects {
    fn augment_args(mut command: clap::Command) -> clap::Command {
        for DialectFlag { id, product_name } in list_dialect_flags() {
            let help = format!("Also read {product_name}'s settings files");
            command = command.arg(Arg::new(id).long(id).global(true).action(ArgAction::SetTrue).help(help));
        }
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        OptInDialects::augment_args(command)
    }
}

impl FromArgMatches for OptInDialects {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let ids = list_dialect_flags().map(|flag| flag.id).filter(|id| matches.get_flag(id));
        Ok(OptInDialects { ids: ids.collect() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = OptInDialects::from_arg_matches(matches)?;
        Ok(())
    }
}
