//! Evaluates a simple list such as `cd x && node g.js || exit 2` without a shell, so that its one program can start warm.
//!
//! The evaluation has no effects. It runs twice before the program starts, once for each outcome of the program. If
//! either pass meets anything that it cannot reproduce exactly, the shell runs the whole command.

use std::path::PathBuf;
use std::sync::Arc;

use super::job::Job;
use super::list_builtins::{BuiltinContext, format_echo_output};
use crate::model::{FailureKind, RawOutput};
use crate::shell::{Condition, ListCommand, ListItem, OutputTarget, Redirections, Word};
use crate::system::environment::Environment;

pub(super) struct ListPlan<'a> {
    program: ProgramCall<'a>,
    on_success: Epilogue,
    on_failure: Epilogue,
}

#[derive(PartialEq)]
struct ProgramCall<'a> {
    words: &'a [Word],
    cwd: PathBuf,
    env: Arc<Environment>,
    redirections: Redirections,
}

/// What the list does after its program.
#[derive(Default)]
struct Epilogue {
    stdout: String,
    stderr: String,
    /// `None` if the list exits with the program's status.
    exit_code: Option<i32>,
}

impl<'a> ListPlan<'a> {
    /// Returns `None` unless the command is a simple list that runs exactly one program.
    pub fn new(job: &Job<'a>) -> Option<Self> {
        let list = job.command.get_simple_list().filter(|_| cfg!(unix))?;
        if let [ListItem { command: ListCommand::Simple(words), redirections, .. }] = list
            && *redirections == Redirections::default()
            && words[0].get_unquoted_text() != "exec"
        {
            return None;
        }
        let (program, on_success) = Evaluator::evaluate(job, list, true)?;
        let (same_program, on_failure) = Evaluator::evaluate(job, list, false)?;
        // A file that the list tests may have changed between the passes.
        (program == same_program).then_some(ListPlan { program, on_success, on_failure })
    }

    pub fn get_program_words(&self) -> &'a [Word] {
        self.program.words
    }

    /// Returns `job` in the directory, the environment and the redirections that the list sets up for its program.
    pub fn create_program_job<'b>(&'b self, job: &Job<'b>) -> Job<'b> {
        let ProgramCall { cwd, env, redirections, .. } = &self.program;
        Job { cwd, env: env.clone(), redirections: *redirections, ..job.clone() }
    }

    /// True if the list exits with the status of a program that has failed.
    pub fn propagates_failure(&self) -> bool {
        self.on_failure.exit_code.is_none()
    }

    /// Turns the program's output into that of the whole list.
    pub fn apply_epilogue(&self, output: &mut RawOutput) {
        // The runner ends a shell together with its program, as on a timeout.
        if output.exit_code.is_none() && output.signal.is_none() {
            return;
        }
        let epilogue = if output.exit_code == Some(0) { &self.on_success } else { &self.on_failure };
        output.stdout.push_str(&epilogue.stdout);
        output.stderr.push_str(&epilogue.stderr);
        if epilogue.exit_code.is_some() {
            output.exit_code = epilogue.exit_code;
            output.failure.take_if(|failure| failure.kind == FailureKind::HookError);
        }
    }
}

struct Evaluator<'a, 'b> {
    context: BuiltinContext<'b>,
    /// The outcome of the program in this pass.
    is_program_successful: bool,
    program: Option<ProgramCall<'a>>,
    /// Its `exit_code` is `$?`.
    epilogue: Epilogue,
    has_exited: bool,
}

impl<'a, 'b> Evaluator<'a, 'b> {
    fn evaluate(
        job: &'b Job,
        list: &'a [ListItem],
        is_program_successful: bool,
    ) -> Option<(ProgramCall<'a>, Epilogue)> {
        let mut evaluator = Evaluator {
            context: BuiltinContext::new(job),
            is_program_successful,
            program: None,
            epilogue: Epilogue { exit_code: Some(0), ..Epilogue::default() },
            has_exited: false,
        };
        evaluator.evaluate_list(list, Redirections::default())?;
        Some((evaluator.program?, evaluator.epilogue))
    }

    fn has_succeeded(&self) -> bool {
        self.epilogue.exit_code.map_or(self.is_program_successful, |code| code == 0)
    }

    fn evaluate_list(&mut self, list: &'a [ListItem], outer_redirections: Redirections) -> Option<()> {
        for item in list {
            let is_due = match item.condition {
                Condition::Always => true,
                Condition::OnSuccess => self.has_succeeded(),
                Condition::OnFailure => !self.has_succeeded(),
            };
            if !is_due || self.has_exited {
                continue;
            }
            let redirections = outer_redirections.apply_inner(item.redirections);
            match &item.command {
                ListCommand::Simple(words) => self.evaluate_words(words, redirections)?,
                ListCommand::Group(body) => self.evaluate_list(body, redirections)?,
                ListCommand::If(bodies) => self.evaluate_if(bodies, redirections)?,
                ListCommand::Subshell(body) => {
                    let outer_context = self.context.clone();
                    self.evaluate_list(body, redirections)?;
                    self.context = outer_context;
                    self.has_exited = false;
                }
            }
        }
        Some(())
    }

    fn evaluate_if(&mut self, bodies: &'a [Vec<ListItem>], redirections: Redirections) -> Option<()> {
        for clause in bodies.chunks(2) {
            self.evaluate_list(&clause[0], redirections)?;
            let Some(branch) = clause.get(1).filter(|_| !self.has_exited) else { return Some(()) };
            if self.has_succeeded() {
                return self.evaluate_list(branch, redirections);
            }
        }
        self.epilogue.exit_code = Some(0);
        Some(())
    }

    fn evaluate_words(&mut self, words: &'a [Word], redirections: Redirections) -> Option<()> {
        let (name, operands) = words.split_first()?;
        let has_run_program = self.program.is_some();
        self.epilogue.exit_code = match (name.get_unquoted_text(), operands) {
            ("true" | ":", []) => Some(0),
            ("false", []) => Some(1),
            ("exit", _) => {
                self.has_exited = true;
                match operands {
                    [] => return Some(()),
                    [operand] if operand.is_last_exit_status() => return Some(()),
                    [operand] => Some(operand.to_literal()?.parse::<u8>().ok()?.into()),
                    _ => return None,
                }
            }
            ("echo", _) if has_run_program => {
                let text = format_echo_output(&self.context.expand_words(operands)?)?;
                match redirections.stdout {
                    OutputTarget::Stdout => self.epilogue.stdout.push_str(&text),
                    OutputTarget::Stderr => self.epilogue.stderr.push_str(&text),
                    OutputTarget::Null => {}
                }
                Some(0)
            }
            // The program may change the files that a later builtin would test.
            _ if has_run_program => return None,
            (name @ ("cd" | "export" | "test" | "[" | "command"), _) => {
                Some(i32::from(!self.context.run_builtin(name, operands, redirections)?))
            }
            (name, _) => {
                self.has_exited = name == "exec";
                let BuiltinContext { cwd, env, .. } = self.context.clone();
                let words = if self.has_exited { operands } else { words };
                // After `exec`, a word with `=` is a program.
                if self.has_exited && words.first()?.is_assignment() {
                    return None;
                }
                self.program = Some(ProgramCall { words, cwd, env, redirections });
                None
            }
        };
        Some(())
    }
}
