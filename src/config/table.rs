//! Reads one table of the config file into options. Every mistake names its line.

use std::path::Path;
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::definition::{Definition, Form, Parsed};
use super::option::ALL;
use super::options::Options;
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

    /// `check` may refuse an option that does not belong in this table.
    pub fn options(
        &self,
        entries: &DeTable,
        check: impl Fn(&Definition) -> Result<(), Failure>,
    ) -> Result<Options, Failure> {
        let mut entries: Vec<_> = entries.iter().collect();
        entries.sort_by_key(|(name, _)| name.span().start);
        let mut options = Options::default();
        for (name, value) in entries {
            let mut read = || {
                let definition = definition(name.get_ref())?;
                check(definition)?;
                if let Some(values) = self.values(definition, value.get_ref())? {
                    options.set(definition, values);
                }
                refuse_contradictions(&options, definition)
            };
            read().map_err(|failure| failure.at(self.place(name.span().start)))?;
        }
        Ok(options)
    }

    fn values(
        &self,
        definition: &Definition,
        value: &DeValue,
    ) -> Result<Option<Vec<Parsed>>, Failure> {
        let name = definition.name;
        let mut texts = match (definition.form, value) {
            (Form::Switch | Form::Toggle, DeValue::Boolean(is_on)) => vec![is_on.to_string()],
            (Form::Switch | Form::Toggle, _) => {
                return Err(Failure::usage(format!("{name} is true or false")));
            }
            (Form::OneOr(_, alone) | Form::SwitchOr(_, alone), DeValue::Boolean(true)) => {
                vec![alone.to_owned()]
            }
            (Form::OneOr(..) | Form::SwitchOr(..), DeValue::Boolean(false)) => {
                return Ok(Some(Vec::new()));
            }
            (Form::List(_), DeValue::Table(pairs)) => {
                let mut texts = Vec::new();
                for (key, value) in pairs {
                    texts.push(format!(
                        "{}={}",
                        key.get_ref(),
                        scalar(name, value.get_ref())?
                    ));
                }
                texts
            }
            (_, DeValue::Array(items)) => {
                let texts = items.iter().map(|item| scalar(name, item.get_ref()));
                texts.collect::<Result<_, _>>()?
            }
            _ => vec![scalar(name, value)?],
        };
        match definition.form {
            Form::List(_) => {
                texts = texts
                    .iter()
                    .flat_map(|text| text.split(','))
                    .map(str::to_owned)
                    .collect()
            }
            _ if texts.is_empty() => return Ok(None),
            Form::Repeated(_) => {}
            _ if texts.len() > 1 => return Err(Failure::usage(format!("{name} takes one value"))),
            Form::Path if texts[0] != "-" => {
                let folder = self.path.parent().unwrap_or(Path::new(""));
                return Ok(Some(vec![Arc::new(folder.join(&texts[0]))]));
            }
            _ => {}
        }
        let parsed = |text: &String| {
            let refused =
                |why| Failure::usage(format!("{name} cannot be '{}': {why}", excerpt(text, 60)));
            (definition.parse)(text).map_err(refused)
        };
        texts.iter().map(parsed).collect::<Result<_, _>>().map(Some)
    }
}

fn definition(name: &str) -> Result<&'static Definition, Failure> {
    if let Some(definition) = ALL.iter().find(|definition| definition.name == name) {
        return Ok(definition);
    }
    if matches!(name, "yes" | "allow") {
        let fix = format!(
            "it waives a safeguard for one run: pass --{}",
            printable(name)
        );
        return Err(Failure::usage(format!("{name} cannot be configured")).fix(fix));
    }
    let known = ALL
        .iter()
        .map(|definition| definition.name)
        .chain(["cache"]);
    let fix = match nearest(&name.replace('_', "-"), known) {
        Some(other) => format!("did you mean {other}? Options are named as the flags are"),
        None => "options are named as the flags are, and describe the server or a cache".into(),
    };
    Err(Failure::usage(format!("unknown option {}", excerpt(name, 40))).fix(fix))
}

fn refuse_contradictions(options: &Options, last: &Definition) -> Result<(), Failure> {
    let is_on = options.given().any(|given| given.name == last.name);
    match options.given().find(|other| is_on && last.excludes(other)) {
        Some(other) => {
            let message = format!("{} cannot be used with {}", other.name, last.name);
            Err(Failure::usage(message).fix("remove one of them"))
        }
        None => Ok(()),
    }
}

fn scalar(name: &str, value: &DeValue) -> Result<String, Failure> {
    match value {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) => Ok(number.to_string()),
        DeValue::Float(number) => Ok(number.to_string()),
        DeValue::Datetime(moment) => Ok(moment.to_string()),
        other => {
            let failure = Failure::usage(format!("{name} takes text, not {}", other.type_str()));
            Err(failure.fix("put it in quotes"))
        }
    }
}
