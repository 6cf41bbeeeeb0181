//! Finds out what is behind a URL, and which primary owns each slot.

use std::time::{Duration, Instant};

use super::batch::{Reply, SLOTS};
use super::fault::Fault;
use super::link::Link;
use super::{Node, Server, sentinel};
use crate::error::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deployment {
    Single,
    /// Such as twemproxy, which hangs up on anything but commands on named keys.
    Proxy,
    Sentinel,
    Cluster,
}

#[derive(Clone)]
pub(super) struct Topology {
    pub deployment: Deployment,
    pub primaries: Vec<Node>,
    /// An index into `primaries` for each slot. Empty when there is no cluster.
    owners: Vec<u16>,
}

/// A primary, addressed by one of its slots so that a failover is followed.
#[derive(Clone, PartialEq, Eq)]
pub struct Shard {
    pub node: Node,
    pub(super) slot: u16,
}

impl Topology {
    fn of_one(deployment: Deployment, node: &Node) -> Topology {
        Topology {
            deployment,
            primaries: vec![node.clone()],
            owners: vec![],
        }
    }

    /// Also returns the connection that it made, and the round-trip time.
    pub fn discover(server: &Server) -> Result<(Topology, Link, Duration), Fault> {
        Topology::ask(server).map_err(|fault| {
            let node = &server.address.nodes[0];
            if server.address.tls && fault.passing && answers_without_tls(server, node) {
                let message = format!("Redis at {node} does not speak TLS on this port");
                return Fault::lasting(
                    message,
                    "write redis:// in place of rediss://, or give its tls-port",
                );
            }
            fault
        })
    }

    fn ask(server: &Server) -> Result<(Topology, Link, Duration), Fault> {
        if let Some(service) = &server.address.service {
            return Topology::ask_node(server, &sentinel::ask_first(server, service)?.primary);
        }
        let nodes = server.address.known_nodes();
        let mut answer = Topology::ask_node(server, &nodes[0]);
        for node in &nodes[1..] {
            if answer.as_ref().is_err_and(|fault| fault.passing) {
                answer = Topology::ask_node(server, node);
            }
        }
        let (topology, link, round_trip) = answer?;
        if server.address.nodes.len() > 1 && topology.deployment != Deployment::Cluster {
            let node = link.node();
            let message =
                format!("the Redis URL lists several hosts, and {node} is not in a cluster");
            let fix = "give one host; for sentinels, write redis+sentinel://H1:P1,H2:P2/NAME";
            return Err(Failure::usage(message).fix(fix).into());
        }
        Ok((topology, link, round_trip))
    }

    fn ask_node(server: &Server, node: &Node) -> Result<(Topology, Link, Duration), Fault> {
        // One hang-up can be a killed connection; two in a row are a proxy's way of refusing.
        for _ in 0..2 {
            let mut link = Link::open(server, node, server.timeout)?;
            let asked = Instant::now();
            let slots = link.ask(&["CLUSTER", "SLOTS"]);
            let round_trip = asked.elapsed();
            let topology = match slots {
                Ok(slots @ Reply::List(_)) => Topology::from_slots(&slots, node, server)?,
                Ok(_) if server.address.service.is_some() => {
                    Topology::of_one(Deployment::Sentinel, node)
                }
                Ok(Reply::Error(refusal)) => {
                    refuse_hidden_cluster(server, node, &refusal)?;
                    Topology::of_one(Deployment::Single, node)
                }
                Ok(_) => Topology::of_one(Deployment::Single, node),
                Err(fault) if fault.hung_up => continue,
                Err(fault) => return Err(fault),
            };
            return Ok((topology, link, round_trip));
        }
        let mut link = Link::open(server, node, server.timeout)?;
        let asked = Instant::now();
        link.ask(&["PING"])?;
        Ok((
            Topology::of_one(Deployment::Proxy, node),
            link,
            asked.elapsed(),
        ))
    }

