//! Checks from the source's side that every row has its envelope, which a scan cannot see.

use super::Cache;
use super::flow::{Pace, Wanted, read_ahead};
use super::outcome::{Outcome, Report, Sink};
use super::replace::describe;
use crate::error::Failure;
use crate::json;
use crate::run::Run;
use crate::source::Checked;
use crate::store::{BATCH_BYTES, Found, Store};
use crate::time::{self, duration};
use crate::value::envelope::Value;

pub struct Verify<'a> {
    pub cache: &'a Cache,
    pub fresh_until: Option<i64>,
    pub compare_data: bool,
    pub run: &'a Run,
}

impl Verify<'_> {
    /// Failures go to `sink`, and `passed` counts the rest.
    pub fn run(
        &self,
        store: &mut Store,
        rows: &Checked,
        passed: &mut u64,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        self.run.stage("verifying", Some(rows.rows));
        let mut cursor = rows.cursor();
        let next = |_: &mut Store, most| {
            let (mut keys, mut payloads, mut bytes) = (Vec::with_capacity(most), Vec::new(), 0);
            while keys.len() < most && bytes < BATCH_BYTES {
                let Some(row) = (if self.compare_data {
                    cursor.next()?
                } else {
                    cursor.next_key()?
                }) else {
                    break;
                };
                keys.push(row.key.to_vec());
                payloads.extend(self.compare_data.then(|| row.payload.to_vec()));
                bytes += row.payload.len();
            }
            Ok(Wanted {
                keys,
                locks: Vec::new(),
                with: payloads,
            })
        };
        read_ahead(
            store,
            Pace::new(self.cache.policy.rate),
            self.fresh_until.is_some(),
            next,
            |_, found, payloads| {
                self.run.advance(found.len() as u64);
                for (index, found) in found.iter().enumerate() {
                    match self.failure(found, payloads.get(index)) {
                        Some(report) => sink(report),
                        None => *passed += 1,
                    }
                }
                Ok(())
            },
        )
    }

    fn failure(&self, found: &Found, payload: Option<&Vec<u8>>) -> Option<Report> {
        let report = |outcome| Report::new(&found.key, Some(self.cache), outcome);
        let value = self.cache.read(&found.stored);
        let outcome = match &value {
            None => return Some(report(Outcome::Missing)),
            Some(Value::Null) => Outcome::Null,
            Some(Value::Plain) => Outcome::Plain,
            Some(Value::Malformed(_)) => Outcome::Malformed,
            Some(Value::Foreign(_)) => Outcome::Foreign,
            Some(Value::Envelope(_)) => Outcome::Ok,
        };
        let Some(Value::Envelope(envelope)) = &value else {
            return Some(report(outcome).because(format!("it {}", describe(value.as_ref()))));
        };
        if envelope.extra_members().len() > 0 {
            self.run.warn("some values have members beyond data and expiry, and may not be envelopes; see cachectl inspect");
        }
        let report =
            |outcome| report(outcome).expiring(envelope.expires_at(&self.cache.format.zone));
        if !envelope.has_data() {
            return Some(report(Outcome::NoData).because("the envelope holds no data"));
        }
        if let Some((wanted, stored)) =
            payload.and_then(|wanted| Some((wanted, envelope.payload()?)))
        {
            let differences = json::differences(&stored, wanted, &self.cache.format.ignored_fields);
            if !differences.is_empty() {
                return Some(Report {
                    differences,
                    ..report(Outcome::Different)
                });
            }
        }
        let until = self.fresh_until?;
        if self.cache.expiry_of(envelope, self.run) <= until {
            return Some(report(Outcome::Stale).because("not fresh for as long as asked"));
        }
        let ttl = found
            .ttl
            .filter(|ttl| time::now().saturating_add(*ttl) <= until)?;
        Some(
            report(Outcome::HasTtl).because(format!("Redis deletes it in {}", duration::show(ttl))),
        )
    }
}
