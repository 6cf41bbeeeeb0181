//! Walks the keys that match some patterns, on every primary at once, giving each key once.
//!
//! SCAN needs its last reply before it can go on, so a distant server would cost a round trip a
//! page. Redis's cursor counts through its table in bit-reversed order, which lets the range be cut
//! into lanes that are walked side by side. That is done only after the server's own cursors have
//! been seen to count that way; any other server gets one plain scan.

use std::collections::VecDeque;

use super::batch::{Batch, Destination, Reply};
use super::{Deployment, SentBatch, Store, unexpected};
use crate::error::Failure;
use crate::key::{Fingerprint, Key, Seen};
use crate::text::excerpt;

/// About how many keys the server looks at for one page.
pub const PAGE_KEYS: u64 = 1000;
/// Ascending cursors in a row that show the order. By chance, 1 server in 40,320 would pass.
const PROOF: u32 = 8;
const MOST_RESTARTS: u32 = 5;

struct Lane {
    pattern: usize,
    slot: u16,
    cursor: Vec<u8>,
    /// The bit-reversed cursor at which the next lane begins.
    end: Option<u64>,
    /// How many cursors have ascended so far; `None` once the lane is not to be split.
    ascended: Option<u32>,
}

pub struct Scan {
    patterns: Vec<Vec<u8>>,
    asked: VecDeque<(Lane, SentBatch)>,
    seen: Seen,
    matched: u64,
    /// The store's fault count when this pass began. A cursor means nothing to another process.
    faults: Option<u64>,
    restarts: u32,
}

fn position(cursor: &[u8]) -> Option<u64> {
    str::from_utf8(cursor)
        .ok()?
        .parse::<u64>()
        .ok()
        .map(u64::reverse_bits)
}

fn unavailable(why: &str) -> Failure {
    Failure::usage(format!(
        "a pattern needs SCAN, which this server does not offer ({why})"
    ))
    .fix("name the keys, or list them in a file and pass --keys-from FILE")
}

impl Scan {
    pub fn new(patterns: Vec<Vec<u8>>) -> Scan {
        Scan::except(patterns, Seen::default())
    }

    /// One that does not give the keys in `seen`.
    pub fn except(patterns: Vec<Vec<u8>>, seen: Seen) -> Scan {
        Scan {
            patterns,
            asked: VecDeque::new(),
            seen,
            matched: 0,
            faults: None,
            restarts: 0,
        }
    }

    /// How many keys have matched, given or not. A server whose table shrinks may repeat a few.
    pub fn matched(&self) -> u64 {
        self.matched
    }

    /// The next page, which may be empty, or `None` at the end.
    pub fn next(&mut self, store: &mut Store) -> Result<Option<Vec<Key>>, Failure> {
        if self.patterns.is_empty() {
            return Ok(None);
        }
        if store.deployment() == Deployment::Proxy {
            return Err(unavailable("it is a proxy"));
        }
        if self.asked.is_empty()
            && self.faults.is_some()
            && store.deployment() == Deployment::Cluster
        {
            // A slot that moved meanwhile may have gone from ahead of one cursor to behind another.
            store.settle()?;
        }
        if self.faults != Some(store.faults()) {
            self.start(store)?;
        }
        let Some((lane, ticket)) = self.asked.pop_front() else {
            self.patterns.clear();
            return Ok(None);
        };
        let reply = match store.wait(ticket)?.pop() {
            Some(Reply::Error(refusal)) => return Err(unavailable(&excerpt(refusal, 80))),
            reply => reply.map_or_else(Vec::new, Reply::into_list),
        };
        let Ok([Reply::Bytes(cursor), Reply::List(keys)]) = <[Reply; 2]>::try_from(reply) else {
            return Err(unexpected("SCAN"));
        };
        for lane in advance(lane, cursor, store.window()) {
            self.ask(store, lane);
        }
        let mut keys: Vec<Key> = keys.into_iter().filter_map(Reply::into_bytes).collect();
        self.matched += keys.len() as u64;
        keys.retain(|key| self.seen.insert(Fingerprint::of(key)));
        Ok(Some(keys))
    }

