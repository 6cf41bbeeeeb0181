//! The selected keys with the highest LFU counters.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Selected, Selection};
use crate::error::Failure;
use crate::key::Key;
use crate::run::Run;
use crate::store::{Pace, Store};

const COUNTERS_AT_ONCE: usize = 250;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Hot {
    pub counter: i64,
    pub key: Key,
}

/// Says of each key whether it may be among the hottest.
pub type HotFilter<'a> = dyn FnMut(&mut Store, &[Key]) -> Result<Vec<bool>, Failure> + 'a;

pub struct Ranking<'a> {
    pub selection: &'a Selection,
    pub count: usize,
    pub rate: Option<f64>,
    pub run: &'a Run,
}

impl Ranking<'_> {
    /// The hottest first. `judge` is asked only about keys that are hot enough so far, and after
    /// their counters are taken, because reading a value raises its counter on older servers.
    pub fn hottest(&self, store: &mut Store, judge: &mut HotFilter) -> Result<Vec<Hot>, Failure> {
        let mut selected = Selected::new(store, self.selection, self.run)?;
        let pace = Pace::new(self.rate);
        let mut best = BinaryHeap::<Reverse<Hot>>::new();
        while let Some(keys) = selected.next(store, COUNTERS_AT_ONCE.min(pace.batch_keys()))? {
            pace.admit(keys.len(), &self.run.cancel)?;
            let counters = store.frequencies(&keys)?.ok_or(Failure::usage(
                "--hottest needs LFU counters, and this server keeps none or does not show them",
            )
            .fix("they exist under maxmemory-policy allkeys-lfu or volatile-lfu, which also changes what is evicted; \
                 or rank the keys in an access log or monitor output with cachectl simulate --trace FILE --hottest N"))?;
            let floor = match best.peek() {
                Some(Reverse(coldest)) if best.len() >= self.count => coldest.counter,
                _ => -1,
            };
            let counted = counters.into_iter().zip(keys);
            let (counters, keys): (Vec<i64>, Vec<Key>) =
                counted.filter(|(counter, _)| *counter > floor).unzip();
            let verdicts = judge(store, &keys)?;
            for ((counter, key), is_wanted) in counters.into_iter().zip(keys).zip(verdicts) {
                if is_wanted {
                    best.push(Reverse(Hot { counter, key }));
                }
                if best.len() > self.count {
                    best.pop();
                }
            }
        }
        Ok(best
            .into_sorted_vec()
            .into_iter()
            .map(|hot| hot.0)
            .collect())
    }
}
