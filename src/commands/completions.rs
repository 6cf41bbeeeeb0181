//! `cachectl completions`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::error::Exit;
use crate::output::Output;

const EXAMPLES: &str = "Examples:
  cachectl completions bash > ~/.local/share/bash-completion/completions/cachectl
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
        clap_complete::generate(self.shell, &mut Cli::command(), "cachectl", &mut script);
        output.raw(&script);
        Ok(Exit::Done)
    }
}
