//! Each cache's sources, tried as the commands would use them.

use super::{Finding, Level};
use crate::cache::{Cache, Caches};
use crate::error::Failure;
use crate::run::Run;
use crate::source::{self, CheckLevel, SourceCheck};

/// A cache may have one source for all its rows and another for loads by key, so each of `views` is
/// the same caches with one of those.
pub fn check(views: &[Caches], run: &Run, findings: &mut Vec<Finding>) -> Result<(), Failure> {
    let mut tried = Vec::new();
    for caches in views {
        for cache in caches.all()? {
            let source = cache.origin.source();
            let name = match &source {
                Ok(None) => continue,
                Ok(Some(source)) => source.name(),
                Err(failure) => failure.message.clone(),
            };
            if tried.contains(&(&cache.name, name.clone())) {
                continue;
            }
            tried.push((&cache.name, name));
            let checks = match source {
                Ok(source) => {
                    source.map(|source| source::examine(source, &cache.origin.shape, run))
                }
                Err(failure) => Some(vec![SourceCheck::failed(
                    "source",
                    CheckLevel::Problem,
                    failure,
                )]),
            };
            run.cancel.check()?;
            findings.extend(
                checks
                    .into_iter()
                    .flatten()
                    .map(|check| finding(check, cache)),
            );
        }
    }
    Ok(())
}

fn finding(check: SourceCheck, cache: &Cache) -> Finding {
    Finding {
        check: check.step,
        level: match check.level {
            CheckLevel::Ok | CheckLevel::Skipped => Level::Ok,
            CheckLevel::Warning => Level::Warning,
            CheckLevel::Problem => Level::Problem,
        },
        cache: cache.name.clone(),
        message: check.message,
        fix: check.fix,
    }
}
