//! Rebuilding keys as the application does: lock, read, load, compare-and-set, release.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{TrySendError, channel, sync_channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::change::{self, Change};
use super::flow::Pace;
use super::lock::Lock;
use super::outcome::{Outcome, Report, Sink};
use super::survey::{Entry, Selection, Survey};
use super::{Cache, Caches, OnGone, replace};
use crate::error::{Exit, Failure};
use crate::json;
use crate::run::Run;
use crate::source::{LoadTimer, Loaded, Loader};
use crate::store::{Action, Found, Store, Stored, Ttl};
use crate::text::printable;
use crate::time::{self, duration};
use crate::value::envelope::Value;

/// How long to sleep between tries for a lock, as applications do.
const RETRY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub struct Refresh<'a> {
    /// Only keys that go stale within this many milliseconds; `None` for all.
    pub within: Option<i64>,
    /// Whether a null marker counts as due under `within`.
    pub null_is_due: bool,
    pub any_layout: bool,
    /// These replace the cache's own.
    pub wait: Option<Duration>,
    pub on_gone: Option<OnGone>,
    /// Give up on the rest after this many failed loads with none that succeeded.
    pub most_failures: Option<u64>,
    pub run: &'a Run,
}

impl Refresh<'_> {
    /// The report for a key that is not to be loaded.
    fn pass_over(&self, cache: &Cache, found: &Found, named: bool) -> Option<Report> {
        let value = cache.read(&found.stored);
        let skipped = || Report::new(&found.key, Some(cache), Outcome::Skipped);
        match (&value, self.within) {
            (None, _) if !named => return Some(skipped().because("it has been deleted")),
            (None, _) | (_, None) => {}
            (Some(Value::Envelope(envelope)), Some(within)) => {
                let at = envelope.expires_at(&cache.format.zone);
                if at > time::now() + within && cache.knows_zone(envelope.needs_zone()).is_ok() {
                    return Some(skipped().because("not due").expiring(at));
                }
            }
            (Some(Value::Null), _) if named && self.null_is_due => {}
            (Some(Value::Null), _) => return Some(skipped().because("it is a null marker")),
            (Some(_), _) if !named && !self.any_layout => {
                return Some(
                    skipped().because(format!("it {}", replace::describe(value.as_ref()))),
                );
            }
            (Some(_), _) => {}
        }
        replace::may_replace(cache, value.as_ref(), self.any_layout)
            .err()
            .map(|why| Report::refused(&found.key, cache, &why))
    }

    /// Fails only when Redis does or the user interrupts. The origin's failure is an outcome.
    pub fn one(
        &self,
        store: &mut Store,
        cache: &Cache,
        loader: &Loader,
        key: &[u8],
        named: bool,
    ) -> Result<Report, Failure> {
        let name = match loader.accepts(key).and_then(|()| cache.lock.name.of(key)) {
            Ok(name) => name,
            Err(why) => return Ok(Report::refused(key, cache, &why)),
        };
        let (wait, started) = (self.wait.unwrap_or(cache.lock.wait), Instant::now());
        let mut lock = loop {
            self.run.cancel.check()?;
            if let Some(lock) = Lock::try_take(store, cache, name.clone())? {
                break lock;
            }
            // Whoever holds it may have done the work by now.
            if let Some(report) = self.pass_over(cache, &store.read_one(key)?, named) {
                return Ok(report);
            }
            if started.elapsed() >= wait {
                return held_by_another(store, cache, key, name);
            }
            self.run
                .cancel
                .sleep(RETRY.min(wait.saturating_sub(started.elapsed())))?;
        };
        let report = self.under_lock(store, &mut lock, cache, loader, key, named);
        let kept = lock.release(store);
        let mut report = Report {
            lock: Some(name),
            ..report?
        };
        match kept {
            Ok(kept) => report.lock_lost = !kept,
            Err(failure) => {
                report.exit = report.exit.max(failure.exit);
                report.detail = Some(format!("its lock will expire by itself: {failure}"));
            }
        }
        Ok(report)
    }

    fn under_lock(
        &self,
        store: &mut Store,
        lock: &mut Lock,
        cache: &Cache,
        loader: &Loader,
        key: &[u8],
        named: bool,
    ) -> Result<Report, Failure> {
        let found = store.read_one(key)?;
        if let Some(report) = self.pass_over(cache, &found, named) {
            return Ok(report);
        }
        let mut redis_failure = None;
        let mut renew = || {
            lock.keep(store)
                .inspect_err(|failure| redis_failure = Some(failure.clone()))
        };
        let loaded = loader.load(
            key,
            &mut LoadTimer::new(cache.origin.load_timeout, &self.run.cancel, &mut renew),
        );
        redis_failure.map_or_else(|| self.run.cancel.check(), Err)?;

        let (action, report) = match loaded {
            Ok(Some(loaded)) => match self.renewal(cache, &found, &loaded, named) {
                Ok(renewal) => renewal,
                Err(why) => return Ok(Report::refused(key, cache, &why)),
            },
            Ok(None) => match self.farewell(cache, &found, named) {
                (Some(action), report) => (action, report),
                (None, report) => return Ok(report),
            },
            Err(failure) => {
                let report = Report::new(key, Some(cache), Outcome::Failed).because(failure.line());
                return Ok(Report {
                    exit: failure.exit,
                    ..report
                });
            }
        };
        change::apply_one(
            store,
            Change {
                found,
                action,
                report,
            },
        )
    }

    fn renewal(
        &self,
        cache: &Cache,
        found: &Found,
        loaded: &Loaded,
        named: bool,
    ) -> Result<(Action, Report), Failure> {
        let (action, at) = replace::with_new_data(cache, found, loaded, self.any_layout, self.run)?;
        let mut report = Report::new(&found.key, Some(cache), Outcome::Refreshed).expiring(at);
        match cache.read(&found.stored) {
            Some(Value::Envelope(envelope)) => {
                let old = envelope.payload().unwrap_or(b"null".into());
                report.differences = json::differences(&old, &loaded.payload, &[]);
            }
            _ if named && !cache.format.layout_is_named => {
                report.detail = Some("created in the default layout".to_owned())
            }
            _ => report.detail = Some("created".to_owned()),
        }
        Ok((action, report))
    }

    /// What to do about a key whose item the origin no longer has.
    fn farewell(&self, cache: &Cache, found: &Found, named: bool) -> (Option<Action>, Report) {
        let report = Report::new(&found.key, Some(cache), Outcome::Gone);
        let dealt_with = |report: Report, how: &str| Report {
            exit: Exit::Done,
            ..report.because(how)
        };
        match self.on_gone.unwrap_or(cache.policy.on_gone) {
            _ if !named && !cache.surely_owns(&found.key) => {
                (None, report.because("it was kept: with a colon in its id it may be another cache's; name it to be sure"))
            }
            OnGone::Keep if matches!(cache.read(&found.stored), Some(Value::Null)) => {
                (None, dealt_with(report, "its null marker already says so"))
            }
            OnGone::Keep if found.stored == Stored::Absent => {
                (None, report.because("the source does not have it"))
            }
            OnGone::Keep => (
                None,
                report.because(
                    "the source no longer has it, and the old value was kept; see --on-gone",
                ),
            ),
            OnGone::Delete => (
                Some(Action::Delete),
                dealt_with(report, "the source no longer has it, so it was deleted"),
            ),
            OnGone::Null => {
                let how = format!(
                    "the source does not have it; a null marker says so for {}",
                    duration::show(cache.format.null.ttl)
                );
                (
                    Some(Action::Set(cache.format.null.bytes.clone(), Ttl::Millis(cache.format.null.ttl))),
                    dealt_with(report, &how),
                )
            }
        }
    }

    /// Refreshes a selection, several keys at a time. The rate and the concurrency bound the loads.
    pub fn many(
        &self,
        store: &mut Store,
        selection: &Selection,
        caches: &Caches,
        loaders: &[(&Cache, Loader)],
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        let concurrency = loaders
            .iter()
            .map(|(cache, _)| cache.policy.concurrency)
            .min()
            .unwrap_or(1);
        let mut pace = Pace::new(Cache::slowest(loaders.iter().map(|(cache, _)| *cache)));
        let (give, jobs) = sync_channel::<(Entry, &Loader)>(0);
        let (jobs, stopped) = (Arc::new(Mutex::new(jobs)), &OnceLock::<Failure>::new());
        let (tell, reports) = channel();
        let mut failures = Some(0);
        let sink = &mut |report: Report| {
            let failed = u64::from(report.outcome == Outcome::Failed);
            failures = failures
                .filter(|_| report.outcome != Outcome::Refreshed)
                .map(|n| n + failed);
            if failures.is_some() && failures == self.most_failures {
                let _ = stopped.set(Failure::failed("the origin seems to be down"));
            }
            sink(report);
        };
        thread::scope(|scope| {
            let mut workers = 0;
            let dispatched =
                Survey::default().run(store, selection, caches, self.run, |store, entries| {
                    for entry in entries {
                        reports.try_iter().for_each(&mut *sink);
                        let loader = match self.loader_for(&entry, loaders) {
                            Ok(loader) => loader,
                            Err(report) => {
                                sink(*report);
                                continue;
                            }
                        };
                        pace.admit(1, store.cancel())?;
                        stopped.get().cloned().map_or(Ok(()), Err)?;
                        // A worker is started only when none is free, so one key costs one connection.
                        let Err(TrySendError::Full(job)) = give.try_send((entry, loader)) else {
                            continue;
                        };
                        if workers < concurrency {
                            workers += 1;
                            let (mut store, jobs, tell) =
                                (store.sibling(), jobs.clone(), tell.clone());
                            scope.spawn(move || {
                                while let Some((entry, loader)) =
                                    jobs.lock().ok().and_then(|jobs| jobs.recv().ok())
                                {
                                    let Entry {
                                        found,
                                        cache,
                                        named,
                                        ..
                                    } = entry;
                                    // A worker that died would leave the dispatcher waiting for ever.
                                    let one = AssertUnwindSafe(|| {
                                        self.one(&mut store, cache, loader, &found.key, named)
                                    });
                                    match catch_unwind(one)
                                        .unwrap_or_else(|_| Err(Failure::failed("internal error")))
                                    {
                                        Ok(report) => _ = tell.send(report),
                                        Err(failure) => _ = stopped.set(failure),
                                    }
                                }
                            });
                        }
                        let _ = give.send(job);
                    }
                    Ok(())
                });
            drop((give, tell));
            reports.iter().for_each(sink);
            dispatched.and(stopped.get().cloned().map_or(Ok(()), Err))
        })
    }

    fn loader_for<'l>(
        &self,
        entry: &Entry,
        loaders: &'l [(&Cache, Loader)],
    ) -> Result<&'l Loader, Box<Report>> {
        let refuse = |why: &Failure| Box::new(Report::refused(&entry.found.key, entry.cache, why));
        if let Some(report) = self.pass_over(entry.cache, &entry.found, entry.named) {
            return Err(Box::new(report));
        }
        entry
            .unplaced
            .as_ref()
            .map_or(Ok(()), |why| Err(refuse(why)))?;
        let own = loaders
            .iter()
            .find(|(cache, _)| std::ptr::eq(*cache, entry.cache));
        own.map(|(_, loader)| loader)
            .ok_or_else(|| refuse(&Failure::usage("it belongs to no cache that has a source")))
    }
}

fn held_by_another(
    store: &mut Store,
    cache: &Cache,
    key: &[u8],
    lock: Vec<u8>,
) -> Result<Report, Failure> {
    let until = match store
        .held(std::slice::from_ref(&lock))?
        .pop()
        .flatten()
        .map(|held| held.ttl)
    {
        Some(None) => " and has no TTL; if its holder is dead, use cachectl unlock".to_owned(),
        Some(Some(ttl)) => {
            format!(
                " for up to {} more; try again, or raise --wait",
                duration::show(ttl)
            )
        }
        None => "; try again".to_owned(),
    };
    let detail = format!("{} is held by someone else{until}", printable(&lock));
    Ok(Report {
        lock: Some(lock),
        ..Report::new(key, Some(cache), Outcome::Locked).because(detail)
    })
}
