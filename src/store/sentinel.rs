//! Asks sentinels who the primary is, and whether that is about to change.

use std::thread;
use std::time::Duration;

use super::batch::Reply;
use super::fault::Fault;
use super::link::Link;
use super::{Node, Server};
use crate::text::printable;

/// How long the other sentinels get, once one has answered.
const SECOND_OPINION: Duration = Duration::from_millis(500);
const MOST_SENTINELS: usize = 16;

pub(super) struct View {
    pub primary: Node,
    pub failing_over: bool,
    /// Rises with each failover.
    epoch: u64,
    sentinel: Node,
    /// The other sentinels that it knows to be up.
    peers: Vec<Node>,
}

/// The first sentinel that answers. They share the timeout, so a silent one cannot use it up.
pub(super) fn ask_first(server: &Server, service: &str) -> Result<View, Fault> {
    let sentinels = &server.address.nodes;
    let timeout = (server.timeout / sentinels.len() as u32).max(Duration::from_millis(1));
    let mut answer = ask(server, &sentinels[0], service, timeout);
    for sentinel in &sentinels[1..] {
        answer = answer.or_else(|_| ask(server, sentinel, service, timeout));
    }
    answer
}

/// The newest view of all. Only the sentinel that leads a failover shows it, and the others go on
/// naming the old primary for a while.
pub(super) fn ask_all(server: &Server, service: &str) -> Result<View, Fault> {
    let mut view = ask_first(server, service)?;
    let mut others: Vec<Node> = Vec::new();
    for node in server.address.nodes.iter().chain(&view.peers) {
        if *node != view.sentinel && !others.contains(node) && others.len() < MOST_SENTINELS {
            others.push(node.clone());
        }
    }
    let timeout = server.timeout.min(SECOND_OPINION);
    thread::scope(|scope| {
        let start = |node| scope.spawn(move || ask(server, node, service, timeout));
        let asked: Vec<_> = others.iter().map(start).collect();
        for other in asked
            .into_iter()
            .filter_map(|asked| asked.join().ok()?.ok())
        {
            view.failing_over |= other.failing_over;
            if other.epoch > view.epoch {
                view.epoch = other.epoch;
                view.primary = other.primary;
            }
        }
    });
    Ok(view)
}

/// A value in a list of names and values.
fn field<'a>(fields: &'a Reply, name: &str) -> Option<&'a str> {
    let mut pairs = fields.list().chunks_exact(2);
    pairs.find(|pair| pair[0].text() == Some(name))?[1].text()
}

fn node(host: Option<&str>, port: Option<&str>) -> Option<Node> {
    Some(Node::Tcp(host?.to_owned(), port?.parse().ok()?))
}

fn ask(server: &Server, sentinel: &Node, service: &str, timeout: Duration) -> Result<View, Fault> {
    let mut link = Link::dial(server, sentinel, timeout)?;
    // The state is read first: a failover that ends between the two questions then still shows.
    let question = ["SENTINEL", "MASTER", service];
    let state = match link.ask(&question) {
        Err(fault) if !fault.passing => {
            log_in(&mut link, server, fault)?;
            link.ask(&question)?
        }
        state => state?,
    };
    let address = link.ask(&["SENTINEL", "GET-MASTER-ADDR-BY-NAME", service])?;
    let primary = match address.list() {
        [host, port] => node(host.text(), port.text()),
        _ => None,
    };
    let Some(primary) = primary else {
        let service = printable(service);
        return Err(Fault::lasting(
            format!("{sentinel} is not a sentinel that knows a primary named {service}"),
            "check the name in the URL against SENTINEL MASTERS",
        ));
    };
    let peers = link.ask(&["SENTINEL", "SENTINELS", service])?;
    let is_up = |peer: &&Reply| !field(peer, "flags").is_some_and(|flags| flags.contains("down"));
    let peers = peers.list().iter().filter(is_up);
    let flags = field(&state, "flags").unwrap_or_default();
    let epoch = field(&state, "config-epoch").and_then(|epoch| epoch.parse().ok());
    Ok(View {
        primary,
        failing_over: flags.contains("failover_in_progress"),
        epoch: epoch.unwrap_or(0),
        sentinel: sentinel.clone(),
        peers: peers
            .filter_map(|peer| node(field(peer, "ip"), field(peer, "port")))
            .collect(),
    })
}

/// With the sentinels' own password or else the servers'. With neither, `refusal` stands.
fn log_in(link: &mut Link, server: &Server, refusal: Fault) -> Result<(), Fault> {
    let logged_in = match (&server.sentinel_password, &server.address.password) {
        (Some(password), _) => link.log_in(None, password),
        (None, Some(password)) => link.log_in(server.address.user.as_deref(), password),
        (None, None) => return Err(refusal),
    };
    logged_in.map_err(|fault| Fault {
        failure: fault
            .failure
            .fix("give the sentinels' own in CACHECTL_SENTINEL_PASSWORD"),
        ..fault
    })
}
