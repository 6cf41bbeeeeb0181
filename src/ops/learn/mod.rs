//! `--learn`: gives a cache the format that its live values and their rows show.

mod elements;
mod evidence;
mod pairs;

pub use elements::{ELEMENTS_READ, Holder, grouping_of};
pub use evidence::Search;

use std::sync::Arc;

use crate::cache::{Cache, Caches, Selection, sample};
use crate::error::{Failure, FailureKind};
use crate::json::{self, Tags};
use crate::key::Key;
use crate::run::Run;
use crate::source::{ArrayTemplate, Grouping, Source, sample_row};
use crate::store::{Collections, Found, Store, Stored};
use crate::text::{count, list, number, printable};
use crate::time::duration;
use crate::value::collection::{KeyType, RedisType};
use crate::value::drift::member_name;
use crate::value::envelope::{Layout, LiveLifetime};
use crate::value::learn::{self, Given, Learned, Pair};
use pairs::LiveAndRow;

const MOST_ELEMENT_PAIRS: usize = 1000;

/// Does nothing unless the cache is still to be learned, and the command takes its rows.
pub fn apply(cache: &mut Cache, store: &mut Store, run: &Run) -> Result<(), Failure> {
    if !cache.format.learn {
        return Ok(());
    }
    if let Ok(Some(Source::File(file))) = &mut cache.origin.source {
        file.make_rereadable(run)?;
    }
    let Some(mut learned) = with_type(cache, store, run)? else {
        return Ok(());
    };
    let format = &cache.format;
    let named = format.layout_is_named.then_some(&format.layout);
    if let Some(named) = named
        && !named.reads_like(&learned.layout)
    {
        learned.layout = named.clone();
    }
    if format.lifetime_is_named {
        learned.lifetime = None;
    }
    if format.lifetime.hard_ttl.is_some() {
        learned.hard_ttl = None;
    }
    report(&learned, cache, run)?;

    let mut grouping = cache.origin.shape.grouping.take();
    if let (Some(grouping), Some(array)) = (&mut grouping, &learned.group) {
        grouping.array = ArrayTemplate::parse(array)?;
    }
    cache.adopt_type(learned.key_type, learned.is_quoted, grouping);
    let format = &mut cache.format;
    format.learn = false;
    format.tags = Tags::Required;
    format.adopt(learned.layout.clone());
    if let Some(lifetime) = learned.lifetime {
        format.adopt_lifetime(lifetime);
    }
    format.lifetime.hard_ttl = format.lifetime.hard_ttl.or(learned.hard_ttl);
    if let Some(zone) = &learned.zone {
        format.zone = zone.clone();
    }
    cache.origin.shape.zone = format.zone.clone();
    cache.origin.shape.payload = Some(match format.strict {
        true => learned.payload.clone(),
        false => learned.payload.accepting_guesses(),
    });
    format.learned = Some(Arc::new(learned));
    Ok(())
}

/// Learns as [`of_cache`] does. Where no option names the keys' type, the live keys do.
fn with_type(cache: &mut Cache, store: &mut Store, run: &Run) -> Result<Option<Learned>, Failure> {
    let is_named = cache.format.collection.is_some() || cache.origin.shape.grouping.is_some();
    if is_named || cache.template().is_none() || cache.origin.source()?.is_none() {
        return of_cache(cache, store, run);
    }
    store.expect(Collections::default());
    let live = pairs::scan(store, cache, pairs::FEW_PAIRS)?;
    let is_all = |name: &str| {
        !live.is_empty()
            && live
                .iter()
                .all(|found| found.stored == Stored::Other(name.to_owned()))
    };
    let redis_type = RedisType::ALL.into_iter().find(|one| is_all(one.name()));
    let named = cache.format.layout_is_named.then_some(&cache.format.layout);
    let array = Holder::shown_by(&live, &Grouping::default(), named);
    if redis_type == Some(RedisType::Zset) {
        return Err(Failure::usage(
            "the live keys are sorted sets, and --learn does not find their scores",
        )
        .fix("add --as zset --score COLUMN, or --as geo --position LON,LAT"));
    } else if redis_type == Some(RedisType::Hash) {
        cache.adopt_type(KeyType::Hash, false, None);
    } else if let Some(grouping) = redis_type.and_then(grouping_of) {
        cache.adopt_type(grouping.key_type, false, Some(grouping));
    } else if array.is_some_and(|array| array.holds_objects(&live)) {
        // The array may also be one row's, from a column of JSON.
        cache.adopt_type(KeyType::String, false, Some(Grouping::default()));
        match of_cache(cache, store, run) {
            Err(failure) if failure.kind == FailureKind::Usage => {}
            learned => return learned,
        }
        cache.adopt_type(KeyType::String, false, None);
    }
    of_cache(cache, store, run)
}

