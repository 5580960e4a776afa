//! The time, for the state machines that are handed it.

use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};
use sctl_api::Millis;
pub use sctl_api::text::rfc3339;

pub fn now() -> Millis {
    Timestamp::now().as_millisecond()
}

pub fn now_rfc3339() -> String {
    rfc3339(now())
}

/// The end of the local day.
pub fn tonight() -> Millis {
    ZonedDateTime::now().end_of_day().map_or_else(|_| now(), |end| end.timestamp().as_millisecond())
}

pub async fn sleep_until(time: Millis) {
    tokio::time::sleep(Duration::from_millis((time - now()).try_into().unwrap_or(0))).await;
}
