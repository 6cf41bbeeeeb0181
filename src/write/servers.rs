//! What each primary said of itself at one moment. Two such moments show whether data was lost.

use std::collections::BTreeSet;

use crate::error::Failure;
use crate::store::{Info, Shard, Store};

pub struct Servers {
    /// Only those that are written to, so that one key costs one server, whatever else is down.
    shards: Vec<(Shard, Option<Info>)>,
    all_shards: Vec<Shard>,
    pub(super) faults: u64,
}

impl Servers {
    pub(super) fn none(store: &Store) -> Servers {
        Servers {
            shards: Vec::new(),
            all_shards: store.shards(),
            faults: store.faults(),
        }
    }

    /// Every primary.
    pub fn ask(store: &mut Store) -> Result<Servers, Failure> {
        Servers::ask_these(store, store.shards())
    }

    /// The same shards as they are now.
    pub(super) fn ask_again(&self, store: &mut Store) -> Result<Servers, Failure> {
        Servers::ask_these(store, self.shards().cloned().collect())
    }

    fn ask_these(store: &mut Store, shards: Vec<Shard>) -> Result<Servers, Failure> {
        let mut infos = Vec::new();
        for shard in shards {
            let info = store.info(&shard)?;
            infos.push((shard, info));
        }
        Ok(Servers {
            shards: infos,
            ..Servers::none(store)
        })
    }

    /// Adds the primaries of these keys.
    pub(super) fn add<'k>(
        &mut self,
        store: &mut Store,
        keys: impl Iterator<Item = &'k [u8]>,
    ) -> Result<(), Failure> {
        if self.shards.len() >= self.all_shards.len() {
            return Ok(());
        }
        let indexes: BTreeSet<usize> = keys.map(|key| store.shard_of(key)).collect();
        let shards = store.shards();
        for shard in indexes.into_iter().filter_map(|index| shards.get(index)) {
            if self.shards().all(|known| known != shard) {
                let info = store.info(shard)?;
                self.shards.push((shard.clone(), info));
            }
        }
        Ok(())
    }

    pub(super) fn shards(&self) -> impl Iterator<Item = &Shard> {
        self.shards.iter().map(|(shard, _)| shard)
    }

    pub(super) fn infos(&self) -> impl Iterator<Item = (&Shard, Option<&Info>)> {
        self.shards
            .iter()
            .map(|(shard, info)| (shard, info.as_ref()))
    }

    /// One field from every primary, if they all show it.
    fn all(&self, field: &str) -> Option<Vec<&str>> {
        let values = self.infos().map(|(_, info)| info?.text(field));
        values.collect()
    }

    fn changed(&self, earlier: &Servers, field: &str) -> Option<bool> {
        Some(self.all(field)? != earlier.all(field)?)
    }

    /// Whether a primary may have restarted or been replaced, and so have lost acknowledged writes.
    pub fn may_have_rolled_back(&self, earlier: &Servers) -> bool {
        let restarted = self.changed(earlier, "run_id");
        if self.faults == earlier.faults {
            return restarted == Some(true);
        }
        if self.all_shards != earlier.all_shards {
            return true;
        }
        // A primary that was a replica for a while has another history under the same process.
        restarted != Some(false) || self.changed(earlier, "master_replid") == Some(true)
    }

    /// `None` where the servers do not say.
    pub(super) fn have_evicted(&self, earlier: &Servers) -> Option<bool> {
        if self.changed(earlier, "run_id")? {
            // A new process counts from zero.
            return Some(self.all("evicted_keys")?.iter().any(|count| *count != "0"));
        }
        self.changed(earlier, "evicted_keys")
    }
}
