//! The options that turn a row into a payload.

use toml::de::DeValue;

use super::parse;
use super::table::Table;
use crate::error::Failure;
use crate::key::Template;
use crate::source::{Rename, Shape, Type};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Payload")]
pub struct ShapeFlags {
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
    rename: Option<Rename>,
    /// Give a column a type: string, number, bool or json
    #[arg(long = "type", id = "type", value_name = "COL=TYPE", value_delimiter = ',', value_parser = parse::column_type)]
    types: Option<Vec<(String, Type)>>,
    /// A CSV cell with this text is null in text columns too; alone, it means NULL
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "NULL", hide_short_help = true)]
    null_text: Option<String>,
    /// `null-text = false`, which switches off the one from the top of the file.
    #[arg(skip)]
    no_null_text: bool,
}

impl ShapeFlags {
    pub(super) fn read(table: &mut Table) -> Result<ShapeFlags, Failure> {
        table.exclusive("value", "columns")?;
        let null_text = match table.raw("null-text") {
            Some(DeValue::Boolean(on)) => on.then(|| "NULL".to_owned()),
            _ => table.text("null-text")?,
        };
        Ok(ShapeFlags {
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
        if self.value.is_some() || self.columns.is_some() {
            lower.value = None;
            lower.columns = None;
        }
        if self.no_null_text {
            lower.null_text = None;
        }
        ShapeFlags {
            ttl_field: self.ttl_field.or(lower.ttl_field),
            value: self.value.or(lower.value),
            columns: self.columns.or(lower.columns),
            rename: self.rename.or(lower.rename),
            types: self.types.or(lower.types),
            null_text: self.null_text.or(lower.null_text),
            no_null_text: false,
        }
    }

    pub(super) fn shape(&self, key: Option<&Template>) -> Shape {
        let columns = self.columns.iter().flatten();
        Shape {
            key: key.cloned(),
            ttl_field: self.ttl_field.clone(),
            value: self.value.clone(),
            columns: columns.map(|column| column.trim().to_owned()).collect(),
            rename: self.rename,
            types: self.types.clone().unwrap_or_default(),
            null_text: self.null_text.clone(),
        }
    }
}
