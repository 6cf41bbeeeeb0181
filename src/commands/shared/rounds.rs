//! What a service shows: a line or a record for each round and, with `--listen`, its metrics.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde_json::json;

use super::outcomes::sentence;
use super::{Context, records};
use crate::cache::{Cache, Outcome};
use crate::error::Failure;
use crate::event::cache::CacheEvent;
use crate::key::Key;
use crate::ops::round::{Observer, Round, Trigger};
use crate::output::{Console, Metrics, Output, listen};
use crate::run::Run;
use crate::source::FeedStatus;
use crate::text::{count, list, printable};
use crate::time::{self, SECOND, Zone, duration};

#[derive(clap::Args)]
pub struct ListenFlag {
    /// Serve /metrics, /healthz and /readyz at this address
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
}

impl ListenFlag {
    /// For a run that is no service.
    pub fn warn_if_given(&self, run: &Run) {
        if self.listen.is_some() {
            run.emit(CacheEvent::NoEffect {
                flag: "--listen",
                because: "without --every, the run ends at once",
            });
        }
    }
}

pub struct Monitor<'a> {
    /// The outcomes that each summary lists.
    usual: &'a [Outcome],
    output: Mutex<&'a mut Output>,
    console: &'a Console,
    metrics: Option<Arc<Metrics>>,
}

impl<'a> Monitor<'a> {
    pub fn start(
        flag: &ListenFlag,
        usual: &'a [Outcome],
        caches: &[&Cache],
        context: &'a mut Context,
    ) -> Result<Monitor<'a>, Failure> {
        let mut metrics = None;
        if let Some(address) = &flag.listen {
            let metrics = metrics.insert(Arc::new(Metrics::new()));
            // An alert on a rate sees the first failure only if the count began at zero.
            for cache in caches {
                usual.iter().for_each(|outcome| {
                    metrics.add_outcomes(cache.name.as_deref(), outcome.name(), 0)
                });
            }
            let address = listen(address, metrics.clone())?.to_string();
            context.run.emit(CacheEvent::Listening { address });
        }
        context.output.list("rounds");
        Ok(Monitor {
            usual,
            output: Mutex::new(context.output),
            console: context.console,
            metrics,
        })
    }

    /// A service goes on when nobody reads this any more.
    fn log(&self, round: &Round) {
        let tally = &round.tally;
        let fault = round
            .failure
            .as_ref()
            .map(|failure| failure.message.as_str());
        let error = match (fault, tally.first_error()) {
            (Some(fault), Some(first)) => Some(format!("{fault} ({first})")),
            (fault, first) => fault.or(first).map(str::to_owned),
        };
        let (kind, cause) = match &round.trigger {
            Trigger::Pass(cause) => ("pass", cause.as_ref().map(ToString::to_string)),
            Trigger::Changes => ("changes", round.missed.as_ref().map(ToString::to_string)),
        };
        let troubled = tally
            .troubled
            .iter()
            .map(|key| String::from_utf8_lossy(key));
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        output.record(&json!({
            "round": round.number,
            "kind": kind,
            "cause": cause,
            "at": time::rfc3339(time::now()),
            "summary": records::summary(tally, self.usual),
            "rejected": round.rejected,
            "preview": round.is_preview,
            "elapsed_ms": duration::millis(round.elapsed),
            "next_in_ms": duration::millis(round.next_in),
            "error": error,
            "failing": troubled.collect::<Vec<_>>(),
        }));
        output.line(self.line(round, error));
        output.flush();
    }

    fn line(&self, round: &Round, error: Option<String>) -> String {
        let tally = &round.tally;
        let mut line = Zone::default().show_wall(time::now()) + "  ";
        if round.is_preview {
            line += "dry run, ";
        }
        if matches!(round.trigger, Trigger::Changes) {
            line += "changes to ";
        }
        let elapsed = duration::show_length(round.elapsed);
        line += &format!("{} in {elapsed}", sentence(tally, self.usual));
        if let Trigger::Pass(Some(cause)) = &round.trigger {
            line += &format!("; this pass because {}", printable(cause.to_string()));
        }
        if let Some(reason) = &round.missed {
            line += &format!(
                "; changes were missed, because {}",
                printable(reason.to_string())
            );
        }
        if round.rejected > 0 {
            line += &format!("; {}", count(round.rejected, "bad row"));
        }
        for detail in error.as_deref().into_iter().chain(tally.first_left()) {
            line += &format!("; {}", printable(detail));
        }
        let is_named = |key: &Key| line.contains(&format!("{}: ", printable(key)));
        if !tally.troubled.iter().all(is_named) {
            line += &format!("; failed, locked or refused: {}", list(&tally.troubled));
        }
        if round.is_backing_off {
            line += &format!("; backing off for {}", duration::show_length(round.next_in));
        }
        line
    }
}

fn measure(round: &Round, metrics: &Metrics) {
    for (cache, outcome, keys) in round.tally.by_cache() {
        metrics.add_outcomes(cache, outcome.name(), keys);
    }
    for lag in &round.lags {
        metrics
            .lag_seconds
            .observe((*lag).max(0) as f64 / SECOND as f64);
    }
    if round.is_complete && matches!(round.trigger, Trigger::Pass(_)) {
        for count in &round.states {
            metrics.set_state(count.cache.as_deref(), count.state.name(), count.keys);
        }
        metrics.last_pass.set(time::now() / SECOND);
        metrics.set_started();
    }
}

impl Observer for Monitor<'_> {
    fn round(&self, round: &Round) {
        if let Some(metrics) = &self.metrics {
            measure(round, metrics);
        }
        if matches!(round.trigger, Trigger::Pass(_)) {
            self.console.conclude();
        }
        self.log(round);
    }

    fn watches_health(&self) -> bool {
        self.metrics.is_some()
    }

    fn reachable(&self, both_ends: bool) {
        if let Some(metrics) = &self.metrics {
            metrics.set_reachable(both_ends);
        }
    }

    fn ready(&self) {
        if let Some(metrics) = &self.metrics {
            metrics.set_started();
        }
    }

    fn feed(&self, status: FeedStatus) {
        if let Some(metrics) = &self.metrics {
            metrics.backlog.set(status.backlog as i64);
            metrics.set_following(status.lost_connections == 0);
            metrics.set_unreadable_lines(status.unreadable_lines);
        }
    }

    fn drift(&self, keys: u64) {
        if let Some(metrics) = &self.metrics {
            metrics.add_drift(keys);
        }
    }
}

/// Warns where `--within` renews every key in each round, or lets keys go stale between two.
pub fn warn_of_schedule(every: Duration, within: Duration, lifetime: i64, run: &Run) {
    if duration::millis(within) >= lifetime {
        run.emit(CacheEvent::WithinExceedsLifetime);
    } else if !within.is_zero() && within < every {
        run.emit(CacheEvent::WithinShorterThanEvery);
    }
}
