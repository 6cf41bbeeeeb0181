//! The flags and the run that `expire`, `promote` and `sweep` share.

use std::path::PathBuf;

use super::{Context, Outcomes, Selectors};
use crate::cache::backup::Backup;
use crate::cache::edits::{Edit, Editor};
use crate::cache::outcome::Outcome;
use crate::cache::survey::Selection;
use crate::cache::{Cache, Caches};
use crate::config::RateFlag;
use crate::error::{Exit, Failure};
use crate::store::Store;
use crate::text::count;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Guard {
    /// Replace values of another layout or type
    Layout,
    /// Load more than fits in the server's memory
    Memory,
    /// Keep refreshing from a file
    Snapshot,
}

#[derive(clap::Args)]
pub struct AllowFlag {
    /// Override these guards
    #[arg(long, value_name = "GUARD", value_delimiter = ',')]
    allow: Vec<Guard>,
}

impl AllowFlag {
    pub fn allows(&self, guard: Guard) -> bool {
        self.allow.contains(&guard)
    }
}

#[derive(clap::Args)]
pub struct BackupFlag {
    /// First save each old value to this new file, for cachectl restore
    #[arg(long, value_name = "FILE")]
    backup: Option<PathBuf>,
}

impl BackupFlag {
    pub fn create(&self, command: &str, store: &Store) -> Result<Option<Backup>, Failure> {
        self.backup
            .as_ref()
            .map(|path| Backup::create(path, command, store))
            .transpose()
    }
}

#[derive(clap::Args)]
pub struct BulkFlags {
    #[command(flatten)]
    pub selectors: Selectors,
    /// Act on a pattern, instead of only reporting what would be done
    #[arg(long, short)]
    yes: bool,
    /// Only report, even for named keys
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    #[command(flatten)]
    backup: BackupFlag,
    #[command(flatten)]
    pub rate: RateFlag,
}

impl BulkFlags {
    pub fn is_preview(&self, selection: &Selection) -> bool {
        self.dry_run || !self.yes && !selection.patterns.is_empty()
    }
}

pub struct Bulk<'a> {
    pub command: &'static str,
    pub flags: &'a BulkFlags,
    pub preview: bool,
    pub edit: Edit<'a>,
    /// The outcomes that are this command's own.
    pub outcomes: &'a [Outcome],
}

impl Bulk<'_> {
    pub fn run(
        self,
        context: &mut Context,
        store: &mut Store,
        selection: &Selection,
        caches: &Caches,
    ) -> Result<Exit, Failure> {
        let rate = Cache::slowest(selection.caches(caches)?);
        let mut backup = None;
        if !self.preview {
            context.announce(store)?;
            backup = self.flags.backup.create(self.command, store)?;
        }
        let mut run = Editor {
            edit: self.edit,
            preview: self.preview,
            rate,
            backup,
            run: context.run,
        };
        let mut outcomes = Outcomes::listed(
            &[self.outcomes, &Outcomes::OF_ANY_EDIT].concat(),
            context.output,
        );
        let ended = run.over(store, selection, caches, &mut |report| {
            outcomes.add(report, context.output)
        });
        context.finish_edit(outcomes, ended, self.preview)
    }
}

impl Outcomes {
    pub const OF_ANY_EDIT: [Outcome; 6] = [
        Outcome::Planned,
        Outcome::Skipped,
        Outcome::Missing,
        Outcome::Refused,
        Outcome::Superseded,
        Outcome::Failed,
    ];
}

impl Context<'_> {
    pub fn finish_edit(
        &mut self,
        outcomes: Outcomes,
        ended: Result<(), Failure>,
        preview: bool,
    ) -> Result<Exit, Failure> {
        let planned = outcomes.count(Outcome::Planned);
        let exit = outcomes.finish(ended, self.output, self.console);
        self.output.member("preview", &preview);
        if preview && planned > 0 {
            self.output.line(format!(
                "This is a preview: nothing was changed. Pass --yes to act on {}.",
                count(planned, "key")
            ));
        }
        exit
    }
}
