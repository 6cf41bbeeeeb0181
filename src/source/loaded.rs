//! What a load gives for a key.

use super::group::Group;
use super::prepare::Preparer;
use super::shape::Shape;
use super::spool;
use crate::error::Failure;
use crate::json;

#[derive(Clone)]
pub struct Loaded {
    pub payload: Vec<u8>,
    /// The row's own lifetime.
    pub ttl: Option<i64>,
}

/// `None` when the origin surely no longer has the item. A doubt is a failure.
pub type Entry = Result<Option<Loaded>, Failure>;

impl Loaded {
    /// A payload given directly, which must be JSON or what fastjson writes for it.
    pub fn from_json(text: &str) -> Result<Loaded, Failure> {
        let bytes = text.trim().as_bytes();
        if !json::is_strict(bytes) && json::is_lenient(bytes) {
            let payload = bytes.to_vec();
            return Ok(Loaded { payload, ttl: None });
        }
        let (payload, ttl) = Preparer::new(&Shape::default(), false).payload_of(text)?;
        Ok(Loaded { payload, ttl })
    }
}

impl Group {
    /// A part of a key's rows must never pass for all of them, so one bad row fails the load.
    pub(super) fn entry(self) -> Entry {
        match self.bad.into_iter().next() {
            Some((_, failure)) => Err(failure),
            None => Ok(self.payload.map(|payload| Loaded { payload, ttl: None })),
        }
    }
}

impl From<&spool::SpooledRow<'_>> for Loaded {
    fn from(row: &spool::SpooledRow) -> Loaded {
        Loaded {
            payload: row.payload.to_vec(),
            ttl: row.ttl,
        }
    }
}
