//! What a service shows: a line or a record for each round and, with `--listen`, its metrics.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde_json::json;

use super::outcomes::sentence;
use super::{Context, records};
use crate::cache::Outcome;
use crate::error::Failure;
use crate::key::Key;
use crate::ops::queue::Queues;
use crate::ops::service::{Health, Round, Trigger};
use crate::output::{Console, Metrics, Output, Site, cache_label, listen};
use crate::run::Run;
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
            run.no_effect("--listen", "without --every, the run ends at once");
        }
    }
}

pub struct Monitor<'a> {
    /// The outcomes that each summary lists.
    usual: &'a [Outcome],
    output: Mutex<&'a mut Output>,
    console: &'a Console,
    dashboard: Option<Arc<Dashboard>>,
}

/// What `--listen` serves.
struct Dashboard {
    metrics: Metrics,
    queues: Arc<Queues>,
    health: Health,
    /// Whether keys that fail make it unready. For `refresh` they may be one item's fault.
    fills: bool,
}

impl<'a> Monitor<'a> {
    pub fn start(
        flag: &ListenFlag,
        usual: &'a [Outcome],
        queues: &Arc<Queues>,
        context: &'a mut Context,
    ) -> Result<Monitor<'a>, Failure> {
        let mut dashboard = None;
        if let Some(address) = &flag.listen {
            let metrics = Metrics::new(queues.each.iter().any(|queue| queue.has_passes));
            // An alert on a rate sees the first failure only if the count began at zero.
            for queue in &queues.each {
                let cache = cache_label(queue.cache.as_deref());
                drop(metrics.missed.get_or_create(std::array::from_ref(&cache)));
                for outcome in usual {
                    let outcome = ("outcome", outcome.name().to_owned());
                    drop(metrics.outcomes.get_or_create(&[cache.clone(), outcome]));
                }
            }
            let dashboard = dashboard.insert(Arc::new(Dashboard {
                metrics,
                queues: queues.clone(),
                health: Health::default(),
                fills: usual.contains(&Outcome::Created),
            }));
            let address = listen(address, dashboard.clone())?.to_string();
            context
                .run
                .status(format!("metrics: http://{address}/metrics"));
        }
        context.output.list("rounds");
        Ok(Monitor {
            usual,
            output: Mutex::new(context.output),
            console: context.console,
            dashboard,
        })
    }

    pub fn health(&self) -> Option<&Health> {
        self.dashboard.as_ref().map(|dashboard| &dashboard.health)
    }

    pub fn observe(&self, round: &Round) {
        if let Some(dashboard) = &self.dashboard {
            measure(round, &dashboard.metrics);
        }
        self.console.conclude();
        self.log(round);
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
            Trigger::Retries => ("retries", None),
        };
        let troubled = tally
            .troubled
            .iter()
            .map(|key| String::from_utf8_lossy(key));
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        output.record(&json!({
            "round": round.number,
            "cache": round.cache,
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
        if let Some(cache) = &round.cache {
            line += &format!("{}: ", printable(cache));
        }
        if round.is_preview {
            line += "dry run, ";
        }
        line += match round.trigger {
            Trigger::Pass(_) => "",
            Trigger::Changes => "changes to ",
            Trigger::Retries => "another try at ",
        };
        let elapsed = duration::show_length(round.elapsed);
        line += &format!("{} in {elapsed}", sentence(tally, self.usual));
        if let Trigger::Pass(Some(cause)) = &round.trigger {
            line += &format!("; full scan because {}", printable(cause.to_string()));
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
        let labels = [cache_label(cache), ("outcome", outcome.name().to_owned())];
        metrics.outcomes.get_or_create(&labels).inc_by(keys);
    }
    for lag in &round.lags {
        metrics.lag_seconds.observe(seconds((*lag).max(0)));
    }
    metrics.drift.inc_by(round.drift);
    let cache = cache_label(round.cache.as_deref());
    for (state, keys) in round.states.iter().filter(|_| round.is_complete) {
        let labels = [cache.clone(), ("state", state.name().to_owned())];
        metrics.states.get_or_create(&labels).set(*keys as i64);
    }
    if round.missed.is_some() {
        metrics.missed.get_or_create(&[cache]).inc();
    }
}

fn seconds(millis: i64) -> f64 {
    millis as f64 / SECOND as f64
}

impl Site for Dashboard {
    fn metrics(&self) -> String {
        let metrics = &self.metrics;
        let mut backlog = 0;
        let mut last_pass_at = i64::MAX;
        for queue in &self.queues.each {
            let standing = queue.standing();
            let cache = [cache_label(queue.cache.as_deref())];
            metrics
                .behind_keys
                .get_or_create(&cache)
                .set(standing.behind_keys as i64);
            metrics
                .behind_seconds
                .get_or_create(&cache)
                .set(seconds(standing.behind_millis));
            if let Some(is_up) = standing.is_feed_up {
                metrics.feed_up.get_or_create(&cache).set(is_up.into());
            }
            backlog += standing.backlog;
            last_pass_at = standing
                .last_pass_at
                .map_or(last_pass_at, |at| at.min(last_pass_at));
        }
        metrics.backlog.set(backlog as i64);
        metrics.last_pass.set(last_pass_at / SECOND);
        let lines = &metrics.unreadable_lines;
        lines.inc_by(self.queues.unreadable_lines() - lines.get());
        metrics.page()
    }

    fn readiness(&self) -> Result<(), &'static str> {
        if self.health.redis.is_unwell() {
            return Err("Redis cannot be reached, or refuses writes");
        }
        if self.health.sources.is_unwell() {
            return Err("a source cannot be read");
        }
        for standing in self.queues.each.iter().map(|queue| queue.standing()) {
            if standing.is_refilling {
                return Err("a cache has not been filled yet");
            } else if standing.is_feed_up == Some(false) {
                return Err("changes cannot be read");
            } else if standing.has_failed_keys && self.fills {
                return Err("some keys cannot be loaded or written");
            }
        }
        Ok(())
    }
}

/// Warns where `--within` renews every key in each round, or lets keys go stale between two.
pub fn warn_of_schedule(every: Duration, within: Duration, lifetime: i64, run: &Run) {
    if duration::millis(within) >= lifetime {
        run.warn("--within is not shorter than the lifetime, so every round reloads every key");
    } else if !within.is_zero() && within < every {
        run.warn("--within is shorter than --every, so keys can go stale between rounds");
    }
}
