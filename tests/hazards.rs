//! Every writer against every hazard. No newer write is lost, and no exit 0 is false.

mod cases;
mod collections;

use crate::support::*;
use Goal::*;
use Start::*;
use cases::*;
use collections::*;

/// Makes a test of each writer against each hazard, such as `hazards::expire::a_newer_write`.
macro_rules! against_every_hazard {
    ($($name:ident: $writer:expr,)*) => {
        $(mod $name {
            use super::*;
            const WRITER: &Writer = &$writer;
            #[test] fn a_sentinel_failover() { failover(WRITER) }
            #[test] fn a_newer_write() { interference(WRITER, Some(THEIRS)) }
            #[test] fn a_delete() { interference(WRITER, None) }
            #[test] fn a_lost_reply_and_a_write() { lost_reply(WRITER, Some(THEIRS)) }
            #[test] fn a_lost_reply_and_a_delete() { lost_reply(WRITER, None) }
            #[test] fn a_restart_from_a_dump() { restart(WRITER) }
            #[test] fn a_restart_from_an_older_dump() { restart_from_older_dump(WRITER) }
            #[test] fn a_full_memory() { out_of_memory(WRITER) }
            #[test] fn a_signal() { interruption(WRITER) }
            #[test] fn a_dry_run() { dry_run(WRITER) }
            #[test] fn a_backup() { backup(WRITER) }
            #[test] fn a_missing_replica() { no_replica(WRITER) }
        })*
    };
}

// A new writer joins with one line. `ALL` stands for a pattern of the keys.
against_every_hazard! {
    preheat: Writer::many("preheat a.csv $K", Stale, Row).with_last_word(),
    preheat_keeping_newer: Writer::many("preheat a.csv $K --keep-newer", Stale, Row),
    preheat_only_missing: Writer::many("preheat a.csv $K --only missing", Absent, Row),
    refresh: Writer::many("refresh ALL $K --from a.csv", Stale, Row),
    refresh_deleting: Writer::many("refresh ALL $K --from other.csv --on-gone delete --yes", Stale, Gone),
    sync: Writer::many("sync a.csv $K", Stale, Row),
    sync_creating: Writer::many("sync a.csv $K", Absent, Row),
    delete: Writer::many("delete --keys-from keys", Stale, Gone).with_last_word(),
    expire: Writer::many("expire ALL --yes", Fresh, Expired),
    promote: Writer::many("promote ALL --yes", Plain, Row),
    sweep: Writer::many("sweep ALL --yes", Stale, Gone),
    unlock: Writer::many("unlock ALL --yes", Locked, Gone),
    restore: Writer::many("restore earlier.jsonl", Preheated, Old),
    get: Writer::one("get cache:shop:1 $K --from a.csv", Stale, Row),
    put: Writer::one(r#"put cache:shop:1 '{"id":1,"name":"Shop 1","price":19.90}'"#, Stale, Row).with_last_word(),
    preheat_hashes: Writer::many("preheat a.csv $K", Stale, Row).with_last_word().of(HASH),
    preheat_lists: Writer::many("preheat a.csv $K", Stale, Row).with_last_word().of(LIST),
    sync_hashes: Writer::many("sync a.csv $K", Stale, Row).of(HASH),
    refresh_lists: Writer::many("refresh ALL $K --from a.csv", Stale, Row).of(LIST),
    refresh_sets: Writer::many("refresh ALL $K --from a.csv", Stale, Row).of(SET),
    refresh_rankings: Writer::many("refresh ALL $K --from a.csv", Stale, Row).of(ZSET),
    sync_creating_places: Writer::many("sync a.csv $K", Absent, Row).of(GEO),
    refresh_deleting_sets: Writer::many("refresh ALL $K --from other.csv --on-gone delete --yes", Stale, Gone).of(SET),
    restore_rankings: Writer::many("restore earlier.jsonl", Preheated, Old).of(ZSET),
}

const THEIRS: &str = r#"{"data":{"id":1,"name":"theirs"},"expireTime":1893524645678}"#;
/// They go in one request.
const FEW: u32 = 12;
/// They take several batches.
const MANY: u32 = 2500;

#[derive(Clone, Copy, PartialEq)]
enum Start {
    Absent,
    Stale,
    Fresh,
    Plain,
    /// With locks that are stuck.
    Locked,
    /// Over stale values, with a backup.
    Preheated,
}

/// What each key is to hold in the end.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Row,
    Old,
    Expired,
    Gone,
}

struct Writer {
    command: &'static str,
    start: Start,
    goal: Goal,
    takes_one_key: bool,
    /// It is meant to replace whatever was written before its own write.
    has_last_word: bool,
    collection: Option<&'static Collection>,
}

fn old(id: u32) -> String {
    shop(id).replace("19.90", "25.00")
}

impl Writer {
    const fn many(command: &'static str, start: Start, goal: Goal) -> Writer {
        Writer {
            command,
            start,
            goal,
            takes_one_key: false,
            has_last_word: false,
            collection: None,
        }
    }

    const fn one(command: &'static str, start: Start, goal: Goal) -> Writer {
        Writer {
            takes_one_key: true,
            ..Writer::many(command, start, goal)
        }
    }

    const fn with_last_word(self) -> Writer {
        Writer {
            has_last_word: true,
            ..self
        }
    }

    const fn of(self, collection: &'static Collection) -> Writer {
        Writer {
            collection: Some(collection),
            ..self
        }
    }

    /// `command` with its patterns and flags filled in.
    fn line(&self, command: &str) -> String {
        let flags = self.collection.map_or("", |collection| collection.flags);
        command
            .replace("ALL", "cache:shop:*")
            .replace("$K", &format!("$K {flags}"))
    }

