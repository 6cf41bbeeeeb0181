//! `cachectl put`

use std::ffi::OsString;
use std::io::{self, Read};

use anyhow::Result;

use super::shared::{AllowFlag, Context, Guard, Outcomes, one_key};
use crate::cache::outcome::Outcome;
use crate::cache::write_through;
use crate::config::{CacheFlags, CacheOptions, LifetimeFlags};
use crate::config::{Need, parse};
use crate::error::{Exit, Failure};
use crate::source::{Loaded, decoded};
use crate::text::size;
use crate::time;

const EXAMPLES: &str =
    "It keeps the stored layout, takes no lock, and wins over a refresh that is already loading.

Examples:
  cachectl put cache:shop:1 '{\"id\":1,\"name\":\"Tea House\",\"price\":19.90}'
  ./load-shop.sh 1 | cachectl put cache:shop:1 - --ttl 1h";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The key to write
    #[arg(value_name = "KEY")]
    target: OsString,
    /// The payload, or - for stdin
    #[arg(value_name = "JSON", allow_negative_numbers = true)]
    payload: String,
    /// The key is not a pattern, although it holds *, ? or [
    #[arg(long)]
    literal: bool,
    /// The largest payload on stdin
    #[arg(long, value_name = "SIZE", value_parser = parse::size, default_value = "16MiB", hide_short_help = true)]
    max_row_size: usize,
    #[command(flatten)]
    allow: AllowFlag,
    #[command(flatten)]
    lifetime: LifetimeFlags,
    #[command(flatten)]
    cache: CacheFlags,
}

impl Args {
    fn options(&self) -> CacheOptions {
        CacheOptions {
            lifetime: self.lifetime.clone(),
            ..self.cache.options()
        }
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let key = one_key(&self.target, self.literal)?;
        let mut caches = context.settings.caches(&self.options(), Need::Nothing)?;
        let cache = caches.of(key)?;
        cache.check_lifetime(cache.format.lifetime.length(time::now(), None), context.run)?;
        let loaded = self.payload()?;
        let mut store = context.connect_to_write(&mut caches)?;

        let mut outcomes = Outcomes::listed(
            &[Outcome::Written, Outcome::Refused, Outcome::Superseded],
            context.output,
        );
        let any_layout = self.allow.allows(Guard::Layout);
        let report = write_through::put(
            &mut store,
            caches.of(key)?,
            key,
            &loaded,
            any_layout,
            context.run,
        );
        let ended = report.map(|report| outcomes.add(report, context.output));
        Ok(outcomes.finish(ended, context.output, context.console)?)
    }

    fn payload(&self) -> Result<Loaded, Failure> {
        let mut text = self.payload.clone();
        if text == "-" {
            let mut bytes = Vec::new();
            let read = decoded(io::stdin(), None)
                .take(self.max_row_size as u64 + 1)
                .read_to_end(&mut bytes);
            if read.map_err(|error| Failure::usage(format!("cannot read stdin: {error}")))?
                > self.max_row_size
            {
                let message = format!(
                    "the payload is larger than {}",
                    size(self.max_row_size as u64)
                );
                return Err(Failure::usage(message).fix("raise --max-row-size"));
            }
            text = String::from_utf8(bytes).map_err(|_| {
                Failure::usage("the payload is not UTF-8").fix("convert it with iconv")
            })?;
        }
        if matches!(text.trim(), "" | "null") {
            return Err(Failure::usage("the payload is empty or null")
                .fix("to remove the item, use cachectl delete"));
        }
        Loaded::from_json(&text).map_err(|failure| {
            failure
                .fix("give JSON in single quotes, as in '{\"id\":1}'")
                .at("the payload")
        })
    }
}
