//! The table and the JSON of a Redis's families, which `init` and `inspect` share.

use serde_json::{Value, json};

use crate::ops::families::{FamilyKind, Keyspace, Sampled};
use crate::ops::init::Draft;
use crate::output::Output;
use crate::output::table::TextTable;
use crate::text::{count, excerpt, number};
use crate::time::{Zone, duration};

const USUAL_SAMPLE: u64 = 500_000;
pub const MOST_ROWS: usize = 50;

#[derive(clap::Args)]
pub struct SampleFlag {
    /// Scan about this many keys to find families, such as cache:shop:{id} [default: 500000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    sample: Option<u64>,
}

impl SampleFlag {
    pub fn is_given(&self) -> bool {
        self.sample.is_some()
    }

    pub fn keys(&self) -> u64 {
        self.sample.unwrap_or(USUAL_SAMPLE)
    }
}

pub struct FamilyListing<'a> {
    pub keyspace: &'a Keyspace,
    pub zone: &'a Zone,
    /// What `init` has found of some families.
    pub drafts: &'a [Draft<'a>],
}

impl FamilyListing<'_> {
    pub fn draft_of(&self, sampled: &Sampled) -> Option<&Draft<'_>> {
        let mut drafts = self.drafts.iter();
        drafts.find(|draft| std::ptr::eq(draft.sampled, sampled))
    }

    fn template(&self, sampled: &Sampled) -> String {
        self.draft_of(sampled)
            .map_or_else(|| sampled.family.template(), Draft::key)
    }

    fn table_of(&self, sampled: &Sampled) -> Option<String> {
        let found = self.draft_of(sampled)?.table.as_ref()?;
        Some(found.table.full_name())
    }

    /// Printable.
    pub fn name(&self, sampled: &Sampled) -> String {
        let template = excerpt(self.template(sampled), 60);
        if sampled.family.is_java_serialized() {
            format!("{template} (Java-serialized)")
        } else {
            template
        }
    }

    /// A family's count, marked if it is an estimate.
    pub fn keys(&self, sampled: &Sampled) -> String {
        let mark = if self.keyspace.is_sample { "~" } else { "" };
        format!("{mark}{}", number(sampled.count))
    }

    pub fn records(&self) -> Vec<Value> {
        let record = |sampled: &Sampled| {
            json!({
                "key": self.template(sampled),
                "count": sampled.count,
                "kind": sampled.kind.name(),
                "table": self.table_of(sampled),
                "type": sampled.redis_type(),
                "bytes": sampled.bytes(),
                "longest_life_ms": self.longest_life(sampled),
                "java_serialized_keys": sampled.family.is_java_serialized(),
            })
        };
        self.keyspace.families.iter().map(record).collect()
    }

    pub fn scan(&self) -> Value {
        json!({
            "scanned": self.keyspace.scanned,
            "total": self.keyspace.total,
            "sample": self.keyspace.is_sample,
            "more_families": self.keyspace.unread_families,
        })
    }

    pub fn print(&self, most_rows: usize, output: &mut Output) {
        let keyspace = self.keyspace;
        let header = [
            "FAMILY", "KEYS", "TYPE", "KIND", "BYTES", "LIFETIME", "TABLE",
        ];
        let mut table = TextTable::new(header).right_aligned([1, 4]);
        for sampled in keyspace.families.iter().take(most_rows) {
            table.row(vec![
                self.name(sampled),
                self.keys(sampled),
                excerpt(sampled.redis_type().unwrap_or_default(), 20),
                sampled.kind.name().to_owned(),
                sampled.bytes().map(number).unwrap_or_default(),
                self.lifetime(sampled),
                excerpt(self.table_of(sampled).unwrap_or_default(), 64),
            ]);
        }
        table.print(output);
        let hidden = keyspace.families.len().saturating_sub(most_rows) as u64;
        if hidden + keyspace.unread_families > 0 {
            let more = number(hidden + keyspace.unread_families);
            output.line(format!("... and {more} smaller"));
        }
        if keyspace.is_sample {
            let total = keyspace.total.map(|total| format!(" of {}", number(total)));
            let text = format!(
                "This is a sample of {}{}: counts are not exact, and a small family may be \
                 missing. --sample N scans more.",
                count(keyspace.scanned, "key"),
                total.unwrap_or_default()
            );
            output.paragraph("", &text);
        } else if keyspace.families.is_empty() {
            output.line("Redis has no keys");
        }
    }

    fn longest_life(&self, sampled: &Sampled) -> Option<i64> {
        let found = self.draft_of(sampled).and_then(|draft| draft.zone.as_ref());
        sampled.longest_life(found.map_or(self.zone, |choice| &choice.zone))
    }

    fn lifetime(&self, sampled: &Sampled) -> String {
        match self.longest_life(sampled) {
            Some(life @ 1..) => format!("<= {}", duration::show(life)),
            Some(_) => "stale".to_owned(),
            None if matches!(sampled.kind, FamilyKind::Unknown | FamilyKind::Envelope) => {
                String::new()
            }
            None => "no TTL".to_owned(),
        }
    }
}
