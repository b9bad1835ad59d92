//! Sends signals to a process and all its descendants.

use rustix::process::{Pid, Signal};

pub(super) struct ProcessTree {
    group_leader: Pid,
    /// Descendants are tracked individually, since `setsid`, `timeout` and job control all leave the process group.
    members: Vec<Pid>,
}

impl ProcessTree {
    pub fn new(group_leader: Pid) -> Self {
        ProcessTree { group_leader, members: vec![group_leader] }
    }

    /// Errors are ignored, since they mean that a process has already exited.
    pub fn send_signal(&mut self, signal: Signal) {
        self.discover_descendants();
        let _ = rustix::process::kill_process_group(self.group_leader, signal);
        for member in &self.members {
            if rustix::process::getpgid(Some(*member)) != Ok(self.group_leader) {
                let _ = rustix::process::kill_process(*member, signal);
            }
        }
    }

    fn discover_descendants(&mut self) {
        let mut index = 0;
        while let Some(&parent) = self.members.get(index) {
            for child in list_children(parent) {
                if !self.members.contains(&child) {
                    self.members.push(child);
                }
            }
            index += 1;
        }
    }
}

pub(super) fn list_tree_members(root: Pid) -> Vec<Pid> {
    let mut tree = ProcessTree::new(root);
    tree.discover_descendants();
    tree.members
}

/// Returns nothing on systems without `/proc`, where only the process group is signaled.
pub fn list_children(parent: Pid) -> Vec<Pid> {
    let mut children = Vec::new();
    let Ok(threads) = std::fs::read_dir(format!("/proc/{}/task", parent.as_raw_nonzero())) else { return children };
    for thread in threads.flatten() {
        let pids = std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        children.extend(pids.split(' ').filter_map(|pid| Pid::from_raw(pid.parse().ok()?)));
    }
    children
}
