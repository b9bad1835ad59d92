//! Hooks that are HTTP requests: synchronous ones, and batches that are sent from a spool on disk.

mod attempt;
mod batch_resources;
mod batch_sender;
mod batch_target;
mod batcher;
mod client;
mod delivery;
mod proxy;
mod resolver;
mod retry_after;
mod segment;
mod segment_cache;
mod spool;

pub use batch_resources::BatchResources;
pub use batch_target::BatchTarget;
pub use batcher::Batcher;
pub use client::HttpClients;
pub use delivery::{WebhookRequest, call_webhook};
