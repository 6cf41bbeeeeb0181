//! PostgreSQL.
//!
//! A bound query answers in the binary protocol, whose types would each have to be spelled here.
//! So values are bound into settings, and the query reads those and answers in the server's text.
//! Every setting is local to a read-only transaction, and so cannot leak through a pooler.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgConnection, PgRow, PgTypeInfo, PgTypeKind};
use sqlx::{
    AssertSqlSafe, Column as _, ConnectOptions, Executor, Row, SqlSafeStr, Statement, TypeInfo,
    ValueRef,
};

use super::SqlSource;
use super::query::Query;
use super::session::{Error, Sink};
use super::value::{Column, Kind};
use crate::error::Failure;
use crate::time;

/// sqlx always asks for UTC, which hides the zone that other clients get. These find it again.
const ROLE_ZONE: &str = "SELECT split_part(setting, '=', 2) \
    FROM pg_db_role_setting, unnest(setconfig) AS setting WHERE setting ILIKE 'timezone=%' \
    AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database())) \
    AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user)) \
    ORDER BY setrole DESC, setdatabase DESC LIMIT 1";
const FILE_ZONE: &str = "SELECT setting FROM pg_file_settings WHERE lower(name) = 'timezone' ORDER BY seqno DESC LIMIT 1";
const LOG_ZONE: &str = "SELECT current_setting('log_timezone')";
const SETTINGS: &str = "SELECT set_config('TimeZone', $1, true), set_config('bytea_output', 'hex', true), \
    set_config('statement_timeout', coalesce($2, current_setting('statement_timeout')), true)";

pub struct Connection {
    pub inner: PgConnection,
    zone: String,
    zone_is_guessed: bool,
    limit: Option<String>,
    /// The type that the server wants in each hole.
    hole_types: Vec<String>,
}

pub async fn connect(
    url: &str,
    source: &SqlSource,
    limit: Option<Duration>,
) -> Result<Connection, Error> {
    let mut inner = url
        .parse::<PgConnectOptions>()?
        .application_name("cachectl")
        .connect()
        .await?;
    // A bare offset would be read the POSIX way, with its sign reversed.
    let posix = |zone: &String| {
        time::parse_offset(zone).map_or(zone.clone(), |east| {
            format!("UTC{}", time::offset_text(-east))
        })
    };
    let (mut zone, mut zone_is_guessed) = (source.zone.as_ref().map(posix), false);
    for question in [ROLE_ZONE, FILE_ZONE, LOG_ZONE] {
        if zone.is_none() {
            zone = sqlx::query_scalar(question)
                .fetch_optional(&mut inner)
                .await
                .unwrap_or(None);
            zone_is_guessed = question == LOG_ZONE;
        }
    }
    let zone = zone.unwrap_or_else(|| "UTC".to_owned());
    if let Err(sqlx::Error::Database(refusal)) = sqlx::query(SETTINGS)
        .bind(&zone)
        .bind("0")
        .execute(&mut inner)
        .await
    {
        let failure = Failure::usage(format!("--sql-zone: {}", refusal.message()));
        return Err(failure
            .fix("use a name such as Asia/Shanghai, or an offset such as +08:00")
            .into());
    }
    let limit = limit.map(|limit| limit.as_millis().min(i32::MAX as u128).to_string());
    Ok(Connection {
        inner,
        zone,
        zone_is_guessed,
        limit,
        hole_types: Vec::new(),
    })
}

fn kind(info: &PgTypeInfo) -> Kind {
    match (info.kind(), info.name()) {
        (PgTypeKind::Domain(base), _) => kind(base),
        (PgTypeKind::Array(element), _) if element.name() != "BOX" => {
            Kind::Array(Box::new(kind(element)))
        }
        (_, "INT2" | "INT4" | "INT8" | "OID" | "NUMERIC" | "FLOAT4" | "FLOAT8") => Kind::Number,
        (_, "BOOL") => Kind::Bool,
        (_, "JSON" | "JSONB") => Kind::Json,
        (_, "BYTEA") => Kind::Hex,
        _ => Kind::Text,
    }
}

fn numbered(query: &Query) -> sqlx::SqlStr {
    AssertSqlSafe(query.text(|at| format!("${}", at + 1))).into_sql_str()
}

impl Connection {
    pub async fn describe(
        &mut self,
        query: &Query,
        source: &SqlSource,
    ) -> Result<Vec<Column>, Error> {
        let statement = self.inner.prepare(numbered(query)).await?;
        let columns = statement.columns();
        if self.zone_is_guessed
            && columns
                .iter()
                .any(|column| column.type_info().name().starts_with("TIMESTAMPTZ"))
        {
            source.note(format!(
                "this user cannot see the database's time zone, so times are in that of its log, {}; \
                 pass --sql-zone to be sure",
                self.zone
            ));
        }
        Ok(columns
            .iter()
            .map(|c| Column {
                name: c.name().to_owned(),
                kind: kind(c.type_info()),
            })
            .collect())
    }

    pub async fn fetch(
        &mut self,
        query: &Query,
        values: &[&str],
        sink: &mut Sink<'_, '_>,
    ) -> Result<(), Error> {
        if self.hole_types.len() != values.len() {
            let statement = self.inner.prepare(numbered(query)).await?;
            for info in statement
                .parameters()
                .and_then(|types| types.left())
                .unwrap_or_default()
            {
                let name = sqlx::query_scalar("SELECT format_type($1, -1)").bind(info.oid());
                self.hole_types.push(name.fetch_one(&mut self.inner).await?);
            }
            if self.hole_types.len() != values.len() {
                return Err(Failure::usage("the query has parameters of its own")
                    .fix("write {field}, not $1")
                    .into());
            }
        }
        self.inner.execute("BEGIN READ ONLY").await?;
        sqlx::query(SETTINGS)
            .bind(&self.zone)
            .bind(&self.limit)
            .execute(&mut self.inner)
            .await?;
        if self.bind(values).await? {
            let text = query.text(|at| {
                format!(
                    "(current_setting('cachectl.value_{at}')::{})",
                    self.hole_types[at]
                )
            });
            let rows = sqlx::raw_sql(AssertSqlSafe(text)).fetch(&mut self.inner);
            sink.drain(rows, |row: &PgRow, index, sink| {
                let value = row.try_get_raw(index)?;
                sink.cell(
                    index,
                    if value.is_null() {
                        None
                    } else {
                        value.as_bytes().ok()
                    },
                    None,
                );
                Ok(())
            })
            .await?;
        }
        self.inner.execute("ROLLBACK").await?;
        Ok(())
    }

    /// False if a value is not of its column's type, such as `1abc` for an integer: no row has it.
    async fn bind(&mut self, values: &[&str]) -> Result<bool, Error> {
        for (at, (value, kind)) in values.iter().zip(&self.hole_types).enumerate() {
            let set = format!("SELECT set_config('cachectl.value_{at}', $1, true)::{kind} IS NULL");
            match sqlx::query(AssertSqlSafe(set))
                .bind(*value)
                .execute(&mut self.inner)
                .await
            {
                Err(sqlx::Error::Database(error))
                    if error.code().is_some_and(|code| code.starts_with("22")) =>
                {
                    return Ok(false);
                }
                done => _ = done?,
            }
        }
        Ok(true)
    }
}
