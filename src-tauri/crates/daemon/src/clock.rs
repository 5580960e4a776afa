//! The time, for the state machines that are handed it.

use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};
use sctl_api::Millis;

pub fn now() -> Millis {
    Timestamp::now().as_millisecond()
}

pub fn now_rfc3339() -> String {
    rfc3339(now())
}

pub fn rfc3339(time: Millis) -> String {
    format!("{:.3}", Timestamp::from_millisecond(time).unwrap_or_default())
}

/// The end of the local day.
pub fn tonight() -> Millis {
    ZonedDateTime::now().end_of_day().map_or_else(|_| now(), |end| end.timestamp().as_millisecond())
}

pub async fn sleep_until(time: Millis) {
    tokio::time::sleep(Duration::from_millis((time - now()).try_into().unwrap_or(0))).await;
}
