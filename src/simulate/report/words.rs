//! Figures as a report writes them.

use std::time::Duration;

use crate::simulate::assertion::CheckedAssertion;
use crate::simulate::search::Bracket;
use crate::simulate::strategy::Strategy;
use crate::text::number;
use crate::time::duration;

/// `0.20 ms`, `214 ms`, `2.50 s`.
pub fn millis(ms: f64) -> String {
    match ms {
        0.0 => "0".to_owned(),
        ..10.0 => format!("{ms:.2} ms"),
        ..1000.0 => format!("{ms:.0} ms"),
        ..100_000.0 => format!("{:.2} s", ms / 1000.0),
        _ => duration::show(ms as i64),
    }
}

/// `200ms`, `1.25s`, `1h30m`: as it would be typed.
pub fn length(length: Duration) -> String {
    match length.as_micros() {
        0 => "0s".to_owned(),
        micros @ ..1_000_000 => format!("{}ms", micros as f64 / 1e3),
        micros @ ..60_000_000 => format!("{}s", micros as f64 / 1e6),
        _ => duration::show_length(length),
    }
}

/// It never rounds to 0% or to 100%.
pub fn percent(share: f64) -> String {
    match share {
        0.0 => "0%".to_owned(),
        ..0.0005 => "<0.1%".to_owned(),
        0.9995..1.0 => ">99.9%".to_owned(),
        1.0 => "100%".to_owned(),
        _ => format!("{:.1}%", share * 100.0),
    }
}

pub fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// `1,200`, `2.5`, `0.033`.
pub fn amount(value: f64) -> String {
    let digits = match value {
        ..1.0 => 3,
        ..10.0 => 2,
        ..100.0 => 1,
        _ => return number(value.round() as u64),
    };
    let text = format!("{value:.digits$}");
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// `a`, `a and b`, `a, b and c`.
pub fn series(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [rest @ .., last] => format!("{} and {last}", rest.join(", ")),
    }
}

/// Text that stays text in a page, and inside a quoted attribute.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// In a sentence, `none` would read as "no strategy".
pub fn mentioned(name: &'static str) -> &'static str {
    if name == Strategy::None.name() {
        return Strategy::None.gloss();
    }
    name
}

/// How far the figure is from its limit: `4.6 under (92%)`, `280 over, 3/8 seeds`.
pub fn margin(check: &CheckedAssertion, seeds: usize) -> String {
    if !check.has_requests {
        return "no request arrived".to_owned();
    }
    let gap = (check.actual - check.limit).abs();
    let side = if check.actual < check.limit {
        "under"
    } else {
        "over"
    };
    let mut text = match gap {
        0.0 => "at the limit".to_owned(),
        _ => format!("{} {side}", amount(gap)),
    };
    if gap > 0.0 && gap < check.limit {
        text += &format!(" ({:.0}%)", gap / check.limit * 100.0);
    }
    if !check.passed && seeds > 1 {
        text += &format!(", {}/{seeds} seeds", check.failed_seeds.len());
    }
    text
}

/// The value up to which a strategy holds, and that at which it fails.
pub fn breaking_point(bracket: Bracket) -> [String; 2] {
    let holds = bracket.value.map_or("never holds".to_owned(), amount);
    [
        holds,
        bracket.fails_at.map_or("not reached".to_owned(), amount),
    ]
}
