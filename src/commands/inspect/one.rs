//! One key in full, for people.

use crate::json;
use crate::ops::inspect::{Inspected, KeyDetails, Mark};
use crate::output::Output;
use crate::store::Stored;
use crate::text::{count, excerpt, list, printable, toml_string};
use crate::time::{self, duration};
use crate::value::envelope::Value;

const MOST_LINES: usize = 500;

pub fn print(key: &Inspected, details: &KeyDetails, now: i64, output: &mut Output) {
    let (found, cache) = (&key.entry.found, key.entry.cache);
    let mut fact = |label: &str, text: String| output.paragraph(&format!("{label:<11}"), &text);
    fact(
        "key",
        printable(&found.key)
            + &cache.name.as_ref().map_or(String::new(), |name| {
                format!(" (cache {})", printable(name))
            }),
    );
    fact(
        "state",
        format!("{}: {}", key.state.name(), key.state.meaning()),
    );
    if let Some(detail) = key.detail() {
        fact(
            if key.state == Mark::Foreign {
                "value"
            } else {
                "problem"
            },
            printable(detail),
        );
    }
    if let (Stored::Other(_), Some(advice)) =
        (&found.stored, key.value.as_ref().and_then(Value::advice))
    {
        fact("advice", advice.to_owned());
    }
    for finding in &key.findings {
        fact(
            "finding",
            format!("{}: {}", finding.name(), finding.meaning()),
        );
    }
    if let Some(Value::Envelope(envelope)) = &key.value
        && key.has_any(&[Mark::ExtraMembers])
    {
        fact("fields", list(envelope.extra_members()));
    }
    if let Some(at) = key.expires_at {
        let moment =
            time::rfc3339(at).map_or_else(|| at.to_string(), |_| cache.format.zone.show(at));
        fact(
            "expiry",
            format!("{moment} ({})", duration::relative(at.saturating_sub(now))),
        );
    }
    if key.state != Mark::Missing {
        fact(
            "Redis TTL",
            found.ttl.map_or("none".to_owned(), duration::show),
        );
    }
    let held = found.lock.map_or("free".to_owned(), |lock| {
        let until = lock.ttl.map_or("with no TTL".to_owned(), |ttl| {
            format!("for {} more", duration::show(ttl))
        });
        format!(
            "held by {} {until}",
            excerpt(details.holder.as_deref().unwrap_or(b"someone"), 80)
        )
    });
    fact("lock", format!("{}, {held}", printable(&details.lock)));
    match &found.stored {
        Stored::Bytes(bytes) => fact("size", count(bytes.len() as u64, "byte")),
        Stored::Collection(redis_type, text) => {
            let items = count(redis_type.items(text).len() as u64, "item");
            fact("size", format!("a {} of {items}", redis_type.name()));
        }
        _ => {}
    }

    if let Some(payload) = key.payload() {
        let structured = key.state != Mark::Malformed
            && matches!(payload.trim_ascii_start().first(), Some(b'{' | b'['));
        let text = if structured {
            json::pretty(&payload[..payload.len().min(1 << 18)])
        } else {
            payload.into_owned()
        };
        let mut lines = text.split(|byte| *byte == b'\n');
        output.line("");
        lines
            .by_ref()
            .take(MOST_LINES)
            .for_each(|line| output.line(excerpt(line, 2000)));
        if lines.next().is_some() {
            output.line("... (cut; --json has all of it)");
        }
    }
    if let Some(layout) = &details.layout {
        output.line("\nThis layout in cachectl.toml:");
        for line in layout.config_lines() {
            output.line(format!("  {line}"));
        }
        match layout.zone_setting(&cache.format.zone) {
            Some(zone) => output.line(format!("  zone = {}", toml_string(&zone))),
            None if layout.needs_zone() => {
                output.line("  # zone = \"Asia/Shanghai\"  # required: the application's own")
            }
            None => {}
        }
    }
}
