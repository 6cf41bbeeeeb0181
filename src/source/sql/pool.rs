//! The idle connections of all the SQL sources of a run.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::IgnoredAny;

use super::runtime::Tick;
use super::session::Session;
use super::statement::Statement;
use super::target::Target;
use super::url::SqlUrl;
use crate::error::Failure;

/// A connection that has been idle for longer must answer a ping before it is trusted with a query,
/// whose silence could also be a locked table.
const TRUSTED_FOR: Duration = Duration::from_millis(100);
const LONGEST_PING: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Databases {
    /// Each with when it was last used.
    idle: Mutex<Vec<(Session, Instant)>>,
    /// When a database was last found to have gone silent.
    silences: Mutex<Vec<(SqlUrl, Instant)>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Databases {
    /// If none is to `target`, another is closed to make room, so that there are never more
    /// connections than there are loads at once.
    pub(super) fn take(&self, target: &Target, tick: &mut Tick) -> Option<Session> {
        let mut idle = lock(&self.idle);
        let own = idle
            .iter()
            .rposition(|(session, _)| session.target == *target);
        let index = own.or(idle.len().checked_sub(1))?;
        let (mut session, last_used) = idle.remove(index);
        // Closing and pinging take a round trip, for which no other load should wait.
        drop(idle);
        own?;
        if last_used.elapsed() > TRUSTED_FOR && !answers(&mut session, tick) {
            self.close_idle(&target.url);
            return None;
        }
        Some(session)
    }

    /// What broke or silenced one connection has probably done so to the others.
    pub(super) fn give_back(&self, session: Session) {
        if session.is_reusable() {
            lock(&self.idle).push((session, Instant::now()));
        } else {
            self.close_idle(&session.target.url);
        }
    }

    /// Whether there were any. They are closed side by side, since a silent one takes its time.
    pub(super) fn close_idle(&self, url: &SqlUrl) -> bool {
        let is_to_it = |(session, _): &mut (Session, Instant)| session.target.url == *url;
        let closing: Vec<_> = lock(&self.idle).extract_if(.., is_to_it).collect();
        let were_any = !closing.is_empty();
        thread::scope(|scope| {
            for session in closing {
                scope.spawn(|| drop(session));
            }
        });
        were_any
    }

    /// Closes the idle connections, and ends the queries that are waiting for an answer.
    pub(in crate::source) fn give_up(&self, url: &SqlUrl) {
        let mut silences = lock(&self.silences);
        silences.retain(|(other, _)| other != url);
        silences.push((url.clone(), Instant::now()));
        drop(silences);
        self.close_idle(url);
    }

    /// Adds to `tick` a failure once the database has been given up.
    pub(super) fn unless_given_up<'t>(
        &'t self,
        url: &'t SqlUrl,
        tick: &'t mut Tick,
    ) -> impl FnMut() -> Result<(), Failure> + 't {
        let began = Instant::now();
        move || {
            if lock(&self.silences)
                .iter()
                .any(|(other, at)| other == url && *at > began)
            {
                return Err(Failure::failed(format!("{url} has stopped answering")));
            }
            tick()
        }
    }
}

fn answers(session: &mut Session, tick: &mut Tick) -> bool {
    let asked = Instant::now();
    let answer = session.ask::<IgnoredAny>(&Statement::new("SELECT 1"), &mut || {
        if asked.elapsed() > LONGEST_PING {
            return Err(Failure::failed("no answer"));
        }
        tick()
    });
    answer.is_ok()
}
