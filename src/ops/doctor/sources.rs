//! Each cache's sources, tried as the commands would use them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Diagnosis, Severity};
use crate::cache::{Cache, Caches};
use crate::error::Failure;
use crate::event::{Event, Level, Listener};
use crate::run::Run;
use crate::source::{self, CheckLevel, Feed, Followed, Source, SourceCheck};

/// A cache may have one source for all its rows and another for loads by key, so each of `views` is
/// the same caches with one of those.
pub fn examine_sources(
    views: &[Caches],
    run: &Run,
    findings: &mut Vec<Diagnosis>,
) -> Result<(), Failure> {
    let mut tried = Vec::new();
    for caches in views {
        for cache in caches.all()? {
            let source = match cache.origin.source() {
                Ok(Some(source)) if source.gives_rows() => Ok(source),
                Ok(_) => continue,
                Err(failure) => Err(failure),
            };
            let name = source
                .as_ref()
                .map_or_else(Failure::line, |source| source.name());
            let this = (&cache.name, name);
            if tried.contains(&this) {
                continue;
            }
            tried.push(this);
            let checks = match source {
                Ok(source) => source::examine(source, &cache.origin.shape, run),
                Err(failure) => vec![SourceCheck::failed("source", CheckLevel::Problem, failure)],
            };
            run.cancel.check()?;
            findings.extend(checks.into_iter().map(|check| finding(check, cache)));
        }
    }
    Ok(())
}

/// Opens each database's log as `sync --follow` does, and closes it.
pub fn examine_logs(
    caches: &Caches,
    run: &Run,
    findings: &mut Vec<Diagnosis>,
) -> Result<(), Failure> {
    for cache in caches.all()? {
        let Ok(followed) = cache.followed(0) else {
            continue;
        };
        let is_described =
            !followed.tables.is_empty() || cache.origin.source()?.is_some_and(Source::gives_rows);
        if cache.name.is_some() && !is_described {
            continue;
        }
        let followed = Followed {
            name: None,
            ..followed
        };
        let warnings = Arc::new(FeedWarnings(Mutex::default(), run.clone()));
        let heard = Run::new(warnings.clone(), run.cancel.clone());
        let opened = Feed::unheard().follow(&[followed], &heard);
        for warning in warnings.texts().iter() {
            let (message, fix) = warning
                .split_once('\n')
                .or(warning.rsplit_once("; "))
                .unzip();
            let mut check =
                SourceCheck::new("follow", CheckLevel::Warning, message.unwrap_or(warning));
            check.fix = fix.map(str::to_owned);
            findings.push(finding(check, cache));
        }
        let check = match opened {
            Ok(()) => SourceCheck::new("follow", CheckLevel::Ok, "the database's log can be read"),
            Err(failure) => SourceCheck::failed("follow", CheckLevel::Problem, failure),
        };
        run.cancel.check()?;
        findings.push(finding(check, cache));
    }
    Ok(())
}

/// Keeps a feed's warnings for the report, and passes its notes on.
struct FeedWarnings(Mutex<Vec<String>>, Run);

impl FeedWarnings {
    fn texts(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listener for FeedWarnings {
    fn stage(&self, _: &str, _: Option<u64>) {}

    fn advance(&self, _: u64) {}

    fn event(&self, event: &dyn Event) {
        let (level, text) = (event.level(), event.text());
        if level != Level::Warning {
            self.1.emit((level, text));
        } else if !self.texts().contains(&text) {
            self.texts().push(text);
        }
    }
}

fn finding(check: SourceCheck, cache: &Cache) -> Diagnosis {
    Diagnosis {
        check: check.step,
        level: match check.level {
            CheckLevel::Ok | CheckLevel::Skipped => Severity::Ok,
            CheckLevel::Warning => Severity::Warning,
            CheckLevel::Problem => Severity::Problem,
        },
        cache: cache.name.clone(),
        message: check.message,
        fix: check.fix,
    }
}
