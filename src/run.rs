//! What every operation is given: somewhere to send its events, and the signal to stop.

use std::sync::Arc;

use crate::cancel::Cancel;
use crate::event::{Event, Level, Listener, Recurring};

#[derive(Clone)]
pub struct Run {
    pub cancel: Cancel,
    listener: Arc<dyn Listener>,
}

struct Nobody;

impl Listener for Nobody {
    fn stage(&self, _: &str, _: Option<u64>) {}
    fn advance(&self, _: u64) {}
    fn event(&self, _: &dyn Event) {}
}

impl Run {
    pub fn new(listener: Arc<dyn Listener>, cancel: Cancel) -> Run {
        Run { cancel, listener }
    }

    /// A run that nobody listens to or cancels.
    #[cfg(test)]
    pub fn silent() -> Run {
        Run::new(Arc::new(Nobody), Cancel::default())
    }

    /// The same run, for trials whose events would mislead.
    pub fn muted(&self) -> Run {
        Run::new(Arc::new(Nobody), self.cancel.clone())
    }

    /// Starts counting a new stage, with its size where that is known.
    pub fn stage(&self, name: &str, total: Option<u64>) {
        self.listener.stage(name, total);
    }

    pub fn advance(&self, steps: u64) {
        self.listener.advance(steps);
    }

    /// Probably a mistake: the cause, and what to try.
    pub fn warn(&self, text: impl Into<String>) {
        self.emit((Level::Warning, text.into()));
    }

    /// A warning that a service shows again when its cause comes back.
    pub fn warn_each_time(&self, text: impl Into<String>) {
        self.emit(Recurring(Level::Warning, text.into()));
    }

    pub fn note_each_time(&self, text: impl Into<String>) {
        self.emit(Recurring(Level::Note, text.into()));
    }

    pub fn no_effect(&self, flag: &str, because: &str) {
        self.warn(format!("{flag} has no effect: {because}"));
    }

    /// Worth knowing. `--quiet` hides it.
    pub fn note(&self, text: impl Into<String>) {
        self.emit((Level::Note, text.into()));
    }

    /// What the run is doing. `--quiet` hides it.
    pub fn status(&self, text: impl Into<String>) {
        self.emit((Level::Status, text.into()));
    }

    pub fn emit(&self, event: impl Event) {
        self.listener.event(&event);
    }
}
