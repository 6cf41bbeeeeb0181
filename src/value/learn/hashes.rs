//! Hashes as the payloads that they were made from.

use std::collections::HashMap;

use super::table::Pair;
use crate::json;
use crate::value::collection::{Collection, RedisType, shows_quotes};

/// The pairs with each hash as a payload, and whether their text has quotes.
pub fn as_payloads(pairs: &[Pair]) -> (Vec<Pair>, bool) {
    let quoted = Collection {
        redis_type: RedisType::Hash,
        is_geo: false,
        is_quoted: true,
    };
    let lives = pairs.iter().map(|pair| &pair.live[..]);
    let is_quoted = shows_quotes(RedisType::Hash, lives) == Some(true);
    let texts = text_fields(pairs);
    let as_payload = |pair: &Pair| Pair {
        live: match is_quoted {
            true => quoted.payload_of(&pair.live).into_owned(),
            false => with_quotes(&pair.live, &texts),
        },
        ..pair.clone()
    };
    (pairs.iter().map(as_payload).collect(), is_quoted)
}

/// A bare `7` may be a number or a text. It is a text if its field holds other text somewhere, or
/// if a column of text holds the same.
fn text_fields(pairs: &[Pair]) -> Vec<Vec<u8>> {
    #[derive(Default)]
    struct Votes {
        values: usize,
        in_text_column: usize,
        has_text: bool,
    }
    let mut fields: HashMap<Vec<u8>, Votes> = HashMap::new();
    for pair in pairs {
        for (name, value) in json::fields(&pair.live).unwrap_or_default() {
            let votes = fields.entry(name.into_owned()).or_default();
            votes.values += 1;
            votes.in_text_column += usize::from(pair.row.has_text(value));
            votes.has_text |= value.starts_with(b"\"");
        }
    }
    fields.retain(|_, votes| votes.has_text || 10 * votes.in_text_column >= 9 * votes.values);
    fields.into_keys().collect()
}

fn with_quotes(hash: &[u8], texts: &[Vec<u8>]) -> Vec<u8> {
    let mut edits = Vec::new();
    for member in json::members(hash, 0..hash.len()).unwrap_or_default() {
        let name = json::text(&hash[member.name.start - 1..member.name.end + 1]);
        if texts.iter().any(|text| *text == *name) {
            let mut quoted = Vec::new();
            json::quote(&json::text(&hash[member.value.clone()]), &mut quoted);
            edits.push((member.value, quoted));
        }
    }
    json::splice(hash, edits)
}
