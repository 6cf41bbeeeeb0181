//! The commands that turn what a key holds into what it is to hold.
//!
//! Those that add come first. So a full server refuses the change before any of it is made, and the
//! key is never empty in between, which would lose its TTL.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{PAGE_ITEMS, is_one_page, verbs};
use crate::store::{Action, Stored, Ttl};
use crate::value::collection::{Item, RedisType};

/// Each of these walks a list to its place.
const MOST_LIST_COMMANDS: usize = 100;
/// LINSERT and LREM compare the elements one by one, so many in about 5 ms.
const MOST_ELEMENTS_PASSED: usize = 200_000;

/// A command without its key.
#[derive(Debug, PartialEq)]
pub struct KeyCommand<'a> {
    pub name: &'static str,
    pub arguments: Vec<Cow<'a, [u8]>>,
}

fn command<'a>(
    name: &'static str,
    arguments: impl IntoIterator<Item = Cow<'a, [u8]>>,
) -> KeyCommand<'a> {
    KeyCommand {
        name,
        arguments: arguments.into_iter().collect(),
    }
}

fn number<'a>(number: impl ToString) -> Cow<'a, [u8]> {
    number.to_string().into_bytes().into()
}

/// Unlike DEL, it frees a large key in the background.
pub fn unlink<'a>() -> KeyCommand<'a> {
    command("UNLINK", [])
}

pub fn set_ttl<'a>(ttl: Ttl) -> Option<KeyCommand<'a>> {
    match ttl {
        Ttl::Keep => None,
        Ttl::Never => Some(command("PERSIST", [])),
        Ttl::Millis(ms) => Some(command("PEXPIRE", [number(ms.max(1))])),
    }
}

pub fn add<'a>(to: RedisType, items: &[Item<'a>]) -> KeyCommand<'a> {
    let mut arguments = Vec::with_capacity(2 * items.len());
    for Item { name, value } in items.iter().cloned() {
        match to {
            RedisType::Hash => arguments.extend([name, value]),
            RedisType::Zset => arguments.extend([value, name]),
            RedisType::List | RedisType::Set => arguments.push(name),
        }
    }
    KeyCommand {
        name: verbs(to).add,
        arguments,
    }
}

/// `None` if that is too much for one step, so that the new key must be built beside the old one.
pub fn in_one_step<'a>(found: &'a Stored, action: &'a Action) -> Option<Vec<KeyCommand<'a>>> {
    let (mut commands, ttl) = match action {
        Action::Delete | Action::Unlock { .. } => (vec![unlink()], Ttl::Keep),
        Action::Set(value, ttl) => (vec![unlink(), command("SET", [value.into()])], *ttl),
        Action::Revive(dump, ttl) => {
            let restore = command("RESTORE", [number(0), dump.into()]);
            (vec![unlink(), restore], Ttl::from(*ttl))
        }
        Action::Fill(redis_type, text, ttl) => {
            let new = redis_type.items(text);
            let commands = match found {
                Stored::Collection(old_type, old) if old_type == redis_type => {
                    difference(*redis_type, &redis_type.items(old), &new)?
                }
                _ if !is_one_page(&new) => return None,
                Stored::Absent => vec![add(*redis_type, &new)],
                _ => vec![unlink(), add(*redis_type, &new)],
            };
            (commands, *ttl)
        }
    };
    commands.extend(set_ttl(ttl));
    Some(commands)
}

fn difference<'a>(
    of: RedisType,
    old: &[Item<'a>],
    new: &[Item<'a>],
) -> Option<Vec<KeyCommand<'a>>> {
    if of == RedisType::List {
        let anew = || {
            let drop_old = command("LTRIM", [number(old.len()), number(-1)]);
            (is_one_page(old) && is_one_page(new)).then(|| vec![add(of, new), drop_old])
        };
        return list_edits(old, new).or_else(anew);
    }
    let mut left: HashMap<&[u8], &Item> = old.iter().map(|item| (&*item.name, item)).collect();
    let is_new = |item: &&Item| left.remove(&*item.name) != Some(*item);
    let added: Vec<Item> = new
        .iter()
        .filter(is_new)
        .take(PAGE_ITEMS + 1)
        .cloned()
        .collect();
    if !is_one_page(&added) || left.len() > PAGE_ITEMS {
        return None;
    }
    let removed = left.into_values().map(|item| item.name.clone());
    let mut commands = vec![add(of, &added), command(verbs(of).remove, removed)];
    commands.retain(|command| !command.arguments.is_empty());
    Some(commands)
}

/// Leaves alone what both lists begin and end with.
fn list_edits<'a>(old: &[Item<'a>], new: &[Item<'a>]) -> Option<Vec<KeyCommand<'a>>> {
    let is_same = |(old, new): &(&Item, &Item)| old == new;
    let shorter = old.len().min(new.len());
    let same_start = old.iter().zip(new).take_while(is_same).count();
    let ends = old.iter().rev().zip(new.iter().rev());
    let same_end = ends.take(shorter - same_start).take_while(is_same).count();
    let set = |index: usize, element: Cow<'a, [u8]>| command("LSET", [number(index), element]);
    // From here on, the longer list has elements that the other has no place for.
    let at = shorter - same_end;
    let changed = (same_start..at).filter(|index| old[*index] != new[*index]);
    let mut commands: Vec<KeyCommand> = changed
        .take(MOST_LIST_COMMANDS + 1)
        .map(|index| set(index, new[index].name.clone()))
        .collect();
    let (added, removed) = (&new[at..new.len() - same_end], old.len() - same_end - at);
    let elements = || added.iter().map(|item| item.name.clone());
    // Redis finds a place inside a list only by its value, so that is made unique first.
    let mark: Cow<[u8]> = number(format!("cachectl-{:032x}", fastrand::u128(..)));
    let is_inside = at > 0 && same_end > 0;
    let steps = added.len() + removed;
    if !is_one_page(added)
        || removed > PAGE_ITEMS
        || is_inside && at * added.len().max(removed.min(1)) > MOST_ELEMENTS_PASSED
    {
        return None;
    }
    match (added.len(), removed) {
        (0, 0) => {}
        (_, 0) if same_end == 0 => commands.push(command("RPUSH", elements())),
        (_, 0) if at == 0 => commands.push(command("LPUSH", elements().rev())),
        (_, 0) => {
            commands.push(set(at, mark.clone()));
            let insert = |element| command("LINSERT", [b"BEFORE".into(), mark.clone(), element]);
            commands.extend(elements().map(insert));
            commands.push(set(at + steps, old[at].name.clone()));
        }
        _ if same_end == 0 => {
            commands.push(command("LTRIM", [number(0), number(at.checked_sub(1)?)]))
        }
        _ if at == 0 => commands.push(command("LTRIM", [number(removed), number(-1)])),
        _ => {
            commands.extend((at..at + removed).map(|index| set(index, mark.clone())));
            commands.push(command("LREM", [number(removed), mark]));
        }
    }
    (commands.len() <= MOST_LIST_COMMANDS).then_some(commands)
}
