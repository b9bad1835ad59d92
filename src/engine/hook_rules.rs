//! The effects that a hook may have, derived from its definition and the policy of its dialect.

use crate::model::{DenyEffect, Failure, FailureKind, HookDefinition, OnFailure, Policy};

#[derive(Clone, Copy)]
pub struct HookRules<'a> {
    pub definition: &'a HookDefinition,
    pub policy: &'a Policy,
    /// The runner's `onFailure`.
    pub default_on_failure: OnFailure,
    /// See `FilterRegistry`.
    pub is_filter: bool,
    /// The hook fails closed whatever its `onFailure` is.
    pub forces_fail_closed: bool,
}

impl HookRules<'_> {
    /// A filter fails closed unless it sets `onFailure` itself.
    pub fn is_fail_closed(self) -> bool {
        let default_on_failure = if self.is_filter { OnFailure::Deny } else { self.default_on_failure };
        self.forces_fail_closed || self.definition.is_fail_closed(default_on_failure)
    }

    pub fn can_block(self) -> bool {
        self.definition.can_block(self.policy)
    }

    /// Like `can_block`, but false for stop events, where blocking makes the agent continue.
    pub fn can_block_action(self) -> bool {
        self.can_block() && self.definition.event.get_deny_effect() != DenyEffect::PreventStop
    }

    /// True if a guard's `failure` means that the call was not checked, as opposed to a defect of the hook.
    pub fn leaves_call_unchecked(self, failure: &Failure) -> bool {
        let definition = self.definition;
        let may_be_waiting_for_user = self.policy.asks_on_default_timeout
            && definition.timeout.is_none()
            && definition.action.as_command().is_some();
        definition.is_guard()
            && match failure.kind {
                FailureKind::RunnerError | FailureKind::OutputLimitExceeded => true,
                FailureKind::Timeout => may_be_waiting_for_user,
                FailureKind::HookError | FailureKind::PromiseInSyncCall => false,
            }
    }
}
