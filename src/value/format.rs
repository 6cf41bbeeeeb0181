//! How one cache's values are stored: their layout, zone, lifetime and null marker.

use super::envelope::{self, Layout, Lifetime, Value};
use crate::error::Failure;
use crate::key::Key;
use crate::time::Zone;

/// The application's "no such item" value.
#[derive(Clone)]
pub struct NullMarker {
    pub bytes: Vec<u8>,
    pub ttl: i64,
}

#[derive(Clone)]
pub struct Format {
    pub layout: Layout,
    /// The user named the layout, which makes it the authority on unusual members.
    pub layout_is_named: bool,
    /// The key to take the layout from, until that has been done.
    pub like: Option<Key>,
    pub zone: Zone,
    pub lifetime: Lifetime,
    pub null: NullMarker,
    /// Members that a comparison leaves out.
    pub ignored_fields: Vec<String>,
}

impl Format {
    pub fn read<'a>(&self, raw: &'a [u8]) -> Value<'a> {
        if raw == self.null.bytes {
            return Value::Null;
        }
        envelope::read(raw, self.layout_is_named.then_some(&self.layout))
    }

    /// Refuses to write or delete on a guess at the application's zone.
    pub fn require_zone(&self) -> Result<(), Failure> {
        if self.zone.name().is_some() {
            return Ok(());
        }
        Err(Failure::usage("the expiry is a clock time with no zone")
            .fix("pass the application's, as in --zone Asia/Shanghai, or --zone local"))
    }

    /// Refuses a layout that cannot be written without knowing the zone.
    pub fn check_writable(&self) -> Result<(), Failure> {
        if self.layout.needs_zone() {
            self.require_zone()
        } else {
            Ok(())
        }
    }
}
