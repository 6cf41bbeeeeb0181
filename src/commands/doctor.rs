//! `cachectl doctor`

use anyhow::Result;
use serde_json::json;

use super::shared::Context;
use crate::config::{Options, SourceNeed, option};
use crate::error::Exit;
use crate::ops::doctor::{self, Severity};
use crate::text::{count, printable};

const EXAMPLES: &str = "It exits 1 on a problem, and leaves no key behind. For each configured cache, or for --key, it samples keys and tries the source.

Examples:
  cachectl doctor
  cachectl doctor --url rediss://cache.internal:6380 --key 'cache:shop:{id}'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Also check that the database is set up for sync --follow
    #[arg(long)]
    follow: bool,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let with = |need| context.settings.caches(&self.options, need);
        let follows = self.follow
            || self.options.has(&option::TABLE)
            || self.options.has(&option::PUBLICATION);
        let sources = if follows {
            vec![with(SourceNeed::Changes)?]
        } else {
            vec![with(SourceNeed::AllRows)?, with(SourceNeed::OneRow)?]
        };
        let mut caches = with(SourceNeed::Nothing)?;
        let mut store = context.connect(&mut caches)?;
        let mut findings = Vec::new();
        let mut ended = doctor::examine(&mut store, &caches, context.run, &mut findings)
            .and_then(|()| doctor::examine_sources(&sources, context.run, &mut findings));
        if follows && ended.is_ok() {
            ended = doctor::examine_logs(&sources[0], context.run, &mut findings);
        }
        context.console.end_stage();

        let output = &mut *context.output;
        output.list("checks");
        for finding in &findings {
            let level = finding.level.name();
            let check = finding.check;
            output.record(&json!({ "check": check, "level": level, "cache": finding.cache, "message": finding.message, "fix": finding.fix }));
            let cache = finding
                .cache
                .as_ref()
                .map_or(String::new(), |name| format!("{name}: "));
            output.paragraph(
                &format!("{level:<8} {check:<12} "),
                &printable(cache + &finding.message),
            );
            for fix in finding.fix.iter().flat_map(|fix| fix.lines()) {
                output.paragraph(&format!("{:<8} {:<12} ", "", "fix"), &printable(fix));
            }
        }
        let [ok, warning, problem] = [Severity::Ok, Severity::Warning, Severity::Problem]
            .map(|level| findings.iter().filter(|f| f.level == level).count() as u64);
        output.member(
            "summary",
            &json!({ "total": findings.len(), "ok": ok, "warning": warning, "problem": problem }),
        );
        ended?;
        output.line(format!(
            "\n{}, {}",
            count(problem, "problem"),
            count(warning, "warning")
        ));
        Ok(if problem > 0 { Exit::No } else { Exit::Done })
    }
}
