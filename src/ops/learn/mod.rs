//! `--learn`: gives a cache the format that its live values and their rows show.

mod pairs;

use std::sync::Arc;

use crate::cache::Cache;
use crate::error::Failure;
use crate::event::value::ValueEvent;
use crate::event::{Event, Level};
use crate::json::Tags;
use crate::run::Run;
use crate::source::Source;
use crate::store::Store;
use crate::text::{count, list};
use crate::value::learn::{self, Learned};

/// Does nothing unless the cache is still to be learned, and the command takes its rows.
pub fn apply(cache: &mut Cache, store: &mut Store, run: &Run) -> Result<(), Failure> {
    if !cache.format.learn {
        return Ok(());
    }
    if let Ok(Some(Source::File(file))) = &mut cache.origin.source {
        file.make_rereadable(run)?;
    }
    let Some(source) = cache.origin.source()? else {
        return Ok(());
    };
    if cache.template().is_none() {
        return Err(
            Failure::usage("--learn needs to know which keys are the cache's")
                .fix("pass a template such as --key 'cache:shop:{id}'"),
        );
    }
    let pairs = pairs::gather(store, cache, source, run)?;
    let format = &cache.format;
    let named = format.layout_is_named.then_some(&format.layout);
    let mut learned = learn::learn(&pairs, named, &format.zone)?;
    if !learned.is_convincing() {
        return Err(unconvincing(&learned, source));
    }
    if let Some(named) = named
        && !named.reads_like(&learned.layout)
    {
        learned.layout = named.clone();
    }
    if format.lifetime_is_named {
        learned.lifetime = None;
    }
    report(&learned, cache, run)?;

    let format = &mut cache.format;
    format.learn = false;
    format.tags = Tags::Required;
    format.adopt(learned.layout.clone());
    if let Some(lifetime) = learned.lifetime {
        format.adopt_lifetime(lifetime);
    }
    if let Some(zone) = &learned.zone {
        format.zone = zone.clone();
    }
    cache.origin.shape.zone = format.zone.clone();
    cache.origin.shape.payload = Some(learned.payload.clone());
    format.learned = Some(Arc::new(learned));
    Ok(())
}

fn unconvincing(learned: &Learned, source: &Source) -> Failure {
    let mut message = format!(
        "the rows of {} do not explain {}",
        source.name(),
        count(learned.pairs as u64, "live value")
    );
    let mut members = learned.unexplained();
    members.retain(|path| !path.is_empty());
    if !members.is_empty() {
        message += &format!(": no column has {}", list(members));
    }
    Failure::usage(message).fix(
        "check that the source and --key belong together, and that the query selects what is cached; \
         or give the format with --envelope and --payload",
    )
}

/// Says what was learned and what is in doubt. `--strict` makes a risky doubt a refusal.
fn report(learned: &Learned, cache: &Cache, run: &Run) -> Result<(), Failure> {
    run.emit(ValueEvent::Learned {
        cache: cache.name.as_deref(),
        learned,
    });
    let findings = learned.findings.iter().map(ValueEvent::Undecided);
    let mut risks = Vec::new();
    for finding in findings {
        if cache.format.strict && finding.level() == Level::Warning {
            risks.push(finding.text());
        } else {
            run.emit(finding);
        }
    }
    if risks.is_empty() {
        return Ok(());
    }
    let fix = match learned.unexplained()[..] {
        [] => "put the lines above in the config file in place of --learn or learn = true, \
               and settle these there"
            .to_owned(),
        ref members => format!("add {} to the query, and run this again", list(members)),
    };
    let risks = risks.join("\n");
    Err(Failure::usage(format!(
        "--strict refuses a format with open doubts:\n{risks}"
    ))
    .fix(fix))
}
