//! Runs a driver's futures from ordinary blocking code, with every wait bounded.

use std::pin::pin;
use std::time::Duration;

use tokio::time::timeout;

use super::error::Error;
use crate::cancel::POLL;
use crate::error::Failure;

/// The longest wait for a server to end a connection's work.
pub const CLOSING_TIME: Duration = Duration::from_secs(1);

/// Is called about every [`POLL`] during a wait. An error ends the wait.
pub type Tick<'a> = dyn FnMut() -> Result<(), Failure> + 'a;

/// Each connection has its own, on the thread that uses it.
pub struct Runtime(Option<tokio::runtime::Runtime>);

impl Runtime {
    pub fn new() -> Result<Runtime, Error> {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        Ok(Runtime(Some(builder.enable_all().build()?)))
    }

    pub fn run<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
        tick: &mut Tick,
    ) -> Result<T, Error> {
        let mut work = pin!(work);
        loop {
            match self.run_for(POLL, &mut work) {
                Some(done) => return done,
                None => tick()?,
            }
        }
    }

    /// `None` if it has not finished by then.
    pub fn run_for<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        let runtime = self.0.as_ref().expect("taken only when dropped");
        runtime.block_on(async { timeout(limit, work).await.ok() })
    }
}

impl Drop for Runtime {
    /// An ordinary drop would wait for a name lookup that is stuck.
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
