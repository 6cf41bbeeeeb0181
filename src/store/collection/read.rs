//! Which keys are read as collections, and how.

use super::{PAGE_ITEMS, verbs};
use crate::error::Failure;
use crate::key::Template;
use crate::store::batch::{Batch, Destination, Reply};
use crate::store::{Store, Stored};
use crate::value::collection::{Item, RedisType, score};

/// Says which keys are collections of a cache. Any other key that is no string is left unread.
#[derive(Clone, Default)]
pub struct Collections {
    /// With no template, any key.
    expected: Vec<(Option<Template>, RedisType)>,
    /// Every collection is read, whatever its key.
    are_all_read: bool,
}

impl Collections {
    pub fn of(expected: Vec<(Option<Template>, RedisType)>) -> Collections {
        Collections {
            expected,
            are_all_read: false,
        }
    }

    pub fn all() -> Collections {
        Collections {
            expected: Vec::new(),
            are_all_read: true,
        }
    }

    /// The type of the template that fits best.
    pub(in crate::store) fn expected(&self, key: &[u8]) -> Option<RedisType> {
        let fitting = self.expected.iter().filter_map(|(template, redis_type)| {
            let rank = match template {
                Some(template) => Some(template.rank(key)?),
                None => None,
            };
            Some((rank, *redis_type))
        });
        Some(fitting.max_by_key(|fit| fit.0)?.1)
    }

    pub(in crate::store) fn takes(&self, key: &[u8], found: RedisType) -> bool {
        self.are_all_read || self.expected(key) == Some(found)
    }
}

impl Batch {
    /// Asks for the page at `position`, which is a scan's cursor or an index, and is 0 at first.
    pub(in crate::store) fn ask_for_page(&mut self, key: &[u8], of: RedisType, position: u64) {
        let (mut from, mut to) = (itoa::Buffer::new(), itoa::Buffer::new());
        let from = from.format(position).as_bytes();
        let last = position.saturating_add(PAGE_ITEMS as u64 - 1);
        let words: &[&[u8]] = match of {
            RedisType::Hash => &[
                b"HSCAN",
                key,
                from,
                b"COUNT",
                to.format(PAGE_ITEMS).as_bytes(),
            ],
            RedisType::Set => &[
                b"SSCAN",
                key,
                from,
                b"COUNT",
                to.format(PAGE_ITEMS).as_bytes(),
            ],
            RedisType::List => &[b"LRANGE", key, from, to.format(last).as_bytes()],
            RedisType::Zset => &[
                b"ZRANGE",
                key,
                from,
                to.format(last).as_bytes(),
                b"WITHSCORES",
            ],
        };
        self.push(Destination::Key(key), words);
    }
}

/// Adds a page to `items`, and gives the next one's position, or 0 after the last.
fn take_page(page: Reply, of: RedisType, items: &mut Vec<Item<'static>>) -> Option<u64> {
    let Reply::List(mut words) = page else {
        return None;
    };
    let mut cursor = None;
    if matches!(of, RedisType::Hash | RedisType::Set) {
        cursor = Some(words.first()?.text()?.parse().ok()?);
        words = words.pop()?.into_list();
    }
    let before = items.len();
    let mut words = words.into_iter().map(Reply::into_bytes);
    while let Some(name) = words.next() {
        let value = match of {
            RedisType::Hash => words.next()??,
            RedisType::Zset => score(&words.next()??)?,
            RedisType::List | RedisType::Set => Vec::new(),
        };
        items.push(Item {
            name: name?.into(),
            value: value.into(),
        });
    }
    let is_full = items.len() - before == PAGE_ITEMS;
    Some(cursor.unwrap_or(if is_full { items.len() as u64 } else { 0 }))
}

impl Store {
    /// The whole key, given its first `page`. A key of several pages may change while it is read; a
    /// compare-and-set then finds that it does not hold this.
    pub(in crate::store) fn read_collection(
        &mut self,
        key: &[u8],
        of: RedisType,
        mut page: Reply,
    ) -> Result<Stored, Failure> {
        let mut items = Vec::new();
        loop {
            match take_page(page, of, &mut items) {
                None => {
                    return Ok(Stored::Unreadable(format!(
                        "it is no longer a {}",
                        of.name()
                    )));
                }
                Some(0) => break,
                Some(position) => {
                    self.cancel.check()?;
                    page = self.page(key, of, position)?;
                }
            }
        }
        if items.is_empty() {
            return Ok(Stored::Absent);
        }
        let mut text = Vec::new();
        of.write_text(items, &mut text);
        Ok(match simdutf8::basic::from_utf8(&text) {
            Ok(_) => Stored::Collection(of, text),
            Err(_) => Stored::binary_collection(of),
        })
    }

    pub(in crate::store) fn page(
        &mut self,
        key: &[u8],
        of: RedisType,
        position: u64,
    ) -> Result<Reply, Failure> {
        let mut batch = self.batch();
        batch.ask_for_page(key, of, position);
        Ok(self.run(batch)?.pop().unwrap_or(Reply::Nil))
    }

    /// How many items each key has. It is 0 for a key of another type.
    pub fn counts<'k>(
        &mut self,
        keys: impl IntoIterator<Item = &'k [u8]>,
        of: RedisType,
    ) -> Result<Vec<u64>, Failure> {
        let replies = self.ask_each(&[verbs(of).count.as_bytes()], keys)?;
        let count = |reply: &Reply| reply.int().unwrap_or(0).unsigned_abs();
        Ok(replies.iter().map(count).collect())
    }
}
