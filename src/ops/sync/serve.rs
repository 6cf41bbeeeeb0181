//! `sync` as a service: passes on one thread and, with a feed, its changes on another.

use std::sync::mpsc::{Sender, channel};
use std::thread;
use std::time::Duration;

use super::follower::{Applier, Follower, Following, Notice};
use super::watch::RedisWatch;
use super::{Equalize, Findings, Pass};
use crate::cache::{Effect, Outcome, Report};
use crate::error::{Exit, Failure};
use crate::key::Fingerprint;
use crate::ops::Work;
use crate::ops::refresh::Setbacks;
use crate::ops::round::{Round, Trigger};
use crate::ops::service::{Ending, Service};

pub struct Serve<'s, 'a> {
    pub service: &'s Service<'a>,
    pub rule: Equalize,
    pub every: Duration,
}

impl<'a> Serve<'_, 'a> {
    pub fn passes_alone(&self) -> Result<(), Failure> {
        self.service
            .repeat(self.every, &mut |work, setbacks, round| {
                self.pass(self.rule, work, setbacks, round, &mut |_| {})
            })
    }

    /// The feed was opened before the first pass, so that no change falls between the two.
    pub fn follow(&self, following: &Following<'a>) -> Result<Exit, Failure> {
        let service = self.service;
        let (tell, notices) = channel();
        let watch = RedisWatch::start(service)?;
        // The follower tries a locked key again, so nobody waits for one.
        let rule = Equalize {
            longest_wait: Duration::ZERO,
            ..self.rule
        };
        let applier = Applier {
            caches: &following.caches,
            sources: service.sources,
            rule,
        };
        thread::scope(|scope| {
            let follower = scope.spawn(|| {
                let _ending = Ending(service);
                Follower::new(service, following, applier, notices).run()
            });
            scope.spawn(|| watch.run(|reason| _ = tell.send(Notice::Redis(reason))));
            let passes = if service.sources.is_empty() {
                service.stand_by();
                Ok(())
            } else {
                self.passes_beside(following, rule, &tell)
            };
            let followed = follower.join();
            passes.and(followed.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn passes_beside(
        &self,
        following: &Following,
        rule: Equalize,
        tell: &Sender<Notice>,
    ) -> Result<(), Failure> {
        let mut was_equal = false;
        self.service
            .repeat(self.every, &mut |work, setbacks, round| {
                let expects_no_difference =
                    was_equal && matches!(round.trigger, Trigger::Pass(None));
                let mut exit = Exit::Done;
                let ended = self.pass(rule, work, setbacks, round, &mut |report| {
                    let mut caches = following.caches.iter();
                    let Some(cache) = caches.position(|cache| cache.name == report.cache) else {
                        return;
                    };
                    if matches!(report.outcome, Outcome::Locked | Outcome::Superseded) {
                        let _ = tell.send(Notice::Undone(cache, report.key.clone()));
                        return;
                    }
                    exit = exit.worse(report.exit);
                    let was_wrong =
                        report.effect == Effect::Written && report.outcome != Outcome::Renewed;
                    if was_wrong && expects_no_difference && !self.service.is_round_wanted() {
                        let _ = tell.send(Notice::Mended(cache, Fingerprint::of(&report.key)));
                    }
                });
                was_equal = ended.is_ok();
                if round.rejected > 0 {
                    exit = exit.worse(Exit::No);
                }
                let _ = tell.send(Notice::PassEnded(if was_equal {
                    exit
                } else {
                    Exit::Failed
                }));
                ended
            })
    }

    fn pass(
        &self,
        rule: Equalize,
        work: &mut Work<'a>,
        setbacks: &mut Setbacks,
        round: &mut Round,
        overhear: &mut dyn FnMut(&Report),
    ) -> Result<(), Failure> {
        let sources = self.service.sources;
        let mut findings = Findings::default();
        let ended =
            Pass { sources, rule }.run(work, Some(setbacks), &mut findings, &mut |report| {
                round.tally.add(&report);
                overhear(&report);
            });
        for (cache, keys) in &findings.same {
            round.tally.add_many(cache.as_deref(), Outcome::Same, *keys);
        }
        round.is_partial = findings.unread.is_some() && round.tally.total() > 0;
        round.states = findings.states;
        round.rejected = findings.rejected;
        ended
    }
}
