//! What stops a write, or shows afterwards that it did not hold.

use super::value::Cure;
use crate::error::{Exit, Failure};
use crate::text::{count, excerpt, list, number, printable, shell_word, size};
use crate::value::envelope::{FOREIGN_ADVICE, LONGEST_NULL_MARKER};

const REPLACE_ANYWAY: &str = "to replace it all the same, pass --allow layout";

pub enum Problem {
    // Refusals.
    MayBeEntity {
        members: String,
    },
    NotReplaceable {
        what: String,
        /// For another library's value.
        advice: Option<&'static str>,
    },
    UntaggedPayload {
        cure: Cure,
    },
    LiveKeyIsNoEnvelope {
        key: Vec<u8>,
        what: String,
        advice: Option<&'static str>,
    },
    /// The live value is text, and the new ones are JSON objects.
    LiveKeyIsText {
        key: Vec<u8>,
        text: Vec<u8>,
    },
    OtherLayout {
        key: Vec<u8>,
        ours: String,
        flags: String,
        may_be_entity: bool,
    },
    OtherQuoting {
        key: Vec<u8>,
        flags: String,
    },
    DoesNotFit {
        node: String,
        needed: u64,
        free: u64,
        limit: u64,
        policy: String,
    },
    TooFewRows {
        source: String,
        rows: u64,
        least: u64,
    },
    TooFewKeysWithRows {
        rows: u64,
        least: u64,
    },
    NoSourceForKey,
    NoRows,
    TooManyGone {
        gone: u64,
        among: u64,
        most: u64,
        examples: Vec<Vec<u8>>,
    },
    SnapshotService {
        file: String,
    },
    NoServer,
    ExpireAtHasPassed,
    NoLfuCounters,

    // After writing.
    Unconfirmed {
        keys: u64,
    },
    ChangedSinceBackup {
        keys: u64,
    },
    RolledBack {
        keys: u64,
        examples: Vec<Vec<u8>>,
    },
    Evicted {
        keys: u64,
        examples: Vec<Vec<u8>>,
    },
    Vanished {
        keys: u64,
        examples: Vec<Vec<u8>>,
    },
    DeletedOrEvicted {
        keys: u64,
    },
    Unsettled,
    ComparedWithLostData,
    RebuildNotMended {
        key: Vec<u8>,
    },
}

