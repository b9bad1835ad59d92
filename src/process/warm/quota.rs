//! Divides the pool's memory among its buckets.

pub(super) const MEGABYTE: usize = 1_000_000;
/// The documented limit is 150 MB. The rest is for the file pages that only one process maps.
const MAX_TOTAL_BYTES: usize = 144 * MEGABYTE;
const SHARED_FORK_BYTES: usize = MEGABYTE;
pub(super) const MAX_PROCESSES_PER_BUCKET: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Footprint {
    /// For a fork, this is also the size of its server.
    pub process_bytes: usize,
    pub is_forked: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub(super) struct Quota {
    pub process_count: usize,
    pub allows_prefault: bool,
}

/// Each demand is a number of processes. Every bucket gets its first process before any gets a second. Prefaulting
/// comes last, since it saves far less time per megabyte.
pub(super) fn compute_quotas(demands: &[(usize, Footprint)], max_process_count: usize) -> Vec<Quota> {
    let mut quotas = vec![Quota::default(); demands.len()];
    let mut remaining_bytes = MAX_TOTAL_BYTES;
    let mut remaining_process_count = max_process_count;
    for round in 0..MAX_PROCESSES_PER_BUCKET {
        for ((desired_count, footprint), quota) in demands.iter().zip(&mut quotas) {
            let (process_count, bytes) = match (footprint.is_forked, round) {
                (false, _) => (1, footprint.process_bytes),
                (true, 0) => (2, footprint.process_bytes + SHARED_FORK_BYTES),
                (true, _) => (1, SHARED_FORK_BYTES),
            };
            let is_needed = quota.process_count == round && *desired_count > round;
            if is_needed && process_count <= remaining_process_count && bytes <= remaining_bytes {
                remaining_bytes -= bytes;
                remaining_process_count -= process_count;
                quota.process_count += 1;
            }
        }
    }
    for ((_, footprint), quota) in demands.iter().zip(&mut quotas) {
        if footprint.is_forked && quota.process_count > 0 && footprint.process_bytes <= remaining_bytes {
            remaining_bytes -= footprint.process_bytes;
            quota.allows_prefault = true;
        }
    }
    quotas
}
