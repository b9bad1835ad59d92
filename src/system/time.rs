//! Times and durations in the form that records use.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Serializes as ISO 8601 with milliseconds. Formatting is deferred until then, since most records are never read.
#[derive(Clone, Copy)]
pub struct Timestamp(pub SystemTime);

impl Timestamp {
    pub fn now() -> Self {
        Timestamp(SystemTime::now())
    }

    pub fn to_jiff(self) -> jiff::Timestamp {
        jiff::Timestamp::try_from(self.0).unwrap_or_default()
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:.3}", self.to_jiff()))
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let timestamp: jiff::Timestamp =
            String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)?;
        SystemTime::try_from(timestamp).map(Timestamp).map_err(serde::de::Error::custom)
    }
}

/// Converts `duration` to milliseconds with microsecond precision.
pub fn to_milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
