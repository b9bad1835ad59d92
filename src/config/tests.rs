use std::path::Path;
use std::sync::Arc;

use super::discovery::DiscoveryOptions;
use super::resolver::{HookState, ResolvedHook, Resolver};
use super::store::{ConfigOrigin, ConfigStore};
use crate::model::fixtures::{SEQUENTIAL_POLICY, create_hook};
use crate::model::{
    CanonicalDefinition, Event, Hook, Matcher, MergeStrategy, OnFailure, PathOptions, Paths, Policy, Scope,
};

const DEDUPLICATING_POLICY: Policy = Policy { merge_strategy: MergeStrategy::Deduplicate, ..SEQUENTIAL_POLICY };

fn create_scoped_hook(name: &str, scope: Scope, policy: &'static Policy) -> Hook {
    let mut hook = create_hook(name, Event::PreToolUse, policy);
    hook.definition.origin.scope = scope;
    hook.definition.has_explicit_name = true;
    hook.definition.canonical = CanonicalDefinition { qualifier: "".into(), entry_json: name.into() };
    hook
}

fn resolve_states(hooks: impl IntoIterator<Item = Hook>) -> Vec<HookState> {
    let mut resolver = Resolver::default();
    for hook in hooks {
        resolver.add_hook(Arc::new(hook));
    }
    resolver.finish().hooks.iter().map(|resolved_hook| resolved_hook.state).collect()
}

#[test]
fn only_a_project_hook_overrides_and_only_a_user_hook_is_overridden() {
    for (first_scope, second_scope, expected_state) in [
        (Scope::User, Scope::Project, HookState::Overridden),
        (Scope::User, Scope::User, HookState::Active),
        (Scope::User, Scope::Plugin, HookState::Active),
        (Scope::Host, Scope::Project, HookState::Active),
    ] {
        let hooks = [first_scope, second_scope].map(|scope| create_scoped_hook("guard", scope, &SEQUENTIAL_POLICY));
        assert_eq!(resolve_states(hooks), [expected_state, HookState::Active], "{first_scope:?}, {second_scope:?}");
    }
}

#[test]
fn a_default_name_overrides_only_with_an_equal_matcher() {
    for (project_matcher, expected_state) in [("bash", HookState::Overridden), ("read", HookState::Active)] {
        let mut user_hook = create_scoped_hook("./guard", Scope::User, &SEQUENTIAL_POLICY);
        user_hook.definition.matcher = Matcher::from_globs("bash");
        let mut project_hook = create_scoped_hook("./guard", Scope::Project, &SEQUENTIAL_POLICY);
        project_hook.definition.matcher = Matcher::from_globs(project_matcher);
        project_hook.definition.has_explicit_name = false;
        assert_eq!(resolve_states([user_hook, project_hook]), [expected_state, HookState::Active]);
    }
}

#[test]
fn a_deduplicating_dialect_keeps_the_first_of_equal_hooks() {
    let hooks = [("a", Scope::User), ("a", Scope::Project), ("b", Scope::Project)];
    let hooks = hooks.map(|(name, scope)| create_scoped_hook(name, scope, &DEDUPLICATING_POLICY));
    assert_eq!(resolve_states(hooks), [HookState::Active, HookState::Duplicate, HookState::Active]);
}

#[test]
fn hooks_are_sorted_by_descending_priority_then_in_load_order() {
    let mut resolver = Resolver::default();
    for (name, priority) in [("low", -1.0), ("first", 0.0), ("high", 5.0), ("second", 0.0)] {
        let mut hook = create_scoped_hook(name, Scope::Host, &SEQUENTIAL_POLICY);
        hook.definition.priority = priority;
        resolver.add_hook(Arc::new(hook));
    }
    let resolved = resolver.finish();
    let names: Vec<&str> = resolved.hooks.iter().map(|resolved_hook| &*resolved_hook.hook.definition.name).collect();
    assert_eq!(names, ["high", "first", "second", "low"]);
}

/// Loads a project that has `check.sh`, with a system policy directory that `create_policy` fills.
fn load_system_policy(create_policy: impl FnOnce(&Path)) -> Vec<ResolvedHook> {
    let root = tempfile::tempdir().unwrap();
    let [project, home, policy_directory] = ["project", "home", "etc"].map(|name| root.path().join(name));
    std::fs::create_dir(&project).unwrap();
    std::fs::create_dir(&policy_directory).unwrap();
    std::fs::write(project.join("check.sh"), "").unwrap();
    create_policy(&policy_directory);
    let env: Arc<_> = Arc::default();
    let paths = Paths::new(&PathOptions { cwd: &project, home: Some(&home), state_directory: Some(&home) }, &env);
    let options = DiscoveryOptions { system_policy_directory: Some(policy_directory), ..Default::default() };
    ConfigStore::open(ConfigOrigin::Discovery, options, &paths, &env).resolve_hooks(&paths, None).hooks
}

fn is_denying_placeholder(ResolvedHook { hook, state, .. }: &ResolvedHook) -> bool {
    let definition = &hook.definition;
    *state == HookState::Active
        && definition.is_placeholder()
        && definition.is_guard()
        && definition.on_failure == Some(OnFailure::Deny)
}

#[test]
fn a_system_policy_in_each_format_defines_fail_closed_managed_hooks() {
    for (name, text) in [
        ("policy.json", r#"{"preToolUse":["true"]}"#),
        ("policy.toml", "[[hooks]]\ntrigger = 'pre_tool'\ncommand = 'true'"),
        ("policy.yaml", "hooks: { PreToolUse: ['true'] }"),
    ] {
        let hooks = load_system_policy(|directory| std::fs::write(directory.join(name), text).unwrap());
        let [ResolvedHook { hook, state: HookState::Active, .. }] = &hooks[..] else { panic!("{name}") };
        assert!(!hook.definition.is_placeholder(), "{name}");
        assert_eq!((hook.definition.origin.scope, hook.definition.on_failure), (Scope::Managed, Some(OnFailure::Deny)));
    }
}

#[test]
fn an_absent_system_policy_defines_no_hook() {
    assert!(load_system_policy(|_| {}).is_empty());
    assert!(load_system_policy(|directory| std::fs::remove_dir(directory).unwrap()).is_empty());
}

#[test]
fn a_system_policy_denies_if_it_is_invalid_or_would_run_untrusted_project_code() {
    for text in ["{", r#"{"preToolUse":["sh check.sh"]}"#] {
        let hooks = load_system_policy(|directory| std::fs::write(directory.join("policy.json"), text).unwrap());
        assert!(hooks.iter().any(is_denying_placeholder), "{text}");
    }
}

#[test]
#[cfg(unix)]
fn a_system_policy_that_is_a_dangling_link_denies() {
    let create_link = |directory: &Path| std::os::unix::fs::symlink("absent", directory.join("policy.json")).unwrap();
    assert!(load_system_policy(create_link).iter().any(is_denying_placeholder));
}
