//! Events about reading and changing keys.

use super::{Event, Level};
use crate::error::Failure;
use crate::text::{count, list, printable};
use crate::time::duration::show;

pub enum CacheEvent {
    // Flags and config.
    NoEffect {
        flag: &'static str,
        because: &'static str,
    },
    NoSource {
        cache: String,
    },
    SkippedRow {
        failure: Failure,
    },
    SkippedUnproven {
        failure: Failure,
    },
    SkippedMoreRows {
        rows: u64,
    },
    NoQuery {
        cache: String,
    },
    Unusable {
        failure: Failure,
    },
    PlaceholderInKey {
        template: String,
    },
    ExpiryNotInFuture,
    ShortLifetime {
        length: i64,
    },
    EveryWithoutWithin,
    WithinExceedsLifetime,
    WithinShorterThanEvery,
    PastExpireAt,
    SweepWithoutSource,

    // Reading.
    ZoneAssumed,
    ExtraMembers,
    JavaKeys {
        example: Vec<u8>,
    },
    KeyIsCacheName {
        name: Vec<u8>,
    },
    KeyIsTemplate,
    BracketsInKey {
        pattern: Vec<u8>,
    },
    Snapshot {
        file: String,
        age: i64,
    },

    DataNotCompared,
    AbsentNotCreated {
        keys: u64,
    },

    // Before writing.
    RunsUntilStopped,
    Listening {
        address: String,
    },
    Target {
        server: String,
    },
    SiblingsUnseen,
    MemoryUnseen,
    WouldBeRefused {
        failure: Failure,
    },
    DryRunDidNotLook,
    NewerSinceCheck,
    RedisTtlEndsFirst,
    Undoing {
        command: String,
        age: i64,
    },
    BackupFromElsewhere {
        server: String,
    },

    // After writing.
    Auditing,
    WroteAgain {
        keys: u64,
    },
    WaitingForRebuilds {
        keys: u64,
    },
    RebuildsMended {
        keys: u64,
    },
    RebuildsOutlasted {
        locks: Vec<Vec<u8>>,
        wait: i64,
    },
    StaleNotRefreshed {
        reason: String,
    },
}

impl Event for CacheEvent {
    fn level(&self) -> Level {
        use CacheEvent::*;
        match self {
            RunsUntilStopped | Listening { .. } | Target { .. } => Level::Status,
            PastExpireAt
            | DataNotCompared
            | AbsentNotCreated { .. }
            | ZoneAssumed
            | Snapshot { .. }
            | SiblingsUnseen
            | MemoryUnseen
            | DryRunDidNotLook
            | NewerSinceCheck
            | Undoing { .. }
            | Auditing
            | WroteAgain { .. }
            | WaitingForRebuilds { .. }
            | RebuildsMended { .. } => Level::Note,
            _ => Level::Warning,
        }
    }

