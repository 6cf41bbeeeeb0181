//! `inspect` as JSON.

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use crate::ops::inspect::{Bucket, Census, Inspected, KeyDetails, Mark};
use crate::output::Output;
use crate::output::record::{Data, Expires, Name, snake};
use crate::time;

#[derive(Serialize)]
pub struct KeyRecord<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    state: &'static str,
    findings: Vec<&'static str>,
    #[serde(flatten)]
    expires: Expires,
    remaining_ms: Option<i64>,
    redis_ttl_ms: Option<i64>,
    bytes: Option<usize>,
    detail: Option<&'a str>,
    lock: Option<Json>,
    layout: Option<Json>,
    #[serde(flatten)]
    data: Data,
}

pub fn of<'a>(
    key: &'a Inspected,
    now: i64,
    details: Option<&KeyDetails>,
    with_data: bool,
) -> KeyRecord<'a> {
    let (found, cache) = (&key.entry.found, key.entry.cache);
    let lock = details.map(|details| {
        json!({
            "name": String::from_utf8_lossy(&details.lock),
            "held": found.lock.is_some(),
            "ttl_ms": found.lock.and_then(|lock| lock.ttl),
            "holder": details.holder.as_deref().map(String::from_utf8_lossy),
        })
    });
    let layout = details.and_then(|details| details.layout.as_ref()).map(|layout| {
        json!({ "envelope": layout.to_string(), "double_encoded": layout.is_double_encoded(), "zone": layout.zone_setting(&cache.format.zone) })
    });
    KeyRecord {
        name: Name::new(&found.key, cache.name.as_deref()),
        state: key.state.name(),
        findings: key.findings.iter().map(|finding| finding.name()).collect(),
        expires: key.expires_at.into(),
        remaining_ms: key.expires_at.map(|at| at.saturating_sub(now)),
        redis_ttl_ms: found.ttl,
        bytes: found.stored.bytes().map(<[u8]>::len),
        detail: key.detail(),
        lock,
        layout,
        data: with_data
            .then(|| key.payload())
            .flatten()
            .map(|payload| Data::of(&payload))
            .unwrap_or_default(),
    }
}

pub fn summary(census: &Census, output: &mut Output) {
    let counts = Mark::all().map(|mark| (snake(mark.name()), json!(census.count(mark))));
    output.member(
        "summary",
        &[("total".to_owned(), json!(census.total))]
            .into_iter()
            .chain(counts)
            .collect::<Map<_, _>>(),
    );
    let bucket = |bucket: Bucket, width: i64| json!({ "from": time::rfc3339(bucket.start), "width_ms": width, "keys": bucket.keys });
    let (buckets, width) = census.histogram();
    output.member(
        "histogram",
        &buckets
            .into_iter()
            .map(|each| bucket(each, width))
            .collect::<Vec<_>>(),
    );
    output.member(
        "busiest_second",
        &census
            .busiest_second()
            .map(|second| bucket(second, time::SECOND)),
    );
}
