//! Parses the `Retry-After` header.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::Response;
use reqwest::header::RETRY_AFTER;

/// Accepts a number of seconds, or an HTTP date in the future.
pub(super) fn parse_retry_after(response: &Response) -> Option<Duration> {
    let text = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = text.parse::<u32>() {
        return Some(Duration::from_secs(seconds.into()));
    }
    Duration::try_from(parse_http_date(text)?.duration_since(Timestamp::now())).ok()
}

/// RFC 9110 requires recipients to accept its two obsolete date formats too.
fn parse_http_date(text: &str) -> Option<Timestamp> {
    const FORMATS: [&str; 3] = ["%a, %d %b %Y %T GMT", "%A, %d-%b-%y %T GMT", "%a %b %e %T %Y"];
    let datetime = FORMATS.iter().find_map(|format| jiff::civil::DateTime::strptime(format, text).ok())?;
    jiff::tz::Offset::UTC.to_timestamp(datetime).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_all_three_http_date_formats() {
        for text in ["Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994"] {
            assert_eq!(parse_http_date(text).map(Timestamp::as_second), Some(784_111_777), "{text}");
        }
        assert_eq!(parse_http_date("tomorrow"), None);
    }
}
