//! Which of a row's fields make its key, its lifetime and its payload.

use std::collections::HashSet;

use heck::{ToLowerCamelCase, ToSnakeCase};

use super::group::Grouping;
use super::{MAX_COLUMNS, Type};
use crate::error::Failure;
use crate::text::folded;
use crate::text::{excerpt, list, nearest, printable, shell_word};
use crate::time::Zone;
use crate::value::learn::Filter;
use crate::value::payload::{Input, Payload, TakenAs};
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

/// Where a key field's value comes from.
#[derive(Clone, Copy)]
pub enum KeyPart {
    Field(usize),
    /// The name under which a JSON object holds this row.
    MemberName,
}

#[derive(Clone, Copy)]
pub struct KeyField {
    pub part: KeyPart,
    /// Whether the user has said that it is right as it is, by `--type` or by giving whole keys.
    pub is_vouched: bool,
}

/// One field of the payload. `prefix` is the JSON that goes before it, and is empty when the field
/// is the whole payload.
#[derive(Clone)]
pub struct PayloadField {
    pub field: usize,
    pub prefix: Vec<u8>,
    pub kind: Option<Type>,
}

/// A shape applied to one list of field names.
#[derive(Clone, Default)]
pub struct Binding {
    pub key: Vec<KeyField>,
    pub ttl: Option<usize>,
    /// The fields that hold the columns of the shape's grouping.
    pub label: Vec<usize>,
    pub slots: Vec<PayloadField>,
    /// For each input of a payload's template, its slot if the row has that field.
    pub inputs: Vec<Option<usize>>,
    /// Fields that flags name and this row lacks. In JSON, other rows may have them.
    pub lacking: Vec<String>,
}

impl Binding {
    pub fn is_key(&self, field: usize) -> bool {
        self.key
            .iter()
            .any(|key| matches!(key.part, KeyPart::Field(index) if index == field))
    }
}

