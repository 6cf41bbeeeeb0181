//! What each primary said of itself at one moment. Two such moments show whether data was lost.

use std::collections::BTreeSet;

use crate::error::Failure;
use crate::store::{Info, Shard, Store};

pub struct Servers {
    /// Only those that are written to, so that one key costs one server, whatever else is down.
    shards: Vec<(Shard, Option<Info>)>,
    all_shards: Vec<Shard>,
    pub(super) faults: u64,
    disconnections: u64,
}

impl Servers {
    pub(super) fn none(store: &Store) -> Servers {
        Servers {
            shards: Vec::new(),
            all_shards: store.shards(),
            faults: store.faults(),
            disconnections: store.disconnections(),
        }
    }

    /// Every primary.
    pub fn ask(store: &mut Store) -> Result<Servers, Failure> {
        Servers::ask_these(store, store.shards())
    }

    /// Those of the same servers that are still primaries, and any new primary.
    pub(super) fn ask_again(&self, store: &mut Store) -> Result<Servers, Failure> {
        let mut shards = store.shards();
        shards.retain(|shard| self.info(shard).is_some() || !self.has_primary(shard));
        Servers::ask_these(store, shards)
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

    fn has_primary(&self, shard: &Shard) -> bool {
        self.all_shards.iter().any(|own| own.node == shard.node)
    }

    /// By its server, whose slots may have moved. `None` if that was not asked.
    fn info(&self, shard: &Shard) -> Option<&Option<Info>> {
        let mut shards = self.shards.iter();
        shards.find_map(|(own, info)| (own.node == shard.node).then_some(info))
    }

    fn field(&self, shard: &Shard, field: &str) -> Option<&str> {
        self.info(shard)?.as_ref()?.text(field)
    }

    /// Whether a primary may have restarted or been replaced, and so have lost acknowledged writes.
    pub fn may_have_rolled_back(&self, earlier: &Servers) -> bool {
        let is_disturbed = self.faults != earlier.faults;
        // A reshard adds a primary or takes one away. A failover does both at once.
        let has_new_primary = self.all_shards.iter().any(|one| !earlier.has_primary(one));
        let was_cut_off = self.disconnections != earlier.disconnections;
        let has_lost_primary = earlier.all_shards.iter().any(|one| !self.has_primary(one));
        let has_restarted = |shard: &Shard| {
            let changed = |field| Some(self.field(shard, field)? != earlier.field(shard, field)?);
            // A primary that was a replica for a while has another history under the same process.
            changed("run_id").unwrap_or(is_disturbed)
                || is_disturbed && changed("master_replid2") == Some(true)
        };
        let mut remaining = earlier.shards().filter(|shard| self.has_primary(shard));
        has_lost_primary && (has_new_primary || was_cut_off) || remaining.any(has_restarted)
    }

    /// `None` where the servers do not say.
    pub(super) fn have_evicted(&self, earlier: &Servers) -> Option<bool> {
        let mut have_evicted = false;
        for shard in self.shards() {
            let is_same = earlier.field(shard, "run_id") == Some(self.field(shard, "run_id")?);
            // A new process counts from zero.
            let before = if is_same {
                earlier.field(shard, "evicted_keys")?
            } else {
                "0"
            };
            have_evicted |= self.field(shard, "evicted_keys")? != before;
        }
        Some(have_evicted)
    }
}
