//! The options that were given in one place: on the command line, at the top of the config file, or
//! in one of its `[cache.NAME]` tables.

use std::collections::BTreeMap;
use std::sync::Arc;

use clap::{ArgMatches, Command};

use super::definition::{Definition, Opt, Parsed};
use super::option::{self, ALL, GLOBAL};
use crate::value::collection::KeyType;

/// A command that has this as a flattened field gets the flags that [`option`] gives it.
#[derive(Clone, Default)]
pub struct Options {
    /// By name. One with no values is switched off, which hides the one below it.
    values: BTreeMap<&'static str, Vec<Parsed>>,
}

impl Options {
    pub fn has<T>(&self, option: &Opt<T>) -> bool {
        self.values.contains_key(option.definition.name)
    }

    pub fn list<T: Clone + 'static>(&self, option: &Opt<T>) -> Vec<T> {
        let values = self
            .values
            .get(option.definition.name)
            .into_iter()
            .flatten();
        values
            .filter_map(|value| value.downcast_ref().cloned())
            .collect()
    }

    /// What was given, without the default.
    pub fn get<T: Clone + 'static>(&self, option: &Opt<T>) -> Option<T> {
        self.list(option).pop()
    }

    /// What was given, or else the default that the option's definition must have.
    pub fn value<T: Clone + 'static>(&self, option: &Opt<T>) -> T {
        let definition = &option.definition;
        let default = || {
            (definition.parse)(definition.default?)
                .ok()?
                .downcast_ref()
                .cloned()
        };
        self.get(option)
            .or_else(default)
            .expect("the option has a default")
    }

    pub fn is_on(&self, option: &Opt<bool>) -> bool {
        self.get(option) == Some(true)
    }

    /// The same with `value`, if there is one, for a flag that stands for that option.
    pub fn with<T: Send + Sync + 'static>(&self, option: &Opt<T>, value: Option<T>) -> Options {
        let mut options = self.clone();
        if let Some(value) = value {
            options.set(&option.definition, vec![Arc::new(value)]);
        }
        options
    }

    pub(super) fn set(&mut self, definition: &Definition, values: Vec<Parsed>) {
        self.values.insert(definition.name, values);
    }

    /// Those that are given, and not as `false`.
    pub(super) fn given(&self) -> impl Iterator<Item = &'static Definition> {
        ALL.iter().copied().filter(|definition| {
            let first = self
                .values
                .get(definition.name)
                .and_then(|values| values.first());
            first.is_some_and(|value| value.downcast_ref() != Some(&false))
        })
    }

    /// These options, with `lower` filling in what they neither set nor displace.
    pub(super) fn over(&self, lower: &Options) -> Options {
        let mut merged = lower.clone();
        for upper in self.given() {
            for other in ALL {
                if upper.excludes(other) || other.displaced_by.contains(&upper.name) {
                    merged.values.remove(other.name);
                }
            }
        }
        // An envelope that is given for all caches is for their strings.
        if self
            .get(&option::AS)
            .is_some_and(|key_type| key_type != KeyType::String)
            && !lower.has(&option::AS)
        {
            merged.values.remove(option::ENVELOPE.definition.name);
            merged.values.remove(option::DOUBLE_ENCODED.definition.name);
        }
        merged.values.extend(self.values.clone());
        merged
    }

    pub fn names_a_lifetime(&self) -> bool {
        self.has(&option::TTL) || self.has(&option::EXPIRE_AT)
    }

    pub(super) fn has_query(&self) -> bool {
        self.has(&option::QUERY) || self.has(&option::QUERY_ONE)
    }

    pub(super) fn kinds_of_source(&self) -> usize {
        let kinds = [
            self.has(&option::FROM),
            self.has(&option::EXEC),
            self.has_query(),
        ];
        kinds.into_iter().filter(|is_given| *is_given).count()
    }

    pub fn names_a_source(&self) -> bool {
        self.kinds_of_source() > 0 || self.has(&option::SQL_URL)
    }
}

impl clap::Args for Options {
    fn augment_args(command: Command) -> Command {
        let is_own = |definition: &&Definition| definition.commands.contains(&command.get_name());
        let own: Vec<&Definition> = ALL.iter().copied().filter(is_own).collect();
        command.args(own.iter().map(|definition| {
            let excluded = definition.excludes.iter().copied();
            let flag = definition.flag().conflicts_with_all(excluded);
            flag.global(definition.commands == GLOBAL)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Options::augment_args(command)
    }
}

impl clap::FromArgMatches for Options {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Options, clap::Error> {
        let mut options = Options::default();
        options.update_from_arg_matches(matches)?;
        Ok(options)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for definition in ALL {
            // A command's own flag of the same name has another type, and is passed over.
            if let Ok(Some(values)) = matches.try_get_many::<Parsed>(definition.name) {
                self.set(definition, values.cloned().collect());
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_parses_and_every_named_option_exists() {
        for definition in ALL {
            let name = definition.name;
            assert!(
                definition
                    .default
                    .is_none_or(|text| (definition.parse)(text).is_ok()),
                "{name}"
            );
            for other in definition.excludes.iter().chain(definition.displaced_by) {
                assert!(
                    ALL.iter().any(|known| known.name == *other),
                    "{name}: {other}"
                );
            }
        }
    }
}
