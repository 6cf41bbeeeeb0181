//! One statement, in a read-only transaction of its own and in one round trip.
//!
//! The statement has no name and every setting is local to the transaction, so nothing stays
//! behind on a connection that a pooler shares.

use std::io;

use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::{DataRowBody, Message};
use postgres_protocol::message::frontend;
use postgres_protocol::{IsNull, Oid};

use super::wire::{Wire, refusal};
use crate::error::Failure;
use crate::source::sql::error::Error;

const TEXT_FORMAT: [i16; 1] = [0];

pub struct Request<'a> {
    pub sql: &'a str,
    /// The parameters' types. The server works out those that are not given.
    pub types: &'a [Oid],
    /// Without them the statement is only described.
    pub values: Option<&'a [&'a [u8]]>,
}

/// What the server said about a statement before running it.
#[derive(Default)]
pub struct Description {
    pub parameters: Vec<Oid>,
    pub names: Vec<String>,
    pub types: Vec<Oid>,
    /// Whether it took the values.
    pub bound: bool,
}

pub enum ReplyPart<'a> {
    Columns(&'a Description),
    Row(&'a DataRowBody),
}

pub struct Exchange {
    pub wire: Wire,
    /// The SQL that starts each transaction and makes its settings.
    pub begin: String,
    /// How many more times the server will say that it is ready.
    pub pending: usize,
    /// Of the latest statement.
    pub description: Description,
}

impl Exchange {
    pub async fn run(
        &mut self,
        request: Request<'_>,
        mut take: impl FnMut(ReplyPart) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut messages = BytesMut::new();
        write(&self.begin, request, &mut messages).map_err(|error| {
            Failure::usage(format!("the query cannot be sent: {error}")).fix("fix the query")
        })?;
        self.wire.out.unsplit(messages);
        self.pending = 3;
        self.description = Description::default();
        self.wire.send().await?;

        let mut refused = None;
        while self.pending > 0 {
            let message = match self.wire.receive().await {
                Ok(message) => message,
                // A server that hangs up gives its reason first.
                Err(error) => return Err(refused.map_or(error.into(), hung_up)),
            };
            match message {
                Message::DataRow(row) => take(ReplyPart::Row(&row))?,
                Message::ParameterDescription(described) => {
                    self.description.parameters = described.parameters().collect()?;
                }
                Message::RowDescription(described) => {
                    let mut fields = described.fields();
                    while let Some(field) = fields.next()? {
                        self.description.names.push(field.name().to_owned());
                        self.description.types.push(field.type_oid());
                    }
                    take(ReplyPart::Columns(&self.description))?;
                }
                Message::BindComplete => self.description.bound = true,
                Message::ErrorResponse(response) => {
                    refused.get_or_insert(refusal(&response));
                }
                Message::ReadyForQuery(_) => self.pending -= 1,
                _ => {}
            }
        }
        refused.map_or(Ok(()), Err)
    }
}

fn hung_up(error: Error) -> Error {
    match error {
        Error::Refused(reason) | Error::RefusedRow(reason) => Error::Broken(reason),
        other => other,
    }
}

fn write(begin: &str, request: Request, out: &mut BytesMut) -> io::Result<()> {
    frontend::query(begin, out)?;
    frontend::parse("", request.sql, request.types.iter().copied(), out)?;
    frontend::describe(b'S', "", out)?;
    if let Some(values) = request.values {
        let copy = |value: &&[u8], out: &mut BytesMut| {
            out.extend_from_slice(value);
            Ok(IsNull::No)
        };
        frontend::bind("", "", TEXT_FORMAT, values, copy, TEXT_FORMAT, out)
            .map_err(|_| io::Error::other("it has too many values"))?;
        frontend::execute("", 0, out)?;
    }
    frontend::sync(out);
    frontend::query("ROLLBACK", out)
}

/// Calls `take` with the position and the text of each cell.
pub fn each_cell(row: &DataRowBody, mut take: impl FnMut(usize, Option<&[u8]>)) -> io::Result<()> {
    let mut ranges = row.ranges().enumerate();
    while let Some((index, range)) = ranges.next()? {
        take(index, range.map(|range| &row.buffer()[range]));
    }
    Ok(())
}
