//! The state of each key, and when they all go stale.

use std::borrow::Cow;
use std::collections::HashMap;

use clap::ValueEnum;

use crate::cache::WalkedKey;
use crate::run::Run;
use crate::time::{HOUR, SECOND, YEAR};
use crate::value::envelope::Value;

/// A key has one state and any number of findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Mark {
    Fresh,
    Stale,
    Missing,
    Null,
    Plain,
    Malformed,
    Foreign,
    #[value(alias = "has_ttl")]
    HasTtl,
    #[value(alias = "no_data")]
    NoData,
    Locked,
    #[value(alias = "stuck_lock")]
    StuckLock,
    #[value(alias = "far_future")]
    FarFuture,
    #[value(alias = "extra_members")]
    ExtraMembers,
}

impl Mark {
    const ABOUT: [(&str, &str); 13] = [
        ("fresh", "readers get this data"),
        (
            "stale",
            "readers get this old data, and one of them rebuilds it",
        ),
        (
            "missing",
            "most logical-expiry code answers \"no such item\" and never loads it",
        ),
        (
            "null",
            "a \"no such item\" marker: readers get nothing and do not ask the origin",
        ),
        (
            "plain",
            "no envelope, which is a fault only if its readers expect logical expiry",
        ),
        (
            "malformed",
            "an envelope whose expiry cannot be read: readers usually throw",
        ),
        (
            "foreign",
            "not of the cache's type, or not JSON text: its readers cannot read it",
        ),
        (
            "has-ttl",
            "Redis will delete this envelope, and readers then find nothing",
        ),
        (
            "no-data",
            "the envelope's data is null or absent: readers get nothing",
        ),
        ("locked", "its lock is held, so nobody else can rebuild it"),
        (
            "stuck-lock",
            "its lock has no TTL, so it can never be rebuilt; see cachectl unlock",
        ),
        (
            "far-future",
            "over 10 years ahead, likely a mix-up of units: it will never be rebuilt",
        ),
        (
            "extra-members",
            "may be an entity, not an envelope; it is changed only if --envelope names it",
        ),
    ];

    pub fn all() -> impl Iterator<Item = Mark> {
        Mark::value_variants().iter().copied()
    }

    pub fn name(self) -> &'static str {
        Mark::ABOUT[self as usize].0
    }

    /// What it means for the application.
    pub fn meaning(self) -> &'static str {
        Mark::ABOUT[self as usize].1
    }

    pub fn is_state(self) -> bool {
        (self as usize) < Mark::HasTtl as usize
    }
}

pub struct Inspected<'a> {
    pub entry: &'a WalkedKey<'a>,
    pub value: Option<Value<'a>>,
    pub state: Mark,
    pub findings: Vec<Mark>,
    pub expires_at: Option<i64>,
}

