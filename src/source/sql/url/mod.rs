//! A database URL, native or `jdbc:`, filled in from the environment as the database's own client
//! would. Only its address is ever shown.

mod libpq;
mod options;
mod server;
mod service;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

pub use server::{DatabaseServer, ZeroDates};

use super::dialect::Dialect;
use crate::error::Failure;
use crate::text::printable;
use libpq::Environment;

/// Java drivers that pass a URL on to the real one.
const WRAPPERS: [&str; 6] = [
    "jdbc:",
    "p6spy:",
    "log4jdbc:",
    "otel:",
    "tracing:",
    "aws-wrapper:",
];
/// How a Java driver chooses among hosts, which means nothing for one.
const FAILOVER_MODES: [&str; 6] = [
    "aurora:",
    "aws:",
    "replication:",
    "loadbalance:",
    "failover:",
    "sequential:",
];

#[derive(Clone, PartialEq, Eq)]
pub enum SqlUrl {
    Server(Box<DatabaseServer>),
    Sqlite(PathBuf),
}

impl SqlUrl {
    /// A relative SQLite path starts from `folder`.
    pub fn parse(url: &str, folder: &Path) -> Result<SqlUrl, Failure> {
        let environment = |name: &str| std::env::var(name).ok().filter(|text| !text.is_empty());
        SqlUrl::parse_in(url, folder, &environment)
    }

    fn parse_in(url: &str, folder: &Path, environment: Environment) -> Result<SqlUrl, Failure> {
        let is_jdbc = url.trim().starts_with("jdbc:");
        let url = without_words(url.trim(), &WRAPPERS);
        let (scheme, rest) = url.split_once(':').ok_or_else(malformed)?;
        let rest = without_words(rest, &FAILOVER_MODES);
        let rest = rest.strip_prefix("//").unwrap_or(rest);
        // SQLAlchemy names its driver after a +.
        let server = match split(scheme, '+') {
            (_, "srv") => {
                return Err(
                    Failure::usage("the database URL finds its host by a DNS SRV record")
                        .fix("name the host to read from, as in mysql://HOST:PORT/DB"),
                );
            }
            ("mysql" | "mariadb", _) => mysql(rest, is_jdbc, environment)?,
            ("postgres" | "postgresql", _) => postgres(rest, is_jdbc, environment)?,
            ("sqlite" | "sqlite3", "") => {
                let (path, _options) = split(rest, '?');
                return Ok(SqlUrl::Sqlite(folder.join(path)));
            }
            _ => return Err(malformed()),
        };
        Ok(SqlUrl::Server(Box::new(server)))
    }

    pub fn is_postgres(&self) -> bool {
        self.dialect() == Dialect::Postgres
    }

    pub fn is_file(&self) -> bool {
        matches!(self, SqlUrl::Sqlite(_))
    }

    /// Whether the URL's own text has one.
    pub fn holds_password(&self) -> bool {
        matches!(self, SqlUrl::Server(server) if server.password_is_in_url)
    }

    pub fn set_password(&mut self, password: String) {
        if let SqlUrl::Server(server) = self {
            server.password = Some(password);
        }
    }

    pub fn dialect(&self) -> Dialect {
        match self {
            SqlUrl::Server(server) => server.dialect,
            SqlUrl::Sqlite(_) => Dialect::Sqlite,
        }
    }
}

impl fmt::Display for SqlUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SqlUrl::Server(server) => write!(f, "the database at {}", printable(server.address())),
            SqlUrl::Sqlite(path) => write!(f, "the database {}", path.display()),
        }
    }
}

fn malformed() -> Failure {
    Failure::usage("the database URL cannot be read")
        .fix("write mysql://USER:PASSWORD@HOST:PORT/DB, postgres://... or sqlite:PATH")
}

fn without_words<'u>(mut url: &'u str, words: &[&str]) -> &'u str {
    while let Some(rest) = words.iter().find_map(|word| url.strip_prefix(word)) {
        url = rest;
    }
    url
}

