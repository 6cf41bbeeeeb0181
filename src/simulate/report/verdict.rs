//! The two sentences that lead a report: what to use, and what that costs.

use super::choice::{self, recommended};
use super::words::{amount, length, mentioned, millis, percent, series, share};
use crate::simulate::metrics::Measured;
use crate::simulate::search::MostTraffic;
use crate::simulate::strategy::Strategy;
use crate::simulate::study::VariantResult;
use crate::text::{count, number};

/// The runs that a sentence names; the table has the rest.
const MOST_NAMED: usize = 6;

fn origin_load(metrics: &Measured) -> String {
    let loads = count(metrics.origin_loads, "load");
    match (metrics.origin_loads, metrics.origin_peak) {
        (0, _) => "no load".to_owned(),
        (1, _) => loads,
        (_, 1) => format!("{loads}, one at a time"),
        (_, peak) => format!("{loads}, up to {} at once", number(peak)),
    }
}

/// `mutex (one reader loads, the others wait)`.
fn introduced(name: &str) -> String {
    match Strategy::parse(name) {
        Ok(strategy) => format!("{name} ({})", strategy.gloss()),
        Err(_) => name.to_owned(),
    }
}

/// The strategy to set a result against: no protection, or else the hardest on the origin.
fn baseline(outcome: &VariantResult) -> Option<&Measured> {
    let results = outcome.results.iter();
    results.max_by_key(|metrics| (metrics.name == Strategy::None.name(), metrics.origin_peak))
}

/// What it achieved, and by how much it spared the origin.
fn merits(metrics: &Measured, outcome: &VariantResult) -> String {
    let served = match (metrics.unserved(), metrics.waited) {
        (0, 0) => "no request failed or waited".to_owned(),
        (0, _) => "no request failed".to_owned(),
        (unserved, _) => {
            let answered = share(metrics.requests - unserved, metrics.requests);
            format!("{} of requests were answered", percent(answered))
        }
    };
    let mut text = format!("{served}, and the origin got {}", origin_load(metrics));
    if let Some(worst) = baseline(outcome)
        && worst.origin_peak > 2 * metrics.origin_peak.max(1)
    {
        text += &format!(
            ", against {} at once under {}",
            number(worst.origin_peak),
            mentioned(worst.name)
        );
    }
    text
}

/// Each way in which readers were worse off.
fn costs(metrics: &Measured) -> Vec<String> {
    let part = |amount: u64| percent(share(amount, metrics.requests));
    let mut costs = Vec::new();
    if metrics.failed > 0 {
        costs.push(format!("failed requests ({})", part(metrics.failed)));
    }
    if metrics.wrongly_empty > 0 {
        costs.push(format!(
            "wrongly empty answers ({})",
            part(metrics.wrongly_empty)
        ));
    }
    if metrics.waited > 0 {
        let longest = millis(metrics.max_ms);
        costs.push(format!("waits ({}, up to {longest})", part(metrics.waited)));
    }
    if metrics.stale > 0 {
        let stalest = millis(metrics.max_stale_ms);
        costs.push(format!(
            "stale answers ({}, by up to {stalest})",
            part(metrics.stale)
        ));
    }
    if metrics.outdated > 0 {
        costs.push(format!("outdated answers ({})", part(metrics.outdated)));
    }
    costs
}

/// What a strategy costs that no figure of a run shows.
fn standing_cost(metrics: &Measured) -> Option<&'static str> {
    match Strategy::parse(metrics.name).ok()? {
        Strategy::Logical => Some("a preheat of every key"),
        Strategy::Hybrid => Some("a preheat of the hot keys"),
        Strategy::Scheduled => {
            Some("a timer that reloads every key, read or not, and must never be late")
        }
        Strategy::Follow => Some("a sync process to keep running"),
        _ => None,
    }
}

/// The best choice for data that must never be stale, if `chosen` is not that.
fn never_stale<'a>(chosen: &Measured, outcome: &'a VariantResult) -> Option<&'a Measured> {
    if chosen.stale == 0 {
        return None;
    }
    let mut others = choice::eligible(outcome);
    others.retain(|other| other.stale == 0 && choice::serves_as_many(other, chosen));
    // One that floods the origin is no alternative.
    let pool = u64::from(outcome.variant.setup.origin_pool);
    others.retain(|other| other.origin_peak <= pool.max(2 * chosen.origin_peak));
    choice::best(others, &outcome.variant.setup)
}

fn price(metrics: &Measured) -> String {
    let mut costs = costs(metrics);
    costs.extend(standing_cost(metrics).map(str::to_owned));
    if costs.is_empty() {
        return "nothing that a reader would notice".to_owned();
    }
    series(&costs)
}

