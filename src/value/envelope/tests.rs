//! Checks against values that the real Java libraries wrote, and seeded properties.

use super::*;
use crate::time::{YEAR, Zone};

struct Case {
    value: Vec<u8>,
    zone: Zone,
    expires_at: i64,
}

fn cases() -> Vec<Case> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/envelopes.jsonl");
    let case = |line: &str| {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        Case {
            value: case["value"].as_str().unwrap().into(),
            zone: Zone::parse(case["zone"].as_str().unwrap_or("UTC")).unwrap(),
            expires_at: case["expires_at_ms"].as_i64().unwrap(),
        }
    };
    let cases: Vec<Case> = std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(case)
        .collect();
    assert_eq!(cases.len(), 32);
    cases
}

fn envelope<'a>(raw: &'a [u8], named: Option<&Layout>) -> Envelope<'a> {
    match read(raw, named) {
        Value::Envelope(envelope) => envelope,
        _ => panic!("not an envelope: {}", raw.escape_ascii()),
    }
}

fn state(raw: &[u8]) -> &'static str {
    match read(raw, None) {
        Value::Envelope(envelope) if envelope.extra_members().len() > 0 => "extra",
        Value::Envelope(_) => "envelope",
        Value::Null => "null",
        Value::Plain => "plain",
        Value::Malformed(_) => "malformed",
        Value::Foreign(_) => "foreign",
    }
}

#[test]
fn real_values_read_to_the_millisecond() {
    for case in cases() {
        let found = envelope(&case.value, None);
        assert_eq!(found.expires_at(&case.zone), case.expires_at);
        assert_eq!(found.extra_members().len(), 0);
    }
}

#[test]
fn changing_the_expiry_changes_no_other_byte() {
    let mut rng = fastrand::Rng::with_seed(2);
    for case in cases() {
        let before = envelope(&case.value, None);
        let rest = |e: &Envelope| {
            [
                &e.text[..e.anchor.1.span.start],
                &e.text[e.anchor.1.span.end..],
            ]
            .concat()
        };
        assert_eq!(before.with_expiry(case.expires_at, &case.zone), case.value);
        for _ in 0..100 {
            let at = rng.i64(30 * YEAR..200 * YEAR);
            let changed = before.with_expiry(at, &case.zone);
            let after = envelope(&changed, None);
            assert_eq!(after.expires_at(&case.zone), at);
            assert_eq!(rest(&after), rest(&before));
        }
    }
}

#[test]
fn what_a_template_writes_reads_back_the_same() {
    let mut rng = fastrand::Rng::with_seed(3);
    for case in cases() {
        let stored = envelope(&case.value, None);
        let live = stored.layout(&Layout::default()).unwrap();
        let typed = Layout::parse(&live.to_string())
            .unwrap()
            .double_encoded(live.double);
        assert!(typed.reads_like(&live));
        if let Some(payload) = stored.payload() {
            let mut again = Vec::new();
            live.write(&payload, case.expires_at, &case.zone, &mut again);
            assert_eq!(again, case.value);
        }
        for _ in 0..50 {
            let text: String = (0..8)
                .map(|_| {
                    rng.choice(["a", "\"", "\\", "\n", "茶", "}", "😀"])
                        .unwrap()
                })
                .collect();
            let payload = format!(r#"{{"p":19.90,"t":{}}}"#, serde_json::json!(text));
            let at = rng.i64(30 * YEAR..200 * YEAR);
            let mut written = Vec::new();
            typed.write(payload.as_bytes(), at, &case.zone, &mut written);
            for value in [
                written,
                stored.with_data(payload.as_bytes(), at, &case.zone, &typed),
            ] {
                let back = envelope(&value, None);
                assert_eq!(back.expires_at(&case.zone), at);
                assert_eq!(&*back.payload().unwrap(), payload.as_bytes());
                assert!(back.layout(&typed).unwrap().reads_like(&live));
            }
        }
    }
}

#[test]
fn damaged_values_never_panic() {
    let mut rng = fastrand::Rng::with_seed(4);
    let cases = cases();
    let layout = Layout::default();
    let mut envelopes = 0;
    for _ in 0..40_000 {
        let case = &cases[rng.usize(..cases.len())];
        let mut value = case.value.clone();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..value.len());
            match rng.u8(..4) {
                0 => value[at] = rng.u8(..),
                1 => value.insert(at, *rng.choice(b"{}[]\"\\,:9e-. L").unwrap()),
                2 if value.len() > 1 => _ = value.remove(at),
                _ => value.truncate(at + 1),
            }
        }
        if let Value::Envelope(found) = read(&value, rng.bool().then_some(&layout)) {
            envelopes += 1;
            case.zone.show(found.expires_at(&case.zone));
            let _ = found.layout(&layout);
            let changed = found.with_data(b"{}", 60 * YEAR, &case.zone, &layout);
            assert_eq!(envelope(&changed, None).expires_at(&case.zone), 60 * YEAR);
        }
    }
    assert!(envelopes > 1000);
    assert_eq!(state(&b"[".repeat(1 << 20)), "plain");
}

