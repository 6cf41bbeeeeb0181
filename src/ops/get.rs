//! `get`: the application's read path.

use std::cell::RefCell;
use std::time::Duration;

use super::Work;
use super::refresh::{Decision, Job, Reloader, Renew, Rule, when_gone};
use super::sources::Loadable;
use crate::cache::{
    Cache, Caches, Effect, OnGone, Outcome, Report, describe, warn_of_extra_members,
};
use crate::error::{Exit, Failure};
use crate::event::reason::Reason;
use crate::run::Run;
use crate::source::Loaded;
use crate::store::{Found, Store};
use crate::time;
use crate::value::envelope::{Foreign, ForeignKind, Value};
use crate::write::{Intent, LayoutGuard};

/// What a reader finds.
pub struct Answer {
    pub report: Report,
    /// With the outcomes `fresh`, `stale` and `loaded`.
    pub payload: Option<Vec<u8>>,
}

impl Answer {
    fn needs_load(&self) -> bool {
        match self.report.outcome {
            Outcome::Stale | Outcome::Missing => true,
            Outcome::Gone => self.report.expires_at.is_some_and(|at| at <= time::now()),
            _ => false,
        }
    }
}

/// How a stale or missing key is loaded.
pub struct Loading<'a> {
    pub intent: Intent,
    pub guard: LayoutGuard,
    /// Starts another process to refresh a stale value.
    pub in_background: Option<&'a dyn Fn() -> Result<(), Failure>>,
}

pub struct Get<'a> {
    pub key: &'a [u8],
    pub caches: &'a Caches,
    pub loading: Option<Loading<'a>>,
    pub run: &'a Run,
}

impl Get<'_> {
    /// `serve` gets the payload as soon as there is one, and `answer` is as far as the work got.
    pub fn run(
        &self,
        mut store: Store,
        serve: &mut dyn FnMut(&[u8]),
        answer: &mut Option<Answer>,
    ) -> Result<(), Failure> {
        let cache = self.caches.of(self.key)?.usable()?;
        let answer = answer.insert(self.look(&mut store, cache)?);
        answer.payload.as_deref().inspect(|payload| serve(payload));
        let was_served = answer.payload.is_some();
        let (Some(loading), true) = (&self.loading, answer.needs_load()) else {
            return Ok(());
        };
        if let Some(start) = loading.in_background
            && was_served
        {
            loading.intent.announce(&store, self.run)?;
            let held = store.held(&[cache.lock.name.of(self.key)?])?;
            return if held.iter().any(Option::is_some) {
                Ok(())
            } else {
                start()
            };
        }

        let sources = Vec::from_iter(Loadable::open(cache, self.run)?);
        let mode = loading.intent.open(&store, self.run)?;
        let mut work = Work::new(store, self.caches, mode, None, self.run);
        let rule = Serve {
            renew: Renew {
                within: Some(0),
                guard: loading.guard,
                longest_wait: if was_served {
                    Duration::ZERO
                } else {
                    Duration::MAX
                },
            },
            payload: RefCell::new(None),
        };
        let mut rebuilt = None;
        let sink = &mut |report| rebuilt = Some(report);
        let mut reloader = Reloader::new(&mut work, &sources, &rule, sink);
        reloader.add(Job {
            key: self.key.to_vec(),
            cache,
            named: true,
            bytes: 0,
        });
        let mut ended = reloader.finish(Ok(()));
        if let Some(rebuilt) = rebuilt {
            let loaded = rule.payload.into_inner();
            ended = ended.and(self.take_in(&mut work.store, cache, rebuilt, loaded, answer));
        }
        if !was_served {
            answer.payload.as_deref().inspect(|payload| serve(payload));
        }
        work.finish(ended)
    }

    /// Brings the answer up to date with what became of the load.
    fn take_in(
        &self,
        store: &mut Store,
        cache: &Cache,
        rebuilt: Report,
        loaded: Option<Vec<u8>>,
        answer: &mut Answer,
    ) -> Result<(), Failure> {
        let was_served = answer.payload.is_some();
        match rebuilt.outcome {
            _ if rebuilt.effect == Effect::Planned => {
                answer.payload = answer.payload.take().or(loaded);
                answer.report = rebuilt;
            }
            Outcome::Refused if was_served => {
                let reason = rebuilt.detail().unwrap_or_default();
                self.run
                    .warn(format!("the stale value was not refreshed: {reason}"));
            }
            _ if rebuilt.exit.is_error() => answer.report = rebuilt,
            Outcome::Failed => answer.report = rebuilt,
            _ if was_served => {}
            Outcome::Refused | Outcome::Locked => answer.report = rebuilt,
            outcome => {
                *answer = self.look(store, cache)?;
                answer.report.effect = rebuilt.effect;
                if outcome == Outcome::Refreshed && answer.payload.is_some() {
                    answer.report.outcome = Outcome::Loaded;
                }
            }
        }
        Ok(())
    }

    fn look(&self, store: &mut Store, cache: &Cache) -> Result<Answer, Failure> {
        let found = store.read_one(self.key)?;
        let report = |outcome| Report::new(self.key, Some(cache), outcome);
        let payload = cache.payload(&found.stored).map(Vec::from);
        let report = match cache.read(&found.stored) {
            None => report(Outcome::Missing),
            Some(Value::Null) => report(Outcome::Gone).because(Reason::NullMarker),
            Some(Value::Plain) if payload.is_some() => Report {
                expires_at: found.ttl.map(|ttl| time::now().saturating_add(ttl)),
                ..report(Outcome::Fresh)
            },
            Some(Value::Envelope(envelope)) => {
                warn_of_extra_members(&envelope, self.run);
                let at = cache.expiry_of(&envelope, self.run);
                let report = match payload {
                    None => report(Outcome::Gone).because(Reason::EmptyEnvelope),
                    Some(_) if at > time::now() => report(Outcome::Fresh),
                    // Being stale is no failure to a reader.
                    Some(_) => report(Outcome::Stale).exiting(Exit::Done),
                };
                report.expiring(at)
            }
            Some(
                value @ Value::Foreign(Foreign {
                    kind: ForeignKind::OtherType,
                    ..
                }),
            ) => report(Outcome::Refused).because(Reason::HoldsOtherType(describe(Some(&value)))),
            other => report(Outcome::Refused).because(Reason::Holds(describe(other.as_ref()))),
        };
        Ok(Answer { report, payload })
    }
}

/// A refresh that takes a null marker for an answer, and leaves one for an item that is gone.
struct Serve {
    renew: Renew,
    payload: RefCell<Option<Vec<u8>>>,
}

impl Rule for Serve {
    fn pass_over(&self, job: &Job, found: &Found) -> Option<Report> {
        match job.cache.read(&found.stored) {
            Some(Value::Null) => Some(job.report(Outcome::Skipped)),
            _ => self.renew.pass_over(job, found),
        }
    }

    fn decide(&self, job: &Job, found: &Found, loaded: Option<&Loaded>) -> Decision {
        self.payload
            .replace(loaded.map(|loaded| loaded.payload.clone()));
        match loaded {
            Some(_) => self.renew.decide(job, found, loaded),
            // The application's HGETALL or LRANGE would fail on a marker, which is a string.
            None if job.cache.format.collection.is_some() => when_gone(job, found, OnGone::Delete),
            None => when_gone(job, found, OnGone::Null),
        }
    }

    fn guard(&self) -> LayoutGuard {
        self.renew.guard
    }

    fn longest_wait(&self) -> Duration {
        self.renew.longest_wait
    }
}
