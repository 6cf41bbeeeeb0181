//! Client tracking: each primary tells of every key under some prefixes that is written or deleted.
//!
//! It does not say who did it or how, so our own writes, expiry and eviction are among them.

use super::batch::{Batch, Destination, Reply};
use super::fault::Fault;
use super::link::Link;
use super::{Deployment, Node, Server, Store, unexpected};
use crate::error::Failure;
use crate::key::Key;
use crate::text::excerpt;

const CHANNEL: &str = "__redis__:invalidate";

pub struct Tracking {
    prefixes: Vec<String>,
    links: Vec<Link>,
}

impl Tracking {
    /// A server that does not allow it is a wrong setting.
    pub fn open(store: &Store, mut prefixes: Vec<String>) -> Result<Tracking, Failure> {
        if store.deployment() == Deployment::Proxy {
            return Err(not_allowed(&store.topology.primaries[0], "it is a proxy"));
        }
        // The server refuses a prefix that another one covers.
        prefixes.sort();
        prefixes.dedup_by(|later, earlier| later.starts_with(earlier.as_str()));
        let mut tracking = Tracking {
            prefixes,
            links: Vec::new(),
        };
        tracking.follow(store)?;
        Ok(tracking)
    }

    pub fn is_allowed(store: &Store) -> bool {
        Tracking::open(store, vec!["cachectl-probe:".to_owned()]).is_ok()
    }

    /// Listens to the primaries that the store knows now. Gives whether one has stepped down.
    pub fn follow(&mut self, store: &Store) -> Result<bool, Failure> {
        let primaries = &store.topology.primaries;
        let before = self.links.len();
        self.links.retain(|link| primaries.contains(link.node()));
        let has_lost_one = self.links.len() < before;
        for node in primaries {
            if self.links.iter().all(|link| link.node() != node) {
                self.links
                    .push(subscribe(&store.server, node, &self.prefixes)?);
            }
        }
        Ok(has_lost_one)
    }

    /// The keys of all the writes that were acknowledged before this call, and perhaps of later
    /// ones. Writes of one key in the same instant are told as one. A flush names no keys.
    pub fn collect(&mut self) -> Result<Vec<Key>, Failure> {
        let mut ping = Batch::default();
        ping.push(Destination::Slot(0), &[b"PING"]);
        let mut keys = Vec::new();
        for link in &mut self.links {
            link.send(&ping.bytes).map_err(|fault| fault.failure)?;
        }
        for link in &mut self.links {
            loop {
                let mut parts = link.receive().map_err(|fault| fault.failure)?.into_list();
                match parts.first().and_then(Reply::text) {
                    Some("pong") => break,
                    Some("message") => {
                        let named = parts.pop().map(Reply::into_list).unwrap_or_default();
                        keys.extend(named.into_iter().filter_map(Reply::into_bytes));
                    }
                    _ => return Err(unexpected("PING")),
                }
            }
        }
        Ok(keys)
    }
}

/// The connection has its notices sent to itself, which needs no newer protocol.
fn subscribe(server: &Server, node: &Node, prefixes: &[String]) -> Result<Link, Failure> {
    let mut link = Link::open(server, node, server.timeout).map_err(|fault| fault.failure)?;
    let mut ask = |words: &[&str]| match link.ask(words) {
        Ok(Reply::Error(refusal)) => Err(not_allowed(node, &excerpt(refusal, 120))),
        Err(Fault { passing: false, .. }) => {
            let command = words[..words.len().min(2)].join(" ");
            Err(not_allowed(
                node,
                &format!("this user may not run {command}"),
            ))
        }
        reply => reply.map_err(|fault| fault.failure),
    };
    let id = ask(&["CLIENT", "ID"])?.int();
    let id = id.ok_or_else(|| unexpected("CLIENT ID"))?.to_string();
    let mut words = vec!["CLIENT", "TRACKING", "ON", "REDIRECT", &id, "BCAST"];
    for prefix in prefixes.iter().filter(|prefix| !prefix.is_empty()) {
        words.extend(["PREFIX", prefix]);
    }
    ask(&words)?;
    ask(&["SUBSCRIBE", CHANNEL])?;
    Ok(link)
}

fn not_allowed(node: &Node, why: &str) -> Failure {
    Failure::usage(format!(
        "--watch needs client tracking, which Redis at {node} does not allow: {why}"
    ))
    .fix(format!(
        "it takes Redis 6 or later with no proxy in front, and a user with \
         +client|id +client|tracking +subscribe +ping &{CHANNEL}\n\
         or pass --watch=false, and leave such keys to the next full scan"
    ))
}
