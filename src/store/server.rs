//! Where Redis is and how to get in. Nothing here implements `Debug`, and no error quotes a URL,
//! so that a password cannot reach the output.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use percent_encoding::percent_decode_str;

use super::Collections;
use crate::error::Failure;
use crate::text::printable;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {
    Tcp(String, u16),
    Unix(PathBuf),
}

impl Node {
    pub(super) fn parse(text: &str, default_port: u16) -> Option<Node> {
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => (host, port.parse().ok()?),
            _ => (text, default_port),
        };
        let host = host.trim_start_matches('[').trim_end_matches(']');
        let valid = host
            .chars()
            .all(|c| c.is_alphanumeric() || ".-_:%".contains(c));
        valid.then(|| Node::Tcp(host.to_owned(), port))
    }

    /// Cluster nodes that do not know their own address leave it empty.
    pub(super) fn or_host_of(self, other: &Node) -> Node {
        match (self, other) {
            (Node::Tcp(host, port), Node::Tcp(known, _)) if host.is_empty() => {
                Node::Tcp(known.clone(), port)
            }
            (node, _) => node,
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Node::Tcp(host, port) if host.contains(':') => {
                write!(f, "[{}]:{port}", printable(host))
            }
            Node::Tcp(host, port) => write!(f, "{}:{port}", printable(host)),
            Node::Unix(path) => write!(f, "{}", path.display()),
        }
    }
}

/// A parsed `--url`.
#[derive(Clone, Default)]
pub struct Address {
    /// The server, some nodes of a cluster, or the sentinels when `service` is set.
    pub(super) nodes: Vec<Node>,
    /// A cluster's nodes as they were last seen, the one that told of them first. Clones share it.
    members: Arc<Mutex<Vec<Node>>>,
    pub(super) service: Option<String>,
    pub(super) db: u32,
    pub tls: bool,
    pub user: Option<String>,
    pub password: Option<String>,
    /// `redis://WORD@host`: a password to redis-cli, a user name to most others.
    pub lone_word: Option<String>,
}

fn bad(what: &str) -> Failure {
    Failure::usage(format!("the Redis URL {what}")).fix(
        "write HOST:PORT, redis://USER:PASSWORD@HOST:PORT/DB, rediss://..., unix:///PATH \
         or redis+sentinel://H1:P1,H2:P2/NAME",
    )
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl Address {
    /// Credentials run to the last `@`, so a password may hold `#`, `/` or `@` unescaped. A general
    /// URL parser would take part of such a password for the host and show it in errors.
    pub fn parse(url: &str) -> Result<Address, Failure> {
        let (scheme, rest) = url
            .trim()
            .split_once("://")
            .unwrap_or(("redis", url.trim()));
        let (tls, sentinel, unix) = match scheme.to_ascii_lowercase().as_str() {
            "redis" | "valkey" => (false, false, false),
            "rediss" | "valkeys" => (true, false, false),
            "redis+sentinel" => (false, true, false),
            "rediss+sentinel" => (true, true, false),
            "unix" | "redis+unix" => (false, false, true),
            _ => return Err(bad("has an unknown scheme")),
        };
        let mut this = Address {
            tls,
            ..Address::default()
        };
        let is_bare_path = unix && rest.starts_with('/');
        let (credentials, rest) = match rest.rsplit_once('@') {
            Some(parts) if !is_bare_path => parts,
            _ => ("", rest),
        };
        if ["?pass", "&pass"]
            .iter()
            .any(|option| credentials.contains(option))
        {
            return Err(bad("has an @ in its password option").fix("write it as %40"));
        }
        let given = |text: &str| Some(decoded(text)).filter(|text| !text.is_empty());
        match credentials.split_once(':') {
            Some((user, password)) => (this.user, this.password) = (given(user), given(password)),
            None => this.lone_word = given(credentials),
        }

        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, mut db) = if unix {
            (rest, "")
        } else {
            rest.split_once('/').unwrap_or((rest, ""))
        };
        if sentinel {
            let name;
            (name, db) = db.split_once('/').unwrap_or((db, ""));
            this.service = Some(given(name).ok_or_else(|| bad("does not name the primary"))?);
        }
        for option in query.split('&').filter(|option| !option.is_empty()) {
            match option.split_once('=') {
                Some(("db", number)) => db = number,
                Some(("user", user)) => this.user = given(user),
                Some(("pass" | "password", password)) => this.password = given(password),
                _ => return Err(bad("has an option other than db, user and password")),
            }
        }
        if !db.trim_end_matches('/').is_empty() {
            let number = db.trim_end_matches('/').parse();
            this.db = number.map_err(|_| bad("has a database that is not a number"))?;
        }

        let node = |host: &str| match Node::parse(host, if sentinel { 26379 } else { 6379 }) {
            Some(Node::Tcp(host, _)) if host.is_empty() => Err(bad("has no host")),
            node => node.ok_or_else(|| bad("has a bad host or port")),
        };
        this.nodes = match (unix, hosts) {
            (true, "") => return Err(bad("has no path")),
            (true, path) => vec![Node::Unix(decoded(path).into())],
            (false, hosts) => hosts.split(',').map(node).collect::<Result<_, _>>()?,
        };
        Ok(this)
    }

    /// Whom to ask, so that no one node of a cluster is needed.
    pub(super) fn known_nodes(&self) -> Vec<Node> {
        let members = self.members.lock().unwrap_or_else(PoisonError::into_inner);
        let others = self.nodes.iter().filter(|node| !members.contains(node));
        members.iter().chain(others).cloned().collect()
    }

    pub(super) fn remember(&self, members: Vec<Node>) {
        *self.members.lock().unwrap_or_else(PoisonError::into_inner) = members;
    }
}

