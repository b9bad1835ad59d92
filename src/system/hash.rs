//! Content hashes.

use sha2::{Digest, Sha256};

/// Returns the digest as 64 lower-case hexadecimal digits.
pub fn compute_sha256(bytes: impl AsRef<[u8]>) -> String {
    base16ct::lower::encode_string(&Sha256::digest(bytes))
}
