//! One pass: every row against its key, and every key against the rows.

use super::gone::Rowless;
use super::rule::{Equalize, Need};
use crate::cache::{Cache, OnGone, Outcome, Report, Sink};
use crate::error::Failure;
use crate::event::cache::CacheEvent;
use crate::event::problem::Problem;
use crate::event::sync::SyncEvent;
use crate::key::{Fingerprint, Seen};
use crate::ops::Work;
use crate::ops::inspect::Mark;
use crate::ops::refresh::{Job, Reloader, Setbacks};
use crate::ops::round::StateCount;
use crate::ops::rows::RowReader;
use crate::ops::sources::{Loadable, require_rows};
use crate::run::Run;
use crate::source::{self, Checked};
use crate::store::{BATCH_KEYS, Details};

/// What a pass saw, beside the keys that it reports.
#[derive(Default)]
pub struct Findings {
    /// For each cache, how many keys were equal at first sight.
    pub same: Vec<(Option<String>, u64)>,
    pub states: Vec<StateCount>,
    /// Rows that could not be made into values.
    pub rejected: u64,
}

pub struct Pass<'p, 'a> {
    pub sources: &'p [Loadable<'a>],
    pub rule: Equalize,
}

/// One cache before any write.
struct Survey {
    /// A query's rows. A file's are with its loader.
    streamed: Option<Checked>,
    rowless: Rowless,
    may_remove: bool,
}

impl<'a> Pass<'_, 'a> {
    /// `setbacks` are a service's, which goes on where a single run refuses to.
    pub fn run(
        &self,
        work: &mut Work<'a>,
        mut setbacks: Option<&mut Setbacks>,
        findings: &mut Findings,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        // Keys that are equal are not written, so only the servers' own word shows a rollback.
        work.writer.watch(&mut work.store)?;
        let mut surveys = Vec::new();
        for source in self.sources {
            let mut survey = survey(work, source, findings)?;
            if source.cache.policy.on_gone != OnGone::Keep
                && let Some(mut failure) = survey.rowless.excess(work, source)?
            {
                if let Some(name) = &source.cache.name {
                    failure = failure.at(format!("cache {name}"));
                }
                if work.is_preview() {
                    work.run.emit(CacheEvent::WouldBeRefused { failure });
                } else if setbacks.is_some() {
                    work.run.emit(SyncEvent::RemovalRefused(failure));
                    survey.may_remove = false;
                } else {
                    return Err(failure);
                }
            }
            surveys.push(survey);
        }
        let ended = self
            .sources
            .iter()
            .zip(&surveys)
            .try_for_each(|(source, survey)| {
                let rule = Equalize {
                    may_remove: survey.may_remove,
                    ..self.rule
                };
                let run = work.run;
                let sources = std::slice::from_ref(source);
                let mut reloader =
                    Reloader::new(work, sources, &rule, setbacks.as_deref_mut(), sink);
                let ended = compare_rows(&mut reloader, source, survey, &rule, findings, run)
                    .and_then(|()| reload_rowless(&mut reloader, source.cache, &survey.rowless));
                reloader.finish(ended)
            });
        let ended = ended.and_then(|()| work.writer.require_no_rollback(&mut work.store));
        work.finish(ended)
    }
}

fn survey(work: &mut Work, source: &Loadable, findings: &mut Findings) -> Result<Survey, Failure> {
    let (streamed, keys) = match source.loader.file_rows() {
        Some(rows) => (None, keys_of(rows)?),
        None => {
            let mut rows = stream(source.cache, work.run)?;
            findings.rejected += rows.rejected;
            let keys = std::mem::take(&mut rows.keys);
            (Some(rows), keys)
        }
    };
    Ok(Survey {
        streamed,
        rowless: Rowless::find(work, source, &keys)?,
        may_remove: true,
    })
}

fn keys_of(rows: &Checked) -> Result<Seen, Failure> {
    let mut keys = Seen::default();
    let mut cursor = rows.cursor();
    while let Some(row) = cursor.next_key()? {
        keys.insert(Fingerprint::of(row.key));
    }
    Ok(keys)
}

/// A live table may be empty, and one bad row in it does not stop the others.
fn stream(cache: &Cache, run: &Run) -> Result<Checked, Failure> {
    let origin = &cache.origin;
    let source = origin.source()?.ok_or(Problem::NoRows)?;
    let rows = source::check_even_if_empty(source, &origin.shape, run)?;
    require_rows(origin, source, rows.rows)?;
    for (_, failure) in &rows.bad {
        run.emit(CacheEvent::SkippedRow {
            failure: failure.clone(),
        });
    }
    if rows.rejected > rows.bad.len() as u64 {
        run.emit(CacheEvent::SkippedMoreRows {
            rows: rows.rejected - rows.bad.len() as u64,
        });
    }
    Ok(rows)
}

fn compare_rows<'a>(
    reloader: &mut Reloader<'_, 'a>,
    source: &Loadable<'a>,
    survey: &Survey,
    rule: &Equalize,
    findings: &mut Findings,
    run: &Run,
) -> Result<(), Failure> {
    let cache = source.cache;
    let Some(rows) = survey.streamed.as_ref().or(source.loader.file_rows()) else {
        return Ok(());
    };
    let first_state = findings.states.len();
    for state in Mark::all().filter(|mark| mark.is_state()) {
        findings.states.push(StateCount {
            cache: cache.name.clone(),
            state,
            keys: 0,
        });
    }
    findings.same.push((cache.name.clone(), 0));
    let last = findings.same.len() - 1;

    run.stage("comparing", Some(rows.rows));
    // With no envelope, the Redis TTL says what is about to go.
    let ttls = cache.format.layout.is_none() && rule.within.is_some();
    let mut reader = RowReader::new(
        rows,
        Details {
            ttls,
            ..Details::default()
        },
        None,
    );
    while let Some(batch) = reader.next(reloader.store())? {
        run.advance(batch.len() as u64);
        let now = crate::time::now();
        for (found, payload) in batch {
            if let Err(failure) = found.stored.readable() {
                reloader
                    .report(Report::new(&found.key, Some(cache), Outcome::Failed).because(failure));
                continue;
            }
            let (state, need) = rule.compare(cache, &found, &payload, now);
            findings.states[first_state + state as usize].keys += 1;
            match need {
                Need::Nothing => findings.same[last].1 += 1,
                _ => reloader.add(Job {
                    key: found.key,
                    cache,
                    named: true,
                    bytes: payload.len(),
                }),
            }
        }
        reloader.advance()?;
    }
    Ok(())
}

fn reload_rowless<'a>(
    reloader: &mut Reloader<'_, 'a>,
    cache: &'a Cache,
    rowless: &Rowless,
) -> Result<(), Failure> {
    for (index, key) in rowless.keys.iter().enumerate() {
        reloader.add(Job {
            key: key.to_vec(),
            cache,
            named: true,
            bytes: 0,
        });
        if index % BATCH_KEYS == 0 {
            reloader.advance()?;
        }
    }
    Ok(())
}
