//! The three ways in which a collection's commands reach the server, each of them in one step.
//!
//! - A key of one page is compared and changed by a script.
//! - A larger one is compared here, under WATCH, and changed by a transaction. If much of it
//!   changes, the new key is built under a temporary name and renamed.
//! - A write that compares nothing is a transaction, which is quicker than a script.

use std::borrow::Cow;

use super::edit::{self, KeyCommand};
use super::{PAGE_ITEMS, first_page, is_one_page};
use crate::error::Failure;
use crate::key::Key;
use crate::store::batch::{Batch, Destination, Resend, slot};
use crate::store::scripts::Call;
use crate::store::{Action, Deployment, Details, Found, Overwrite, Store, Stored, Swap, Ttl};
use crate::text::{number, printable};
use crate::value::collection::{Item, RedisType};

/// So long after its last page, Redis deletes a temporary key that a killed run left.
const TEMPORARY_TTL: Ttl = Ttl::Millis(30_000);
const PAGES_A_BATCH: usize = 8;
const KEYS_A_TRANSACTION: usize = 100;
/// When connections are lost before the last step, the change has not been made and begins again.
const MOST_TRIES: usize = 3;

/// The call of the script that makes the change. `None` if the key or its change is too large for
/// that, or the key is of another type.
pub(in crate::store) fn scripted<'a>(swap: &Swap<'a>) -> Option<Call<'a, 3>> {
    let (type_name, old_words) = match &swap.found.stored {
        Stored::Absent => ("none", Vec::new()),
        Stored::Collection(of, text) => {
            let items = Some(of.items(text)).filter(|items| is_one_page(items))?;
            (of.name(), edit::add(*of, &items).arguments)
        }
        _ => return None,
    };
    let commands = edit::in_one_step(&swap.found.stored, swap.action)?;
    let mut expected = Vec::new();
    pack_words(None, &old_words, &mut expected);
    let mut change = Vec::new();
    pack_length(ARRAY, commands.len(), &mut change);
    for command in &commands {
        pack_words(Some(command.name), &command.arguments, &mut change);
    }
    Some(Call {
        key: &swap.found.key,
        arguments: [type_name.as_bytes().into(), expected.into(), change.into()],
    })
}

// MessagePack's marks for an array and a string with a length of 32 bits. Lua unpacks it natively.
const ARRAY: u8 = 0xdd;
const STRING: u8 = 0xdb;

fn pack_length(mark: u8, length: usize, out: &mut Vec<u8>) {
    out.push(mark);
    out.extend((length as u32).to_be_bytes());
}

fn pack_words(first: Option<&str>, others: &[Cow<[u8]>], out: &mut Vec<u8>) {
    pack_length(ARRAY, usize::from(first.is_some()) + others.len(), out);
    let others = others.iter().map(|word| &**word);
    for word in first.map(str::as_bytes).into_iter().chain(others) {
        pack_length(STRING, word.len(), out);
        out.extend_from_slice(word);
    }
}

impl Batch {
    fn command_on(&mut self, key: &[u8], command: &KeyCommand) {
        let arguments = command.arguments.iter().map(|word| &**word);
        let words = [command.name.as_bytes(), key].into_iter().chain(arguments);
        self.push_many(Destination::Key(key), 2 + command.arguments.len(), words);
    }
}

/// Refuses a collection that cannot be written through a proxy, which has no transactions.
pub fn check_for_proxy(key: &[u8], of: RedisType, text: &[u8]) -> Result<(), Failure> {
    if is_one_page(&of.items(text)) {
        return Ok(());
    }
    Err(too_large_for_a_proxy(key))
}

fn too_large_for_a_proxy(key: &[u8]) -> Failure {
    Failure::usage(format!(
        "{} cannot be changed in one step through a proxy: it has more than {} items or 1 MiB, or is of another type",
        printable(key),
        number(PAGE_ITEMS as u64)
    ))
    .fix("give the --url of the server behind the proxy, or split the key")
}

/// Puts the first of the writes into one transaction, and says how many. That is none if the first
/// has several pages.
pub fn push_overwrites(batch: &mut Batch, of: RedisType, writes: &[Overwrite]) -> usize {
    let mut taken: Vec<(&Overwrite, Vec<Item>)> = Vec::new();
    let mut items_in_all = 0;
    for write in writes.iter().take(KEYS_A_TRANSACTION) {
        let items = of.items(write.value);
        let is_in_other_slot = batch.slotted && slot(write.key) != slot(writes[0].key);
        items_in_all += items.len();
        if is_in_other_slot || items_in_all > PAGE_ITEMS || !is_one_page(&items) {
            break;
        }
        taken.push((write, items));
    }
    if let Some((first, _)) = taken.first() {
        batch.transaction(first.key, |batch| {
            let keys = taken.iter().map(|(write, _)| write.key);
            let words = [&b"UNLINK"[..]].into_iter().chain(keys);
            batch.push_many(Destination::Slot(0), 1 + taken.len(), words);
            for (write, items) in &taken {
                batch.command_on(write.key, &edit::add(of, items));
                if let Some(expire) = write.ttl.and_then(|ms| edit::set_ttl(Ttl::Millis(ms))) {
                    batch.command_on(write.key, &expire);
                }
            }
        });
    }
    taken.len()
}

