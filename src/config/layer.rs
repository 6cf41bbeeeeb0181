//! Options by flag name, from the command line or from one table of the config file.
//!
//! Layers are merged as text and then parsed by the flags' own definitions, so an option means the
//! same, and is checked the same way, wherever it is written.

use std::collections::BTreeMap;
use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command, Parser};

use crate::error::Failure;

/// Giving any option on the left drops those on the right from the layers below.
const DISPLACES: [(&[&str], &[&str]); 8] = [
    (
        &["from", "exec", "query"],
        &[
            "from",
            "exec",
            "query",
            "query-one",
            "input-format",
            "delimiter",
            "encoding",
            "root",
        ],
    ),
    (&["sql-url", "query-one"], &["from", "exec"]),
    (&["ttl", "expire-at"], &["ttl", "expire-at", "ttl-field"]),
    (&["expire-at"], &["jitter"]),
    (&["ttl-field"], &["expire-at"]),
    (
        &["envelope", "like"],
        &["envelope", "like", "double-encoded"],
    ),
    (&["double-encoded"], &["like"]),
    (&["value", "columns"], &["value", "columns"]),
];

/// Each option's arguments, such as `--ttl=5m`. A switch that is off has none.
#[derive(Clone, Default)]
pub struct Layer(pub BTreeMap<String, Vec<OsString>>);

pub fn argument(name: &str, value: Option<impl AsRef<std::ffi::OsStr>>) -> OsString {
    let mut argument = OsString::from(format!("--{name}"));
    if let Some(value) = value {
        argument.push("=");
        argument.push(value);
    }
    argument
}

impl Layer {
    /// Those of `options`' flags that the user typed.
    pub fn typed(matches: &ArgMatches, options: &Command) -> Layer {
        let given = options.get_arguments().filter_map(|flag| {
            let (id, name) = (flag.get_id().as_str(), flag.get_long()?);
            let values = matches.try_get_raw(id).ok()??;
            let values = values
                .map(|value| argument(name, flag.get_action().takes_values().then_some(value)));
            (matches.value_source(id) == Some(ValueSource::CommandLine))
                .then(|| (name.to_owned(), values.collect()))
        });
        Layer(given.collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn under(mut self, upper: &Layer) -> Layer {
        for (_, dropped) in DISPLACES
            .iter()
            .filter(|(given, _)| given.iter().any(|name| upper.has(name)))
        {
            self.0.retain(|name, _| !dropped.contains(&name.as_str()));
        }
        self.0.extend(upper.0.clone());
        self
    }

    pub fn parse<T: Parser>(&self) -> Result<T, Failure> {
        let arguments = [OsString::new()]
            .into_iter()
            .chain(self.0.values().flatten().cloned());
        T::try_parse_from(arguments).map_err(|error| {
            let text = error.to_string();
            let reason: Vec<&str> = text
                .lines()
                .take_while(|line| !line.is_empty())
                .map(str::trim)
                .collect();
            Failure::usage(reason.join(" ").trim_start_matches("error: "))
        })
    }
}
