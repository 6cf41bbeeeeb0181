//! `cachectl simulate`

mod settings;
mod terminal;

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::shared::Context;
use crate::error::{Exit, Failure};
use crate::simulate::assertion::{Assertion, Checked, unknown_strategy};
use crate::simulate::html::{self, Page};
use crate::simulate::{self, Metrics, Scenario, Setup, Start, Strategy, forecast, verdict};
use crate::text::{count, number, shell_word};
use crate::time::{HOUR, SECOND, Zone, duration};
use crate::value::envelope::Layout;
use settings::SetupFlags;

const EXAMPLES: &str =
    "The model uses virtual time and needs no server. The origin is simulated in live runs too.

Examples:
  cachectl simulate
  cachectl simulate --scenario avalanche --strategy all --report avalanche.html
  cachectl simulate --rate 5000 --assert 'logical.p99_ms<5'
  cachectl simulate --live --url 127.0.0.1:6380";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The strategies to compare, or all
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        default_value = "none,mutex,logical"
    )]
    strategy: Vec<String>,
    /// A preset that the other flags override
    #[arg(long, value_name = "NAME", default_value = "breakdown")]
    scenario: Scenario,
    /// Explain the strategies and the scenarios
    #[arg(long)]
    list: bool,
    /// Use a real Redis, real locks and the wall clock, under a key prefix that is removed after
    #[arg(long)]
    live: bool,
    /// Start the model from the expiries of these keys in a real cache, which is only read
    #[arg(long, value_name = "PATTERN", conflicts_with_all = ["live", "keys", "cold", "stagger"])]
    from_cache: Option<String>,
    /// The layout of those keys, if it is not recognised
    #[arg(long, value_name = "TEMPLATE", value_parser = Layout::parse, requires = "from_cache", hide_short_help = true)]
    envelope: Option<Layout>,
    /// The application's time zone, for those keys
    #[arg(long, value_parser = Zone::parse, requires = "from_cache", allow_hyphen_values = true, hide_short_help = true)]
    zone: Option<Zone>,
    /// Exit 1 unless this holds, as in 'logical.p99_ms<5'; may be repeated
    #[arg(long = "assert", value_name = "CHECK", value_parser = Assertion::parse)]
    assertions: Vec<Assertion>,
    /// Also write one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    settings: SetupFlags,
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        if self.list {
            terminal::list(context.output);
            return Ok(Exit::Done);
        }
        let strategies = self.strategies()?;
        self.assertions
            .iter()
            .try_for_each(|assertion| assertion.fits(&strategies))?;
        let mut setup = self.scenario.setup();
        if self.from_cache.is_some() {
            setup.ttl = Duration::from_secs(30 * 60);
            setup.zipf = 0.0;
        }
        self.settings.apply(&mut setup);
        let typed = self.settings.words();
        setup.check(self.live)?;
        let is_page = |path: &&PathBuf| {
            path.extension()
                .is_some_and(|end| end == "html" || end == "htm")
        };
        if let Some(path) = self
            .report
            .as_ref()
            .filter(|path| path.is_file() && !is_page(path))
        {
            Err(
                Failure::usage(format!("--report would overwrite {}", path.display()))
                    .fix("give a name that ends in .html"),
            )?;
        }
        context.catch_signals();
        let expiries = self
            .from_cache
            .as_ref()
            .map(|pattern| self.read_cache(pattern, &mut setup, &typed, context))
            .transpose()?;
        let mut store = self.live.then(|| context.store()).transpose()?;
        let unwritable = |error: std::io::Error| {
            Failure::usage(format!("cannot write the report: {error}")).fix("check --report")
        };
        let report = self
            .report
            .as_ref()
            .map(File::create)
            .transpose()
            .map_err(unwritable)?;
        match &store {
            Some(store) => context.announce(store)?,
            None if expiries.is_none() && context.settings.url_is_typed() => {
                context.run.note(
                    "this is the model, which does not use --url; add --live to run on that server",
                );
            }
            None => {}
        }

        let mut results = Vec::new();
        let ended = strategies.iter().try_for_each(|strategy| {
            let metrics = match &mut store {
                Some(store) => simulate::on_redis(&setup, *strategy, store, context.run),
                None => simulate::on_model(
                    &setup,
                    *strategy,
                    expiries.as_deref().map_or(Start::AsSetUp, Start::From),
                    context.run,
                ),
            };
            metrics.map(|metrics| results.push(metrics))
        });
        context.console.end_stage();

        let checked: Vec<Checked> = self
            .assertions
            .iter()
            .filter(|_| ended.is_ok())
            .map(|each| each.check(&results))
            .collect();
        let page = Page {
            title: self.title(&setup),
            verdict: verdict::sentences(&results, &setup),
            results: &results,
            checked: &checked,
            command: self.command(&typed),
        };
        self.print(&page, &setup, context);
        ended?;
        if let Some(mut file) = report {
            file.write_all(html::render(&page)?.as_bytes())
                .map_err(|error| Failure::failed(format!("cannot write the report: {error}")))?;
        }
        Ok(judge(&results, &checked)?)
    }

    fn strategies(&self) -> Result<Vec<Strategy>, Failure> {
        let mut chosen = Vec::new();
        for name in &self.strategy {
            let named = match name.as_str() {
                "all" => Strategy::ALL.map(|known| known.0).into(),
                name => vec![Strategy::named(name).ok_or_else(|| unknown_strategy(name))?],
            };
            chosen.extend(
                named
                    .into_iter()
                    .filter(|strategy| !chosen.contains(strategy))
                    .collect::<Vec<_>>(),
            );
        }
        Ok(chosen)
    }

    /// Unless told otherwise, the run then lasts until the last key has expired, or for an hour.
    fn read_cache(
        &self,
        pattern: &str,
        setup: &mut Setup,
        typed: &[String],
        context: &Context,
    ) -> Result<Vec<i64>, Failure> {
        let mut store = context.store()?;
        let zone = self.zone.clone().unwrap_or_default();
        let expiries = forecast::expiries(
            &mut store,
            pattern,
            self.envelope.as_ref(),
            &zone,
            setup.seed,
            context.run,
        )?;
        (setup.keys, setup.cold) = (expiries.len() as u32, false);
        if !typed.iter().any(|word| word.starts_with("--duration=")) {
            let last = expiries.iter().copied().max().unwrap_or(0).clamp(0, HOUR);
            setup.duration =
                Duration::from_secs(((last + last / 10 + 10 * SECOND) / SECOND).unsigned_abs());
        }
        setup.check(false).map(|()| expiries)
    }

    fn title(&self, setup: &Setup) -> String {
        let show = |length: Duration| duration::show(duration::millis(length));
        let rate = if setup.rate.fract() == 0.0 {
            number(setup.rate as u64)
        } else {
            setup.rate.to_string()
        };
        format!(
            "{} ({}): {rate} requests/s for {}, {}, TTL {}, loads take {}",
            self.from_cache
                .as_ref()
                .map_or(self.scenario.about().0, |_| "forecast"),
            self.engine(),
            show(setup.duration),
            count(setup.keys.into(), "key"),
            show(setup.ttl),
            show(setup.origin_latency),
        )
    }

    fn engine(&self) -> &'static str {
        if self.live { "live" } else { "model" }
    }

    /// The command that gives this result again. It leaves out the server, and so any password.
    fn command(&self, typed: &[String]) -> String {
        let mut words = vec![
            format!("--scenario={}", self.scenario.about().0),
            format!("--strategy={}", self.strategy.join(",")),
        ];
        words.extend(typed.iter().cloned());
        words.extend(self.live.then(|| "--live".to_owned()));
        words.extend(
            self.from_cache
                .iter()
                .map(|pattern| format!("--from-cache={pattern}")),
        );
        words.extend(
            self.envelope
                .iter()
                .map(|layout| format!("--envelope={layout}")),
        );
        words.extend(
            self.zone
                .iter()
                .filter_map(Zone::name)
                .map(|zone| format!("--zone={zone}")),
        );
        words
            .iter()
            .fold("cachectl simulate".to_owned(), |command, word| {
                command + " " + &shell_word(word)
            })
    }

    fn print(&self, page: &Page, setup: &Setup, context: &mut Context) {
        let (output, results) = (&mut *context.output, page.results);
        output.list("strategies");
        results.iter().for_each(|metrics| output.record(metrics));
        output.member("engine", &self.engine());
        output.member("scenario", &self.scenario.about().0);
        output.member("seed", &setup.seed);
        output.member(
            "valid",
            &results.iter().filter_map(|metrics| metrics.valid).min(),
        );
        output.member(
            "lag_p99_ms",
            &results
                .iter()
                .filter_map(|metrics| metrics.lag_p99_ms)
                .reduce(f64::max),
        );
        output.member("verdict", &page.verdict);
        output.member("assertions", &page.checked);
        output.member("command", &page.command);
        if !results.is_empty() {
            terminal::results(page, setup, output);
        }
    }
}

fn judge(results: &[Metrics], checked: &[Checked]) -> Result<Exit, Failure> {
    if let Some(metrics) = results.iter().find(|metrics| metrics.valid == Some(false)) {
        let lag = verdict::millis(metrics.lag_p99_ms.unwrap_or(0.0));
        let message = format!(
            "the live run is invalid: under {}, the generator fell behind (p99 lag {lag}) or lost its connection",
            metrics.name
        );
        return Err(
            Failure::new(Exit::No, message).fix("lower --rate, or run it on a quieter machine")
        );
    }
    let failed = checked
        .iter()
        .filter(|each| !each.passed)
        .map(|each| format!("{} (it is {})", each.assertion, each.actual));
    match failed.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => Ok(Exit::Done),
        failed => Err(Failure::new(
            Exit::No,
            format!("assertion failed: {failed}"),
        )),
    }
}
