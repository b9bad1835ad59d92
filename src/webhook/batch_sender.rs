//! Sends the events of a spool to its collector, and interprets the collector's responses.

use std::io;
use std::time::Duration;

use reqwest::StatusCode;

use super::batch_target::BatchTarget;
use super::client::HttpClients;
use super::spool::{DrainMode, DrainResult, SendResult, Spool};
use crate::model::NoticeQueue;
use crate::system::cancellation::CancellationToken;
use crate::text::format::format_count;

/// A send that failed and will be retried.
pub(super) struct TransientError {
    pub cause: String,
    pub retry_after: Option<Duration>,
}

pub(super) struct BatchSender<'a> {
    pub spool: &'a Spool,
    pub target: &'a BatchTarget,
    pub clients: &'a HttpClients,
    pub notices: &'a NoticeQueue,
    pub cancellation: &'a CancellationToken,
    /// The collector has accepted or permanently rejected a batch.
    pub has_made_progress: bool,
}

impl BatchSender<'_> {
    pub fn drain_spool(&mut self, mode: DrainMode) -> Result<DrainResult, TransientError> {
        self.spool.drain_events(self.target.batching.batch_size, mode, |events| self.send_batch(events))
    }

    fn send_batch(&mut self, events: &[String]) -> Result<SendResult, TransientError> {
        let Err(error) = self.target.send_batch(events, self.clients, self.cancellation) else {
            self.has_made_progress = true;
            return Ok(SendResult::Accepted);
        };
        if error.status == Some(StatusCode::PAYLOAD_TOO_LARGE) && events.len() > 1 {
            return Ok(SendResult::TooLarge);
        }
        let cause = error.failure.format_cause();
        if !error.status.is_some_and(is_permanent_rejection) {
            return Err(TransientError { cause, retry_after: error.retry_after });
        }
        self.has_made_progress = true;
        let (name, path) = (&self.target.hook_name, self.spool.get_dead_letter_path());
        let rejected_events = format_count(events.len(), "rejected event");
        self.notices.push_global(format!("Hook {name} moved {rejected_events} to {}: {cause}", path.display()));
        Ok(SendResult::Rejected)
    }
}

impl From<io::Error> for TransientError {
    fn from(error: io::Error) -> Self {
        TransientError { cause: error.to_string(), retry_after: None }
    }
}

/// 401, 403, 407, 408 and 429 say nothing about the batch's content, so they are retried.
fn is_permanent_rejection(status: StatusCode) -> bool {
    status.is_client_error() && !matches!(status.as_u16(), 401 | 403 | 407 | 408 | 429)
}
