//! The figures of a report's table.

use super::words::millis;
use crate::simulate::metrics::Measured;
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
enum FigureValue {
    Count(fn(&Measured) -> u64),
    /// A count that is left out if it is zero for every strategy.
    Trouble(fn(&Measured) -> u64),
    Millis(fn(&Measured) -> f64),
    /// Only live runs have it.
    Live(fn(&Measured) -> Option<String>),
}

pub struct Figure {
    pub label: &'static str,
    /// The label as the head of a column.
    pub heading: &'static str,
    pub meaning: &'static str,
    room: Room,
    value: FigureValue,
}

fn validity(metrics: &Measured) -> Option<String> {
    Some(if metrics.valid? { "yes" } else { "NO" }.to_owned())
}

static FIGURES: [Figure; 21] = [
    Figure {
        label: "requests",
        heading: "requests",
        meaning: "all that arrived",
        room: Room::Wide,
        value: FigureValue::Count(|m| m.requests),
    },
    Figure {
        label: "fresh answers",
        heading: "fresh",
        meaning: "answers within their lifetime",
        room: Room::Tall,
        value: FigureValue::Count(|m| m.fresh),
    },
    Figure {
        label: "stale answers",
        heading: "stale",
        meaning: "answers past their expiry",
        room: Room::Narrow,
        value: FigureValue::Count(|m| m.stale),
    },
    Figure {
        label: "empty answers",
        heading: "empty",
        meaning: "answers of \"no such item\"",
        room: Room::Tall,
        value: FigureValue::Trouble(|m| m.empty),
    },
    Figure {
        label: "failed requests",
        heading: "failed",
        meaning: "requests that got an error or timed out",
        room: Room::Narrow,
        value: FigureValue::Count(|m| m.failed),
    },
    Figure {
        label: "had to wait",
        heading: "waited",
        meaning: "requests held up by a load or a lock",
        room: Room::Narrow,
        value: FigureValue::Count(|m| m.waited),
    },
    Figure {
        label: "outdated answers",
        heading: "outdated",
        meaning: "answers older than the row in the database",
        room: Room::Narrow,
        value: FigureValue::Trouble(|m| m.outdated),
    },
    Figure {
        label: "wrongly empty",
        heading: "wrongly empty",
        meaning: "\"no such item\" for an item that exists",
        room: Room::Narrow,
        value: FigureValue::Trouble(|m| m.wrongly_empty),
    },
    Figure {
        label: "found no thread",
        heading: "no thread",
        meaning: "requests that found every application thread busy",
        room: Room::Wide,
        value: FigureValue::Trouble(|m| m.starved),
    },
    Figure {
        label: "origin loads",
        heading: "loads",
        meaning: "queries that reached the origin, the database behind the cache",
        room: Room::Narrow,
        value: FigureValue::Count(|m| m.origin_loads),
    },
    Figure {
        label: "failed loads",
        heading: "failed loads",
        meaning: "queries that met the outage",
        room: Room::Wide,
        value: FigureValue::Trouble(|m| m.origin_failures),
    },
    Figure {
        label: "most at once",
        heading: "at once",
        meaning: "the most loads running or queued at one time",
        room: Room::Narrow,
        value: FigureValue::Count(|m| m.origin_peak),
    },
    Figure {
        label: "rebuild queue peak",
        heading: "queued rebuilds",
        meaning: "the most that waited for a thread",
        room: Room::Wide,
        value: FigureValue::Trouble(|m| m.rebuild_queue_peak),
    },
    Figure {
        label: "rebuilds dropped",
        heading: "dropped rebuilds",
        meaning: "those that found their queue full",
        room: Room::Wide,
        value: FigureValue::Trouble(|m| m.rebuilds_dropped),
    },
    Figure {
        label: "latency p50",
        heading: "p50",
        meaning: "half of requests took no longer",
        room: Room::Tall,
        value: FigureValue::Millis(|m| m.p50_ms),
    },
    Figure {
        label: "latency p99",
        heading: "p99",
        meaning: "99% of requests took no longer",
        room: Room::Narrow,
        value: FigureValue::Millis(|m| m.p99_ms),
    },
    Figure {
        label: "latency p99.9",
        heading: "p99.9",
        meaning: "99.9% of requests took no longer",
        room: Room::Tall,
        value: FigureValue::Millis(|m| m.p999_ms),
    },
    Figure {
        label: "latency max",
        heading: "slowest",
        meaning: "the longest that a request took",
        room: Room::Narrow,
        value: FigureValue::Millis(|m| m.max_ms),
    },
    Figure {
        label: "most stale",
        heading: "most stale",
        meaning: "the furthest that an answer was past its expiry",
        room: Room::Wide,
        value: FigureValue::Millis(|m| m.max_stale_ms),
    },
    Figure {
        label: "generator lag p99",
        heading: "lag p99",
        meaning: "99% of requests were sent no later than this",
        room: Room::Wide,
        value: FigureValue::Live(|m| m.lag_p99_ms.map(millis)),
    },
    Figure {
        label: "valid",
        heading: "valid",
        meaning: "whether requests were sent on time",
        room: Room::Narrow,
        value: FigureValue::Live(validity),
    },
];

impl Figure {
    pub fn cell(&self, metrics: &Measured) -> String {
        match self.value {
            FigureValue::Count(value) | FigureValue::Trouble(value) => number(value(metrics)),
            FigureValue::Millis(value) => millis(value(metrics)),
            FigureValue::Live(value) => value(metrics).unwrap_or_default(),
        }
    }

    /// From the lowest to the highest over the seeds. Empty if they agree.
    pub fn range(&self, metrics: &Measured) -> String {
        let Some(extremes) = &metrics.extremes else {
            return String::new();
        };
        let [lowest, highest] = extremes.each_ref().map(|each| self.cell(each));
        if lowest == highest {
            return String::new();
        }
        // `201–202 ms`, where the unit is the same.
        let short = match (lowest.split_once(' '), highest.split_once(' ')) {
            (Some((figure, unit)), Some((_, other))) if unit == other => figure,
            _ => &lowest,
        };
        format!("{short}–{highest}")
    }

    fn applies_to(&self, metrics: &Measured) -> bool {
        match self.value {
            FigureValue::Count(_) | FigureValue::Millis(_) => true,
            FigureValue::Trouble(value) => {
                let highest = metrics.extremes.as_ref().map_or(metrics, |both| &both[1]);
                value(highest) > 0
            }
            FigureValue::Live(value) => value(metrics).is_some(),
        }
    }
}

/// The figures worth showing of these results, in that much room.
pub fn shown(results: &[&Measured], room: Room) -> Vec<&'static Figure> {
    FIGURES
        .iter()
        .filter(|figure| figure.room <= room)
        .filter(|figure| results.iter().any(|metrics| figure.applies_to(metrics)))
        .collect()
}
