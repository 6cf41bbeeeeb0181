//! Completes the formats that are taken from live keys.

use super::learn;
use crate::cache::{Caches, Selection, sample};
use crate::error::{Exit, Failure};
use crate::run::Run;
use crate::store::Store;

/// `--like` and `--learn`. One of several caches that cannot be learned becomes unusable.
pub fn complete_formats(store: &mut Store, caches: &mut Caches, run: &Run) -> Result<(), Failure> {
    sample::take_layouts(store, caches)?;
    let has_several = !caches.configured.is_empty();
    for cache in caches.each_mut().filter(|cache| cache.unusable.is_none()) {
        match (learn::apply(cache, store, run), &cache.name) {
            (Err(failure), Some(name)) if failure.exit == Exit::Usage => {
                cache.unusable = Some(failure.at(format!("cache {name}")));
            }
            (Err(failure), None) if failure.exit == Exit::Usage && has_several => {
                cache.unusable = Some(failure);
            }
            (learned, _) => learned?,
        }
    }
    Ok(())
}

/// Spares the caches that have no selected key from being learned.
pub fn learn_only(caches: &mut Caches, selection: &Selection) -> Result<(), Failure> {
    let selected = selection.caches(caches)?;
    let names: Vec<Option<String>> = selected.iter().map(|cache| cache.name.clone()).collect();
    for cache in caches.each_mut() {
        cache.format.learn &= names.contains(&cache.name);
    }
    Ok(())
}
