//! Learns from values that the real Java libraries wrote, and from small hard cases.

mod made_up;

use serde_json::Value;

use super::*;
use crate::value::envelope;
use crate::value::payload::Cell;

fn cases(file: &str) -> Vec<Value> {
    let path = format!("{}/tests/data/{file}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let cases = text.lines().map(|line| serde_json::from_str(line).unwrap());
    cases.collect()
}

fn csv_row(header: &Value, cells: &Value) -> Row {
    let mut row = Row::default();
    for (name, cell) in header
        .as_array()
        .unwrap()
        .iter()
        .zip(cells.as_array().unwrap())
    {
        let cell = cell
            .as_str()
            .map_or(Cell::Null, |text| Cell::Untyped(text.as_bytes()));
        row.push(name.as_str().unwrap(), cell);
    }
    row
}

fn learn(pairs: &[Pair], layout: Option<&Layout>, zone: &Zone) -> Result<Learned, Failure> {
    let given = Given {
        layout: layout.cloned(),
        zone: zone.clone(),
        ..Given::default()
    };
    super::learn(pairs, &given)
}

fn pair(row: Row, live: &str) -> Pair {
    Pair {
        key: b"key".to_vec(),
        row,
        live: live.into(),
        ttl: None,
        read_at: 0,
    }
}

/// Renders through the printed template, as a later run does from the config file.
fn render(learned: &Learned, row: &Row) -> String {
    let printed = learned.payload.to_string();
    let payload = Payload::parse(&printed).unwrap_or_else(|e| panic!("{printed}: {e}"));
    assert_eq!(payload.to_string(), printed);
    let payload = payload.accepting_guesses();
    let cells = row.cells_for(&payload);
    let mut out = Vec::new();
    let zone = learned.zone.clone().unwrap_or_default();
    if let Err(misfit) = payload.render(&cells, &zone, &mut out) {
        panic!("{printed}: {}", misfit.failure());
    }
    String::from_utf8(out).unwrap()
}

/// The same members, order, types, tags and date spellings. Numbers go by value, and text unescaped.
fn is_right(made: &[u8], expected: &[u8]) -> bool {
    if let (Some(made), Some(expected)) = (json::fields(made), json::fields(expected)) {
        let same = |(a, b): (&json::Field, &json::Field)| a.0 == b.0 && is_right(a.1, b.1);
        return made.len() == expected.len() && made.iter().zip(&expected).all(same);
    }
    if let (Some(made), Some(expected)) = (json::elements(made), json::elements(expected)) {
        return made.len() == expected.len()
            && made.iter().zip(expected).all(|(a, b)| is_right(a, b));
    }
    json::same_scalar(made, expected)
}

fn check_case(case: &Value, zone: &Zone) {
    let samples = (0..2).map(|index| {
        let row = csv_row(&case["header"], &case["sample_rows"][index]);
        pair(row, case["sample_values"][index].as_str().unwrap())
    });
    let learned = learn(&samples.collect::<Vec<_>>(), None, zone).unwrap();
    let name = &case["name"];
    assert_eq!(learned.reproduced, 2, "{name}: {}", learned.payload);
    let risky: Vec<_> = learned
        .findings
        .iter()
        .filter(|finding| finding.is_risky())
        .collect();
    assert!(risky.is_empty(), "{name}: {risky:?}");

    let expected = case["expected_value"].as_str().unwrap().as_bytes();
    let expected = match envelope::read(expected, None) {
        envelope::Value::Envelope(envelope) => envelope.payload().unwrap().into_owned(),
        _ => expected.to_vec(),
    };
    let made = render(&learned, &csv_row(&case["header"], &case["row"]));
    assert!(is_right(made.as_bytes(), &expected), "{name}: {made}");
    assert_eq!(
        learned.layout.is_none(),
        name.as_str().unwrap().contains("-plain")
    );
}

#[test]
fn every_real_case_comes_out_right_from_two_samples() {
    let cases = [cases("payloads.jsonl"), cases("payloads-edge.jsonl")].concat();
    assert_eq!(cases.len(), 28 + 40);
    for case in &cases {
        check_case(case, &Zone::parse(case["zone"].as_str().unwrap()).unwrap());
        check_case(case, &Zone::default());
    }
}

/// Learns from JSON rows and their live values.
fn learn_json(samples: &[(&str, &str)]) -> Learned {
    let pairs = samples.iter().map(|(row, live)| pair(json_row(row), live));
    learn(&pairs.collect::<Vec<_>>(), None, &Zone::default()).unwrap()
}

fn json_row(row: &str) -> Row {
    Row::from_json(row.as_bytes()).unwrap()
}

#[test]
fn nested_objects_lists_and_maps_are_learned() {
    let learned = learn_json(&[
        (
            r#"{"id":1,"name":"Tea","brand_id":71,"brand_name":"Leaf","lng":120.15,"lat":30.31,
                "tags":"hot,new","attrs":{"size":2},"state":1,"photo":"a.jpg"}"#,
            r#"{"id":1,"title":"Tea","brand":{"id":71,"name":"Leaf"},"at":[120.15,30.31],
                "tags":["hot","new"],"attrs":{"@class":"java.util.HashMap","size":2},
                "state":"OPEN","photo":"https://cdn/a.jpg"}"#,
        ),
        (
            r#"{"id":2,"name":"Dock","brand_id":null,"brand_name":null,"lng":121.5,"lat":31.25,
                "tags":null,"attrs":{"colour":"red"},"state":2,"photo":"b.jpg"}"#,
            r#"{"id":2,"title":"Dock","brand":null,"at":[121.5,31.25],
                "tags":[],"attrs":{"@class":"java.util.HashMap","colour":"red"},
                "state":"SHUT","photo":"https://cdn/b.jpg"}"#,
        ),
    ]);
    assert_eq!(
        learned.payload.to_string(),
        concat!(
            r#"{"id":<id:number>,"title":<name:string>,"#,
            r#""brand":<brand_id:if {"id":<brand_id:number>,"name":<brand_name:string>}>,"#,
            r#""at":[<lng:number>,<lat:number>],"tags":unproven(tags="") <tags:[<.:string>] empty=[]|[]>,"#,
            r#""attrs":<attrs:{"@class":"java.util.HashMap",...}>,"#,
            r#""state":<state:enum(1="OPEN",2="SHUT")>,"photo":"https://cdn/<photo:string>"}"#
        )
    );
    assert_eq!(learned.reproduced, 2);
}

