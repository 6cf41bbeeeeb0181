//! `cachectl doctor`

use anyhow::Result;
use serde_json::json;

use super::shared::Context;
use crate::config::Need;
use crate::config::{CacheFlags, CacheOptions};
use crate::error::Exit;
use crate::ops::doctor::{self, Level};
use crate::text::{count, printable};

const EXAMPLES: &str = "It exits 1 on a problem, and leaves no key behind. Keys are sampled for each configured cache, or for --key.

Examples:
  cachectl doctor
  cachectl doctor --url rediss://cache.internal:6380 --key 'cache:shop:{id}'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    cache: CacheFlags,
}

impl Args {
    fn options(&self) -> CacheOptions {
        self.cache.options()
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = context.settings.caches(&self.options(), Need::Nothing)?;
        let mut store = context.connect(&mut caches)?;
        let mut findings = Vec::new();
        let ended = doctor::examine(&mut store, &caches, context.run, &mut findings);

        let output = &mut *context.output;
        output.list("checks");
        for finding in &findings {
            let (level, check) = (finding.level.name(), finding.check);
            output.record(&json!({ "check": check, "level": level, "cache": finding.cache, "message": finding.message, "fix": finding.fix }));
            let cache = finding
                .cache
                .as_ref()
                .map_or(String::new(), |name| format!("{name}: "));
            output.paragraph(
                &format!("{level:<8} {check:<12} "),
                &printable(cache + &finding.message),
            );
            if let Some(fix) = &finding.fix {
                output.paragraph(&format!("{:<8} {:<12} ", "", "fix"), &printable(fix));
            }
        }
        let [ok, warning, problem] = [Level::Ok, Level::Warning, Level::Problem]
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
