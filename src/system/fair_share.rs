//! Divides a fixed number of slots among groups, so that a busy group cannot starve the others.

use std::collections::HashMap;

/// Identifies the holder of slots, such as a runner.
pub type GroupId = u64;

/// A group may take a slot while it holds fewer than are free. One group alone therefore gets half of `capacity`, a
/// second one half of the remainder, and a group that holds none can take even the last slot.
#[derive(Default)]
pub struct FairShare {
    counts: HashMap<GroupId, usize>,
    total_count: usize,
}

impl FairShare {
    pub fn has_free_slot(&self, group: GroupId, capacity: usize) -> bool {
        self.counts.get(&group).unwrap_or(&0) + self.total_count < capacity
    }

    pub fn take_slot(&mut self, group: GroupId) {
        *self.counts.entry(group).or_default() += 1;
        self.total_count += 1;
    }

    pub fn release_slot(&mut self, group: GroupId) {
        self.total_count -= 1;
        match self.counts.get_mut(&group) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(self.counts.remove(&group)),
        }
    }

    pub fn get_total_count(&self) -> usize {
        self.total_count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_group_gets_half_of_the_free_slots() {
        let mut share = FairShare::default();
        let slot_counts = [0, 1, 2, 3, 4, 5].map(|group| {
            let mut slot_count = 0;
            while share.has_free_slot(group, 16) {
                share.take_slot(group);
                slot_count += 1;
            }
            slot_count
        });
        assert_eq!(slot_counts, [8, 4, 2, 1, 1, 0]);
        share.release_slot(0);
        assert!(share.has_free_slot(5, 16) && !share.has_free_slot(0, 16));
    }
}
