//! `cachectl init`

mod file;
mod prose;
mod toml_text;

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::families::{Listing, MOST_ROWS, SampleFlag};
use super::shared::Context;
use crate::config::{LoginFlags, Remembered};
use crate::error::{Exit, Failure};

use crate::ops::families;
use crate::ops::init::{self, Database};
use crate::output::Output;
use crate::text::{count, excerpt, printable, shell_word};
use crate::time::Zone;

const DEFAULT_FILE: &str = "cachectl.toml";

const EXAMPLES: &str = "Examples:
  cachectl init --sql-url mysql://app@db.internal/shop
  cachectl init --url redis://cache.internal:6379 --output -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    login: LoginFlags,
    /// The file to write, which must not exist, or - for stdout
    #[arg(long, value_name = "FILE", default_value = DEFAULT_FILE)]
    output: PathBuf,
    /// The application's time zone [default: as its values show it]
    #[arg(long, value_parser = Zone::parse, allow_hyphen_values = true)]
    zone: Option<Zone>,
    #[command(flatten)]
    sample: SampleFlag,
}

/// All that `init` has found.
struct Findings<'a> {
    listing: Listing<'a>,
    database: Option<&'a Database>,
    connection: Vec<Remembered>,
}

impl Args {
    fn is_to_stdout(&self) -> bool {
        self.output == Path::new("-")
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let run = context.run;
        if !self.is_to_stdout() && self.output.symlink_metadata().is_ok() {
            return Err(exists(&self.output).into());
        }
        let source = context.settings.database(&self.login)?;
        let connection = context.settings.remembered(&self.login, source.as_ref());
        context.catch_signals();
        let mut store = context.store()?;
        let database = source
            .map(|source| Database::open(source, run))
            .transpose()?;
        let keyspace = families::survey(&mut store, &[], self.sample.keys(), run)?;
        let zone = self.zone.clone().unwrap_or_default();
        let drafts = init::describe(&keyspace, database.as_ref(), &zone, run)?;
        let findings = Findings {
            listing: Listing {
                keyspace: &keyspace,
                zone: &zone,
                drafts: &drafts,
            },
            database: database.as_ref(),
            connection,
        };
        context.console.end_stage();

        let text = file::text(&findings);
        if !self.is_to_stdout() {
            create(&self.output, &text)?;
        } else if context.output.is_table() {
            context.output.raw(text.as_bytes());
            return Ok(Exit::Done);
        }
        self.document(&findings.listing, &text, context.output);
        findings.listing.print(MOST_ROWS, context.output);
        self.conclude(&findings, context.output);
        Ok(Exit::Done)
    }

    fn document(&self, listing: &Listing, text: &str, output: &mut Output) {
        output.list("families");
        for (sampled, mut record) in listing.keyspace.families.iter().zip(listing.records()) {
            let draft = listing.draft_of(sampled);
            let learned = draft.and_then(|draft| Some(&draft.table.as_ref()?.learned));
            record["cache"] = json!(
                draft
                    .filter(|draft| draft.is_active())
                    .map(|draft| &draft.name)
            );
            record["pairs"] = json!(learned.map(|learned| learned.pairs));
            record["reproduced"] = json!(learned.map(|learned| learned.reproduced));
            record["to_do"] = json!(draft.and_then(prose::gap));
            output.record(&record);
        }
        output.member("scan", &listing.scan());
        if self.is_to_stdout() {
            output.member("file", &());
        } else {
            output.member("file", &self.output.to_string_lossy());
        }
        output.member("config", &text);
    }

    fn conclude(&self, findings: &Findings, output: &mut Output) {
        let drafts = findings.listing.drafts;
        let active = drafts.iter().filter(|draft| draft.is_active()).count();
        let mut summary = format!(
            "\nwrote {} with {}",
            self.name(),
            count(active as u64, "cache")
        );
        if drafts.len() > active {
            summary += &format!(", and {} commented out", drafts.len() - active);
        }
        output.line(summary);
        if findings.database.is_some() {
            for draft in drafts.iter().take(MOST_ROWS) {
                let label = format!("  {}: ", excerpt(&draft.name, 30));
                output.paragraph(&label, &prose::status(draft));
                for risk in prose::risks(draft) {
                    output.paragraph("    check: ", &risk);
                }
            }
        }

        output.line("\nnext:");
        for variable in findings
            .connection
            .iter()
            .filter_map(|option| option.to_export)
        {
            output.line(format!(
                "  export {variable}=...   # the URL that you gave, with its password"
            ));
        }
        let mut config = String::new();
        if self.output != Path::new(DEFAULT_FILE) {
            config = format!(" --config {}", shell_word(&self.output.to_string_lossy()));
        }
        if !drafts.iter().any(|draft| draft.gap.is_none()) {
            output.paragraph(
                "  ",
                &format!("fill in {} as its comments say, then", self.name()),
            );
        }
        output.line(format!("  cachectl preheat{config}"));
    }

    fn name(&self) -> String {
        printable(self.output.as_os_str().as_encoded_bytes())
    }
}

fn exists(path: &Path) -> Failure {
    Failure::usage(format!("{} already exists", path.display()))
        .fix("pass --output FILE to write another, or --output - to print it")
}

fn create(path: &Path, text: &str) -> Result<(), Failure> {
    let unwritable = |error: io::Error| format!("cannot write {}: {error}", path.display());
    let mut file = match OpenOptions::new().write(true).create_new(true).open(path) {
        Ok(file) => file,
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Err(exists(path)),
        Err(error) => return Err(Failure::usage(unwritable(error)).fix("check --output")),
    };
    file.write_all(text.as_bytes()).map_err(|error| {
        // Half a file would be read as a whole one, and would stop the next try.
        let _ = std::fs::remove_file(path);
        Failure::failed(unwritable(error))
    })
}
