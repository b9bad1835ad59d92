use std::sync::Arc;

use crate::config::{HookState, ResolvedHook, ResolvedHooks};
use crate::engine::selector::{SelectionQuery, SkipReason, list_candidates, select_hooks};
use crate::model::fixtures::{SEQUENTIAL_POLICY, create_hook};
use crate::model::{Event, Hook, Matcher, MergeStrategy, Policy, ToolMap};

const ERROR_POLICY: Policy = Policy { runs_after_tool_error: true, ..SEQUENTIAL_POLICY };
const DEDUPLICATING_POLICY: Policy = Policy { merge_strategy: MergeStrategy::Deduplicate, ..SEQUENTIAL_POLICY };

fn create_resolved_hooks(hooks: impl IntoIterator<Item = (Hook, HookState)>) -> ResolvedHooks {
    let hooks =
        hooks.into_iter().map(|(hook, state)| ResolvedHook { hook: Arc::new(hook), state, scripts: Vec::new() });
    ResolvedHooks { hooks: hooks.collect(), ..Default::default() }
}

#[test]
fn a_tool_event_also_fires_its_related_events() {
    let hooks = [
        create_hook("start", Event::ToolCallStart, &SEQUENTIAL_POLICY),
        create_hook("pre", Event::PreToolUse, &SEQUENTIAL_POLICY),
        create_hook("success", Event::PostToolUse, &SEQUENTIAL_POLICY),
        create_hook("always", Event::PostToolUse, &ERROR_POLICY),
        create_hook("failure", Event::PostToolUseFailure, &SEQUENTIAL_POLICY),
    ];
    let resolved = create_resolved_hooks(hooks.map(|hook| (hook, HookState::Active)));
    for (event, is_error, expected_names) in [
        (Event::PreToolUse, false, &["start", "pre"][..]),
        (Event::PostToolUse, false, &["success", "always"]),
        (Event::PostToolUse, true, &["always", "failure"]),
        (Event::PostToolUseFailure, true, &["failure"]),
    ] {
        let selection = select_hooks(
            &resolved,
            SelectionQuery { event, match_target: Some("bash"), is_error },
            &ToolMap::default(),
        );
        let names: Vec<&str> = selection.hooks.iter().map(|hook| &*hook.definition.name).collect();
        assert_eq!(names, expected_names);
    }
}

#[test]
fn each_skipped_hook_has_a_reason() {
    let mismatch = SkipReason::MatcherMismatch { matcher: "read".into(), target: "bash".into() };
    let cases = [
        ("read", HookState::Active, Some(mismatch)),
        ("bash", HookState::Untrusted, Some(SkipReason::Untrusted)),
        ("bash", HookState::Active, None),
        ("b*", HookState::Active, Some(SkipReason::Duplicate)),
    ];
    let resolved = create_resolved_hooks(cases.iter().map(|(matcher, state, _)| {
        let mut hook = create_hook("guard", Event::PreToolUse, &DEDUPLICATING_POLICY);
        hook.definition.matcher = Matcher::from_globs(matcher);
        (hook, *state)
    }));
    let query = SelectionQuery { event: Event::PreToolUse, match_target: Some("bash"), is_error: false };
    let candidates = list_candidates(&resolved, query, &ToolMap::default());
    let reasons: Vec<_> = candidates.iter().map(|candidate| candidate.get_skip_reason(query)).collect();
    assert_eq!(reasons, cases.map(|(_, _, reason)| reason));
}
