//! Writing keys: blindly in bulk, or by compare-and-set.

use std::time::Instant;

use super::batch::{Batch, Reply, Route};
use super::read::KEYS_A_COMMAND;
use super::{Deployment, Store, Swap, Ticket};
use crate::error::Failure;
use crate::text::count;
use crate::time::duration;

/// A blind write that is on its way.
#[must_use]
pub struct Writing {
    ticket: Ticket,
    keys: usize,
    keys_a_command: usize,
}

/// What the server confirmed, which after a failure is less than was asked.
pub struct Acknowledged<T> {
    pub done: T,
    pub failure: Option<Failure>,
}

impl Batch {
    pub fn set(&mut self, key: &[u8], value: &[u8], ttl: Option<i64>) {
        let mut digits = itoa::Buffer::new();
        match ttl {
            Some(ms) => {
                self.push(
                    Route::Key(key),
                    &[
                        b"SET",
                        key,
                        value,
                        b"PX",
                        digits.format(ms.max(1)).as_bytes(),
                    ],
                );
            }
            None => self.push(Route::Key(key), &[b"SET", key, value]),
        }
    }

    pub fn delete(&mut self, key: &[u8]) {
        self.push(Route::Key(key), &[b"DEL", key]);
    }
}

impl Store {
    /// Sets each key to its value, replacing whatever is there and any Redis TTL.
    pub fn begin_write(&mut self, pairs: &[[&[u8]; 2]], ttl: Option<i64>) -> Writing {
        let mut batch = self.batch();
        batch.bytes.reserve(
            pairs
                .iter()
                .map(|[key, value]| key.len() + value.len() + 32)
                .sum(),
        );
        let together = self.multi_key() && ttl.is_none();
        if together {
            for pairs in pairs.chunks(KEYS_A_COMMAND) {
                let words = [&b"MSET"[..]]
                    .into_iter()
                    .chain(pairs.as_flattened().iter().copied());
                batch.push_many(Route::Slot(0), 2 * pairs.len() + 1, words);
            }
        } else {
            pairs
                .iter()
                .for_each(|[key, value]| batch.set(key, value, ttl));
        }
        let keys_a_command = if together { KEYS_A_COMMAND } else { 1 };
        Writing {
            ticket: self.send(batch),
            keys: pairs.len(),
            keys_a_command,
        }
    }

    /// How many keys were written.
    pub fn end_write(&mut self, writing: Writing) -> Acknowledged<u64> {
        let Writing {
            ticket,
            keys,
            keys_a_command,
        } = writing;
        let replies = self.wait_for_each(ticket);
        let confirmed = replies
            .each
            .iter()
            .enumerate()
            .filter(|(_, reply)| **reply == Some(Reply::Ok));
        let done: usize = confirmed
            .map(|(at, _)| keys_a_command.min(keys - at * keys_a_command))
            .sum();
        let failure = replies
            .failure
            .or_else(|| (done < keys).then(|| super::unexpected("SET")));
        Acknowledged {
            done: done as u64,
            failure,
        }
    }

    /// Whether each swap took place; `None` where that is not known.
    pub fn swap(&mut self, swaps: &[Swap]) -> Acknowledged<Vec<Option<bool>>> {
        let mut batch = self.batch();
        swaps.iter().for_each(|swap| batch.swap(swap));
        self.write_each(batch)
    }

    /// Runs writes that are each answered with 1 or 0, then waits for replicas.
    pub fn write_each(&mut self, batch: Batch) -> Acknowledged<Vec<Option<bool>>> {
        let ticket = self.send(batch);
        let replies = self.wait_for_each(ticket);
        let done: Vec<_> = replies
            .each
            .into_iter()
            .map(|reply| Some(reply?.int()? > 0))
            .collect();
        let failure = replies
            .failure
            .or_else(|| done.contains(&None).then(|| super::unexpected("EVAL")));
        let wrote = done.contains(&Some(true));
        Acknowledged {
            failure: failure.or_else(|| wrote.then(|| self.replicate().err())?),
            done,
        }
    }

    /// Runs one command that is answered with 1 or 0.
    pub fn agrees(&mut self, command: impl FnOnce(&mut Batch)) -> Result<bool, Failure> {
        let mut batch = self.batch();
        command(&mut batch);
        Ok(self.run(batch)? == [Reply::Int(1)])
    }

    /// Refuses `--wait-replicas` where it cannot work, before anything is written.
    pub fn can_replicate(&self) -> Result<(), Failure> {
        if self.server.wait_replicas > 0 && self.deployment() == Deployment::Proxy {
            return Err(Failure::usage(
                "--wait-replicas needs WAIT, which this proxy does not pass on",
            )
            .fix("leave it out, or connect to the servers directly"));
        }
        Ok(())
    }

    /// Waits until `--wait-replicas` replicas of each primary have what this store wrote.
    pub fn replicate(&mut self) -> Result<(), Failure> {
        let wanted = self.server.wait_replicas;
        let (faults, started) = (self.faults, Instant::now());
        // WAIT blocks the connection, so each one must end before the socket times out.
        let slice = (duration::millis(self.server.timeout) / 2)
            .max(1)
            .to_string();
        for shard in if wanted == 0 {
            Vec::new()
        } else {
            self.shards()
        } {
            loop {
                let mut batch = self.batch();
                batch.push(
                    Route::Slot(shard.slot),
                    &[b"WAIT", wanted.to_string().as_bytes(), slice.as_bytes()],
                );
                let reached = self.run(batch)?.first().and_then(Reply::int).unwrap_or(0);
                // On a new connection WAIT knows nothing of the earlier writes.
                if reached >= i64::from(wanted) && self.faults == faults {
                    break;
                }
                if started.elapsed() >= self.server.timeout || self.faults != faults {
                    let reached = if self.faults == faults {
                        reached.unsigned_abs()
                    } else {
                        0
                    };
                    return Err(Failure::failed(format!(
                        "the primary {} has the writes, but only {} of {wanted} confirmed them",
                        shard.node,
                        count(reached, "replica")
                    ))
                    .fix("check replication, or lower --wait-replicas"));
                }
            }
        }
        Ok(())
    }
}