/// What happens at the limit under a `maxmemory-policy`.
pub fn at_memory_limit(policy: &str) -> &'static str {
    if policy.starts_with("allkeys") {
        "Redis would silently evict other keys and envelopes alike, and applications take a missing \
         envelope for \"no such item\""
    } else if policy.starts_with("volatile") {
        "Redis would evict keys that have a TTL, such as sessions and held locks, and then refuse writes"
    } else {
        "Redis would evict nothing and refuse writes, the application's too"
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Failure {
        use Problem::*;
        match problem {
            MayBeEntity { members } => Failure::usage(format!(
                "it has other members ({members}), so it may not be an envelope"
            ))
            .fix("if it is one, name its layout with --envelope or --like"),
            NotReplaceable { what, advice } => Failure::usage(format!("it {what}")).fix(match advice {
                Some(advice) => format!("{advice}\n{REPLACE_ANYWAY}"),
                None => "pass --allow layout to replace it, or --like KEY to write values like it".to_owned(),
            }),
            UntaggedPayload { cure } => Failure::usage(
                "the envelope is class-tagged and the payload is not, so the application could not read it",
            )
            .fix(format!("{}\nto write it all the same, pass --allow layout", cure.text())),
            LiveKeyIsNoEnvelope { key, what, advice } => {
                let advice = advice.unwrap_or("check --key and --url");
                Failure::usage(format!("the live key {} {what}", printable(key)))
                    .fix(format!("{advice}\n{REPLACE_ANYWAY}"))
            }
            LiveKeyIsText { key, text } => {
                let advice = match str::from_utf8(&text) {
                    Ok(marker) if marker.len() <= LONGEST_NULL_MARKER => format!(
                        "if the application writes that for \"no such item\", pass --null-marker {}",
                        shell_word(&printable(marker))
                    ),
                    _ => FOREIGN_ADVICE.to_owned(),
                };
                let (key, text) = (printable(key), excerpt(text, 40));
                Failure::usage(format!("the live key {key} holds {text}, which is not JSON"))
                    .fix(format!("{advice}\n{REPLACE_ANYWAY}"))
            }
            OtherLayout { key, ours, flags, may_be_entity } => {
                let key = printable(key);
                let doubt = if may_be_entity { ", or is not an envelope at all" } else { "" };
                Failure::usage(format!("the live key {key} has another layout than {ours}{doubt}")).fix(
                    format!("to match it, pass {flags}\nto write this layout all the same, pass --allow layout"),
                )
            }
            OtherQuoting { key, flags } => Failure::usage(format!(
"the live key {} is quoted otherwise than the new values would be", printable(key)
)).fix(format!("to match it, pass just {flags}\nto write them all the same, pass --allow layout")),
DoesNotFit { node, needed, free, limit, policy } => Failure::usage(format!(
                "the load needs about {} more on {node}, which has {} free of {}",
                size(needed),
                size(free),
                size(limit)
            ))
            .fix(format!(
                "under {policy}, {}\nraise maxmemory, load fewer rows or columns, or pass --allow memory",
                at_memory_limit(&policy)
            )),
            TooFewRows { source, rows, least } => Failure::usage(format!(
                "{source} has {}, fewer than --min-rows {}",
                count(rows, "good row"),
                number(least)
            ))
            .fix("it may have been cut short; check it, or lower --min-rows"),
            TooFewKeysWithRows { rows, least } => Failure::usage(format!(
                "the source has rows for {}, fewer than --min-rows {}",
                count(rows, "cached key"),
                number(least)
            ))
            .fix("it may have been cut short; check it, or lower --min-rows"),
            NoServer => Failure::usage("no server is named").fix("pass --url"),
            SnapshotService { file } => Failure::usage(format!(
                "--every would keep writing back {file} as it is now, over any later change"
            ))
            .fix("use a query or a command, or pass --allow snapshot"),
            TooManyGone { gone, among, most, examples } => Failure::usage(format!(
                "{} of {} have no row ({}), and --max-gone allows {}, so none was removed",
                number(gone),
                count(among, "key"),
                list(examples),
                number(most)
            ))
            .fix(format!("check that the source is complete; if it is, pass --max-gone {gone}")),
            NoRows => Failure::usage("there is no source of rows"),
            ExpireAtHasPassed => Failure::usage("--expire-at has passed, so every round would reload every key")
                .fix("give a later moment, or --ttl"),
            NoSourceForKey => Failure::usage("it belongs to no cache that has a source"),
            NoLfuCounters => Failure::usage(
                "--hottest needs LFU counters, and this server keeps none or does not show them",
            )
            .fix("they exist under maxmemory-policy allkeys-lfu or volatile-lfu, which also changes what is evicted; \
                 or rank the keys in an access log or monitor output with cachectl simulate --trace FILE --hottest N"),

            Unconfirmed { keys } => Failure::failed(format!(
                "a connection was lost, and Redis did not confirm {}",
                count(keys, "write")
            ))
            .fix("writing again could undo what someone did since; run the command again to do so"),
            ChangedSinceBackup { keys } => Failure::new(
                Exit::Contended,
                format!("someone changed {} while the source was read or written", count(keys, "key")),
            )
            .fix("their values were kept; to replace them too, run it again with a new backup file"),
            RolledBack { keys, examples } => Failure::failed(format!(
                "after a restart or a failover, {} did not hold what was written ({})",
                count(keys, "key"),
                list(examples)
            ))
            .fix("they were rolled back, or someone has written them since; run the command again"),
            Evicted { keys, examples } => Failure::failed(format!(
                "{} of the keys were evicted during the load ({})",
                number(keys),
                list(examples)
            ))
            .fix("raise maxmemory, or load less"),
            Vanished { keys, examples } => Failure::failed(format!(
                "{} of the keys are gone since they were written ({})",
                number(keys),
                list(examples)
            ))
            .fix("check whether the servers are evicting keys"),
            ComparedWithLostData => Failure::failed(
                "a primary restarted or changed during the run, so keys that needed no change may need one now",
            )
            .fix("run the command again"),
            DeletedOrEvicted { keys } => Failure::failed(format!(
                "{} vanished while Redis was evicting, and may have been deleted on purpose, so they were left out",
                count(keys, "key")
            ))
            .fix("raise maxmemory, and run it again"),
            Unsettled => Failure::failed("keys or connections kept being lost while the writes were checked")
                .fix("run the command again when the servers have settled"),
            RebuildNotMended { key } => Failure::new(
                Exit::Contended,
                format!("the application's rebuild overwrote {}, and it could not be put right", printable(key)),
            )
            .fix("run the command again"),
        }
    }
}
