//! `cachectl completions`

use anyhow::Result;
use clap_complete::Shell;

use super::help::{self, Length};
use crate::error::Exit;
use crate::output::Output;

const EXAMPLES: &str = "Examples:
  cachectl completions bash > /etc/bash_completion.d/cachectl
  cachectl completions zsh > ~/.zfunc/_cachectl
  cachectl completions fish > ~/.config/fish/completions/cachectl.fish
  cachectl completions powershell >> $PROFILE";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

impl Args {
    pub fn run(&self, output: &mut Output) -> Result<Exit> {
        // Through a buffer, because the generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut help::tree(Length::Full),
            "cachectl",
            &mut script,
        );
        output.raw(&script);
        Ok(Exit::Done)
    }
}
