//! Notices that Redis may have lost writes: a flush, a restart, or another primary.

use std::time::Duration;

use crate::error::Failure;
use crate::event::feed::PassReason;
use crate::ops::service::Service;
use crate::store::{Info, Store};

const EVERY: Duration = Duration::from_secs(1);
/// A primary that was a replica for a while has another history under the same process.
const IDENTITY: [&str; 2] = ["run_id", "master_replid"];
const EMPTYING: [&str; 3] = ["cmdstat_flushall", "cmdstat_flushdb", "cmdstat_swapdb"];

/// What the primaries say of themselves. A proxy says nothing.
#[derive(Default)]
struct Signs {
    identities: Vec<String>,
    flushes: Vec<String>,
}

pub struct RedisWatch<'s, 'a> {
    service: &'s Service<'a>,
    store: Option<Store>,
    signs: Signs,
    /// A connection was lost since the signs were read.
    was_cut_off: bool,
}

impl<'s, 'a> RedisWatch<'s, 'a> {
    pub fn start(service: &'s Service<'a>) -> Result<RedisWatch<'s, 'a>, Failure> {
        let mut store = service.store()?;
        Ok(RedisWatch {
            service,
            signs: read_signs(&mut store)?,
            store: Some(store),
            was_cut_off: false,
        })
    }

    pub fn run(mut self, noticed: impl Fn(PassReason)) {
        while !self.service.has_ended() {
            match self.look() {
                Ok(Some(reason)) => noticed(reason),
                Ok(None) => {}
                Err(_) => self.was_cut_off = true,
            }
            self.service.sleep(EVERY);
        }
    }

    fn look(&mut self) -> Result<Option<PassReason>, Failure> {
        let mut store = match self.store.take() {
            Some(store) => store,
            None => self.service.store()?,
        };
        let faults = store.faults();
        store.settle()?;
        let signs = read_signs(&mut store)?;
        let was_cut_off = std::mem::take(&mut self.was_cut_off) || store.faults() != faults;
        self.store = Some(store);

        let before = std::mem::replace(&mut self.signs, signs);
        let cannot_tell = was_cut_off && self.signs.identities.is_empty();
        Ok(
            if before.identities != self.signs.identities || cannot_tell {
                Some(PassReason::RedisReplaced)
            } else if before.flushes != self.signs.flushes {
                Some(PassReason::RedisFlushed)
            } else {
                None
            },
        )
    }
}

fn read_signs(store: &mut Store) -> Result<Signs, Failure> {
    let fields = |info: Option<Info>, names: &[&str]| -> Vec<String> {
        let values = names.iter().filter_map(|name| info.as_ref()?.text(name));
        values.map(str::to_owned).collect()
    };
    let mut signs = Signs::default();
    for shard in store.shards() {
        signs
            .identities
            .extend(fields(store.info(&shard)?, &IDENTITY));
        signs
            .flushes
            .extend(fields(store.command_stats(&shard)?, &EMPTYING));
    }
    signs.identities.sort();
    signs.flushes.sort();
    Ok(signs)
}
