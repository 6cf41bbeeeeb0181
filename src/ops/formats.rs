//! Completes the formats that are taken from live keys.

use super::learn;
use crate::cache::{Caches, sample};
use crate::error::Failure;
use crate::run::Run;
use crate::store::Store;

/// `--like` and `--learn`.
pub fn complete_formats(store: &mut Store, caches: &mut Caches, run: &Run) -> Result<(), Failure> {
    sample::take_layouts(store, caches)?;
    caches
        .each_mut()
        .try_for_each(|cache| learn::apply(cache, store, run))
}
