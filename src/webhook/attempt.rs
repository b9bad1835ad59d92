//! One attempt of a delivery: sends the request, reads the response, and classifies an error.

use std::cell::Cell;
use std::time::Duration;

use reqwest::header::CONTENT_ENCODING;
use reqwest::{Client, Request, Response, StatusCode};
use tokio::time::{Instant, timeout_at};

use super::client::format_root_cause;
use super::retry_after::parse_retry_after;
use crate::model::{Endpoint, Failure};
use crate::system::resource_error::{find_descriptor_error, is_resource_error};

const DISCARD_TIMEOUT: Duration = Duration::from_millis(100);
/// An unfinished body is searched for a deny at this interval.
const DENY_CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// How long the body of an error response may delay a retry.
const RETRIED_BODY_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(super) enum ResponseBody<'a> {
    /// `is_deny` receives the body of a failed attempt, which may be truncated. A deny ends the delivery.
    Required { is_deny: &'a dyn Fn(&str) -> bool },
    /// Only the status matters. The body is read briefly, so that the connection can be reused.
    Discarded,
}

pub(super) struct DeliveryError {
    pub failure: Failure,
    pub status: Option<StatusCode>,
    pub retry_after: Option<Duration>,
    /// As much of the response body as has arrived.
    pub body: String,
    pub is_transient: bool,
}

impl From<Failure> for DeliveryError {
    fn from(failure: Failure) -> Self {
        DeliveryError { failure, status: None, retry_after: None, body: String::new(), is_transient: false }
    }
}

pub(super) struct Attempt<'a> {
    pub client: Client,
    pub request: Request,
    pub endpoint: &'a Endpoint,
    pub response_limit: usize,
    pub body_mode: ResponseBody<'a>,
    /// The timeout of the whole delivery, which ends at `deadline`.
    pub timeout: Duration,
    pub deadline: Instant,
    pub request_count: Cell<usize>,
}

impl Attempt<'_> {
    /// Returns the response body, by `deadline`.
    pub async fn send_request(&self) -> Result<String, DeliveryError> {
        self.request_count.update(|count| count + 1);
        let request = self.request.try_clone().expect("the body is in memory");
        let response = timeout_at(self.deadline, self.client.execute(request))
            .await
            .map_err(|_| Failure::from_timeout(self.timeout))?
            .map_err(|error| self.create_connection_error(error))?;
        let status_error = self.find_status_error(&response);

        let mut body = Vec::new();
        let ResponseBody::Required { is_deny } = self.body_mode else {
            if status_error.is_none() {
                let _ = self.read_body(response, &mut body, Instant::now() + DISCARD_TIMEOUT, &|_| false).await;
            }
            return status_error.map_or(Ok(String::new()), Err);
        };
        let will_retry = status_error.as_ref().is_some_and(|error| error.is_transient)
            && self.request_count.get() <= self.endpoint.max_retries;
        let deadline =
            if will_retry { self.deadline.min(Instant::now() + RETRIED_BODY_TIMEOUT) } else { self.deadline };
        let read_result = self.read_body(response, &mut body, deadline, is_deny).await;
        let body = String::from_utf8_lossy(&body).into_owned();
        match status_error.or(read_result.err()) {
            Some(error) => Err(DeliveryError { is_transient: error.is_transient && !is_deny(&body), body, ..error }),
            None => Ok(body),
        }
    }

    fn find_status_error(&self, response: &Response) -> Option<DeliveryError> {
        let status = Some(response.status()).filter(|status| !status.is_success())?;
        Some(DeliveryError {
            status: Some(status),
            retry_after: parse_retry_after(response),
            is_transient: status.is_server_error()
                || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS),
            ..Failure::from_hook_error(format!("{} responded with {status}", self.endpoint.get_origin())).into()
        })
    }

    /// On an error, `body` keeps the part that has arrived.
    async fn read_body(
        &self,
        mut response: Response,
        body: &mut Vec<u8>,
        deadline: Instant,
        is_deny: &dyn Fn(&str) -> bool,
    ) -> Result<(), DeliveryError> {
        let mut check_time = Instant::now() + DENY_CHECK_INTERVAL;
        let mut checked_bytes = 0;
        loop {
            if let Ok(chunk) = timeout_at(check_time.min(deadline), response.chunk()).await {
                match chunk.map_err(|error| self.create_connection_error(error))? {
                    Some(chunk) => body.extend_from_slice(&chunk),
                    None => break,
                }
            }
            if body.len() > self.response_limit {
                return Err(Failure::from_output_limit(self.response_limit).into());
            }
            if Instant::now() >= deadline {
                return Err(Failure::from_timeout(self.timeout).into());
            }
            if Instant::now() >= check_time {
                if body.len() > checked_bytes && is_deny(&String::from_utf8_lossy(body)) {
                    let summary = format!("{} did not finish its response", self.endpoint.get_origin());
                    return Err(Failure::from_hook_error(summary).into());
                }
                checked_bytes = body.len();
                check_time = Instant::now() + DENY_CHECK_INTERVAL;
            }
        }
        // The client removes this header from a response that it decodes.
        let encoding = response.headers().get(CONTENT_ENCODING).filter(|encoding| *encoding != "identity");
        if encoding.is_some() && str::from_utf8(body).is_err() {
            return Err(Failure::from_runner_error("the response has an unsupported Content-Encoding").into());
        }
        Ok(())
    }

    fn create_connection_error(&self, error: reqwest::Error) -> DeliveryError {
        // A lack of resources is a failure of the host, not of the service.
        let is_runner_error = is_resource_error(&error) || find_descriptor_error().is_some();
        let summary = format!("could not reach {}: {}", self.endpoint.get_origin(), format_root_cause(error));
        let failure =
            if is_runner_error { Failure::from_runner_error(summary) } else { Failure::from_hook_error(summary) };
        DeliveryError { is_transient: true, ..failure.into() }
    }
}
