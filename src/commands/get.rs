//! `cachectl get`

use std::ffi::OsString;
use std::process::{Command, Stdio};

use anyhow::Result;

use super::shared::{AllowFlag, Context, Outcomes, WriteFlags, as_shown, one_key};
use crate::cache::Selection;
use crate::cache::{Cache, Outcome};
use crate::config::{Options, SourceNeed};
use crate::error::{Exit, Failure};
use crate::event::reason::Reason;
use crate::ops::get::{Answer, Get, Loading};
use crate::ops::{complete_formats, learn_only};
use crate::output::Output;
use crate::output::record::Data;
use crate::run::Run;
use crate::source::Source;
use crate::store::{Server, Store};
use crate::text::printable;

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
    write: WriteFlags,
    #[command(flatten)]
    allow: AllowFlag,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let key = one_key(&self.target, self.literal)?;
        let need = if self.load {
            SourceNeed::OneRow
        } else {
            SourceNeed::OneRowIfTyped
        };
        let mut caches = context.settings.caches(&self.options, need)?;
        let loading = self.loading(caches.of(key)?, key, context.run)?;
        context.catch_signals();
        let server = Server {
            touch: true,
            ..context.server_for(&caches)?
        };
        let mut store = Store::connect(server, &context.run.cancel)?;
        learn_only(&mut caches, &Selection::of_keys([key]))?;
        complete_formats(&mut store, &mut caches, context.run)?;
        context.report_learned(&caches);
        let layout = &caches.of(key)?.usable()?.format.layout;

        let get = Get {
            key,
            caches: &caches,
            loading,
            run: context.run,
        };
        let mut outcomes = Outcomes::listed(&OUTCOMES, context.output);
        let mut answer = None;
        let ended = get.run(
            store,
            &mut |payload| print(context.output, &layout.as_stored(payload)),
            &mut answer,
        );
        if let Some(Answer { report, payload }) = answer {
            let report = as_shown(report);
            if context.output.is_table()
                && ended.is_ok()
                && report.exit != Exit::Done
                && !report.exit.is_error()
            {
                let why = report
                    .detail()
                    .map_or(String::new(), |detail| format!(": {detail}"));
                let message = format!("{} is {}{why}", printable(key), report.outcome.name());
                let mut failure = Failure::usage(message);
                if report.outcome == Outcome::Missing && get.loading.is_none() {
                    failure = failure.fix(
                        "see which keys there are with: cachectl inspect\n\
                         or load it: pass --load with a configured source, or --exec or --query",
                    );
                }
                if matches!(report.reason, Some(Reason::HoldsOtherType(_))) {
                    failure = failure
                        .fix("to read a hash or a collection, name its type, as in --as hash");
                }
                context.console.error(&failure);
            }
            let data = payload.as_deref().map(Data::of).unwrap_or_default();
            outcomes.add_with(report, data, context.output);
        }
        let exit = outcomes.conclude(ended, context.output);
        if let (Err(failure), Some(loading)) = (&exit, &get.loading) {
            loading.intent.withdraw(failure);
        }
        Ok(exit?)
    }

    /// `None` where there is no source.
    fn loading(
        &self,
        cache: &Cache,
        key: &[u8],
        run: &Run,
    ) -> Result<Option<Loading<'static>>, Failure> {
        match cache.origin.source()? {
            None if self.load || self.background => {
                return Err(Failure::usage(format!("there is no source for {}", printable(key)))
                    .fix("give --exec, --query or --from; or configure exec or query, and pass --load"));
            }
            None => {
                let given = [
                    ("--dry-run", self.write.dry_run),
                    ("--backup", self.write.backup.is_some()),
                ];
                for (flag, _) in given.into_iter().filter(|(_, is_given)| *is_given) {
                    run.no_effect(flag, "with no source, get writes nothing");
                }
                return Ok(None);
            }
            Some(Source::File(file)) if self.background && !file.path.is_file() => {
                return Err(Failure::usage(format!(
                    "a detached process cannot read {}",
                    file.name()
                ))
                .fix("give a file, or leave out --background"));
            }
            Some(_) => {}
        }
        cache.lock.name.of(key)?;
        cache.check_lifetime(cache.usual_lifetime(), run)?;
        let detaches =
            self.background && !self.write.dry_run && std::env::var_os(DETACHED).is_none();
        Ok(Some(Loading {
            intent: self.write.intent("get", run),
            guard: self.allow.layout_guard(),
            in_background: if detaches { Some(&detach) } else { None },
        }))
    }
}

/// The payload's own bytes, except on a terminal, which they might steer.
fn print(output: &mut Output, payload: &[u8]) {
    if !output.is_table() {
        return;
    }
    match output.width {
        Some(_) => payload
            .split(|byte| *byte == b'\n')
            .for_each(|line| output.line(printable(line))),
        None => output.raw(&[payload, b"\n"].concat()),
    }
    output.flush();
}

/// Starts a copy of this process. It holds none of our pipes, so `$(...)` does not wait for it.
fn detach() -> Result<(), Failure> {
    let started = std::env::current_exe().and_then(|program| {
        let mut copy = Command::new(program);
        copy.args(std::env::args_os().skip(1)).env(DETACHED, "1");
        copy.stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        crate::platform::spawn_detached(copy)
    });
    started
        .map_err(|error| Failure::failed(format!("cannot start the background refresh: {error}")))
}
