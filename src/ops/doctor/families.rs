//! With no cache described: finds the families of keys, and checks those of envelopes and locks.

use super::{Diagnosis, sample};
use crate::cache::{self, Cache, Caches};
use crate::error::Failure;
use crate::key::{Key, LockName, Template};
use crate::ops::families::{self, FamilyKind, Keyspace, Sampled};
use crate::ops::init::{self, Draft};
use crate::run::Run;
use crate::store::Store;
use crate::text::{count, list, number, printable, shell_word};

const MOST_KEYS: u64 = 100_000;
const MOST_CACHES: usize = 10;
const BYTES_A_CACHE: u64 = 16 << 20;

pub fn check(
    store: &mut Store,
    flags: &Cache,
    caches: &Caches,
    run: &Run,
    findings: &mut Vec<Diagnosis>,
) -> Result<(), Failure> {
    let keyspace = match families::survey(store, &[], MOST_KEYS, run) {
        Err(failure) if failure.needs_the_user() => return Ok(()),
        other => other?,
    };
    if keyspace.families.is_empty() {
        return Ok(());
    }
    let mut drafts = init::describe(
        store,
        &keyspace,
        &[],
        None,
        &flags.format.zone,
        &run.muted(),
    )?;
    findings.push(overview(&keyspace, &drafts));
    locks(store, &keyspace, &drafts, findings)?;

    drafts.retain(|draft| draft.sampled.kind == FamilyKind::Envelope && draft.is_active());
    for draft in drafts.iter().take(MOST_CACHES) {
        let affordable = BYTES_A_CACHE / draft.sampled.bytes().unwrap_or(1).max(1);
        let keys = draft
            .sampled
            .family
            .keys()
            .iter()
            .take(affordable as usize + 1);
        let cache = described(draft, flags)?;
        let found = cache::sample::values(store, keys.cloned().collect(), &cache, caches)?;
        let from = findings.len();
        sample::values(&cache, &sample::entries(found, &cache), run, findings);
        for finding in &mut findings[from..] {
            if finding.check == "layout" {
                finding.message = format!("{}: {}", draft.key(), finding.message);
            }
        }
    }
    Ok(())
}

/// The cache that `init` would write, under the flags that were given.
fn described(draft: &Draft, flags: &Cache) -> Result<Cache, Failure> {
    let mut cache = flags.clone();
    cache.keys.template = Some(Template::parse(&draft.key())?);
    if !flags.format.layout_is_named {
        cache.format.adopt(draft.layout.clone());
    }
    if let Some(choice) = &draft.zone {
        cache.format.zone = choice.zone.clone();
    }
    Ok(cache)
}

fn overview(keyspace: &Keyspace, drafts: &[Draft]) -> Diagnosis {
    let mut keys = count(keyspace.scanned, "key");
    if keyspace.is_sample {
        keys = format!("a sample of {keys}");
    }
    let message = if drafts.is_empty() {
        format!("no cache among {keys}; see cachectl inspect --families")
    } else {
        format!(
            "{} among {keys}: {}; cachectl init writes a config for them",
            count(drafts.len() as u64, "cache"),
            list(drafts.iter().map(Draft::key))
        )
    };
    Diagnosis::ok("families", message)
}

fn locks(
    store: &mut Store,
    keyspace: &Keyspace,
    drafts: &[Draft],
    findings: &mut Vec<Diagnosis>,
) -> Result<(), Failure> {
    let before = findings.len();
    let mut held = 0;
    let is_lock =
        |sampled: &&Sampled| sampled.kind == FamilyKind::Lock && !sampled.values.is_empty();
    for sampled in keyspace.families.iter().filter(is_lock) {
        let names = sampled.family.keys();
        let states = names.iter().zip(store.held(names)?);
        let stuck = states.filter(|(_, state)| state.is_some_and(|lock| lock.ttl.is_none()));
        let stuck: Vec<&Key> = stuck.map(|(name, _)| name).collect();
        held += names.len() as u64;
        if let Some(first) = stuck.first() {
            findings.push(stuck_locks(sampled, first, stuck.len() as u64, drafts));
        }
    }
    if findings.len() == before {
        let message = format!("{} held; none stuck", count(held, "lock"));
        findings.push(Diagnosis::ok("locks", message));
    }
    Ok(())
}

fn stuck_locks(locks: &Sampled, example: &[u8], stuck: u64, drafts: &[Draft]) -> Diagnosis {
    let word = |bytes: &[u8]| shell_word(&String::from_utf8_lossy(bytes));
    let name = printable(example);
    let Some((key, flags)) = drafts
        .iter()
        .find_map(|draft| guarded(locks, example, draft))
    else {
        let family = locks.family.template();
        let message = format!("{} of {family} with no TTL, such as {name}", number(stuck));
        let fix = format!(
            "if it is a lock that nobody holds, cachectl delete {}",
            word(example)
        );
        // Other names with the word in them may be flags, as of an account that is locked.
        if LockName::is_common(example) {
            return Diagnosis::problem("locks", message, fix);
        }
        return Diagnosis::warning("locks", message, fix);
    };
    let message = format!(
        "{} with no TTL, such as {name}: those keys can never be rebuilt",
        count(stuck, "stuck lock")
    );
    Diagnosis::problem(
        "locks",
        message,
        format!("cachectl unlock {}{flags}", word(&key)),
    )
}

/// The key that `name` is the lock of, if it is this cache's, and the flags that say so.
fn guarded(locks: &Sampled, name: &[u8], draft: &Draft) -> Option<(Key, String)> {
    let rule = &draft.lock.as_ref()?.name;
    if *rule != locks.family.spell(&draft.fields()) {
        return None;
    }
    let fields = Template::parse(rule).ok()?.read(name)?;
    let mut key = Vec::new();
    let fill = |index: usize, key: &mut Vec<u8>| {
        fields.get(index).map(|field| key.extend(*field)).ok_or(())
    };
    Template::parse(&draft.key())
        .ok()?
        .fill(&mut key, fill)
        .ok()?;
    let mut flags = String::new();
    if LockName::usual(&key) != name {
        flags = format!(
            " --key {} --lock {}",
            shell_word(&draft.key()),
            shell_word(rule)
        );
    }
    Some((key, flags))
}
