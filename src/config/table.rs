//! One table of the config file, read option by option. Every mistake names its line.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::error::Failure;
use crate::text::{excerpt, nearest, printable};

/// The file that a table is in.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl Document<'_> {
    pub fn place(&self, offset: usize) -> String {
        let breaks = self.text.bytes().take(offset).filter(|byte| *byte == b'\n');
        format!("{} line {}", self.path.display(), 1 + breaks.count())
    }
}

pub struct Table<'a> {
    document: Document<'a>,
    entries: &'a DeTable<'a>,
    /// The options that have been asked for. Any other is unknown.
    known: Vec<&'static str>,
}

impl<'a> Table<'a> {
    pub fn new(document: Document<'a>, entries: &'a DeTable<'a>) -> Table<'a> {
        Table {
            document,
            entries,
            known: Vec::new(),
        }
    }

    /// An option as TOML has it.
    pub fn raw(&mut self, name: &'static str) -> Option<&'a DeValue<'a>> {
        self.known.push(name);
        self.entries.get(name).map(|value| value.get_ref())
    }

    /// Puts the option's line in front of a failure.
    pub fn at(&self, name: &str, failure: Failure) -> Failure {
        let key = self.entries.keys().find(|key| key.get_ref() == name);
        failure.at(self.document.place(key.map_or(0, |key| key.span().start)))
    }

    /// An option with one value.
    pub fn one<T, E: Display>(
        &mut self,
        name: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Failure> {
        let mut texts = self.texts(name)?;
        if texts.len() > 1 {
            return Err(self.at(name, Failure::usage(format!("{name} takes one value"))));
        }
        texts
            .pop()
            .map(|text| self.parsed(name, &text, &parse))
            .transpose()
    }

    pub fn text(&mut self, name: &'static str) -> Result<Option<String>, Failure> {
        self.one(name, str::parse)
    }

    /// A path is relative to the config file.
    pub fn path(&mut self, name: &'static str) -> Result<Option<PathBuf>, Failure> {
        let folder = self.document.path.parent().unwrap_or(Path::new(""));
        let resolve = |text: String| {
            if text == "-" {
                text.into()
            } else {
                folder.join(text)
            }
        };
        Ok(self.text(name)?.map(resolve))
    }

    /// An array, text with commas in it, or a table that stands for `name=value` pairs.
    pub fn list<T, E: Display>(
        &mut self,
        name: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<Vec<T>>, Failure> {
        let texts = match self.raw(name) {
            None => return Ok(None),
            Some(DeValue::Table(pairs)) => {
                let mut texts = Vec::new();
                for (key, value) in pairs {
                    let value = self.scalar(name, value.get_ref())?;
                    texts.push(format!("{}={value}", key.get_ref()));
                }
                texts
            }
            Some(_) => self.texts(name)?,
        };
        let items = texts.iter().flat_map(|text| text.split(','));
        items
            .map(|item| self.parsed(name, item, &parse))
            .collect::<Result<_, _>>()
            .map(Some)
    }

    /// An array or one text, whose items may hold commas.
    pub fn each<T, E: Display>(
        &mut self,
        name: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<Vec<T>>, Failure> {
        let texts = self.texts(name)?;
        if texts.is_empty() {
            return Ok(None);
        }
        let items = texts.iter().map(|text| self.parsed(name, text, &parse));
        items.collect::<Result<_, _>>().map(Some)
    }

    pub fn switch(&mut self, name: &'static str) -> Result<Option<bool>, Failure> {
        match self.raw(name) {
            None => Ok(None),
            Some(DeValue::Boolean(on)) => Ok(Some(*on)),
            Some(_) => Err(self.at(name, Failure::usage(format!("{name} is true or false")))),
        }
    }

    /// Refuses two options that contradict each other.
    pub fn exclusive(&self, one: &str, other: &str) -> Result<(), Failure> {
        let is_on = |name: &str| {
            let value = self.entries.get(name).map(|value| value.get_ref());
            !matches!(value, None | Some(DeValue::Boolean(false)))
        };
        if is_on(one) && is_on(other) {
            let failure = Failure::usage(format!("{one} cannot be used with {other}"));
            return Err(self.at(other, failure.fix("remove one of them")));
        }
        Ok(())
    }

    /// Refuses any option that nobody has asked for.
    pub fn finish(self) -> Result<(), Failure> {
        let mut names = self.entries.keys().map(|key| key.get_ref().as_ref());
        match names.find(|name| !self.known.contains(name)) {
            Some(name) => Err(self.at(name, self.unknown(name))),
            None => Ok(()),
        }
    }

    /// The first of the options asked for so far that the table has.
    pub fn first_known(&self) -> Option<&'static str> {
        self.known
            .iter()
            .copied()
            .find(|name| self.entries.contains_key(*name))
    }

    fn texts(&mut self, name: &'static str) -> Result<Vec<String>, Failure> {
        match self.raw(name) {
            None => Ok(Vec::new()),
            Some(DeValue::Array(items)) => items
                .iter()
                .map(|item| self.scalar(name, item.get_ref()))
                .collect(),
            Some(value) => Ok(vec![self.scalar(name, value)?]),
        }
    }

    fn scalar(&self, name: &str, value: &DeValue) -> Result<String, Failure> {
        match value {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(number) => Ok(number.to_string()),
            DeValue::Float(number) => Ok(number.to_string()),
            DeValue::Datetime(moment) => Ok(moment.to_string()),
            other => {
                let failure =
                    Failure::usage(format!("{name} takes text, not {}", other.type_str()));
                Err(self.at(name, failure.fix("put it in quotes")))
            }
        }
    }

    fn parsed<T, E: Display>(
        &self,
        name: &str,
        text: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<T, Failure> {
        parse(text).map_err(|why| {
            let message = format!("{name} cannot be '{}': {why}", excerpt(text, 60));
            self.at(name, Failure::usage(message))
        })
    }

    fn unknown(&self, name: &str) -> Failure {
        if matches!(name, "yes" | "allow") {
            return Failure::usage(format!("{name} cannot be configured")).fix(format!(
                "it waives a safeguard for one run: pass --{}",
                printable(name)
            ));
        }
        let fix = match nearest(&name.replace('_', "-"), self.known.iter().copied()) {
            Some(other) => format!("did you mean {other}? Options are named as the flags are"),
            None => "options are named as the flags are, and describe the server or a cache".into(),
        };
        Failure::usage(format!("unknown option {}", excerpt(name, 40))).fix(fix)
    }
}
