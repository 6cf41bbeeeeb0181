//! `cachectl init`

mod file;
mod prose;
mod toml_text;
mod update;

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::families::{FamilyListing, MOST_ROWS, SampleFlag};
use super::shared::Context;
use crate::cache::{Caches, sample};
use crate::config::{ConfigText, DEFAULT_FILE, Options, SourceNeed};
use crate::error::{Exit, Failure};
use crate::ops::families;
use crate::ops::init::{self, Database};
use crate::output::Output;
use crate::store::Tracking;
use crate::text::{count, excerpt, printable, shell_word};
use crate::time::Zone;
use file::Discovery;
use update::FileEdit;

const EXAMPLES: &str = "Examples:
  cachectl init --sql-url mysql://app@db.internal/shop
  cachectl init --url redis://cache.internal:6379 --output -
  cachectl init --update";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    /// Update the existing config file: replace unproven guesses, and add new fields and caches
    ///
    /// Your own lines and comments stay. With --output - it only prints the new file.
    #[arg(long)]
    update: bool,
    /// The file to write, which must not exist, or - for stdout [default: cachectl.toml]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The application's time zone [default: as its values show it]
    #[arg(long, value_parser = Zone::parse, allow_hyphen_values = true)]
    zone: Option<Zone>,
    #[command(flatten)]
    sample: SampleFlag,
}

enum FileTarget {
    Stdout,
    New(PathBuf),
    /// The config file itself.
    Existing(PathBuf),
}

impl FileTarget {
    fn path(&self) -> Option<&Path> {
        match self {
            FileTarget::Stdout => None,
            FileTarget::New(path) | FileTarget::Existing(path) => Some(path),
        }
    }

    fn name(&self) -> String {
        printable(
            self.path()
                .unwrap_or(Path::new("-"))
                .as_os_str()
                .as_encoded_bytes(),
        )
    }

    /// What the next command needs, to read this file.
    fn flag(&self) -> String {
        match self.path().filter(|path| *path != Path::new(DEFAULT_FILE)) {
            Some(path) => format!(" --config {}", shell_word(&path.to_string_lossy())),
            None => String::new(),
        }
    }
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let run = context.run;
        let target = self.target(context)?;
        let source = context.settings.database(&self.options)?;
        let connection = context.settings.remembered(&self.options, source.as_ref());
        let zone = self.zone.clone().unwrap_or_default();
        let mut configured = self.update.then(|| self.configured(context)).transpose()?;
        let mut store = context.store()?;
        let database = source
            .map(|source| Database::open(source, run))
            .transpose()?;
        let mut keyspace = families::survey(&mut store, &[], self.sample.keys(), run)?;
        families::read_collections(&mut store, &mut keyspace.families)?;
        if let Some((_, caches)) = &mut configured {
            sample::take_layouts(&mut store, caches)?;
        }
        let known = configured
            .as_ref()
            .map_or(&[][..], |(_, caches)| &caches.configured);
        let drafts = init::describe(&mut store, &keyspace, known, database.as_ref(), &zone, run)?;
        let findings = Discovery {
            listing: FamilyListing {
                keyspace: &keyspace,
                zone: &zone,
                drafts: &drafts,
            },
            database: database.as_ref(),
            connection,
            can_watch: database.is_some() && Tracking::is_allowed(&store),
        };
        let (text, changes) = match configured {
            Some((mut text, caches)) => {
                let mut changes = update::payloads(&mut text, &caches, &mut store, run)?;
                changes.extend(file::append_new(&findings.listing, &mut text));
                (text.finish()?, Some(changes))
            }
            None => (file::text(&findings), None),
        };
        context.console.end_stage();

