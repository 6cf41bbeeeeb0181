//! Learning from keys that hold many rows: each element is a live value of its own.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::error::Failure;
use crate::json;
use crate::source::{ArrayTemplate, Grouping};
use crate::store::Found;
use crate::value::collection::{Collection, KeyType, RedisType, shows_quotes};
use crate::value::envelope::{self, Layout, LiveLifetime, Value};
use crate::value::learn::Learned;

/// Of one key.
pub const ELEMENTS_READ: usize = 200;

/// How live keys hold their rows.
#[derive(Clone)]
pub struct Holder {
    pub grouping: Grouping,
    layout: Layout,
    lifetime: LiveLifetime,
}

impl Holder {
    /// What `live` keys show of a `grouping`. `None` for strings that hold no arrays.
    pub fn shown_by(live: &[Found], grouping: &Grouping, named: Option<&Layout>) -> Option<Holder> {
        let mut holder = Holder {
            grouping: grouping.clone(),
            layout: Layout::none(),
            lifetime: LiveLifetime::of(live.iter().map(|found| found.ttl)),
        };
        let redis_type = grouping.key_type.redis_type();
        let mut values = live
            .iter()
            .filter_map(|found| found.stored.bytes_of(redis_type));
        if let Some(redis_type) = redis_type {
            holder.grouping.is_quoted = shows_quotes(redis_type, values) == Some(true);
            return Some(holder);
        }
        (holder.layout, holder.grouping.array) = values.find_map(|value| {
            let (layout, payload) = open(value, named)?;
            Some((layout, ArrayTemplate::shown_by(&payload)?))
        })?;
        Some(holder)
    }

    /// The first of a key's elements, as JSON.
    pub fn elements(&self, found: &Found) -> Vec<Vec<u8>> {
        let Grouping {
            key_type,
            is_quoted,
            ..
        } = self.grouping;
        let Some(value) = found.stored.bytes_of(key_type.redis_type()) else {
            return Vec::new();
        };
        if let Some(collection) = Collection::of(key_type, is_quoted) {
            return collection.elements(&collection.payload_of(value), ELEMENTS_READ);
        }
        let Some((_, payload)) = open(value, Some(&self.layout)) else {
            return Vec::new();
        };
        let elements = self.grouping.array.elements(&payload).into_iter();
        elements.take(ELEMENTS_READ).map(<[u8]>::to_vec).collect()
    }

    /// Whether the keys seem to hold rows, and not ids or names.
    pub fn holds_objects(&self, live: &[Found]) -> bool {
        let mut elements = live.iter().flat_map(|found| self.elements(found));
        elements.any(|element| element[json::unwrapped(&element)].starts_with(b"{"))
    }

    /// Puts what was learned from the elements into the format of whole keys.
    pub fn around(&self, learned: Learned) -> Result<Learned, Failure> {
        if learned.layout.is_double_encoded() {
            return Err(Failure::usage(
                "each live element is JSON inside a JSON string, which cachectl does not learn",
            )
            .fix("let the query make that text, and name its column with --value"));
        }
        let key_type = self.grouping.key_type;
        let zone = learned.zone.clone().unwrap_or_default();
        Ok(Learned {
            key_type,
            is_quoted: self.grouping.is_quoted,
            group: (key_type == KeyType::String).then(|| self.grouping.array.to_string()),
            layout: self.layout.clone().stating_details(&zone),
            lifetime: self.layout.is_none().then_some(self.lifetime),
            ..learned
        })
    }
}

/// A string's layout and payload.
fn open<'v>(value: &'v [u8], named: Option<&Layout>) -> Option<(Layout, Cow<'v, [u8]>)> {
    match envelope::discover(value, named) {
        Value::Envelope(live) => {
            let layout = live.layout(&named.cloned().unwrap_or_default()).ok()?;
            Some((layout, live.payload()?.trim_ascii().to_vec().into()))
        }
        Value::Plain => {
            let layout = Layout::of_plain(value);
            let payload = layout.payload_of_plain(value);
            Some((layout, payload))
        }
        _ => None,
    }
}

/// The grouping that keys of this type have, where the type alone says it.
pub fn grouping_of(redis_type: RedisType) -> Option<Grouping> {
    let key_type = match redis_type {
        RedisType::List => KeyType::List,
        RedisType::Set => KeyType::Set,
        RedisType::Hash | RedisType::Zset => return None,
    };
    Some(Grouping {
        key_type,
        ..Grouping::default()
    })
}

/// For each element, the row that has the most of its values. A value that few rows have counts more.
pub fn rows_of(elements: &[Vec<u8>], rows: &[&[u8]]) -> Vec<Option<usize>> {
    let mut holders: HashMap<Cow<[u8]>, Vec<usize>> = HashMap::new();
    for (index, row) in rows.iter().enumerate() {
        for value in values_in(row) {
            holders.entry(value).or_default().push(index);
        }
    }
    let row_of = |element: &Vec<u8>| {
        let mut votes = vec![0.0; rows.len()];
        for holders in values_in(element)
            .iter()
            .filter_map(|value| holders.get(value))
        {
            holders
                .iter()
                .for_each(|row| votes[*row] += 1.0 / holders.len() as f64);
        }
        let voted = votes
            .into_iter()
            .enumerate()
            .filter(|(_, votes)| *votes > 0.0);
        Some(
            voted
                .rev()
                .max_by(|one, other| one.1.total_cmp(&other.1))?
                .0,
        )
    };
    elements.iter().map(row_of).collect()
}

/// The text of an object's members, or of any other value.
fn values_in(value: &[u8]) -> Vec<Cow<'_, [u8]>> {
    let value = &value[json::unwrapped(value)];
    let Some(fields) = json::fields(value) else {
        return vec![json::text(value)];
    };
    let values = fields
        .into_iter()
        .map(|(_, value)| &value[json::unwrapped(value)]);
    values
        .filter(|value| *value != b"null")
        .map(json::text)
        .collect()
}
