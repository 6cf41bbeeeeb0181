//! Many keys, for people: a table, the counts, and when they go stale.

use crate::key::{Key, natural_order};
use crate::ops::inspect::{Census, Inspected, Mark};
use crate::output::table::TextTable;
use crate::output::{Output, chart};
use crate::text::{count, excerpt, number, printable};
use crate::time::{self, DAY, Zone, duration};

pub const HEADER: [&str; 7] = [
    "KEY",
    "STATE",
    "EXPIRY",
    "REDIS TTL",
    "BYTES",
    "NOTES",
    "DATA",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListingData {
    Shown,
    Hidden,
}

pub fn row(key: &Inspected, now: i64, data: ListingData) -> Vec<String> {
    let found = &key.entry.found;
    let payload = match data {
        ListingData::Shown => key.payload(),
        ListingData::Hidden => None,
    };
    let notes: Vec<&str> = key
        .findings
        .iter()
        .map(|finding| finding.name())
        .chain(key.detail())
        .collect();
    vec![
        printable(&found.key),
        key.state.name().to_owned(),
        key.expires_at
            .map(|at| duration::relative(at.saturating_sub(now)))
            .unwrap_or_default(),
        found.ttl.map(duration::show).unwrap_or_default(),
        found
            .stored
            .bytes()
            .map(|bytes| number(bytes.len() as u64))
            .unwrap_or_default(),
        printable(notes.join(", ")),
        payload
            .map(|payload| excerpt(payload, 200))
            .unwrap_or_default(),
    ]
}

/// The first keys in natural order, whatever order the scan gives them in.
pub struct Listing {
    limit: usize,
    rows: Vec<(Key, Vec<String>)>,
    /// No key from this one on can be among the first.
    cutoff: Option<Key>,
}

impl Listing {
    pub fn new(limit: usize) -> Listing {
        Listing {
            limit,
            rows: Vec::new(),
            cutoff: None,
        }
    }

    pub fn offer(&mut self, key: &Inspected, now: i64, data: ListingData) {
        let found = &key.entry.found;
        if self
            .cutoff
            .as_ref()
            .is_some_and(|cutoff| natural_order(&found.key) >= natural_order(cutoff))
        {
            return;
        }
        self.rows.push((found.key.clone(), row(key, now, data)));
        if self.rows.len() > self.limit.saturating_mul(2) {
            self.trim();
        }
    }

    fn trim(&mut self) {
        self.rows
            .sort_by(|a, b| natural_order(&a.0).cmp(&natural_order(&b.0)));
        self.cutoff = self.rows.get(self.limit).map(|(key, _)| key.clone());
        self.rows.truncate(self.limit);
    }

    pub fn print(mut self, offered: usize, output: &mut Output) {
        self.trim();
        let shown = self.rows.len();
        let mut table = TextTable::new(HEADER).right_aligned([4]);
        self.rows.into_iter().for_each(|(_, row)| table.row(row));
        table.print(output);
        if offered > shown {
            let advice = if output.is_terminal() {
                "--limit N lists more, and --state picks which"
            } else {
                "see --limit and --state"
            };
            let more = number((offered - shown) as u64);
            output.line(format!("... and {more} more; {advice}"));
        }
        if offered > 0 {
            output.line("");
        }
    }
}

pub fn summary(census: &Census, output: &mut Output) {
    if census.total == 0 {
        return output.line("no keys match");
    }
    let present = || Mark::all().filter(|mark| census.count(*mark) > 0);
    let states: Vec<String> = present()
        .filter(|mark| mark.is_state())
        .map(|mark| format!("{} {}", number(census.count(mark)), mark.name()))
        .collect();
    output.paragraph(
        "",
        &format!("{}: {}", count(census.total, "key"), states.join(", ")),
    );
    for mark in present().filter(|mark| !matches!(mark, Mark::Fresh | Mark::Stale)) {
        output.paragraph(
            &format!("  {} {}: ", number(census.count(mark)), mark.name()),
            mark.meaning(),
        );
    }

    let (buckets, width) = census.histogram();
    let zone = Zone::default();
    let Some(busiest) = census.busiest_second() else {
        return;
    };
    let today = buckets
        .iter()
        .all(|bucket| bucket.start - time::now() < DAY / 2);
    let clock = |at: i64| {
        zone.show_wall(at)
            .split_off(if today { "2030-01-02 ".len() } else { 0 })
    };
    let most = buckets.iter().map(|bucket| bucket.keys).max().unwrap_or(0);
    output.line(format!(
        "\nWhen fresh keys go stale ({} a row):",
        duration::show(width)
    ));
    for bucket in &buckets {
        let keys = number(bucket.keys);
        let digits = number(most).len();
        output.line(
            format!(
                "  {}  {keys:>digits$}  {}",
                clock(bucket.start),
                chart::bar(bucket.keys, most, 40)
            )
            .trim_end(),
        );
    }
    let when = duration::relative(busiest.start - time::now());
    output.line(format!(
        "Busiest second: {} at {} ({when})",
        count(busiest.keys, "key"),
        clock(busiest.start)
    ));
}
