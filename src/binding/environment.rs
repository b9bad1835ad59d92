//! Detects that the C environment is unchanged, which avoids reading all of `process.env` for each call.

#[derive(Default)]
pub(super) struct EnvironmentWatcher {
    entry_addresses: Vec<usize>,
}

impl EnvironmentWatcher {
    /// Returns false only if the environment is certainly unchanged since the previous poll.
    pub fn poll_change(&mut self) -> bool {
        let previous_addresses = std::mem::replace(&mut self.entry_addresses, list_entry_addresses());
        previous_addresses.is_empty() || previous_addresses != self.entry_addresses
    }
}

/// glibc never modifies or frees an entry that `setenv` created, so an equal address means equal text.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn list_entry_addresses() -> Vec<usize> {
    unsafe extern "C" {
        static mut environ: *const usize;
    }
    let mut addresses = Vec::with_capacity(128);
    // SAFETY: `environ` is null or a null-terminated array. This runs on the thread on which Node modifies it, and
    // dereferences none of its elements.
    unsafe {
        let mut entry = environ;
        while !entry.is_null() && *entry != 0 {
            addresses.push(*entry);
            entry = entry.add(1);
        }
    }
    addresses
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn list_entry_addresses() -> Vec<usize> {
    Vec::new()
}
