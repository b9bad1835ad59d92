//! `check`: reports the diagnostics of each config, lint findings for its hooks, and the hooks that start cold.

use std::collections::HashSet;
use std::path::Path;

use indexmap::IndexMap;

use crate::cli::context::CliContext;
use crate::cli::error::ExitCode;
use crate::cli::format::NO_HOOKS_MESSAGE;
use crate::cli::lint::{LintContext, lint_hook};
use crate::cli::payload::create_empty_request;
use crate::cli::terminal::{Style, Terminal};
use crate::config::{HookState, ResolvedHook};
use crate::dialect::ParsedConfig;
use crate::engine::Runner;
use crate::model::{Event, Settings};
use crate::process::{ColdReason, ConcurrencyClass};
use crate::syntax::Diagnostic;
use crate::system::environment::Environment;
use crate::text::format::format_count;

#[derive(Default)]
struct CheckReport {
    diagnostics: Vec<Diagnostic>,
    entry_count: usize,
    /// By hook name. A cold start is slower but correct, so it is no diagnostic.
    cold_reasons: IndexMap<String, ColdReason>,
}

pub fn check_configs(context: &mut CliContext) -> ExitCode {
    let runner = context.load_runner();
    let mut report = CheckReport::default();
    report.add_cold_reasons(&runner, &context.cwd);
    runner.read_configs(|configs| {
        for file in &configs.files {
            report.add_config(&file.latest_config, &runner.services.settings, &context.env);
        }
    });
    context.write_report(&report.diagnostics, |terminal| report.write_to(terminal));
    ExitCode::from_success(report.count_errors() == 0)
}

impl CheckReport {
    fn add_config(&mut self, config: &ParsedConfig, settings: &Settings, env: &Environment) {
        let document = &config.diagnostics.document;
        let mut diagnostics = config.diagnostics.items.clone();
        // One entry may define several hooks, and one matcher may apply to several entries.
        let mut entry_spans = HashSet::new();
        let mut reported_problems = HashSet::new();
        for hook in config.hooks.iter().filter(|hook| hook.definition.is_enabled && !hook.definition.is_placeholder()) {
            entry_spans.insert(&hook.definition.origin.action_span);
            for finding in lint_hook(&LintContext { hook, document, file_settings: &config.settings, settings, env }) {
                if reported_problems.insert((finding.span.clone(), finding.problem.clone())) {
                    diagnostics.push(document.render_finding(&finding));
                }
            }
        }
        diagnostics.sort_by_key(|diagnostic| (diagnostic.line, diagnostic.column));
        self.diagnostics.append(&mut diagnostics);
        self.entry_count += entry_spans.len();
    }

    fn add_cold_reasons(&mut self, runner: &Runner, cwd: &Path) {
        // This run is never advanced. It supplies the directory and the environment of a call.
        let run = runner.start_run(create_empty_request(Event::PreToolUse, cwd), ConcurrencyClass::Sync);
        for ResolvedHook { hook, state, .. } in &runner.get_hook_set().resolved.hooks {
            if matches!(state, HookState::Active | HookState::Untrusted)
                && let Some(reason) = run.find_cold_reason(hook)
            {
                self.cold_reasons.insert(hook.definition.name.clone(), reason);
            }
        }
    }

    fn count_errors(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
    }

    fn write_to(&self, terminal: &mut Terminal) {
        for diagnostic in &self.diagnostics {
            let (title, excerpt) = diagnostic.text.split_once('\n').unwrap_or((&diagnostic.text, ""));
            terminal.write_styled_line(title, if diagnostic.is_error() { Style::Error } else { Style::Warning });
            terminal.write_line(format!("{excerpt}\n"));
        }
        for (name, reason) in &self.cold_reasons {
            terminal.write_line(format!("note: {name} starts cold: {reason}"));
        }
        if self.entry_count == 0 && self.diagnostics.is_empty() {
            terminal.write_line(NO_HOOKS_MESSAGE);
        }
        let hooks = format_count(self.entry_count, "hook");
        let errors = format_count(self.count_errors(), "error");
        let warnings = format_count(self.diagnostics.len() - self.count_errors(), "warning");
        terminal.write_line(format!("Checked {hooks}: {errors}, {warnings}."));
    }
}
