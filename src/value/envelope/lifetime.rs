//! When a new envelope goes stale, and whether Redis may ever delete it.

use std::fmt;

use crate::error::Failure;
use crate::time::{SECOND, YEAR, duration};

#[derive(Clone, Copy, Debug)]
pub struct Expiry {
    pub at: i64,
    /// The user gave this very moment, so its milliseconds are kept.
    pub exact: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    For(i64),
    Until(i64),
    /// For a value with no envelope: Redis keeps it for ever.
    Never,
}

#[derive(Clone, Copy, Debug)]
pub enum Jitter {
    Share(f64),
    Millis(i64),
}

impl Default for Jitter {
    fn default() -> Self {
        Jitter::Millis(0)
    }
}

impl Jitter {
    pub fn parse(text: &str) -> Result<Jitter, Failure> {
        if text.parse::<f64>().is_ok_and(|bare| bare.fract() > 0.0) {
            return Err(
                Failure::usage("that could be a share or seconds").fix("write it as 10% or 100ms")
            );
        }
        let Some(percent) = text.trim().strip_suffix('%') else {
            let length = duration::parse(text).map_err(|e| e.fix("write it as 10% or 5m"))?;
            return Ok(Jitter::Millis(duration::millis(length)));
        };
        match percent.trim().parse::<f64>() {
            Ok(percent @ 0.0..=1000.0) => Ok(Jitter::Share(percent / 100.0)),
            _ => Err(Failure::usage("not a percentage from 0% to 1000%")),
        }
    }

    /// The most that is added to a lifetime of `ms`.
    pub fn most(self, ms: i64) -> i64 {
        match self {
            Jitter::Share(share) => (ms.max(0) as f64 * share) as i64,
            Jitter::Millis(most) => most,
        }
    }
}

/// The Redis TTL of an envelope, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HardTtl {
    Fixed(i64),
    /// `+5m`: Redis deletes the key this long after its logical expiry.
    AfterExpiry(i64),
}

impl HardTtl {
    pub fn parse(text: &str) -> Result<HardTtl, Failure> {
        Ok(match text.strip_prefix('+') {
            Some(margin) => HardTtl::AfterExpiry(duration::millis(duration::parse(margin)?)),
            None => HardTtl::Fixed(duration::millis(duration::parse_positive(text)?)),
        })
    }

    /// From how long after its expiry Redis deletes each live value, if nearly all agree on that.
    pub fn shown_by(margins: impl Iterator<Item = Option<i64>>) -> Option<HardTtl> {
        /// Libraries round a TTL to seconds, and clocks differ a little.
        const SLACK: i64 = 3 * SECOND;
        let mut margins: Vec<Option<i64>> = margins.collect();
        margins.sort_unstable();
        let median = (*margins.get(margins.len() / 2)?)?;
        let near = margins
            .iter()
            .flatten()
            .filter(|margin| margin.abs_diff(median) <= SLACK as u64);
        if 10 * near.count() < 9 * margins.len() || !(-SLACK..YEAR).contains(&median) {
            return None;
        }
        let step = if median < 20 * SECOND {
            5 * SECOND
        } else {
            10 * SECOND
        };
        Some(HardTtl::AfterExpiry(
            (median.max(0) + step / 2) / step * step,
        ))
    }

    /// For a value that goes stale in `left`.
    pub fn millis(self, left: i64) -> i64 {
        match self {
            HardTtl::Fixed(length) => length,
            HardTtl::AfterExpiry(margin) => left.saturating_add(margin).max(1),
        }
    }
}

impl fmt::Display for HardTtl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            HardTtl::Fixed(length) => f.write_str(&duration::exact(length)),
            HardTtl::AfterExpiry(0) => f.write_str("+0s"),
            HardTtl::AfterExpiry(margin) => write!(f, "+{}", duration::exact(margin)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Lifetime {
    pub term: Term,
    pub jitter: Jitter,
    pub hard_ttl: Option<HardTtl>,
    /// A key's jitter follows from its name and this, so that writing it again gives the same bytes.
    pub seed: u64,
}

impl Lifetime {
    /// The lifetime before jitter, which a row's `own` replaces unless a moment was given.
    pub fn length(&self, now: i64, own: Option<i64>) -> i64 {
        match (own, self.term) {
            (_, Term::Until(at)) => at - now,
            (Some(ms), _) | (None, Term::For(ms)) => ms,
            (None, Term::Never) => 100 * YEAR,
        }
    }

    pub fn expiry(&self, key: &[u8], now: i64, own: Option<i64>) -> Expiry {
        let length = self.length(now, own);
        let added = match self.jitter.most(length) {
            0 => 0,
            most => {
                (xxhash_rust::xxh3::xxh3_64_with_seed(key, self.seed) % (most as u64 + 1)) as i64
            }
        };
        let exact = added == 0 && matches!(self.term, Term::Until(_));
        Expiry {
            at: now + length + added,
            exact,
        }
    }

    /// Refuses a Redis TTL that would delete a key with this lifetime while it is still fresh.
    pub fn check_hard_ttl(&self, length: i64) -> Result<(), Failure> {
        let longest = length + self.jitter.most(length);
        match self.hard_ttl {
            Some(HardTtl::Fixed(hard)) if hard <= longest => Err(Failure::usage(format!(
                "--hard-ttl {} does not outlast the logical lifetime of up to {}",
                duration::show(hard),
                duration::show(longest)
            ))
            .fix("Redis would delete keys that are still fresh; raise --hard-ttl or leave it out")),
            _ => Ok(()),
        }
    }
}

/// What live values with no envelope show of their Redis TTL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiveLifetime {
    Never,
    /// The most that one of them has left.
    AtLeast(i64),
}

impl LiveLifetime {
    pub fn of(ttls: impl IntoIterator<Item = Option<i64>>) -> LiveLifetime {
        let longest = ttls.into_iter().flatten().max();
        longest.map_or(LiveLifetime::Never, LiveLifetime::AtLeast)
    }
}
