//! Which settings cannot change a run, and why.

use std::time::Duration;

use super::setup::{EngineKind, Setup};
use super::strategy::Strategy;
use super::workload::Workload;
use crate::event::simulate::Unused;
use crate::time::duration;

/// The strategies that use a setting.
fn users(flag: &str) -> &'static [Strategy] {
    use Strategy::*;
    match flag {
        "lock-ttl" => &[Mutex, Logical, Hybrid, Follow],
        "retry" => &[Mutex, Hybrid, Follow],
        "rebuild-pool" => &[Logical, LogicalLocal, Scheduled, Hybrid, Follow],
        "rebuild-queue" | "rebuild-overflow" => &[Logical, LogicalLocal, Hybrid, Follow],
        "null-ttl" => &[
            None,
            Mutex,
            LogicalLocal,
            RateLimit,
            Scheduled,
            Xfetch,
            Hybrid,
        ],
        "load-limit" => &[RateLimit],
        "refresh-every" | "timer-late" => &[Scheduled],
        "beta" => &[Xfetch],
        "hot-keys" => &[Hybrid],
        "follow-lag" => &[Follow],
        _ => &Strategy::ALL,
    }
}

/// `flag` is a setting's name, such as `outage-at`.
pub fn why(
    flag: &str,
    setup: &Setup,
    strategies: &[Strategy],
    workload: &Workload,
    engine: EngineKind,
) -> Option<Unused> {
    let users = users(flag);
    if !users.iter().any(|user| strategies.contains(user)) {
        return Some(Unused::OnlyFor(
            users.iter().map(|user| user.name()).collect(),
        ));
    }
    let is_trace = matches!(workload, Workload::Trace(_));
    let is_late = |at: Duration| at >= setup.duration;
    let past_the_end = Unused::PastTheEnd {
        run_ms: duration::millis(setup.duration),
    };
    let reason = match flag {
        "rate" | "keys" | "zipf" | "absent-share" | "absent-keys" | "null-ttl" if is_trace => {
            Unused::Beside("--trace")
        }
        "keys" | "cold" | "stagger" if matches!(workload, Workload::Forecast(_)) => {
            Unused::Beside("--from-cache")
        }
        "zipf" if setup.keys == 1 => Unused::OneKey,
        "stagger" if setup.cold => Unused::Beside("--cold"),
        "absent-keys" | "null-ttl" if setup.absent_share == 0.0 => {
            Unused::Without("--absent-share")
        }
        "write-through" | "follow-lag" if setup.update_rate == 0.0 => {
            Unused::Without("--update-rate")
        }
        "spike-at" | "spike-for" if setup.spike == 1.0 => Unused::Without("--spike"),
        "spike" | "spike-at" | "spike-for" if is_late(setup.spike_at) => past_the_end,
        "outage-at" if setup.outage_for.is_zero() => Unused::Without("--outage-for"),
        "outage-at" | "outage-for" if is_late(setup.outage_at) => past_the_end,
        "crash-at" if setup.crash_at.is_some_and(is_late) => past_the_end,
        "rebuild-overflow" if setup.rebuild_queue.is_none() => Unused::Without("--rebuild-queue"),
        "origin-cores" if setup.origin_cores >= Some(setup.origin_pool) => Unused::PoolIsNoLarger {
            pool: setup.origin_pool,
        },
        "round-trip" if engine == EngineKind::Live => Unused::Beside("--live"),
        _ => return None,
    };
    Some(reason)
}
