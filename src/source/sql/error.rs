//! What can go wrong with a database, sorted by what the caller may do about it.

use super::url::SqlUrl;
use crate::error::Failure;
use crate::text::excerpt;

/// Each `String` is the server's or the driver's own reason.
pub enum Error {
    /// The connection was lost, or the server is unwell.
    Broken(String),
    /// The query is at fault.
    Refused(String),
    /// The query fails on some row, so other rows may still load.
    RefusedRow(String),
    /// One of the statement's values is not of its column's type, so no row has it.
    Unfit(String),
    /// The result's columns are not the described ones, because a table changed meanwhile.
    Changed,
    /// A row that must not be cached.
    BadRow(Failure),
    Other(Failure),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        Error::Other(failure)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::Broken(error.to_string())
    }
}

impl Error {
    /// By the class of the standard five-character code.
    pub fn of_sql_state(state: &str, reason: String) -> Error {
        const UNWELL: [&str; 8] = ["08", "40", "53", "55P03", "57", "58", "70", "XX"];
        if UNWELL.iter().any(|class| state.starts_with(class)) {
            Error::Broken(reason)
        } else if state.starts_with("21") || state.starts_with("22") {
            Error::RefusedRow(reason)
        } else {
            Error::Refused(reason)
        }
    }

    pub fn own_parameters() -> Error {
        let failure = Failure::usage("the query has parameters of its own");
        Error::Other(failure.fix("in --query-one, write {field} in place of ? or $1"))
    }

    /// A fault of the query is the user's to mend (exit 2); anything else is the origin's (exit 3).
    pub fn during_query(self, url: &SqlUrl) -> Failure {
        match self {
            Error::Broken(reason) => {
                let reason = excerpt(reason, 400);
                Failure::failed(format!("{url} failed during the query: {reason}"))
                    .fix("run the command again when it is well")
            }
            Error::Refused(reason) | Error::RefusedRow(reason) | Error::Unfit(reason) => {
                let reason = excerpt(reason, 400);
                Failure::usage(format!("{url} refused the query: {reason}")).fix("fix the query")
            }
            Error::Changed => Failure::failed("the query's columns changed while it ran")
                .fix("run the command again"),
            Error::BadRow(failure) | Error::Other(failure) => failure,
        }
    }

    pub fn during_log(self, url: &SqlUrl) -> Failure {
        match self {
            Error::Broken(reason) | Error::Refused(reason) => {
                let reason = excerpt(reason, 400);
                Failure::failed(format!("{url} stopped sending its log: {reason}"))
                    .fix("run the command again when it is well")
            }
            other => other.during_query(url),
        }
    }

    pub fn during_login(self, url: &SqlUrl) -> Failure {
        let reason = match self {
            Error::Broken(reason) | Error::Refused(reason) | Error::RefusedRow(reason) => reason,
            other => return other.during_query(url),
        };
        let fix = if reason.contains("certificate") || reason.contains("TLS") {
            "check the TLS options in --sql-url: the mode, and the authority's file"
        } else if reason.contains("denied") || reason.contains("authentication") {
            "check the user and password in --sql-url or CACHECTL_SQL_URL; a jdbc: URL takes user= and password="
        } else {
            "check that it is running, and the address, user and password in --sql-url"
        };
        Failure::failed(format!("cannot connect to {url}: {}", excerpt(reason, 400))).fix(fix)
    }
}
