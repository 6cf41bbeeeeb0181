//! The options that turn a row into a payload.

use toml::de::DeValue;

use super::parse;
use super::table::Table;
use crate::error::Failure;
use crate::key::Template;
use crate::source::{Rename, Shape, Type};
use crate::time::Zone;
use crate::value::payload::Payload;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Payload")]
pub struct ShapeFlags {
    /// Work out the application's format from live keys and their rows, and print it
    #[arg(long, num_args = 0, default_missing_value = "true", conflicts_with_all = ["payload", "value", "columns"])]
    pub(super) learn: Option<bool>,
    /// How a row becomes a payload, as in '{"id":<id:string>,"at":<create_time:millis>}'
    ///
    /// A placeholder is <COLUMN> or <COLUMN:FORMAT>, and <COLUMN?> leaves a null member out. The
    /// formats are string, number, bool, json, millis, seconds, local, local-space, rfc3339, date,
    /// jackson-array, gson, date(PATTERN) and more. <COLUMN:[..]> holds the template of a list's
    /// items. The rest is literal. --learn prints a template to start from.
    #[arg(long, value_name = "TEMPLATE", value_parser = Payload::parse, conflicts_with_all = ["value", "columns"])]
    pub(super) payload: Option<Payload>,
    /// Take each row's lifetime from this field
    #[arg(long, value_name = "FIELD")]
    pub ttl_field: Option<String>,
    /// The payload is this one field, not the whole row
    #[arg(long, value_name = "FIELD", conflicts_with = "columns")]
    value: Option<String>,
    /// The payload is these fields
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// Respell the payload's member names
    #[arg(long, value_name = "CASE")]
    pub(super) rename: Option<Rename>,
    /// Give a column a type: string, number, bool or json
    #[arg(long = "type", id = "type", value_name = "COL=TYPE", value_delimiter = ',', value_parser = parse::column_type)]
    types: Option<Vec<(String, Type)>>,
    /// A CSV cell with this text is null in text columns too; alone, it means NULL
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "NULL")]
    null_text: Option<String>,
    /// `null-text = false`, which switches off the one from the top of the file.
    #[arg(skip)]
    no_null_text: bool,
}

impl ShapeFlags {
    pub(super) fn read(table: &mut Table) -> Result<ShapeFlags, Failure> {
        let choices = ["learn", "payload", "value", "columns"];
        for (index, one) in choices.iter().enumerate() {
            for other in &choices[index + 1..] {
                table.exclusive(one, other)?;
            }
        }
        let null_text = match table.raw("null-text") {
            Some(DeValue::Boolean(on)) => on.then(|| "NULL".to_owned()),
            _ => table.text("null-text")?,
        };
        Ok(ShapeFlags {
            learn: table.switch("learn")?,
            payload: table.one("payload", Payload::parse)?,
            ttl_field: table.text("ttl-field")?,
            value: table.text("value")?,
            columns: table.list("columns", str::parse)?,
            rename: table.one("rename", parse::choice)?,
            types: table.list("type", parse::column_type)?,
            null_text,
            no_null_text: matches!(table.raw("null-text"), Some(DeValue::Boolean(false))),
        })
    }

    pub(super) fn over(self, mut lower: ShapeFlags) -> ShapeFlags {
        let has_template = self.learn == Some(true) || self.payload.is_some();
        if has_template || self.value.is_some() || self.columns.is_some() {
            lower.learn = None;
            lower.payload = None;
            lower.value = None;
            lower.columns = None;
        }
        if self.no_null_text {
            lower.null_text = None;
        }
        ShapeFlags {
            learn: self.learn.or(lower.learn),
            payload: self.payload.or(lower.payload),
            ttl_field: self.ttl_field.or(lower.ttl_field),
            value: self.value.or(lower.value),
            columns: self.columns.or(lower.columns),
            rename: self.rename.or(lower.rename),
            types: self.types.or(lower.types),
            null_text: self.null_text.or(lower.null_text),
            no_null_text: false,
        }
    }

    pub(super) fn shape(&self, key: Option<&Template>, zone: &Zone) -> Shape {
        let columns = self.columns.iter().flatten();
        Shape {
            key: key.cloned(),
            payload: self.payload.clone(),
            zone: zone.clone(),
            ttl_field: self.ttl_field.clone(),
            value: self.value.clone(),
            columns: columns.map(|column| column.trim().to_owned()).collect(),
            rename: self.rename,
            types: self.types.clone().unwrap_or_default(),
            null_text: self.null_text.clone(),
            ..Shape::default()
        }
    }
}
