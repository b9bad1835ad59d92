//! The ways in which dialects differ in scheduling and aggregation. The engine reads these, never a dialect's name.

/// Has no `Default`, so that each dialect states every field.
#[expect(clippy::struct_excessive_bools, reason = "the capabilities are independent")]
pub struct Policy {
    /// A blocking decision counts on every event, not only on those with `DenyEffect::Block`.
    pub decides_extended_events: bool,
    /// On an event that cannot be blocked, the reason of a denial goes to the model or to the user.
    pub forwards_denial_reason: bool,
    pub execution_order: ExecutionOrder,
    pub merge_strategy: MergeStrategy,
    /// A `PostToolUse` hook also runs when the tool failed.
    pub runs_after_tool_error: bool,
    /// The context and notices of a background hook are added to the session's next result.
    pub delivers_background_output: bool,
    /// A command guard that reaches the default timeout yields `ask`, since it may be waiting for user input.
    pub asks_on_default_timeout: bool,
    pub shutdown_behavior: ShutdownBehavior,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExecutionOrder {
    Sequential,
    /// Adjacent hooks with this order and the same event and priority run at the same time.
    Parallel,
}

/// How hooks from several files combine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MergeStrategy {
    /// A project hook replaces the user hook of the same name.
    OverrideByName,
    /// Identical handlers run once.
    Deduplicate,
}

/// What happens to a running background hook when the host exits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShutdownBehavior {
    CancelAfterGracePeriod,
    /// Only the hook's own timeout limits the wait.
    WaitForExit,
}
