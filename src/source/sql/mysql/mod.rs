//! MySQL and MariaDB.
//!
//! A bound query answers in the binary protocol, whose dates and floats would have to be spelled
//! here. So values go into the SQL as literals that hold no quote, and rows come as text.

mod error;
mod kinds;
mod login;

use mysql_async::consts::ColumnType::{MYSQL_TYPE_DATE, MYSQL_TYPE_DATETIME, MYSQL_TYPE_TIMESTAMP};
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Value as Cell};

pub use login::login;

use super::error::Error;
use super::rows::Rows;
use super::statement::{Parameter, Statement};
use super::target::{SessionPurpose, Target};
use super::url::{DatabaseServer, ZeroDates};
use super::value::Column;
use crate::error::Failure;
use crate::source::block::Emit;
use crate::text::excerpt;
use kinds::Kinds;

const ZERO_DATE: &[u8] = b"0000-00-00";
const FIRST_DATE: &[u8] = b"0001-01-01";
const GROUP_CONCAT_CUT: u16 = 1260;
/// A value past `max_allowed_packet` became NULL, or a limit on the work ended the result early.
const OTHER_CUTS: [u16; 2] = [1301, 1931];

pub struct Connection {
    /// Taken during each call and put back at its end, so that a call that is cut short closes it.
    conn: Option<Conn>,
    charset: String,
    zero_dates: ZeroDates,
    kinds: Kinds,
}

pub async fn connect(server: &DatabaseServer, target: &Target) -> Result<Connection, Error> {
    let mut conn = login(server).await?;
    let charset = server.charset.as_deref().unwrap_or("utf8mb4");
    let names = match &server.collation {
        Some(collation) => format!("NAMES {charset} COLLATE {collation}"),
        None => format!("NAMES {charset}"),
    };
    for setting in [&names].into_iter().chain(&server.settings) {
        if let Some(reason) = set(&mut conn, setting).await? {
            let failure = Failure::usage(format!("the database URL's settings: {reason}"));
            return Err(failure
                .fix("check sessionVariables, charset and collation")
                .into());
        }
    }
    // With autocommit off, every query would read the snapshot that the first one took.
    conn.query_drop("SET autocommit = 1").await?;
    conn.query_drop("SET SESSION TRANSACTION READ ONLY").await?;
    if let Some(zone) = &target.zone {
        set_zone(&mut conn, zone, charset).await?;
    }
    for setting in optional_settings(target) {
        set(&mut conn, &setting).await?;
    }
    Ok(Connection {
        conn: Some(conn),
        charset: charset.to_owned(),
        zero_dates: server.zero_dates,
        kinds: Kinds::default(),
    })
}

/// A server or a proxy may refuse any of these.
fn optional_settings(target: &Target) -> Vec<String> {
    let mut settings = vec![
        // A server-wide limit would cut the result without a word.
        format!("sql_select_limit = {}", u64::MAX),
        // Other warnings must not crowd out the one about a cut value.
        "max_error_count = 65535".to_owned(),
        // Allows `count (*)`.
        "sql_mode = CONCAT(@@sql_mode, ',IGNORE_SPACE')".to_owned(),
    ];
    let limit = target.load_timeout;
    let whole_seconds = limit.as_secs_f64().ceil();
    settings.push(format!("lock_wait_timeout = {whole_seconds}"));
    if target.purpose == SessionPurpose::Loads {
        // MariaDB knows the first and MySQL the second.
        settings.push(format!("max_statement_time = {}", limit.as_secs_f64()));
        settings.push(format!("max_execution_time = {}", limit.as_millis()));
    }
    settings
}

/// Gives the server's reason if it refuses.
async fn set(conn: &mut Conn, setting: &str) -> Result<Option<String>, Error> {
    match conn.query_drop(format!("SET {setting}")).await {
        Ok(()) => Ok(None),
        Err(mysql_async::Error::Server(refusal)) => Ok(Some(excerpt(refusal.message, 400))),
        Err(error) => Err(error.into()),
    }
}

async fn set_zone(conn: &mut Conn, zone: &str, charset: &str) -> Result<(), Error> {
    // A server without its zone tables does not know even UTC by name.
    let zone = if zone.eq_ignore_ascii_case("utc") {
        "+00:00"
    } else {
        zone
    };
    let zone = literal(&Parameter::Text(zone.to_owned()), charset);
    match set(conn, &format!("time_zone = {zone}")).await? {
        None => Ok(()),
        Some(reason) => Err(Failure::usage(format!("--sql-zone: {reason}"))
            .fix("use an offset such as +08:00, or load the server's zone tables")
            .into()),
    }
}