/// What the cache's live values and their rows show. `None` if it has no source.
pub fn of_cache(cache: &Cache, store: &mut Store, run: &Run) -> Result<Option<Learned>, Failure> {
    let Some(source) = cache.origin.source()? else {
        return Ok(None);
    };
    if cache.template().is_none() {
        return Err(
            Failure::usage("--learn needs to know which keys are the cache's")
                .fix("pass a template such as --key 'cache:shop:{id}'"),
        );
    }
    store.expect(Collections::of(Vec::from_iter(cache.expected_collection())));
    let samples = pairs::gather(store, cache, source, run)?;
    let format = &cache.format;
    let given = Given {
        layout: format.layout_is_named.then(|| format.layout.clone()),
        zone: format.zone.clone(),
        ignored_fields: format.ignored_fields.clone(),
        is_hash: cache.origin.shape.is_hash,
        ..Given::default()
    };
    let (pairs, mut learned) = match &cache.origin.shape.grouping {
        Some(grouping) => (None, of_elements(&samples, grouping, &given, cache, run)?),
        None => {
            let pairs: Vec<Pair> = samples.iter().filter_map(LiveAndRow::pair).collect();
            let learned = learn::learn(&pairs, &given)?;
            (Some(pairs), learned)
        }
    };
    if !learned.is_convincing() {
        let mut failure = unconvincing(&learned, source);
        if given.is_hash {
            failure.fix = failure.fix.map(|fix| {
                fix + "\nif each row is one field of the hash, add --as hash --field COLUMN"
            });
        }
        return Err(failure);
    }
    if let Some(pairs) = pairs.filter(|_| source.can_list_rows()) {
        let search = Search {
            source,
            shape: cache.origin.shape.verbatim(),
            is_thorough: cache.origin.is_read_whole,
            has_all_values: false,
            holds_data: &|found| pairs::holds_data(found, cache),
            run,
        };
        learned = search.settle(store, pairs, given, learned)?;
    }
    if learned.reproduced == 0 {
        return Err(disproved(&learned));
    }
    Ok(Some(learned))
}

/// Learns from the elements of keys that hold many rows.
fn of_elements(
    samples: &[LiveAndRow],
    grouping: &Grouping,
    given: &Given,
    cache: &Cache,
    run: &Run,
) -> Result<Learned, Failure> {
    let live: Vec<Found> = samples.iter().map(|sample| sample.found.clone()).collect();
    let holder = Holder::shown_by(&live, grouping, given.layout.as_ref());
    let mut pairs = Vec::new();
    let mut out_of_order = Vec::new();
    for (holder, sample) in holder.iter().cycle().zip(samples) {
        let rows = json::elements(&sample.row).unwrap_or_default();
        let elements = holder.elements(&sample.found);
        let places = elements::rows_of(&elements, &rows);
        if grouping.keeps_order() && !places.iter().flatten().is_sorted() {
            out_of_order.push(&sample.found.key);
        }
        for (live, place) in elements.into_iter().zip(places) {
            let row = place.and_then(|place| sample_row(rows[place], sample.decimal_commas));
            pairs.extend(pairs::pair(&sample.found, row).map(|pair| Pair { live, ..pair }));
        }
        if pairs.len() >= MOST_ELEMENT_PAIRS {
            break;
        }
    }
    let given = Given {
        layout: Some(Layout::none()),
        ..given.clone()
    };
    let learned = learn::learn(&pairs, &given)?;
    let mut keys: Vec<&Key> = pairs.iter().map(|pair| &pair.key).collect();
    keys.dedup();
    if 2 * out_of_order.len() > keys.len() && learned.is_convincing() {
        let doubt = Failure::refused(format!(
            "the live values, such as {}, have their rows in another order than the source",
            printable(out_of_order[0])
        ))
        .fix("sort the source as the application does, with ORDER BY in a query");
        if cache.format.strict {
            return Err(doubt);
        }
        run.warn(doubt.line());
    }
    match holder {
        Some(holder) => holder.around(learned),
        None => Ok(learned),
    }
}

fn disproved(learned: &Learned) -> Failure {
    let mut message = format!(
        "the best format reproduces 0 of {} from their rows, so it is not used: they differ in {}",
        count(learned.pairs as u64, "live value"),
        list(learned.differing_members())
    );
    let mut fix = format!(
        "if the live values are only out of date, correct these lines, and put them in the config \
         file in place of --learn:\n{}",
        learned.config_lines().join("\n")
    );
    let members = learned.unexplained();
    if !members.is_empty() {
        message += &format!("\nno column gives {}", list(&members));
        fix = format!(
            "add {} to the query under that name, and run this again\n{fix}",
            list(members)
        );
    }
    Failure::usage(message).fix(fix)
}

