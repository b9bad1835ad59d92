//! The addon's only mutable global state: the resources of the process, and the context of each JavaScript thread.

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock};

use napi::Env;

use crate::engine::{HostContext, SharedResources};

static SHARED_RESOURCES: LazyLock<Arc<SharedResources>> = LazyLock::new(Arc::default);

thread_local! {
    static HOST_CONTEXT: OnceCell<HostContext> = const { OnceCell::new() };
}

pub(super) fn get_or_create_host_context(env: Env, bootstrap_directory: String) -> napi::Result<HostContext> {
    if let Some(host) = find_host_context() {
        return Ok(HostContext { bootstrap_directory: bootstrap_directory.into(), ..host });
    }
    let host = HostContext::new(SHARED_RESOURCES.clone(), bootstrap_directory.into());
    // A terminated worker emits no `exit` event, so the context is also shut down from a cleanup hook.
    env.add_env_cleanup_hook(host.clone(), |host| host.shut_down())?;
    Ok(HOST_CONTEXT.with(|context| context.get_or_init(|| host).clone()))
}

pub(super) fn find_host_context() -> Option<HostContext> {
    HOST_CONTEXT.with(|context| context.get().cloned())
}
