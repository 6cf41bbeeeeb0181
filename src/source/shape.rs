//! Which of a row's fields make its key, its lifetime and its payload.

use std::collections::HashSet;

use heck::{ToLowerCamelCase, ToSnakeCase};

use super::{MAX_COLUMNS, Type};
use crate::error::Failure;
use crate::json;
use crate::key::Template;
use crate::text::{excerpt, list, nearest, shell_word};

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
    pub ttl_field: Option<String>,
    pub value: Option<String>,
    pub columns: Vec<String>,
    pub rename: Option<Rename>,
    pub types: Vec<(String, Type)>,
    pub null_text: Option<String>,
}

/// Where a key field's value comes from.
#[derive(Clone, Copy)]
pub enum Part {
    Field(usize),
    /// The name under which a JSON object holds this row.
    MemberName,
}

/// One field of the payload. `prefix` is the JSON that goes before it, and is empty when the field
/// is the whole payload.
#[derive(Clone)]
pub struct Slot {
    pub field: usize,
    pub prefix: Vec<u8>,
    pub kind: Option<Type>,
}

/// A shape applied to one list of field names.
#[derive(Clone, Default)]
pub struct Binding {
    /// With whether `--type` vouches for it as text.
    pub key: Vec<(Part, bool)>,
    pub ttl: Option<usize>,
    pub slots: Vec<Slot>,
    /// Fields that flags name and this row lacks. In JSON, other rows may have them.
    pub lacking: Vec<String>,
}

/// How rows come by their key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keying {
    Fields,
    /// A JSON object of key to payload.
    Members,
    /// A command's output, whose key is already known.
    Known,
}

impl Shape {
    fn renamed(&self, name: &str) -> String {
        match self.rename.filter(|_| !json::is_class_tag(name.as_bytes())) {
            Some(Rename::Camel) => name.to_lower_camel_case(),
            Some(Rename::Snake) => name.to_snake_case(),
            None => name.to_owned(),
        }
    }

    /// By its exact name, else in any letter case, else by the name that `--rename` gives it.
    pub fn find(&self, names: &[String], wanted: &str) -> Option<usize> {
        let folded = wanted.to_lowercase();
        (names.iter().position(|name| name == wanted))
            .or_else(|| names.iter().position(|name| name.to_lowercase() == folded))
            .or_else(|| names.iter().position(|name| self.renamed(name) == wanted))
    }

    /// Whether a row's payload is the row as it is.
    pub fn keeps_rows_whole(&self) -> bool {
        self.key.is_some()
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

    pub fn finds_key_in(&self, names: &[String]) -> bool {
        self.key_fields()
            .iter()
            .all(|field| self.find(names, field).is_some())
    }

    /// The key's fields as `key` holds them, by name.
    pub fn read_key<'k>(&self, key: &'k [u8]) -> Option<Vec<(String, &'k [u8])>> {
        let values = self
            .key
            .as_ref()
            .map_or(Some(vec![key]), |template| template.read(key))?;
        Some(self.key_fields().into_iter().zip(values).collect())
    }

    pub fn bind(&self, names: &[String], keying: Keying) -> Result<Binding, Failure> {
        if names.len() > MAX_COLUMNS {
            return Err(
                Failure::usage(format!("the row has more than {MAX_COLUMNS} fields"))
                    .fix("export fewer"),
            );
        }
        let mut binding = Binding::default();
        let mut optional = |wanted: &String| {
            let found = self.find(names, wanted);
            binding
                .lacking
                .extend(found.is_none().then(|| wanted.clone()));
            found
        };
        let types: Vec<_> = self
            .types
            .iter()
            .filter_map(|(name, kind)| Some((optional(name)?, *kind)))
            .collect();
        let kind = |field: usize| {
            types
                .iter()
                .rfind(|typed| typed.0 == field)
                .map(|typed| typed.1)
        };
        let mut ttl = self.ttl_field.as_ref().and_then(&mut optional);
        let chosen: Vec<usize> = match self.columns.is_empty() {
            true => (0..names.len())
                .filter(|field| !names[*field].is_empty())
                .collect(),
            false => self.columns.iter().filter_map(&mut optional).collect(),
        };
        let required = |wanted: &str| {
            self.find(names, wanted)
                .ok_or_else(|| unknown_field(wanted, names))
        };
        let mut value = self
            .value
            .as_deref()
            .map(required)
            .transpose()?
            .map(|field| (field, kind(field)));

        let mut taken = HashSet::new();
        if let Some(name) = names
            .iter()
            .find(|name| !name.is_empty() && !taken.insert(*name))
        {
            return Err(twice(name));
        }
        if self.key.is_none() && keying == Keying::Fields {
            let (data, own_ttl) = self.as_key_and_data(names)?;
            value = value.or(Some((data, kind(data).or(Some(Type::Either)))));
            ttl = ttl.or(own_ttl);
        }
        for field in if keying == Keying::Known {
            Vec::new()
        } else {
            self.key_fields()
        } {
            binding
                .key
                .push(if keying == Keying::Members && field == "key" {
                    (Part::MemberName, true)
                } else {
                    let index = required(&field).map_err(|failure| match keying {
                        Keying::Members => failure
                            .fix("use {key} in --key for the name that the row is filed under"),
                        _ => failure,
                    })?;
                    (
                        Part::Field(index),
                        self.key.is_none() || kind(index) == Some(Type::String),
                    )
                });
        }

        binding.ttl = ttl;
        let mut taken = HashSet::new();
        if let Some((field, kind)) = value {
            binding.slots.push(Slot {
                field,
                prefix: Vec::new(),
                kind,
            });
            return Ok(binding);
        }
        for field in chosen {
            let name = self.renamed(&names[field]);
            let mut prefix = vec![if binding.slots.is_empty() { b'{' } else { b',' }];
            json::quote(name.as_bytes(), &mut prefix);
            prefix.push(b':');
            binding.slots.push(Slot {
                field,
                prefix,
                kind: kind(field),
            });
            if !taken.insert(name.clone()) {
                return Err(twice(&name));
            }
        }
        Ok(binding)
    }

    /// The data and ttl fields of a row that needs no template.
    fn as_key_and_data(&self, names: &[String]) -> Result<(usize, Option<usize>), Failure> {
        let data = self
            .value
            .as_deref()
            .into_iter()
            .chain(["data", "value"])
            .find_map(|name| self.find(names, name));
        let ttl = self.find(names, self.ttl_field.as_deref().unwrap_or("ttl"));
        let named = || names.iter().filter(|name| !name.is_empty());
        let nothing_else =
            named().count() == 2 + usize::from(ttl.is_some()) || self.value.is_some();
        if let Some(data) = data.filter(|_| nothing_else && self.finds_key_in(names)) {
            return Ok((data, ttl));
        }
        let id = named()
            .find(|name| name.to_lowercase().ends_with("id") || *name == "key")
            .or(named().next());
        let template = format!("cache:item:{{{}}}", id.map_or("id", String::as_str));
        Err(Failure::usage(format!(
            "no --key says how to name these rows, whose fields are {}",
            list(named())
        ))
        .fix(format!(
            "pass a template such as --key {}",
            shell_word(&template)
        )))
    }
}

fn twice(name: &str) -> Failure {
    Failure::usage(format!("two fields are both called {}", excerpt(name, 40)))
        .fix("rename or remove one")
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