    fn text(&self) -> String {
        use CacheEvent::*;
        let text = match self {
            NoEffect { flag, because } => &format!("{flag} has no effect: {because}"),
            NoSource { cache } => &format!("cache {cache} has no from or query, so it is left out"),
            NoQuery { cache } => &format!("cache {cache} has no query, so it is left out"),
            SkippedRow { failure } => &format!("skipped {}", failure.message),
            SkippedUnproven { failure } => &format!(
                "skipped: {}\n{}",
                failure.message,
                failure.fix.as_deref().unwrap_or_default()
            ),
            SkippedMoreRows { rows } => &format!("skipped {}", count(*rows, "more bad row")),
            Unusable { failure } => &format!("{failure}\nthat cache is left out"),
            PlaceholderInKey { template } => &format!(
                "the $ or # in {template} becomes part of each key; a field is just {{name}}"
            ),
            ExpiryNotInFuture => {
                "the expiry is not in the future, so the keys are stale as soon as they are written"
            }
            ShortLifetime { length } => &format!(
                "a logical lifetime of {} is under 30s, so the cache will rebuild almost constantly",
                show(*length)
            ),
            EveryWithoutWithin => {
                "without --within, every round reloads every key, and two copies double the origin's load"
            }
            WithinExceedsLifetime => {
                "--within is not shorter than the lifetime, so every round reloads every key"
            }
            WithinShorterThanEvery => {
                "--within is shorter than --every, so keys can go stale between rounds"
            }
            PastExpireAt => {
                "stopping: --expire-at has passed, so every key would be stale as soon as it is written"
            }
            SweepWithoutSource => {
                "some applications treat a missing key as \"no such item\" and never load it, so an \
                 idle but live item would vanish\n\
                 give a source (--from, --query, --exec or --load) to spare the keys that it still has"
            }

            ZoneAssumed => {
                "these expiries carry no zone, so this machine's is assumed; pass --zone if the \
                 application's differs"
            }
            ExtraMembers => {
                "a value has members beyond data and expiry, so it may not be an envelope; see \
                 cachectl inspect"
            }
            JavaKeys { example } => &format!(
                "keys of that name exist as Java-serialized strings, such as {}; a bare RedisTemplate \
                 writes those. Give it a StringRedisSerializer for keys, or use StringRedisTemplate",
                printable(example)
            ),
            KeyIsCacheName { name } => &format!(
                "that was taken for a key; for the cache, pass --cache {}",
                printable(name)
            ),
            BracketsInKey { pattern } => &format!(
                "{} was taken for a pattern because of its [, and matches nothing; if it is a key, pass --literal",
                printable(pattern)
            ),
            KeyIsTemplate => "that was taken for a key; for many keys, write * in place of {id}",
            Snapshot { file, age } => &format!("{file} is a snapshot, saved {} ago", show(*age)),

            DataNotCompared => {
                "payloads were not compared with their rows; --compare-data does that"
            }
            AbsentNotCreated { keys } => &format!(
                "{} absent and counted as same, since none is created; --existing-only=false creates them",
                count(*keys, "key")
            ),
            RunsUntilStopped => "running until Ctrl-C or SIGTERM",
            Listening { address } => &format!("metrics: http://{address}/metrics"),
            Target { server } => &format!("target: {server}"),
            SiblingsUnseen => {
                "the keys are new and this server cannot be scanned, so no live layout was compared"
            }
            MemoryUnseen => {
                "this server does not show its memory, so the load's size was not checked against it"
            }
            WouldBeRefused { failure } => &format!("without --dry-run this is refused: {failure}"),
            DryRunDidNotLook => {
                "the dry run did not look at Redis, so it compared no live key, and counts every \
                 row as one to write"
            }
            NewerSinceCheck => {
                "the keys cannot be listed before the source is read, so only what is written or \
                 deleted after the source's check is kept"
            }
            RedisTtlEndsFirst => {
                "a key keeps a Redis TTL that ends before its new logical expiry, so Redis will delete \
                 it; pass a longer --hard-ttl, or preheat it to remove the TTL"
            }
            Undoing { command, age } => {
                &format!("undoing the {} of {} ago", printable(command), show(*age))
            }
            BackupFromElsewhere { server } => {
                &format!("the backup was made on {}", printable(server))
            }

            Auditing => {
                "a primary restarted or changed during the run, so every key is being checked"
            }
            WroteAgain { keys } => &format!("wrote {} again", count(*keys, "lost key")),
            WaitingForRebuilds { keys } => &format!(
                "the application is rebuilding {}, perhaps from an old row; waiting for it",
                count(*keys, "key")
            ),
            RebuildsMended { keys } => &format!(
                "the application's rebuild overwrote {}, which is now stale or right again",
                count(*keys, "key")
            ),
            RebuildsOutlasted { locks, wait } => &format!(
                "{} still held after {} ({}), so a rebuild may yet bring an old value back\n\
                 run the command again later, or raise --wait",
                count(locks.len() as u64, "lock"),
                show(*wait),
                list(locks)
            ),
            StaleNotRefreshed { reason } => &format!("the stale value was not refreshed: {reason}"),
        };
        text.to_owned()
    }
}