fn mysql(url: &str, is_jdbc: bool, environment: Environment) -> Result<DatabaseServer, Failure> {
    let mut server = DatabaseServer::new(Dialect::MySql, 3306);
    server.host = "localhost".to_owned();
    server.user = "root".to_owned();
    server.password = environment("MYSQL_PWD");
    read(url, is_jdbc, &mut server)?;
    Ok(server)
}

/// The URL outranks a service's entry, which outranks the variables.
fn postgres(url: &str, is_jdbc: bool, environment: Environment) -> Result<DatabaseServer, Failure> {
    let mut server = libpq::from_environment(environment)?;
    let (_, url_options) = split(split_credentials(url).1, '?');
    let mut pairs = form_urlencoded::parse(url_options.as_bytes());
    let named = pairs.find(|(name, _)| name == "service");
    let service = named.map(|(_, service)| service.into_owned());
    if let Some(service) = service.or_else(|| environment("PGSERVICE")) {
        options::apply_each(&service::entry(&service, environment)?, &mut server)?;
        server.password_is_in_url = false;
    }
    read(url, is_jdbc, &mut server)?;
    libpq::complete(&mut server, environment);
    if let Some(option) = server.unmet_demands.first() {
        return Err(Failure::usage(format!(
            "the database login asks for {}, which cachectl cannot do",
            printable(option)
        ))
        .fix("leave it out, and set sslmode=verify-full to be sure of the server"));
    }
    Ok(server)
}

/// Reads `USER:PASSWORD@HOST:PORT/DB?OPTIONS`, of which any part may be missing.
fn read(url: &str, is_jdbc: bool, server: &mut DatabaseServer) -> Result<(), Failure> {
    let (credentials, place) = split_credentials(url);
    let (place, options) = split(place, '?');
    let (address, database) = split(place, '/');
    read_address(address, server)?;
    if !database.is_empty() {
        server.database = Some(decoded(database.trim_start_matches('/'))?);
    }
    options::read(options, is_jdbc, server)?;

    // PostgreSQL's clients let an option replace what stands before the `@`.
    let has_option = |name: &str| {
        let mut pairs = form_urlencoded::parse(options.as_bytes());
        server.dialect == Dialect::Postgres && pairs.any(|pair| pair.0 == name)
    };
    let (user, password) = split(credentials, ':');
    let takes_user = !user.is_empty() && !has_option("user");
    let takes_password = !password.is_empty() && !has_option("password");
    if takes_user {
        server.user = decoded(user)?;
    }
    if takes_password {
        server.password = Some(decoded(password)?);
        server.password_is_in_url = true;
    }
    Ok(())
}

/// Cuts at the last `@` that is not in an option, so that a password may hold `#`, `/` and `@`.
fn split_credentials(url: &str) -> (&str, &str) {
    let is_in_options = |at: usize| {
        let (_, path) = split(&url[..at], '/');
        let (_, options) = split(&url[..at], '?');
        let follows_path = path.contains('?') && path.contains('=');
        follows_path || options.contains("password=") || options.contains("user=")
    };
    let mut signs = url.rmatch_indices('@').map(|(at, _)| at);
    match signs.find(|at| !is_in_options(*at)) {
        Some(at) => (&url[..at], &url[at + 1..]),
        None => ("", url),
    }
}

fn read_address(address: &str, server: &mut DatabaseServer) -> Result<(), Failure> {
    if address.contains(',') {
        return Err(Failure::usage("the database URL names several hosts")
            .fix("keep the one to read from; a replica that lags gives old rows"));
    }
    let (host, port) = match address.strip_prefix('[') {
        Some(bracketed) => {
            let (host, rest) = bracketed.split_once(']').ok_or_else(malformed)?;
            (host, rest.trim_start_matches(':'))
        }
        None if address.ends_with(':') || address.contains([';', '&', '=']) => {
            return Err(malformed());
        }
        None => split(address, ':'),
    };
    if !host.is_empty() {
        server.set_host(&decoded(host)?);
    }
    if !port.is_empty() {
        server.port = port.parse().map_err(|_| malformed())?;
    }
    Ok(())
}

/// The second part is empty if there is no separator.
fn split(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

fn decoded(text: &str) -> Result<String, Failure> {
    let text = percent_decode_str(text).decode_utf8();
    Ok(text.map_err(|_| malformed())?.into_owned())
}
