//! What a reader finds in a key.

use super::outcome::{Outcome, Report};
use super::{Cache, replace};
use crate::error::Failure;
use crate::run::Run;
use crate::store::Store;
use crate::time;
use crate::value::envelope::Value;

/// The payload comes with the outcomes `fresh` and `stale`.
pub fn look(
    store: &mut Store,
    cache: &Cache,
    key: &[u8],
    run: &Run,
) -> Result<(Report, Option<Vec<u8>>), Failure> {
    let found = store.read_one(key)?;
    let report = |outcome| Report::new(key, Some(cache), outcome);
    Ok(match cache.read(&found.stored) {
        None => (report(Outcome::Missing), None),
        Some(Value::Null) => (
            report(Outcome::Gone).because("a null marker says that there is no such item"),
            None,
        ),
        Some(Value::Envelope(envelope)) => {
            if envelope.extra_members().len() > 0 {
                run.warn("the value has members beyond data and expiry, so it may not be an envelope; see cachectl inspect");
            }
            let (at, payload) = (
                cache.expiry_of(&envelope, run),
                envelope.payload().map(|payload| payload.into_owned()),
            );
            let report = match payload {
                None => report(Outcome::Gone).because("its envelope holds no data"),
                // Being stale is no failure to a reader.
                Some(_) => Report {
                    outcome: if at > time::now() {
                        Outcome::Fresh
                    } else {
                        Outcome::Stale
                    },
                    ..report(Outcome::Fresh)
                },
            };
            (report.expiring(at), payload)
        }
        other => (
            report(Outcome::Refused).because(format!("it {}", replace::describe(other.as_ref()))),
            None,
        ),
    })
}
