//! How a warm Node process starts. lib/bootstrap/node/ is its bootstrap script.

use std::path::Path;

use super::key::PoolKey;
use crate::shell::Invocation;
use crate::system::environment::Environment;

/// Flags that neither run user code at startup nor act at exit.
const SAFE_FLAG_PREFIXES: &[&str] = &[
    "--no-warnings",
    "--no-deprecation",
    "--disable-warning=",
    "--enable-source-maps",
    "--max-old-space-size=",
    "--max_old_space_size=",
    "--input-type=",
    "--experimental-strip-types",
    "--use-openssl-ca",
    "--use-system-ca",
    "--dns-result-order=",
];
const UNSAFE_VARIABLES: &[&str] = &["NODE_V8_COVERAGE", "NODE_DEBUG", "NODE_CHANNEL_FD", "NODE_UNIQUE_ID"];

/// Returns a flag or a variable that could run user code at startup, or act at exit.
pub(super) fn find_startup_setting<'a>(invocation: &Invocation<'a>, env: &'a Environment) -> Option<&'a str> {
    let mut flags =
        invocation.flags.iter().map(String::as_str).chain(env.get("NODE_OPTIONS").unwrap_or("").split_whitespace());
    let flag = flags.find(|flag| !SAFE_FLAG_PREFIXES.iter().any(|prefix| flag.starts_with(prefix)));
    flag.or_else(|| UNSAFE_VARIABLES.iter().copied().find(|name| env.get_first(&[name]).is_some()))
}

pub(super) fn configure_bootstrap(key: &mut PoolKey, invocation: &Invocation, bootstrap_directory: &Path) {
    key.argv.push("--require".into());
    key.argv.push(bootstrap_directory.join("node/main.cjs").to_string_lossy().into_owned());
    key.argv.extend_from_slice(invocation.flags);
    match invocation.inline_flag {
        Some(flag) => key.argv.extend([flag.into(), invocation.entry.into()]),
        // This script does not exist, so Node can run a hook only through the bootstrap script.
        None => key.argv.push("/hook-runner-warm.cjs".into()),
    }
}
