//! Which of a row's fields make its key, its lifetime and its payload.

mod binding;

use heck::{ToLowerCamelCase, ToSnakeCase};

pub use binding::{Binding, KeyPart, Keying};

use super::Type;
use super::group::Grouping;
use crate::error::Failure;
use crate::text::{excerpt, folded, list, nearest, printable};
use crate::time::Zone;
use crate::value::learn::Filter;
use crate::value::payload::{Input, Payload};
use crate::{json, key::Template};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Rename {
    /// type_id becomes typeId
    Camel,
    /// typeId becomes type_id
    Snake,
}

#[derive(Clone, Default)]
pub struct Shape {
    /// Without it, rows are `key`, `data` or `value`, and optionally `ttl`.
    pub key: Option<Template>,
    /// It takes the place of `value`, `columns` and `rename`.
    pub payload: Option<Payload>,
    /// The zone of a row's dates, where they name none.
    pub zone: Zone,
    pub ttl_field: Option<String>,
    pub value: Option<String>,
    pub columns: Vec<String>,
    pub rename: Option<Rename>,
    pub types: Vec<(String, Type)>,
    pub null_text: Option<String>,
    /// How the rows that share a key go together. Without it, none may.
    pub grouping: Option<Grouping>,
    /// A payload's members become the fields of a hash.
    pub is_hash: bool,
    /// The payload is every field under its own name, and a CSV cell is text whatever it holds.
    pub is_verbatim: bool,
    /// Only some rows are of interest. A source may give the others too.
    pub wish: Option<RowWish>,
    /// Completes "let the application cache such a key, and ...".
    pub how_to_relearn: String,
}

/// At most `limit` rows that pass any of the `filters`.
#[derive(Clone)]
pub struct RowWish {
    pub filters: Vec<Filter>,
    pub limit: u64,
}

impl Shape {
    /// The shape that gives the same keys, and rows to learn from.
    pub fn verbatim(&self) -> Shape {
        Shape {
            key: self.key.clone(),
            rename: self.rename,
            types: self.types.clone(),
            null_text: self.null_text.clone(),
            grouping: self.grouping.as_ref().map(|_| Grouping::default()),
            is_verbatim: true,
            ..Shape::default()
        }
    }

    pub(super) fn inputs(&self) -> &[Input] {
        self.payload.as_ref().map_or(&[], Payload::inputs)
    }

    /// Whether `--columns` or the payload's template names a field.
    pub(super) fn chooses(&self, field: &str) -> bool {
        let is_input = self
            .payload
            .as_ref()
            .is_some_and(|payload| payload.takes(field));
        is_input || self.columns.iter().any(|column| column == field)
    }

    /// Whether the payload's template says what to do where a row has no such field.
    pub(super) fn may_lack(&self, field: &str) -> bool {
        let mut inputs = self.inputs().iter();
        self.chooses(field)
            && self.payload.is_some()
            && inputs.all(|input| input.column != field || input.is_optional)
    }

    /// Whether a `field` that a row lacks is one slip away from one of its unused `names`.
    pub(super) fn is_slip(&self, field: &str, names: &[String]) -> bool {
        let mut unused = names.iter().filter(|name| !self.chooses(name));
        unused.any(|name| strsim::osa_distance(&folded(name), &folded(field)) <= 1)
    }

    /// Whether every cell of a CSV row goes into its payload.
    pub(super) fn takes_every_column(&self) -> bool {
        let has_template = self.payload.is_some() || self.is_verbatim;
        self.columns.is_empty() && self.value.is_none() && !has_template
    }

    fn renamed(&self, name: &str) -> String {
        if json::is_class_tag(name.as_bytes()) {
            return name.to_owned();
        }
        match self.rename {
            Some(Rename::Camel) => name.to_lower_camel_case(),
            Some(Rename::Snake) => name.to_snake_case(),
            None => name.to_owned(),
        }
    }

    /// By its exact name, else in any letter case, else by the name that `--rename` gives it, else
    /// as a message prints it.
    pub fn find(&self, names: &[String], wanted: &str) -> Option<usize> {
        if let Some(exact) = names.iter().position(|name| name == wanted) {
            return Some(exact);
        }
        let folded = wanted.to_lowercase();
        names
            .iter()
            .position(|name| name.to_lowercase() == folded)
            .or_else(|| names.iter().position(|name| self.renamed(name) == wanted))
            .or_else(|| names.iter().position(|name| printable(name) == wanted))
    }

    /// Whether a row's payload is the row as it is.
    pub fn keeps_rows_whole(&self) -> bool {
        self.key.is_some()
            && self.payload.is_none()
            && self.value.is_none()
            && self.rename.is_none()
            && self.columns.is_empty()
            && self.types.is_empty()
    }

    /// The fields that make the key.
    pub fn key_fields(&self) -> Vec<String> {
        self.key
            .as_ref()
            .map_or_else(|| vec!["key".to_owned()], |key| key.fields().to_vec())
    }

    /// Whether these are the names of a row's fields. Where the key has no field to look for, they
    /// are unless one is like a number.
    pub fn finds_key_in(&self, names: &[String]) -> bool {
        let fields = self.key_fields();
        let is_like_a_number = |name: &String| {
            name.trim_start_matches('-')
                .starts_with(|c: char| c.is_ascii_digit())
        };
        let is_data =
            fields.is_empty() && self.grouping.is_some() && names.iter().any(is_like_a_number);
        !is_data && fields.iter().all(|field| self.find(names, field).is_some())
    }

    /// The key's fields as `key` holds them, by name.
    pub fn read_key<'k>(&self, key: &'k [u8]) -> Option<Vec<(String, &'k [u8])>> {
        let values = self
            .key
            .as_ref()
            .map_or(Some(vec![key]), |template| template.read(key))?;
        Some(self.key_fields().into_iter().zip(values).collect())
    }
}

pub fn unknown_field(wanted: &str, names: &[String]) -> Failure {
    let named = || {
        names
            .iter()
            .map(String::as_str)
            .filter(|name| !name.is_empty())
    };
    let guess = nearest(wanted, named()).map_or(String::new(), |name| {
        format!("did you mean {}? ", excerpt(name, 40))
    });
    Failure::usage(format!("there is no field {}", excerpt(wanted, 40)))
        .fix(format!("{guess}the fields are {}", list(named())))
}
