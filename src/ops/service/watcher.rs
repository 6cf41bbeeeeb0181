//! `--watch`: queues each key that someone else writes or deletes in Redis.
//!
//! Redis tells of our own writes too. So a notice is held for a moment, in which the report of an
//! own write cancels it. What is left goes to its cache's queue, and is looked at as any key is.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use super::crew::Crew;
use crate::backoff::Backoff;
use crate::cache::Cache;
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::key::{Fingerprint, Key};
use crate::ops::queue::Queue;
use crate::store::{BATCH_KEYS, Details, Store, Stored, Tracking};
use crate::text::printable;

const ROUND: Duration = Duration::from_millis(50);
/// An own write that is reported later than this costs a needless look.
const HELD_FOR: Duration = Duration::from_millis(200);
const SURVEY_EVERY: Duration = Duration::from_secs(1);
/// After an eviction, absent keys are taken for evicted ones for this long.
const EVICTING_FOR: Duration = Duration::from_secs(2);

pub(super) struct Watcher<'c, 'a> {
    crew: &'c Crew<'a>,
    watched: Vec<(&'a Cache, &'c Queue)>,
    /// `None` after a failure.
    listening: Option<Listening>,
    /// Each with when it came.
    notices: VecDeque<(Key, Instant)>,
}

struct Listening {
    store: Store,
    tracking: Tracking,
    surveyed: Instant,
    /// The servers' count, and when it last grew.
    evictions: u64,
    evicted_at: Option<Instant>,
}

impl<'c, 'a> Watcher<'c, 'a> {
    /// It listens before the first pass, so that no write falls between the two.
    pub fn start(crew: &'c Crew<'a>) -> Result<Option<Watcher<'c, 'a>>, Failure> {
        let queues = crew.service.queues.each.iter().map(|queue| &**queue);
        let each = crew.service.served.iter().copied().zip(queues);
        let mut watcher = Watcher {
            crew,
            watched: each.filter(|(_, queue)| queue.is_watched()).collect(),
            listening: None,
            notices: VecDeque::new(),
        };
        if watcher.watched.is_empty() {
            return Ok(None);
        }
        watcher.listening = Some(watcher.listen()?);
        Ok(Some(watcher))
    }

    fn listen(&self) -> Result<Listening, Failure> {
        let templates = self
            .watched
            .iter()
            .filter_map(|(cache, _)| cache.template());
        let prefixes = templates.map(|template| template.prefix().to_owned());
        let mut store = self.crew.store()?;
        Ok(Listening {
            tracking: Tracking::open(&store, prefixes.collect())?,
            surveyed: Instant::now(),
            evictions: evictions(&mut store)?,
            evicted_at: None,
            store,
        })
    }

    pub fn run(mut self) {
        let run = self.crew.service.run;
        let mut failures = 0_u32;
        while run
            .cancel
            .sleep(ROUND.max(Backoff::FAILURE.pause(failures)))
            .is_ok()
        {
            match self.round() {
                Ok(()) if failures == 0 => {}
                Ok(()) => {
                    failures = 0;
                    run.note_each_time("Redis is watched again");
                }
                Err(_) if self.crew.has_ended() => {}
                Err(failure) => {
                    failures = failures.saturating_add(1);
                    run.warn_each_time(format!(
                        "Redis cannot be watched: {}; trying again",
                        failure.message
                    ));
                }
            }
        }
    }

