//! The batches that are being loaded, each on a thread of its own.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::batches::Queued;
use crate::cancel::Cancel;
use crate::error::Failure;
use crate::key::Key;
use crate::ops::sources::Loadable;
use crate::ops::turns::Turn;
use crate::source::{Entry, LoadTimer};
use crate::store::Found;

struct LoadUnderWay<'a> {
    keys: Vec<(Queued<'a>, Found)>,
    /// Set to make the load end early.
    stop: Arc<OnceLock<Failure>>,
    _turn: Turn,
}

pub(super) enum FinishedLoad<'a> {
    /// Each key, with what it held and what its load gave.
    Each(Vec<(Queued<'a>, Found, Entry)>),
    /// The load failed as a whole.
    Failed(Vec<Queued<'a>>, Failure),
    /// The time ran out, and it is not known which of these keys are slow.
    TooSlow(Vec<Queued<'a>>),
}

struct LoaderMessage {
    batch: u64,
    entries: Result<Vec<Entry>, Failure>,
    is_too_slow: bool,
}

pub(super) struct Loads<'a> {
    running: HashMap<u64, LoadUnderWay<'a>>,
    tell: Sender<LoaderMessage>,
    hear: Receiver<LoaderMessage>,
}

impl<'a> Loads<'a> {
    pub fn new() -> Loads<'a> {
        let (tell, hear) = channel();
        Loads {
            running: HashMap::new(),
            tell,
            hear,
        }
    }

    pub fn count(&self) -> usize {
        self.running.len()
    }

    pub fn start(
        &mut self,
        batch: u64,
        source: &Loadable,
        keys: Vec<(Queued<'a>, Found)>,
        turn: Turn,
        cancel: Cancel,
    ) {
        let names: Vec<Key> = keys.iter().map(|(_, found)| found.key.clone()).collect();
        let loader = source.loader.clone();
        let limit = source.cache.origin.load_timeout;
        let stop = Arc::new(OnceLock::new());
        let tell = self.tell.clone();
        self.running.insert(
            batch,
            LoadUnderWay {
                keys,
                stop: stop.clone(),
                _turn: turn,
            },
        );
        std::thread::spawn(move || {
            let names: Vec<&[u8]> = names.iter().map(Vec::as_slice).collect();
            let mut unless_stopped = || stop.get().cloned().map_or(Ok(()), Err);
            let mut timer = LoadTimer::new(limit, &cancel, &mut unless_stopped);
            // A thread that died in silence would be waited for for ever.
            let loaded = catch_unwind(AssertUnwindSafe(|| loader.load_many(&names, &mut timer)));
            let entries = loaded.unwrap_or_else(|_| Err(Failure::failed("internal error")));
            let is_too_slow = names.len() > 1 && timer.has_run_out();
            let _ = tell.send(LoaderMessage {
                batch,
                entries,
                is_too_slow,
            });
        });
    }

    /// Makes every load fail soon.
    pub fn stop(&self, why: &Failure) {
        for load in self.running.values() {
            let _ = load.stop.set(why.clone());
        }
    }

    /// A batch whose load has ended, if one does within `timeout`.
    pub fn next(&mut self, timeout: Duration) -> Option<(u64, FinishedLoad<'a>)> {
        let message = self.hear.recv_timeout(timeout).ok()?;
        let keys = self.running.remove(&message.batch)?.keys.into_iter();
        let loaded = match message.entries {
            Ok(entries) => FinishedLoad::Each(
                keys.zip(entries)
                    .map(|((queued, found), entry)| (queued, found, entry))
                    .collect(),
            ),
            Err(_) if message.is_too_slow => {
                FinishedLoad::TooSlow(keys.map(|(queued, _)| queued).collect())
            }
            Err(failure) => FinishedLoad::Failed(keys.map(|(queued, _)| queued).collect(), failure),
        };
        Some((message.batch, loaded))
    }
}
