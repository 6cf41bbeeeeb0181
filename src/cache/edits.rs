//! `expire`, `promote` and `sweep`: each decides, key by key, on a change for `change` to make.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::backup::Backup;
use super::change::{self, Change};
use super::outcome::{Outcome, Report, Sink};
use super::survey::{self, Entry, Keys, Selection, Survey};
use super::{Cache, Caches, replace};
use crate::error::Failure;
use crate::json;
use crate::key::{Fingerprint, Key, Seen};
use crate::run::Run;
use crate::source::{LoadTimer, Loaded, Loader};
use crate::store::{Action, BATCH_KEYS, Store, Stored};
use crate::time::{self, duration};
use crate::value::envelope::{Envelope, Expiry, Lifetime, Term, Value};

/// A change to make, if any, and what to say of the key.
type Decision = (Option<Action>, Report);

/// Which items a source still has.
pub enum Living {
    Keys(Box<Seen>),
    Ask(Box<Loader>),
}

pub enum Edit<'a> {
    /// With no term, marks envelopes stale.
    Expire {
        term: Option<&'a dyn Fn(&Cache) -> Term>,
        extend_only: bool,
    },
    Promote {
        any_layout: bool,
    },
    Sweep {
        living: &'a [(&'a Cache, Living)],
    },
}

pub struct Editor<'a> {
    pub edit: Edit<'a>,
    pub preview: bool,
    pub rate: Option<f64>,
    pub backup: Option<Backup>,
    pub run: &'a Run,
}

fn report(entry: &Entry, outcome: Outcome) -> Report {
    Report::new(&entry.found.key, Some(entry.cache), outcome)
}

/// A key that the edit is not for: a mistake if the user named it, and routine under a pattern.
fn unsuitable(entry: &Entry, why: &str) -> Decision {
    let outcome = match (&entry.found.stored, entry.named) {
        (Stored::Absent, _) => Outcome::Missing,
        (_, true) => Outcome::Refused,
        (_, false) => Outcome::Skipped,
    };
    (None, report(entry, outcome).because(why))
}

impl Editor<'_> {
    pub fn over(
        &mut self,
        store: &mut Store,
        selection: &Selection,
        caches: &Caches,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        let survey = Survey {
            ttls: true,
            locks: false,
            rate: self.rate,
        };
        survey.run(store, selection, caches, self.run, |store, entries| {
            let mut changes = Vec::new();
            for entry in entries {
                match self.decide(&entry)? {
                    (Some(action), report) if !self.preview => changes.push(Change {
                        found: entry.found,
                        action,
                        report,
                    }),
                    (Some(_), report) => sink(Report {
                        outcome: Outcome::Planned,
                        ..report
                    }),
                    (None, report) => sink(report),
                }
            }
            change::apply(store, changes, self.backup.as_mut(), sink)
        })
    }

    fn decide(&self, entry: &Entry) -> Result<Decision, Failure> {
        let (cache, value) = (entry.cache, entry.cache.read(&entry.found.stored));
        let refuse = |why: &Failure| (None, Report::refused(&entry.found.key, cache, why));
        if let Some(why) = &entry.unplaced {
            return Ok(refuse(why));
        }
        let envelope = match (&self.edit, &value) {
            (Edit::Promote { any_layout }, _) => {
                return Ok(self.promote(entry, value.as_ref(), *any_layout));
            }
            (_, Some(Value::Envelope(envelope))) => envelope,
            _ => {
                return Ok(unsuitable(
                    entry,
                    &format!("it {}", replace::describe(value.as_ref())),
                ));
            }
        };
        match (replace::may_change(cache, envelope), &self.edit) {
            (Err(why), _) if envelope.extra_members().len() > 0 => {
                Ok(unsuitable(entry, &why.line()))
            }
            (Err(why), _) => Ok(refuse(&why)),
            (Ok(()), Edit::Sweep { living }) => sweep(entry, envelope, living, self.run),
            (
                Ok(()),
                Edit::Expire {
                    term: Some(term),
                    extend_only,
                },
            ) => Ok(self.shift(entry, envelope, term(cache), *extend_only)),
            (Ok(()), _) => Ok(self.mark_stale(entry, envelope)),
        }
    }

    fn with_expiry(
        &self,
        entry: &Entry,
        envelope: &Envelope,
        at: i64,
        outcome: Outcome,
    ) -> Decision {
        let ttl = replace::redis_ttl(entry.cache, entry.found.ttl, at, self.run);
        let old = duration::relative(
            envelope
                .expires_at(&entry.cache.format.zone)
                .saturating_sub(time::now()),
        );
        (
            Some(Action::Set(
                envelope.with_expiry(at, &entry.cache.format.zone),
                ttl,
            )),
            report(entry, outcome)
                .expiring(at)
                .because(format!("old expiry: {old}")),
        )
    }

    /// Never writes 0, which Hutool reads as null.
    fn mark_stale(&self, entry: &Entry, envelope: &Envelope) -> Decision {
        let (now, old) = (time::now(), envelope.expires_at(&entry.cache.format.zone));
        if old <= now && entry.named && old > 10 * time::YEAR {
            // The bytes must change all the same, or a refresh that is loading the old row would win.
            return self.with_expiry(entry, envelope, old - time::SECOND, Outcome::Expired);
        }
        if old <= now {
            return (
                None,
                report(entry, Outcome::Skipped)
                    .because("already stale")
                    .expiring(old),
            );
        }
        // A whole second back, for applications whose clocks are a little behind.
        let at = envelope.settle(Expiry {
            at: now - time::SECOND,
            exact: false,
        });
        self.with_expiry(entry, envelope, at, Outcome::Expired)
    }

    fn shift(&self, entry: &Entry, envelope: &Envelope, term: Term, extend_only: bool) -> Decision {
        let old = envelope.expires_at(&entry.cache.format.zone);
        let at = envelope.settle(
            Lifetime {
                term,
                ..entry.cache.format.lifetime
            }
            .expiry(&entry.found.key, time::now(), None),
        );
        if extend_only && at <= old {
            return (
                None,
                report(entry, Outcome::Skipped)
                    .because("it already lasts longer")
                    .expiring(old),
            );
        }
        self.with_expiry(entry, envelope, at, Outcome::Moved)
    }

    fn promote(&self, entry: &Entry, value: Option<&Value>, any_layout: bool) -> Decision {
        let Some(payload) = promotable(value, &entry.found.stored) else {
            return match value {
                Some(Value::Envelope(envelope)) if envelope.extra_members().len() > 0 => {
                    unsuitable(
                        entry,
                        "it has data and expiry members of its own, so it may already be an envelope",
                    )
                }
                Some(Value::Envelope(_)) => (
                    None,
                    report(entry, Outcome::Skipped).because("already an envelope"),
                ),
                Some(Value::Plain) => unsuitable(entry, "it is not a JSON object"),
                _ => unsuitable(entry, &format!("it {}", replace::describe(value))),
            };
        };
        let loaded = Loaded {
            payload: payload.to_vec(),
            ttl: None,
        };
        let wrapped = replace::may_hold(entry.cache.format.layout.is_tagged(), payload, any_layout)
            .and_then(|()| {
                replace::with_new_data(entry.cache, &entry.found, &loaded, true, self.run)
            });
        match wrapped {
            Ok((action, at)) => (Some(action), report(entry, Outcome::Promoted).expiring(at)),
            Err(why) => (None, Report::refused(&entry.found.key, entry.cache, &why)),
        }
    }
}