#[test]
fn an_object_that_names_a_class_is_a_wrapper() {
    let learned = learn_json(&[
        (
            r#"{"id":11,"rate":19.90}"#,
            r#"{"a.Hotel":{"id":11,"rate":{"java.math.BigDecimal":19.90}}}"#,
        ),
        (
            r#"{"id":12,"rate":5}"#,
            r#"{"a.Hotel":{"id":12,"rate":{"java.math.BigDecimal":5}}}"#,
        ),
    ]);
    let made = render(&learned, &json_row(r#"{"id":13,"rate":null}"#));
    assert_eq!(made, r#"{"a.Hotel":{"id":13,"rate":null}}"#);
}

#[test]
fn what_the_samples_cannot_decide_is_said() {
    let learned = learn_json(&[
        (
            r#"{"id":11,"note":null,"stock":5,"phone":"13800138000","password":"a1"}"#,
            r#"{"id":11,"stock":9,"phone":"138****8000","likes":310,"v":1}"#,
        ),
        (
            r#"{"id":12,"note":null,"stock":6,"phone":"13900139000","password":"b2"}"#,
            r#"{"id":12,"stock":8,"phone":"139****9000","likes":77,"v":1}"#,
        ),
    ]);
    assert_eq!(learned.unexplained(), ["phone", "likes"]);
    let undecided: Vec<String> = learned
        .undecided()
        .map(|found| format!("{found:?}"))
        .collect();
    assert_eq!(
        undecided,
        [
            r#"ByNameOnly { path: "stock", column: "stock" }"#,
            r#"Constant { path: "v", value: "1" }"#,
            r#"AlwaysNull { column: "note" }"#,
            "NoNulls { omitted: true }",
        ]
    );
    assert_eq!(learned.left_out, ["phone", "password"]);
    assert_eq!(learned.reproduced, 0);
}

#[test]
fn a_secret_that_the_application_blanks_stays_blank() {
    let learned = learn_json(&[
        (
            r#"{"id":11,"password":"a1"}"#,
            r#"{"id":11,"password":null}"#,
        ),
        (
            r#"{"id":12,"password":"b2"}"#,
            r#"{"id":12,"password":null}"#,
        ),
    ]);
    assert_eq!(
        learned.payload.to_string(),
        r#"{"id":<id:number>,"password":null}"#
    );
}

#[test]
fn an_old_time_is_not_taken_for_another_column_or_zone() {
    let learned = learn_json(&[
        (
            r#"{"id":1,"created":"2024-03-05 10:11:12","updated":"2024-03-05 11:11:12"}"#,
            r#"{"id":1,"created":"2024-03-05T10:11:12","updated":"2024-03-05T10:11:12"}"#,
        ),
        (
            r#"{"id":2,"created":"2024-04-06 10:11:12","updated":"2024-05-07 01:02:03"}"#,
            r#"{"id":2,"created":"2024-04-06T10:11:12","updated":"2024-04-06T10:11:12"}"#,
        ),
    ]);
    assert!(
        learned
            .payload
            .to_string()
            .ends_with(r#""updated":unproven <updated:local?>}"#)
    );
}

#[test]
fn the_zone_follows_daylight_saving() {
    let learned = learn_json(&[
        (
            r#"{"id":1,"at":"2024-01-15 13:00:00"}"#,
            r#"{"id":1,"at":1705320000000}"#,
        ),
        (
            r#"{"id":2,"at":"2024-07-15 14:00:00"}"#,
            r#"{"id":2,"at":1721044800000}"#,
        ),
    ]);
    let row = json_row(r#"{"id":3,"at":"2025-08-01 02:00:00"}"#);
    assert_eq!(render(&learned, &row), r#"{"id":3,"at":1754006400000}"#);
}

#[test]
fn the_rows_tell_an_entity_from_an_envelope() {
    let coupon = learn_json(&[
        (
            r#"{"id":7,"value":20,"expire_time":1893524645678}"#,
            r#"{"id":7,"value":20,"expireTime":1893524645678}"#,
        ),
        (
            r#"{"id":8,"value":35,"expire_time":1893524000000}"#,
            r#"{"id":8,"value":35,"expireTime":1893524000000}"#,
        ),
    ]);
    assert!(coupon.layout.is_none());
    let shop = learn_json(&[
        (
            r#"{"id":7}"#,
            r#"{"shop":{"id":7},"expireTime":1893524645678}"#,
        ),
        (
            r#"{"id":8}"#,
            r#"{"shop":{"id":8},"expireTime":1893524000000}"#,
        ),
    ]);
    assert_eq!(
        shop.layout.to_string(),
        r#"{"shop":<data>,"expireTime":<millis>}"#
    );
}

#[test]
fn counters_and_raw_text_are_learned() {
    let counter = learn_json(&[
        (r#"{"id":1,"stock":40}"#, "40"),
        (r#"{"id":2,"stock":7}"#, "7"),
    ]);
    assert_eq!(
        counter.config_lines(),
        [
            r#"envelope = "none""#,
            r#"payload = "<stock:number>""#,
            r#"ttl = "never""#
        ]
    );
    let text = learn_json(&[
        (r#"{"id":1,"name":"Green tea"}"#, "Green tea"),
        (r#"{"id":2,"name":"1664"}"#, "1664"),
    ]);
    assert!(text.layout.is_raw());
    assert_eq!(text.reproduced, 2);
}

#[test]
fn damaged_samples_never_panic() {
    let mut rng = fastrand::Rng::with_seed(5);
    let cases = cases("payloads.jsonl");
    let mut learned = 0;
    for _ in 0..150 {
        let case = &cases[rng.usize(..cases.len())];
        let mut pairs = Vec::new();
        for index in 0..2 {
            let row = csv_row(&case["header"], &case["sample_rows"][index]);
            let mut sample = pair(row, case["sample_values"][index].as_str().unwrap());
            for _ in 0..rng.usize(..3) {
                let at = rng.usize(..sample.live.len());
                sample.live[at] = *rng.choice(b"{}[]\"\\,:90e-. L<").unwrap();
            }
            pairs.push(sample);
        }
        learned += usize::from(learn(&pairs, None, &Zone::default()).is_ok());
    }
    assert!(learned > 50);
}
