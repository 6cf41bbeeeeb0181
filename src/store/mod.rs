//! The only code that speaks to Redis.
//!
//! The redis crate supplies the sockets, TLS and the reply parser. Its cluster and sentinel
//! clients are not used: their pipelines do not follow redirects, lose every reply at one error,
//! and resend without a time limit. Instead there is a plain connection to each primary, and
//! `pipeline` sends again only what went unanswered, and of writes only what surely did not run.

mod batch;
mod collection;
mod create;
mod fault;
mod info;
mod lease;
mod link;
mod pace;
mod pipeline;
mod read;
mod reader;
mod replicas;
mod scan;
mod scripts;
mod sentinel;
mod server;
mod spread;
mod topology;
mod tracking;
mod write;

use std::collections::HashMap;
use std::time::{Duration, Instant};

pub use batch::{BATCH_BYTES, BATCH_KEYS, Batch, Reply, slot};
pub use collection::{Collections, check_for_proxy};
pub use info::Info;
pub use lease::{Lease, LockKind, redisson_channel};
pub use pace::Pace;
pub use pipeline::SentBatch;
pub use read::{Details, Found, Locks, Stored};
pub use reader::{KeyReader, Wanted};
pub use scan::{PAGE_KEYS, Scan};
pub use server::{Address, Node, Server, Tls};
pub use topology::{Deployment, Shard};
pub use tracking::Tracking;
pub use write::{Action, Answers, Overwrite, Swap, Ttl, Writing};

use crate::backoff::Backoff;
use crate::cancel::Cancel;
use crate::error::Failure;
use crate::text::{count, printable};
use pipeline::Pipelines;
use reader::Sizing;
use spread::Spread;
use topology::Topology;

pub struct Store {
    server: Server,
    topology: Topology,
    spread: Spread,
    sizing: Sizing,
    /// The server has been seen to run one.
    has_transactions: bool,
    lines: Pipelines,
    round_trip: Duration,
    faults: u64,
    disconnections: u64,
    cancel: Cancel,
    /// Nodes for which retrying has run out, so that no later command waits for them again.
    gave_up: HashMap<Node, Failure>,
}

impl Store {
    /// Tries once: a server that is down before the work begins is an answer, not a fault.
    pub fn connect(server: Server, cancel: &Cancel) -> Result<Store, Failure> {
        let (topology, link, round_trip) = Topology::discover(&server).map_err(|t| t.failure)?;
        let mut store = Store {
            server,
            topology,
            spread: Spread::NotAsked,
            sizing: Sizing::default(),
            has_transactions: false,
            lines: Pipelines::default(),
            round_trip,
            faults: 0,
            disconnections: 0,
            cancel: cancel.clone(),
            gave_up: HashMap::new(),
        };
        store.adopt(link);
        Ok(store)
    }

    /// From here on, these keys are read as collections.
    pub fn expect(&mut self, collections: Collections) {
        self.server.collections = collections;
    }

    pub fn deployment(&self) -> Deployment {
        self.topology.deployment
    }

    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    pub fn shards(&self) -> Vec<Shard> {
        self.topology.shards()
    }

    /// The position in [`Self::shards`] of the primary that holds `key`.
    pub fn shard_of(&self, key: &[u8]) -> usize {
        if self.deployment() == Deployment::Cluster {
            self.topology.owner(batch::slot(key))
        } else {
            0
        }
    }

    /// Counts lost connections and changes of primary, after which acknowledged keys may be gone.
    pub fn faults(&self) -> u64 {
        self.faults
    }

    /// Of those, the lost connections alone. Slots that move do not count.
    pub fn disconnections(&self) -> u64 {
        self.disconnections
    }

    pub fn round_trip(&self) -> Duration {
        self.round_trip
    }

    /// How many batches to keep in flight so that the link's delay is hidden.
    pub fn window(&self) -> usize {
        (3 + self.round_trip.as_micros() as usize / 250).min(48)
    }

    pub fn batch(&self) -> Batch {
        Batch {
            slotted: self.deployment() == Deployment::Cluster,
            ..Batch::default()
        }
    }

    /// Whether one command may name many keys.
    fn multi_key(&self) -> bool {
        matches!(self.deployment(), Deployment::Single | Deployment::Sentinel)
    }

    /// Asks who the primaries are now, waiting out a failover in progress. An old primary goes on
    /// accepting writes for a while, so only this shows that they were lost.
    pub fn settle(&mut self) -> Result<(), Failure> {
        let deadline = Instant::now() + self.server.retry_for;
        let mut tries = 0;
        loop {
            let failure = match self.rediscover(None, deadline) {
                Ok(true) => return Ok(()),
                Ok(false) => Failure::failed("a Sentinel failover is still in progress")
                    .fix("run the command again when it has ended"),
                Err(fault) => fault.failure,
            };
            if Instant::now() >= deadline {
                return Err(failure);
            }
            tries += 1;
            self.cancel.sleep(Backoff::BUSY.pause(tries))?;
        }
    }

    /// The server as a person would name it, without credentials.
    pub fn name(&self) -> String {
        let address = &self.server.address;
        let primaries = &self.topology.primaries;
        let mut notes = Vec::new();
        let node = match (self.deployment(), &address.service) {
            (Deployment::Cluster, _) => {
                notes.push(format!(
                    "cluster, {}",
                    count(primaries.len() as u64, "shard")
                ));
                &address.nodes[0]
            }
            (kind, service) => {
                notes.extend(
                    service
                        .iter()
                        .map(|name| format!("primary of {}", printable(name))),
                );
                notes.extend((kind == Deployment::Proxy).then(|| "proxy".to_owned()));
                &primaries[0]
            }
        };
        notes.extend((address.db != 0).then(|| format!("database {}", address.db)));
        notes.extend(address.tls.then(|| "TLS".to_owned()));
        if notes.is_empty() {
            node.to_string()
        } else {
            format!("{node} ({})", notes.join(", "))
        }
    }
}

fn unexpected(command: &str) -> Failure {
    Failure::failed(format!(
        "the server's answer to {command} is not one that Redis gives"
    ))
    .fix("check that --url names a Redis server")
}
