//! How a warm Python process starts. lib/bootstrap/python/ is its bootstrap script.

use std::path::Path;

use super::key::PoolKey;
use crate::shell::Invocation;
use crate::system::environment::Environment;

/// The `PYTHON*` variables that neither run user code at startup nor act at exit.
const SAFE_VARIABLES: &[&str] = &[
    "PYTHONPATH",
    "PYTHONUNBUFFERED",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONIOENCODING",
    "PYTHONUTF8",
    "PYTHONHASHSEED",
    "PYTHONNOUSERSITE",
    "PYTHONSTARTUP",
    "PYTHON_VERSION",
    "PYTHON_SHA256",
    "PYTHON",
];
/// Python imports these at startup, from anywhere on its path.
const STARTUP_MODULES: &[&str] = &["sitecustomize.py", "sitecustomize", "usercustomize.py", "usercustomize"];
const STACK_ACCESS_TEXTS: &[&str] = &["_getframe", "currentframe", "f_back", "stack(", "stack_info", "stacklevel"];

/// Returns a flag, a variable or a module that could run user code at startup, or act at exit.
pub(super) fn find_startup_setting<'a>(
    invocation: &Invocation<'a>,
    env: &'a Environment,
    cwd: &Path,
) -> Option<&'a str> {
    if let Some(flag) = invocation.flags.iter().find(|flag| *flag == "-W" || *flag == "-X") {
        return Some(flag);
    }
    if let Some((name, _)) = env.iter().find(|(name, _)| name.starts_with("PYTHON") && !SAFE_VARIABLES.contains(name)) {
        return Some(name);
    }
    let directories = env.get_first(&["PYTHONPATH"])?.split(':').map(|directory| cwd.join(directory));
    STARTUP_MODULES.iter().copied().find(|name| directories.clone().any(|directory| directory.join(name).exists()))
}

/// Returns the text with which `source` may inspect its call stack.
pub(super) fn find_stack_access(source: &str) -> Option<&'static str> {
    STACK_ACCESS_TEXTS.iter().copied().find(|text| source.contains(text))
}

pub(super) fn configure_bootstrap(key: &mut PoolKey, invocation: &Invocation, bootstrap_directory: &Path) {
    key.argv.extend_from_slice(invocation.flags);
    key.argv.push(bootstrap_directory.join("python/main.py").to_string_lossy().into_owned());
}
