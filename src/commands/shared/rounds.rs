//! A service's log: a line, or a record, for each round.

use serde_json::json;

use super::outcomes::sentence;
use super::records;
use crate::cache::Outcome;
use crate::ops::service::Round;
use crate::output::{Console, Output};
use crate::text::{list, printable};
use crate::time::{self, Zone, duration};

/// A service goes on when nobody reads this any more.
pub fn log_round(round: &Round, usual: &[Outcome], output: &mut Output, console: &Console) {
    console.conclude();
    let tally = &round.tally;
    let fault = round
        .failure
        .as_ref()
        .map(|failure| failure.message.as_str());
    let error = match (fault, tally.first_error()) {
        (Some(fault), Some(first)) => Some(format!("{fault} ({first})")),
        (fault, first) => fault.or(first).map(str::to_owned),
    };
    let elapsed = duration::millis(round.elapsed);
    let next_in = duration::millis(round.next_in);
    let troubled = tally
        .troubled
        .iter()
        .map(|key| String::from_utf8_lossy(key));
    output.record(&json!({
        "round": round.number,
        "at": time::rfc3339(time::now()),
        "summary": records::summary(tally, usual),
        "elapsed_ms": elapsed,
        "next_in_ms": next_in,
        "error": error,
        "failing": troubled.collect::<Vec<_>>(),
    }));

    let clock = Zone::default().show_wall(time::now());
    let mut line = format!(
        "{clock}  {} in {}",
        sentence(tally, usual),
        duration::show(elapsed)
    );
    if let Some(error) = &error {
        line += &format!("; {}", printable(error));
    }
    if tally.troubled.len() > usize::from(tally.first_error().is_some()) {
        line += &format!("; failed or locked: {}", list(&tally.troubled));
    }
    if round.is_backing_off {
        line += &format!("; backing off for {}", duration::show(next_in));
    }
    output.line(line);
    output.flush();
}
