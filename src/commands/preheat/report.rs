//! What `preheat` says: bad rows, a dry run's preview, and how far the load got.

use std::time::Instant;

use serde_json::{Map, Value, json};

use crate::cache::preheat::{Counts, Encoded, Load};
use crate::error::{Exit, Failure};
use crate::output::table::Table;
use crate::output::{Console, Format, Output};
use crate::store::BATCH_KEYS;
use crate::text::{count, excerpt, number, printable};
use crate::time::{self, duration};

const FIRST_VALUES: usize = 3;

pub fn bad_rows(loads: &[Load], console: &Console) {
    for load in loads {
        load.rows
            .bad
            .iter()
            .for_each(|(_, failure)| console.complain(&format!("skipped {}", failure.message)));
        let undescribed = load.rows.rejected - load.rows.bad.len() as u64;
        if undescribed > 0 {
            console.complain(&format!("skipped {}", count(undescribed, "more bad row")));
        }
    }
}

pub fn dry_run(loads: &[Load], output: &mut Output, run: &crate::run::Run) -> Result<(), Failure> {
    let every_row = output.format == Format::Jsonl;
    output.list("keys");
    for load in loads {
        if let Some(name) = &load.cache.name {
            output.line(format!("cache {}", printable(name)));
        }
        let mut table = Table::new(["COLUMN", "TYPE"]);
        load.rows
            .columns
            .iter()
            .for_each(|(name, kind)| table.row(vec![printable(name), kind.name().to_owned()]));
        table.print(output);
        if !load.rows.columns.is_empty() {
            output.line("");
        }
        let (mut encoder, mut batch) = (load.encoder(), Encoded::default());
        while !encoder.is_done() && !output.is_closed() {
            run.cancel.check()?;
            encoder.fill(
                &mut batch,
                if every_row { BATCH_KEYS } else { FIRST_VALUES },
                time::now(),
            )?;
            for [key, value] in batch.pairs() {
                output.record(&json!({ "key": String::from_utf8_lossy(key), "value": String::from_utf8_lossy(value) }));
                output.line(format!("{}\n  {}", printable(key), excerpt(value, 1000)));
            }
            if !every_row {
                break;
            }
        }
        output.line("");
    }
    Ok(())
}

fn members(loads: &[&Load], elapsed: i64) -> Map<String, Value> {
    let sum = |part: fn(&Load) -> u64| loads.iter().map(|load| part(load)).sum::<u64>();
    let (first, last) = expiries(loads.iter().copied()).unzip();
    let counts = [
        ("rows", sum(|load| load.rows.rows + load.rows.rejected)),
        ("written", sum(|load| load.counts.written)),
        ("kept", sum(|load| load.counts.kept)),
        ("rejected", sum(|load| load.rows.rejected)),
        ("superseded", sum(|load| load.counts.superseded)),
        ("lost", sum(|load| load.counts.lost)),
    ];
    let rest = [
        ("elapsed_ms", json!(elapsed)),
        ("first_expires_at", json!(first.and_then(time::rfc3339))),
        ("last_expires_at", json!(last.and_then(time::rfc3339))),
    ];
    counts
        .into_iter()
        .map(|(name, count)| (name, json!(count)))
        .chain(rest)
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

fn expiries<'a>(loads: impl Iterator<Item = &'a Load<'a>>) -> Option<(i64, i64)> {
    let mut all = Counts::default();
    loads.for_each(|load| all.note_expiries(load.counts.expiries));
    all.expiries
}

/// `ended` is `None` for a dry run.
pub fn finish(
    loads: &[Load],
    started: Instant,
    ended: Option<Result<(), Failure>>,
    output: &mut Output,
) -> Result<Exit, Failure> {
    let elapsed = duration::millis(started.elapsed());
    members(&loads.iter().collect::<Vec<_>>(), elapsed)
        .iter()
        .for_each(|(name, value)| output.member(name, value));
    output.member("dry_run", &ended.is_none());
    let caches = loads.iter().map(|load| {
        let mut cache = Map::from_iter([("name".to_owned(), json!(load.cache.name))]);
        cache.extend(members(&[load], duration::millis(load.elapsed)));
        let columns = load
            .rows
            .columns
            .iter()
            .map(|(name, kind)| json!({ "name": name, "type": kind.name() }));
        let bad = load
            .rows
            .bad
            .iter()
            .map(|(line, failure)| json!({ "line": line, "message": failure.message }));
        cache.extend([
            ("columns".to_owned(), columns.collect()),
            ("bad_rows".to_owned(), bad.collect()),
        ]);
        cache
    });
    output.member("caches", &caches.collect::<Vec<_>>());

    for load in loads {
        let (counts, rows) = (load.counts, load.rows.rows);
        let name = load
            .cache
            .name
            .as_ref()
            .map_or(String::new(), |name| format!("{}: ", printable(name)));
        let done = match (&ended, counts.written + counts.kept + counts.superseded) {
            (None, _) => format!("dry run: would write {}", count(rows, "key")),
            (_, handled) if handled < rows => {
                format!("wrote {} of {}", number(counts.written), count(rows, "key"))
            }
            _ => format!("wrote {}", count(counts.written, "key")),
        };
        let others = [
            (counts.kept, "kept"),
            (load.rows.rejected, "rejected"),
            (counts.superseded, "superseded"),
            (counts.lost, "lost since"),
        ];
        let others: String = others
            .iter()
            .filter(|(keys, _)| *keys > 0)
            .map(|(keys, what)| format!(", {} {what}", number(*keys)))
            .collect();
        let took = if ended.is_some() {
            format!(" in {}", duration::show(duration::millis(load.elapsed)))
        } else {
            String::new()
        };
        output.line(format!("{name}{done}{took}{others}"));
    }
    if let Some(((first, last), load)) = expiries(loads.iter()).zip(loads.first()) {
        for (which, at) in [("first", first), ("last ", last)] {
            output.line(format!(
                "{which} expiry  {} ({})",
                load.cache.format.zone.show(at),
                duration::relative(at - time::now())
            ));
        }
    }
    ended.unwrap_or(Ok(()))?;
    Ok(if loads.iter().any(|load| load.rows.rejected > 0) {
        Exit::No
    } else {
        Exit::Done
    })
}