/// Reads the same in every SQL mode.
fn literal(value: &Parameter, charset: &str) -> String {
    let hex = |bytes: &[u8]| -> String { bytes.iter().map(|byte| format!("{byte:02x}")).collect() };
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-+:.".contains(&byte);
    match value {
        Parameter::Number(digits) => digits.clone(),
        Parameter::Text(text) if text.bytes().all(is_plain) => format!("'{text}'"),
        Parameter::Text(text) => format!(" _{charset} X'{}'", hex(text.as_bytes())),
        Parameter::Bytes(bytes) => format!(" X'{}'", hex(bytes)),
    }
}

impl Connection {
    pub fn is_idle(&self) -> bool {
        self.conn.is_some()
    }

    /// A prepared statement is one statement, so this also refuses a query that holds more.
    pub async fn describe(&mut self, statement: &Statement) -> Result<Vec<Column>, Error> {
        let mut conn = self.take()?;
        let prepared = conn.prep(statement.text(|_, _| "?".to_owned())).await?;
        let described = prepared.columns();
        let parameters = usize::from(prepared.num_params());
        conn.close(prepared).await?;
        let mut columns = Vec::new();
        for column in described.iter() {
            let kind = self.kinds.of(column, &mut conn).await?;
            columns.push(Column::new(&column.name_str(), kind));
        }
        self.conn = Some(conn);
        if parameters != statement.values().len() {
            return Err(Error::own_parameters());
        }
        Ok(columns)
    }

    pub async fn fetch(
        &mut self,
        statement: &Statement,
        rows: &mut Rows<'_>,
        emit: &mut Emit<'_>,
    ) -> Result<(), Error> {
        let mut conn = self.take()?;
        let text = statement.text(|_, value| literal(value, &self.charset));
        let cut = match read_rows(&mut conn, text, self.zero_dates, rows, emit).await {
            Ok(()) => cut_value(&mut conn).await?.map(Error::BadRow),
            Err(error @ (Error::Refused(_) | Error::RefusedRow(_) | Error::Unfit(_))) => {
                Some(error)
            }
            Err(error) => return Err(error),
        };
        self.conn = Some(conn);
        cut.map_or(Ok(()), Err)
    }

    pub async fn close(&mut self) {
        if let Some(conn) = self.conn.take() {
            let _ = conn.disconnect().await;
        }
    }

    fn take(&mut self) -> Result<Conn, Error> {
        let lost = || Error::Broken("the connection was lost".to_owned());
        self.conn.take().ok_or_else(lost)
    }
}

async fn read_rows(
    conn: &mut Conn,
    text: String,
    zero_dates: ZeroDates,
    rows: &mut Rows<'_>,
    emit: &mut Emit<'_>,
) -> Result<(), Error> {
    let mut result = conn.query_iter(text).await?;
    let columns = result.columns_ref().iter();
    rows.begin(columns.map(|column| column.name_str().into()).collect())?;
    let is_respelled = |column: &mysql_async::Column| {
        let dates = [MYSQL_TYPE_DATE, MYSQL_TYPE_DATETIME, MYSQL_TYPE_TIMESTAMP];
        zero_dates != ZeroDates::Keep && dates.contains(&column.column_type())
    };
    let respelled: Vec<bool> = result.columns_ref().iter().map(is_respelled).collect();
    while let Some(row) = result.next().await? {
        for (index, is_respelled) in respelled.iter().enumerate() {
            match row.as_ref(index) {
                Some(Cell::Bytes(text)) if *is_respelled && text.starts_with(ZERO_DATE) => {
                    let rounded = [FIRST_DATE, &text[ZERO_DATE.len()..]].concat();
                    rows.cell(index, (zero_dates == ZeroDates::Round).then_some(&rounded));
                }
                Some(Cell::Bytes(text)) => rows.cell(index, Some(text)),
                _ => rows.cell(index, None),
            }
        }
        rows.end_row(emit)?;
    }
    Ok(result.drop_result().await?)
}

/// The server only warns when it has cut a value short.
async fn cut_value(conn: &mut Conn) -> Result<Option<Failure>, Error> {
    if conn.get_warnings() == 0 {
        return Ok(None);
    }
    for warning in conn.query::<mysql_async::Row, _>("SHOW WARNINGS").await? {
        let code = warning.get_opt::<u16, _>(1).and_then(Result::ok);
        let fix = match code {
            Some(GROUP_CONCAT_CUT) => {
                "add sessionVariables=group_concat_max_len=16777216 to the options of --sql-url"
            }
            Some(code) if OTHER_CUTS.contains(&code) => "raise that limit, or select less",
            _ => continue,
        };
        let reason = warning.get_opt::<Vec<u8>, _>(2).and_then(Result::ok);
        let reason = excerpt(reason.unwrap_or_default(), 400);
        let message = format!("the database cut the query's result short: {reason}");
        return Ok(Some(Failure::usage(message).fix(fix)));
    }
    Ok(None)
}
