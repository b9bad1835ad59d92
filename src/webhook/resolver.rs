//! Resolves host names. The default resolver panics if it cannot start a thread.

use std::net::ToSocketAddrs;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

pub(super) struct ThreadResolver;

impl Resolve for ThreadResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let (sender, receiver) = tokio::sync::oneshot::channel();
            let resolve_name = move || drop(sender.send((name.as_str(), 0).to_socket_addrs()));
            std::thread::Builder::new().name("hook-dns".into()).spawn(resolve_name)?;
            Ok(Box::new(receiver.await??) as Addrs)
        })
    }
}