    /// Stops early, leaving the store's connections in step.
    pub fn abandon(&mut self, store: &mut Store) {
        for (_, ticket) in self.asked.drain(..) {
            let _ = store.wait(ticket);
        }
    }

    fn start(&mut self, store: &mut Store) -> Result<(), Failure> {
        self.abandon(store);
        self.restarts += u32::from(self.faults.is_some());
        if self.restarts > MOST_RESTARTS {
            return Err(Failure::failed(
                "the scan kept being cut off by lost connections or moving slots",
            )
            .fix("run the command again when the servers have settled"));
        }
        self.faults = Some(store.faults());
        self.matched = 0;
        for pattern in 0..self.patterns.len() {
            for shard in store.shards() {
                let lane = Lane {
                    pattern,
                    slot: shard.slot,
                    cursor: b"0".into(),
                    end: None,
                    ascended: Some(0),
                };
                self.ask(store, lane);
            }
        }
        Ok(())
    }

    fn ask(&mut self, store: &mut Store, lane: Lane) {
        let count = PAGE_KEYS.to_string();
        let mut batch = Batch {
            optional: true,
            ..store.batch()
        };
        let words = [
            b"SCAN",
            &lane.cursor[..],
            b"MATCH",
            &self.patterns[lane.pattern],
            b"COUNT",
            count.as_bytes(),
        ];
        batch.push(Destination::Slot(lane.slot), &words);
        self.asked.push_back((lane, store.send(batch)));
    }
}

/// What is left of a lane after a page: nothing, itself, or the lanes that it splits into.
fn advance(lane: Lane, cursor: Vec<u8>, window: usize) -> Vec<Lane> {
    let now = position(&cursor);
    if cursor == b"0" || lane.end.is_some_and(|end| now >= Some(end)) {
        return Vec::new();
    }
    let ascended = match lane.ascended {
        Some(count) if now > position(&lane.cursor) => Some(count + 1),
        _ => None,
    };
    let (Some(PROOF), Some(now)) = (ascended, now) else {
        return vec![Lane {
            cursor,
            ascended,
            ..lane
        }];
    };
    let lanes = (window / 2).next_power_of_two().min(16) as u64;
    let borders = (1..lanes).map(|lane| lane << (64 - lanes.ilog2()));
    let starts: Vec<u64> = [now]
        .into_iter()
        .chain(borders.filter(|border| *border > now))
        .collect();
    let split = starts.iter().enumerate().map(|(index, start)| Lane {
        cursor: start.reverse_bits().to_string().into_bytes(),
        end: starts.get(index + 1).copied(),
        ascended: None,
        ..lane
    });
    split.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The buckets visited in a table of 1024, when `step` gives the server's next cursor.
    fn visited(step: impl Fn(u64) -> u64) -> (Vec<u64>, usize) {
        let mut lanes = vec![Lane {
            pattern: 0,
            slot: 0,
            cursor: b"0".into(),
            end: None,
            ascended: Some(0),
        }];
        let (mut buckets, mut most_lanes) = (Vec::new(), 0);
        while let Some(lane) = lanes.pop() {
            let cursor = position(&lane.cursor).unwrap().reverse_bits();
            buckets.push(cursor);
            lanes.extend(advance(lane, step(cursor).to_string().into_bytes(), 32));
            most_lanes = most_lanes.max(lanes.len());
        }
        buckets.sort();
        (buckets, most_lanes)
    }

    #[test]
    fn lanes_cover_a_redis_table_exactly() {
        let redis = |cursor: u64| {
            (cursor | !1023)
                .reverse_bits()
                .wrapping_add(1)
                .reverse_bits()
        };
        assert_eq!(visited(redis), ((0..1024).collect(), 16));
    }

    #[test]
    fn another_kind_of_cursor_is_never_split() {
        assert_eq!(
            visited(|cursor| (cursor + 1) % 1024),
            ((0..1024).collect(), 1)
        );
    }
}