/// How far the steps before the last one got.
enum Readiness {
    Ready(Batch),
    /// The key does not hold what was expected.
    Overtaken,
    Disturbed,
}

impl Store {
    /// Tries an empty transaction, once. Were MULTI refused, the commands after it would run singly.
    pub fn require_transactions(&mut self, key: &[u8]) -> Result<(), Failure> {
        if !self.has_transactions {
            let mut batch = self.batch();
            batch.transaction(key, |_| {});
            self.run(batch)?;
            self.has_transactions = true;
        }
        Ok(())
    }

    /// Does all but the last step of a large change, and gives that step: a transaction, then a
    /// command that only tidies up. `None` if the key no longer holds what was `expected`.
    pub(in crate::store) fn prepare_large(
        &mut self,
        key: &[u8],
        expected: Option<&Found>,
        action: &Action,
    ) -> Result<Option<Batch>, Failure> {
        if self.is_proxy() {
            return Err(too_large_for_a_proxy(key));
        }
        self.require_transactions(key)?;
        for _ in 0..MOST_TRIES {
            let temporary = self.temporary_name(key);
            let readiness = self.get_ready(key, &temporary, expected, action);
            if let Ok(Readiness::Ready(batch)) = readiness {
                return Ok(Some(batch));
            }
            let mut tidy = self.batch();
            tidy.push(Destination::Key(key), &[b"UNWATCH"]);
            tidy.command_on(&temporary, &edit::unlink());
            // The temporary key has a TTL, and a lost connection watches nothing.
            let _ = self.run(tidy);
            if let Readiness::Overtaken = readiness? {
                return Ok(None);
            }
        }
        Err(Failure::failed(format!(
            "{} was left as it is: its new items, or the connection, kept being lost",
            printable(key)
        ))
        .fix("check that Redis has room for a second copy of it, and run the command again"))
    }

    fn get_ready(
        &mut self,
        key: &[u8],
        temporary: &[u8],
        expected: Option<&Found>,
        action: &Action,
    ) -> Result<Readiness, Failure> {
        let faults = self.faults;
        let commands = expected.and_then(|found| edit::in_one_step(&found.stored, action));
        let mut kept_ttl = None;
        if let (None, Action::Fill(of, text, _)) = (&commands, action)
            && !self.build(temporary, *of, &of.items(text))?
        {
            return Ok(Readiness::Disturbed);
        }
        if let Some(expected) = expected {
            self.ask_each(&[b"WATCH"], [key])?;
            let now = self.read_each(vec![key.to_vec()], Details::FOR_CHANGE)?;
            let is_same =
                |now: &Found| now.stored == expected.stored && now.digest == expected.digest;
            let is_done = |now: &Found| now.stored == Stored::Absent && *action == Action::Delete;
            let Some(now) = now.first().filter(|now| is_same(now) || is_done(now)) else {
                return Ok(Readiness::Overtaken);
            };
            kept_ttl = now.ttl;
        }
        // A new connection would not be watching.
        if self.faults != faults {
            return Ok(Readiness::Disturbed);
        }
        let mut batch = Batch {
            resend: Resend::Never,
            ..self.batch()
        };
        batch.transaction(key, |batch| match (&commands, action) {
            (None, Action::Fill(_, _, ttl)) => {
                batch.command_on(key, &edit::unlink());
                batch.push(Destination::Key(key), &[b"RENAME", temporary, key]);
                let ttl = if *ttl == Ttl::Keep {
                    kept_ttl.into()
                } else {
                    *ttl
                };
                edit::set_ttl(ttl).inspect(|command| batch.command_on(key, command));
            }
            _ => {
                for command in commands.iter().flatten() {
                    batch.command_on(key, command);
                }
            }
        });
        batch.command_on(temporary, &edit::unlink());
        Ok(Readiness::Ready(batch))
    }

    /// Fills a new key and watches it. False if some of it was evicted or lost.
    fn build(&mut self, key: &[u8], of: RedisType, items: &[Item]) -> Result<bool, Failure> {
        let mut rest = items;
        while !rest.is_empty() {
            self.cancel.check()?;
            let mut batch = Batch {
                resend: Resend::OnlyIfNotRun,
                ..self.batch()
            };
            while batch.len() < PAGES_A_BATCH && !rest.is_empty() {
                let page = first_page(rest);
                rest = &rest[page.len()..];
                batch.transaction(key, |batch| {
                    batch.command_on(key, &edit::add(of, page));
                    edit::set_ttl(TEMPORARY_TTL).inspect(|expire| batch.command_on(key, expire));
                });
            }
            self.run(batch)?;
        }
        self.ask_each(&[b"WATCH"], [key])?;
        Ok(self.counts([key], of)? == [items.len() as u64])
    }

    /// It begins like `key`, so that an ACL allows it, and is in the same slot, so that it can be
    /// renamed.
    fn temporary_name(&self, key: &[u8]) -> Key {
        let is_cluster = self.deployment() == Deployment::Cluster;
        let own_slot = slot(key);
        loop {
            let suffix = format!(":cachectl-tmp-{:016x}", fastrand::u64(..));
            let name = [key, suffix.as_bytes()].concat();
            if !is_cluster || slot(&name) == own_slot {
                return name;
            }
        }
    }
}
