//! `put` and `delete`: the writes that follow a change in the database, and take no lock.

use super::change::{self, Change};
use super::flow::Pace;
use super::outcome::{Outcome, Report, Sink};
use super::survey::Selection;
use super::{Cache, Caches, replace};
use crate::error::Failure;
use crate::run::Run;
use crate::source::Loaded;
use crate::store::{Acknowledged, Store};

const MOST_TRIES: usize = 100;

/// Wins over a refresh that is loading, whose compare-and-set then fails. If the refresh writes
/// first, this tries again over it.
pub fn put(
    store: &mut Store,
    cache: &Cache,
    key: &[u8],
    loaded: &Loaded,
    any_layout: bool,
    run: &Run,
) -> Result<Report, Failure> {
    for _ in 0..MOST_TRIES {
        run.cancel.check()?;
        let found = store.read_one(key)?;
        let (action, at) = match replace::with_new_data(cache, &found, loaded, any_layout, run) {
            Ok(change) => change,
            Err(why) => return Ok(Report::refused(key, cache, &why)),
        };
        let report = Report::new(key, Some(cache), Outcome::Written).expiring(at);
        let report = change::apply_one(
            store,
            Change {
                found,
                action,
                report,
            },
        )?;
        if report.outcome != Outcome::Superseded {
            return Ok(report);
        }
    }
    Ok(Report::new(key, Some(cache), Outcome::Superseded).because("others kept writing it first"))
}

pub fn delete(
    store: &mut Store,
    selection: &Selection,
    caches: &Caches,
    sink: &mut Sink,
) -> Result<(), Failure> {
    let mut names = selection.names.iter().peekable();
    let mut pace = Pace::new(Cache::slowest(
        selection.names.iter().filter_map(|key| caches.of(key).ok()),
    ));
    while names.peek().is_some() {
        let keys: Vec<&[u8]> = names.by_ref().take(pace.batch_keys()).collect();
        pace.admit(keys.len(), store.cancel())?;
        let (mut batch, faults) = (store.batch(), store.faults());
        keys.iter().for_each(|key| batch.delete(key));
        let Acknowledged { done, failure } = store.write_each(batch);
        for (key, deleted) in keys.into_iter().zip(done) {
            let outcome = match deleted {
                // A DEL that was sent twice finds nothing the second time.
                Some(false) if store.faults() == faults => Outcome::Missing,
                Some(_) => Outcome::Deleted,
                None => Outcome::Failed,
            };
            sink(Report::new(key, caches.of(key).ok(), outcome));
        }
        failure.map_or(Ok(()), Err)?;
    }
    Ok(())
}
