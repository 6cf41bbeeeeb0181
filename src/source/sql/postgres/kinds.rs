//! The kind of each column of a PostgreSQL result.

use std::collections::HashMap;

use postgres_protocol::Oid;

use super::exchange::{Exchange, ReplyPart, Request, each_cell};
use crate::source::sql::error::Error;
use crate::source::sql::value::ColumnKind;

/// What a domain is based on, and what an array holds. Each is 0 for any other type.
const DEFINITION: &str = "SELECT typbasetype, \
    CASE WHEN typcategory = 'A' AND typdelim = ',' THEN typelem ELSE 0 END \
    FROM pg_catalog.pg_type WHERE oid = $1";
const MOST_NESTING: usize = 32;

/// Remembers the types that the server was asked about.
#[derive(Default)]
pub struct Kinds(HashMap<Oid, ColumnKind>);

impl Kinds {
    pub async fn of(&mut self, oid: Oid, exchange: &mut Exchange) -> Result<ColumnKind, Error> {
        if let Some(kind) = built_in(oid).or_else(|| self.0.get(&oid).cloned()) {
            return Ok(kind);
        }
        let mut inner = oid;
        let mut arrays = 0;
        for _ in 0..MOST_NESTING {
            if built_in(inner).is_some() {
                break;
            }
            match definition(inner, exchange).await? {
                [0, 0] => break,
                [0, element] => {
                    inner = element;
                    arrays += 1;
                }
                [base, _] => inner = base,
            }
        }
        let mut kind = built_in(inner).unwrap_or(ColumnKind::Text);
        for _ in 0..arrays {
            kind = ColumnKind::Array(Box::new(kind));
        }
        self.0.insert(oid, kind.clone());
        Ok(kind)
    }
}

fn built_in(oid: Oid) -> Option<ColumnKind> {
    match oid {
        16 => Some(ColumnKind::Bool),
        17 => Some(ColumnKind::Hex),
        // int8, int2, int4, oid, float4, float8 and numeric
        20 | 21 | 23 | 26 | 700 | 701 | 1700 => Some(ColumnKind::Number),
        // json and jsonb
        114 | 3802 => Some(ColumnKind::Json),
        // text, char, varchar, date, timestamp, timestamptz and uuid
        25 | 1042 | 1043 | 1082 | 1114 | 1184 | 2950 => Some(ColumnKind::Text),
        _ => None,
    }
}

async fn definition(oid: Oid, exchange: &mut Exchange) -> Result<[Oid; 2], Error> {
    let oid = oid.to_string();
    let request = Request {
        sql: DEFINITION,
        types: &[],
        values: Some(&[oid.as_bytes()]),
    };
    let mut found = Vec::new();
    let take = |part: ReplyPart| {
        if let ReplyPart::Row(row) = part {
            each_cell(row, |_, text| {
                let text = String::from_utf8_lossy(text.unwrap_or_default());
                found.push(text.parse().unwrap_or(0));
            })?;
        }
        Ok(())
    };
    exchange.run(request, take).await?;
    Ok(found.try_into().unwrap_or_default())
}
