//! Sends batches to the nodes that own their keys, and sees each command through redirects,
//! lost connections and failovers for a bounded time.
//!
//! Sending and waiting are separate, so that several batches can be in flight. They may be waited
//! for in any order.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use super::batch::{Batch, Reply, Resend};
use super::fault::Fault;
use super::link::Link;
use super::{Deployment, Node, Store};
use crate::backoff::Backoff;
use crate::error::Failure;

const ASKING: &[u8] = b"*1\r\n$6\r\nASKING\r\n";
/// Redirects that are followed at once. After that the cluster gets time to agree with itself.
const FREE_REDIRECTS: u32 = 4;

struct Pipeline {
    link: Link,
    /// Each part sent and not yet read, with its number of replies.
    owed: VecDeque<(u64, usize)>,
}

#[derive(Default)]
pub(super) struct Pipelines {
    open: HashMap<Node, Pipeline>,
    arrived: HashMap<u64, Vec<Reply>>,
    next_part: u64,
    /// While set, nothing more is sent or read, so that a stalled server costs one timeout and not
    /// one for each batch in flight.
    broken: Option<(Node, Fault)>,
}

/// The commands of a batch that went to one node.
struct NodeBatch {
    id: u64,
    node: Node,
    commands: Vec<usize>,
    asking: bool,
    /// The server may have got some of it.
    was_sent: bool,
}

#[must_use]
pub struct SentBatch {
    batch: Batch,
    parts: Vec<NodeBatch>,
}

/// A reply for each command that got one, and why the others did not.
pub(super) struct Replies {
    pub each: Vec<Option<Reply>>,
    pub failure: Option<Failure>,
}

/// What one round of reading left to do.
#[derive(Default)]
struct Unanswered {
    commands: Vec<usize>,
    /// Some are not to be sent again, but the connection is still to be mended.
    abandoned: bool,
    redirected: Vec<(Node, bool, usize)>,
    fault: Option<(Node, Fault)>,
}

impl Store {
    pub fn send(&mut self, batch: Batch) -> SentBatch {
        let parts = self.route(&batch, 0..batch.len());
        SentBatch { batch, parts }
    }

    /// Every reply, or the first failure. A key of the wrong type is a reply.
    pub fn wait(&mut self, ticket: SentBatch) -> Result<Vec<Reply>, Failure> {
        let Replies { each, failure } = self.wait_for_each(ticket);
        failure.map_or_else(|| Ok(each.into_iter().flatten().collect()), Err)
    }

    pub fn run(&mut self, batch: Batch) -> Result<Vec<Reply>, Failure> {
        let ticket = self.send(batch);
        self.wait(ticket)
    }

