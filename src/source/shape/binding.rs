//! A shape applied to the field names of a header or a row.

use std::collections::HashSet;

use super::{Shape, unknown_field};
use crate::error::Failure;
use crate::json;
use crate::source::{MAX_COLUMNS, Type};
use crate::text::{excerpt, folded, list, shell_word};
use crate::value::payload::TakenAs;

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
