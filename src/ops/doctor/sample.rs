//! A sample of one cache's keys: their layout and their locks.

use super::{Diagnosis, crowd};
use crate::cache::sample::{self, Limit};
use crate::cache::{Cache, Caches, WalkedKey};
use crate::error::Failure;
use crate::key::{Key, LockName};
use crate::ops::inspect::{Inspected, Mark};
use crate::run::Run;
use crate::store::{Found, LockKind, Store, Stored};
use crate::text::{count, printable, shell_word};
use crate::time;
use crate::value::envelope::Value;

const SAMPLE: Limit = Limit {
    keys: 1000,
    pages: 100,
};

pub fn check(
    store: &mut Store,
    cache: &Cache,
    caches: &Caches,
    run: &Run,
    findings: &mut Vec<Diagnosis>,
) -> Result<(), Failure> {
    let Some(template) = cache.template() else {
        return Ok(());
    };
    let found = sample::of_cache(store, cache, caches, SAMPLE)?;
    let entries = entries(found.unwrap_or_default(), cache);
    if entries.is_empty() {
        findings.push(Diagnosis::warning(
            "layout",
            format!("no key fits {template} yet"),
            "check the template and the database, or preheat it",
        ));
        return Ok(());
    }
    values(cache, &entries, run, findings);
    locks(store, cache, &entries, findings)
}

pub fn entries(found: Vec<Found>, cache: &Cache) -> Vec<WalkedKey<'_>> {
    let entry = |found| WalkedKey {
        found,
        cache,
        named: false,
        unplaced: None,
    };
    found.into_iter().map(entry).collect()
}

pub fn values(cache: &Cache, entries: &[WalkedKey], run: &Run, findings: &mut Vec<Diagnosis>) {
    let sample: Vec<Inspected> = entries
        .iter()
        .map(|entry| Inspected::new(entry, time::now(), run))
        .collect();
    layout(cache, &sample, findings);
    findings.extend(
        cache
            .template()
            .and_then(|template| crowd::check(template, &sample)),
    );
}

fn layout(cache: &Cache, sample: &[Inspected], findings: &mut Vec<Diagnosis>) {
    let sampled = count(sample.len() as u64, "sampled key");
    let before = findings.len();
    let live = sample.iter().filter_map(|key| match &key.value {
        Some(Value::Envelope(envelope)) => Some((
            printable(&key.entry.found.key),
            envelope.layout(&cache.format.layout).ok()?,
        )),
        _ => None,
    });
    let others: Vec<_> = live
        .filter(|(_, layout)| !layout.reads_like(&cache.format.layout))
        .collect();
    if let Some((key, layout)) = others.first() {
        let message = format!(
            "{} of {sampled} have another layout than {}, such as {key}",
            others.len(),
            cache.format.layout
        );
        findings.push(Diagnosis::problem(
            "layout",
            message,
            format!(
                "if that is the application's, configure {}",
                layout.flags(&cache.format.zone)
            ),
        ));
    } else if let Err(failure) = cache.format.check_writable() {
        findings.push(Diagnosis::problem(
            "layout",
            failure.message,
            failure.fix.unwrap_or_default(),
        ));
    }
    for (mark, fix) in [
        (
            Mark::Plain,
            "wrap them with cachectl promote, or narrow the key template",
        ),
        (
            Mark::Malformed,
            "look at one with cachectl inspect; replace them with refresh --allow layout",
        ),
        (
            Mark::Foreign,
            "look at one with cachectl inspect; narrow the key template if they are another cache's",
        ),
        (
            Mark::FarFuture,
            "check the unit that the writer uses; cachectl expire --in resets them",
        ),
        (
            Mark::HasTtl,
            "preheat them again to remove it, or configure hard-ttl if it is meant",
        ),
    ] {
        let marked: Vec<&Inspected> = sample.iter().filter(|key| key.has_any(&[mark])).collect();
        let is_meant = mark == Mark::HasTtl && cache.format.lifetime.hard_ttl.is_some();
        if is_meant || marked.is_empty() {
            continue;
        }
        let name = mark.name();
        let key = printable(&marked[0].entry.found.key);
        let message = format!(
            "{name}: {} of {sampled}, such as {key} ({})",
            marked.len(),
            mark.meaning()
        );
        findings.push(if mark.is_state() {
            Diagnosis::problem("layout", message, fix)
        } else {
            Diagnosis::warning("layout", message, fix)
        });
    }
    if findings.len() == before {
        findings.push(Diagnosis::ok(
            "layout",
            match cache.format.layout.is_none() {
                true => format!("{sampled} agree with the cache's type, and have no envelope"),
                false => format!("{sampled} agree with {}", cache.format.layout),
            },
        ));
    }
}

fn locks(
    store: &mut Store,
    cache: &Cache,
    entries: &[WalkedKey],
    findings: &mut Vec<Diagnosis>,
) -> Result<(), Failure> {
    let (keys, own): (Vec<&Key>, Vec<Key>) = entries
        .iter()
        .filter_map(|entry| Some((&entry.found.key, cache.lock.name.of(&entry.found.key).ok()?)))
        .unzip();
    let before = findings.len();
    let found = store.read(own.clone())?;
    let held = || {
        keys.iter()
            .zip(&found)
            .filter(|(_, lock)| lock.stored != Stored::Absent)
    };
    if let Some((key, lock)) = held().find(|(_, lock)| lock.ttl.is_none()) {
        let stuck = count(
            held().filter(|(_, lock)| lock.ttl.is_none()).count() as u64,
            "stuck lock",
        );
        let message = format!(
            "{stuck} with no TTL, such as {}: those keys can never be rebuilt",
            printable(&lock.key)
        );
        findings.push(Diagnosis::problem(
            "locks",
            message,
            format!(
                "cachectl unlock {}",
                shell_word(&String::from_utf8_lossy(key))
            ),
        ));
    }
    let is_redisson = cache.lock.kind == LockKind::Redisson;
    if let Some((_, lock)) =
        held().find(|(_, lock)| lock.stored.bytes_of(None).is_none() != is_redisson)
    {
        let message = format!(
            "{} is another kind of lock than the configured one",
            printable(&lock.key)
        );
        findings.push(Diagnosis::problem(
            "locks",
            message,
            format!(
                "configure lock-kind = \"{}\"",
                if is_redisson { "string" } else { "redisson" }
            ),
        ));
    }

    let common = keys.iter().zip(&own).flat_map(|(key, own)| {
        LockName::common(key)
            .into_iter()
            .filter(move |(name, _)| name != own)
    });
    let (names, settings): (Vec<Key>, Vec<_>) = common.unzip();
    for (names, settings) in names.chunks(SAMPLE.keys).zip(settings.chunks(SAMPLE.keys)) {
        // An ACL that hides these names is no reason to stop.
        let Some(index) = store
            .held(names)
            .unwrap_or_default()
            .iter()
            .position(Option::is_some)
        else {
            continue;
        };
        let message = format!(
            "{} is held, but is not the configured lock name: cachectl would not exclude the application",
            printable(&names[index])
        );
        let fix = settings[index].map_or("remove the lock option".to_owned(), |lock| {
            format!("configure lock = \"{lock}\"")
        });
        findings.push(Diagnosis::problem("locks", message, fix));
        break;
    }
    if findings.len() == before {
        findings.push(Diagnosis::ok(
            "locks",
            format!(
                "{} held in the sample; none stuck or under another common name",
                count(held().count() as u64, "lock")
            ),
        ));
    }
    Ok(())
}
