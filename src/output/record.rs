//! The parts that the JSON records of all commands share.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::{json, time};

#[derive(Serialize)]
pub struct Name<'a> {
    key: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key_base64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache: Option<&'a str>,
}

impl<'a> Name<'a> {
    pub fn new(bytes: &'a [u8], cache: Option<&'a str>) -> Name<'a> {
        let key = String::from_utf8_lossy(bytes);
        let key_base64 = matches!(key, Cow::Owned(_)).then(|| BASE64_STANDARD.encode(bytes));
        Name {
            key,
            key_base64,
            cache,
        }
    }
}

#[derive(Serialize)]
pub struct Expires {
    expires_at: Option<String>,
    expires_at_ms: Option<i64>,
}

impl From<Option<i64>> for Expires {
    fn from(at: Option<i64>) -> Expires {
        Expires {
            expires_at: at.and_then(time::rfc3339),
            expires_at_ms: at,
        }
    }
}

/// A payload with its digits intact, or as text where it is not strict JSON.
#[derive(Default, Serialize)]
pub struct Data {
    data: Option<Box<RawValue>>,
    data_text: Option<String>,
}

impl Data {
    pub fn of(payload: &[u8]) -> Data {
        let mut compact = Vec::new();
        let is_json = serde_json::from_slice::<&RawValue>(payload).is_ok();
        let shallow =
            is_json && json::compact(payload.trim_ascii(), &mut compact) <= json::MAX_DEPTH;
        let data = if shallow {
            serde_json::from_slice(&compact).ok()
        } else {
            None
        };
        Data {
            data_text: data
                .is_none()
                .then(|| String::from_utf8_lossy(payload).into_owned()),
            data,
        }
    }
}

/// `has-ttl` as a member of a summary.
pub fn snake(name: &str) -> String {
    name.replace('-', "_")
}
