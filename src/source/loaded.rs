//! What a load gives for a key.

use super::prepare::Preparer;
use super::shape::Shape;
use super::spool;
use crate::error::Failure;

pub struct Loaded {
    pub payload: Vec<u8>,
    /// The row's own lifetime.
    pub ttl: Option<i64>,
}

/// `None` when the origin surely no longer has the item. A doubt is a failure.
pub type Entry = Result<Option<Loaded>, Failure>;

impl Loaded {
    /// A payload given directly, which must be JSON.
    pub fn from_json(text: &str) -> Result<Loaded, Failure> {
        let (payload, ttl) = Preparer::new(&Shape::default(), false).payload_of(text)?;
        Ok(Loaded { payload, ttl })
    }
}

impl From<&spool::Row<'_>> for Loaded {
    fn from(row: &spool::Row) -> Loaded {
        Loaded {
            payload: row.payload.to_vec(),
            ttl: row.ttl,
        }
    }
}
