//! The statements that fetch the rows of some keys, or those that pass some filters.
//!
//! They may give more rows than were asked for, never fewer. The loader picks out the right ones.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::dialect::Dialect;
use super::plan::QueryPlan;
use super::query::Query;
use super::statement::{Parameter, Statement};
use super::value::ColumnKind;
use crate::json;
use crate::source::shape::RowWish;
use crate::value::learn::Filter;

/// The value of each of a key's fields.
pub type KeyFields<'a> = Vec<&'a str>;

/// MySQL prints six digits of a FLOAT, so the stored number is at most this far from its text.
const FLOAT_TOLERANCE: f64 = 1e-5;

/// The whole query with a condition on the key's columns. Every supported database moves such a
/// condition inside the subquery, where it can use an index. `None` if no row can have any key.
pub fn narrowed(
    query: &Query,
    plan: &QueryPlan,
    keys: &[&KeyFields],
    dialect: Dialect,
    keeps_order: bool,
) -> Option<Statement> {
    let columns: Vec<(String, &ColumnKind)> = plan
        .key_columns
        .iter()
        .map(|index| &plan.columns[*index])
        .map(|column| (dialect.quote(&column.name), &column.kind))
        .collect();
    let condition = match columns.as_slice() {
        [] => return Some(query.unfilled()),
        [(name, kind)] => one_of(name, kind, keys.iter().map(|key| key[0]), dialect)?,
        _ => {
            let of_key = |key: &&KeyFields| {
                let parts = columns.iter().zip(key.iter());
                let parts = parts.map(|((name, kind), text)| one_of(name, kind, [*text], dialect));
                joined(parts.collect::<Option<Vec<_>>>()?, " AND ")
            };
            joined(keys.iter().filter_map(of_key), " OR ")?
        }
    };
    let names: Vec<&str> = plan.columns.iter().map(|column| &*column.name).collect();
    let order = (keeps_order && dialect == Dialect::MySql).then(|| query.kept_order(&names));
    let (mut statement, order_by) = match order.flatten() {
        Some(order) => {
            let quoted: Vec<String> = names.iter().map(|name| dialect.quote(name)).collect();
            (
                Statement::new(&order.query).select(&quoted.join(", ")),
                order.clause,
            )
        }
        None => (query.unfilled().select("*"), String::new()),
    };
    statement.push(" WHERE ");
    statement.append(&condition);
    statement.push(&order_by);
    Some(statement)
}

/// The whole query with a condition that lets the wished rows through.
pub fn filtered(query: &Query, plan: &QueryPlan, wish: &RowWish, dialect: Dialect) -> Statement {
    let conditions = wish
        .filters
        .iter()
        .filter_map(|filter| condition(filter, plan, dialect));
    let mut statement = query.unfilled().select("*");
    statement.push(" WHERE ");
    statement.append(&joined(conditions, " OR ").unwrap_or(Statement::new("1 = 0")));
    statement.push(&format!(" LIMIT {}", wish.limit));
    statement
}

/// `None` if no row can pass.
fn condition(filter: &Filter, plan: &QueryPlan, dialect: Dialect) -> Option<Statement> {
    let kind = |name: &str| Some(&plan.columns.iter().find(|column| column.name == name)?.kind);
    // PostgreSQL compares only values of one type, and some types not at all.
    let comparable = |name: &str| match (dialect, kind(name)) {
        (Dialect::Postgres, Some(ColumnKind::Bool)) => {
            format!("{}::int::text", dialect.quote(name))
        }
        (Dialect::Postgres, _) => format!("{}::text", dialect.quote(name)),
        _ => dialect.quote(name),
    };
    let among = |name: &str, texts: &[String]| {
        let texts = texts.iter().map(String::as_str);
        match kind(name)? {
            ColumnKind::Number => one_of(&dialect.quote(name), &ColumnKind::Number, texts, dialect),
            _ => one_of(&comparable(name), &ColumnKind::Text, texts, dialect),
        }
    };
    let sql = match (filter, dialect) {
        (Filter::Null(name), _) => format!("{} IS NULL", dialect.quote(name)),
        (Filter::NotNull(name), _) => format!("{} IS NOT NULL", dialect.quote(name)),
        (Filter::Equal(name, text), _) => return among(name, std::slice::from_ref(text)),
        (Filter::Outside(name, texts), _) => match among(name, texts) {
            Some(among) => return Some(among.prefixed("NOT ")),
            None => format!("{} IS NOT NULL", dialect.quote(name)),
        },
        (Filter::Differ(one, other), _) => {
            let (one, other) = (comparable(one), comparable(other));
            match dialect {
                Dialect::MySql => format!("NOT (BINARY {one} <=> BINARY {other})"),
                Dialect::Postgres => format!("{one} IS DISTINCT FROM {other}"),
                Dialect::Sqlite => format!("{one} IS NOT {other}"),
            }
        }
        // It gives every row of a column the same number of decimals.
        (Filter::HasFraction(_), Dialect::MySql) => return None,
        (Filter::HasFraction(name), _) => format!("{} LIKE '%.%'", comparable(name)),
    };
    Some(Statement::new(&sql))
}

