//! A database URL. It has no `Debug`, and only its host is ever shown.

use std::fmt;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::error::Failure;
use crate::text::printable;

/// Leaves what is already escaped, and the colon after the user name.
const IN_CREDENTIALS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'%').remove(b':');
const TLS_OPTIONS: [&str; 10] = [
    "sslmode",
    "ssl-mode",
    "sslca",
    "ssl-ca",
    "sslrootcert",
    "ssl-root-cert",
    "sslcert",
    "ssl-cert",
    "sslkey",
    "ssl-key",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    MySql,
    Postgres,
    Sqlite,
}

#[derive(Clone)]
pub enum SqlUrl {
    Server {
        dialect: Dialect,
        url: String,
        host: String,
    },
    Sqlite(PathBuf),
}

pub(super) fn malformed() -> Failure {
    Failure::usage("the database URL cannot be read")
        .fix("write mysql://USER:PASSWORD@HOST:PORT/DB, postgres://... or sqlite:PATH")
}

impl SqlUrl {
    /// A relative SQLite path starts from `folder`.
    pub fn parse(url: &str, folder: &Path) -> Result<SqlUrl, Failure> {
        let url = url.trim().trim_start_matches("jdbc:");
        let (scheme, rest) = url.split_once(':').ok_or_else(malformed)?;
        let rest = rest.strip_prefix("//").unwrap_or(rest);
        let dialect = match scheme {
            "mysql" | "mariadb" => Dialect::MySql,
            "postgres" | "postgresql" => Dialect::Postgres,
            "sqlite" | "sqlite3" => {
                return Ok(SqlUrl::Sqlite(
                    folder.join(rest.split_once('?').map_or(rest, |parts| parts.0)),
                ));
            }
            _ => return Err(malformed()),
        };
        // Escaping the credentials here keeps a password with `#` or `/` from passing for a host.
        let in_options = |at: usize| {
            rest[..at]
                .split_once('/')
                .is_some_and(|(_, path)| path.contains('?') && path.contains('='))
        };
        let at = rest
            .rmatch_indices('@')
            .map(|found| found.0)
            .find(|at| !in_options(*at));
        let (credentials, place) = at.map_or(("", rest), |at| (&rest[..at], &rest[at + 1..]));
        let (address, options) = place.split_once('?').unwrap_or((place, ""));
        let mut names = options
            .split('&')
            .filter_map(|option| Some(option.split_once('=')?.0));
        // The driver would ignore JDBC's useSSL=true and connect without TLS.
        if let Some(name) =
            names.find(|name| name.to_lowercase().contains("ssl") && !TLS_OPTIONS.contains(name))
        {
            return Err(Failure::usage(format!("the database URL has the unknown TLS option {}", printable(name)))
                .fix("use ssl-mode=VERIFY_IDENTITY&ssl-ca=FILE for MySQL, or sslmode=verify-full&sslrootcert=FILE"));
        }
        let separator = if at.is_some() { "@" } else { "" };
        let url = format!(
            "{scheme}://{}{separator}{place}",
            utf8_percent_encode(credentials, IN_CREDENTIALS)
        );
        Ok(SqlUrl::Server {
            dialect,
            url,
            host: printable(address.split(['/', ';', '&']).next().unwrap_or(address)),
        })
    }

    pub(super) fn dialect(&self) -> Dialect {
        if let SqlUrl::Server { dialect, .. } = self {
            *dialect
        } else {
            Dialect::Sqlite
        }
    }
}

impl fmt::Display for SqlUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SqlUrl::Server { host, .. } => write!(f, "the database at {host}"),
            SqlUrl::Sqlite(path) => write!(f, "the database {}", path.display()),
        }
    }
}
