//! Reads when the keys of a real cache expire, for the model to start from.

use crate::error::Failure;
use crate::key::LockName;
use crate::run::Run;
use crate::simulate::setup::MOST_KEYS;
use crate::store::{Scan, Store};
use crate::text::{number, printable};
use crate::time::{self, YEAR, Zone};
use crate::value::envelope::{self, Layout, Value};

/// Milliseconds from now, in order, for each envelope and each other value with a Redis TTL.
pub fn expiries(
    store: &mut Store,
    pattern: &str,
    layout: Option<&Layout>,
    zone: &Zone,
    run: &Run,
) -> Result<Vec<i64>, Failure> {
    run.stage("reading", None);
    let mut scan = Scan::new(vec![pattern.into()]);
    let mut moments = Vec::new();
    while let Some(keys) = scan.next(store)? {
        run.cancel.check()?;
        run.advance(keys.len() as u64);
        for keys in keys.chunks(250) {
            for found in store.read(keys.to_vec())? {
                match found.stored.bytes().map(|raw| envelope::read(raw, layout)) {
                    Some(Value::Envelope(envelope)) => {
                        crate::cache::note_assumed_zone(&envelope, zone, run);
                        moments.push(envelope.expires_at(zone));
                    }
                    Some(Value::Plain) if !LockName::is_common(&found.key) => {
                        moments.extend(found.ttl.map(|ttl| time::now().saturating_add(ttl)));
                    }
                    _ => {}
                }
            }
        }
        if moments.len() > MOST_KEYS as usize {
            return Err(Failure::usage(format!(
                "--from-cache matches over {} keys",
                number(MOST_KEYS.into())
            ))
            .fix("narrow the pattern"));
        }
    }
    if moments.is_empty() {
        return Err(Failure::usage(format!(
            "no key that matches {} has an expiry",
            printable(pattern)
        ))
        .fix("check it with cachectl inspect"));
    }
    let now = time::now();
    for at in &mut moments {
        *at = at.saturating_sub(now).clamp(-50 * YEAR, 50 * YEAR);
    }
    moments.sort_unstable();
    Ok(moments)
}
