//! `--wait-replicas`: waiting until enough replicas have what was written.

use std::time::Instant;

use super::batch::{Destination, Reply};
use super::{Deployment, Shard, Store};
use crate::cancel::POLL;
use crate::error::Failure;
use crate::text::count;
use crate::time::duration;

impl Store {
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

    /// Waits for the replicas of these shards. `faults` is [`Self::faults`] at the first write.
    pub fn replicate<'s>(
        &mut self,
        shards: impl Iterator<Item = &'s Shard>,
        faults: u64,
    ) -> Result<(), Failure> {
        let wanted = u64::from(self.server.wait_replicas);
        if wanted == 0 {
            return Ok(());
        }
        let deadline = Instant::now() + self.server.timeout;
        for shard in shards {
            let mut offset = None;
            loop {
                let mut reached = self.wait_once(shard)?;
                // On a new connection WAIT knows nothing of the earlier writes.
                if self.faults != faults {
                    reached = self.replicas_at(shard, &mut offset)?;
                }
                if reached >= wanted {
                    break;
                }
                if Instant::now() >= deadline {
                    return Err(Failure::failed(format!(
                        "the primary {} has the writes, but only {} of {wanted} confirmed them",
                        shard.node,
                        count(reached, "replica")
                    ))
                    .fix("check replication, or lower --wait-replicas"));
                }
                self.cancel.sleep(POLL)?;
            }
        }
        Ok(())
    }

    fn wait_once(&mut self, shard: &Shard) -> Result<u64, Failure> {
        // WAIT blocks the connection, so it must end before the socket times out.
        let slice = (duration::millis(self.server.timeout) / 2).max(1);
        let mut batch = self.batch();
        batch.push(
            Destination::Slot(shard.slot),
            &[
                b"WAIT",
                self.server.wait_replicas.to_string().as_bytes(),
                slice.to_string().as_bytes(),
            ],
        );
        let reached = self.run(batch)?.first().and_then(Reply::int);
        Ok(reached.unwrap_or(0).unsigned_abs())
    }

    /// How many replicas have reached `offset`, which the first call sets to the primary's own.
    fn replicas_at(&mut self, shard: &Shard, offset: &mut Option<u64>) -> Result<u64, Failure> {
        let Some(info) = self.info(shard)? else {
            return Ok(0);
        };
        *offset = offset.or(info.number("master_repl_offset"));
        let wanted = offset.unwrap_or(u64::MAX);
        Ok(info.replica_offsets().filter(|at| *at >= wanted).count() as u64)
    }
}
