//! The dialect-independent part of a hook.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::action::Action;
use super::event::{DenyEffect, Event};
use super::matcher::Matcher;
use super::policy::Policy;
use crate::syntax::Span;

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnFailure {
    #[default]
    Warn,
    Deny,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Passed by the host to the constructor, `fromFile` or `register`.
    #[default]
    Host,
    /// From a policy file. No other config affects it.
    Managed,
    User,
    Project,
    Plugin,
    Builtin,
}

/// The directory in which a command runs.
#[derive(Clone, Default, Debug)]
pub enum WorkingDirectory {
    #[default]
    Call,
    /// A relative script path must name the same file in every call, so such a command ignores the call's `cwd`.
    ScriptBase,
    /// True means `ScriptBase`. The analysis reads scripts, so it waits for the hook's first run.
    Deferred(Arc<LazyLock<bool, Box<dyn FnOnce() -> bool + Send>>>),
}

impl WorkingDirectory {
    pub fn is_script_base(&self) -> bool {
        match self {
            WorkingDirectory::Call => false,
            WorkingDirectory::ScriptBase => true,
            WorkingDirectory::Deferred(is_script_base) => ***is_script_base,
        }
    }
}

/// Where a hook is defined.
#[derive(Clone, Default, Debug)]
pub struct Origin {
    pub scope: Scope,
    pub file: Option<Arc<Path>>,
    pub line: usize,
    pub plugin_root: Option<Arc<Path>>,
    /// The project that defines the hook, if that is a parent of `Paths::project`.
    pub parent_project: Option<Arc<Path>>,
    /// The directory that relative script paths resolve against, if that is not the hook's project.
    pub script_base: Option<Arc<Path>>,
    pub working_directory: WorkingDirectory,
    /// The spans that lint findings refer to.
    pub action_span: Span,
    pub matcher_span: Span,
    pub timeout_span: Span,
}

/// A config entry without its layout and comments. With the event, it identifies a hook.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct CanonicalDefinition {
    /// The part of the definition that is outside the entry, such as the matcher of its group.
    pub qualifier: Arc<str>,
    pub entry_json: Arc<str>,
}

#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is an independent config field")]
pub struct HookDefinition {
    pub name: String,
    /// If false, `name` is derived from the action.
    pub has_explicit_name: bool,
    pub event: Event,
    /// The event as the config spells it, or `EVERY_EVENT`.
    pub trigger: String,
    pub action: Action,
    pub matcher: Matcher,
    pub priority: f64,
    /// `None` means the dialect's default.
    pub timeout: Option<Duration>,
    /// `None` means the runner's default.
    pub on_failure: Option<OnFailure>,
    pub is_background: bool,
    pub reads_stdin: bool,
    /// After a tool, the hook's stdout is the new output.
    pub replaces_output: bool,
    pub env: Vec<(String, String)>,
    pub is_enabled: bool,
    pub origin: Origin,
    pub canonical: CanonicalDefinition,
}

impl HookDefinition {
    /// The `trigger` of an entry that defines one hook for each event.
    pub const EVERY_EVENT: &str = "*";

    pub fn new(name: String, event: Event, action: Action) -> Self {
        HookDefinition {
            name,
            has_explicit_name: false,
            event,
            trigger: event.get_name().to_owned(),
            action,
            matcher: Matcher::default(),
            priority: 0.0,
            timeout: None,
            on_failure: None,
            is_background: false,
            reads_stdin: false,
            replaces_output: false,
            env: Vec::new(),
            is_enabled: true,
            origin: Origin::default(),
            canonical: CanonicalDefinition::default(),
        }
    }

    /// Returns a guard for all tools that always fails with `cause`, which yields `ask`.
    pub fn new_placeholder(name: String, cause: String, origin: Origin) -> Self {
        HookDefinition { origin, ..HookDefinition::new(name, Event::PreToolUse, Action::Placeholder(cause)) }
    }

    /// A guard is a hook that can block `PreToolUse`.
    pub fn is_guard(&self) -> bool {
        self.event == Event::PreToolUse && self.is_enabled && !self.is_background
    }

    /// False for a hook whose result the call does not wait for.
    pub fn is_synchronous(&self) -> bool {
        !self.is_background && !matches!(self.action, Action::Batch(..))
    }

    pub fn can_rewrite_output(&self) -> bool {
        self.event.is_post_tool() && self.is_synchronous()
    }

    pub fn is_placeholder(&self) -> bool {
        matches!(self.action, Action::Placeholder(_))
    }

    pub fn is_for_every_event(&self) -> bool {
        self.trigger == HookDefinition::EVERY_EVENT
    }

    /// True if a failure of this hook blocks the action or withholds the tool output.
    pub fn is_fail_closed(&self, default_on_failure: OnFailure) -> bool {
        self.on_failure.unwrap_or(default_on_failure) == OnFailure::Deny
    }

    pub fn can_block(&self, policy: &Policy) -> bool {
        if self.is_background {
            return false;
        }
        match self.event.get_deny_effect() {
            DenyEffect::Block => true,
            DenyEffect::BlockIfSupported | DenyEffect::PreventStop => policy.decides_extended_events,
            DenyEffect::AddContext | DenyEffect::AddNotice | DenyEffect::Ignore => false,
        }
    }
}
