//! `test` without a name: checks that the runner works on this machine.

use serde::Serialize;

use crate::cli::context::CliContext;
use crate::cli::error::{CommandResult, ExitCode};
use crate::cli::format::format_status_cell;
use crate::cli::payload::parse_call_request;
use crate::cli::table::{Cell, Table};
use crate::config::ConfigOrigin;
use crate::engine::{BlockingMode, HookResult};
use crate::model::{Decision, Event};
use crate::process::ConcurrencyClass;

struct SelfCheck {
    name: &'static str,
    command: &'static str,
    is_expected: fn(&HookResult) -> bool,
}

const CHECKS: [SelfCheck; 4] = [
    SelfCheck {
        name: "exit code 0 does not block",
        command: "exit 0",
        is_expected: |result| result.decision == Decision::None && result.notices.is_empty(),
    },
    SelfCheck {
        name: "exit code 2 denies",
        command: "exit 2",
        is_expected: |result| result.decision == Decision::Deny,
    },
    SelfCheck {
        name: "a hook failure is reported",
        command: "exit 1",
        is_expected: |result| result.allow && result.notices.len() == 1,
    },
    SelfCheck {
        name: "a Node hook receives the call",
        command: "node -p process.env.HOOK_TOOL_NAME",
        is_expected: |result| result.messages == ["self_check"],
    },
];

#[derive(Serialize)]
struct CheckResult {
    name: &'static str,
    #[serde(rename = "passed")]
    has_passed: bool,
}

pub fn run_self_check(context: &mut CliContext) -> CommandResult {
    let mut results = Vec::new();
    for check in CHECKS {
        let config = serde_json::json!({ "preToolUse": [check.command] });
        let runner = context.create_runner(ConfigOrigin::Inline(config.to_string()));
        let request = parse_call_request(Event::PreToolUse, r#"{"toolName":"self_check","input":{}}"#, &context.cwd)?;
        let mut run = runner.start_run(request, ConcurrencyClass::Sync);
        run.advance(BlockingMode::Blocking);
        results.push(CheckResult { name: check.name, has_passed: (check.is_expected)(&run.get_result()) });
    }
    context.write_report(&results, |terminal| {
        let mut table = Table::default();
        for result in &results {
            table.push_row(vec![
                format_status_cell(if result.has_passed { "ok" } else { "failed" }),
                Cell::new(result.name),
            ]);
        }
        table.write_to(terminal);
    });
    Ok(ExitCode::from_success(results.iter().all(|result| result.has_passed)))
}
