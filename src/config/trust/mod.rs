//! Stores what the user has approved in each project, and compares the loaded hooks with that.

mod check;
mod entry;
mod format;
mod git_index;
mod hash;
mod list;
mod migration;
mod missing_hooks;
mod project;
mod review;
mod script;
mod user_hooks;

pub use check::{CHANGED_CAUSE, CheckedFile, CheckedHook, TrustStatus, check_files};
pub use entry::TrustEntry;
pub use list::TrustError;
pub use migration::migrate_trust_list;
pub use project::ProjectTrust;
pub use review::{ReviewItem, ReviewSubject, list_review_items};
pub use script::WatchedFile;
