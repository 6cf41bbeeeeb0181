//! What the simulator has to say besides its results.

use super::{Event, Level};
use crate::text::{count, list, number, printable};
use crate::time::duration;

/// Why a flag changes nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unused {
    /// It needs this as well.
    Without(&'static str),
    /// This takes its place.
    Beside(&'static str),
    /// Only these strategies use it, and none of them is being run.
    OnlyFor(Vec<&'static str>),
    PastTheEnd {
        run_ms: i64,
    },
    PastTheTrace {
        trace_ms: i64,
    },
    OneKey,
    PoolIsNoLarger {
        pool: u32,
    },
    /// No rebuild came after it.
    NobodyToCrash,
}

pub enum SimulateEvent {
    NoEffect {
        flag: String,
        why: Unused,
    },
    NoTtl {
        cache: String,
        assumed_ms: i64,
    },
    /// The labels of those runs of `--vary`.
    NothingExpired {
        runs: Vec<String>,
    },
    UnreadableLines {
        file: String,
        lines: u64,
        first: u64,
    },
    /// They hold a line break, which a file of keys cannot.
    KeysNotListed {
        keys: u64,
    },
}

impl Unused {
    fn text(&self) -> String {
        match self {
            Unused::Without(other) => format!(" without {other}"),
            Unused::Beside(other) => format!(" with {other}"),
            Unused::OnlyFor(names) => format!(" unless --strategy has {}", names.join(" or ")),
            Unused::PastTheEnd { run_ms } => {
                format!(": the run ends at {}", duration::show(*run_ms))
            }
            Unused::PastTheTrace { trace_ms } => {
                format!(": the trace lasts only {}", duration::show(*trace_ms))
            }
            Unused::OneKey => ": there is only one key".to_owned(),
            Unused::PoolIsNoLarger { pool } => {
                let pool = number((*pool).into());
                format!(": --origin-pool lets only {pool} loads run at once")
            }
            Unused::NobodyToCrash => ": no rebuild starts after it".to_owned(),
        }
    }
}

impl Event for SimulateEvent {
    fn level(&self) -> Level {
        Level::Warning
    }

    fn text(&self) -> String {
        match self {
            SimulateEvent::NoEffect { flag, why } => {
                format!("--{flag} has no effect{}", why.text())
            }
            SimulateEvent::NoTtl { cache, assumed_ms } => format!(
                "cache {} has no lifetime to simulate, so {} is assumed; give --ttl",
                printable(cache),
                duration::show(*assumed_ms)
            ),
            SimulateEvent::NothingExpired { runs } => format!(
                "no key was reloaded with {}, which says little about the origin; lengthen --duration or add --stagger",
                list(runs)
            ),
            SimulateEvent::UnreadableLines { file, lines, first } => format!(
                "{file}: skipped {} with no readable time or request; the first is line {}",
                count(*lines, "line"),
                number(*first)
            ),
            SimulateEvent::KeysNotListed { keys } => format!(
                "--hottest-to leaves out {} with a line break inside; --json has every key",
                count(*keys, "key")
            ),
        }
    }
}