fn no_choice(outcome: &VariantResult) -> [String; 2] {
    let results = &outcome.results;
    if results.iter().any(|metrics| metrics.valid == Some(false)) {
        return [
            "This live run is invalid, so it recommends nothing.".to_owned(),
            "Lower --rate, or run it on a quieter machine.".to_owned(),
        ];
    }
    if results.iter().all(|metrics| metrics.requests == 0) {
        return [
            "No request arrived, so there is nothing to compare.".to_owned(),
            "Raise --rate or lengthen --duration.".to_owned(),
        ];
    }
    if let Some(sentences) = overload(outcome) {
        return sentences;
    }
    if choice::eligible(outcome).is_empty() {
        return none_passes(outcome);
    }
    let or_warm_up = if outcome.variant.setup.warm_up.is_zero() {
        ", or add --warm-up"
    } else {
        ""
    };
    let ttl = length(outcome.variant.setup.ttl);
    [
        "Nothing expired, so the strategies do not differ.".to_owned(),
        format!("Run for longer than the lifetime of {ttl}{or_warm_up}."),
    ]
}

fn names(strategies: &[&Measured]) -> String {
    let names: Vec<String> = strategies
        .iter()
        .map(|each| mentioned(each.name).to_owned())
        .collect();
    series(&names)
}

/// The origin cannot keep up, whichever strategy is chosen.
fn overload(outcome: &VariantResult) -> Option<[String; 2]> {
    let overloaded = choice::overloaded(outcome);
    let under = match overloaded.len() {
        0 => return None,
        all @ 2.. if all == outcome.results.len() => "every strategy".to_owned(),
        all if all == outcome.results.len() => names(&overloaded),
        _ => format!(
            "{}, and no other strategy both keeps up and passes",
            names(&overloaded)
        ),
    };
    let setup = &outcome.variant.setup;
    let most = f64::from(setup.origin_capacity()) / setup.origin_latency.as_secs_f64().max(1e-6);
    Some([
        format!("The origin is overloaded under {under}, so nothing is recommended."),
        format!(
            "It can do at most {} loads a second; lengthen --ttl, make loads faster, or give it more capacity.",
            amount(most)
        ),
    ])
}

/// No strategy passed all that was asked.
fn none_passes(outcome: &VariantResult) -> [String; 2] {
    let broken: Vec<String> = outcome.broken().map(|each| each.text()).collect();
    if !broken.is_empty() {
        return [
            format!("Nothing is recommended, since {} failed.", series(&broken)),
            "No other strategy was held to that; leave out the strategy's name to require it of all.".to_owned(),
        ];
    }
    let misses = |metrics: &Measured| {
        let failed = outcome.checks_of(metrics.name).filter(|each| !each.passed);
        failed.collect::<Vec<_>>()
    };
    let distance = |metrics: &Measured| -> f64 {
        let gaps = misses(metrics).into_iter();
        gaps.map(|each| (each.actual - each.limit).abs() / each.limit.abs().max(1.0))
            .sum()
    };
    let all = outcome.results.iter();
    let nearest = all.min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let missed: Vec<String> = nearest
        .into_iter()
        .flat_map(misses)
        .map(|each| each.text())
        .collect();
    [
        "No strategy meets every requirement, so nothing is recommended.".to_owned(),
        format!("The nearest misses {}.", series(&missed)),
    ]
}

pub fn of_one_run(outcome: &VariantResult) -> [String; 2] {
    let Some(chosen) = recommended(outcome) else {
        return no_choice(outcome);
    };
    let name = introduced(chosen.name);
    let merits = merits(chosen, outcome);
    let advice = if outcome.results.len() == 1 {
        format!("Under {name}, {merits}.")
    } else if outcome.results.iter().all(choice::fails_many) {
        format!("No strategy copes with this load, and {name} does best: {merits}.")
    } else if chosen.name == Strategy::None.name() {
        format!("A plain TTL (none) does best here: {merits}.")
    } else {
        format!("Use {name}: {merits}.")
    };
    let mut cost = format!("It costs {}", price(chosen));
    if let Some(other) = never_stale(chosen, outcome) {
        cost += &format!(
            "; if no answer may be stale, {} costs {}",
            mentioned(other.name),
            price(other)
        );
    }
    [advice, cost + "."]
}

fn labels(outcomes: &[&VariantResult]) -> String {
    let named = outcomes.iter().take(MOST_NAMED);
    let mut labels: Vec<String> = named.map(|outcome| outcome.variant.label()).collect();
    if outcomes.len() > MOST_NAMED {
        labels.push(format!("{} more", outcomes.len() - MOST_NAMED));
    }
    series(&labels)
}

