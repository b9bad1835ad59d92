//! Finds, reloads and trusts config files, and resolves their hooks into one ordered list.

mod discovery;
mod file;
mod managed_policy;
mod resolver;
mod scoped_settings;
mod source;
mod store;
#[cfg(test)]
mod tests;
mod trust;
mod watcher;

pub use discovery::DiscoveryOptions;
pub use file::{ConfigFile, ReloadMode};
pub use managed_policy::get_system_policy_directory;
pub use resolver::{HookState, ResolvedHook, ResolvedHooks};
pub use store::{ConfigOrigin, ConfigStore, parse_inline_config};
pub use trust::{
    CHANGED_CAUSE, ProjectTrust, ReviewItem, ReviewSubject, TrustEntry, TrustError, WatchedFile, list_review_items,
};
