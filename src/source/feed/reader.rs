//! Keeps a reader of a database's changes running, through lost connections and restarts.

use std::sync::Arc;
use std::time::Duration;

use super::Feed;
use super::backlog::Backlog;
use crate::cancel::Cancel;
use crate::error::Failure;
use crate::event::feed::{FeedEvent, PassReason};
use crate::run::Run;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Where changes can be read from.
pub trait Origin: Send + 'static {
    type Reader: Reader;

    /// The reader starts at the present.
    fn open(&self, run: &Run) -> Result<Self::Reader, Failure>;
}

pub trait Reader: Send + 'static {
    /// Adds the next changes, if any come soon. After a failure the reader is dropped.
    fn read(&mut self, backlog: &Backlog, run: &Run) -> Result<(), Failure>;
}

impl Feed {
    /// `caches` are those that miss changes while the connection is lost.
    pub(super) fn start(
        &mut self,
        origin: impl Origin,
        caches: Vec<usize>,
        run: &Run,
    ) -> Result<(), Failure> {
        let reader = origin.open(run)?;
        let mut run = run.clone();
        run.cancel = self.stop.clone();
        let supervisor = Supervisor {
            origin,
            caches,
            backlog: self.backlog.clone(),
            run,
        };
        let thread = std::thread::spawn(move || {
            let _ = supervisor.read_until_stopped(reader);
        });
        self.threads.push(thread);
        Ok(())
    }
}

struct Supervisor<O> {
    origin: O,
    caches: Vec<usize>,
    backlog: Arc<Backlog>,
    run: Run,
}

impl<O: Origin> Supervisor<O> {
    fn stop(&self) -> &Cancel {
        &self.run.cancel
    }

    fn read_until_stopped(&self, mut reader: O::Reader) -> Result<(), Failure> {
        loop {
            self.stop().check()?;
            if let Err(failure) = reader.read(&self.backlog, &self.run) {
                self.stop().check()?;
                self.backlog.connection_lost();
                self.run.emit(FeedEvent::Lost(failure));
                drop(reader);
                reader = self.reopen()?;
                for cache in &self.caches {
                    self.backlog.ask_for_pass(*cache, PassReason::Reconnected);
                }
                self.backlog.connection_restored();
            }
        }
    }

    fn reopen(&self) -> Result<O::Reader, Failure> {
        let mut pause = FIRST_PAUSE;
        loop {
            self.stop().sleep(pause)?;
            match self.origin.open(&self.run) {
                Ok(reader) => return Ok(reader),
                Err(failure) => {
                    self.stop().check()?;
                    self.run.emit(FeedEvent::Lost(failure));
                }
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

impl<O> Drop for Supervisor<O> {
    /// A reader that has panicked must not pass for a quiet database.
    fn drop(&mut self) {
        if std::thread::panicking() {
            let failure = Failure::failed("reading changes stopped unexpectedly");
            self.backlog.end(Err(failure.fix("start sync again")));
        }
    }
}
