//! SQLite, where each value has its own type and a column's declared one is only a hint.

use std::path::Path;

use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection, SqliteRow};
use sqlx::{
    AssertSqlSafe, Column as _, ConnectOptions, Executor, Row, SqlSafeStr, Statement, TypeInfo,
    ValueRef,
};

use super::SqlSource;
use super::query::Query;
use super::session::{Error, Sink};
use super::value::{Column, Kind};
use crate::error::Failure;

pub struct Connection {
    pub inner: SqliteConnection,
}

pub async fn connect(path: &Path, source: &SqlSource) -> Result<Connection, Error> {
    if !path.is_file() {
        return Err(Failure::usage(format!("{} does not exist", source.url))
            .fix("check the path in --sql-url")
            .into());
    }
    // The driver passes rows between threads, so a short queue would have them take turns.
    let options = SqliteConnectOptions::new()
        .filename(path)
        .read_only(true)
        .row_buffer_size(1024);
    Ok(Connection {
        inner: options
            .busy_timeout(source.connect_timeout)
            .connect()
            .await?,
    })
}

impl Connection {
    pub async fn describe(&mut self, query: &Query, _: &SqlSource) -> Result<Vec<Column>, Error> {
        let text = query.text(|_| "NULL".into());
        let statement = self
            .inner
            .prepare(AssertSqlSafe(text.clone()).into_sql_str())
            .await?;
        if statement.columns().is_empty() {
            return Ok(Vec::new());
        }
        // sqlx drops declared types that it does not know, JSON among them. A view shows them, and
        // takes nothing but a SELECT.
        self.inner
            .execute(AssertSqlSafe(format!(
                "CREATE TEMP VIEW cachectl_shape AS {text}"
            )))
            .await?;
        let declared = "SELECT upper(type) FROM pragma_table_info('cachectl_shape') ORDER BY cid";
        let declared: Vec<String> = sqlx::query_scalar(declared)
            .fetch_all(&mut self.inner)
            .await?;
        self.inner.execute("DROP VIEW temp.cachectl_shape").await?;
        let columns = statement
            .columns()
            .iter()
            .zip(declared)
            .map(|(column, declared)| Column {
                name: column.name().to_owned(),
                kind: match declared.as_str() {
                    "BOOL" | "BOOLEAN" => Kind::Bool,
                    "JSON" => Kind::Json,
                    _ => Kind::Text,
                },
            });
        Ok(columns.collect())
    }

    pub async fn fetch(
        &mut self,
        query: &Query,
        values: &[&str],
        sink: &mut Sink<'_, '_>,
    ) -> Result<(), Error> {
        // A column with no declared type holds 1 or '1' and converts neither, so both are tried.
        let is_integer = |value: &str| {
            value
                .parse::<i64>()
                .ok()
                .filter(|number| number.to_string() == value)
        };
        for as_integers in [true, false] {
            let mut bound = sqlx::query(AssertSqlSafe(query.text(|_| "?".into())));
            for value in values {
                bound = match is_integer(value).filter(|_| as_integers) {
                    Some(number) => bound.bind(number),
                    None => bound.bind(*value),
                };
            }
            let found = std::cell::Cell::new(false);
            let each = |row: &SqliteRow, index, sink: &mut Sink| {
                found.set(true);
                cell(row, index, sink)
            };
            sink.drain(bound.fetch(&mut self.inner), each).await?;
            if found.get() || values.iter().all(|value| is_integer(value).is_none()) {
                break;
            }
        }
        Ok(())
    }
}

fn cell(row: &SqliteRow, index: usize, sink: &mut Sink) -> sqlx::Result<()> {
    let value = row.try_get_raw(index)?;
    let declared = sink.kind(index).clone();
    match value.type_info().name() {
        _ if value.is_null() => sink.cell(index, None, None),
        "INTEGER" => {
            let mut digits = itoa::Buffer::new();
            let text = digits.format(row.try_get_unchecked::<i64, _>(index)?);
            sink.cell(
                index,
                Some(text.as_bytes()),
                (declared != Kind::Bool).then_some(&Kind::Number),
            );
        }
        "REAL" => {
            let text = format!("{:?}", row.try_get_unchecked::<f64, _>(index)?);
            sink.cell(index, Some(text.as_bytes()), Some(&Kind::Number));
        }
        "BLOB" => sink.cell(
            index,
            Some(row.try_get_unchecked(index)?),
            Some(&Kind::Binary),
        ),
        _ => sink.cell(
            index,
            Some(row.try_get_unchecked(index)?),
            (declared != Kind::Json).then_some(&Kind::Text),
        ),
    }
    Ok(())
}
