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

pub use layout::Layout;
pub use lifetime::{Expiry, Jitter, Lifetime, Term};
pub use read::{Value, read, suspected};
pub use stored::Envelope;
