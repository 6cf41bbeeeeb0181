//! Questions about the server itself. Any of them may be disabled, so each answer is optional.

use std::collections::HashMap;

use super::batch::{Batch, Destination, Reply};
use super::scripts::TIME;
use super::{Deployment, Shard, Store};
use crate::error::Failure;

/// The fields of INFO.
pub struct Info(HashMap<String, String>);

impl Info {
    pub(super) fn from_reply(reply: Reply) -> Option<Info> {
        let bytes = reply.into_bytes()?;
        let text = String::from_utf8_lossy(&bytes);
        let fields = text.lines().filter_map(|line| line.split_once(':'));
        let fields = fields.map(|(name, value)| (name.to_owned(), value.to_owned()));
        Some(Info(fields.collect()))
    }

    /// How far each replica has confirmed the primary's stream.
    pub(super) fn replica_offsets(&self) -> impl Iterator<Item = u64> {
        let replicas = (0..).map_while(|index| self.text(&format!("slave{index}")));
        replicas.filter_map(|replica| {
            let mut fields = replica.split(',');
            fields.find_map(|field| field.strip_prefix("offset=")?.parse().ok())
        })
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.0.get(field).map(String::as_str)
    }

    pub fn number(&self, field: &str) -> Option<u64> {
        self.text(field)?.parse().ok()
    }

    /// `None` when there is no limit.
    pub fn memory_limit(&self) -> Option<u64> {
        self.number("maxmemory").filter(|limit| *limit > 0)
    }

    /// What counts against the limit.
    pub fn memory_used(&self) -> u64 {
        let spared = self.number("mem_not_counted_for_evict").unwrap_or(0);
        self.number("used_memory")
            .unwrap_or(0)
            .saturating_sub(spared)
    }

    pub fn eviction_policy(&self) -> &str {
        self.text("maxmemory_policy").unwrap_or("unknown")
    }

    /// Valkey reports a fixed `redis_version`, so this is for people and never for decisions.
    pub fn product(&self) -> String {
        match self.text("valkey_version") {
            Some(version) => format!("Valkey {version}"),
            None => format!(
                "Redis {}",
                self.text("redis_version").unwrap_or("of unknown version")
            ),
        }
    }
}

impl Store {
    /// The reply to a command that the server may refuse; a refusal is `Reply::Error`.
    fn optional(&mut self, route: Destination, words: &[&[u8]]) -> Result<Reply, Failure> {
        let mut batch = Batch {
            optional: true,
            ..self.batch()
        };
        batch.push(route, words);
        Ok(self.run(batch)?.pop().unwrap_or(Reply::Nil))
    }

    pub fn info(&mut self, shard: &Shard) -> Result<Option<Info>, Failure> {
        if self.is_proxy() {
            return Ok(None);
        }
        let reply = self.optional(Destination::Slot(shard.slot), &[b"INFO"])?;
        Ok(Info::from_reply(reply))
    }

    /// How often each command has been run, as `cmdstat_NAME`.
    pub fn command_stats(&mut self, shard: &Shard) -> Result<Option<Info>, Failure> {
        if self.is_proxy() {
            return Ok(None);
        }
        let reply = self.optional(Destination::Slot(shard.slot), &[b"INFO", b"commandstats"])?;
        Ok(Info::from_reply(reply))
    }

    /// How many keys the database holds in all.
    pub fn size(&mut self) -> Result<Option<u64>, Failure> {
        Ok(self.sizes()?.into_iter().sum())
    }

    /// The same for each shard. A proxy has none to ask.
    pub fn sizes(&mut self) -> Result<Vec<Option<u64>>, Failure> {
        if self.deployment() == Deployment::Proxy {
            return Ok(Vec::new());
        }
        let mut batch = Batch {
            optional: true,
            ..self.batch()
        };
        for shard in self.shards() {
            batch.push(Destination::Slot(shard.slot), &[b"DBSIZE"]);
        }
        let sizes = self.run(batch)?.into_iter();
        Ok(sizes
            .map(|size| size.int().map(i64::unsigned_abs))
            .collect())
    }

    /// The clock of the server that holds `key`, in milliseconds.
    pub fn time(&mut self, key: &[u8]) -> Result<Option<i64>, Failure> {
        let mut batch = Batch {
            optional: true,
            ..self.batch()
        };
        batch.eval(TIME, key);
        if self.deployment() != Deployment::Proxy {
            batch.push(Destination::Key(key), &[b"TIME"]);
        }
        let part = |reply: &Reply| reply.text()?.parse::<u32>().ok().map(i64::from);
        Ok(self
            .run(batch)?
            .iter()
            .find_map(|reply| match reply.list() {
                [seconds, micros] => Some(part(seconds)? * 1000 + part(micros)? / 1000),
                _ => None,
            }))
    }

    /// Runs a command to see whether it is allowed, and returns the server's objection.
    pub fn objection(&mut self, key: &[u8], words: &[&[u8]]) -> Result<Option<String>, Failure> {
        match self.optional(Destination::Key(key), words)? {
            Reply::Error(objection) => Ok(Some(objection)),
            _ => Ok(None),
        }
    }
}