    fn round(&mut self) -> Result<(), Failure> {
        // These come first, so that the notice of each is among those that are collected by the end.
        let mut own_writes: HashMap<Fingerprint, u32> = HashMap::new();
        for key in self
            .watched
            .iter()
            .flat_map(|(_, queue)| queue.take_own_writes())
        {
            *own_writes.entry(key).or_default() += 1;
        }
        let Some(mut listening) = self.listening.take() else {
            self.notices.clear();
            self.listening = Some(self.listen()?);
            self.ask_for_passes();
            return Ok(());
        };
        let keys = listening.tracking.collect()?;
        let now = Instant::now();
        self.notices.extend(keys.into_iter().map(|key| (key, now)));
        self.notices
            .retain(|(key, _)| match own_writes.get_mut(&Fingerprint::of(key)) {
                Some(writes @ 1..) => {
                    *writes -= 1;
                    false
                }
                _ => true,
            });

        let due = self
            .notices
            .partition_point(|(_, at)| now - *at >= HELD_FOR);
        let due: Vec<Key> = self.notices.drain(..due).map(|(key, _)| key).collect();
        if self.notices.is_empty() {
            self.notices.shrink_to_fit();
        }
        let is_survey_due = listening.surveyed.elapsed() >= SURVEY_EVERY;
        if is_survey_due || !due.is_empty() {
            listening.count_evictions()?;
        }
        self.hand_over(due, &mut listening)?;
        if is_survey_due {
            listening.surveyed = now;
            listening.store.settle()?;
            if listening.tracking.follow(&listening.store)? {
                self.ask_for_passes();
            }
        }
        self.listening = Some(listening);
        Ok(())
    }

    fn ask_for_passes(&self) {
        for (_, queue) in &self.watched {
            queue.ask_for_pass(PassReason::Unwatched);
        }
    }

    fn hand_over(&self, mut keys: Vec<Key>, listening: &mut Listening) -> Result<(), Failure> {
        let (caches, run) = (self.crew.service.caches, self.crew.service.run);
        for (cache, queue) in &self.watched {
            let is_own =
                |key: &mut Key| caches.belongs_to(cache, key) && !cache.lock.name.covers(key);
            let own: Vec<Key> = keys.extract_if(.., is_own).collect();
            for own in own.chunks(BATCH_KEYS) {
                let left = queue.suspect(self.worth_a_look(cache, own.to_vec(), listening)?);
                if let (false, Some(template)) = (left.is_empty(), cache.template()) {
                    run.warn_each_time(format!(
                        "someone keeps writing other values to keys of {}, so those wait for the \
                         next full scan; check that every writer has the same query and format",
                        printable(template.to_string())
                    ));
                }
            }
        }
        Ok(())
    }

    /// Leaves out the keys that a look would not change, or should not.
    fn worth_a_look(
        &self,
        cache: &Cache,
        keys: Vec<Key>,
        listening: &mut Listening,
    ) -> Result<Vec<Key>, Failure> {
        // Writing an evicted key again would evict another.
        let is_evicting = listening
            .evicted_at
            .is_some_and(|at| at.elapsed() < EVICTING_FOR);
        let takes_absent = cache.creates_keys() && !is_evicting;
        let takes_present = !cache.policy.only_missing;
        if takes_absent && takes_present {
            return Ok(keys);
        }
        let mut found = listening.store.read_each(keys, Details::default())?;
        let is_absent = |stored: &Stored| *stored == Stored::Absent;
        if is_evicting && cache.creates_keys() && found.iter().any(|one| is_absent(&one.stored)) {
            self.crew.service.run.warn_each_time(
                "Redis is evicting keys, so those that vanish are left to the next full scan; \
                 give it more memory",
            );
        }
        found.retain(|one| {
            if is_absent(&one.stored) {
                takes_absent
            } else {
                takes_present
            }
        });
        Ok(found.into_iter().map(|one| one.key).collect())
    }
}

impl Listening {
    fn count_evictions(&mut self) -> Result<(), Failure> {
        let count = evictions(&mut self.store)?;
        if count > self.evictions {
            self.evicted_at = Some(Instant::now());
        }
        self.evictions = count;
        Ok(())
    }
}

fn evictions(store: &mut Store) -> Result<u64, Failure> {
    let mut count = 0_u64;
    for shard in store.shards() {
        let evicted = store
            .info(&shard)?
            .and_then(|info| info.number("evicted_keys"));
        count = count.saturating_add(evicted.unwrap_or(0));
    }
    Ok(count)
}
