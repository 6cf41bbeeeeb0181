//! For `init`: the options that will reach both servers again, with no password in them.

use std::path::{Path, PathBuf};

use super::environment::{self, variable};
use super::option::*;
use super::options::Options;
use super::sources::SQL_URL_VARIABLE;
use crate::source::{SqlSource, SqlUrl};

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
    fn new(name: &'static str, value: impl Into<toml::Value>) -> Remembered {
        Remembered {
            name,
            value: value.into(),
            variable: None,
            to_export: None,
        }
    }

    /// A path that holds wherever the file is put.
    fn path(name: &'static str, path: &Path) -> Remembered {
        Remembered::new(name, absolute(path).to_string_lossy().as_ref())
    }

    fn from_variable(name: &'static str, variable: &'static str) -> Remembered {
        Remembered {
            variable: Some(variable),
            ..Remembered::new(name, format!("${{{variable}}}"))
        }
    }

    /// `url` itself, unless it may hold a password.
    fn url(name: &'static str, url: &str, variable: &'static str) -> Remembered {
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

/// `file` has the options at the top of the config file that is there already, if one is.
pub fn all(typed: &Options, file: &Options, database: Option<&SqlSource>) -> Vec<Remembered> {
    let merged = typed.over(file);
    let is_set = |name: &&str| variable(name).is_some();
    let named_variable = ["CACHECTL_URL", "REDIS_URL"].into_iter().find(is_set);
    let mut options = Vec::from_iter(match (typed.get(&URL), file.get(&URL), named_variable) {
        (Some(url), _, _) | (_, Some(url), None | Some("REDIS_URL")) => {
            Some(Remembered::url("url", &url, "CACHECTL_URL"))
        }
        (_, _, name) => name.map(|name| Remembered::from_variable("url", name)),
    });
    options.extend(merged.get(&USER).map(|user| Remembered::new("user", user)));
    for option in [&PASSWORD_FILE, &TLS_CA, &TLS_CERT, &TLS_KEY] {
        let name = option.definition.name;
        options.extend(merged.get(option).map(|path| Remembered::path(name, &path)));
    }
    if merged.is_on(&TLS_INSECURE) {
        options.push(Remembered::new("tls-insecure", true));
    }

    let Some(database) = database else {
        return options;
    };
    let is_from_variable = !typed.has(&SQL_URL) && variable(SQL_URL_VARIABLE).is_some();
    options.push(match (&database.url, merged.get(&SQL_URL)) {
        (SqlUrl::Sqlite(path), _) => {
            Remembered::new("sql-url", format!("sqlite:{}", absolute(path).display()))
        }
        (_, Some(url)) if !is_from_variable => Remembered::url("sql-url", &url, SQL_URL_VARIABLE),
        _ => Remembered::from_variable("sql-url", SQL_URL_VARIABLE),
    });
    let password_file = merged.get(&SQL_PASSWORD_FILE);
    options.extend(password_file.map(|path| Remembered::path("sql-password-file", &path)));
    options.extend(
        merged
            .get(&SQL_ZONE)
            .map(|zone| Remembered::new("sql-zone", zone)),
    );
    options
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