/// PEM files, already read.
#[derive(Clone, Default)]
pub struct Tls {
    pub ca: Option<Vec<u8>>,
    pub certificate_and_key: Option<(Vec<u8>, Vec<u8>)>,
    pub insecure: bool,
}

#[derive(Clone)]
pub struct Server {
    pub address: Address,
    pub sentinel_password: Option<String>,
    pub tls: Tls,
    pub timeout: Duration,
    pub retry_for: Duration,
    pub wait_replicas: u32,
    /// Whether reads count as use of a key, for its idle time and LFU counter.
    pub touch: bool,
    pub collections: Collections,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(url: &str) -> String {
        let a = Address::parse(url).unwrap();
        let nodes: Vec<String> = a.nodes.iter().map(Node::to_string).collect();
        let words = [a.service, a.user, a.password, a.lone_word].map(Option::unwrap_or_default);
        format!("{} {} {}", nodes.join(","), a.db, words.join("|"))
    }

    #[test]
    fn urls_are_read() {
        assert_eq!(parts("cache:7000"), "cache:7000 0 |||");
        assert_eq!(parts("redis://a:1,b"), "a:1,b:6379 0 |||");
        assert_eq!(
            parts("redis://u:123#s/s@x%21@h?db=2"),
            "h:6379 2 |u|123#s/s@x!|"
        );
        assert_eq!(parts("rediss://secret@[::1]:1/3"), "[::1]:1 3 |||secret");
        assert_eq!(
            parts("redis+sentinel://:p@a,b:2/main/4"),
            "a:26379,b:2 4 main||p|"
        );
        assert_eq!(parts("unix:///run/r@1.sock?db=1"), "/run/r@1.sock 1 |||");
    }

    #[test]
    fn errors_do_not_quote_the_url() {
        for url in [
            "http://:secret@h",
            "redis://u:secret",
            "redis://h/secret",
            "redis://h?secret",
            "redis://h?password=a@secret",
        ] {
            assert!(
                !Address::parse(url).err().unwrap().line().contains("secret"),
                "{url}"
            );
        }
    }
}
