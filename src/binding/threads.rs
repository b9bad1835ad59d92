//! Runs blocking work on behalf of a JavaScript thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use napi::Env;
use napi::bindgen_prelude::Object;

use crate::process::RunnerId;
use crate::system::cancellation::CancellationToken;
use crate::system::completion::Completion;
use crate::system::thread_pool::ThreadPool;

const TERMINATION_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Returns a promise for the result of `work`. `guard` is dropped after the promise is resolved.
pub(super) fn spawn_promise<'env>(
    env: &'env Env,
    pool: &ThreadPool,
    runner_id: RunnerId,
    work: impl FnOnce() -> Option<String> + Send + 'static,
    guard: impl Send + 'static,
) -> napi::Result<Object<'env>> {
    let (deferred, promise) = env.create_deferred()?;
    pool.spawn_task(runner_id.number, move || {
        let result = catch_unwind(AssertUnwindSafe(work));
        deferred.resolve(move |_| result.map_err(|_| napi::Error::from_reason("hook-runner's native core panicked")));
        drop(guard);
    });
    Ok(promise)
}

/// Returns a promise that resolves when all clones that `start_work` made were dropped. It occupies no thread.
pub(super) fn create_completion_promise(env: &Env, start_work: impl FnOnce(&Completion)) -> napi::Result<Object<'_>> {
    let (deferred, promise) = env.create_deferred()?;
    start_work(&Completion::new(move || deferred.resolve(|_| Ok(()))));
    Ok(promise)
}

/// Always false on platforms where this cannot be determined, which costs only speed.
pub(super) fn is_main_thread() -> bool {
    cfg_select! {
        target_os = "linux" => rustix::thread::gettid() == rustix::process::getpid(),
        _ => false,
    }
}

/// Blocks on `work`, and cancels it if the worker is terminated, since termination waits for a native call to return.
pub(super) fn run_until_terminated<T: Send>(
    env: Env,
    cancellation: &CancellationToken,
    work: impl Fn() -> T + Sync,
) -> napi::Result<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        let work = &work;
        let run_work = move || drop(sender.send(work()));
        if std::thread::Builder::new().name("hook-call".into()).spawn_scoped(scope, run_work).is_err() {
            return Ok(work());
        }
        loop {
            match receiver.recv_timeout(TERMINATION_CHECK_INTERVAL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) if is_terminating(env) => cancellation.cancel(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(error @ RecvTimeoutError::Disconnected) => return Err(napi::Error::from_reason(error.to_string())),
            }
        }
    })
}

/// Once a worker is terminating, Node rejects every call that could run JavaScript.
fn is_terminating(env: Env) -> bool {
    env.get_global().and_then(|global| env.strict_equals(global, env.get_global()?)).is_err()
}
