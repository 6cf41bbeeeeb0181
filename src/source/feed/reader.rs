//! Keeps a reader of a database's changes running, through lost connections and restarts.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use super::Feed;
use super::backlog::Backlog;
use crate::cancel::Cancel;
use crate::error::Failure;
use crate::event::feed::{FeedEvent, PassReason};
use crate::run::Run;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub trait Reader: Send + 'static {
    /// Adds the next changes, if any come soon. After a failure the reader is dropped.
    fn read(&mut self, backlog: &Backlog, run: &Run) -> Result<(), Failure>;
}

impl Feed {
    /// `open` gives a reader that starts at the present. `caches` are those that miss changes while
    /// its connection is lost.
    pub(super) fn start<R: Reader>(
        &mut self,
        open: impl Fn(&Run) -> Result<R, Failure> + Send + 'static,
        caches: Vec<usize>,
        run: &Run,
    ) -> Result<(), Failure> {
        let reader = open(run)?;
        let supervisor = Supervisor {
            open: Box::new(open),
            caches,
            backlog: self.backlog.clone(),
            run: self.own_run(run),
        };
        let thread = self.spawn(move || supervisor.read_until_stopped(reader));
        self.threads.push(thread);
        Ok(())
    }

    /// A reader stops when the feed is dropped, and no sooner.
    pub(super) fn own_run(&self, run: &Run) -> Run {
        let mut run = run.clone();
        run.cancel = self.stop.clone();
        run
    }

    /// The feed ends with `work`, so that a dead reader cannot pass for a quiet database.
    pub(super) fn spawn(
        &self,
        work: impl FnOnce() -> Result<(), Failure> + Send + 'static,
    ) -> JoinHandle<()> {
        let backlog = self.backlog.clone();
        std::thread::spawn(move || {
            let panicked = |_| {
                let failure = Failure::failed("reading changes stopped unexpectedly");
                Err(failure.fix("start sync again"))
            };
            backlog.end(catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked));
        })
    }
}

type Open<R> = dyn Fn(&Run) -> Result<R, Failure> + Send;

struct Supervisor<R> {
    open: Box<Open<R>>,
    caches: Vec<usize>,
    backlog: Arc<Backlog>,
    run: Run,
}

impl<R: Reader> Supervisor<R> {
    fn stop(&self) -> &Cancel {
        &self.run.cancel
    }

    fn read_until_stopped(&self, mut reader: R) -> Result<(), Failure> {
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

    fn reopen(&self) -> Result<R, Failure> {
        let mut pause = FIRST_PAUSE;
        loop {
            self.stop().sleep(pause)?;
            match (self.open)(&self.run) {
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
