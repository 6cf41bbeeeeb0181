//! The server itself: what it is, how far away, how full, and what time it keeps.

use std::time::{Duration, Instant};

use super::Diagnosis;
use crate::error::Failure;
use crate::store::{Deployment, Info, Node, Store};
use crate::text::{count, size};
use crate::time::{self, SECOND, duration};
use crate::write::memory::at_memory_limit;

pub fn check(
    store: &mut Store,
    probe: &[u8],
    findings: &mut Vec<Diagnosis>,
) -> Result<(), Failure> {
    let topology = match store.deployment() {
        Deployment::Single => "a single server",
        Deployment::Proxy => "a proxy that passes only commands on named keys",
        Deployment::Sentinel => "a primary watched by sentinels",
        Deployment::Cluster => "a cluster",
    };
    findings.push(Diagnosis::ok(
        "topology",
        format!("{} is {topology}", store.name()),
    ));
    for shard in store.shards() {
        match store.info(&shard)? {
            Some(info) => findings.extend([role(&shard.node, &info), memory(&shard.node, &info)]),
            None => findings.push(Diagnosis::warning(
                "memory",
                format!("{} does not answer INFO, so preheat cannot tell beforehand whether a load fits", shard.node),
                "check maxmemory and its policy by other means, or allow INFO",
            )),
        }
    }

    let mut trips = Vec::new();
    for _ in 0..9 {
        let asked = Instant::now();
        store.objection(probe, &[b"EXISTS", probe])?;
        trips.push(asked.elapsed());
    }
    trips.sort();
    let trip = trips[trips.len() / 2];
    let message = format!(
        "a round trip takes {:.2} ms (median of 9)",
        trip.as_secs_f64() * 1000.0
    );
    findings.push(match trip > Duration::from_millis(50) {
        true => Diagnosis::warning(
            "round-trip",
            message,
            "run cachectl nearer to Redis, or raise --concurrency for refresh",
        ),
        false => Diagnosis::ok("round-trip", message),
    });

    let asked = time::now();
    let theirs = store.time(probe)?;
    findings.push(clock(
        theirs.map(|theirs| asked.midpoint(time::now()) - theirs),
    ));
    Ok(())
}

fn role(node: &Node, info: &Info) -> Diagnosis {
    if info.text("role") == Some("slave") {
        let message = format!("{node} is a read-only replica ({})", info.product());
        return Diagnosis::problem(
            "server",
            message,
            "point --url at the primary, or at its sentinels",
        );
    }
    let replicas = count(info.number("connected_slaves").unwrap_or(0), "replica");
    Diagnosis::ok(
        "server",
        format!(
            "{node} runs {}, as a primary with {replicas}",
            info.product()
        ),
    )
}

fn memory(node: &Node, info: &Info) -> Diagnosis {
    let used = info.memory_used();
    let policy = info.eviction_policy();
    let Some(limit) = info.memory_limit() else {
        return Diagnosis::ok(
            "memory",
            format!(
                "{node} uses {} with no maxmemory, so nothing is evicted",
                size(used)
            ),
        );
    };
    let message = format!(
        "{node} has {} free of {}; at the limit, under {policy}, {}",
        size(limit.saturating_sub(used)),
        size(limit),
        at_memory_limit(policy)
    );
    let evicts_envelopes = policy.starts_with("allkeys");
    match info.number("evicted_keys").unwrap_or(0) {
        _ if used >= limit - limit / 10 => Diagnosis::problem(
            "memory",
            message,
            "raise maxmemory, or free some with cachectl sweep",
        ),
        evicted if evicts_envelopes => {
            let so_far = if evicted > 0 {
                format!(" ({} evicted so far)", count(evicted, "key"))
            } else {
                String::new()
            };
            Diagnosis::warning(
                "memory",
                message + &so_far,
                "use a volatile-* policy or noeviction, which spare keys that have no TTL",
            )
        }
        _ => Diagnosis::ok("memory", message),
    }
}

/// `ahead` is how far this machine's clock is ahead of the server's.
fn clock(ahead: Option<i64>) -> Diagnosis {
    let Some(ahead) = ahead else {
        return Diagnosis::warning(
            "clock",
            "the server does not tell its time",
            "allow TIME, or compare the clocks by other means",
        );
    };
    let side = if ahead >= 0 { "ahead of" } else { "behind" };
    let message = format!(
        "this machine's clock is {} {side} the server's",
        duration::show(ahead)
    );
    let fix = "expiries are computed from this clock and judged by the application's; synchronise them with NTP";
    match ahead.abs() {
        skew if skew >= 30 * SECOND => Diagnosis::problem("clock", message, fix),
        SECOND.. => Diagnosis::warning("clock", message, fix),
        _ => Diagnosis::ok("clock", message),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Severity;
    use super::*;

    #[test]
    fn skew_is_graded_in_both_directions() {
        let levels = [Some(-20), Some(2000), Some(-45_000), None].map(|ahead| clock(ahead).level);
        assert_eq!(
            levels,
            [
                Severity::Ok,
                Severity::Warning,
                Severity::Problem,
                Severity::Warning
            ]
        );
    }
}
