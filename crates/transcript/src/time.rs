//! Times, as programs and people spell them.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

use crate::Timestamp;

const DATES: &[&str] =
    &["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%B %d, %Y", "%B %d %Y", "%d-%b-%Y", "%d.%m.%Y"];
const CLOCKS: &[&str] = &["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%H%M%S"];

/// Reads RFC 3339 and its looser relatives, RFC 2822, a bare date, or seconds, milliseconds, microseconds or
/// nanoseconds since 1970. A date that could be read in two ways, such as `01/02/2026`, gives `None`.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    DateTime::parse_from_rfc3339(text)
        .ok()
        .or_else(|| since_epoch(text))
        .or_else(|| date_and_clock(text))
        .or_else(|| DateTime::parse_from_rfc2822(text).ok())
}

fn since_epoch(text: &str) -> Option<Timestamp> {
    let number: f64 = text.parse().ok()?;
    // Each unit's range covers 1973 to 5138, and the ranges do not overlap.
    let micros = match number {
        1e8..1e11 => number * 1e6,
        1e11..1e14 => number * 1e3,
        1e14..1e17 => number,
        1e17..1e20 => number / 1e3,
        _ => return None,
    };
    DateTime::from_timestamp_micros(micros.round() as i64).map(Into::into)
}

fn date_and_clock(text: &str) -> Option<Timestamp> {
    let date = |format| NaiveDate::parse_and_remainder(text, format).ok().filter(|(date, _)| is_plausible(*date));
    let (date, rest) = match (date("%d/%m/%Y"), date("%m/%d/%Y")) {
        (Some(day_first), Some(month_first)) if day_first != month_first => return None,
        (Some(only), _) | (_, Some(only)) => only,
        (None, None) => DATES.iter().copied().chain(["%Y%m%d"]).find_map(date)?,
    };
    let rest = rest.trim_start_matches(['T', 't', ' ', ',']);
    let (clock, zone) = match rest {
        "" => (NaiveTime::MIN, ""),
        _ => CLOCKS.iter().find_map(|format| NaiveTime::parse_and_remainder(rest, format).ok())?,
    };
    let local = NaiveDateTime::new(date, clock);
    match zone.trim().trim_start_matches("UTC").trim_start_matches("GMT") {
        "" | "Z" | "z" => Some(local.and_utc().into()),
        offset => DateTime::parse_from_str(&format!("{local} {offset}"), "%Y-%m-%d %H:%M:%S%.f %#z").ok(),
    }
}

/// `%Y` also takes two digits, which would turn `03/04/26` into a day in antiquity.
fn is_plausible(date: NaiveDate) -> bool {
    (1970..=9999).contains(&chrono::Datelike::year(&date))
}

#[cfg(test)]
mod tests {
    use super::parse_time;

    #[test]
    fn spellings_of_one_moment_agree() {
        let expected = parse_time("2026-03-14T09:30:00Z");
        assert!(expected.is_some());
        for text in [
            "2026-03-14 09:30:00",
            "2026-03-14T09:30",
            "2026-03-14 16:30:00 +0700",
            "2026-03-14 11:30:00+02",
            "2026/03/14 09:30:00 UTC",
            "14/03/2026 09:30",
            "3/14/2026 9:30 AM",
            "March 14, 2026 09:30",
            "20260314T093000Z",
            "Sat, 14 Mar 2026 09:30:00 GMT",
            "1773480600",
            "1773480600000",
        ] {
            assert_eq!(parse_time(text), expected, "{text}");
        }
    }

    #[test]
    fn nothing_is_guessed() {
        for text in ["01/02/2026", "03/04/26", "yesterday", "", "7", "NaN", "2026-03-14 09:30 PST"] {
            assert_eq!(parse_time(text), None, "{text}");
        }
    }
}
