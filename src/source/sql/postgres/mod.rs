//! PostgreSQL, and poolers in front of it. Values are bound, and rows come as the server's text.

mod exchange;
mod kinds;
mod login;
mod wire;

use postgres_protocol::Oid;
use postgres_protocol::escape::escape_literal;
use postgres_protocol::message::frontend;

pub use login::{CancelKey, login};
pub use wire::{Wire, refusal};

use super::error::Error;
use super::rows::Rows;
use super::statement::{Parameter, Statement};
use super::target::{SessionPurpose, Target};
use super::url::DatabaseServer;
use super::value::Column;
use crate::error::Failure;
use crate::source::block::Emit;
use crate::text::excerpt;
use crate::time;
use exchange::{Description, Exchange, ReplyPart, Request, each_cell};
use kinds::Kinds;

/// These make the server's text for a value the same whatever its own settings are.
const BEGIN: &str = "BEGIN READ ONLY; SET LOCAL DateStyle = 'ISO, MDY'; \
    SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 2";

pub struct Connection {
    exchange: Exchange,
    cancel_key: CancelKey,
    kinds: Kinds,
    /// The column types that were last described, which the next result must have too.
    described: Vec<Oid>,
}

pub async fn connect(server: &DatabaseServer, target: &Target) -> Result<Connection, Error> {
    let (wire, cancel_key) = login(server, &[]).await?;
    let mut connection = Connection {
        exchange: Exchange {
            wire,
            begin: BEGIN.to_owned(),
            pending: 0,
            description: Description::default(),
        },
        cancel_key,
        kinds: Kinds::default(),
        described: Vec::new(),
    };
    if target.purpose == SessionPurpose::Loads {
        let millis = target.load_timeout.as_millis().min(i32::MAX as u128);
        connection.set("statement_timeout", &millis.to_string());
    }
    if let Some(schema) = &server.schema {
        connection.set_search_path(schema);
    }
    if let Some(zone) = &target.zone {
        connection.set_zone(zone).await?;
    }
    Ok(connection)
}

/// A bare offset would be read the POSIX way, with its sign reversed.
pub fn zone_setting(zone: &str) -> String {
    match time::parse_offset(zone) {
        Some(east) => format!("UTC{}", time::offset_text(-east)),
        None => zone.to_owned(),
    }
}

fn numbered(statement: &Statement) -> String {
    statement.text(|number, _| format!("${number}"))
}

fn bytes(value: &Parameter) -> &[u8] {
    match value {
        Parameter::Text(text) | Parameter::Number(text) => text.as_bytes(),
        Parameter::Bytes(bytes) => bytes,
    }
}

impl Connection {
    /// Makes a setting for every later statement.
    pub fn set(&mut self, name: &str, value: &str) {
        let value = escape_literal(value);
        self.exchange.begin += &format!("; SET LOCAL {name} = {value}");
    }

    /// `path` is a list of names, of which the server folds those that have no quotes.
    fn set_search_path(&mut self, path: &str) {
        let names = path.split(',').map(str::trim).map(|name| {
            let quoted = name.strip_prefix('"').and_then(|n| n.strip_suffix('"'));
            escape_literal(&quoted.map_or_else(|| name.to_ascii_lowercase(), str::to_owned))
        });
        let names = names.collect::<Vec<_>>().join(", ");
        self.exchange.begin += &format!("; SET LOCAL search_path = {names}");
    }

    async fn set_zone(&mut self, zone: &str) -> Result<(), Error> {
        self.set("TimeZone", &zone_setting(zone));
        match self.try_values(&[], &[]).await {
            Err(Error::RefusedRow(reason)) => Err(Failure::usage(format!(
                "--sql-zone: {}",
                excerpt(reason, 400)
            ))
            .fix("use a name such as Asia/Shanghai, or an offset such as +08:00")
            .into()),
            other => other,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.exchange.pending == 0
    }

    pub async fn describe(&mut self, statement: &Statement) -> Result<Vec<Column>, Error> {
        let request = Request {
            sql: &numbered(statement),
            types: &[],
            values: None,
        };
        self.exchange.run(request, |_| Ok(())).await?;
        let description = std::mem::take(&mut self.exchange.description);
        if description.parameters.len() != statement.values().len() {
            return Err(Error::own_parameters());
        }
        let mut columns = Vec::new();
        for (name, oid) in description.names.iter().zip(&description.types) {
            let kind = self.kinds.of(*oid, &mut self.exchange).await?;
            columns.push(Column::new(name, kind));
        }
        self.described = description.types;
        Ok(columns)
    }

    pub async fn fetch(
        &mut self,
        statement: &Statement,
        rows: &mut Rows<'_>,
        emit: &mut Emit<'_>,
    ) -> Result<(), Error> {
        let values: Vec<&[u8]> = statement.values().map(bytes).collect();
        let request = Request {
            sql: &numbered(statement),
            types: &[],
            values: Some(&values),
        };
        let take = |part: ReplyPart| match part {
            ReplyPart::Columns(result) if rows.is_described() && result.types != self.described => {
                Err(Error::Changed)
            }
            ReplyPart::Columns(result) => rows.begin(result.names.clone()),
            ReplyPart::Row(row) => {
                each_cell(row, |index, text| {
                    if index < rows.width() {
                        rows.cell(index, text);
                    }
                })?;
                rows.end_row(emit)
            }
        };
        match self.exchange.run(request, take).await {
            Err(Error::RefusedRow(reason)) if !self.exchange.description.bound => {
                Err(self.blame(&values, reason).await)
            }
            other => other,
        }
    }

    /// A statement is planned as its values are bound, so a refusal then may be due to either.
    async fn blame(&mut self, values: &[&[u8]], reason: String) -> Error {
        let types = std::mem::take(&mut self.exchange.description.parameters);
        if types.len() != values.len() {
            return Error::Refused(reason);
        }
        match self.try_values(&types, values).await {
            Ok(()) => Error::RefusedRow(reason),
            Err(Error::RefusedRow(reason)) => Error::Unfit(reason),
            Err(error) => error,
        }
    }

    /// Has the server make the settings and read the values, and nothing more.
    async fn try_values(&mut self, types: &[Oid], values: &[&[u8]]) -> Result<(), Error> {
        let request = Request {
            sql: "SELECT 1",
            types,
            values: Some(values),
        };
        self.exchange.run(request, |_| Ok(())).await
    }

    /// Returns once the server has let go of the connection, so that a new one takes its place.
    pub async fn close(&mut self) {
        if !self.is_idle() {
            let _ = self.cancel_key.cancel().await;
        }
        frontend::terminate(&mut self.exchange.wire.out);
        let _ = self.exchange.wire.finish().await;
    }
}