/// The strategy that is recommended in the most runs.
fn favourite(outcomes: &[VariantResult]) -> Option<(&'static str, usize)> {
    let chosen: Vec<&str> = outcomes
        .iter()
        .filter_map(recommended)
        .map(|metrics| metrics.name)
        .collect();
    let wins = |name: &&'static str| (*name, chosen.iter().filter(|other| *other == name).count());
    // Of equals, `max_by_key` takes the last.
    chosen.iter().rev().map(wins).max_by_key(|(_, wins)| *wins)
}

/// With assertions it names the runs that pass. Without, it gives the range that they span.
pub fn of_varied_runs(outcomes: &[VariantResult], featured: &VariantResult) -> [String; 2] {
    let runs = outcomes.len();
    let passing: Vec<&VariantResult> = outcomes
        .iter()
        .filter(|outcome| outcome.passed() == Some(true))
        .collect();
    if !passing.is_empty() {
        let verb = if passing.len() == 1 { "passes" } else { "pass" };
        let first = format!(
            "Of {runs} runs, {} {verb}: {}.",
            passing.len(),
            labels(&passing)
        );
        let label = featured.variant.label();
        let second = match recommended(featured) {
            Some(chosen) => format!(
                "With {label}, use {}: the origin gets {}, and it costs {}.",
                introduced(chosen.name),
                origin_load(chosen),
                price(chosen)
            ),
            None => format!("With {label}: {}", no_choice(featured)[0]),
        };
        return [first, second];
    }

    let Some((name, wins)) = favourite(outcomes) else {
        if featured.passed().is_some() {
            let [why, _] = no_choice(featured);
            return [
                format!("None of the {runs} runs passes its assertions."),
                format!("With {}: {why}", featured.variant.label()),
            ];
        }
        return no_choice(featured);
    };
    // A run that recommends nothing shows nothing about the origin either.
    let telling: Vec<&VariantResult> = outcomes
        .iter()
        .filter(|outcome| recommended(outcome).is_some())
        .collect();
    let first = if featured.passed().is_some() {
        format!("None of the {runs} runs passes its assertions.")
    } else if featured.results.len() == 1 {
        format!("The {runs} runs all use {}.", introduced(name))
    } else if wins == runs {
        format!("Use {}: it does best in all {runs} runs.", introduced(name))
    } else if wins == telling.len() {
        format!(
            "Use {}: it does best in each run that has a recommendation.",
            introduced(name)
        )
    } else {
        format!(
            "Use {}: it does best in {wins} of the {runs} runs.",
            introduced(name)
        )
    };
    let mut own: Vec<(&VariantResult, &Measured)> = Vec::new();
    for outcome in telling {
        let found = outcome.results.iter().find(|metrics| metrics.name == name);
        own.extend(found.map(|metrics| (outcome, metrics)));
    }
    own.sort_by_key(|(_, metrics)| (metrics.origin_loads, metrics.origin_peak));
    let end = |(outcome, metrics): (&VariantResult, &Measured)| {
        let loads = count(metrics.origin_loads, "load");
        let peak = number(metrics.origin_peak);
        format!("{loads} ({peak} at once) with {}", outcome.variant.label())
    };
    let (_, lightest) = own[0];
    let mut range = end(own[0]);
    if let [_, .., heaviest] = own[..] {
        range = format!("from {range} to {}", end(heaviest));
    }
    let second = format!(
        "Under {} the origin gets {range}; the lightest run costs {}.",
        mentioned(name),
        price(lightest)
    );
    [first, second]
}

pub fn of_search(found: &MostTraffic, last: &VariantResult) -> [String; 2] {
    let setting = found.setting.name();
    let [lowest, highest] = found.tried.map(amount);
    let Some(value) = found.bracket.value else {
        let [why, _] = of_one_run(last);
        return [
            format!(
                "Nothing passes: the assertions fail at every --{setting} tried, from {lowest} to {highest}."
            ),
            format!("With {}: {why}", last.variant.label()),
        ];
    };
    let setup = &last.variant.setup;
    let mut most = format!("--{setting} {}", amount(value));
    let rate = setup.rate * setup.scale * setup.spike;
    if rate != value {
        most += &format!(" (about {} requests/s)", amount(rate));
    }
    let first = match found.bracket.fails_at {
        Some(fails) => format!(
            "The assertions hold up to {most}, and fail at {}.",
            amount(fails)
        ),
        None => format!(
            "Nothing fails: the assertions still hold at {most}, the highest that was tried."
        ),
    };
    [first, of_one_run(last).join(" ")]
}
