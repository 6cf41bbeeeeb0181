//! `sync` and `refresh` as a service, which runs until it is stopped.
//!
//! Each cache has a queue and two threads: its `worker` sees to the keys that are due, and the other
//! makes its passes. What they do to a key is the command's [`Duty`], and each `round` is logged.
//! A cache with a feed has a third, the `finder`, for changed rows that name no key. `health` notices
//! a Redis that has lost data, and asks both ends whether they are well. `watcher` is `--watch`.
//!
//! A wrong setting ends it at the start. Later faults belong to their cache, and are ridden out.

mod crew;
mod finder;
mod health;
mod round;
mod watcher;
mod worker;

use std::sync::Arc;
use std::thread;
use std::time::Instant;

pub use crew::{Duty, Service, Settle};
pub use health::Health;
pub use round::{Round, Trigger};

use super::queue::{PassEnd, Queue};
use super::sources::Loadable;
use super::turns::Turns;
use crate::cache::Cache;
use crate::cancel::POLL;
use crate::error::{Exit, Failure};
use crate::source::Feed;
use crate::store::{Pace, Store};
use crate::text::count;
use crate::time;
use crate::value::envelope::Term;
use crew::Crew;
use health::RedisWatch;
use watcher::Watcher;
use worker::Worker;

impl Service<'_> {
    /// Runs until a signal, which is its usual end, or until the `feed` has ended and is seen to.
    /// Both ends are probed only if there is a `health` to keep.
    pub fn run(self, feed: Option<&Feed>, health: Option<&Health>) -> Result<Exit, Failure> {
        let crew = &self.start()?;
        let Service { served, queues, .. } = crew.service;
        let watch = RedisWatch::start(crew, health)?;
        let watcher = Watcher::start(crew)?;
        crew.service.run.status("running until Ctrl-C or SIGTERM");
        thread::scope(|scope| {
            let ending = Ending(crew);
            scope.spawn(|| watch.run());
            if let Some(health) = health {
                scope.spawn(|| health::probe_sources(crew, health));
            }
            let mut threads = Vec::new();
            if let Some(watcher) = watcher {
                threads.push(scope.spawn(|| {
                    let _ending = Ending(crew);
                    watcher.run();
                    Ok(())
                }));
            }
            for (cache, queue) in served.iter().zip(&queues.each) {
                threads.push(scope.spawn(|| {
                    let _ending = Ending(crew);
                    Worker::new(crew, cache, queue).run();
                    Ok(())
                }));
                if queue.feed.is_some() {
                    threads.push(scope.spawn(|| {
                        let _ending = Ending(crew);
                        finder::find_keys(crew, cache, queue);
                        Ok(())
                    }));
                }
                if queue.has_passes {
                    threads.push(scope.spawn(|| {
                        let _ending = Ending(crew);
                        make_passes(crew, cache, queue)
                    }));
                }
            }
            let mut ended = wait_for_end(crew, feed);
            drop(ending);
            for thread in threads {
                let joined = thread.join();
                ended = joined
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                    .and(ended);
            }
            ended
        })
    }
}

impl<'a> Service<'a> {
    /// Tries both ends once.
    fn start(self) -> Result<Crew<'a>, Failure> {
        if is_past_expire_at(self.sources) {
            return Err(Failure::usage(
                "--expire-at has passed, so every round would reload every key",
            )
            .fix("give a later time, or --ttl"));
        }
        for source in self.sources {
            // By then a login has timed out, so what still waits is a table that someone has locked.
            let patience = (self.sources.len() > 1).then(|| self.server.timeout * 5 / 4);
            source.rehearse_unless_slow(patience, self.run)?;
        }
        let mut store = Store::connect(self.server.clone(), &self.run.cancel)?;
        for source in self.sources.iter().filter(|_| !self.intent.preview) {
            health::try_a_lock(&mut store, source.cache)?;
        }
        let concurrency = self.served.iter().map(|cache| cache.policy.concurrency);
        Ok(Crew {
            mode: self.intent.open(&store, self.run)?,
            pace: Pace::new(Cache::slowest(self.served.iter().copied())),
            loads: Turns::new(concurrency.min().unwrap_or(1)),
            passes: Turns::new(1),
            redis_losses: 0.into(),
            service: self,
        })
    }
}

fn wait_for_end(crew: &Crew, feed: Option<&Feed>) -> Result<Exit, Failure> {
    let Service { queues, run, .. } = crew.service;
    while run.cancel.sleep(5 * POLL).is_ok() {
        if is_past_expire_at(crew.service.sources) {
            run.note("stopping: --expire-at has passed, so every key would be stale as soon as it is written");
            break;
        }
        let Some(ended) = feed.and_then(Feed::end) else {
            continue;
        };
        let worse = |exit: Exit, queue: &Arc<Queue>| Some(exit.worse(queue.exit()?));
        let Some(mut exit) = queues.each.iter().try_fold(Exit::Done, worse) else {
            continue;
        };
        ended?;
        if let lines @ 1.. = queues.unreadable_lines() {
            run.warn(format!("{} could not be read", count(lines, "line")));
            exit = exit.worse(Exit::No);
        }
        if exit == Exit::Failed {
            let failure =
                Failure::failed("the changes have ended, and some keys could not be seen to");
            return Err(failure.fix("mend what the log names, and run sync"));
        }
        return Ok(exit);
    }
    Ok(Exit::Done)
}

/// Fails only if the first pass of the only cache shows a wrong setting.
fn make_passes<'a>(crew: &Crew<'a>, cache: &'a Cache, queue: &Arc<Queue>) -> Result<(), Failure> {
    let service = &crew.service;
    let cancel = &service.run.cancel;
    let mut number = 0;
    loop {
        queue.wait_for_pass(cancel);
        if crew.has_ended() {
            return Ok(());
        }
        let Some(_turn) = crew.passes.try_take(false) else {
            thread::sleep(POLL);
            continue;
        };
        number += 1;
        let mut round = crew.begin_round(queue, number, Trigger::Pass(queue.begin_pass()));
        let began = Instant::now();
        let ended = crew.connect().and_then(|mut work| {
            work.queue = Some(queue.clone());
            service.duty.pass(cache, &mut work, &mut round)
        });
        round.elapsed = began.elapsed();
        let end = match ended {
            Ok(()) => PassEnd::Through {
                keys: round.tally.total(),
                left: round.held,
                is_short: round.lacks_room,
            },
            Err(failure)
                if failure.needs_the_user() && number == 1 && service.served.len() == 1 =>
            {
                service.intent.withdraw(&failure);
                return round.tally.exit(Err(failure)).map(drop);
            }
            Err(failure) => {
                round.failure = (!crew.has_ended()).then_some(failure);
                PassEnd::Failed
            }
        };
        round.is_complete = matches!(end, PassEnd::Through { .. });
        (round.next_in, round.is_backing_off) = queue.end_pass(end, round.rejected > 0);
        round.is_backing_off &= !crew.has_ended();
        (service.observe)(&round);
    }
}

/// Ends the service when dropped, so that no thread outlives a failure or a panic of another.
struct Ending<'c, 'a>(&'c Crew<'a>);

impl Drop for Ending<'_, '_> {
    fn drop(&mut self) {
        let service = &self.0.service;
        service.run.cancel.stop();
        service.queues.each.iter().for_each(|queue| queue.wake());
    }
}

fn is_past_expire_at(sources: &[Loadable]) -> bool {
    sources.iter().any(|source| {
        let term = source.cache.format.lifetime.term;
        matches!(term, Term::Until(at) if at <= time::now())
    })
}
