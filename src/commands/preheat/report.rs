//! What `preheat` says: bad rows, a dry run's preview, and how far the load got.

use std::slice;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use crate::error::Failure;
use crate::ops::preheat::{Encoded, Load, Newer, Preheat};
use crate::output::table::TextTable;
use crate::output::{Console, Output, OutputFormat};
use crate::run::Run;
use crate::store::BATCH_KEYS;
use crate::text::{count, excerpt, number, printable};
use crate::time::{self, duration};

const FIRST_VALUES: usize = 3;

pub fn bad_rows(loads: &[Load], console: &Console) {
    for load in loads {
        let bad = &load.rows.bad;
        for row in bad.faulty() {
            console.complain(&format!("skipped {}", row.failure.message));
        }
        if let Some(Failure { message, fix, .. }) = bad.unsettled() {
            console.complain(&format!("skipped: {message}\n{}", fix.unwrap_or_default()));
        }
        let undescribed = bad.undescribed();
        if undescribed > 0 {
            console.complain(&format!("skipped {}", count(undescribed, "more bad row")));
        }
    }
}

/// A dry run's columns and first values. JSON Lines get every row.
pub fn first_values(loads: &[Load], output: &mut Output, run: &Run) -> Result<(), Failure> {
    let every_row = output.format == OutputFormat::Jsonl;
    output.list("keys");
    for load in loads {
        if let Some(name) = &load.cache.name {
            output.line(format!("cache {}", printable(name)));
        }
        let mut table = TextTable::new(["COLUMN", "TYPE"]);
        load.rows
            .columns
            .iter()
            .for_each(|(name, kind)| table.row(vec![printable(name), kind.name().to_owned()]));
        table.print(output);
        if !load.rows.columns.is_empty() {
            output.line("");
        }
        let mut encoder = load.encoder();
        let mut batch = Encoded::default();
        while !encoder.is_done() && !output.is_closed() {
            run.cancel.check()?;
            encoder.fill(
                &mut batch,
                if every_row { BATCH_KEYS } else { FIRST_VALUES },
                time::now(),
            )?;
            for (write, _) in batch.each() {
                let text = String::from_utf8_lossy;
                output.record(&json!({ "key": text(write.key), "value": text(write.value) }));
                output.line(format!(
                    "{}\n  {}",
                    printable(write.key),
                    excerpt(write.value, 1000)
                ));
            }
            if !every_row {
                break;
            }
        }
        output.line("");
    }
    Ok(())
}

/// The counts of one load or of all, as they are reported.
#[derive(Default)]
struct Sum {
    good_rows: u64,
    keys: u64,
    written: u64,
    planned: u64,
    kept: u64,
    rejected: u64,
    superseded: u64,
    lost: u64,
    expiries: Vec<i64>,
}

impl Sum {
    fn of(loads: &[Load], newer: Newer) -> Sum {
        let mut sum = Sum::default();
        for load in loads {
            let counts = load.counts();
            sum.good_rows += load.rows.source_rows();
            sum.keys += load.rows.rows;
            sum.written += counts.written;
            sum.planned += counts.planned;
            sum.kept += counts.unwanted;
            match newer {
                Newer::Report => sum.superseded += counts.newer,
                Newer::Keep | Newer::Overwrite => sum.kept += counts.newer,
            }
            sum.rejected += load.rows.bad.count;
            sum.lost += counts.lost;
            sum.expiries
                .extend(counts.expiries.into_iter().flat_map(<[i64; 2]>::from));
        }
        sum.expiries.sort_unstable();
        sum
    }

    fn members(&self, elapsed: Duration) -> Map<String, Value> {
        let moment = |at: Option<&i64>| json!(at.copied().and_then(time::rfc3339));
        let members = [
            ("rows", json!(self.good_rows + self.rejected)),
            ("written", json!(self.written)),
            ("planned", json!(self.planned)),
            ("kept", json!(self.kept)),
            ("rejected", json!(self.rejected)),
            ("superseded", json!(self.superseded)),
            ("lost", json!(self.lost)),
            ("elapsed_ms", json!(duration::millis(elapsed))),
            ("first_expires_at", moment(self.expiries.first())),
            ("last_expires_at", moment(self.expiries.last())),
        ];
        members
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    }

    /// `took` is `None` for a dry run.
    fn sentence(&self, took: Option<Duration>) -> String {
        let is_cut_short = self.written + self.kept + self.superseded < self.keys;
        let took = took.map(duration::show_length);
        let mut sentence = match took {
            None => format!("dry run: would write {}", count(self.planned, "key")),
            Some(took) if is_cut_short => {
                format!(
                    "wrote {} of {} in {took}",
                    number(self.written),
                    count(self.keys, "key")
                )
            }
            Some(took) => format!("wrote {} in {took}", count(self.written, "key")),
        };
        if self.good_rows > self.keys {
            sentence += &format!(", from {}", count(self.good_rows, "row"));
        }
        let others = [
            (self.kept, "kept"),
            (self.rejected, "rejected"),
            (self.superseded, "superseded"),
            (self.lost, "lost since"),
        ];
        for (keys, what) in others {
            if keys > 0 {
                sentence += &format!(", {} {what}", number(keys));
            }
        }
        sentence
    }
}

fn cache_record(load: &Load, newer: Newer) -> Map<String, Value> {
    let rows = &load.rows;
    let columns = rows
        .columns
        .iter()
        .map(|(name, kind)| json!({ "name": name, "type": kind.name() }));
    let bad = rows
        .bad
        .described
        .iter()
        .map(|row| json!({ "line": row.line, "message": row.failure.message }));
    let mut record = Map::from_iter([("name".to_owned(), json!(load.cache.name))]);
    record.extend(Sum::of(slice::from_ref(load), newer).members(load.elapsed));
    record.insert("columns".to_owned(), columns.collect());
    record.insert("bad_rows".to_owned(), bad.collect());
    record
}

/// How far the loads got.
pub fn counts(preheat: &Preheat, loads: &[Load], started: Instant, output: &mut Output) {
    let is_dry_run = preheat.intent.preview;
    let all = Sum::of(loads, preheat.newer);
    for (name, value) in all.members(started.elapsed()) {
        output.member(&name, &value);
    }
    output.member("dry_run", &is_dry_run);
    let caches = loads.iter().map(|load| cache_record(load, preheat.newer));
    output.member("caches", &caches.collect::<Vec<_>>());

    for load in loads {
        let took = (!is_dry_run).then_some(load.elapsed);
        let sentence = Sum::of(slice::from_ref(load), preheat.newer).sentence(took);
        match &load.cache.name {
            Some(name) => output.line(format!("{}: {sentence}", printable(name))),
            None => output.line(sentence),
        }
    }
    for (which, at) in [
        ("first", all.expiries.first()),
        ("last ", all.expiries.last()),
    ] {
        if let (Some(at), Some(load)) = (at, loads.first()) {
            let moment = load.cache.format.zone.show(*at);
            output.line(format!(
                "{which} expiry  {moment} ({})",
                duration::relative(at - time::now())
            ));
        }
    }
}
