use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::bucket::PoolBucket;
use super::inspector::LaunchInspector;
use super::key::PoolKey;
use super::pool::WarmPool;
use super::quota::{Footprint, MEGABYTE, Quota, compute_quotas};
use crate::process::runner_id::RunnerId;
use crate::process::unix::{OutputSink, OutputSinks};
use crate::shell::{Language, Redirections};

/// The process reports that it is ready, then waits for a job request.
fn create_key(name: &str) -> PoolKey {
    let program = Path::new("/bin/sh");
    PoolKey {
        language: Language::Shell,
        startup_text: None,
        program: program.into(),
        argv: ["sh", "-c", "printf R >&4; read request <&3", name].map(String::from).into(),
        cwd: "/".into(),
        sinks: OutputSinks {
            stdout: OutputSink::Pipe,
            stderr: OutputSink::Pipe,
            redirections: Redirections::default(),
        },
        inherited_state: LaunchInspector::default().read_inherited_state(program, Path::new("/")).unwrap(),
        env: Arc::default(),
        launcher: None,
    }
}

fn create_demand(process_count: usize, megabytes: usize, is_forked: bool) -> (usize, Footprint) {
    (process_count, Footprint { process_bytes: megabytes * MEGABYTE, is_forked })
}

fn compute_process_counts(demands: &[(usize, Footprint)], max_process_count: usize) -> Vec<usize> {
    compute_quotas(demands, max_process_count).iter().map(|quota| quota.process_count).collect()
}

#[test]
fn every_bucket_gets_one_process_before_any_gets_two() {
    let demands = [4, 4, 1].map(|process_count| create_demand(process_count, 1, false));
    assert_eq!(compute_process_counts(&demands, 4), [2, 1, 1]);
    assert_eq!(compute_process_counts(&demands, 12), [4, 4, 1]);
}

#[test]
fn quotas_stay_within_the_memory_budget() {
    let demands = [200, 43, 13].map(|megabytes| create_demand(4, megabytes, false));
    assert_eq!(compute_process_counts(&demands, 12), [0, 2, 4]);
}

#[test]
fn a_fork_is_prefaulted_only_with_memory_that_no_process_needs() {
    let fork_demand = create_demand(4, 20, true);
    assert_eq!(compute_quotas(&[fork_demand], 12), [Quota { process_count: 4, allows_prefault: true }]);
    let quotas = compute_quotas(&[fork_demand, create_demand(4, 28, false)], 12);
    assert_eq!(quotas, [Quota { process_count: 4, allows_prefault: false }; 2]);
}

#[test]
fn a_bucket_whose_processes_fail_at_startup_demands_none() {
    let mut bucket = PoolBucket::new(create_key("hook"));
    for _ in 0..3 {
        assert_eq!(bucket.get_demand().0, 1);
        bucket.record_startup_failure();
    }
    assert_eq!(bucket.get_demand().0, 0);
}

#[test]
fn a_requested_key_is_refilled_and_serves_no_other_key() {
    let pool = Arc::new(WarmPool::default());
    let key = create_key("first");
    assert!(pool.take_process(&key, RunnerId::default()).is_none());
    pool.schedule_refill();

    let deadline = Instant::now() + Duration::from_secs(30);
    while pool.take_process(&key, RunnerId::default()).is_none() {
        assert!(Instant::now() < deadline, "the pool was not refilled");
        std::thread::yield_now();
    }
    assert!(pool.take_process(&create_key("second"), RunnerId::default()).is_none());
    pool.release_buckets(&|_| true);
    assert!(pool.take_process(&key, RunnerId::default()).is_none());
}
