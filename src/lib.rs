//! cachectl: the operator's side of Redis caches that use logical expiry.
//!
//! The supported interface is the command line, its JSON and its config file, so every module is
//! private. Imports point down this list, never up.
//!
//! | Module | Owns |
//! |---|---|
//! | `commands` | One file a subcommand: its flags, its validated plan and its report |
//! | `config` | `cachectl.toml`, the shared flags, and how they merge |
//! | `output` | Tables, JSON, progress and charts |
//! | `simulate` | The workload, the strategies, two engines and their metrics |
//! | `cache` | The operations: preheat, census, refresh, locks. They print nothing. |
//! | `source` | Rows from CSV, JSON, SQL and commands |
//! | `store` | The only code that speaks to Redis |
//! | `envelope`, `key`, `json` | Pure: layouts, templates, and JSON as bytes |
//! | `time`, `interrupt`, `progress`, `text`, `error` | Small things that all may use |

mod cache;
mod cancel;
mod commands;
mod config;
mod error;
mod event;
mod json;
mod key;
mod ops;
mod output;
mod run;
mod simulate;
mod source;
mod store;
mod text;
mod time;
mod unix;
mod value;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;

use commands::Cli;
use error::{Exit, Failure};
use output::{Console, Format, Output};

/// Runs one command line, whose first word is the program's name.
pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(error) => return refuse(&error, &arguments),
    };
    let (mut output, console) = streams(cli.format(), cli.quiet);
    let console = Arc::new(console);
    let result = cli.run(&mut output, &console);
    console.end_stage();
    conclude(
        output,
        &console,
        result.map_err(|error| Failure::of(&error)),
    )
}

fn streams(format: Format, quiet: bool) -> (Output, Console) {
    let on_terminal = io::stdout().is_terminal();
    let mut console = Console::new(Box::new(io::stderr()), io::stderr().is_terminal(), quiet);
    if on_terminal && format != Format::Table {
        console.hide_bars();
    }
    (
        Output::new(format, Box::new(io::stdout()), on_terminal),
        console,
    )
}

fn conclude(output: Output, console: &Console, result: Result<Exit, Failure>) -> ExitCode {
    let printed = output.finish(result.as_ref().err());
    let exit = result
        .and_then(|exit| printed.map(|()| exit))
        .unwrap_or_else(|failure| {
            console.error(&failure);
            failure.exit
        });
    ExitCode::from(exit.code())
}

/// Help, the version, or a command line that could not be parsed.
fn refuse(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let text = error.to_string();
    let Some(complaint) = text.strip_prefix("error: ") else {
        // A closed pipe is the only likely failure, and there is no one left to tell.
        let _ = error.print();
        return ExitCode::from(
            if error.use_stderr() {
                Exit::Usage
            } else {
                Exit::Done
            }
            .code(),
        );
    };
    let wants_json = arguments
        .iter()
        .any(|word| word == "--json" || word == "--format=json")
        || arguments
            .windows(2)
            .any(|pair| pair == ["--format", "json"]);
    let (output, console) = streams(
        if wants_json {
            Format::Json
        } else {
            Format::Table
        },
        false,
    );
    let (message, rest) = complaint.split_once("\n\n").unwrap_or((complaint, ""));
    let fix: Vec<&str> = rest
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("tip: to pass"))
        .collect();
    conclude(
        output,
        &console,
        Err(Failure::usage(message.replace("\n  ", "\n")).fix(fix.join("\n"))),
    )
}
