//! `refresh --every`: a round, a log line, a pause, until stopped.

use std::time::{Duration, Instant};

use serde_json::json;

use super::{OUTCOMES, Plan};
use crate::cache::outcome::Outcome;
use crate::commands::shared::{Context, Outcomes};
use crate::error::{Exit, Failure};
use crate::store::Store;
use crate::text::printable;
use crate::time::{self, Zone, duration};

/// A round stops after this many failed loads with none that succeeded.
pub const MOST_FAILURES: u64 = 100;
const LONGEST_BACK_OFF: Duration = Duration::from_secs(300);

pub fn keep_warm(plan: &Plan, every: Duration, context: &mut Context) -> Result<Exit, Failure> {
    let server = context.settings.server()?;
    let (mut pause, mut target) = (every, String::new());
    context.output.list("rounds");
    for round in 1u64.. {
        let (started, mut outcomes) = (Instant::now(), Outcomes::new(&OUTCOMES));
        let mut next_expiry = i64::MAX;
        // A new connection each round follows whatever happened to the servers in between.
        let ended = Store::connect(server.clone(), &context.run.cancel).and_then(|mut store| {
            if std::mem::replace(&mut target, store.name()) != store.name() {
                context.announce(&store)?;
            }
            plan.rehearse()?;
            plan.round(&mut store, &mut |report| {
                next_expiry = next_expiry.min(report.expires_at.unwrap_or(i64::MAX));
                outcomes.tally(report);
            })
        });
        context.console.end_stage();
        let fault = match ended {
            Err(failure) if failure.exit == Exit::Usage && round == 1 => return Err(failure),
            Err(failure) if !matches!(failure.exit, Exit::Signal(_)) => Some(failure.message),
            _ => None,
        };

        let origin_is_down =
            outcomes.count(Outcome::Failed) > 0 && outcomes.count(Outcome::Refreshed) == 0;
        pause = if fault.is_some() || origin_is_down {
            // One key that always fails must not make the others go stale.
            let until_needed = Duration::from_millis(
                next_expiry
                    .saturating_sub(time::now())
                    .max(0)
                    .unsigned_abs()
                    / 2,
            );
            (pause * 2)
                .min(LONGEST_BACK_OFF)
                .min(every * 16)
                .min(until_needed)
                .max(every)
        } else {
            every
        };
        let wait = if pause > every {
            pause
        } else {
            pause.saturating_sub(started.elapsed())
        };

        let error = [fault, outcomes.first_failure()]
            .into_iter()
            .flatten()
            .reduce(|a, b| format!("{a} ({b})"));
        let (elapsed, next) = (duration::millis(started.elapsed()), duration::millis(wait));
        context.output.record(&json!({
            "round": round,
            "at": time::rfc3339(time::now()),
            "summary": outcomes.summary(),
            "elapsed_ms": elapsed,
            "next_in_ms": next,
            "error": error,
        }));
        let backing_off = if pause > every {
            format!("; backing off for {}", duration::show(next))
        } else {
            String::new()
        };
        let error = error.map_or(String::new(), |error| format!("; {}", printable(error)));
        let clock = Zone::default().show_wall(time::now());
        context.output.line(format!(
            "{clock}  {} in {}{error}{backing_off}",
            outcomes.sentence(),
            duration::show(elapsed)
        ));
        context.output.flush();
        if context.output.is_closed() || context.run.cancel.sleep(wait).is_err() {
            break;
        }
    }
    Ok(Exit::Done)
}
