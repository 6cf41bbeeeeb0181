//! The flags that the writers share.

use std::path::PathBuf;

use super::Selectors;
use crate::cache::Selection;
use crate::run::Run;
use crate::write::{Intent, LayoutGuard, MemoryGuard};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Guard {
    /// Replace values that have another format or Redis type
    Layout,
    /// Load more than fits in the server's memory
    Memory,
    /// Keep refreshing from a file, although its rows grow old
    Snapshot,
}

#[derive(clap::Args)]
pub struct AllowFlag {
    /// Write even if these safety checks object
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    allow: Vec<Guard>,
}

impl AllowFlag {
    pub fn allows(&self, guard: Guard) -> bool {
        self.allow.contains(&guard)
    }

    pub fn memory_guard(&self) -> MemoryGuard {
        if self.allows(Guard::Memory) {
            MemoryGuard::Off
        } else {
            MemoryGuard::On
        }
    }

    pub fn layout_guard(&self) -> LayoutGuard {
        if self.allows(Guard::Layout) {
            LayoutGuard::Off
        } else {
            LayoutGuard::On
        }
    }
}

/// `--from`, for a command whose argument is the file.
#[derive(clap::Args)]
pub struct FileArgument {
    /// CSV or JSON rows, or - for stdin [default: each configured cache's source]
    #[arg(conflicts_with = "from")]
    pub file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct WriteFlags {
    /// Show what would be written, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// First save each old value to this new file, for cachectl restore
    #[arg(long, value_name = "FILE")]
    pub backup: Option<PathBuf>,
}

impl WriteFlags {
    pub fn intent(&self, command: &'static str, run: &Run) -> Intent {
        self.intent_for(command, &Selection::default(), false, run)
    }

    /// For a command that only previews a pattern, until it gets `--yes`.
    pub fn intent_for(
        &self,
        command: &'static str,
        selection: &Selection,
        yes: bool,
        run: &Run,
    ) -> Intent {
        let needs_yes = !yes && !selection.patterns.is_empty();
        let preview = self.dry_run || needs_yes;
        if preview && self.backup.is_some() {
            run.no_effect("--backup", "a preview changes nothing");
        }
        Intent {
            command,
            preview,
            needs_yes,
            backup: self.backup.clone(),
        }
    }
}

/// Those of `expire`, `promote` and `sweep`.
#[derive(clap::Args)]
pub struct BulkFlags {
    #[command(flatten)]
    pub selectors: Selectors,
    /// Act on a pattern, instead of only reporting what would be done
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
    #[command(flatten)]
    write: WriteFlags,
}

impl BulkFlags {
    pub fn intent(&self, command: &'static str, selection: &Selection, run: &Run) -> Intent {
        self.write.intent_for(command, selection, self.yes, run)
    }
}
