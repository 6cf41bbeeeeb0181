//! `cachectl put`

use std::ffi::OsString;
use std::io::Read;
use std::path::Path;

use anyhow::Result;

use super::shared::{AllowFlag, Context, WriteFlags, one_key};
use crate::cache::Outcome;
use crate::config::{Options, SourceNeed, option};
use crate::error::{Exit, Failure};
use crate::ops::Work;
use crate::ops::upkeep::{self, Assignment, NewData, SetMembers};
use crate::source::Loaded;
use crate::text::size;
use crate::value::envelope::Layout;
use crate::{input, json};

const EXAMPLES: &str =
    "It keeps the stored layout, takes no lock, and wins over a refresh that is already loading. \
If the application is rebuilding the key, it waits for that and looks again.

Examples:
  cachectl put cache:shop:1 --set price=19.90
  cachectl put cache:shop:1 '{\"id\":1,\"name\":\"Tea House\",\"price\":19.90}'
  ./load-shop.sh 1 | cachectl put cache:shop:1 - --ttl 1h";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The key to write
    #[arg(value_name = "KEY")]
    target: OsString,
    /// The payload, or - for stdin
    #[arg(
        value_name = "JSON",
        allow_negative_numbers = true,
        required_unless_present = "set"
    )]
    payload: Option<String>,
    /// Change only this field, as in price=19.90 or 'skus[0].name="Tea"'; repeatable
    ///
    /// Every other byte stays, and so does the expiry unless --ttl or --expire-at is given.
    #[arg(long, value_name = "FIELD=JSON", value_parser = Assignment::parse, conflicts_with = "payload")]
    set: Vec<Assignment>,
    /// The key is not a pattern, although it holds *, ? or [
    #[arg(long)]
    literal: bool,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    allow: AllowFlag,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let key = one_key(&self.target, self.literal)?;
        let mut caches = context
            .settings
            .caches(&self.options, SourceNeed::Nothing)?;
        context.complete_formats(&mut caches)?;
        let cache = caches.of(key)?.usable()?;
        cache.check_lifetime(cache.usual_lifetime(), context.run)?;
        let data = match &self.payload {
            Some(text) => NewData::Payload(self.payload(text, &cache.format.layout)?),
            None => NewData::Members(SetMembers {
                assignments: self.set.clone(),
                renews: self.options.names_a_lifetime(),
            }),
        };
        let intent = self.write.intent("put", context.run);
        let store = context.store_for(&caches)?;
        let mode = intent.open(&store, context.run)?;
        let mut work = Work::new(store, &caches, mode, None, context.run);
        let guard = self.allow.layout_guard();
        let usual = [Outcome::Written, Outcome::Refused, Outcome::Superseded];
        Ok(context.report(&usual, &intent, |sink| {
            upkeep::put(&mut work, key, &data, guard, sink)
        })?)
    }

    fn payload(&self, given: &str, layout: &Layout) -> Result<Loaded, Failure> {
        let mut text = given.to_owned();
        if text == "-" {
            let most = self.options.value(&option::MAX_ROW_SIZE);
            let mut bytes = Vec::new();
            let read = input::open(Path::new("-"))
                .and_then(|stdin| stdin.take(most as u64 + 1).read_to_end(&mut bytes));
            if read.map_err(|error| Failure::usage(format!("cannot read stdin: {error}")))? > most {
                let message = format!("the payload is larger than {}", size(most as u64));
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
        if layout.is_raw() && !json::is_lenient(text.as_bytes()) {
            text = serde_json::Value::from(text.strip_suffix('\n').unwrap_or(&text)).to_string();
        }
        Loaded::from_json(&text).map_err(|failure| {
            failure
                .fix("give JSON in single quotes, as in '{\"id\":1}'")
                .at("the payload")
        })
    }
}
