//! `test <name>`: runs one hook and shows its input and output.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::cli::arguments::TestArguments;
use crate::cli::context::CliContext;
use crate::cli::error::{CliError, CommandResult, ExitCode};
use crate::cli::format::{format_duration, format_keyword};
use crate::cli::payload::parse_call_request;
use crate::cli::result_view::write_result;
use crate::cli::terminal::{Style, Terminal};
use crate::config::{HookState, ResolvedHook};
use crate::engine::{CallRequest, HookResult, HookStatus};
use crate::model::{Action, Event, Hook, Payload, StartMode, ToolMap};
use crate::process::ConcurrencyClass;
use crate::text::suggest::{find_closest_match, format_suggestion};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TestReport<'a> {
    name: &'a str,
    event: Event,
    #[serde(rename = "runs")]
    action_description: String,
    variables: IndexMap<String, String>,
    #[serde(rename = "sent")]
    input: String,
    stdout: String,
    stderr: String,
    exit_code: Option<i32>,
    duration_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    start_mode: Option<StartMode>,
    status: HookStatus,
    result: HookResult<'a>,
}

pub fn test_hook(context: &mut CliContext, name: &str, arguments: TestArguments) -> CommandResult {
    let runner = context.load_valid_runner()?;
    let hook = find_hook(&runner.get_hook_set().resolved.hooks, name)?;
    if matches!(hook.definition.action, Action::Batch(..)) {
        return Err(CliError::BatchedWebhook);
    }
    let request = create_sample_request(&hook, arguments, context, &runner.services.settings.tool_map)?;
    let mut run = runner.start_run(request, ConcurrencyClass::Sync);
    let input = run.describe_hook_input(&hook);
    let execution = run.execute_single_hook(&hook);
    let stdout = execution.raw_output.stdout.clone();
    let stderr = execution.raw_output.stderr.clone();
    run.finish_with_execution(&hook, execution);

    let result = run.get_result();
    let record = &result.hooks[0];
    let report = TestReport {
        name: &hook.definition.name,
        event: hook.definition.event,
        action_description: hook.definition.action.format_description(),
        variables: input.variables,
        input: input.body,
        stdout,
        stderr,
        exit_code: record.exit_code,
        duration_ms: record.duration_ms,
        start_mode: record.start_mode,
        status: record.status,
        result,
    };
    context.write_report(&report, |terminal| report.write_to(terminal));
    Ok(ExitCode::from_success(record.cause.is_none()))
}

/// An exact name takes precedence over a substring.
fn find_hook(hooks: &[ResolvedHook], name: &str) -> Result<Arc<Hook>, CliError> {
    let is_runnable = |candidate: &&ResolvedHook| {
        !matches!(candidate.hook.definition.action, Action::Placeholder(_) | Action::Noop | Action::AutoCommit)
    };
    let candidates: Vec<&ResolvedHook> = hooks.iter().filter(is_runnable).collect();
    let mut matches: Vec<&ResolvedHook> =
        candidates.iter().copied().filter(|candidate| get_name(candidate) == name).collect();
    if matches.is_empty() {
        matches.extend(candidates.iter().filter(|candidate| get_name(candidate).contains(name)));
    }
    let Some(first_match) = matches.first() else {
        let suggestion = find_closest_match(name, candidates.iter().map(|candidate| get_name(candidate)));
        let help = suggestion.map_or_else(|| "see `hook-runner list`".to_owned(), format_suggestion);
        return Err(CliError::UnknownHook { name: name.to_owned(), help });
    };
    if let Some(other_match) = matches.iter().find(|candidate| get_name(candidate) != get_name(first_match)) {
        return Err(CliError::AmbiguousHook {
            name: name.to_owned(),
            first_match: get_name(first_match).to_owned(),
            second_match: get_name(other_match).to_owned(),
        });
    }
    let best_match = matches.iter().find(|candidate| candidate.state == HookState::Active).unwrap_or(first_match);
    if best_match.state == HookState::Untrusted {
        return Err(CliError::UntrustedHook(name.to_owned()));
    }
    Ok(best_match.hook.clone())
}

fn get_name(resolved_hook: &ResolvedHook) -> &str {
    &resolved_hook.hook.definition.name
}

/// A flag takes precedence over `--payload`, which takes precedence over a sample value.
fn create_sample_request(
    hook: &Hook,
    arguments: TestArguments,
    context: &CliContext,
    tool_map: &ToolMap,
) -> Result<CallRequest, CliError> {
    let event = hook.definition.event;
    let sample_payload = match event {
        Event::UserPromptSubmit => r#"{"prompt":"Hello"}"#,
        Event::Stop | Event::ModelResponse => r#"{"response":"Done."}"#,
        _ => "{}",
    };
    let mut request = parse_call_request(event, arguments.payload.as_deref().unwrap_or(sample_payload), &context.cwd)?;
    if !event.has_tool() {
        return Ok(request);
    }
    request.tool_name = choose_value(arguments.tool, &request.tool_name, choose_sample_tool(hook, tool_map));
    let sample_input = if tool_map.is_shell_tool(&request.tool_name) {
        r#"{"command":"echo hello"}"#
    } else {
        r#"{"file_path":"example.txt","content":"hello"}"#
    };
    request.input = Payload::new(choose_value(arguments.input, &request.input.text, sample_input));
    if event.is_post_tool() {
        request.is_output_json &= arguments.output.is_none();
        request.output = choose_value(arguments.output, &request.output, "hello");
    }
    Ok(request)
}

fn choose_value(flag_value: Option<String>, payload_value: &str, sample_value: &str) -> String {
    flag_value.unwrap_or_else(|| if payload_value.is_empty() { sample_value } else { payload_value }.to_owned())
}

/// Prefers a name that the matcher lists literally.
fn choose_sample_tool<'a>(hook: &'a Hook, tool_map: &ToolMap) -> &'a str {
    const COMMON_TOOLS: [&str; 3] = ["bash", "write_file", "read_file"];
    let definition = &hook.definition;
    let literal_names =
        definition.matcher.list_alternatives().filter(|name| !name.is_empty() && !name.contains(['*', '?', '^', '(']));
    let mut names = literal_names.chain(COMMON_TOOLS);
    names.find(|name| hook.protocol.matches_target(definition, name, tool_map)).unwrap_or(COMMON_TOOLS[0])
}

impl TestReport<'_> {
    fn write_to(&self, terminal: &mut Terminal) {
        let variables: Vec<String> = self.variables.iter().map(|(name, value)| format!("{name}={value}")).collect();
        write_section(terminal, "Runs", &format!("{} on {}", self.action_description, self.event.get_name()));
        write_section(terminal, "Variables", &variables.join("\n"));
        write_section(terminal, "Input", &self.input);
        write_section(terminal, "Stdout", &self.stdout);
        write_section(terminal, "Stderr", &self.stderr);

        let mut details = vec![format_keyword(&self.status)];
        details.extend(self.exit_code.map(|code| format!("exit code {code}")));
        details.extend(self.start_mode.map(|mode| format!("{} start", format_keyword(&mode))));
        details.push(format!("took {}", format_duration(self.duration_ms)));
        terminal.write_styled_line(format!("Status: {}", details.join(", ")), Style::Bold);
        write_result(terminal, &self.result);
    }
}

fn write_section(terminal: &mut Terminal, title: &str, text: &str) {
    terminal.write_styled_line(title, Style::Bold);
    let text = if text.trim().is_empty() { "(empty)" } else { text.trim_end() };
    terminal.write_line(format!("  {}", text.replace('\n', "\n  ")));
}