fn unconvincing(learned: &Learned, source: &Source) -> Failure {
    let mut message = format!(
        "the rows of {} do not explain {}",
        source.name(),
        count(learned.pairs as u64, "live value")
    );
    let mut members = learned.unexplained();
    members.retain(|path| !path.is_empty());
    if !members.is_empty() {
        message += &format!(": no column has {}", list(members));
    }
    Failure::usage(message).fix(
        "check that the source and --key belong together, and that the query selects what is cached; \
         or give the format with --envelope and --payload",
    )
}

/// Says what was learned and what is in doubt. Under `--strict`, a mark refuses the rows that need
/// it, and any other risky doubt refuses them all.
fn report(learned: &Learned, cache: &Cache, run: &Run) -> Result<(), Failure> {
    run.note(summary(cache.name.as_deref(), learned));
    let mut risks = Vec::new();
    for finding in &learned.findings {
        if cache.format.strict && finding.is_risky() && !finding.is_marked() {
            risks.push(finding.text());
        } else if finding.is_risky() {
            run.warn(finding.text());
        } else {
            run.note(finding.text());
        }
    }
    if risks.is_empty() {
        return Ok(());
    }
    let fix = match learned.unexplained()[..] {
        [] => "put the lines above in the config file in place of --learn or learn = true, \
               and settle these there"
            .to_owned(),
        ref members => format!("add {} to the query, and run this again", list(members)),
    };
    let risks = risks.join("\n");
    Err(Failure::usage(format!(
        "--strict refuses a format with open doubts:\n{risks}"
    ))
    .fix(fix))
}

fn summary(cache: Option<&str>, learned: &Learned) -> String {
    let mut lines = vec![format!(
        "learned a format that reproduces {} of {} from their rows",
        number(learned.reproduced as u64),
        count(learned.pairs as u64, "live value")
    )];
    if let Some((key, _)) = learned.out_of_date.first() {
        let mut members: Vec<&str> = Vec::new();
        for path in learned.out_of_date.iter().flat_map(|(_, paths)| paths) {
            if !members.contains(&member_name(path)) {
                members.push(member_name(path));
            }
        }
        let why = match learned.unexplained()[..] {
            [] => "; they may be out of date",
            _ => "",
        };
        lines.push(format!(
            "the others, such as {}, differ in {}{why}",
            printable(key),
            list(members)
        ));
    }
    if !learned.left_out.is_empty() {
        let columns = list(&learned.left_out);
        lines.push(format!(
            "columns that no live value has are left out: {columns}"
        ));
    }
    if let Some(LiveLifetime::AtLeast(longest)) = learned.lifetime {
        lines.push(format!(
            "the live keys have up to {} left; give the application's Redis TTL with --ttl",
            duration::show(longest)
        ));
    }
    let table = match cache {
        Some(name) => format!("under [cache.{name}]"),
        None => "to the cache's table".to_owned(),
    };
    lines.push(format!(
        "to keep it for an empty Redis, add these lines {table} in the config file:"
    ));
    lines.extend(learned.config_lines());
    lines.join("\n")
}

/// `--like` and `--learn`. One of several caches that cannot be learned becomes unusable.
pub fn complete_formats(store: &mut Store, caches: &mut Caches, run: &Run) -> Result<(), Failure> {
    sample::take_layouts(store, caches)?;
    let has_several = !caches.configured.is_empty();
    for cache in caches.each_mut().filter(|cache| cache.unusable.is_none()) {
        match (apply(cache, store, run), &cache.name) {
            (Err(failure), Some(name)) if failure.needs_the_user() => {
                cache.unusable = Some(failure.at(format!("cache {name}")));
            }
            (Err(failure), None) if failure.needs_the_user() && has_several => {
                cache.unusable = Some(failure);
            }
            (learned, _) => learned?,
        }
    }
    store.expect(caches.collections());
    Ok(())
}

/// Spares the caches that have no selected key from being learned.
pub fn learn_only(caches: &mut Caches, selection: &Selection) -> Result<(), Failure> {
    let selected = selection.caches(caches)?;
    let names: Vec<Option<String>> = selected.iter().map(|cache| cache.name.clone()).collect();
    for cache in caches.each_mut() {
        cache.format.learn &= names.contains(&cache.name);
    }
    Ok(())
}
