//! One pass: every row against its key, and every key against the rows.

use std::slice;
use std::sync::{Mutex, PoisonError};

use super::rule::{Equalize, Need, NoRow};
use super::survey::Survey;
use crate::cache::{Cache, Names, OnGone, Outcome, Report, Sink};
use crate::error::{Failure, FailureKind};
use crate::event::reason::Reason;
use crate::ops::Work;
use crate::ops::inspect::Mark;
use crate::ops::refresh::{Job, Reloader};
use crate::ops::rows::RowReader;
use crate::ops::sources::Loadable;
use crate::run::Run;
use crate::source::Checked;
use crate::store::{BATCH_KEYS, Details, Stored};
use crate::text::count;
use crate::time;
use crate::write::memory::{self, Demand};
use crate::write::{MemoryGuard, Servers};

/// What a pass saw, beside the keys that it reports.
#[derive(Default)]
pub struct PassFindings {
    /// For each cache, how many keys were equal at first sight.
    pub same: Vec<(Option<String>, u64)>,
    pub states: Vec<(Mark, u64)>,
    /// Rows that could not be made into values.
    pub rejected: u64,
    /// How many of those were too many to keep the keys of.
    pub unlisted: u64,
}

pub struct Pass<'p, 'a> {
    pub sources: &'p [Loadable<'a>],
    pub rule: Equalize,
    /// The bytes that passes under way, of other caches, are about to add to a server.
    pub promised: &'p Mutex<u64>,
}

/// A pass under way.
struct Passing<'p, 'a> {
    work: &'p mut Work<'a>,
    promised: &'p Mutex<u64>,
    /// This pass's part of that.
    own_promise: u64,
    findings: &'p mut PassFindings,
    sink: &'p mut Sink<'p>,
}

impl<'a> Pass<'_, 'a> {
    pub fn run(
        &self,
        work: &mut Work<'a>,
        findings: &mut PassFindings,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        work.writer.watch(&mut work.store)?;
        let ended = Passing {
            work,
            promised: self.promised,
            own_promise: 0,
            findings,
            sink,
        }
        .all(self.sources, self.rule);
        work.finish(ended)
    }
}

impl Drop for Passing<'_, '_> {
    fn drop(&mut self) {
        *self.promised.lock().unwrap_or_else(PoisonError::into_inner) -= self.own_promise;
    }
}

