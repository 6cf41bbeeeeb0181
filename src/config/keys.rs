//! The options that name a cache's keys and their locks.

use std::time::Duration;

use super::parse;
use super::table::Table;
use crate::cache::LockRule;
use crate::error::Failure;
use crate::key::{LockName, Template};
use crate::store::LockKind;
use crate::time::{SECOND, duration};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Keys and locks")]
pub struct KeyFlags {
    /// The key template, such as 'cache:shop:{id}'; {{ and }} are literal braces
    #[arg(long, value_name = "TEMPLATE", value_parser = Template::parse)]
    pub key: Option<Template>,
    /// The lock's name, over {key} and the key's fields [default: lock:shop:1 for cache:shop:1]
    #[arg(long, value_name = "TEMPLATE", value_parser = Template::parse)]
    lock: Option<Template>,
    /// How the application keeps its locks [default: string]
    #[arg(long, value_name = "KIND")]
    lock_kind: Option<LockKind>,
    /// The lock's lease, which is renewed during a load [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive)]
    lock_ttl: Option<Duration>,
}

#[derive(clap::Args, Clone, Default)]
pub struct WaitFlag {
    /// How long to wait for someone else's lock [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    pub wait: Option<Duration>,
}

impl KeyFlags {
    pub(super) fn read(table: &mut Table) -> Result<KeyFlags, Failure> {
        Ok(KeyFlags {
            key: table.one("key", Template::parse)?,
            lock: table.one("lock", Template::parse)?,
            lock_kind: table.one("lock-kind", parse::choice)?,
            lock_ttl: table.one("lock-ttl", duration::parse_positive)?,
        })
    }

    pub(super) fn over(self, lower: KeyFlags) -> KeyFlags {
        KeyFlags {
            key: self.key.or(lower.key),
            lock: self.lock.or(lower.lock),
            lock_kind: self.lock_kind.or(lower.lock_kind),
            lock_ttl: self.lock_ttl.or(lower.lock_ttl),
        }
    }

    pub(super) fn lock_rule(&self, wait: Option<Duration>) -> Result<LockRule, Failure> {
        Ok(LockRule {
            name: LockName::new(self.lock.clone(), self.key.as_ref())?,
            kind: self.lock_kind.unwrap_or_default(),
            ttl: self.lock_ttl.map_or(10 * SECOND, duration::millis),
            wait: wait.unwrap_or(Duration::from_secs(10)),
        })
    }
}
