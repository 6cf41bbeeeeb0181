//! Tries a source as the commands would use it, and changes nothing.

use super::finding::{CheckLevel, SourceCheck};
use super::{Shape, Source, check, sql};
use crate::run::Run;
use crate::text::count;

/// The steps in the order tried. Those that depend on one that failed are left out.
pub fn examine(source: &Source, shape: &Shape, run: &Run) -> Vec<SourceCheck> {
    match source {
        Source::Sql(database) => sql::examine(database, shape, run),
        Source::File(file) if file.is_stdin() => {
            vec![SourceCheck::new(
                "file",
                CheckLevel::Skipped,
                "stdin is not read",
            )]
        }
        Source::File(_) => vec![examine_file(source, shape, run)],
        Source::Exec { .. } => {
            let message = "the --exec command is not run, because it needs a real key";
            vec![SourceCheck::new("command", CheckLevel::Skipped, message)]
        }
    }
}

fn examine_file(source: &Source, shape: &Shape, run: &Run) -> SourceCheck {
    let rows = check(source, shape, run).and_then(|checked| {
        checked.all_good(false)?;
        Ok(checked.rows)
    });
    match rows {
        Ok(rows) => {
            let message = format!("{} has {}", source.name(), count(rows, "good row"));
            SourceCheck::new("file", CheckLevel::Ok, message)
        }
        Err(failure) => SourceCheck::failed("file", CheckLevel::Problem, failure),
    }
}
