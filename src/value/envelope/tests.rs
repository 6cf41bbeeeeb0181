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
        let rest =
            |e: &Envelope| [&e.text[..e.expiry.span.start], &e.text[e.expiry.span.end..]].concat();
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
    let (cases, layout, mut envelopes) = (cases(), Layout::default(), 0);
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
        (br#"{"data":{},"expire":1893524645678}"#, "malformed"),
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