/// How rows come by their key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keying {
    Fields,
    /// From the columns of a CSV file, where one with no heading is not a field.
    Columns,
    /// A JSON object of key to payload.
    Members,
    /// A command's output, whose key is already known.
    Known,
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

    pub fn bind(&self, names: &[String], keying: Keying) -> Result<Binding, Failure> {
        if names.len() > MAX_COLUMNS {
            return Err(
                Failure::usage(format!("the row has more than {MAX_COLUMNS} fields"))
                    .fix("export fewer"),
            );
        }
        let fields: Vec<usize> = (0..names.len())
            .filter(|field| keying != Keying::Columns || !names[*field].is_empty())
            .collect();
        let mut taken = HashSet::new();
        if let Some(field) = fields.iter().find(|field| !taken.insert(&names[**field])) {
            return Err(twice(&names[*field]));
        }

        let mut lacking = Vec::new();
        let mut optional = |wanted: &String| {
            let found = self.find(names, wanted);
            if found.is_none() {
                lacking.push(wanted.clone());
            }
            found
        };
        let mut kinds = vec![None; names.len()];
        for (name, kind) in &self.types {
            if let Some(field) = optional(name) {
                kinds[field] = Some(*kind);
            }
        }
        let mut ttl = self.ttl_field.as_ref().and_then(&mut optional);
        let chosen: Vec<usize> = self.columns.iter().filter_map(&mut optional).collect();
        let mut value = match &self.value {
            Some(wanted) => Some(self.require(names, wanted)?),
            None => None,
        };
        let has_key_field = self.payload.is_some() && self.finds_key_in(names);
        if self.key.is_none()
            && !has_key_field
            && matches!(keying, Keying::Fields | Keying::Columns)
        {
            let (data, own_ttl) = self.as_key_and_data(names, fields.len())?;
            if value.is_none() {
                value = Some(data);
                kinds[data].get_or_insert(Type::Either);
            }
            ttl = ttl.or(own_ttl);
        }

        let key = self.bind_key(names, &kinds, keying)?;
        let label = self.grouping.iter().flat_map(|grouping| &grouping.columns);
        let label = label.map(|column| self.require(names, column));
        let label = label.collect::<Result<_, _>>()?;
        if self.payload.is_some() {
            let mut binding = Binding {
                key,
                ttl,
                label,
                lacking,
                ..Binding::default()
            };
            self.bind_inputs(names, &kinds, &mut binding);
            return Ok(binding);
        }
        if self.is_verbatim {
            kinds.fill((keying == Keying::Columns).then_some(Type::String));
        }
        let slots = match value {
            Some(field) => vec![PayloadField {
                field,
                prefix: Vec::new(),
                kind: kinds[field],
            }],
            None if self.columns.is_empty() => self.members(names, &kinds, &fields)?,
            None => self.members(names, &kinds, &chosen)?,
        };
        Ok(Binding {
            key,
            ttl,
            label,
            slots,
            inputs: Vec::new(),
            lacking,
        })
    }

    fn bind_inputs(&self, names: &[String], kinds: &[Option<Type>], binding: &mut Binding) {
        for input in self.inputs() {
            let wanted = folded(&input.column);
            let in_another_case = || names.iter().position(|name| folded(name) == wanted);
            let Some(field) = self.find(names, &input.column).or_else(in_another_case) else {
                binding.inputs.push(None);
                binding.lacking.push(input.column.clone());
                continue;
            };
            binding.inputs.push(Some(binding.slots.len()));
            binding.slots.push(PayloadField {
                field,
                // Never written. It says that the cell is a member, and not the whole payload.
                prefix: b",".to_vec(),
                kind: match input.taken_as {
                    TakenAs::Typed => kinds[field],
                    TakenAs::Number | TakenAs::Other => Some(Type::String),
                },
            });
        }
    }

    fn require(&self, names: &[String], wanted: &str) -> Result<usize, Failure> {
        self.find(names, wanted)
            .ok_or_else(|| unknown_field(wanted, names))
    }

    fn bind_key(
        &self,
        names: &[String],
        kinds: &[Option<Type>],
        keying: Keying,
    ) -> Result<Vec<KeyField>, Failure> {
        let mut key = Vec::new();
        if keying == Keying::Known {
            return Ok(key);
        }
        for wanted in self.key_fields() {
            if keying == Keying::Members && wanted == "key" {
                key.push(KeyField {
                    part: KeyPart::MemberName,
                    is_vouched: true,
                });
                continue;
            }
            let field =
                self.require(names, &wanted)
                    .map_err(|failure| match keying {
                        Keying::Members => failure
                            .fix("use {key} in --key for the name that the row is filed under"),
                        _ => failure,
                    })?;
            key.push(KeyField {
                part: KeyPart::Field(field),
                is_vouched: self.key.is_none() || kinds[field] == Some(Type::String),
            });
        }
        Ok(key)
    }

    /// The slots of a payload that is an object of these fields.
    fn members(
        &self,
        names: &[String],
        kinds: &[Option<Type>],
        fields: &[usize],
    ) -> Result<Vec<PayloadField>, Failure> {
        let mut slots = Vec::new();
        let mut taken = HashSet::new();
        for &field in fields {
            let name = if self.is_verbatim {
                names[field].clone()
            } else {
                self.renamed(&names[field])
            };
            let mut prefix = vec![if slots.is_empty() { b'{' } else { b',' }];
            json::quote(name.as_bytes(), &mut prefix);
            prefix.push(b':');
            slots.push(PayloadField {
                field,
                prefix,
                kind: kinds[field],
            });
            if let Some(name) = taken.replace(name) {
                return Err(twice(&name));
            }
        }
        Ok(slots)
    }

    /// The data and ttl fields of a row that needs no template, and has this many `fields`.
    fn as_key_and_data(
        &self,
        names: &[String],
        fields: usize,
    ) -> Result<(usize, Option<usize>), Failure> {
        let mut data_names = self.value.as_deref().into_iter().chain(["data", "value"]);
        let data = data_names.find_map(|name| self.find(names, name));
        let ttl = self.find(names, self.ttl_field.as_deref().unwrap_or("ttl"));
        let nothing_else = fields == 2 + usize::from(ttl.is_some()) || self.value.is_some();
        if let Some(data) = data
            && nothing_else
            && self.finds_key_in(names)
        {
            return Ok((data, ttl));
        }
        let named = || names.iter().filter(|name| !name.is_empty());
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
