//! Splits a launch into the part that can start ahead of the call, and the job request that is sent at the call.

use super::inspector::LaunchInspector;
use super::key::PoolKey;
use super::launcher::Launcher;
use super::shell::ShellBootstrap;
use super::{node, python, shell};
use crate::model::Variable;
use crate::process::cold_reason::ColdReason;
use crate::process::inventory::Inventory;
use crate::process::job::Job;
use crate::process::launch::Launch;
use crate::process::unix::OutputSinks;
use crate::process::uv::UvRun;
use crate::shell::{Invocation, Language, get_program_name};
use crate::system::environment::Environment;
use crate::system::fingerprint::FileFingerprint;

const PRELOAD_VARIABLES: &[&str] = &["LD_PRELOAD", "DYLD_INSERT_LIBRARIES"];
/// The script's path is written to a pipe before the process starts.
const MAX_SCRIPT_PATH_BYTES: usize = 4096;

pub struct WarmLaunchPlan<'a> {
    pub key: PoolKey,
    /// Set if a process that was started earlier may not behave as a cold start would now.
    pub cold_reason: Option<ColdReason>,
    /// The job cannot start cold, so the bootstrap script must run it even if it would behave differently.
    pub requires_bootstrap: bool,
    invocation: Invocation<'a>,
    shell_bootstrap: Option<ShellBootstrap>,
}

impl<'a> WarmLaunchPlan<'a> {
    /// Returns an error if no bootstrap script supports the launch.
    pub fn new(
        job: &Job,
        launch: &'a Launch,
        sinks: OutputSinks,
        requires_bootstrap: bool,
        inspector: &LaunchInspector,
    ) -> Result<Self, ColdReason> {
        // A process for an immediate job must start through its launcher, which uv cannot do.
        let uv_run = UvRun::parse(launch).filter(|_| !requires_bootstrap);
        let invocation = uv_run.as_ref().map_or_else(|| Invocation::parse(&launch.argv), UvRun::get_invocation);
        let create_error = || explain_unsupported_launch(launch, uv_run.is_some());
        let invocation = invocation.ok_or_else(create_error)?;
        let program = job.cwd.join(&launch.program);
        let inherited_state = inspector.read_inherited_state(&program, job.cwd).ok_or_else(create_error)?;
        let binary_name = inspector.get_binary_name(&program, inherited_state.program_fingerprint);
        let is_interpreter = Language::from_program(&binary_name) == Some(invocation.language);
        let launcher = match &uv_run {
            Some(uv_run) => Some(Launcher::from_uv_run(uv_run, &invocation, job, launch)?),
            None if is_interpreter => None,
            None => Launcher::from_shim(&invocation, job, launch),
        };
        let is_wrapper = !is_interpreter && launcher.is_none();
        let key = PoolKey {
            language: invocation.language,
            startup_text: None,
            program: launch.program.clone(),
            argv: vec![launch.argv[0].clone()],
            cwd: job.cwd.to_owned(),
            sinks,
            inherited_state,
            env: launch.env.clone(),
            launcher,
        };

        let mut plan = WarmLaunchPlan { key, cold_reason: None, requires_bootstrap, invocation, shell_bootstrap: None };
        plan.configure_bootstrap(job, launch, &binary_name)?;
        plan.cold_reason = if is_wrapper {
            Some(ColdReason::Wrapper(launch.program.display().to_string()))
        } else if launch.varying_word_count > plan.invocation.args.len() {
            Some(ColdReason::VaryingCommand)
        } else {
            plan.find_startup_setting(&launch.env).or_else(|| plan.find_stack_access(inspector))
        };
        Ok(plan)
    }

    fn configure_bootstrap(&mut self, job: &Job, launch: &Launch, binary_name: &str) -> Result<(), ColdReason> {
        let WarmLaunchPlan { key, invocation, .. } = self;
        match invocation.language {
            Language::Node => node::configure_bootstrap(key, invocation, job.bootstrap_directory),
            Language::Python => python::configure_bootstrap(key, invocation, job.bootstrap_directory),
            Language::Shell => {
                let read_sourced_text = || Inventory::collect(job, &launch.argv, None).into_own_shell_text();
                let bootstrap = shell::configure_bootstrap(
                    key,
                    invocation,
                    binary_name,
                    self.requires_bootstrap,
                    &read_sourced_text,
                );
                self.shell_bootstrap = Some(bootstrap?);
                return Ok(());
            }
        }
        let script = invocation.get_script().filter(|script| script.len() < MAX_SCRIPT_PATH_BYTES);
        key.startup_text = Some(script.map_or_else(|| "inline\0".into(), |script| format!("script\0{script}")));
        if let Some(script) = script {
            key.inherited_state.script_fingerprint = FileFingerprint::read(&job.cwd.join(script));
        }
        Ok(())
    }

    fn find_startup_setting(&self, env: &Environment) -> Option<ColdReason> {
        let preload = PRELOAD_VARIABLES.iter().copied().find(|name| env.get_first(&[name]).is_some());
        let setting = preload.or_else(|| match self.key.language {
            Language::Node => node::find_startup_setting(&self.invocation, env),
            Language::Python => python::find_startup_setting(&self.invocation, env, &self.key.cwd),
            Language::Shell => None,
        });
        setting.map(|name| ColdReason::StartupSetting(name.to_owned()))
    }

    fn find_stack_access(&self, inspector: &LaunchInspector) -> Option<ColdReason> {
        let PoolKey { language: Language::Python, cwd, inherited_state, .. } = &self.key else { return None };
        let text = match self.invocation.get_script() {
            Some(script) => inspector.find_stack_access(&cwd.join(script), inherited_state.script_fingerprint),
            None => python::find_stack_access(self.invocation.entry),
        };
        text.map(ColdReason::StackAccess)
    }

    /// A shell reports its exit code on a descriptor that it keeps open, which only a single builtin cannot observe.
    pub(super) fn reports_exit_code(&self, job: &Job) -> bool {
        self.key.language != Language::Shell
            || (job.command.is_single_builtin() && !job.command.get_text().contains(['<', '>', '/']))
    }

    /// `status_pipe_path` is where the process can reopen its status pipe.
    pub(super) fn encode_job_request(&self, job: &Job, status_pipe_path: &str) -> String {
        let variables: Vec<&Variable> =
            job.variables.iter().filter(|variable| job.command.may_read_variable(&variable.name)).collect();
        if let Some(bootstrap) = &self.shell_bootstrap {
            return bootstrap.encode_job_request(&self.invocation, &variables, self.reports_exit_code(job));
        }
        // No field can contain a NUL, so none needs escaping. The counts reveal a truncated request.
        let Invocation { inline_flag, entry, args, .. } = self.invocation;
        let argument_count = args.len().to_string();
        let variable_count = variables.len().to_string();

        let mut fields = vec![&*argument_count, &variable_count, status_pipe_path, inline_flag.unwrap_or(""), entry];
        fields.extend(args.iter().map(String::as_str));
        for variable in variables {
            fields.extend([&*variable.name, &*variable.value]);
        }
        fields.push("");
        fields.join("\0")
    }
}

fn explain_unsupported_launch(launch: &Launch, is_uv_run: bool) -> ColdReason {
    let name = get_program_name(&launch.argv[0]).to_owned();
    if is_uv_run || Language::from_program(&name).is_some() {
        ColdReason::UnsupportedArguments(name)
    } else {
        ColdReason::UnsupportedProgram(name)
    }
}
