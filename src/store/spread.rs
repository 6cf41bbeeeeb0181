//! Tells one server from a proxy that passes for one, as Codis does. Such a proxy sends a script to
//! the server of its first key, and INFO to any of them.

use super::batch::{Batch, Destination, Reply, Resend};
use super::scripts::RUN_ID;
use super::{Deployment, Info, Store};

/// With two servers, this many keys are all on one of them once in two billion times.
const KEYS_ASKED: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spread {
    NotAsked,
    /// It does not say which server holds a key.
    Hidden,
    OneServer,
    SeveralServers,
}

impl Store {
    /// Asks which server holds some of these keys, unless that is settled.
    pub fn locate<'k>(&mut self, keys: impl Iterator<Item = &'k [u8]>) {
        if self.deployment() != Deployment::Single || self.spread != Spread::NotAsked {
            return;
        }
        let mut batch = Batch {
            optional: true,
            resend: Resend::OnlyIfNotRun,
            ..self.batch()
        };
        batch.push(Destination::Slot(0), &[b"INFO", b"server"]);
        keys.take(KEYS_ASKED)
            .for_each(|key| batch.eval(RUN_ID, key));
        let asked = batch.len() - 1;
        let ticket = self.send(batch);
        // A failure here is met again by the next command.
        let mut replies = self.wait_for_each(ticket).each.into_iter();
        let info = replies.next().flatten().and_then(Info::from_reply);
        let own = info.as_ref().and_then(|info| info.text("run_id"));
        let holders: Vec<Vec<u8>> = replies.flatten().filter_map(Reply::into_bytes).collect();
        let first = own
            .map(str::as_bytes)
            .or(holders.first().map(Vec::as_slice));
        self.spread = if holders.iter().any(|id| Some(&id[..]) != first) {
            Spread::SeveralServers
        } else if holders.len() < asked {
            Spread::Hidden
        } else if asked == KEYS_ASKED {
            Spread::OneServer
        } else {
            Spread::NotAsked
        };
    }

    /// Whether one script may take many of these keys.
    pub(super) fn is_one_server<'k>(
        &mut self,
        keys: impl ExactSizeIterator<Item = &'k [u8]>,
    ) -> bool {
        if keys.len() >= KEYS_ASKED {
            self.locate(keys);
        }
        self.deployment() == Deployment::Sentinel || self.spread == Spread::OneServer
    }

    /// Whether what the server says of itself may be true of only some keys.
    pub fn is_proxy(&self) -> bool {
        self.deployment() == Deployment::Proxy || self.spread == Spread::SeveralServers
    }
}
