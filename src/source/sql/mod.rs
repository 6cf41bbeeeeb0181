//! Rows from MySQL, MariaDB, PostgreSQL and SQLite, over read-only connections.
//!
//! Each row becomes a JSON object and then goes the way of a JSON Lines row. The whole query and
//! the query by key both read the server's own text, so a row has the same bytes either way.
//!
//! From the top: `source` streams a query and `lookup` loads by key; `plan`, `narrow` and `query`
//! make their statements; a `session` runs those on one of the three drivers.
//!
//! For following changes, `structure` reads a query's tables and joins, and `declared` their columns.
//! `lineage` finds which hold the key, and `joins` the `key_query` from any other row to its keys.

pub mod catalog;
mod declared;
mod dialect;
mod error;
mod examine;
mod joins;
mod key_query;
mod limits;
mod lineage;
mod lookup;
mod mysql;
mod narrow;
mod order;
mod parse;
mod plan;
mod pool;
mod postgres;
mod query;
mod rows;
mod runtime;
mod scans;
mod session;
mod source;
mod sqlite;
mod statement;
mod structure;
mod target;
#[cfg(test)]
mod tests;
mod tls;
mod url;
mod value;
mod walk;

pub use examine::examine;
pub use lookup::Lookup;
pub use pool::Databases;
pub use source::SqlSource;
pub use url::SqlUrl;

// What change feeds are built from.
pub(super) use {
    declared::{DeclaredColumn, DeclaredTables, ValueClass, enum_names},
    dialect::Dialect,
    dialect::TableName,
    error::Error,
    key_query::{GivenRow, KeyQuery},
    lineage::TableUse,
    mysql::login as mysql_login,
    plan::QueryPlan,
    postgres::{CancelKey, Wire, login as postgres_login, refusal, zone_setting},
    query::Query,
    runtime::{CLOSING_TIME, Runtime, Tick},
    scans::full_scans,
    session::Session,
    statement::{Parameter, Statement},
    target::SessionPurpose,
    url::DatabaseServer,
    value::unhex,
};