fn promotable<'a>(value: Option<&Value>, stored: &'a Stored) -> Option<&'a [u8]> {
    let raw = stored
        .bytes()
        .filter(|_| matches!(value, Some(Value::Plain)))?
        .trim_ascii();
    json::members(raw, 0..raw.len()).map(|_| raw)
}

fn sweep(
    entry: &Entry,
    envelope: &Envelope,
    living: &[(&Cache, Living)],
    run: &Run,
) -> Result<Decision, Failure> {
    let (cache, key) = (entry.cache, &entry.found.key);
    let at = envelope.expires_at(&cache.format.zone);
    let spared = |outcome, why: &str| Ok((None, report(entry, outcome).because(why).expiring(at)));
    if time::now().saturating_sub(at) <= cache.policy.stale_for {
        return spared(
            Outcome::Skipped,
            &format!("not stale for {}", duration::show(cache.policy.stale_for)),
        );
    }
    let own = living
        .iter()
        .find(|(known, _)| std::ptr::eq(*known, cache))
        .map(|(_, living)| living);
    let covered =
        cache.surely_owns(key) || entry.named && cache.origin.shape.read_key(key).is_some();
    let alive = match own.filter(|_| covered) {
        None if living.is_empty() => false,
        None => return spared(Outcome::Skipped, "the source does not cover this key"),
        Some(Living::Keys(keys)) => keys.contains(Fingerprint::of(key)),
        Some(Living::Ask(loader)) => loader
            .load(
                key,
                &mut LoadTimer::new(cache.origin.load_timeout, &run.cancel, &mut || Ok(())),
            )?
            .is_some(),
    };
    if alive {
        return spared(Outcome::Kept, "the source still has it");
    }
    Ok((
        Some(Action::Delete),
        report(entry, Outcome::Deleted).expiring(at),
    ))
}

/// The `count` promotable keys with the highest LFU counters.
pub fn hottest(
    store: &mut Store,
    selection: &Selection,
    caches: &Caches,
    count: usize,
    run: &Run,
) -> Result<Selection, Failure> {
    let no_counters = || {
        Failure::usage("--hottest needs LFU counters, and this server keeps none or does not show them")
            .fix("they exist under maxmemory-policy allkeys-lfu or volatile-lfu; otherwise name the keys")
    };
    let (mut keys, mut best) = (
        Keys::new(store, selection, run)?,
        BinaryHeap::<Reverse<(i64, Key)>>::new(),
    );
    loop {
        let (batch, _) = keys.next(store, BATCH_KEYS / 5)?;
        if batch.is_empty() {
            break;
        }
        // Counters come first, because reading a value raises its counter on older servers.
        let counters = store.frequencies(&batch)?.ok_or_else(no_counters)?;
        let floor = best
            .peek()
            .filter(|_| best.len() >= count)
            .map_or(-1, |coldest| coldest.0.0);
        let (counters, batch): (Vec<i64>, Vec<Key>) = counters
            .into_iter()
            .zip(batch)
            .filter(|(counter, _)| *counter > floor)
            .unzip();
        for (counter, found) in counters.into_iter().zip(store.read(batch)?) {
            let Ok(cache) = caches.of(&found.key) else {
                continue;
            };
            if promotable(cache.read(&found.stored).as_ref(), &found.stored).is_some()
                && !survey::is_lock(&found, cache, caches)
            {
                best.push(Reverse((counter, found.key)));
            }
            if best.len() > count {
                best.pop();
            }
        }
    }
    let mut chosen = Selection::default();
    best.into_sorted_vec()
        .iter()
        .for_each(|key| chosen.names.push(&key.0.1));
    Ok(chosen)
}