#[test]
fn other_values_are_told_apart() {
    let values: [(&[u8], &str); 17] = [
        (br#"{"data":{},"expiresIn":3600}"#, "malformed"),
        (b"", "null"),
        (b"\"\"", "null"),
        (
            br#"{"@class":"org.springframework.cache.support.NullValue"}"#,
            "null",
        ),
        (b"1", "plain"),
        (br#"{"id":1}"#, "plain"),
        (br#"{"id":7,"expireTime":1893524645678}"#, "plain"),
        (
            br#"{"id":7,"value":20,"expireTime":1893524645678}"#,
            "extra",
        ),
        (br#"{"Val":1,"LOGICAL_EXPIRE_AT":"1893524645"}"#, "envelope"),
        (
            br#"{"data":1,"expireTime":new Date(1893524645678)}"#,
            "envelope",
        ),
        (br#"{"data":{},"expireTime":"soon"}"#, "malformed"),
        (br#"{"data":{},"expireTime":null}"#, "malformed"),
        (
            br#"{"data":{},"expireAt":1,"logicalExpire":2}"#,
            "malformed",
        ),
        (br#"{"data":{"id":1,"na"#, "malformed"),
        (br#"{"value":1,"expires":1893524645678}"#, "foreign"),
        (b"\xac\xed\x00\x05sr\x00\x03a.B", "foreign"),
        (b"\x4a\x95\x3a\x80", "foreign"),
    ];
    for (value, expected) in values {
        assert_eq!(state(value), expected, "{}", value.escape_ascii());
    }
}

#[test]
fn a_named_layout_settles_unusual_members() {
    let layout = Layout::parse(r#"{"v":1,"meta":{"soft":"<rfc3339>"},"body":<data>}"#).unwrap();
    let found = envelope(
        br#"{"body":[1],"v":2,"meta":{"soft":"1970-01-01T00:00:01Z"}}"#,
        Some(&layout),
    );
    assert_eq!(
        (
            found.expires_at(&Zone::default()),
            found.extra_members().len()
        ),
        (1000, 0)
    );
    for bad in [
        r#"{"data":<data>}"#,
        r#"{"data":"<data>","e":<millis>}"#,
        r#"{"data":<data>,"e":<millis>"#,
        r#"{"data":<data>,"e":"at <millis>"}"#,
        r#"{"data":<data>,"e":<millis>,"at":<now:milis>}"#,
        r#"{"data":<data>,"e":<millis>,"at":"<now:rfc339>"}"#,
        r#"{"data":<data>,"meta":{"e":<millis>,"at":[<now:milis>]}}"#,
        r#"{"data":<data>,"e":<millis>,"@type":"a.B"}"#,
    ] {
        assert!(Layout::parse(bad).is_err(), "{bad}");
    }
}

#[test]
fn a_spelling_without_a_fraction_does_not_gain_one() {
    let found = envelope(br#"{"data":1,"expireTime":"2030-01-02 03:04:05"}"#, None);
    let at = found.settle(Expiry {
        at: 1_893_524_645_678,
        exact: false,
    });
    let changed = found.with_expiry(at, &Zone::parse("UTC").unwrap());
    assert_eq!(changed, br#"{"data":1,"expireTime":"2030-01-01 19:04:05"}"#);
}

#[test]
fn an_offset_keeps_its_spelling() {
    for zone in ["+0800", "+08:00[Asia/Shanghai]"] {
        let value =
            |clock: &str| format!(r#"{{"data":1,"expireTime":"{clock}{zone}"}}"#).into_bytes();
        let changed = envelope(&value("2024-01-01T00:00:00"), None)
            .with_expiry(1_893_524_645_000, &Zone::default());
        assert_eq!(changed, value("2030-01-02T03:04:05"));
    }
}

#[test]
fn absent_data_is_added_where_a_nested_layout_keeps_it() {
    let layout = Layout::parse(r#"{"value":{"data":<data>,"expireTime":<millis>}}"#).unwrap();
    let found = envelope(br#"{"value":{"expireTime":1}}"#, Some(&layout));
    assert_eq!(
        found.with_data(b"7", 2, &Zone::default(), &layout),
        br#"{"value":{"expireTime":2,"data":7}}"#
    );
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

#[test]
fn an_expiry_is_known_by_its_words() {
    for name in [
        "logicExpireTime",
        "Expiry",
        "logicalExpireAtMs",
        "expire",
        "expires_at",
        "expirationTime",
        "EXPIRE_TIMESTAMP",
        "softDeadline",
        "staleAt",
    ] {
        let value = format!(r#"{{"data":{{}},"{name}":1893524645678}}"#);
        let found = envelope(value.as_bytes(), None);
        assert_eq!(found.expires_at(&Zone::utc()), 1_893_524_645_678, "{name}");
        assert_eq!(found.extra_members().len(), 0);
    }
    for value in [
        r#"{"activity":{"id":1},"logicalExpireAt":"2030-01-01T00:00:00"}"#,
        r#"{"cacheData":[1],"expireTime":"Jan 2, 2030, 3:04:05 AM"}"#,
    ] {
        assert_eq!(state(value.as_bytes()), "envelope", "{value}");
    }
}

#[test]
fn an_entity_is_never_taken_for_an_envelope() {
    for value in [
        r#"{"id":7,"value":20,"couponExpiry":1893524645678}"#,
        r#"{"token":"abc","expiresAt":1893524645678}"#,
        r#"{"content":"Closed today","expireTime":1893524645678}"#,
        r#"{"tokenExpiry":1893524645678}"#,
        r#"{"code":200,"data":{},"timestamp":1893524645678}"#,
    ] {
        assert_eq!(state(value.as_bytes()), "plain", "{value}");
    }
    let session = br#"{"user":{"id":1},"expireTime":1893524645678}"#;
    assert_eq!(state(session), "plain");
    assert!(suspected(session).is_some());
    assert!(suspected(br#"{"id":7,"name":"a","expireTime":1893524645678}"#).is_none());
}

#[test]
fn other_times_in_a_live_value_become_placeholders() {
    for (value, expected) in [
        (
            r#"{"data":1,"expireTime":"2030-01-01T01:00:00","softExpireTime":"2030-01-01T00:30:00"}"#,
            r#"{"data":<data>,"expireTime":<local+30m>,"softExpireTime":<local>}"#,
        ),
        (
            r#"{"v":2,"data":1,"cachedAt":1700000000003,"ttl":60,"expireAt":1700000060000}"#,
            r#"{"v":2,"data":<data>,"cachedAt":<now:millis>,"ttl":<ttl-seconds>,"expireAt":<millis>}"#,
        ),
        (
            r#"{"value":{},"softExpiry":1700000000,"hardExpiry":1700086400}"#,
            r#"{"value":<data>,"softExpiry":<seconds>,"hardExpiry":<seconds+1d>}"#,
        ),
    ] {
        let live = suspected(value.as_bytes()).unwrap();
        let layout = live.layout(&Layout::default()).unwrap();
        assert_eq!(layout.to_string(), expected);
        let named = envelope(value.as_bytes(), Some(&layout));
        assert_eq!(named.extra_members().len(), 0);
        assert!(named.layout(&layout).unwrap().reads_like(&layout));
    }
}

#[test]
fn a_second_deadline_moves_with_the_expiry() {
    let layout = Layout::parse(r#"{"d":<data>,"soft":<millis>,"hard":<seconds+10m>}"#).unwrap();
    let mut value = Vec::new();
    layout.write_at(b"1", 0, 1_700_000_000_500, &Zone::utc(), &mut value);
    assert_eq!(value, br#"{"d":1,"soft":1700000000500,"hard":1700000600}"#);
    let later = envelope(&value, Some(&layout)).with_expiry(1_800_000_000_000, &Zone::utc());
    assert_eq!(
        text(later),
        r#"{"d":1,"soft":1800000000000,"hard":1800000600}"#
    );
}

#[test]
fn a_time_of_writing_and_a_ttl_give_the_expiry() {
    const NOW: i64 = 1_700_000_000_000;
    let template = r#"{"metadata":{"ttl":<ttl-millis>,"createdTime":<now:millis>},"value":<data>}"#;
    let layout = Layout::parse(template).unwrap();
    assert_eq!(layout.to_string(), template);
    let zone = Zone::utc();
    let mut value = Vec::new();
    layout.write_at(b"7", NOW, NOW + 60_000, &zone, &mut value);
    assert_eq!(
        value,
        br#"{"metadata":{"ttl":60000,"createdTime":1700000000000},"value":7}"#
    );
    let found = envelope(&value, Some(&layout));
    assert_eq!(found.expires_at(&zone), NOW + 60_000);
    for at in [NOW + 5, NOW, NOW - 9000] {
        let changed = found.with_expiry(at, &zone);
        assert_eq!(envelope(&changed, Some(&layout)).expires_at(&zone), at);
        assert!(!text(changed).contains(r#""ttl":0"#));
    }
    for bad in [
        r#"{"d":<data>,"at":<now:millis>}"#,
        r#"{"d":<data>,"e":<millis>,"h":<millis+soon>}"#,
        r#"{"d":<data>,"e":<millis>,"h":<millis>}"#,
    ] {
        assert!(Layout::parse(bad).is_err(), "{bad}");
    }
}

#[test]
fn a_named_unit_wins_over_a_stored_zero() {
    let layout = Layout::parse(r#"{"data":<data>,"expireTime":<seconds>}"#).unwrap();
    let found = envelope(br#"{"data":1,"expireTime":0}"#, Some(&layout));
    assert_eq!(
        text(found.with_data(b"2", 1_893_524_645_000, &Zone::utc(), &layout)),
        r#"{"data":2,"expireTime":1893524645}"#
    );
}

#[test]
fn with_no_envelope_the_payload_stands_alone() {
    for (stored, payload) in [
        ("42", "42"),
        ("green tea", r#""green tea""#),
        (r#""{\"id\":1}""#, r#"{"id":1}"#),
    ] {
        let layout = Layout::of_plain(stored.as_bytes());
        assert_eq!(
            &*layout.payload_of_plain(stored.as_bytes()),
            payload.as_bytes()
        );
        let mut value = Vec::new();
        layout.write_at(payload.as_bytes(), 0, 0, &Zone::utc(), &mut value);
        assert_eq!(text(value), stored);
    }
    let none = Layout::parse("none").unwrap();
    let coupon = br#"{"id":7,"value":20,"expireTime":1893524645678}"#;
    assert!(matches!(read(coupon, Some(&none)), Value::Plain));
}
