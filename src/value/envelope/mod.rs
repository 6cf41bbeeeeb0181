//! Envelopes: telling them from other values, and writing them as the application does. Pure.

mod foreign;
mod layout;
mod lifetime;
mod like;
mod names;
mod placeholder;
mod read;
mod spelling;
mod splice;
mod stored;
mod template;
#[cfg(test)]
mod tests;

pub use foreign::{FOREIGN_ADVICE, Foreign, ForeignKind};
pub use layout::Layout;
pub use lifetime::{Expiry, HardTtl, Jitter, Lifetime, LiveLifetime, Term};
pub use read::{LONGEST_NULL_MARKER, Value, discover, read, suspected};
pub use stored::Envelope;
