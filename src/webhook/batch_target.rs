//! The destination of a batched webhook, and the sending of one batch to it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::attempt::{DeliveryError, ResponseBody};
use super::client::HttpClients;
use super::delivery::{WebhookRequest, deliver_request};
use crate::limits::MIB;
use crate::model::{Batching, Endpoint, Hook, HttpRequest};
use crate::system::cancellation::CancellationToken;
use crate::system::environment::Environment;
use crate::system::hash::compute_sha256;
use crate::system::path::resolve_links;

#[derive(Clone)]
pub struct BatchTarget {
    pub(super) hook_name: String,
    /// Distinguishes webhooks with the same URL, whose credentials may belong to different tenants.
    identity: String,
    pub(super) timeout: Duration,
    endpoint: Arc<Endpoint>,
    pub(super) batching: Batching,
    env: Arc<Environment>,
}

impl BatchTarget {
    pub fn new(hook: &Hook, endpoint: Arc<Endpoint>, batching: Batching, env: Arc<Environment>) -> Self {
        let definition = &hook.definition;
        // A named webhook's identity excludes its headers, so that its spooled events survive a change of token.
        let entry: &str =
            if definition.has_explicit_name { &definition.name } else { &definition.canonical.entry_json };
        let config_path = definition.origin.file.as_deref().map(resolve_links).unwrap_or_default();
        let identity = format!("{}\0{entry}\0{}", config_path.display(), endpoint.url);
        BatchTarget {
            hook_name: definition.name.clone(),
            identity,
            timeout: hook.get_timeout(),
            endpoint,
            batching,
            env,
        }
    }

    /// A change to the hashed bytes orphans every user's spooled events.
    pub fn get_spool_directory(&self, state_directory: &Path) -> PathBuf {
        state_directory.join("spool").join(&compute_sha256(&self.identity)[..32])
    }

    pub(super) fn compute_origin_hash(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.endpoint.get_origin())
    }

    pub(super) fn send_batch(
        &self,
        events: &[String],
        clients: &HttpClients,
        cancellation: &CancellationToken,
    ) -> Result<(), DeliveryError> {
        let request = HttpRequest {
            body: ["{\"events\":[", &events.join(","), "]}"].concat(),
            extra_headers: vec![
                (self.batching.name_header, self.hook_name.clone()),
                (self.batching.size_header, events.len().to_string()),
            ],
        };
        let webhook = WebhookRequest {
            endpoint: &self.endpoint,
            env: &self.env,
            request,
            timeout: self.timeout,
            response_limit: MIB,
            cancellation,
        };
        deliver_request(clients, webhook, ResponseBody::Discarded)?;
        Ok(())
    }
}