    fn from_slots(reply: &Reply, asked: &Node, server: &Server) -> Result<Topology, Fault> {
        let mut primaries = Vec::new();
        let mut members = vec![asked.clone()];
        let mut owners = vec![0; SLOTS];
        let node = |entry: &Reply| match entry.list() {
            [host, Reply::Int(port), ..] => {
                let host = host.text().filter(|host| *host != "?").unwrap_or("");
                Some(Node::Tcp(host.to_owned(), u16::try_from(*port).ok()?).or_host_of(asked))
            }
            _ => None,
        };
        for range in reply.list() {
            let [Reply::Int(first), Reply::Int(last), nodes @ ..] = range.list() else {
                continue;
            };
            let Some(primary) = nodes.first().and_then(node) else {
                continue;
            };
            let owner = index_of(&mut primaries, primary);
            let slots = owners.get_mut(*first as usize..(*last as usize).saturating_add(1));
            slots.unwrap_or_default().fill(owner);
            for member in nodes.iter().filter_map(node) {
                index_of(&mut members, member);
            }
        }
        if primaries.is_empty() {
            let message = format!("the cluster at {asked} has no slots assigned");
            return Err(Fault::passing(message, "finish creating the cluster"));
        }
        server.address.remember(members);
        Ok(Topology {
            deployment: Deployment::Cluster,
            primaries,
            owners,
        })
    }

    /// Asks again who the primaries are, leaving `suspect` for last. The flag is false while
    /// they are about to change.
    pub fn again(
        &self,
        server: &Server,
        suspect: Option<&Node>,
        deadline: Instant,
    ) -> Result<(Topology, bool), Fault> {
        if let Some(service) = &server.address.service {
            let view = sentinel::ask_all(server, service)?;
            return Ok((
                Topology::of_one(self.deployment, &view.primary),
                !view.failing_over,
            ));
        }
        let mut answer = Ok(self.clone());
        let mut members = server.address.known_nodes();
        members.retain(|_| self.deployment == Deployment::Cluster);
        members.sort_by_key(|member| Some(member) == suspect);
        for member in &members {
            let timeout = deadline
                .saturating_duration_since(Instant::now())
                .min(server.timeout);
            if answer.is_err() && timeout < Duration::from_millis(10) {
                break;
            }
            let timeout = timeout.max(server.timeout / 4);
            let slots = Link::open(server, member, timeout)
                .and_then(|mut link| link.ask(&["CLUSTER", "SLOTS"]));
            answer = slots.and_then(|slots| Topology::from_slots(&slots, member, server));
            if answer.is_ok() {
                break;
            }
        }
        Ok((answer?, true))
    }

    pub fn owner(&self, slot: u16) -> usize {
        self.owners
            .get(usize::from(slot))
            .map_or(0, |owner| usize::from(*owner))
    }

    pub fn same_owners(&self, other: &Topology) -> bool {
        let slots = 0..self.owners.len().max(1) as u16;
        slots
            .into_iter()
            .all(|s| self.primaries[self.owner(s)] == other.primaries[other.owner(s)])
    }

    pub fn shards(&self) -> Vec<Shard> {
        let shard = |(index, node): (usize, &Node)| {
            let slot = self
                .owners
                .iter()
                .position(|owner| usize::from(*owner) == index);
            Shard {
                node: node.clone(),
                slot: slot.unwrap_or(0) as u16,
            }
        };
        self.primaries.iter().enumerate().map(shard).collect()
    }
}

fn index_of(nodes: &mut Vec<Node>, node: Node) -> u16 {
    let index = nodes
        .iter()
        .position(|known| *known == node)
        .unwrap_or_else(|| {
            nodes.push(node);
            nodes.len() - 1
        });
    index as u16
}

/// A plain port takes a TLS greeting for half a command, and only waits. No password is sent.
fn answers_without_tls(server: &Server, node: &Node) -> bool {
    let mut plain = server.clone();
    plain.address.tls = false;
    let timeout = server.timeout.min(Duration::from_secs(1));
    match Link::dial(&plain, node, timeout).and_then(|mut link| link.ask(&["PING"])) {
        Ok(_) => true,
        // Such as NOAUTH, which is an answer too.
        Err(fault) => !fault.passing,
    }
}

/// Refuses a node of a cluster that hides its slots, where one shard would pass for all the keys.
fn refuse_hidden_cluster(server: &Server, node: &Node, refusal: &str) -> Result<(), Fault> {
    if refusal.contains("cluster support disabled") {
        return Ok(());
    }
    // No ACL can deny HELLO. It gets a connection of its own, since a proxy may hang up on it.
    let hello = Link::open(server, node, server.timeout)?.ask(&["HELLO", "2"]);
    let hello = hello.map(Reply::into_list).unwrap_or_default();
    let is_cluster =
        |pair: &[Reply]| pair[0].text() == Some("mode") && pair[1].text() == Some("cluster");
    if hello.chunks_exact(2).any(is_cluster) {
        return Err(Fault::hidden_cluster(node));
    }
    Ok(())
}
