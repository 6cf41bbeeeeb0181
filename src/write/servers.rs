//! What each primary said of itself at one moment. Two such moments show whether data was lost.

use crate::error::Failure;
use crate::store::{Info, Shard, Store};

pub struct Servers {
    shards: Vec<(Shard, Option<Info>)>,
    pub(super) faults: u64,
}

impl Servers {
    pub fn ask(store: &mut Store) -> Result<Servers, Failure> {
        let mut shards = Vec::new();
        for shard in store.shards() {
            let info = store.info(&shard)?;
            shards.push((shard, info));
        }
        Ok(Servers {
            shards,
            faults: store.faults(),
        })
    }

    pub(super) fn infos(&self) -> impl Iterator<Item = (&Shard, Option<&Info>)> {
        self.shards
            .iter()
            .map(|(shard, info)| (shard, info.as_ref()))
    }

    /// One field from every primary, if they all show it.
    fn all(&self, field: &str) -> Option<Vec<&str>> {
        let values = self.infos().map(|(_, info)| info?.text(field));
        let mut values: Vec<&str> = values.collect::<Option<_>>()?;
        values.sort();
        Some(values)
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
