//! What operations have to say while they work.
//!
//! A message is worded where it arises: as a `Failure`, or through `Run::warn`, `note` or `status`.
//! It gets a type here only if code also has to tell it from others, as the JSON output does.

pub mod pass;
pub mod reason;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// What the run is doing. `--quiet` hides it.
    Status,
    /// Worth knowing. `--quiet` hides it.
    Note,
    /// Probably a mistake.
    Warning,
}

pub trait Event {
    fn level(&self) -> Level;
    /// The cause, and the flag to try.
    fn text(&self) -> String;
    /// Whether it tells of something that can happen again in a service, and is then news again.
    fn recurs(&self) -> bool {
        false
    }
}

/// Shows progress and events. Each distinct event is shown once, unless it recurs.
pub trait Listener: Send + Sync {
    fn stage(&self, name: &str, total: Option<u64>);
    fn advance(&self, steps: u64);
    fn event(&self, event: &dyn Event);
}

impl Event for (Level, String) {
    fn level(&self) -> Level {
        self.0
    }

    fn text(&self) -> String {
        self.1.clone()
    }
}

/// A message about something that can happen again in a service.
pub struct Recurring(pub Level, pub String);

impl Event for Recurring {
    fn level(&self) -> Level {
        self.0
    }

    fn text(&self) -> String {
        self.1.clone()
    }

    fn recurs(&self) -> bool {
        true
    }
}