impl<'a> Passing<'_, 'a> {
    /// Every source is read whole, and has passed the guards, before the first write.
    fn all(&mut self, sources: &[Loadable<'a>], mut rule: Equalize) -> Result<(), Failure> {
        let mut surveys = Vec::new();
        for source in sources {
            let survey = Survey::of(self.work, source)?;
            self.findings.rejected += survey.rows().bad.count;
            self.findings.unlisted += survey.rows().bad.more_keys;
            let no_row = self.guard_removals(source, &survey);
            surveys.push((source, survey, no_row.map_err(Failure::before_any_write)?));
        }
        let creating = surveys
            .iter()
            .filter(|(source, ..)| source.cache.creates_keys());
        let demands = creating.map(|(source, survey, _)| Demand {
            format: &source.cache.format,
            rows: survey.rows(),
            replaces: false,
        });
        rule.has_room = self.guard_memory(&demands.collect::<Vec<_>>(), rule.memory_guard)?;

        for (source, mut survey, mut no_row) in surveys {
            let vanished = self.rows(
                source,
                survey.rows(),
                Equalize {
                    no_row: NoRow::Unexpected,
                    ..rule
                },
            )?;
            vanished
                .iter()
                .for_each(|key| survey.rowless.keys.push(key));
            if !vanished.is_empty() && no_row == NoRow::Gone {
                no_row = self.guard_removals(source, &survey)?;
            }
            self.reload(source, &survey.rowless.keys, Equalize { no_row, ..rule })?;
            self.reload(source, &survey.bad_keys, Equalize { no_row, ..rule })?;
        }
        Ok(())
    }

    /// A service goes on with what it can do, where a single run refuses.
    fn is_service(&self) -> bool {
        self.work.queue.is_some()
    }

    /// Whether the work goes on as planned in spite of a guard's refusal, or without that part.
    fn overrules(&self, failure: Failure) -> Result<bool, Failure> {
        if self.work.is_preview() {
            self.work
                .run
                .warn(format!("without --dry-run this is refused: {failure}"));
            Ok(true)
        } else if self.is_service() {
            self.work.run.warn_each_time(failure.line());
            Ok(false)
        } else {
            Err(failure)
        }
    }

    fn guard_removals(&self, source: &Loadable, survey: &Survey) -> Result<NoRow, Failure> {
        if source.cache.policy.on_gone != OnGone::Keep
            && let Some(refusal) = survey.rowless.excess(self.work, source)?
            && !self.overrules(refusal.in_cache(source.cache.name.as_deref()))?
        {
            return Ok(NoRow::TooMany);
        }
        Ok(NoRow::Gone)
    }

    /// Whether the missing keys may be created.
    fn guard_memory(&mut self, demands: &[Demand], guard: MemoryGuard) -> Result<bool, Failure> {
        if demands.is_empty() {
            return Ok(true);
        }
        self.work.writer.expect_keys_to_stay();
        if guard == MemoryGuard::Off {
            return Ok(true);
        }
        let servers = Servers::ask(&mut self.work.store)?;
        let mut promised = self.promised.lock().unwrap_or_else(PoisonError::into_inner);
        match memory::check_beside(
            &mut self.work.store,
            &servers,
            demands,
            *promised,
            self.work.run,
        ) {
            Err(refusal) if refusal.needs_the_user() => self.overrules(refusal),
            checked => {
                self.own_promise = checked?;
                *promised += self.own_promise;
                Ok(true)
            }
        }
    }

    /// Makes each row's key equal to it. Gives the keys whose rows have vanished meanwhile.
    fn rows(
        &mut self,
        source: &Loadable<'a>,
        rows: &Checked,
        rule: Equalize,
    ) -> Result<Names, Failure> {
        let run = self.work.run;
        let mut vanished = Names::default();
        let mut sink = |report: Report| match report.reason {
            Some(Reason::RowVanished) => vanished.push(&report.key),
            _ => (self.sink)(report),
        };
        let mut reloader = Reloader::new(self.work, slice::from_ref(source), &rule, &mut sink);
        let mut seen = Sighted::default();
        let ended = compare(&mut reloader, source.cache, rows, &rule, &mut seen, run);
        let ended = reloader.finish(ended);

        let keys = seen.states[Mark::Missing as usize];
        if keys > 0 && !source.cache.creates_keys() && !self.is_service() {
            run.note(format!(
                "{} absent and counted as same, since none is created; --existing-only=false creates them",
                count(keys, "key")
            ));
        }
        let name = &source.cache.name;
        self.findings.same.push((name.clone(), seen.same));
        let states = Mark::all().filter(|mark| mark.is_state());
        self.findings.states = states
            .map(|state| (state, seen.states[state as usize]))
            .collect();
        if !self.is_service()
            && ended
                .as_ref()
                .is_err_and(|failure| failure.kind == FailureKind::Failed)
        {
            self.report_unreached(source.cache, rows, seen.rows)?;
        }
        ended.map(|()| vanished)
    }

    fn report_unreached(
        &mut self,
        cache: &Cache,
        rows: &Checked,
        mut reached: u64,
    ) -> Result<(), Failure> {
        let mut cursor = rows.cursor();
        while let Some(row) = cursor.next_key()? {
            match reached.checked_sub(1) {
                Some(fewer) => reached = fewer,
                None => (self.sink)(
                    Report::new(row.key, Some(cache), Outcome::Failed).because(Reason::NotReached),
                ),
            }
        }
        Ok(())
    }

    fn reload(
        &mut self,
        source: &Loadable<'a>,
        keys: &Names,
        rule: Equalize,
    ) -> Result<(), Failure> {
        let mut reloader = Reloader::new(self.work, slice::from_ref(source), &rule, self.sink);
        let mut ended = Ok(());
        for (index, key) in keys.iter().enumerate() {
            reloader.add(Job::named(key, source.cache));
            if index % BATCH_KEYS == 0 && ended.is_ok() {
                ended = reloader.advance();
            }
        }
        reloader.finish(ended)
    }
}

/// Counts of the rows that have been compared.
#[derive(Default)]
struct Sighted {
    rows: u64,
    same: u64,
    /// By the number of the state, the last of which is `Foreign`.
    states: [u64; Mark::Foreign as usize + 1],
}

fn compare<'a>(
    reloader: &mut Reloader<'_, 'a>,
    cache: &'a Cache,
    rows: &Checked,
    rule: &Equalize,
    seen: &mut Sighted,
    run: &Run,
) -> Result<(), Failure> {
    run.stage("comparing", Some(rows.rows));
    // With no envelope, the Redis TTL says what is about to go.
    let ttls = cache.format.layout.is_none() && rule.within.is_some();
    let details = Details {
        ttls,
        ..Details::default()
    };
    // A key that lacks one of its rows must not be written, and only a load by key can tell.
    let are_whole = cache.origin.shape.grouping.is_none() || rows.bad.count == 0;
    let mut reader = RowReader::new(rows, details, None);
    while let Some(batch) = reader.next(reloader.store())? {
        run.advance(batch.len() as u64);
        seen.rows += batch.len() as u64;
        let now = time::now();
        let mut absent = Vec::new();
        for (found, payload) in batch {
            if let Err(failure) = found.stored.readable() {
                let job = Job::named(&found.key, cache);
                reloader.give_up(&job, job.report(Outcome::Failed).because(failure));
                continue;
            }
            let (state, need) = rule.compare(cache, &found, &payload, now);
            seen.states[state as usize] += 1;
            if matches!(need, Need::Nothing) {
                seen.same += 1;
                reloader.rely_on(&found.key);
            } else if found.stored == Stored::Absent && !rule.has_room {
                let refused = Report::new(&found.key, Some(cache), Outcome::Refused);
                reloader.report(refused.because(Reason::NoRoom));
            } else if found.stored == Stored::Absent
                && are_whole
                && reloader.may_refill(cache, &found.key)
            {
                absent.push((found, payload));
            } else {
                reloader.add(Job {
                    key: found.key,
                    cache,
                    named: true,
                    bytes: payload.len(),
                });
            }
        }
        reloader.refill(cache, absent)?;
        reloader.advance()?;
    }
    Ok(())
}
