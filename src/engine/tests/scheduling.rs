use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::config::ConfigOrigin;
use crate::engine::{
    BlockingMode, CallRequest, HookStatus, HostContext, HostFunction, HostResponse, Options, Run, Runner, Step,
};
use crate::model::{Decision, Event, Payload};
use crate::process::ConcurrencyClass;
use crate::system::environment::Environment;

fn start_run(entries: &Value, cwd: &Path) -> Run {
    let options = Options { cwd: cwd.into(), home: Some(cwd.into()), warm: Some(false), ..Default::default() };
    let origin = ConfigOrigin::Inline(json!({ "PreToolUse": entries }).to_string());
    let runner = Runner::new(origin, options, Environment::default(), HostContext::new(Arc::default(), cwd.into()));
    let request = CallRequest {
        event: Event::PreToolUse,
        tool_name: "tool".into(),
        input: Payload::new("{}".into()),
        output: String::new(),
        is_output_json: false,
        is_error: false,
        fields_json: "{}".into(),
        cwd: cwd.into(),
        is_payload_omitted: false,
    };
    runner.start_run(request, ConcurrencyClass::Sync)
}

fn list_statuses(run: &Run) -> Vec<HookStatus> {
    run.get_result().hooks.iter().map(|record| record.status).collect()
}

#[test]
fn a_run_yields_for_a_callback_and_starts_a_command_only_when_it_may_block() {
    let directory = tempfile::tempdir().unwrap();
    let mut run = start_run(&json!([{ "$callback": 7 }, ": > ran"]), directory.path());
    let Step::CallHost(host_call) = run.advance(BlockingMode::NonBlocking) else { panic!("expected a host call") };
    assert!(matches!(host_call.function, HostFunction::Callback { callback_id: 7 }));
    run.resume(host_call.hook_index, HostResponse::Returned(String::new()));

    assert!(matches!(run.advance(BlockingMode::NonBlocking), Step::WouldBlock));
    assert!(!directory.path().join("ran").exists());
    assert!(matches!(run.advance(BlockingMode::Blocking), Step::Done));
    assert!(directory.path().join("ran").exists());
}

#[test]
fn no_sequential_hook_starts_after_a_deny() {
    let directory = tempfile::tempdir().unwrap();
    let mut run = start_run(&json!(["exit 2", ": > ran"]), directory.path());
    run.advance(BlockingMode::Blocking);
    assert_eq!(list_statuses(&run), [HookStatus::Denied]);
    assert!(!directory.path().join("ran").exists());
}

#[test]
fn parallel_hooks_overlap_and_are_aggregated_in_config_order() {
    let directory = tempfile::tempdir().unwrap();
    let first_hook = json!({ "command": "until [ -e second ]; do sleep 0.01; done; exit 2", "timeout": 30 });
    let mut run = start_run(&json!([{ "hooks": [first_hook, { "command": ": > second" }] }]), directory.path());
    run.advance(BlockingMode::Blocking);
    assert_eq!(list_statuses(&run), [HookStatus::Denied, HookStatus::Ok]);
}

#[test]
fn a_cancelled_run_denies_without_starting_a_hook() {
    let directory = tempfile::tempdir().unwrap();
    let mut run = start_run(&json!([": > ran"]), directory.path());
    run.get_cancellation().cancel();
    run.advance(BlockingMode::Blocking);
    assert_eq!(run.get_result().decision, Decision::Deny);
    assert!(!directory.path().join("ran").exists());
}
