use jiff::{Timestamp, tz::TimeZone};
use sctl_api::Millis;

/// A time as tables show it.
pub fn local(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

pub fn local_millis(at: Millis) -> String {
    Timestamp::from_millisecond(at).map(local).unwrap_or_default()
}

/// RFC 3339, or a whole number of days, hours or minutes ago.
pub fn parse_moment(text: &str) -> Result<Millis, String> {
    moment(text, Timestamp::now().as_millisecond())
}

fn moment(text: &str, now: Millis) -> Result<Millis, String> {
    let ago = [('d', 86_400_000), ('h', 3_600_000), ('m', 60_000)].into_iter().find_map(|(suffix, unit)| {
        let count: u32 = text.strip_suffix(suffix)?.parse().ok()?;
        Some(now - Millis::from(count) * unit)
    });
    match ago.or_else(|| text.parse().ok().map(Timestamp::as_millisecond)) {
        Some(at) if at >= 0 => Ok(at),
        Some(_) => Err("that is before 1970".into()),
        None => Err("give a time such as 2026-01-31T09:00:00Z, or an age such as 7d, 12h or 30m".into()),
    }
}

/// RFC 3339 only, since an age would lie in the past.
pub fn parse_expiry(text: &str) -> Result<Millis, &'static str> {
    // To the daemon, 0 is no expiry at all.
    text.parse().map(|at: Timestamp| at.as_millisecond().max(1)).map_err(|_| "give a time such as 2030-01-31T09:00:00Z")
}

/// A duration such as `500ms` or `1m30s`, in milliseconds.
pub fn parse_timeout(text: &str) -> Result<i32, String> {
    let duration = humantime::parse_duration(text).map_err(|_| "give a duration such as 500ms, 30s or 1m30s")?;
    i32::try_from(duration.as_millis()).ok().filter(|&ms| ms >= 1).ok_or("it must be between 1ms and 24 days".into())
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const NOW: Millis = 1_000_000_000_000;

    #[test]
    fn moments_are_ages_or_rfc_3339() {
        assert_eq!(moment("7d", NOW), Ok(NOW - 604_800_000));
        assert_eq!(moment("30m", NOW), Ok(NOW - 1_800_000));
        assert_eq!(moment("1970-01-01T01:00:01+01:00", NOW), Ok(1000));
        for bad in ["", "7", "1.5h", "-1d", "3w", "2026-01-31", "1969-12-31T00:00:00Z", "99999d"] {
            assert!(moment(bad, NOW).is_err(), "{bad}");
        }
    }

    #[test]
    fn timeouts_need_a_unit_and_a_millisecond() {
        assert_eq!(["500ms", "1m30s", "1.5s"].map(parse_timeout), [Ok(500), Ok(90_000), Ok(1500)]);
        for bad in ["", "5", "0s", "10us", "-1s", "30d"] {
            assert!(parse_timeout(bad).is_err(), "{bad}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_parses_is_in_range(text in "[-+]?[0-9]{0,21}(d|h|m|s|ms|é)?") {
            prop_assert!(moment(&text, NOW).map_or(true, |at| (0..=NOW).contains(&at)));
            prop_assert!(parse_timeout(&text).map_or(true, |ms| ms >= 1));
        }
    }
}
