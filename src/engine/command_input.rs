//! Assembles the environment, variables and stdin of a command hook.

use std::borrow::Cow;
use std::sync::Arc;

use crate::model::{FileSettings, Hook, HookContext, Variable, VariableKind, VariableSource, VariableSpec};
use crate::shell::Command;
use crate::system::environment::Environment;

pub struct CommandInput<'a> {
    /// The same for every call, so a warm process can be started with it.
    pub env: Arc<Environment>,
    pub variables: Vec<Variable<'a>>,
    pub unset_path_names: Vec<&'static str>,
    pub stdin: Vec<Cow<'a, str>>,
}

impl<'a> CommandInput<'a> {
    pub(super) fn new(
        hook: &Hook,
        command: &Command,
        context: &HookContext<'a>,
        settings: Option<&FileSettings>,
    ) -> Self {
        let mut env = context.call.env.clone();
        for (name, value) in settings.iter().flat_map(|settings| &settings.env) {
            env.set_variable(name, value);
        }
        hook.protocol.prepare_environment(context, &mut env);
        for (name, value) in &hook.definition.env {
            env.set_variable(name, value);
        }

        let readable_specs = hook.list_variable_specs().filter(|spec| command.may_read_variable(spec.name));
        let mut variables = Vec::new();
        let mut unset_path_names = Vec::new();
        for spec in readable_specs {
            match evaluate_variable(spec, context) {
                Some(variable) => variables.push(variable),
                None if matches!(spec.source, VariableSource::Call(VariableKind::Text, _)) => {}
                None => unset_path_names.push(spec.name),
            }
        }

        let mut stdin = Vec::new();
        if !command.is_single_builtin() {
            stdin = hook.protocol.build_stdin(context);
            stdin.push("\n".into());
        }
        CommandInput { env, variables, unset_path_names, stdin }
    }
}

fn evaluate_variable<'a>(spec: &VariableSpec, context: &HookContext<'a>) -> Option<Variable<'a>> {
    let (kind, value) = match spec.source {
        VariableSource::ConfigDirectory(get_directory) => {
            (VariableKind::Directory, get_directory(context.definition, &context.settings.paths)?.to_string_lossy())
        }
        VariableSource::Call(VariableKind::File, get_value) => {
            (VariableKind::File, resolve_file_path(get_value(context)?, context))
        }
        VariableSource::Call(kind, get_value) => (kind, get_value(context)?),
    };
    Some(Variable { name: spec.name.into(), value, kind })
}

/// `path` is relative to the call's `cwd`, so a hook that runs in another directory gets the absolute path.
fn resolve_file_path<'a>(path: Cow<'a, str>, context: &HookContext) -> Cow<'a, str> {
    if path.is_empty() || context.get_working_directory() == &*context.call.cwd {
        return path;
    }
    context.call.cwd.join(&*path).to_string_lossy().into_owned().into()
}
