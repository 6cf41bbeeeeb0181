//! Checks that a server suits logical expiry and cachectl, and says how to fix what does not.

mod access;
mod crowd;
mod families;
mod sample;
mod server;
mod sources;

pub use sources::{examine_logs, examine_sources};

use crate::cache::Caches;
use crate::error::Failure;
use crate::run::Run;
use crate::store::{Store, Tracking};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Ok,
    Warning,
    Problem,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Ok => "ok",
            Severity::Warning => "warning",
            Severity::Problem => "problem",
        }
    }
}

pub struct Diagnosis {
    pub check: &'static str,
    pub level: Severity,
    pub cache: Option<String>,
    pub message: String,
    pub fix: Option<String>,
}

impl Diagnosis {
    fn ok(check: &'static str, message: impl Into<String>) -> Diagnosis {
        Diagnosis {
            check,
            level: Severity::Ok,
            cache: None,
            message: message.into(),
            fix: None,
        }
    }

    fn warning(
        check: &'static str,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Diagnosis {
        Diagnosis {
            level: Severity::Warning,
            fix: Some(fix.into()),
            ..Diagnosis::ok(check, message)
        }
    }

    fn problem(
        check: &'static str,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Diagnosis {
        Diagnosis {
            level: Severity::Problem,
            ..Diagnosis::warning(check, message, fix)
        }
    }
}

pub fn examine(
    store: &mut Store,
    caches: &Caches,
    run: &Run,
    findings: &mut Vec<Diagnosis>,
) -> Result<(), Failure> {
    let all = caches.all()?;
    // An ACL may allow only the caches' own prefixes, so the probes use those.
    let probes: Vec<_> = all.iter().map(|cache| access::probe_key(cache)).collect();
    server::check(store, &probes[0], findings)?;
    for (cache, probe) in all.into_iter().zip(probes) {
        let from = findings.len();
        let readable = access::check(store, cache, &probe, findings)?;
        if let Some(failure) = cache.unusable.clone() {
            findings.push(Diagnosis::problem(
                "layout",
                failure.message,
                failure.fix.unwrap_or_default(),
            ));
        } else if readable && cache.template().is_none() {
            families::check(store, cache, caches, run, findings)?;
        } else if readable {
            sample::check(store, cache, caches, run, findings)?;
        }
        if let Some(template) = cache.template().filter(|_| cache.policy.watch) {
            findings.push(
                match Tracking::open(store, vec![template.prefix().to_owned()]) {
                    Ok(_) => Diagnosis::ok("watch", "client tracking is allowed"),
                    Err(failure) => Diagnosis::problem(
                        "watch",
                        failure.message,
                        failure.fix.unwrap_or_default(),
                    ),
                },
            );
        }
        findings[from..]
            .iter_mut()
            .for_each(|finding| finding.cache.clone_from(&cache.name));
    }
    Ok(())
}
