//! `sync` as a service: passes on one thread, and a feed's changes on another.

use std::thread;
use std::time::Duration;

use super::follower::Follower;
use super::{Equalize, Findings, Pass};
use crate::cache::Outcome;
use crate::error::Failure;
use crate::ops::service::{Ending, Service};
use crate::source::Feed;

pub struct Serve<'s, 'a> {
    pub service: &'s Service<'a>,
    pub rule: Equalize,
    pub every: Duration,
    /// It numbers the caches as the service's sources. It was opened before the first pass, so that
    /// no change falls between the two.
    pub feed: Option<Feed>,
}

impl Serve<'_, '_> {
    pub fn run(&self) -> Result<(), Failure> {
        let service = self.service;
        thread::scope(|scope| {
            let following = self.feed.as_ref().map(|feed| {
                scope.spawn(move || {
                    let _ending = Ending(service);
                    Follower::new(service, feed, self.rule).run()
                })
            });
            let passes = self.passes();
            let followed = following.map_or(Ok(Ok(())), |thread| thread.join());
            passes.and(followed.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn passes(&self) -> Result<(), Failure> {
        let pass = Pass {
            sources: self.service.sources,
            rule: self.rule,
        };
        self.service
            .repeat(self.every, &mut |work, setbacks, round| {
                let mut findings = Findings::default();
                let ended = pass.run(work, Some(setbacks), &mut findings, &mut |report| {
                    round.tally.add(&report)
                });
                for (cache, keys) in &findings.same {
                    round.tally.add_many(cache.as_deref(), Outcome::Same, *keys);
                }
                round.states = findings.states;
                round.rejected = findings.rejected;
                ended
            })
    }
}
