//! Hashes, lists, sets and sorted sets, of any size.
//!
//! No command carries more than a page of items, so none holds the server for long. `read` fetches
//! a key page by page, `edit` works out the commands that change one, and `write` sends them so that
//! a reader sees the old key or the new one.

mod edit;
mod read;
mod write;

pub use read::Collections;
pub use write::check_for_proxy;
pub(super) use write::{push_overwrites, scripted};

use crate::value::collection::{Item, RedisType};

/// A sorted set takes so many in about a millisecond. With their scores, they are still fewer
/// arguments than Lua or any managed server allows.
const PAGE_ITEMS: usize = 1500;
const PAGE_BYTES: usize = 1 << 20;

/// The commands of one type.
struct Verbs {
    add: &'static str,
    remove: &'static str,
    count: &'static str,
}

fn verbs(redis_type: RedisType) -> Verbs {
    let (add, remove, count) = match redis_type {
        RedisType::Hash => ("HSET", "HDEL", "HLEN"),
        RedisType::List => ("RPUSH", "LREM", "LLEN"),
        RedisType::Set => ("SADD", "SREM", "SCARD"),
        RedisType::Zset => ("ZADD", "ZREM", "ZCARD"),
    };
    Verbs { add, remove, count }
}

/// The first page of `items`. It has at least one, however large.
fn first_page<'i, 't>(items: &'i [Item<'t>]) -> &'i [Item<'t>] {
    let mut bytes = 0;
    let has_room = |item: &&Item| {
        let has_room = bytes < PAGE_BYTES;
        bytes += item.name.len() + item.value.len();
        has_room
    };
    &items[..items.iter().take(PAGE_ITEMS).take_while(has_room).count()]
}

fn is_one_page(items: &[Item]) -> bool {
    first_page(items).len() == items.len()
}