impl<'a> Inspected<'a> {
    pub fn new(entry: &'a WalkedKey<'a>, now: i64, run: &Run) -> Inspected<'a> {
        let (found, value) = (&entry.found, entry.cache.read(&entry.found.stored));
        let (mut findings, mut expires_at) = (Vec::new(), None);
        let mut find = |finding, holds: bool| findings.extend(holds.then_some(finding));
        let is_far = |at: i64| at > now + 10 * YEAR;
        let state = match &value {
            Some(Value::Envelope(envelope)) => {
                let at = *expires_at.insert(entry.cache.expiry_of(envelope, run));
                find(Mark::HasTtl, found.ttl.is_some());
                find(Mark::NoData, !envelope.has_data());
                find(Mark::FarFuture, is_far(at));
                find(Mark::ExtraMembers, envelope.extra_members().len() > 0);
                if at > now { Mark::Fresh } else { Mark::Stale }
            }
            Some(Value::Null) => Mark::Null,
            Some(Value::Plain) if entry.cache.format.layout.is_none() => {
                expires_at = found.ttl.map(|ttl| now.saturating_add(ttl));
                find(Mark::FarFuture, expires_at.is_some_and(is_far));
                Mark::Fresh
            }
            Some(Value::Plain) => Mark::Plain,
            Some(Value::Malformed(_)) => Mark::Malformed,
            Some(Value::Foreign(_)) => Mark::Foreign,
            None => Mark::Missing,
        };
        find(Mark::Locked, found.lock.is_some());
        find(
            Mark::StuckLock,
            found.lock.is_some_and(|lock| lock.ttl.is_none()),
        );
        Inspected {
            entry,
            value,
            state,
            findings,
            expires_at,
        }
    }

    pub fn has_any(&self, marks: &[Mark]) -> bool {
        marks
            .iter()
            .any(|mark| *mark == self.state || self.findings.contains(mark))
    }

    /// An envelope's data, or the whole of any other text.
    pub fn payload(&self) -> Option<Cow<'_, [u8]>> {
        match &self.value {
            Some(Value::Envelope(envelope)) => envelope.payload(),
            Some(Value::Plain) if self.entry.cache.format.collection.is_some() => {
                let text = self.entry.found.stored.bytes()?;
                Some(self.entry.cache.format.payload_of_plain(text))
            }
            Some(Value::Plain | Value::Malformed(_)) => {
                self.entry.found.stored.bytes().map(Cow::Borrowed)
            }
            _ => None,
        }
    }

    /// What a foreign value is, or what is wrong with a malformed one.
    pub fn detail(&self) -> Option<&str> {
        match &self.value {
            Some(Value::Foreign(foreign)) => Some(&foreign.what),
            Some(Value::Malformed(why)) => Some(why),
            _ => None,
        }
    }
}

/// Seconds that are counted one by one. Past these, keys are counted by the hour.
const MOST_SECONDS: usize = 400_000;

#[derive(Default)]
pub struct Census {
    pub total: u64,
    counts: [u64; Mark::ABOUT.len()],
    /// Fresh keys by the second in which they go stale.
    seconds: HashMap<i64, u64>,
    hours: HashMap<i64, u64>,
}

/// Keys that go stale from `start` until the next bucket's.
pub struct Bucket {
    pub start: i64,
    pub keys: u64,
}

impl Census {
    pub fn add(&mut self, key: &Inspected) {
        self.total += 1;
        for mark in key.findings.iter().chain([&key.state]) {
            self.counts[*mark as usize] += 1;
        }
        if let (Mark::Fresh, Some(at), false) = (
            key.state,
            key.expires_at,
            key.findings.contains(&Mark::FarFuture),
        ) {
            let second = at - at % SECOND;
            let by_second = self.seconds.len() < MOST_SECONDS || self.seconds.contains_key(&second);
            *if by_second {
                self.seconds.entry(second)
            } else {
                self.hours.entry(at - at % HOUR)
            }
            .or_default() += 1;
        }
    }

    pub fn count(&self, mark: Mark) -> u64 {
        self.counts[mark as usize]
    }

    /// The earliest second in which the most keys go stale.
    pub fn busiest_second(&self) -> Option<Bucket> {
        let busiest = self
            .seconds
            .iter()
            .max_by_key(|(second, keys)| (**keys, -**second));
        busiest.map(|(start, keys)| Bucket {
            start: *start,
            keys: *keys,
        })
    }

    /// At most a dozen buckets of a round width, which is also returned.
    pub fn histogram(&self) -> (Vec<Bucket>, i64) {
        let all = || {
            self.seconds
                .iter()
                .chain(&self.hours)
                .map(|(at, keys)| (*at, *keys))
        };
        let Some((first, last)) = all()
            .map(|(at, _)| at)
            .min()
            .zip(all().map(|(at, _)| at).max())
        else {
            return (Vec::new(), SECOND);
        };
        let widths = [
            1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400, 604_800,
            2_592_000,
        ];
        let fits = |width: &i64| last / width - first / width < 12;
        let width = widths
            .map(|seconds| seconds * SECOND)
            .into_iter()
            .find(fits)
            .unwrap_or(YEAR);
        let starts = (first / width..=last / width).map(|index| Bucket {
            start: index * width,
            keys: 0,
        });
        let mut buckets: Vec<Bucket> = starts.collect();
        all().for_each(|(at, keys)| buckets[(at / width - first / width) as usize].keys += keys);
        (buckets, width)
    }
}
