//! MySQL and MariaDB.
//!
//! A bound query answers in the binary protocol, whose dates and floats would have to be spelled
//! here. So values are bound into variables, and `EXECUTE ... USING` answers in the server's text.

use std::time::Duration;

use sqlx::mysql::{MySql, MySqlColumn, MySqlConnectOptions, MySqlConnection, MySqlRow};
use sqlx::{
    AssertSqlSafe, Column as _, ConnectOptions, Executor, Row, SqlSafeStr, Statement, Type,
    TypeInfo,
};

use super::SqlSource;
use super::query::Query;
use super::session::{Error, Sink};
use super::value::{Column, Kind};
use crate::error::Failure;

pub struct Connection {
    pub inner: MySqlConnection,
    prepared: bool,
}

pub async fn connect(
    url: &str,
    source: &SqlSource,
    limit: Option<Duration>,
) -> Result<Connection, Error> {
    // By default sqlx changes the zone and the SQL mode from what the application gets.
    let options = url.parse::<MySqlConnectOptions>()?;
    let mut inner = options
        .timezone(None)
        .pipes_as_concat(false)
        .no_engine_substitution(false)
        .connect()
        .await?;
    inner.execute("SET SESSION TRANSACTION READ ONLY").await?;
    if let Some(zone) = &source.zone {
        // A server without its zone tables does not know even UTC by name.
        let zone = if zone.eq_ignore_ascii_case("utc") {
            "+00:00"
        } else {
            zone
        };
        match sqlx::query("SET time_zone = ?")
            .bind(zone)
            .execute(&mut inner)
            .await
        {
            Err(sqlx::Error::Database(refusal)) => {
                let failure = Failure::usage(format!("--sql-zone: {}", refusal.message()));
                return Err(failure
                    .fix("use an offset such as +08:00, or load the server's zone tables")
                    .into());
            }
            done => _ = done?,
        }
    }
    if let Some(limit) = limit {
        // MariaDB knows the first and MySQL the second.
        let settings = [
            format!("max_statement_time = {}", limit.as_secs_f64()),
            format!("max_execution_time = {}", limit.as_millis()),
        ];
        for setting in settings {
            let _ = inner
                .execute(AssertSqlSafe(format!("SET SESSION {setting}")))
                .await;
        }
    }
    Ok(Connection {
        inner,
        prepared: false,
    })
}

fn kind(column: &MySqlColumn) -> Kind {
    let info = column.type_info();
    match info.name().trim_end_matches(" UNSIGNED") {
        "BOOLEAN" => Kind::Bool,
        "TINYINT" | "SMALLINT" | "MEDIUMINT" | "INT" | "BIGINT" | "DECIMAL" | "FLOAT"
        | "DOUBLE" | "YEAR" => Kind::Number,
        "JSON" => Kind::Json,
        // sqlx shows a column's width nowhere else.
        "BIT" => Kind::Bits {
            single: format!("{info:?}").contains("max_size: Some(1)"),
        },
        "DATE" | "TIME" | "DATETIME" | "TIMESTAMP" | "SET" | "NULL" => Kind::Text,
        // The name cannot tell bytes from text with a binary collation; this can.
        _ if <str as Type<MySql>>::compatible(info) => Kind::Text,
        _ => Kind::Binary,
    }
}

impl Connection {
    pub async fn describe(&mut self, query: &Query, _: &SqlSource) -> Result<Vec<Column>, Error> {
        let statement = self
            .inner
            .prepare(AssertSqlSafe(query.text(|_| "?".into())).into_sql_str())
            .await?;
        let mut columns = Vec::new();
        for column in statement.columns() {
            let mut kind = kind(column);
            if kind == Kind::Text
                && column.type_info().name().ends_with("BLOB")
                && self.is_checked_json(column).await
            {
                kind = Kind::Json;
            }
            columns.push(Column {
                name: column.name().to_owned(),
                kind,
            });
        }
        Ok(columns)
    }

    /// MariaDB's JSON is text with a check, which MySQL has no such table for.
    async fn is_checked_json(&mut self, column: &MySqlColumn) -> bool {
        let origin = column.origin();
        let Some(origin) = origin.table_column() else {
            return false;
        };
        let Some((schema, table)) = origin.table.split_once('.') else {
            return false;
        };
        let checks = "SELECT 1 FROM information_schema.CHECK_CONSTRAINTS \
                      WHERE CONSTRAINT_SCHEMA = ? AND TABLE_NAME = ? AND CHECK_CLAUSE = ?";
        let check = format!("json_valid(`{}`)", origin.name);
        let found = sqlx::query(checks)
            .bind(schema)
            .bind(table)
            .bind(check)
            .fetch_all(&mut self.inner)
            .await;
        found.is_ok_and(|rows| !rows.is_empty())
    }

    pub async fn fetch(
        &mut self,
        query: &Query,
        values: &[&str],
        sink: &mut Sink<'_, '_>,
    ) -> Result<(), Error> {
        let mut text = query.text(|_| "?".into());
        if !values.is_empty() {
            if !self.prepared {
                sqlx::query("SET @cachectl_query = ?")
                    .bind(&text)
                    .execute(&mut self.inner)
                    .await?;
                self.inner
                    .execute("PREPARE cachectl_one FROM @cachectl_query")
                    .await?;
                self.prepared = true;
            }
            let variables: Vec<String> = (0..values.len())
                .map(|at| format!("@cachectl_{at}"))
                .collect();
            let set = sqlx::query(AssertSqlSafe(format!(
                "SET {} = ?",
                variables.join(" = ?, ")
            )));
            values
                .iter()
                .fold(set, |set, value| set.bind(*value))
                .execute(&mut self.inner)
                .await?;
            text = format!("EXECUTE cachectl_one USING {}", variables.join(", "));
        }
        let rows = sqlx::raw_sql(AssertSqlSafe(text)).fetch(&mut self.inner);
        sink.drain(rows, |row: &MySqlRow, index, sink| {
            sink.cell(index, row.try_get_unchecked(index)?, None);
            Ok(())
        })
        .await
    }
}
