//! For `init`: the database on its own, and the options that will reach both servers again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Settings;
use super::database::{DatabaseContext, DatabaseFlags};
use super::environment::{self, variable};
use super::options::CacheOptions;
use super::origin::DEFAULT_ROW_SIZE;
use crate::error::Failure;
use crate::source::{SqlSource, SqlUrl};

#[derive(clap::Args)]
pub struct LoginFlags {
    /// The database to find tables in: mysql://, postgres://, jdbc: or sqlite:PATH
    ///
    /// Else CACHECTL_SQL_URL. Rows are only read.
    #[arg(long, value_name = "URL")]
    sql_url: Option<String>,
    /// A file that holds the database's password; else MYSQL_PWD or PGPASSWORD
    #[arg(long, value_name = "FILE")]
    sql_password_file: Option<PathBuf>,
    /// The zone that the database shows times in [default: its own]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    sql_zone: Option<String>,
}

/// One line for a new config file.
pub struct Remembered {
    pub name: &'static str,
    pub value: toml::Value,
    /// The variable that the value refers to, in place of a URL that may hold a password.
    pub variable: Option<&'static str>,
    /// The variable that the user must set to the URL, for the next command to reach that server.
    pub to_export: Option<&'static str>,
}

impl Remembered {
    pub(super) fn new(name: &'static str, value: impl Into<toml::Value>) -> Remembered {
        Remembered {
            name,
            value: value.into(),
            variable: None,
            to_export: None,
        }
    }

    /// A path that holds wherever the file is put.
    pub(super) fn path(name: &'static str, path: &Path) -> Remembered {
        Remembered::new(name, absolute(path).to_string_lossy().as_ref())
    }

    pub(super) fn from_variable(name: &'static str, variable: &'static str) -> Remembered {
        Remembered {
            variable: Some(variable),
            ..Remembered::new(name, format!("${{{variable}}}"))
        }
    }

    /// `url` itself, unless it may hold a password.
    pub(super) fn url(name: &'static str, url: &str, variable: &'static str) -> Remembered {
        let (scheme, rest) = url.split_once("//").unwrap_or(("", url));
        let credentials = rest.rsplit_once('@').map_or("", |parts| parts.0);
        // In a Redis URL, a lone word before the `@` is a password.
        let names_only_a_user =
            scheme.contains("sql") || scheme.contains("maria") || scheme.contains("postgres");
        let is_secret = credentials.contains(':')
            || !credentials.is_empty() && !names_only_a_user
            || has_secret_option(url);
        let mut option = Remembered::new(name, url);
        if is_secret {
            option = Remembered::from_variable(name, variable);
        }
        // The variable outranks the file, so it must not name another server.
        let is_amiss = environment::variable(variable).map_or(is_secret, |value| value != url);
        if is_amiss {
            option.to_export = Some(variable);
        }
        option
    }
}

fn has_secret_option(url: &str) -> bool {
    let options = url.split_once('?').map_or("", |parts| parts.1);
    form_urlencoded::parse(options.as_bytes()).any(|(name, _)| {
        let name = name.to_lowercase();
        ["pass", "pwd", "secret", "token"]
            .iter()
            .any(|word| name.contains(word))
    })
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

impl LoginFlags {
    pub fn options(&self) -> CacheOptions {
        let mut options = CacheOptions::default();
        options.origin.source.database = DatabaseFlags {
            sql_url: self.sql_url.clone(),
            sql_password_file: self.sql_password_file.clone(),
            sql_zone: self.sql_zone.clone(),
            ..DatabaseFlags::default()
        };
        options
    }
}

impl Settings {
    fn login(&self, flags: &LoginFlags) -> (DatabaseFlags, DatabaseFlags) {
        let typed = flags.options().origin.source.database;
        let configured = self.file.defaults.origin.source.database.clone();
        (typed.clone(), typed.over(configured))
    }

    /// The database that a flag, the environment or the config file names, with no query.
    pub fn database(&self, flags: &LoginFlags) -> Result<Option<SqlSource>, Failure> {
        let (typed, merged) = self.login(flags);
        if merged.sql_url.is_none() && variable("CACHECTL_SQL_URL").is_none() {
            return Ok(None);
        }
        let context = DatabaseContext {
            has_several_urls: false,
            typed: &typed,
            folder: self.file.folder(),
            connect_timeout: self.server_layers().timeout(),
            shared: Arc::default(),
            run: &self.run,
        };
        let load_timeout = self.file.defaults.origin.load_timeout();
        let source = merged.source(&context, load_timeout, DEFAULT_ROW_SIZE)?;
        Ok(Some(SqlSource {
            query: None,
            query_one: None,
            ..source
        }))
    }

    /// The options that reach the same Redis, and the same `database`, with no password in them.
    pub fn remembered(&self, flags: &LoginFlags, database: Option<&SqlSource>) -> Vec<Remembered> {
        const VARIABLE: &str = "CACHECTL_SQL_URL";
        let mut options = self.server_layers().remembered();
        let Some(database) = database else {
            return options;
        };
        let (typed, merged) = self.login(flags);
        let is_from_variable = typed.sql_url.is_none() && variable(VARIABLE).is_some();
        options.push(match (&database.url, merged.sql_url) {
            (SqlUrl::Sqlite(path), _) => {
                Remembered::new("sql-url", format!("sqlite:{}", absolute(path).display()))
            }
            (_, Some(url)) if !is_from_variable => Remembered::url("sql-url", &url, VARIABLE),
            _ => Remembered::from_variable("sql-url", VARIABLE),
        });
        if let Some(path) = merged.sql_password_file {
            let path = absolute(&path).display().to_string();
            options.push(Remembered::new("sql-password-file", path));
        }
        options.extend(
            merged
                .sql_zone
                .map(|zone| Remembered::new("sql-zone", zone)),
        );
        options
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_kept_only_if_it_has_no_password() {
        let is_kept = |url| Remembered::url("url", url, "V").variable.is_none();
        for url in [
            "host:6379",
            "redis+sentinel://a:1,b:2/main",
            "unix:///run/redis.sock?db=2",
            "mysql://app@db:3306/shop",
            "jdbc:postgresql://db/shop?user=app",
        ] {
            assert!(is_kept(url), "{url}");
        }
        for url in [
            "secret@host:6379",
            "redis://secret@host",
            "redis://:a//b@host",
            "unix:///run/redis.sock?pass=x",
            "mysql://app:p@ss@db/shop",
            "mysql://app:a?b@db/shop",
            "jdbc:mysql://db/shop?user=a&PASSWORD=x",
            "postgres://db/shop?p%61ssword=x",
        ] {
            assert!(!is_kept(url), "{url}");
        }
    }
}
