//! What every subcommand is given.

use super::{Outcomes, records};
use crate::cache::{Cache, Caches, Outcome, Selection, Sink};
use crate::config::Settings;
use crate::error::{Exit, Failure};
use crate::ops::{self, Work};
use crate::output::{Console, Output};
use crate::run::Run;
use crate::store::{Server, Store};
use crate::write::Intent;

pub struct Context<'a> {
    pub settings: Settings,
    pub output: &'a mut Output,
    pub console: &'a Console,
    pub run: &'a Run,
}

impl<'a> Context<'a> {
    /// From here on there may be something to clean up, so a signal asks the work to stop.
    pub fn catch_signals(&self) {
        self.run.cancel.catch_signals();
    }

    pub fn store(&self) -> Result<Store, Failure> {
        self.catch_signals();
        Store::connect(self.settings.server()?, &self.run.cancel)
    }

    /// The server, for a store that is to read the keys of these caches.
    pub fn server_for(&self, caches: &Caches) -> Result<Server, Failure> {
        Ok(Server {
            collections: caches.collections(),
            ..self.settings.server()?
        })
    }

    pub fn store_for(&self, caches: &Caches) -> Result<Store, Failure> {
        self.catch_signals();
        Store::connect(self.server_for(caches)?, &self.run.cancel)
    }

    /// Also completes the formats that are taken from live keys.
    pub fn connect(&self, caches: &mut Caches) -> Result<Store, Failure> {
        let mut store = self.store_for(caches)?;
        ops::complete_formats(&mut store, caches, self.run)?;
        Ok(store)
    }

    /// The same for a command that connects later, if at all.
    pub fn complete_formats(&mut self, caches: &mut Caches) -> Result<(), Failure> {
        self.catch_signals();
        if caches.needs_server() {
            self.connect(caches)?;
            self.report_learned(caches);
        }
        Ok(())
    }

    pub fn report_learned(&mut self, caches: &Caches) {
        let all = caches.configured.iter().chain(&caches.other);
        let learned: Vec<_> = all.filter_map(records::learned).collect();
        if !learned.is_empty() {
            self.output.last_member("learned", learned.into());
        }
    }

    /// Names the server before anything is written to it.
    pub fn announce(&self, store: &Store) -> Result<(), Failure> {
        self.run.status(format!("target: {}", store.name()));
        store.can_replicate()
    }

    /// Gets leave to change the selected keys.
    pub fn work<'c>(
        &self,
        store: Store,
        caches: &'c Caches,
        selection: &Selection,
        intent: &Intent,
    ) -> Result<Work<'c>, Failure>
    where
        'a: 'c,
    {
        let rate = Cache::slowest(selection.caches(caches)?);
        let mode = intent.open(&store, self.run)?;
        Ok(Work::new(store, caches, mode, rate, self.run))
    }

    /// Runs an operation that gives each key an outcome, and reports them. The summary always lists
    /// the `usual` ones.
    pub fn report(
        &mut self,
        usual: &[Outcome],
        intent: &Intent,
        operation: impl FnOnce(&mut Sink) -> Result<(), Failure>,
    ) -> Result<Exit, Failure> {
        let mut outcomes = Outcomes::listed(usual, self.output);
        let ended = operation(&mut |report| outcomes.add(report, self.output));
        let exit = outcomes.finish_writing(ended, intent, self.output, self.console);
        exit.inspect_err(|failure| intent.withdraw(failure))
    }
}
