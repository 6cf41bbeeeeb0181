//! Removes locks whose holders are gone.

use super::Caches;
use super::outcome::{Outcome, Report, Sink};
use super::survey::{self, Entry, Selection, Survey};
use crate::error::Failure;
use crate::run::Run;
use crate::store::{Acknowledged, Store, Stored};
use crate::text::{excerpt, printable};
use crate::time::duration;
use crate::value::envelope::{self, Value};

pub struct Unlock {
    pub preview: bool,
    /// Also remove the lock of a named key when that has a TTL, and so probably a living holder.
    pub force: bool,
    pub rate: Option<f64>,
}

impl Unlock {
    pub fn over(
        &self,
        store: &mut Store,
        selection: &Selection,
        caches: &Caches,
        run: &Run,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        let survey = Survey {
            ttls: false,
            locks: true,
            rate: self.rate,
        };
        survey.run(store, selection, caches, run, |store, entries| {
            entries
                .iter()
                .try_for_each(|entry| self.one(store, entry, caches).map(&mut *sink))
        })
    }

    fn one(&self, store: &mut Store, entry: &Entry, caches: &Caches) -> Result<Report, Failure> {
        let Entry { found, cache, .. } = entry;
        let lock = match entry
            .unplaced
            .clone()
            .map_or_else(|| cache.lock.name.of(&found.key), Err)
        {
            Ok(lock) => lock,
            Err(why) => return Ok(Report::refused(&found.key, cache, &why)),
        };
        let name = printable(&lock);
        let report = |outcome, why: String| {
            Ok(Report {
                lock: Some(lock.clone()),
                ..Report::new(&found.key, Some(cache), outcome).because(why)
            })
        };
        if found.stored != Stored::Absent && survey::is_lock(found, cache, caches) {
            return report(
                Outcome::Refused,
                "this is itself a lock; name the key that it guards".into(),
            );
        }
        let holder = if found.lock.is_some() {
            store.holder(&lock)?
        } else {
            None
        };
        let Some((held, holder)) = found.lock.zip(holder) else {
            return report(Outcome::Skipped, format!("{name} is not held"));
        };
        match (held.ttl.map(duration::show), envelope::read(&holder, None)) {
            (_, Value::Envelope(_)) => {
                return report(
                    Outcome::Refused,
                    format!("{name} holds an envelope, not a lock; check --lock"),
                );
            }
            (Some(ttl), _) if !entry.named => {
                return report(
                    Outcome::Skipped,
                    format!("{name} expires by itself in {ttl}"),
                );
            }
            (Some(ttl), _) if !self.force => {
                let why = format!(
                    "{name} expires by itself in {ttl}, so its holder may be alive; pass --yes to remove it"
                );
                return report(Outcome::Refused, why);
            }
            _ => {}
        }
        let about = format!("{name}, held by {}", excerpt(&holder, 60));
        if self.preview {
            return report(Outcome::Planned, about);
        }
        let mut batch = store.batch();
        batch.break_lock(&lock, &holder, held.ttl.is_some());
        match store.write_each(batch) {
            Acknowledged {
                failure: Some(failure),
                ..
            } => Err(failure),
            Acknowledged { done, .. } if done == [Some(true)] => report(Outcome::Unlocked, about),
            _ => report(
                Outcome::Superseded,
                format!("{name} changed hands after it was read, and was left"),
            ),
        }
    }
}
