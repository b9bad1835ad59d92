//! Detects the effects of a limit on the number of processes and threads. Without `/proc`, it detects nothing.

use std::ffi::OsStr;
use std::fs::read_to_string;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Resource, getrlimit};

use super::process_tree::list_tree_members;

const STALL_CHECK_INTERVAL: Duration = Duration::from_millis(400);
/// The approximate thread count of the maximum number of concurrent Node hooks.
const TASK_MARGIN: u64 = 1024;
/// Node's main thread, its timer thread and its four V8 workers.
const NODE_STARTUP_THREAD_COUNT: usize = 6;

/// True if `RLIMIT_NPROC` or a cgroup's `pids.max` is low enough that concurrent hooks may have reached it.
pub(super) fn is_task_limit_near() -> bool {
    is_near_limit(getrlimit(Resource::Nproc).current, count_system_tasks()) || is_cgroup_limit_near()
}

/// Checks each cgroup of this process, and its ancestors.
fn is_cgroup_limit_near() -> bool {
    let read_number = |path: &Path| read_to_string(path).ok()?.trim().parse().ok();
    for line in read_to_string("/proc/self/cgroup").unwrap_or_default().lines() {
        let fields: Vec<&str> = line.split(':').collect();
        let [_, controller @ ("" | "pids"), path] = fields[..] else { continue };
        for directory in Path::new(&format!("/sys/fs/cgroup/{controller}{path}")).ancestors() {
            if is_near_limit(read_number(&directory.join("pids.max")), read_number(&directory.join("pids.current"))) {
                return true;
            }
        }
    }
    false
}

fn is_near_limit(limit: Option<u64>, task_count: Option<u64>) -> bool {
    let (Some(limit), Some(task_count)) = (limit, task_count) else { return false };
    limit < task_count + TASK_MARGIN
}

/// An upper bound of the user's tasks.
fn count_system_tasks() -> Option<u64> {
    read_to_string("/proc/loadavg").ok()?.split(['/', ' ']).nth(4)?.parse().ok()
}

/// Finds a stalled Node in a hook's process tree. Two consecutive checks must find the same process.
pub(super) struct StallDetector {
    root: Pid,
    next_check_time: Instant,
    stalled_pid: Option<Pid>,
}

impl StallDetector {
    pub fn new(root: Pid) -> Self {
        StallDetector { root, next_check_time: Instant::now() + STALL_CHECK_INTERVAL, stalled_pid: None }
    }

    /// Does nothing until the next check is due.
    pub fn is_stalled(&mut self) -> bool {
        if Instant::now() < self.next_check_time {
            return false;
        }
        self.next_check_time = Instant::now() + STALL_CHECK_INTERVAL;
        let previous_pid = std::mem::replace(&mut self.stalled_pid, find_stalled_node(self.root));
        previous_pid.is_some() && previous_pid == self.stalled_pid
    }

    /// For a hook that has timed out, one check suffices.
    pub fn has_stalled_process(&self) -> bool {
        find_stalled_node(self.root).is_some()
    }
}

/// Returns a process in the tree of `root` that appears to be Node with only some of its V8 workers started. It
/// waits for the others forever, and prints nothing.
fn find_stalled_node(root: Pid) -> Option<Pid> {
    let pid = list_tree_members(root).into_iter().find(|pid| is_stalled_node(*pid))?;
    is_task_limit_near().then_some(pid)
}

fn is_stalled_node(pid: Pid) -> bool {
    let directory = Path::new("/proc").join(pid.as_raw_nonzero().to_string());
    let Ok(executable) = directory.join("exe").read_link() else { return false };
    if !executable.file_name().and_then(OsStr::to_str).is_some_and(|name| name.starts_with("node")) {
        return false;
    }
    let Ok(entries) = directory.join("task").read_dir() else { return false };
    let threads: Vec<_> = entries.flatten().collect();
    let is_sleeping = |path: &Path| read_to_string(path.join("stat")).is_ok_and(|stat| stat.contains(") S "));
    let sets_pool_size = |name| read_to_string(directory.join(name)).is_ok_and(|text| text.contains("v8-pool-size"));
    (2..NODE_STARTUP_THREAD_COUNT).contains(&threads.len())
        && threads.iter().all(|thread| is_sleeping(&thread.path()))
        && !["cmdline", "environ"].into_iter().any(sets_pool_size)
}
