//! Arranges the help. Each command's file has its flags and examples; this has their order.
//!
//! The parser builds a command's flags only when it is run, and puts the shared ones first. So help,
//! manual pages and completions come from a second tree, which is built only for them.

use std::ffi::OsString;
use std::fmt::Write;

use clap::builder::{StyledStr, Styles};
use clap::error::ContextKind;
use clap::{Arg, Command, CommandFactory};

use super::Cli;

/// A command, and the flags that `-h` explains.
type CommandHelp = (&'static str, &'static [&'static str]);

/// Every command, by job.
const JOBS: [(&str, &[CommandHelp]); 4] = [
    (
        "Main commands",
        &[
            (
                "preheat",
                &[
                    "key", "sql-url", "query", "learn", "ttl", "jitter", "dry-run",
                ],
            ),
            (
                "inspect",
                &["families", "summary", "state", "data", "hottest", "fail-on"],
            ),
            (
                "refresh",
                &["key", "from", "exec", "query", "stale", "within", "every"],
            ),
            (
                "simulate",
                &["strategy", "rate", "keys", "ttl", "trace", "vary", "report"],
            ),
        ],
    ),
    (
        "Set up and check",
        &[
            ("init", &["sql-url", "update", "output", "zone", "sample"]),
            ("doctor", &["key", "lock"]),
            (
                "verify",
                &["key", "query", "fresh-for", "compare-data", "min-rows"],
            ),
            ("completions", &[]),
            ("man", &[]),
        ],
    ),
    (
        "Keep in step with the source",
        &[
            (
                "sync",
                &[
                    "dry-run",
                    "on-gone",
                    "every",
                    "follow",
                    "changed-column",
                    "listen",
                ],
            ),
            ("get", &["load", "exec", "query", "background", "key"]),
            ("put", &["set", "ttl", "wait", "dry-run", "backup"]),
            (
                "expire",
                &["in", "at", "jitter", "extend-only", "yes", "backup"],
            ),
            ("delete", &["keys-from", "dry-run", "backup"]),
        ],
    ),
    (
        "Maintain and repair",
        &[
            ("promote", &["ttl", "jitter", "hottest", "yes", "backup"]),
            ("sweep", &["stale-for", "load", "yes", "backup"]),
            ("unlock", &["yes", "lock", "lock-kind"]),
            ("restore", &["dry-run", "rate"]),
        ],
    ),
];

/// The order of headings in `--help`, after the command's own.
const SHARED_HEADINGS: [&str; 8] = [
    "Source",
    "Lifetime",
    "Rebuilding",
    "Keys and locks",
    "Value format",
    "From a row to a payload",
    "Hashes and collections",
    "Files",
];

/// `sync` has too many flags for one list, so `--help` leads with what the user is trying to do.
/// The flags that are not here describe the cache, and keep their shared headings.
const SYNC_TASKS: [(&str, &[&str]); 7] = [
    ("To preview or undo", &["dry-run", "backup"]),
    (
        "To keep running and follow changes",
        &[
            "follow",
            "watch",
            "changed-column",
            "changes",
            "every",
            "listen",
        ],
    ),
    (
        "To remove the keys of deleted rows",
        &["on-gone", "yes", "max-gone", "null-ttl", "null-marker"],
    ),
    (
        "To choose which keys are written",
        &["ignore-field", "existing-only", "within"],
    ),
    (
        "To adjust how changes are followed",
        &["on-change", "table", "publication", "recheck", "poll"],
    ),
    (
        "To limit the load and the waits",
        &["rate", "concurrency", "load-timeout", "wait"],
    ),
    (
        "To tighten or override the safety checks",
        &["strict", "reader", "min-rows", "allow"],
    ),
];

const TERMS: &str = "With logical expiry, a key has no Redis TTL. Its value is an envelope, such as \
{\"data\":{\"id\":1},\"expireTime\":1893524645678}, and the data inside is the payload. Past that time \
the value is stale: the application still serves it, while one request reloads it.";
/// Of the flags that every command has, `-h` explains this one.
const MAIN_GLOBAL_FLAG: &str = "url";
const AFTER_MAIN_FLAGS: usize = 100;
const EXAMPLES_HEADING: &str = "Examples:\n";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    /// `-h`, which fits on a screen.
    Short,
    Full,
}

pub fn tree(length: Length) -> Command {
    let parser = Cli::command();
    let examples = parser.get_after_help().cloned().unwrap_or_default();
    let mut tree = Command::new("cachectl")
        .version(env!("CARGO_PKG_VERSION"))
        .about(parser.get_about().cloned().unwrap_or_default())
        .after_help(match length {
            Length::Short => examples.to_string(),
            Length::Full => format!("{TERMS}\n\n{examples}"),
        })
        .help_template(top_template(&parser))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .max_term_width(100);
    for arg in parser.get_arguments().cloned() {
        let is_main = arg.get_long() == Some(MAIN_GLOBAL_FLAG);
        tree = tree.arg(match length {
            Length::Short => brief(arg).hide(!is_main),
            Length::Full => arg,
        });
    }
    for (name, main_flags) in JOBS.iter().flat_map(|(_, entries)| *entries) {
        if let Some(command) = parser.find_subcommand(name) {
            tree = tree.subcommand(arranged(name, command, main_flags, length));
        }
    }
    tree
}

fn top_template(parser: &Command) -> StyledStr {
    let styles = Styles::default();
    let heading = styles.get_header();
    let literal = styles.get_literal();
    let mut text = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (job, entries) in JOBS {
        _ = write!(text, "\n{heading}{job}:{heading:#}\n");
        for command in entries
            .iter()
            .filter_map(|entry| parser.find_subcommand(entry.0))
        {
            let name = command.get_name();
            let about = command.get_about().cloned().unwrap_or_default();
            _ = writeln!(text, "  {literal}{name:<12}{literal:#} {about}");
        }
    }
    _ = write!(
        text,
        "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    text.into()
}

/// The parser's `stub` of a command, with its flags in their order.
fn arranged(name: &'static str, stub: &Command, main_flags: &[&str], length: Length) -> Command {
    let mut built = stub.clone().disable_help_flag(true);
    built.build();
    let notes = built.get_after_help().cloned().unwrap_or_default();
    let args = built.get_arguments().cloned().collect();
    let command = Command::new(name)
        .about(stub.get_about().cloned().unwrap_or_default())
        .groups(built.get_groups().cloned());
    match length {
        Length::Full => with_notes(with_own_flags_first(command, args), &notes.to_string()),
        Length::Short => with_main_flags(command, args, main_flags, &notes.to_string()),
    }
}

/// What the command does comes before its flags, and the examples after them.
fn with_notes(command: Command, notes: &str) -> Command {
    let (explanation, examples) = notes.split_once(EXAMPLES_HEADING).unwrap_or((notes, ""));
    let about = command.get_about().cloned().unwrap_or_default();
    command
        .long_about(format!("{about}\n\n{explanation}").trim_end().to_owned())
        .after_help(format!("{EXAMPLES_HEADING}{examples}"))
}

fn with_own_flags_first(command: Command, mut args: Vec<Arg>) -> Command {
    let tasks: &[_] = match command.get_name() {
        "sync" => &SYNC_TASKS,
        _ => &[],
    };
    let by_task = tasks
        .iter()
        .flat_map(|(task, flags)| flags.iter().map(move |flag| (*task, *flag)));
    let mut ordered = Vec::new();
    for (task, flag) in by_task {
        if let Some(place) = args.iter().position(|arg| arg.get_long() == Some(flag)) {
            ordered.push(args.remove(place).help_heading(task));
        }
    }
    args.sort_by_key(|arg| {
        let heading = arg.get_help_heading()?;
        SHARED_HEADINGS.iter().position(|shared| *shared == heading)
    });
    let args = ordered.into_iter().chain(args).enumerate();
    command.args(args.map(|(place, arg)| arg.display_order(place)))
}

/// The other flags are only named.
fn with_main_flags(
    mut command: Command,
    args: Vec<Arg>,
    main_flags: &[&str],
    notes: &str,
) -> Command {
    let mut others = Vec::new();
    for arg in args {
        let flag = arg.get_long().unwrap_or_default();
        let place = main_flags.iter().position(|main| *main == flag);
        let is_other = !arg.is_positional() && place.is_none();
        if is_other && !arg.is_hide_set() {
            others.push(format!("--{flag}"));
        }
        command = command.arg(brief(arg).hide(is_other).display_order(place.unwrap_or(0)));
    }
    others.sort();
    let more = match &others[..] {
        [] => ".".to_owned(),
        _ => format!(", and these:\n  {}", others.join(" ")),
    };
    let examples = two_examples(notes);
    command.after_help(format!(
        "--help explains the flags that all commands share{more}\n\n{examples}"
    ))
}

/// Under the one heading, after the main flags.
fn brief(arg: Arg) -> Arg {
    arg.help_heading(None).display_order(AFTER_MAIN_FLAGS)
}

/// The first two of the examples that end a command's notes. One may run over several lines.
fn two_examples(notes: &str) -> String {
    let examples = notes
        .split_once(EXAMPLES_HEADING)
        .map_or("", |parts| parts.1);
    let mut kept = Vec::new();
    let mut ended = 0;
    for line in examples.lines() {
        if ended == 2 {
            break;
        }
        kept.push(line);
        ended += usize::from(!line.ends_with('\\'));
    }
    format!("{EXAMPLES_HEADING}{}", kept.join("\n"))
}

/// Whether `-h` is used as in `redis-cli -h HOST -p PORT`.
pub fn names_a_host(arguments: &[OsString]) -> bool {
    let looks_like_a_host = |word: &OsString| {
        let word = word.to_string_lossy();
        word == "localhost" || word.contains('.') && !word.starts_with('-')
    };
    let has_port = arguments.iter().any(|word| word == "-p");
    arguments
        .windows(2)
        .any(|pair| pair[0] == "-h" && (has_port || looks_like_a_host(&pair[1])))
}

/// What to type in place of a word that other tools have.
pub fn instead(arguments: &[OsString], error: &clap::Error) -> Option<&'static str> {
    let unknown = [ContextKind::InvalidSubcommand, ContextKind::InvalidArg]
        .into_iter()
        .find_map(|kind| error.get(kind));
    let word = match unknown {
        Some(word) => word.to_string(),
        None if names_a_host(arguments) => "--host".to_owned(),
        None => return None,
    };
    Some(match word.as_str() {
        "--host" | "--hostname" | "--port" | "--server" | "--redis" | "-p" | "-u" | "-n"
        | "--db" => "name the server with --url HOST:PORT, or --url redis://HOST:PORT/DB",
        "-a" | "--pass" | "--password" => {
            "give the password in CACHECTL_PASSWORD, or with --password-file"
        }
        "warm" | "warmup" | "prewarm" | "load" | "fill" | "import" => {
            "to fill a cache, use cachectl preheat"
        }
        "status" | "stats" | "info" | "list" | "ls" | "show" | "keys" | "scan" => {
            "to see what is cached, use cachectl inspect"
        }
        "diff" | "compare" | "check" => {
            "to compare a cache with its database, use cachectl sync --dry-run"
        }
        "follow" | "watch" => "to keep a cache up to date, use cachectl sync --follow",
        "invalidate" | "evict" | "purge" | "del" | "rm" => {
            "to mark keys stale, use cachectl expire; to remove them, cachectl delete"
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_a_job_and_every_main_flag_exists() {
        let mut parser = Cli::command().disable_help_subcommand(true);
        parser.build();
        let entries: Vec<&CommandHelp> = JOBS.iter().flat_map(|(_, entries)| *entries).collect();
        assert_eq!(entries.len(), parser.get_subcommands().count());
        for (name, main_flags) in entries {
            let command = parser.find_subcommand(name).expect(name);
            for flag in *main_flags {
                let mut args = command.get_arguments();
                assert!(
                    args.any(|arg| arg.get_long() == Some(flag)),
                    "{name} --{flag}"
                );
            }
        }
    }

    #[test]
    fn every_flag_of_sync_is_under_a_task_or_a_shared_heading() {
        let tree = tree(Length::Full);
        let sync = tree.find_subcommand("sync").unwrap();
        let flags = || sync.get_arguments().filter(|arg| !arg.is_positional());
        assert!(flags().all(|arg| arg.get_help_heading().is_some()));
        for (task, named) in SYNC_TASKS {
            let found = flags().filter(|arg| arg.get_help_heading() == Some(task));
            assert_eq!(found.count(), named.len(), "{task}");
        }
    }
}
