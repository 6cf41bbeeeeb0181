//! cachectl: the operator's side of Redis caches that use logical expiry.
//!
//! The supported interface is the command line, its JSON and its config file, so there is no
//! library. Imports point down this list, never up.
//!
//! | Module | Owns |
//! |---|---|
//! | `commands` | Flags in, report out. No step of an operation is decided here. |
//! | `config` | `cachectl.toml` and the flags, merged into one typed description of each cache |
//! | `output` | Tables, JSON, progress and metrics. It knows no operation. |
//! | `simulate` | Workloads, strategies, two engines, and its own report |
//! | `ops` | The operations: preheat, inspect, refresh, sync, upkeep, init, doctor. They print nothing. |
//! | `write` | The one way to change keys: plan, guard, back up, swap, audit |
//! | `cache` | A cache's four parts; selecting, walking and sampling its keys; each key's report |
//! | `source` | Rows from files, SQL and commands; loads by key; change feeds |
//! | `store` | The only code that speaks to Redis |
//! | `run`, `event` | Where operations send their warnings and progress, and the reasons that a report can give |
//! | `value` | Pure: envelopes, payloads, and learning them from samples |
//! | `key`, `json`, `time`, `input`, `text`, `search`, `backoff`, `cancel`, `error` | Small things that all may use |
//! | `platform` | All that differs between Unix and Windows |

mod backoff;
mod cache;
mod cancel;
mod commands;
mod config;
mod error;
mod event;
mod input;
mod json;
mod key;
mod ops;
mod output;
mod platform;
mod run;
mod search;
mod simulate;
mod source;
mod store;
mod text;
mod time;
mod value;
mod write;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use clap::error::ErrorKind;

use commands::Cli;
use commands::help::{self, Length};
use error::{Exit, Failure};
use output::{Console, Output, OutputFormat};
use text::excerpt;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    platform::with_main_stack(|| parse_and_run(&arguments))
}

fn parse_and_run(arguments: &[OsString]) -> ExitCode {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => return refuse(&arranged(error, arguments), arguments),
    };
    let (mut output, console) = streams(cli.format(), cli.quiet);
    if let Some(argument) = platform::misquoted(arguments) {
        let message = format!(
            "the quotes of {} would be part of it",
            excerpt(argument, 80)
        );
        let failure = Failure::usage(message).fix("in cmd.exe, use double quotes");
        return conclude(output, &console, Err(failure));
    }
    let console = Arc::new(console);
    let result = cli.run(&mut output, &console);
    console.conclude();
    conclude(
        output,
        &console,
        result.map_err(|error| Failure::of(&error)),
    )
}

fn streams(format: OutputFormat, quiet: bool) -> (Output, Console) {
    let on_terminal = io::stdout().is_terminal();
    let mut console = Console::new(Box::new(io::stderr()), io::stderr().is_terminal(), quiet);
    if on_terminal && format != OutputFormat::Table {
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
            failure.exit()
        });
    ExitCode::from(exit.code())
}

/// The same request for help, answered from the tree that is arranged for reading.
fn arranged(error: clap::Error, arguments: &[OsString]) -> clap::Error {
    let length = match error.kind() {
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => Length::Short,
        ErrorKind::DisplayHelp if arguments.iter().any(|word| word == "-h") => Length::Short,
        ErrorKind::DisplayHelp => Length::Full,
        _ => return error,
    };
    let parsed = help::tree(length).try_get_matches_from(arguments);
    parsed.err().unwrap_or(error)
}

/// Help, the version, or a command line that could not be parsed.
fn refuse(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let mut text = error.to_string();
    if error.kind() == ErrorKind::DisplayHelp && help::names_a_host(arguments) {
        text = "error: -h is for help here, and takes no host".to_owned();
    }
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
            OutputFormat::Json
        } else {
            OutputFormat::Table
        },
        false,
    );
    let (message, rest) = complaint.split_once("\n\n").unwrap_or((complaint, ""));
    let fix: Vec<&str> = help::instead(arguments, error)
        .unwrap_or(rest)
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
