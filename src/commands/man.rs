//! `cachectl man`

use std::path::PathBuf;

use anyhow::Result;

use super::help::{self, Length};
use crate::error::{Exit, Failure};
use crate::output::Output;

const EXAMPLES: &str = "Examples:
  cachectl man ~/.local/share/man/man1 && man cachectl-preheat
  cachectl man pages && man -l pages/cachectl.1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where to write them; it is created if need be
    folder: PathBuf,
}

impl Args {
    pub fn run(&self, output: &mut Output) -> Result<Exit> {
        let folder = self.folder.display();
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(help::tree(Length::Full), &self.folder))
            .map_err(|error| {
                Failure::usage(format!("cannot write to {folder}: {error}"))
                    .fix("choose another folder")
            })?;
        output.line(format!(
            "wrote cachectl.1 and a page for each command to {folder}"
        ));
        output.member("folder", &folder.to_string());
        Ok(Exit::Done)
    }
}
