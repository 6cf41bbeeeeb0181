//! `cachectl get`

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;

use super::shared::{Context, Outcomes, one_key, open_loader};
use crate::cache::outcome::{Outcome, Report};
use crate::cache::refresh::Refresh;
use crate::cache::{Cache, OnGone, read_through};
use crate::config::Need;
use crate::config::{
    CacheFlags, CacheOptions, FromFlags, LifetimeFlags, NullFlags, SourceFlags, WaitFlag,
};
use crate::error::{Exit, Failure};
use crate::output::record::Data;
use crate::source::Source;
use crate::store::{Server, Store};
use crate::text::printable;
use crate::time;

const EXAMPLES: &str = "With a source this is the application's whole read path: a stale value is printed at once \
and one caller refreshes it; on a miss one caller loads while the others wait; an item that is gone is remembered for --null-ttl.

Examples:
  cachectl get cache:shop:1
  cachectl get cache:shop:1 --exec './load-shop.sh' --background
  cachectl get cache:shop:1 --load";

/// Set for the copy of this process that `--background` starts.
const DETACHED: &str = "CACHECTL_DETACHED";
const OUTCOMES: [Outcome; 8] = [
    Outcome::Fresh,
    Outcome::Stale,
    Outcome::Loaded,
    Outcome::Missing,
    Outcome::Gone,
    Outcome::Refused,
    Outcome::Locked,
    Outcome::Failed,
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The key to read
    #[arg(value_name = "KEY")]
    target: OsString,
    /// Use the configured source
    #[arg(long)]
    load: bool,
    /// Refresh a stale value in a detached process, and exit at once
    #[arg(long)]
    background: bool,
    /// The key is not a pattern, although it holds *, ? or [
    #[arg(long)]
    literal: bool,
    #[command(flatten)]
    from: FromFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    wait: WaitFlag,
    #[command(flatten)]
    null: NullFlags,
    #[command(flatten)]
    lifetime: LifetimeFlags,
    #[command(flatten)]
    cache: CacheFlags,
}

impl Args {
    fn options(&self) -> CacheOptions {
        CacheOptions {
            lifetime: self.lifetime.clone(),
            null: self.null.clone(),
            wait: self.wait.wait,
            origin: self.source.with(self.from.clone()),
            ..self.cache.options()
        }
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let key = one_key(&self.target, self.literal)?;
        let mut caches = context.settings.caches(
            &self.options(),
            if self.load {
                Need::OneRow
            } else {
                Need::OneRowIfTyped
            },
        )?;
        let loads = self.plan(caches.of(key)?, key, context)?;
        context.catch_signals();
        let mut store = Store::connect(
            Server {
                touch: true,
                ..context.settings.server()?
            },
            &context.run.cancel,
        )?;
        caches.resolve(&mut store)?;
        let cache = caches.of(key)?;

        let mut outcomes = Outcomes::listed(&OUTCOMES, context.output);
        let ended = self
            .read(context, &mut store, cache, key, loads)
            .map(|(report, payload)| {
                if context.output.is_table()
                    && report.exit != Exit::Done
                    && report.outcome != Outcome::Failed
                {
                    let why = report
                        .detail
                        .as_ref()
                        .map_or(String::new(), |detail| format!(": {detail}"));
                    context.console.error(&Failure::usage(format!(
                        "{} is {}{why}",
                        printable(key),
                        report.outcome.name()
                    )));
                }
                outcomes.add_with(
                    report,
                    payload.as_deref().map(Data::of).unwrap_or_default(),
                    context.output,
                );
            });
        Ok(outcomes.conclude(ended, context.output)?)
    }

    /// Whether there is a source.
    fn plan(&self, cache: &Cache, key: &[u8], context: &Context) -> Result<bool, Failure> {
        match cache.source()? {
            None if self.load || self.background => Err(Failure::usage(format!(
                "there is no source for {}",
                printable(key)
            ))
            .fix("give --exec, --query or --from; or configure exec or query, and pass --load")),
            None => Ok(false),
            Some(Source::File(file)) if self.background && !file.path.is_file() => Err(
                Failure::usage(format!("a detached process cannot read {}", file.name()))
                    .fix("give a file, or leave out --background"),
            ),
            Some(_) => {
                cache.lock.name.of(key)?;
                cache
                    .check_lifetime(cache.format.lifetime.length(time::now(), None), context.run)
                    .map(|()| true)
            }
        }
    }

    fn read(
        &self,
        context: &mut Context,
        store: &mut Store,
        cache: &Cache,
        key: &[u8],
        loads: bool,
    ) -> Result<(Report, Option<Vec<u8>>), Failure> {
        let (report, payload) = read_through::look(store, cache, key, context.run)?;
        let is_stale = report.outcome == Outcome::Stale
            || report.outcome == Outcome::Gone
                && report.expires_at.is_some_and(|at| at <= time::now());
        print(context, payload.as_deref());
        if !loads || !is_stale && report.outcome != Outcome::Missing {
            return Ok((report, payload));
        }
        if payload.is_some() && self.background && std::env::var_os(DETACHED).is_none() {
            context.announce(store)?;
            return detach(store, cache, key).map(|()| (report, payload));
        }

        let Some(loader) = open_loader(cache, context.run)? else {
            return Ok((report, payload));
        };
        context.announce(store)?;
        let refresh = Refresh {
            within: Some(0),
            null_is_due: false,
            any_layout: false,
            wait: payload.is_some().then_some(Duration::ZERO),
            on_gone: Some(OnGone::Null),
            most_failures: None,
            run: context.run,
        };
        let rebuilt = refresh.one(store, cache, &loader, key, true)?;
        loader
            .notes()
            .iter()
            .for_each(|note| context.run.warn(note));
        match (rebuilt.outcome, payload.is_some()) {
            (Outcome::Failed, _) | (Outcome::Refused | Outcome::Locked, false) => {
                Ok((rebuilt, payload))
            }
            (Outcome::Refused, true) => {
                context.run.warn(&format!(
                    "the stale value was not refreshed: {}",
                    rebuilt.detail.unwrap_or_default()
                ));
                Ok((report, payload))
            }
            (_, true) => Ok((report, payload)),
            (outcome, false) => {
                let (mut report, payload) = read_through::look(store, cache, key, context.run)?;
                if outcome == Outcome::Refreshed && payload.is_some() {
                    report.outcome = Outcome::Loaded;
                }
                print(context, payload.as_deref());
                Ok((report, payload))
            }
        }
    }
}

/// The payload's own bytes, except on a terminal, which they might steer.
fn print(context: &mut Context, payload: Option<&[u8]>) {
    let output = &mut *context.output;
    let Some(payload) = payload.filter(|_| output.is_table()) else {
        return;
    };
    match output.width {
        Some(_) => payload
            .split(|byte| *byte == b'\n')
            .for_each(|line| output.line(printable(line))),
        None => output.raw(&[payload, b"\n"].concat()),
    }
    output.flush();
}

/// The copy holds none of our pipes, so `$(...)` does not wait for it.
fn detach(store: &mut Store, cache: &Cache, key: &[u8]) -> Result<(), Failure> {
    if store
        .held(&[cache.lock.name.of(key)?])?
        .iter()
        .any(Option::is_some)
    {
        return Ok(());
    }
    let started = std::env::current_exe().and_then(|program| {
        let mut copy = Command::new(program);
        copy.args(std::env::args_os().skip(1)).env(DETACHED, "1");
        copy.stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        crate::unix::ProcessGroup::spawn(&mut copy)
    });
    started
        .map(drop)
        .map_err(|error| Failure::failed(format!("cannot start the background refresh: {error}")))
}
