//! `inspect --hottest`: the most read keys, in that order.

use std::collections::HashMap;
use std::ops::ControlFlow;

use serde::Serialize;

use super::{many, record};
use crate::cache::{Cache, Caches, Ranking, Selection};
use crate::commands::shared::Context;
use crate::error::Failure;
use crate::key::Key;
use crate::ops::inspect::{Census, Inspect, Inspected, KeyDetails};
use crate::output::table::TextTable;
use crate::store::Store;
use crate::time;

#[derive(Serialize)]
struct HotKeyRecord<'a> {
    #[serde(flatten)]
    key: record::KeyRecord<'a>,
    lfu_counter: i64,
}

pub struct Hottest<'a> {
    pub selection: &'a Selection,
    pub caches: &'a Caches,
    pub count: usize,
    pub data: many::ListingData,
}

impl Hottest<'_> {
    pub fn report(&self, store: &mut Store, context: &mut Context) -> Result<Census, Failure> {
        let ranking = Ranking {
            selection: self.selection,
            count: self.count,
            rate: Cache::slowest(self.selection.caches(self.caches)?),
            run: context.run,
        };
        let is_in_play = |key: &Key| Selection::of_keys([&key[..]]).caches(self.caches).is_ok();
        let hot = ranking.hottest(store, &mut |_, keys| {
            Ok(keys.iter().map(is_in_play).collect())
        })?;
        let counters: HashMap<&[u8], i64> =
            hot.iter().map(|hot| (&hot.key[..], hot.counter)).collect();

        let output = &mut *context.output;
        let mut header = many::HEADER.to_vec();
        header.insert(2, "LFU");
        let mut table = TextTable::new(header).right_aligned([2, 5]);
        output.list("keys");
        let mut view = |key: &Inspected, _: Option<&KeyDetails>| {
            let now = time::now();
            let lfu_counter = counters[&key.entry.found.key[..]];
            let mut row = many::row(key, now, self.data);
            row.insert(2, lfu_counter.to_string());
            table.row(row);
            let key = record::of(key, now, None, self.data == many::ListingData::Shown);
            output.record(&HotKeyRecord { key, lfu_counter });
            ControlFlow::Continue(())
        };
        let inspect = Inspect {
            selection: &Selection::of_keys(hot.iter().map(|hot| &hot.key[..])),
            caches: self.caches,
            in_full: false,
            run: context.run,
        };
        let mut census = Census::default();
        _ = inspect.run(store, &mut census, &mut view)?;
        context.console.end_stage();

        table.print(output);
        if hot.is_empty() {
            output.line("no keys match");
        } else {
            let note = "The LFU counter grows with the logarithm of a key's use, up to 255, and \
                        falls while it is idle.";
            output.line("");
            output.paragraph("", note);
        }
        record::summary(&census, output);
        Ok(census)
    }
}
