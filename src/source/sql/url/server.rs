//! All that a URL says about a database server. It has no `Debug`, because of the password.

use std::path::PathBuf;

use crate::source::sql::dialect::Dialect;
use crate::source::sql::tls::DatabaseTls;

/// What becomes of MySQL's `0000-00-00`: Connector/J's `zeroDateTimeBehavior`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ZeroDates {
    Keep,
    Null,
    /// To the first day of the year 1.
    Round,
}

#[derive(Clone, PartialEq, Eq)]
pub struct DatabaseServer {
    pub dialect: Dialect,
    pub host: String,
    pub port: u16,
    /// Where to connect, if not to `host`, which then only names the certificate.
    pub host_address: Option<String>,
    /// MySQL's socket file, or the folder that holds PostgreSQL's.
    pub socket: Option<PathBuf>,
    pub user: String,
    pub password: Option<String>,
    pub password_is_in_url: bool,
    pub database: Option<String>,
    pub tls: DatabaseTls,
    /// MySQL's character set and collation for the connection. Both are plain words.
    pub charset: Option<String>,
    pub collation: Option<String>,
    pub zero_dates: ZeroDates,
    /// What follows `SET` on MySQL, or the `options` of a PostgreSQL login.
    pub settings: Vec<String>,
    /// PostgreSQL's `search_path`.
    pub schema: Option<String>,
    /// The names of the options that have no effect.
    pub unused_options: Vec<String>,
    /// Options, each with its value, that ask for a protection which we cannot give.
    pub unmet_demands: Vec<String>,
}

impl DatabaseServer {
    pub fn new(dialect: Dialect, port: u16) -> DatabaseServer {
        DatabaseServer {
            dialect,
            host: String::new(),
            port,
            host_address: None,
            socket: None,
            user: String::new(),
            password: None,
            password_is_in_url: false,
            database: None,
            tls: DatabaseTls::default(),
            charset: None,
            collation: None,
            settings: Vec::new(),
            schema: None,
            unused_options: Vec::new(),
            unmet_demands: Vec::new(),
            zero_dates: ZeroDates::Keep,
        }
    }

    /// As in PostgreSQL's own clients, a host that is a path is the folder of a socket.
    pub fn set_host(&mut self, host: &str) {
        if host.starts_with('/') {
            self.socket = Some(host.into());
        } else {
            self.socket = None;
            self.host = host.to_owned();
        }
    }

    /// Takes libpq's `channel_binding` or `gssencmode`, in the place of any earlier value.
    pub fn demand(&mut self, option: &str, value: &str) {
        self.unmet_demands
            .retain(|other| !other.starts_with(option));
        if value == "require" {
            self.unmet_demands.push(format!("{option}={value}"));
        }
    }

    /// For messages.
    pub fn address(&self) -> String {
        match &self.socket {
            Some(path) => path.display().to_string(),
            None if self.host.contains(':') => format!("[{}]:{}", self.host, self.port),
            None => format!("{}:{}", self.host, self.port),
        }
    }
}
