//! One delivery of an HTTP request: all attempts share one deadline and one delivery id.

use std::cell::Cell;
use std::fmt::Display;
use std::time::{Duration, Instant};

use backon::{ExponentialBuilder, Retryable};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use reqwest::header::{ACCEPT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderValue};

use super::attempt::{Attempt, DeliveryError, ResponseBody};
use super::client::{HttpClients, format_root_cause};
use crate::model::{Endpoint, Failure, HttpRequest, RawOutput};
use crate::system::cancellation::CancellationToken;
use crate::system::environment::Environment;

const MIN_CALL_RETRY_DELAY: Duration = Duration::from_millis(100);
/// Every later batch waits for a retry. During a longer outage, the batcher's own backoff applies.
const MIN_BATCH_RETRY_DELAY: Duration = Duration::from_millis(20);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(5);

pub struct WebhookRequest<'a> {
    pub endpoint: &'a Endpoint,
    pub env: &'a Environment,
    pub request: HttpRequest,
    pub timeout: Duration,
    pub response_limit: usize,
    pub cancellation: &'a CancellationToken,
}

/// Blocks until the response has arrived. After a failure, `stdout` has as much of the body as has arrived.
///
/// If `is_deny` holds for such a body, the request is not retried, and the remainder of the body is not awaited.
pub fn call_webhook(clients: &HttpClients, request: WebhookRequest, is_deny: &dyn Fn(&str) -> bool) -> RawOutput {
    match deliver_request(clients, request, ResponseBody::Required { is_deny }) {
        Ok(body) => RawOutput::from_stdout(body),
        Err(error) => RawOutput { stdout: error.body, ..RawOutput::from_failure(error.failure) },
    }
}

/// Retries transient errors, and returns the response body.
pub(super) fn deliver_request(
    clients: &HttpClients,
    webhook: WebhookRequest,
    body_mode: ResponseBody,
) -> Result<String, DeliveryError> {
    let WebhookRequest { endpoint, env, request, timeout, response_limit, cancellation } = webhook;
    let deadline = Instant::now() + timeout;
    let runtime = clients.get_runtime().map_err(Failure::from_runner_error)?;
    let client = clients.get_client(&endpoint.url, env).map_err(Failure::from_runner_error)?;
    let headers = build_headers(endpoint, env, &request.extra_headers)?;
    let builder = client.request(endpoint.method.clone(), endpoint.url.clone()).headers(headers).body(request.body);
    let request = builder.build().map_err(|error| Failure::from_hook_error(format_root_cause(error)))?;
    let attempt = Attempt {
        client,
        request,
        endpoint,
        response_limit,
        body_mode,
        timeout,
        deadline: deadline.into(),
        request_count: Cell::new(0),
    };

    let min_retry_delay = match body_mode {
        ResponseBody::Required { .. } => MIN_CALL_RETRY_DELAY,
        ResponseBody::Discarded => MIN_BATCH_RETRY_DELAY,
    };
    let backoff = ExponentialBuilder::new()
        .with_min_delay(min_retry_delay)
        .with_max_delay(MAX_RETRY_DELAY)
        .with_jitter()
        .with_max_times(endpoint.max_retries);
    let attempts =
        (|| attempt.send_request()).retry(backoff).when(|error| error.is_transient).adjust(|error, delay| {
            let backoff_delay = delay?;
            let delay = error.retry_after.unwrap_or(backoff_delay);
            // Waiting past the deadline would replace the real cause with a timeout.
            (Instant::now() + delay < deadline).then_some(delay)
        });
    let (cancellation_sender, cancellation_receiver) = tokio::sync::oneshot::channel::<()>();
    let _cancellation_guard = cancellation.register_waker(move || drop(cancellation_sender));
    runtime.block_on(async {
        // The runtime has been idle, so it has not noticed the connections that servers have closed.
        poll_connections().await;
        let result = tokio::select! {
            result = attempts => result,
            _ = cancellation_receiver => Err(Failure::from_cancellation().into()),
        };
        // Closes an abandoned connection, or returns a reusable one to the pool.
        poll_connections().await;
        result
    })
}

fn build_headers(
    endpoint: &Endpoint,
    env: &Environment,
    extra_headers: &[(&'static str, String)],
) -> Result<HeaderMap, Failure> {
    let to_header_value = |name: &dyn Display, text: &str| {
        HeaderValue::try_from(text)
            .map_err(|_| Failure::from_hook_error(format!("its header {name} contains a control character")))
    };
    let mut headers = HeaderMap::new();
    for (name, template) in &endpoint.headers {
        headers.append(name, to_header_value(name, endpoint.expand_header_value(template, env).trim())?);
    }
    headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
    // Compression may buffer a deny. A response that is compressed regardless is decoded.
    headers.entry(ACCEPT_ENCODING).or_insert(HeaderValue::from_static("identity"));
    let delivery_id = ("x-hook-delivery-id", uuid::Uuid::new_v4().to_string());
    for (name, text) in extra_headers.iter().chain([&delivery_id]) {
        headers.insert(*name, to_header_value(name, &utf8_percent_encode(text, CONTROLS).to_string())?);
    }
    Ok(headers)
}

/// The first yield polls the sockets, and the second runs the tasks that this woke.
async fn poll_connections() {
    tokio::task::yield_now().await;
    tokio::task::yield_now().await;
}
