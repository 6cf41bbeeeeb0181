//! What a Redis holds: a bounded scan, grouped into families, and a few values of each. It only
//! reads.

mod kind;
mod sample;
mod widen;

pub use kind::FamilyKind;
pub use sample::{Sampled, read_collections};

use crate::error::Failure;
use crate::key::{Family, Grouping};
use crate::run::Run;
use crate::store::{Scan, Store};

/// Smaller families than these are only counted.
const MOST_FAMILIES: usize = 300;

pub struct Keyspace {
    /// The largest first.
    pub families: Vec<Sampled>,
    /// How many more there are.
    pub unread_families: u64,
    pub scanned: u64,
    /// How many keys there are in all, if the server says.
    pub total: Option<u64>,
    /// The scan stopped at its bound, so counts are estimates and a small family may be missing.
    pub is_sample: bool,
}

/// What the scan saw of one shard.
#[derive(Clone, Copy, Default)]
struct Share {
    scanned: u64,
    size: Option<u64>,
}

/// Scans until it has about `most_keys` keys, taking pages from each shard in turn. With no
/// `patterns` it takes every key.
pub fn survey(
    store: &mut Store,
    patterns: &[Vec<u8>],
    most_keys: u64,
    run: &Run,
) -> Result<Keyspace, Failure> {
    let mut patterns = patterns.to_vec();
    // The server cannot say how many keys match a pattern.
    let mut sizes = vec![None; store.shards().len()];
    if patterns.is_empty() {
        patterns.push(b"*".to_vec());
        sizes = store.sizes()?;
    }
    let total: Option<u64> = sizes.iter().copied().sum();
    run.stage("scanning", total.map(|total| total.min(most_keys)));
    let mut shares: Vec<Share> = sizes
        .into_iter()
        .map(|size| Share { scanned: 0, size })
        .collect();
    let mut grouping = Grouping::default();
    let is_sample =
        scan(store, patterns, most_keys, &mut grouping, &mut shares, run).map_err(without_scan)?;

    let mut families = grouping.families();
    let unread_families = families.len().saturating_sub(MOST_FAMILIES) as u64;
    families.truncate(MOST_FAMILIES);
    run.stage("reading", Some(families.len() as u64));
    let mut families = widen::by_values(sample::each(store, families, run)?);
    for sampled in &mut families {
        sampled.count = if is_sample {
            estimate(&sampled.family, &shares)
        } else {
            sampled.family.count()
        };
    }
    families.sort_by_cached_key(|sampled| (u64::MAX - sampled.count, sampled.family.template()));
    Ok(Keyspace {
        families,
        unread_families,
        scanned: shares.iter().map(|share| share.scanned).sum(),
        total,
        is_sample,
    })
}

/// True if it stopped before the end.
fn scan(
    store: &mut Store,
    patterns: Vec<Vec<u8>>,
    most_keys: u64,
    grouping: &mut Grouping,
    shares: &mut Vec<Share>,
    run: &Run,
) -> Result<bool, Failure> {
    let mut scan = Scan::new(patterns);
    let mut scanned = 0;
    let mut pages = 0;
    while let Some(page) = scan.next(store)? {
        run.cancel.check()?;
        let has_had_every_shard = pages >= shares.len();
        let is_enough = scanned >= most_keys || grouping.is_full();
        if is_enough && has_had_every_shard && !page.is_empty() {
            scan.abandon(store);
            return Ok(true);
        }
        pages += 1;
        scanned += page.len() as u64;
        run.advance(page.len() as u64);
        for key in page {
            let shard = store.shard_of(&key);
            // A cluster may gain a shard meanwhile.
            shares.resize(shares.len().max(shard + 1), Share::default());
            shares[shard].scanned += 1;
            grouping.add(key, shard);
        }
    }
    Ok(false)
}

fn without_scan(failure: Failure) -> Failure {
    if !failure.needs_the_user() {
        return failure;
    }
    failure.fix("allow SCAN or, for a proxy, give the --url of a server behind it")
}

/// Shard by shard, because hash tags can put a whole family in one of them.
fn estimate(family: &Family, shares: &[Share]) -> u64 {
    let in_shard = |&(shard, seen): &(usize, u64)| {
        let Share { scanned, size } = shares[shard];
        seen as f64 * size.unwrap_or(0).max(scanned) as f64 / scanned as f64
    };
    family.counts().iter().map(in_shard).sum::<f64>().round() as u64
}
