//! Chooses each cache's zone, where its format needs one.

use super::{Database, Draft};
use crate::error::Failure;
use crate::run::Run;
use crate::source::catalog;
use crate::text::printable;
use crate::time::{self, HOUR, Zone};

pub struct ZoneChoice {
    pub zone: Zone,
    pub basis: ZoneBasis,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ZoneBasis {
    /// `--zone`.
    Given,
    /// The values show its offset, which other zones share.
    Values,
    /// Nothing in this cache shows it.
    OtherCache,
    Database,
    Machine,
    Utc,
}

pub fn settle(
    drafts: &mut [Draft],
    database: Option<&Database>,
    given: &Zone,
    run: &Run,
) -> Result<(), Failure> {
    for draft in drafts.iter_mut() {
        draft.zone = shown(draft, given);
    }
    let lacks_zone = |draft: &Draft| draft.zone.is_none() && draft.layout.needs_zone();
    if !drafts.iter().any(lacks_zone) {
        return Ok(());
    }
    let others = drafts.iter().filter_map(|draft| draft.zone.as_ref());
    let mut guesses: Vec<(Zone, ZoneBasis)> = others
        .map(|choice| (choice.zone.clone(), ZoneBasis::OtherCache))
        .collect();
    let machine = Zone::of_machine();
    if let Some(database) = database
        && let Some(offset) = catalog::utc_offset(&database.source, run)?
    {
        // A name knows of daylight saving, and an offset does not.
        let named = machine
            .clone()
            .filter(|zone| zone.offset(time::now()) == offset);
        guesses.extend(
            named
                .or(Zone::fixed(offset))
                .map(|zone| (zone, ZoneBasis::Database)),
        );
    }
    guesses.extend(machine.map(|zone| (zone, ZoneBasis::Machine)));
    guesses.push((Zone::utc(), ZoneBasis::Utc));
    for draft in drafts.iter_mut().filter(|draft| lacks_zone(draft)) {
        let choice = likeliest(draft, &guesses);
        if draft.is_active() {
            let zone = choice.zone.name().unwrap_or_default().to_owned();
            run.warn(format!(
                "{}: the expiry is a clock time, and nothing shows its zone; correct the guess \
                 of {zone} if the application runs in another",
                printable(&draft.name)
            ));
        }
        draft.zone = Some(choice);
    }
    Ok(())
}

fn shown(draft: &Draft, given: &Zone) -> Option<ZoneChoice> {
    if given.name().is_some() {
        return Some(ZoneChoice {
            zone: given.clone(),
            basis: ZoneBasis::Given,
        });
    }
    let by_pairs = draft
        .table
        .as_ref()
        .and_then(|found| found.learned.zone.clone());
    let by_expiry = || Zone::parse(&draft.layout.zone_setting(given)?).ok();
    Some(ZoneChoice {
        zone: by_pairs.or_else(by_expiry)?,
        basis: ZoneBasis::Values,
    })
}

/// The first in which the newest value goes stale about now, as it does in a cache that is in use.
/// Failing that, the first.
fn likeliest(draft: &Draft, guesses: &[(Zone, ZoneBasis)]) -> ZoneChoice {
    let is_in_use = |(zone, _): &&(Zone, ZoneBasis)| {
        let life = draft.sampled.longest_life(zone);
        life.is_some_and(|life| (-HOUR / 2..=2 * HOUR).contains(&life))
    };
    let (zone, basis) = guesses
        .iter()
        .find(is_in_use)
        .unwrap_or(&guesses[0])
        .clone();
    ZoneChoice { zone, basis }
}
