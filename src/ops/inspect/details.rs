//! What is looked up only for a single key.

use super::Inspected;
use crate::error::Failure;
use crate::key::Key;
use crate::store::Store;
use crate::value::envelope::{Layout, Value};

pub struct Details {
    pub lock: Key,
    pub holder: Option<Vec<u8>>,
    pub layout: Option<Layout>,
}

impl Details {
    pub(super) fn fetch(store: &mut Store, key: &Inspected) -> Result<Details, Failure> {
        let cache = key.entry.cache;
        let found = &key.entry.found;
        let lock = cache.lock.name.of(&found.key)?;
        let holder = match found.lock {
            Some(_) => store.holder(&lock)?,
            None => None,
        };
        let layout = match &key.value {
            Some(Value::Envelope(envelope)) => envelope.layout(&cache.format.layout).ok(),
            _ => None,
        };
        Ok(Details {
            lock,
            holder,
            layout,
        })
    }
}
