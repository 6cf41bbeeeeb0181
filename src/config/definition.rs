//! What is known of one option, and the flag that follows from it.

use std::any::Any;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PathBufValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ValueHint};

use crate::cache::Cache;

/// One value of an option, in that option's type.
pub type Parsed = Arc<dyn Any + Send + Sync>;

/// An option whose values are `T`s.
pub struct Opt<T> {
    pub definition: Definition,
    pub value_type: PhantomData<fn() -> T>,
}

pub struct Definition {
    /// Of its flag, and of its key in the config file.
    pub name: &'static str,
    /// The lines of its comment. The first paragraph is the short help.
    pub help: &'static [&'static str],
    pub parse: fn(&str) -> Result<Parsed, String>,
    /// The commands that have it as a flag.
    pub commands: &'static [&'static str],
    /// In `--help`. Without one, it stands among the command's own flags.
    pub heading: Option<&'static str>,
    pub form: Form,
    pub choices: Option<fn() -> Vec<PossibleValue>>,
    /// As a user would type it.
    pub default: Option<&'static str>,
    /// It cannot be given together with these, and displaces them from the config file.
    pub excludes: &'static [&'static str],
    /// It is dropped from the config file where one of these is given over it.
    pub displaced_by: &'static [&'static str],
    /// Why the flag has no effect on a cache, if it has none.
    pub no_effect: fn(&Cache) -> Option<&'static str>,
}

/// How it is given. Each text is what the help calls its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    One(&'static str),
    /// Relative to the config file, if it is there.
    Path,
    /// Several, with commas between them.
    List(&'static str),
    /// Several, each of which may hold commas.
    Repeated(&'static str),
    Switch,
    /// A switch that also takes `=false`.
    Toggle,
    /// A text that is the second one here, if the flag stands alone or the file says `true`.
    OneOr(&'static str, &'static str),
    /// The same, but its text must follow an `=`, so that the flag can stand before a file's name.
    SwitchOr(&'static str, &'static str),
}

impl Definition {
    /// What an option has unless it says otherwise.
    pub const USUAL: Definition = Definition {
        name: "",
        help: &[],
        parse: |text| Ok(Arc::new(text.to_owned())),
        commands: &[],
        heading: None,
        form: Form::Switch,
        choices: None,
        default: None,
        excludes: &[],
        displaced_by: &[],
        no_effect: |_| None,
    };

    pub fn excludes(&self, other: &Definition) -> bool {
        self.excludes.contains(&other.name) || other.excludes.contains(&self.name)
    }

    pub fn flag(&self) -> Arg {
        let flag = Arg::new(self.name)
            .long(self.name)
            .help_heading(self.heading);
        let flag = match self.choices {
            Some(choices) => flag.value_parser(PossibleValuesParser::new(choices()).try_map({
                let parse = self.parse;
                move |text| parse(&text)
            })),
            None => flag.value_parser(self.parse),
        };
        let flag = match self.form {
            Form::One(name) => flag.value_name(name).allow_hyphen_values(name == "ZONE"),
            Form::Path => flag
                .value_name("FILE")
                .value_hint(ValueHint::AnyPath)
                .value_parser(
                    PathBufValueParser::new().map(|path: PathBuf| Arc::new(path) as Parsed),
                ),
            Form::List(name) => flag
                .value_name(name)
                .action(ArgAction::Append)
                .value_delimiter(','),
            Form::Repeated(name) => flag.value_name(name).action(ArgAction::Append),
            Form::Switch => flag
                .action(ArgAction::Set)
                .num_args(0)
                .default_missing_value("true"),
            Form::Toggle => flag
                .value_name("BOOL")
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true"),
            Form::OneOr(name, alone) | Form::SwitchOr(name, alone) => flag
                .value_name(name)
                .require_equals(matches!(self.form, Form::SwitchOr(..)))
                .num_args(0..=1)
                .default_missing_value(alone),
        };
        let paragraphs = self.help.split(|line| line.is_empty());
        let mut paragraphs: Vec<String> = paragraphs
            .map(|lines| lines.concat().trim().to_owned())
            .collect();
        paragraphs[0].extend(self.default.map(|text| format!(" [default: {text}]")));
        flag.help(paragraphs[0].clone())
            .long_help(paragraphs.join("\n\n"))
    }
}

/// Declares options. An entry is a comment, a static with the type of its values, the name, the
/// parser, and the fields in which its [`Definition`] is not the usual one.
macro_rules! options {
    ($(
        $(#[doc = $help:literal])+
        $id:ident: $type:ty = $name:literal by $parse:expr, { $($field:ident: $value:expr),* $(,)? }
    )+) => {
        $(pub static $id: Opt<$type> = Opt {
            definition: Definition {
                name: $name,
                help: &[$($help),+],
                parse: |text| {
                    let value: Result<$type, _> = $parse(text);
                    Ok(std::sync::Arc::new(value.map_err(|why| why.to_string())?))
                },
                $($field: $value,)*
                ..Definition::USUAL
            },
            value_type: std::marker::PhantomData,
        };)+

        pub(super) static ALL: &[&Definition] = &[$(&$id.definition),+];
    };
}
pub(super) use options;
