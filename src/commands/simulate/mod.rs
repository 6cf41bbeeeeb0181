//! `cachectl simulate`

mod flags;
mod json;
mod plan;
mod terminal;
mod vary;
mod warnings;

use std::path::Path;

use anyhow::Result;

use super::shared::Context;
use crate::error::{Exit, Failure};
use crate::simulate::report::StudyReport;
use crate::simulate::report::file::Destination;
use crate::simulate::report::html;
use crate::simulate::workload::Workload;
use crate::simulate::{search, study};
pub use flags::Args;

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        if self.list {
            warnings::beside_list(self, context.run);
            json::list(context.output);
            terminal::list(context.output);
            return Ok(Exit::Done);
        }
        let page = self.report.as_deref().map(page_destination).transpose()?;
        let key_list = self.key_list_destination()?;
        let (study, variants) = plan::study(self, context)?;
        warnings::before_the_run(self, &study, &variants, context);
        context.catch_signals();
        let mut store = None;
        if self.live {
            context.announce(store.insert(context.store()?))?;
        }

        let mut results = Vec::new();
        let ended = match self.find_max {
            Some(setting) => {
                search::find_max(&study, setting, &variants[0], context.run, &mut results).map(Some)
            }
            None => study
                .run(&variants, store.as_mut(), context.run, &mut results)
                .map(|()| None),
        };
        context.console.end_stage();
        let found = ended.as_ref().ok().and_then(Option::as_ref);
        // Of a search, only the last run is the answer.
        let judged = match found {
            Some(_) => &results[results.len() - 1..],
            None => &results[..],
        };
        if ended.is_ok() {
            warnings::after_the_run(&study, &variants, judged, context.run);
        }
        let is_half_a_search = self.find_max.is_some() && found.is_none();
        let report = StudyReport::new(&study, &results, found).filter(|_| !is_half_a_search);
        json::results(&study, &variants[0], report.as_ref(), context.output);
        if let Some(report) = &report {
            terminal::results(report, context.output);
        }
        ended.as_ref().map_err(Failure::clone)?;

        if let (Some(page), Some(report)) = (page, &report) {
            page.write(html::render(report).as_bytes())?;
        }
        if let (Some(key_list), Workload::Trace(trace)) = (key_list, &study.workload) {
            key_list.write(&trace.key_list(context.run))?;
        }
        study::judge(judged)?;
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