    pub(super) fn wait_for_each(&mut self, SentBatch { batch, mut parts }: SentBatch) -> Replies {
        let mut replies = Replies {
            each: vec![None; batch.len()],
            failure: None,
        };
        let mut deadline = None;
        for round in 0.. {
            let mut left = Unanswered::default();
            for part in parts {
                self.sort_replies(&batch, &part, &mut replies, &mut left);
            }
            let is_done = left.commands.is_empty() && left.redirected.is_empty() && !left.abandoned;
            if replies.failure.is_some() || is_done {
                break;
            }
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + self.server.retry_for);
            if let Err(failure) = self.recover(&mut left, round, deadline) {
                replies.failure = Some(failure);
                break;
            }
            parts = self.route(&batch, left.commands.into_iter());
            while let Some((node, asking, _)) = left.redirected.first().cloned() {
                let same = left
                    .redirected
                    .extract_if(.., |other| other.0 == node && other.1 == asking);
                let commands = same.map(|redirect| redirect.2).collect();
                parts.push(self.transmit(&batch, node, commands, asking));
            }
        }
        replies
    }

    fn route(&mut self, batch: &Batch, commands: impl Iterator<Item = usize>) -> Vec<NodeBatch> {
        if batch.commands.is_empty() {
            return Vec::new();
        }
        let mut groups = vec![Vec::new(); self.topology.primaries.len()];
        for index in commands {
            groups[self.topology.owner(batch.commands[index].slot)].push(index);
        }
        let groups = self.topology.primaries.clone().into_iter().zip(groups);
        let groups = groups.filter(|(_, commands)| !commands.is_empty());
        groups
            .map(|(node, commands)| self.transmit(batch, node, commands, false))
            .collect()
    }

    fn transmit(
        &mut self,
        batch: &Batch,
        node: Node,
        commands: Vec<usize>,
        asking: bool,
    ) -> NodeBatch {
        self.lines.next_part += 1;
        let mut part = NodeBatch {
            id: self.lines.next_part,
            node,
            commands,
            asking,
            was_sent: false,
        };
        if self.lines.broken.is_some() || self.gave_up.contains_key(&part.node) {
            return part;
        }
        let mut gathered = Vec::new();
        let bytes = if part.commands.len() == batch.len() && !asking {
            &batch.bytes
        } else {
            for index in &part.commands {
                gathered.extend_from_slice(if asking { ASKING } else { b"" });
                gathered.extend_from_slice(&batch.bytes[batch.commands[*index].bytes.clone()]);
            }
            &gathered
        };
        let sent = self.line(&part.node).and_then(|line| {
            part.was_sent = true;
            let replies = |index: &usize| batch.commands[*index].replies + usize::from(asking);
            line.owed
                .push_back((part.id, part.commands.iter().map(replies).sum()));
            line.link.send(bytes)
        });
        if let Err(fault) = sent {
            self.break_line(&part.node, fault);
        }
        part
    }

    fn line(&mut self, node: &Node) -> Result<&mut Pipeline, Fault> {
        if !self.lines.open.contains_key(node) {
            let link = Link::open(&self.server, node, self.server.timeout)?;
            self.lines.open.insert(node.clone(), self.prepare(link)?);
        }
        Ok(self.lines.open.get_mut(node).expect("inserted above"))
    }

    fn prepare(&self, mut link: Link) -> Result<Pipeline, Fault> {
        if self.deployment() == Deployment::Sentinel
            && link
                .ask(&["ROLE"])?
                .list()
                .first()
                .is_some_and(|role| role.text() != Some("master"))
        {
            let message = format!("the sentinels name {}, which is not a primary", link.node());
            return Err(Fault::passing(
                message,
                "run the command again after the failover",
            ));
        }
        if self.deployment() != Deployment::Proxy && !self.server.touch {
            // Servers before 7.2 refuse this, and there is nothing else to try.
            link.ask(&["CLIENT", "NO-TOUCH", "ON"])?;
        }
        Ok(Pipeline {
            link,
            owed: VecDeque::new(),
        })
    }

    /// Keeps the connection that discovery made.
    pub(super) fn adopt(&mut self, link: Link) {
        let node = link.node().clone();
        match self.prepare(link) {
            Ok(line) => _ = self.lines.open.insert(node, line),
            // Some proxies answer CLUSTER and hang up on CLIENT.
            Err(fault) if fault.hung_up => self.server.touch = true,
            Err(fault) => self.break_line(&node, fault),
        }
    }

    fn break_line(&mut self, node: &Node, fault: Fault) {
        self.lines.open.remove(node);
        self.lines.broken.get_or_insert((node.clone(), fault));
        self.faults += 1;
        self.disconnections += 1;
    }

    /// The replies to a part. There are too few if its connection was lost.
    fn receive(&mut self, part: &NodeBatch) -> Vec<Reply> {
        loop {
            if let Some(replies) = self.lines.arrived.remove(&part.id) {
                return replies;
            }
            let line = self.lines.open.get_mut(&part.node);
            let Some(line) = line.filter(|line| line.owed.iter().any(|owed| owed.0 == part.id))
            else {
                return Vec::new();
            };
            let stalled = self
                .lines
                .broken
                .as_ref()
                .is_some_and(|broken| broken.1.timed_out);
            let next = if stalled { None } else { line.owed.pop_front() };
            let Some((id, count)) = next else {
                self.lines.open.remove(&part.node);
                return Vec::new();
            };
            let mut replies = Vec::with_capacity(count);
            let read =
                (0..count).try_for_each(|_| line.link.receive().map(|reply| replies.push(reply)));
            self.lines.arrived.insert(id, replies);
            if let Err(fault) = read {
                self.break_line(&part.node, fault);
            }
        }
    }

    fn sort_replies(
        &mut self,
        batch: &Batch,
        part: &NodeBatch,
        out: &mut Replies,
        left: &mut Unanswered,
    ) {
        let mut replies = self.receive(part).into_iter();
        for &index in &part.commands {
            if part.asking {
                replies.next();
            }
            let reply = match batch.commands[index].replies {
                1 => replies.next(),
                count => {
                    let all: Vec<Reply> = replies.by_ref().take(count).collect();
                    (all.len() == count).then(|| Reply::of_transaction(all))
                }
            };
            let error = match reply {
                None => {
                    out.failure = out
                        .failure
                        .take()
                        .or_else(|| self.gave_up.get(&part.node).cloned());
                    if batch.resend == Resend::Never
                        || part.was_sent && batch.resend == Resend::OnlyIfNotRun
                    {
                        left.abandoned = true;
                    } else {
                        left.commands.push(index);
                    }
                    continue;
                }
                Some(Reply::Error(error)) if !error.starts_with("WRONGTYPE") => error,
                reply => {
                    out.each[index] = reply;
                    continue;
                }
            };
            let fault = match self.redirect(&part.node, &error) {
                Some(_) if batch.resend == Resend::Never => {
                    out.each[index] = Some(Reply::Nil);
                    continue;
                }
                Some((node, asking)) => {
                    left.redirected.push((node, asking, index));
                    continue;
                }
                // A slot may stay half moved for longer than anyone would wait.
                None if batch.optional && error.starts_with("TRYAGAIN") => None,
                None => self.diagnose(&part.node, &error),
            };
            match fault {
                Some(fault) if fault.passing && batch.resend != Resend::Never => {
                    left.commands.push(index);
                    left.fault = Some((part.node.clone(), fault));
                }
                None if batch.optional => out.each[index] = Some(Reply::Error(error)),
                fault => {
                    let refusal = || Fault::from_refusal(&part.node, &batch.name(index), &error);
                    out.failure
                        .get_or_insert_with(|| fault.unwrap_or_else(refusal).failure);
                }
            }
        }
    }

    fn redirect(&self, from: &Node, error: &str) -> Option<(Node, bool)> {
        let [kind @ ("MOVED" | "ASK"), _, to] = error.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        if self.deployment() != Deployment::Cluster {
            return None;
        }
        let to = Node::parse(to, 6379)?;
        Some((to.or_host_of(from), kind == "ASK"))
    }

    fn diagnose(&self, node: &Node, error: &str) -> Option<Fault> {
        let backend_lost = ["Connection", "Broken pipe", "timed out"]
            .iter()
            .any(|w| error.contains(w));
        if self.deployment() == Deployment::Proxy && backend_lost {
            let message = format!("the proxy at {node} cannot reach a server: {error}");
            return Some(Fault::passing(message, "check the servers behind it"));
        }
        let mut fault = Fault::from_reply(node, error)?;
        // Where another node can take over, a primary that turned replica is a failover.
        fault.passing |= error.contains("READONLY")
            && matches!(
                self.deployment(),
                Deployment::Sentinel | Deployment::Cluster
            );
        Some(fault)
    }

    /// Gets ready to send again, or gives up.
    fn recover(
        &mut self,
        left: &mut Unanswered,
        round: u32,
        deadline: Instant,
    ) -> Result<(), Failure> {
        let circling = match left.redirected.first() {
            Some((node, ..)) if round >= FREE_REDIRECTS => {
                let message = format!("the cluster keeps redirecting to and from {node}");
                let fault = Fault::passing(message, "check it with redis-cli --cluster check");
                Some((node.clone(), fault))
            }
            _ => None,
        };
        let Some((node, fault)) = self.lines.broken.take().or(left.fault.take()).or(circling)
        else {
            // The redirect itself says where to go, so a failure to learn more does no harm.
            if left.redirected.iter().any(|(_, asking, _)| !asking) {
                let _ = self.rediscover(None, deadline);
            }
            return Ok(());
        };
        self.faults += 1;
        let pause = Backoff::BUSY.pause(round + 1);
        let mut worth_trying = fault.passing && Instant::now() + pause < deadline;
        if worth_trying {
            // The first retry is never cut short, so that Ctrl-C can still release its locks.
            if round > 0 {
                self.cancel.sleep(pause)?;
            }
            let _ = self.rediscover(Some(&node), deadline);
            worth_trying = Instant::now() < deadline;
        }
        if !worth_trying {
            self.gave_up.insert(node, fault.failure.clone());
            return Err(fault.failure);
        }
        left.commands
            .extend(left.redirected.drain(..).map(|redirect| redirect.2));
        Ok(())
    }

    /// Whether the answer is final, which it is not during a Sentinel failover.
    pub(super) fn rediscover(
        &mut self,
        suspect: Option<&Node>,
        deadline: Instant,
    ) -> Result<bool, Fault> {
        let (topology, settled) = self.topology.again(&self.server, suspect, deadline)?;
        if !topology.same_owners(&self.topology) {
            self.faults += 1;
            self.topology = topology;
        }
        Ok(settled)
    }
}