        match &target {
            FileTarget::New(path) => create(path, &text)?,
            FileTarget::Existing(path) => replace(path, &text)?,
            FileTarget::Stdout if context.output.is_table() => {
                context.output.raw(text.as_bytes());
                return Ok(Exit::Done);
            }
            FileTarget::Stdout => {}
        }
        let output = &mut *context.output;
        document(&findings.listing, &text, &target, output);
        match changes {
            Some(changes) => conclude_update(&changes, &target, output),
            None => {
                findings.listing.print(MOST_ROWS, output);
                conclude(&findings, &target, output);
            }
        }
        Ok(Exit::Done)
    }

    fn target(&self, context: &Context) -> Result<FileTarget, Failure> {
        let config = context.settings.path().filter(|_| self.update);
        let path = self
            .output
            .as_deref()
            .or(config)
            .unwrap_or(Path::new(DEFAULT_FILE));
        let is_config = |config: &Path| config.canonicalize().ok() == path.canonicalize().ok();
        if path == Path::new("-") {
            Ok(FileTarget::Stdout)
        } else if config.is_some_and(is_config) {
            Ok(FileTarget::Existing(path.to_owned()))
        } else if path.symlink_metadata().is_ok() {
            Err(exists(path))
        } else {
            Ok(FileTarget::New(path.to_owned()))
        }
    }

    /// The file to update, and its caches with their sources.
    fn configured(&self, context: &Context) -> Result<(ConfigText, Caches), Failure> {
        let settings = &context.settings;
        let path = settings.path().ok_or_else(|| {
            Failure::usage("there is no config file to update")
                .fix("leave out --update to write one, or name it with --config")
        })?;
        let typed = &self.options;
        if settings.cache_is_chosen(typed) {
            return Err(
                Failure::usage("init --update covers the whole file").fix("leave out --cache")
            );
        }
        let mut caches = settings.caches(typed, SourceNeed::AllRows)?;
        let by_key = settings.caches(typed, SourceNeed::OneRow)?.configured;
        for (cache, by_key) in caches.configured.iter_mut().zip(by_key) {
            if matches!(cache.origin.source, Ok(None)) {
                cache.origin = by_key.origin;
            }
            if let (None, Some(zone)) = (cache.format.zone.name(), &self.zone) {
                cache.format.zone = zone.clone();
            }
        }
        Ok((ConfigText::read(path)?, caches))
    }
}

fn document(listing: &FamilyListing, text: &str, target: &FileTarget, output: &mut Output) {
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
        record["unproven"] = json!(learned.map(|learned| learned.payload.unproven_members()));
        record["to_do"] = json!(draft.and_then(prose::gap));
        output.record(&record);
    }
    output.member("scan", &listing.scan());
    output.member("file", &target.path().map(Path::to_string_lossy));
    output.member("config", &text);
}

fn conclude_update(changes: &[FileEdit], target: &FileTarget, output: &mut Output) {
    output.member(
        "changes",
        &changes.iter().map(FileEdit::record).collect::<Vec<_>>(),
    );
    if changes.iter().any(FileEdit::is_an_edit) {
        output.line(format!("updated {}", target.name()));
    } else {
        output.line(format!("nothing new was learned for {}", target.name()));
    }
    changes.iter().for_each(|change| change.print(output));
    output.line(format!(
        "\nnext:\n  cachectl preheat{} --dry-run",
        target.flag()
    ));
}

fn conclude(findings: &Discovery, target: &FileTarget, output: &mut Output) {
    let drafts = findings.listing.drafts;
    let active = drafts.iter().filter(|draft| draft.is_active()).count();
    let mut summary = format!(
        "\nwrote {} with {}",
        target.name(),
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
    if !drafts.iter().any(|draft| draft.gap.is_none()) {
        output.paragraph(
            "  ",
            &format!("fill in {} as its comments say, then", target.name()),
        );
    }
    output.line(format!("  cachectl preheat{}", target.flag()));
}

fn exists(path: &Path) -> Failure {
    let flag = FileTarget::New(path.to_owned()).flag();
    Failure::usage(format!("{} already exists", path.display())).fix(format!(
        "pass --output FILE to write another, or --output - to print it\n\
         to learn again for this one, run cachectl init --update{flag}"
    ))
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

/// In one step, so that no reader sees half of it.
fn replace(path: &Path, text: &str) -> Result<(), Failure> {
    let replaced = || -> io::Result<()> {
        let path = path.canonicalize()?;
        if std::fs::read(&path)? == text.as_bytes() {
            return Ok(());
        }
        let mut new = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        new.write_all(text.as_bytes())?;
        new.as_file()
            .set_permissions(path.metadata()?.permissions())?;
        new.persist(&path)?;
        Ok(())
    };
    replaced().map_err(|error| {
        Failure::usage(format!("cannot write {}: {error}", path.display()))
            .fix("it stays as it was; pass --output - to print the new text")
    })
}
