//! Reloads the keys that a feed names, as they come.

use std::collections::HashMap;
use std::time::Duration;

use super::Equalize;
use crate::cache::{Effect, Outcome, Report};
use crate::error::Failure;
use crate::event::feed::PassReason;
use crate::ops::Work;
use crate::ops::refresh::{Job, Reloader};
use crate::ops::round::{Round, Trigger};
use crate::ops::service::Service;
use crate::source::{Feed, News};
use crate::time;

const WAIT: Duration = Duration::from_millis(100);
const MOST_KEYS: usize = 20_000;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

pub struct Follower<'s, 'a> {
    service: &'s Service<'a>,
    feed: &'s Feed,
    rule: Equalize,
    /// It is made anew after a failure.
    work: Option<Work<'a>>,
    batches: u64,
}

impl<'s, 'a> Follower<'s, 'a> {
    pub fn new(service: &'s Service<'a>, feed: &'s Feed, rule: Equalize) -> Follower<'s, 'a> {
        Follower {
            service,
            feed,
            rule,
            work: None,
            batches: 0,
        }
    }

    pub fn run(&mut self) -> Result<(), Failure> {
        while !self.service.has_ended() {
            let news = self.feed.next(WAIT, MOST_KEYS)?;
            self.service.observer.backlog(self.feed.status().backlog);
            for reason in news.iter().filter_map(|news| news.pass.clone()) {
                self.service.ask_for_round(reason);
            }
            if news.iter().any(|news| !news.changes.is_empty()) {
                self.batch(&news);
            }
        }
        Ok(())
    }

    fn batch(&mut self, news: &[News]) {
        self.batches += 1;
        let mut round = self.service.begin_round(self.batches, Trigger::Changes);
        let ended = self.reload(news, &mut round);
        round.end(ended);
        self.service.observer.round(&round);
        let missed = [Outcome::Failed, Outcome::Locked, Outcome::Superseded];
        if round.failure.is_some() || missed.iter().any(|outcome| round.tally.count(*outcome) > 0) {
            self.service.ask_for_round(PassReason::NotApplied);
        }
        if round.failure.is_some() {
            self.work = None;
            self.service.sleep(PAUSE_AFTER_FAILURE);
        }
    }

    fn reload(&mut self, news: &[News], round: &mut Round) -> Result<(), Failure> {
        let work = match &mut self.work {
            Some(work) => work,
            none => none.insert(self.service.connect()?),
        };
        let changes = news.iter().flat_map(|news| &news.changes);
        let changed_at: HashMap<&[u8], i64> =
            changes.map(|change| (&change.key[..], change.at)).collect();
        let sink = &mut |report: Report| {
            if report.effect == Effect::Written {
                round
                    .lags
                    .extend(changed_at.get(&report.key[..]).map(|at| time::now() - at));
            }
            round.tally.add(&report);
        };
        let sources = self.service.sources;
        let mut reloader = Reloader::new(work, sources, &self.rule, None, sink);
        for news in news {
            let cache = sources[news.cache].cache;
            for change in &news.changes {
                reloader.add(Job {
                    key: change.key.clone(),
                    cache,
                    named: true,
                    bytes: 0,
                });
            }
        }
        let ended = reloader.finish(Ok(()));
        work.finish(ended)
    }
}