    fn values(&self, redis: &Redis, keys: u32) -> Vec<Option<String>> {
        match self.collection {
            Some(collection) => collection.elements(redis, keys),
            None => redis.values(self.prefix(), keys),
        }
    }

    fn is_blind(&self) -> bool {
        self.command == "preheat a.csv $K"
    }

    /// How the names of the keys that it writes begin.
    fn prefix(&self) -> &'static str {
        if self.start == Locked {
            "lock:shop:"
        } else {
            "cache:shop:"
        }
    }

    /// With every key back at what it was, a writer does its work again. A blind one does not know
    /// what that was, and sync must compare anew.
    fn codes_after_rollback(&self) -> &[i32] {
        if self.is_blind() || self.command.starts_with("sync") {
            &[3]
        } else {
            &[]
        }
    }

    /// Text that its writes have, and no other request.
    fn marker(&self) -> &'static str {
        match (self.is_blind(), self.collection) {
            (true, None) => "MSET",
            (true, Some(_)) => "UNLINK",
            (false, None) => SWAP,
            (false, Some(_)) => "cmsgpack",
        }
    }
}

/// A writer's keys on a server, and its files.
struct Scene<'a> {
    writer: &'a Writer,
    cli: Cli,
    keys: u32,
}

impl<'a> Scene<'a> {
    fn new(writer: &'a Writer, redis: &Redis, keys: u32) -> Scene<'a> {
        let keys = if writer.takes_one_key { 1 } else { keys };
        let cli = Cli::at(&redis.url());
        let names: String = (1..=keys).map(|id| format!("cache:shop:{id}\n")).collect();
        cli.write("a.csv", shops(keys))
            .write("keys", names)
            .write("other.csv", "id,price\n0,1\n");
        match writer.start {
            Absent => redis.tell("DEL cache:shop:1"),
            _ if writer.collection.is_some() => {
                writer.collection.unwrap().fill(redis, keys, "25.00")
            }
            Fresh => redis.fill("cache:shop:", keys, |id| envelope(&old(id), now() + HOUR)),
            Plain => redis.fill("cache:shop:", keys, shop),
            Stale | Locked | Preheated => {
                redis.fill("cache:shop:", keys, |id| envelope(&old(id), PAST))
            }
        }
        match writer.start {
            Locked => redis.fill("lock:shop:", keys, |_| "1".to_owned()),
            Preheated => drop(
                cli.run(&writer.line("preheat a.csv $K --backup earlier.jsonl"))
                    .ok(),
            ),
            _ => {}
        }
        Scene { writer, cli, keys }
    }

    fn spawn(&self, url: &str, flags: &str) -> Running {
        let command = self.writer.line(self.writer.command);
        self.cli
            .spawn(&format!("{command} --json --url {url} {flags}"))
    }

    /// Starts the writer, and holds it at a write after letting `skip` through.
    fn hold(&self, redis: &Redis, skip: usize) -> (Running, Gate, Vec<u8>) {
        let relay = Relay::start(redis.port, Default::default());
        let gate = relay.hold(self.writer.marker(), if self.keys > 1 { skip } else { 0 });
        let running = self.spawn(&relay.url(), "--timeout 60s");
        let request = gate.wait();
        (running, gate, request)
    }

    /// The ids of the keys that are not as the writer is to leave them.
    fn undone(&self, redis: &Redis) -> Vec<u32> {
        let values = self.writer.values(redis, self.keys);
        let is_done = |id: u32, value: &Option<String>| {
            let parts = value.as_ref().and_then(|value| {
                let (data, at) = value
                    .strip_prefix(r#"{"data":"#)?
                    .rsplit_once(r#","expireTime":"#)?;
                Some((data, at.strip_suffix('}')?.parse::<i64>().ok()?))
            });
            match self.writer.goal {
                Row if self.writer.collection.is_some() => value.as_deref() == Some("19.90"),
                Old if self.writer.collection.is_some() => value.as_deref() == Some("25.00"),
                Row => parts.is_some_and(|(data, at)| data == shop(id) && at > now()),
                Old => parts == Some((&old(id), PAST)),
                Expired => parts.is_some_and(|(_, at)| at <= now()),
                Gone => value.is_none(),
            }
        };
        (1..)
            .zip(&values)
            .filter(|(id, value)| !is_done(*id, value))
            .map(|(id, _)| id)
            .collect()
    }

    /// It is complete, or else it says with one of these codes that it is not.
    #[track_caller]
    fn is_honest(&self, redis: &Redis, ran: &Ran, codes: &[i32]) {
        ran.json();
        match ran.code {
            Some(0) => assert_eq!(self.undone(redis), [0; 0], "{ran}"),
            code => assert!(codes.contains(&code.unwrap()), "{ran}"),
        }
    }

    #[track_caller]
    fn has_left_no_lock(&self, redis: &Redis) {
        let locks = redis.values("lock:shop:", self.keys);
        assert!(
            !locks
                .iter()
                .flatten()
                .any(|holder| holder.starts_with("cachectl"))
        );
    }

    /// The application sets or deletes the first key.
    fn intervene(&self, redis: &Redis, theirs: Option<&str>) {
        let key = format!("{}1", self.writer.prefix());
        match (theirs, self.writer.collection) {
            (Some(value), Some(collection)) => collection.fill(redis, 1, value),
            (Some(value), None) => redis.set(&key, value),
            (None, _) => redis.tell(&format!("DEL {key}")),
        }
    }
}
