//! `pre`, `post` and `run`: fire an event as a host would.

use std::io::{IsTerminal, Read};

use serde::Serialize;

use crate::cli::arguments::{EventOptions, PostArguments, PreArguments, RunArguments};
use crate::cli::context::CliContext;
use crate::cli::error::{CliError, CommandResult, ExitCode};
use crate::cli::format::{NO_HOOKS_MESSAGE, format_duration, format_keyword, format_status_cell};
use crate::cli::payload::parse_call_request;
use crate::cli::result_view::write_result;
use crate::cli::table::{Cell, Table};
use crate::cli::terminal::{Style, Terminal};
use crate::config::ConfigOrigin;
use crate::engine::{BlockingMode, CallRequest, Explanation, HookResult, Runner};
use crate::limits::{MAX_PAYLOAD_BYTES, PayloadTooLarge};
use crate::model::{Event, Payload};
use crate::process::ConcurrencyClass;
use crate::system::completion::Completion;

#[derive(Serialize)]
struct RunReport<'a> {
    #[serde(flatten)]
    result: HookResult<'a>,
    #[serde(rename = "explain", skip_serializing_if = "Option::is_none")]
    explanations: Option<&'a [ExplanationRow]>,
}

#[derive(Serialize)]
struct ExplanationRow {
    name: String,
    status: String,
    #[serde(rename = "why")]
    reason: String,
}

pub fn run_pre_tool_hooks(context: &mut CliContext, arguments: PreArguments) -> CommandResult {
    let empty_request = parse_call_request(Event::PreToolUse, "", &context.cwd)?;
    let request = CallRequest { tool_name: arguments.tool, input: Payload::new(arguments.input), ..empty_request };
    let runner = load_runner_for_variable(context, "HOOK_PRE", request.event)?;
    Ok(run_call(context, &runner, request, &arguments.options))
}

pub fn run_post_tool_hooks(context: &mut CliContext, arguments: PostArguments) -> CommandResult {
    let PostArguments { call, output, is_error } = arguments;
    let empty_request = parse_call_request(Event::PostToolUse, "", &context.cwd)?;
    let request =
        CallRequest { tool_name: call.tool, input: Payload::new(call.input), output, is_error, ..empty_request };
    let runner = load_runner_for_variable(context, "HOOK_POST", request.event)?;
    Ok(run_call(context, &runner, request, &call.options))
}

pub fn run_event_hooks(context: &mut CliContext, arguments: &RunArguments) -> CommandResult {
    let event = Event::parse_or_suggest(&arguments.event)?;
    let request = parse_call_request(event, &read_stdin()?, &context.cwd)?;
    if event.has_tool() && request.tool_name.is_empty() {
        return Err(CliError::MissingToolName(event.get_name()));
    }
    let runner = context.load_valid_runner()?;
    Ok(run_call(context, &runner, request, &arguments.options))
}

fn read_stdin() -> Result<String, CliError> {
    let mut bytes = Vec::new();
    if !std::io::stdin().is_terminal() {
        std::io::stdin().take(MAX_PAYLOAD_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(CliError::Stdin)?;
    }
    if bytes.len() > MAX_PAYLOAD_BYTES {
        return Err(PayloadTooLarge.into());
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.into_owned())
}

/// If the variable is set and `--config` is not, its comma-separated commands replace the config files.
fn load_runner_for_variable(context: &CliContext, variable_name: &str, event: Event) -> Result<Runner, CliError> {
    match context.env.get_first(&[variable_name]) {
        Some(list) if context.options.config.is_none() => {
            let commands: Vec<&str> = list.split(',').map(str::trim).filter(|command| !command.is_empty()).collect();
            Ok(context
                .create_runner(ConfigOrigin::Inline(serde_json::json!({ event.get_name(): commands }).to_string())))
        }
        _ => context.load_valid_runner(),
    }
}

fn run_call(context: &mut CliContext, runner: &Runner, request: CallRequest, options: &EventOptions) -> ExitCode {
    let has_hooks = !runner.get_hook_set().resolved.hooks.is_empty();
    let mut run = runner.start_run(request, ConcurrencyClass::Sync);
    run.advance(BlockingMode::Blocking);
    Completion::wait_for_work(None, |completion| runner.request_flush(completion));
    run.collect_queued_notices();
    let explanations: Option<Vec<_>> =
        options.explains_selection.then(|| run.explain_hooks().iter().map(ExplanationRow::new).collect());

    // Unlike the addon's result, the report includes an input or output that no hook rewrote.
    let mut report = RunReport { result: run.get_result(), explanations: explanations.as_deref() };
    report.result.input = run.call.event.has_tool().then_some(&run.call.input.text);
    report.result.output = run.call.event.is_post_tool().then_some(&run.call.output.text);
    context.write_report(&report, |terminal| {
        if let Some(explanations) = &explanations {
            write_explanation_table(terminal, explanations);
        }
        if !has_hooks {
            terminal.write_styled_line(NO_HOOKS_MESSAGE, Style::Warning);
        }
        write_result(terminal, &run.get_result());
    });
    ExitCode::from_success(report.result.allow)
}

impl ExplanationRow {
    fn new(Explanation { hook, outcome }: &Explanation) -> Self {
        let name = hook.definition.name.clone();
        let record = match outcome {
            Ok(record) => record,
            Err(skip_reason) => {
                return ExplanationRow { name, status: "skipped".into(), reason: skip_reason.to_string() };
            }
        };
        let duration = format_duration(record.duration_ms);
        let reason = match (&record.cause, &hook.definition.matcher.source) {
            (Some(cause), _) => cause.clone(),
            (None, Some(matcher)) => format!("`{matcher}` matches; took {duration}"),
            (None, None) => format!("it has no matcher; took {duration}"),
        };
        ExplanationRow { name, status: format_keyword(&record.status), reason }
    }
}

fn write_explanation_table(terminal: &mut Terminal, rows: &[ExplanationRow]) {
    let mut table = Table::from_titles(&["HOOK", "STATUS", "WHY"]);
    for row in rows {
        table.push_row(vec![Cell::new(&row.name), format_status_cell(&row.status), Cell::new(&row.reason)]);
    }
    table.write_to(terminal);
    terminal.write_line(if rows.is_empty() { "(no hook is configured for this event)\n" } else { "" });
}
