//! The strategies, by name. What their readers do is in `system::reader`.

use crate::error::Failure;
use crate::text::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    None,
    Mutex,
    Logical,
    LogicalLocal,
    RateLimit,
    Scheduled,
    Xfetch,
    Hybrid,
    Follow,
}

impl Strategy {
    pub const ALL: [Strategy; 9] = [
        Strategy::None,
        Strategy::Mutex,
        Strategy::Logical,
        Strategy::LogicalLocal,
        Strategy::RateLimit,
        Strategy::Scheduled,
        Strategy::Xfetch,
        Strategy::Hybrid,
        Strategy::Follow,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Strategy::None => "none",
            Strategy::Mutex => "mutex",
            Strategy::Logical => "logical",
            Strategy::LogicalLocal => "logical-local",
            Strategy::RateLimit => "rate-limit",
            Strategy::Scheduled => "scheduled",
            Strategy::Xfetch => "xfetch",
            Strategy::Hybrid => "hybrid",
            Strategy::Follow => "follow",
        }
    }

    /// What the name stands for, to someone who has not met it.
    pub fn gloss(self) -> &'static str {
        match self {
            Strategy::None => "a plain TTL",
            Strategy::Mutex => "one reader loads, the others wait",
            Strategy::Logical => "old data is served during a rebuild",
            Strategy::LogicalLocal => "logical expiry with no shared lock",
            Strategy::RateLimit => "loads past a limit are refused",
            Strategy::Scheduled => "keys are reloaded ahead of their TTL",
            Strategy::Xfetch => "readers reload early, at random",
            Strategy::Hybrid => "logical expiry for hot keys, a mutex for the rest",
            Strategy::Follow => "logical expiry, with changed rows reloaded at once",
        }
    }

    pub fn about(self) -> &'static str {
        match self {
            Strategy::None => "A Redis TTL and no protection: every reader who misses loads.",
            Strategy::Mutex => {
                "On a miss one reader takes a lock and loads; the others sleep and retry."
            }
            Strategy::Logical => {
                "No Redis TTL. Stale data is served while the lock's winner queues a rebuild. A miss means no such item."
            }
            Strategy::LogicalLocal => {
                "Logical expiry with a lock inside each instance, released once the rebuild is queued. A miss loads directly."
            }
            Strategy::RateLimit => "On a miss, loads beyond a set rate are refused.",
            Strategy::Scheduled => {
                "A timer reloads every key ahead of its TTL. A miss loads directly."
            }
            Strategy::Xfetch => "Readers reload early, at random, more often as the TTL nears.",
            Strategy::Hybrid => "The hottest keys use logical expiry, and the rest the mutex.",
            Strategy::Follow => {
                "Logical expiry beside cachectl sync --follow, which reloads each row that changes."
            }
        }
    }

    pub fn parse(text: &str) -> Result<Strategy, Failure> {
        let name = text.trim().replace('_', "-");
        if name == "logical-expire" {
            return Ok(Strategy::Logical);
        }
        let known = Strategy::ALL.into_iter().find(|known| known.name() == name);
        known.ok_or_else(|| {
            let names = Strategy::ALL.map(Strategy::name).join(", ");
            Failure::usage(format!("there is no strategy {}", excerpt(text, 40)))
                .fix(format!("choose from {names}"))
        })
    }

    /// Each strategy that is named, once. `all` names every one.
    pub fn parse_list(names: &[String]) -> Result<Vec<Strategy>, Failure> {
        let mut chosen = Vec::new();
        for name in names {
            let named = match name.as_str() {
                "all" => Strategy::ALL.to_vec(),
                name => vec![Strategy::parse(name)?],
            };
            for strategy in named {
                if !chosen.contains(&strategy) {
                    chosen.push(strategy);
                }
            }
        }
        Ok(chosen)
    }
}
