//! `cachectl simulate`

mod flags;
mod inputs;
mod json;
mod plan;
mod settings;
mod terminal;
mod vary;

use std::path::Path;

use anyhow::Result;

use super::shared::Context;
use crate::error::{Exit, Failure};
use crate::simulate::report::file::Destination;
use crate::simulate::report::{Report, html};
use crate::simulate::study;
use crate::simulate::workload::Workload;
pub use flags::Args;

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        if self.list {
            plan::warn_beside_list(self, context.run);
            json::list(context.output);
            terminal::list(context.output);
            return Ok(Exit::Done);
        }
        let page = self.report.as_deref().map(page_destination).transpose()?;
        let key_list = self.key_list_destination()?;
        let study = plan::study(self, context)?;
        context.catch_signals();
        let mut store = None;
        if self.live {
            context.announce(store.insert(context.store()?))?;
        }

        let mut outcomes = Vec::new();
        let ended = study.run(store.as_mut(), context.run, &mut outcomes);
        context.console.end_stage();
        if ended.is_ok() {
            plan::warn_of_missed_crash(&study, &outcomes, context.run);
            plan::warn_of_uneventful_runs(&outcomes, context.run);
        }
        let report = Report::new(&study, &outcomes);
        json::results(self.scenario, &study, report.as_ref(), context.output);
        if let Some(report) = &report {
            terminal::results(report, context.output);
        }
        ended?;

        if let (Some(page), Some(report)) = (page, &report) {
            page.write(html::render(report).as_bytes())?;
        }
        if let (Some(key_list), Workload::Trace(trace)) = (key_list, &study.workload) {
            key_list.write(&trace.key_list(context.run))?;
        }
        study::judge(&outcomes)?;
        Ok(Exit::Done)
    }

    fn key_list_destination(&self) -> Result<Option<Destination>, Failure> {
        let Some(path) = &self.hottest_to else {
            return Ok(None);
        };
        if let Ok(target) = path.canonicalize()
            && target.is_file()
            && self
                .trace
                .iter()
                .any(|trace| trace.canonicalize().is_ok_and(|trace| trace == target))
        {
            let message = format!("--hottest-to would overwrite the trace {}", path.display());
            return Err(Failure::usage(message).fix("give another name"));
        }
        Destination::check("--hottest-to", path).map(Some)
    }
}

fn page_destination(path: &Path) -> Result<Destination, Failure> {
    let is_page = path
        .extension()
        .is_some_and(|end| end == "html" || end == "htm");
    if path.is_file() && !is_page {
        let message = format!("--report would overwrite {}", path.display());
        return Err(Failure::usage(message).fix("give a name that ends in .html"));
    }
    Destination::check("--report", path)
}
