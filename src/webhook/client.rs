//! The HTTP clients and their runtime, shared by all runners so that connections are reused.

use std::io;
use std::num::NonZeroUsize;
use std::sync::OnceLock;

use lru::LruCache;
use parking_lot::Mutex;
use reqwest::{Certificate, Client, Proxy, Url};
use tokio::runtime::Runtime;

use super::proxy::{UnsupportedProxyScheme, find_proxy};
use super::resolver::ThreadResolver;
use crate::system::environment::Environment;

const MAX_CLIENTS: NonZeroUsize = NonZeroUsize::new(8).unwrap();

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error("could not be sent: {0}")]
    Runtime(#[from] io::Error),
    #[error("no HTTP client could be created: {0}")]
    Build(String),
    #[error(transparent)]
    Proxy(#[from] UnsupportedProxyScheme),
}

/// Read from the caller's environment snapshot. reqwest would read the C environment, and proxy loopback addresses.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ClientConfig {
    proxy: Option<String>,
    uses_tls: bool,
    extra_certificates_path: Option<String>,
}

pub struct HttpClients {
    clients: Mutex<LruCache<ClientConfig, Client>>,
    runtime: OnceLock<Runtime>,
}

impl Default for HttpClients {
    fn default() -> Self {
        HttpClients { clients: Mutex::new(LruCache::sparse(MAX_CLIENTS)), runtime: OnceLock::new() }
    }
}

impl HttpClients {
    /// The runtime is driven by the threads that wait for responses, which avoids a thread switch per request.
    pub(super) fn get_runtime(&self) -> Result<&Runtime, ClientError> {
        if let Some(runtime) = self.runtime.get() {
            return Ok(runtime);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(self.runtime.get_or_init(|| runtime))
    }

    pub(super) fn get_client(&self, url: &Url, env: &Environment) -> Result<Client, ClientError> {
        let config = ClientConfig::new(url, env)?;
        let mut clients = self.clients.lock();
        let result = clients.try_get_or_insert_with_key(config, ClientConfig::build_client);
        result.cloned().map_err(|error| ClientError::Build(format_root_cause(error)))
    }
}

impl ClientConfig {
    fn new(url: &Url, env: &Environment) -> Result<Self, ClientError> {
        let proxy = find_proxy(url, env)?;
        let uses_tls = url.scheme() == "https" || proxy.as_ref().is_some_and(|proxy| proxy.starts_with("https:"));
        let extra_certificates_path = env.get_first(&["NODE_EXTRA_CA_CERTS"]).filter(|_| uses_tls).map(String::from);
        Ok(ClientConfig { proxy, uses_tls, extra_certificates_path })
    }

    fn build_client(&self) -> reqwest::Result<Client> {
        let mut builder = Client::builder()
            .user_agent(concat!("hook-runner/", env!("CARGO_PKG_VERSION")))
            // A redirect would send custom secret headers to another host.
            .redirect(reqwest::redirect::Policy::none())
            .dns_resolver(ThreadResolver)
            .no_proxy();
        if let Some(proxy) = &self.proxy {
            builder = builder.proxy(Proxy::all(proxy)?);
        }
        if !self.uses_tls {
            // Loading the system's root certificates fails if there are none, which must not affect plain HTTP.
            return builder.tls_certs_only([]).build();
        }
        // As in Node, an unreadable bundle is ignored.
        let bundle = self.extra_certificates_path.as_ref().and_then(|path| std::fs::read(path).ok());
        let extra_certificates = bundle.and_then(|pem| Certificate::from_pem_bundle(&pem).ok()).unwrap_or_default();
        builder.tls_certs_merge(extra_certificates).build()
    }
}

/// Omits the URL, which may contain a credential.
pub(super) fn format_root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn std::error::Error = &error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    cause.to_string()
}
