//! The limits that docs/safety.md documents.

pub const MIB: usize = 1 << 20;
pub const MAX_PAYLOAD_BYTES: usize = 64 * MIB;
pub const MAX_CONFIG_BYTES: usize = 4 * MIB;
pub const MAX_CONFIG_DEPTH: usize = 128;
pub const MAX_YAML_ALIAS_BYTES: usize = 16 * MIB;
pub const MAX_RUNNER_DEPTH: u32 = 4;
pub const MAX_BACKGROUND_HOOKS: usize = 10_000;
pub const MAX_BACKGROUND_BYTES: usize = 512 * MIB;
pub const MAX_SPOOL_BYTES: usize = 256 * MIB;
/// The number of sessions for which a runner keeps state. The least recently active one is evicted first.
pub const MAX_SESSIONS: std::num::NonZeroUsize = std::num::NonZeroUsize::new(1000).unwrap();
pub const MAX_CONSECUTIVE_BLOCKED_STOPS: u32 = 8;

/// A filter prints a copy of the payload, so the output limit grows with `payload_bytes`.
pub fn compute_output_limit(payload_bytes: usize) -> usize {
    (16 * MIB).max(2 * payload_bytes)
}

#[derive(Debug, thiserror::Error)]
#[error("the payload is larger than the limit of {} MiB", MAX_PAYLOAD_BYTES / MIB)]
pub struct PayloadTooLarge;
