//! The figures of a report's table.

use super::words::millis;
use crate::simulate::metrics::Metrics;
use crate::text::number;

/// The least room in which a figure is shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Room {
    /// A column in a terminal.
    Narrow,
    /// A column on the page.
    Wide,
    /// A row, with the strategies side by side.
    Tall,
}

#[derive(Clone, Copy)]
enum Value {
    Count(fn(&Metrics) -> u64),
    /// A count that is left out if it is zero for every strategy.
    Trouble(fn(&Metrics) -> u64),
    Millis(fn(&Metrics) -> f64),
    /// Only live runs have it.
    Live(fn(&Metrics) -> Option<String>),
}

pub struct Figure {
    pub label: &'static str,
    /// The label as the head of a column.
    pub heading: &'static str,
    pub meaning: &'static str,
    room: Room,
    value: Value,
}

fn validity(metrics: &Metrics) -> Option<String> {
    Some(if metrics.valid? { "yes" } else { "NO" }.to_owned())
}

static FIGURES: [Figure; 21] = [
    Figure {
        label: "requests",
        heading: "requests",
        meaning: "all that arrived",
        room: Room::Wide,
        value: Value::Count(|m| m.requests),
    },
    Figure {
        label: "fresh answers",
        heading: "fresh",
        meaning: "answers within their lifetime",
        room: Room::Tall,
        value: Value::Count(|m| m.fresh),
    },
    Figure {
        label: "stale answers",
        heading: "stale",
        meaning: "answers past their expiry",
        room: Room::Narrow,
        value: Value::Count(|m| m.stale),
    },
    Figure {
        label: "empty answers",
        heading: "empty",
        meaning: "answers of \"no such item\"",
        room: Room::Tall,
        value: Value::Trouble(|m| m.empty),
    },
    Figure {
        label: "failed requests",
        heading: "failed",
        meaning: "requests that got an error or timed out",
        room: Room::Narrow,
        value: Value::Count(|m| m.failed),
    },
    Figure {
        label: "had to wait",
        heading: "waited",
        meaning: "requests held up by a load or a lock",
        room: Room::Narrow,
        value: Value::Count(|m| m.waited),
    },
    Figure {
        label: "outdated answers",
        heading: "outdated",
        meaning: "answers older than the row in the database",
        room: Room::Narrow,
        value: Value::Trouble(|m| m.outdated),
    },
    Figure {
        label: "wrongly empty",
        heading: "wrongly empty",
        meaning: "\"no such item\" for an item that exists",
        room: Room::Narrow,
        value: Value::Trouble(|m| m.wrongly_empty),
    },
    Figure {
        label: "found no thread",
        heading: "no thread",
        meaning: "requests that found every application thread busy",
        room: Room::Wide,
        value: Value::Trouble(|m| m.starved),
    },
    Figure {
        label: "origin loads",
        heading: "loads",
        meaning: "queries that reached the origin, the database behind the cache",
        room: Room::Narrow,
        value: Value::Count(|m| m.origin_loads),
    },
    Figure {
        label: "failed loads",
        heading: "failed loads",
        meaning: "queries that met the outage",
        room: Room::Wide,
        value: Value::Trouble(|m| m.origin_failures),
    },
    Figure {
        label: "most at once",
        heading: "at once",
        meaning: "the most loads running or queued at one time",
        room: Room::Narrow,
        value: Value::Count(|m| m.origin_peak),
    },
    Figure {
        label: "rebuild queue peak",
        heading: "queued rebuilds",
        meaning: "the most that waited for a thread",
        room: Room::Wide,
        value: Value::Trouble(|m| m.rebuild_queue_peak),
    },
    Figure {
        label: "rebuilds dropped",
        heading: "dropped rebuilds",
        meaning: "those that found their queue full",
        room: Room::Wide,
        value: Value::Trouble(|m| m.rebuilds_dropped),
    },
    Figure {
        label: "latency p50",
        heading: "p50",
        meaning: "half of requests took no longer",
        room: Room::Tall,
        value: Value::Millis(|m| m.p50_ms),
    },
    Figure {
        label: "latency p99",
        heading: "p99",
        meaning: "99% of requests took no longer",
        room: Room::Narrow,
        value: Value::Millis(|m| m.p99_ms),
    },
    Figure {
        label: "latency p99.9",
        heading: "p99.9",
        meaning: "99.9% of requests took no longer",
        room: Room::Tall,
        value: Value::Millis(|m| m.p999_ms),
    },
    Figure {
        label: "latency max",
        heading: "slowest",
        meaning: "the longest that a request took",
        room: Room::Narrow,
        value: Value::Millis(|m| m.max_ms),
    },
    Figure {
        label: "most stale",
        heading: "most stale",
        meaning: "the furthest that an answer was past its expiry",
        room: Room::Wide,
        value: Value::Millis(|m| m.max_stale_ms),
    },
    Figure {
        label: "generator lag p99",
        heading: "lag p99",
        meaning: "99% of requests were sent no later than this",
        room: Room::Wide,
        value: Value::Live(|m| m.lag_p99_ms.map(millis)),
    },
    Figure {
        label: "valid",
        heading: "valid",
        meaning: "whether requests were sent on time",
        room: Room::Narrow,
        value: Value::Live(validity),
    },
];

impl Figure {
    pub fn cell(&self, metrics: &Metrics) -> String {
        match self.value {
            Value::Count(value) | Value::Trouble(value) => number(value(metrics)),
            Value::Millis(value) => millis(value(metrics)),
            Value::Live(value) => value(metrics).unwrap_or_default(),
        }
    }

    fn applies_to(&self, metrics: &Metrics) -> bool {
        match self.value {
            Value::Count(_) | Value::Millis(_) => true,
            Value::Trouble(value) => value(metrics) > 0,
            Value::Live(value) => value(metrics).is_some(),
        }
    }
}

/// The figures worth showing of these results, in that much room.
pub fn shown(results: &[&Metrics], room: Room) -> Vec<&'static Figure> {
    FIGURES
        .iter()
        .filter(|figure| figure.room <= room)
        .filter(|figure| results.iter().any(|metrics| figure.applies_to(metrics)))
        .collect()
}
