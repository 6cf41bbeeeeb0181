//! The kind of each column of a MySQL or MariaDB result.

use std::collections::HashMap;

use mysql_async::consts::{ColumnFlags, ColumnType::*};
use mysql_async::prelude::Queryable;
use mysql_async::{Column, Conn, Row, Value};

use crate::source::sql::dialect::Dialect;
use crate::source::sql::error::Error;
use crate::source::sql::value::ColumnKind;

const BINARY_CHARSET: u16 = 63;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ColumnOrigin {
    Table,
    /// MariaDB's JSON is a table's text column with a check.
    TableWithJsonCheck,
    /// A view, a subquery or an expression.
    Computed,
}

/// Remembers where columns come from, by their quoted table and name.
#[derive(Default)]
pub struct Kinds(HashMap<(String, String), ColumnOrigin>);

impl Kinds {
    pub async fn of(&mut self, column: &Column, conn: &mut Conn) -> Result<ColumnKind, Error> {
        let single = column.column_length() == 1;
        let is_flagged_binary = column.flags().contains(ColumnFlags::BINARY_FLAG);
        Ok(match column.column_type() {
            MYSQL_TYPE_TINY if single => ColumnKind::Bool,
            MYSQL_TYPE_TINY
            | MYSQL_TYPE_SHORT
            | MYSQL_TYPE_INT24
            | MYSQL_TYPE_LONG
            | MYSQL_TYPE_LONGLONG
            | MYSQL_TYPE_DECIMAL
            | MYSQL_TYPE_NEWDECIMAL
            | MYSQL_TYPE_DOUBLE
            | MYSQL_TYPE_YEAR => ColumnKind::Number,
            MYSQL_TYPE_FLOAT => ColumnKind::Float,
            MYSQL_TYPE_JSON => ColumnKind::Json,
            MYSQL_TYPE_BIT => {
                if is_flagged_binary || self.origin(column, conn).await? == ColumnOrigin::Computed {
                    ColumnKind::ComputedBits { single }
                } else {
                    ColumnKind::Bits { single }
                }
            }
            MYSQL_TYPE_DATE | MYSQL_TYPE_TIME | MYSQL_TYPE_DATETIME | MYSQL_TYPE_TIMESTAMP
            | MYSQL_TYPE_SET | MYSQL_TYPE_NULL => ColumnKind::Text,
            MYSQL_TYPE_GEOMETRY | MYSQL_TYPE_VECTOR => ColumnKind::Binary,
            _ if column.character_set() == BINARY_CHARSET => ColumnKind::Binary,
            MYSQL_TYPE_TINY_BLOB
            | MYSQL_TYPE_BLOB
            | MYSQL_TYPE_MEDIUM_BLOB
            | MYSQL_TYPE_LONG_BLOB
                if is_flagged_binary =>
            {
                let is_mariadb = conn.server_version() >= (10, 0, 0);
                match self.origin(column, conn).await? {
                    ColumnOrigin::TableWithJsonCheck if is_mariadb => ColumnKind::Json,
                    ColumnOrigin::Computed if is_mariadb => ColumnKind::MaybeJson,
                    _ => ColumnKind::Text,
                }
            }
            _ => ColumnKind::Text,
        })
    }

    async fn origin(&mut self, column: &Column, conn: &mut Conn) -> Result<ColumnOrigin, Error> {
        if column.schema_ref().is_empty() || column.org_table_ref().is_empty() {
            return Ok(ColumnOrigin::Computed);
        }
        let schema = Dialect::MySql.quote(&column.schema_str());
        let table = Dialect::MySql.quote(&column.org_table_str());
        let name = Dialect::MySql.quote(&column.org_name_str());
        let place = (format!("{schema}.{table}"), name);
        if let Some(origin) = self.0.get(&place) {
            return Ok(*origin);
        }
        let origin = look_up(&place.0, &place.1, conn).await?;
        self.0.insert(place, origin);
        Ok(origin)
    }
}

/// information_schema hides checks from a user who may only read; a table's definition does not.
async fn look_up(table: &str, column: &str, conn: &mut Conn) -> Result<ColumnOrigin, Error> {
    let answer = conn.query_first::<Row, _>(format!("SHOW CREATE TABLE {table}"));
    let row = match answer.await.map_err(Error::from) {
        Ok(row) => row,
        Err(Error::Refused(_)) => None,
        Err(error) => return Err(error),
    };
    let definition = match row.as_ref().and_then(|row| row.as_ref(1)) {
        Some(Value::Bytes(text)) if text.starts_with(b"CREATE TABLE") => text,
        _ => return Ok(ColumnOrigin::Computed),
    };
    if String::from_utf8_lossy(definition).contains(&format!("CHECK (json_valid({column}))")) {
        Ok(ColumnOrigin::TableWithJsonCheck)
    } else {
        Ok(ColumnOrigin::Table)
    }
}