/// `--query-one` for one key. The statements are to be tried in turn until one gives a row.
pub fn filled(query: &Query, key: &KeyFields, dialect: Dialect) -> Vec<Statement> {
    let text = |field: usize| Parameter::Text(key[field].to_owned());
    let mut statements = vec![query.filled(text)];
    if dialect == Dialect::Sqlite {
        let as_number = query.filled(|field| sqlite_number(key[field]).unwrap_or(text(field)));
        let as_blob = query.filled(|field| sqlite_blob(key[field]).unwrap_or(text(field)));
        statements.insert(0, as_number);
        statements.push(as_blob);
        statements.dedup_by(|one, other| one.values().eq(other.values()));
    }
    statements
}

/// The condition that a column is one of `texts`. `None` if it can be none of them.
fn one_of<'a>(
    name: &str,
    kind: &ColumnKind,
    texts: impl IntoIterator<Item = &'a str>,
    dialect: Dialect,
) -> Option<Statement> {
    let texts = texts.into_iter();
    if *kind == ColumnKind::Float {
        return joined(texts.filter_map(|text| near(name, text)), " OR ");
    }
    let mut values = texts.flat_map(|text| readings(text, kind, dialect));
    let mut statement = Statement::new(&format!("{name} IN ("));
    statement.push_value(values.next()?);
    for value in values {
        statement.push(",");
        statement.push_value(value);
    }
    statement.push(")");
    Some(statement)
}

fn near(name: &str, text: &str) -> Option<Statement> {
    let number = finite_number(text).filter(|number| number.abs() < 1e39)?;
    let margin = number.abs() * FLOAT_TOLERANCE;
    let mut statement = Statement::new(&format!("{name} BETWEEN "));
    statement.push_value(Parameter::Number(format!("{:e}", number - margin)));
    statement.push(" AND ");
    statement.push_value(Parameter::Number(format!("{:e}", number + margin)));
    Some(statement)
}

/// In brackets. `None` if there are no parts.
fn joined(parts: impl IntoIterator<Item = Statement>, separator: &str) -> Option<Statement> {
    let mut parts = parts.into_iter();
    let mut statement = parts.next()?.prefixed("(");
    for part in parts {
        statement.push(separator);
        statement.append(&part);
    }
    statement.push(")");
    Some(statement)
}

/// Each value of the column that would come back as `text`.
fn readings(text: &str, kind: &ColumnKind, dialect: Dialect) -> Vec<Parameter> {
    let as_text = || Parameter::Text(text.to_owned());
    match dialect {
        // A column with no declared type holds 1 or '1', and converts neither.
        Dialect::Sqlite => [Some(as_text()), sqlite_number(text), sqlite_blob(text)]
            .into_iter()
            .flatten()
            .collect(),
        _ if *kind != ColumnKind::Number => vec![as_text()],
        _ if finite_number(text).is_some() => vec![Parameter::Number(text.to_owned())],
        // Its numbers may be of any size, or not numbers at all.
        Dialect::Postgres if json::is_number(text.as_bytes()) => vec![as_text()],
        Dialect::Postgres if matches!(text, "NaN" | "Infinity" | "-Infinity") => vec![as_text()],
        _ => Vec::new(),
    }
}

fn finite_number(text: &str) -> Option<f64> {
    if !json::is_number(text.as_bytes()) {
        return None;
    }
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn sqlite_number(text: &str) -> Option<Parameter> {
    let spelled = match text.parse::<i64>() {
        Ok(integer) => integer.to_string(),
        Err(_) => format!("{:?}", finite_number(text)?),
    };
    (spelled == text).then_some(Parameter::Number(spelled))
}

fn sqlite_blob(text: &str) -> Option<Parameter> {
    BASE64_STANDARD.decode(text).ok().map(Parameter::Bytes)
}
