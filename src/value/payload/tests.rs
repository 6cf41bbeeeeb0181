//! Templates against rows, as a user writes them.

use super::*;
use crate::json;

/// Renders a JSON `row`, or gives the error.
fn render(template: &str, row: &str) -> Result<String, String> {
    let payload = Payload::parse(template).map_err(|failure| failure.line())?;
    let again = Payload::parse(&payload.to_string()).unwrap();
    assert_eq!(again.to_string(), payload.to_string());
    let fields = json::fields(row.as_bytes()).unwrap();
    let cell = |input: &Input| {
        let name = &input.column;
        let field = fields.iter().find(|field| *field.0 == *name.as_bytes());
        Cell::from_json(field.unwrap().1)
    };
    let cells: Vec<Cell> = again.inputs().iter().map(cell).collect();
    let mut out = Vec::new();
    let zone = Zone::parse("Asia/Shanghai").unwrap();
    let checked = again.check(&cells, &zone, &mut Vec::new());
    let rendered = again.render(&cells, &zone, &mut out);
    assert_eq!(checked.is_ok(), rendered.is_ok());
    match rendered {
        Ok(()) => Ok(String::from_utf8(out).unwrap()),
        Err(misfit) => Err(misfit.failure().line()),
    }
}

fn one(template: &str, cell: &str) -> Result<String, String> {
    render(template, &format!(r#"{{"c":{cell}}}"#))
}

#[test]
fn each_date_spelling_is_written() {
    for (format, expected) in [
        ("millis", "1691413655500"),
        ("seconds", "1691413655"),
        ("seconds-decimal", "1691413655.500000000"),
        ("millis from UTC", "1691442455500"),
        ("local", r#""2023-08-07T21:07:35.5""#),
        ("local-space", r#""2023-08-07 21:07:35""#),
        ("local-space in UTC", r#""2023-08-07 13:07:35""#),
        ("rfc3339", r#""2023-08-07T21:07:35.500+08:00""#),
        ("rfc3339 in UTC", r#""2023-08-07T13:07:35.500Z""#),
        ("jackson-iso in UTC", r#""2023-08-07T13:07:35.500+00:00""#),
        ("jackson-array", "[2023,8,7,21,7,35,500000000]"),
        ("jackson-date", "[2023,8,7]"),
        ("jackson-time", "[21,7,35,500000000]"),
        ("gson-date", r#"{"year":2023,"month":8,"day":7}"#),
        ("gson-text", r#""Aug 7, 2023, 9:07:35 PM""#),
        (
            "gson-instant",
            r#"{"seconds":1691413655,"nanos":500000000}"#,
        ),
        ("date", r#""2023-08-07""#),
        ("date(dd.MM.yy 'at' HH:mm)", r#""07.08.23 at 21:07""#),
    ] {
        let made = one(&format!("<c:{format}>"), r#""2023-08-07 21:07:35.5""#);
        assert_eq!(made.as_deref(), Ok(expected), "{format}");
    }
    assert_eq!(
        one("<c:millis>", r#""9999-12-31 23:59:59""#).unwrap(),
        "253402271999000"
    );
    for (zone, expected) in [
        ("asia/tokyo", r#""+09:00[Asia/Tokyo]""#),
        ("+9", r#""+09:00[+09:00]""#),
        ("Z", r#""Z[UTC]""#),
    ] {
        let template = format!("<c:date(XXX'['VV']') in {zone}>");
        assert_eq!(one(&template, r#""2023-08-07 10:00""#).unwrap(), expected);
    }
    // Shanghai had daylight saving in 1988.
    assert_eq!(
        one("<c:millis>", r#""1988-07-01""#).unwrap(),
        "583686000000"
    );
    assert_eq!(
        one("<c:local>", r#""2023-08-07 13:07:35+00""#).unwrap(),
        r#""2023-08-07T21:07:35""#
    );
}

#[test]
fn scalars_change_type_and_keep_their_digits() {
    for (template, cell, expected) in [
        ("<c>", "19.90", "19.90"),
        (
            "<c:string>",
            "1234567890123456789",
            r#""1234567890123456789""#,
        ),
        (r#""<c>""#, "7", r#""7""#),
        (r#""/img/<c>.jpg""#, r#""a\"b""#, r#""/img/a\"b.jpg""#),
        ("<c:number>", r#""007""#, "7"),
        ("<c:number>", "true", "1"),
        ("<c:number(0)>", "100.00", "100"),
        ("<c:number(1)>D", "30", "30.0D"),
        ("<c:number(2)>", "1.2345", "1.2345"),
        ("<c:bool>", "0", "false"),
        ("<c:json>", r#""{\"a\": 1}""#, r#"{"a":1}"#),
        (r#"<c:enum(0="OFF",1="ON")>"#, "true", r#""ON""#),
        (
            "new Date(<c:millis>)",
            "1691413655",
            "new Date(1691413655000)",
        ),
        ("Set<c:[<.:number>L]>", r#""1,2""#, "Set[1L,2L]"),
    ] {
        assert_eq!(one(template, cell).as_deref(), Ok(expected), "{template}");
    }
}

#[test]
fn null_takes_its_wrapper_with_it() {
    let template = r#"{"a":<c?>,"b":["java.util.Date",<c:millis>],"c":"<c>","d":<c|0>L,"e":<z??>,
        "f":<c:if {"id":<z>}>,"g":["java.util.ArrayList",<c:[<.>]|[]>],"h":<c?>}"#;
    assert_eq!(
        render(template, r#"{"c":null,"z":0}"#).unwrap(),
        r#"{"b":null,"c":null,"d":0L,"f":null,"g":["java.util.ArrayList",[]]}"#
    );
}

#[test]
fn text_that_looks_empty_is_not_left_out() {
    for template in [r#"{"a":"<c??>"}"#, r#"{"a":<c??>}"#] {
        for text in ["0", "false", "[]"] {
            let made = one(template, &format!(r#""{text}""#)).unwrap();
            assert_eq!(made, format!(r#"{{"a":"{text}"}}"#));
        }
        assert_eq!(one(template, r#""""#).unwrap(), "{}");
        assert_eq!(one(template, "0").unwrap(), "{}");
    }
    let listed = one(r#"{"a":"<c:enum(x="0")??>"}"#, r#""x""#);
    assert_eq!(listed.unwrap(), r#"{"a":"0"}"#);
    let items = one(r#"<c:["<.??>"]>"#, r#""0,false,a""#);
    assert_eq!(items.unwrap(), r#"[null,"false","a"]"#);
}

#[test]
fn lists_and_objects_have_templates_of_their_own() {
    let template = r#"<c:[["a.Sku",{"id":<skuId:string>,"box":<box:{"w":<w?>,...}>}]]>"#;
    assert_eq!(
        one(template, r#"[{"sku_id":1,"box":{"h":2,"w":null}},null]"#).unwrap(),
        r#"[["a.Sku",{"id":"1","box":{"h":2}}],null]"#
    );
}

#[test]
fn a_cell_that_does_not_fit_names_its_column_and_the_cure() {
    for (template, cell, expected) in [
        (
            "<c:number>",
            r#""n/a""#,
            "column c holds n/a, which is not a number",
        ),
        ("<c:date>", r#""03/04/2024""#, "add dmy or mdy"),
        ("<c:date>", "45366", "serial number"),
        ("<c:[<p:bool>]>", r#"[{"p":7}]"#, "column c.p holds 7"),
        (
            "<c:[<prise>]>",
            r#"[{"price":7}]"#,
            "has price and no prise",
        ),
        ("<c:[<.>]>", r#""[1,""#, "not a JSON array"),
    ] {
        let error = one(template, cell).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!(
        one("<c:date mdy>", r#""03/04/2024""#).unwrap(),
        r#""2024-03-04""#
    );
}

#[test]
fn a_bad_template_has_its_place_marked() {
    for (template, expected) in [
        (
            r#"{"id":<id:strng>}"#,
            r#"15: {"id":<id:strng <-- here; did you mean string?"#,
        ),
        (
            r#"{"id":<id,"n":1}"#,
            r#"expected >, at character 10: {"id":<id, <-- here"#,
        ),
        (r#"{"id":id}"#, "write <id> for a column"),
        (r#"{"a":1,"a":2}"#, "twice"),
        (r#"{"a":1"#, "expected a comma or }"),
        ("<t:date(yyyy-MM-DD)>", "yyyy-MM-D <-- here"),
        ("<t:millis from Mars>", "no such zone"),
        (r#""<a> <b>""#, "one placeholder"),
        (&"[".repeat(1000), "levels deep"),
    ] {
        let error = Payload::parse(template).unwrap_err().line();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_damaged_template_is_refused_or_writes_json() {
    let template = r#"{"@class":"a.茶","p":["a.Money",<c:number(2)|0>],"t":"<t:date(yyyy/M/d) in UTC?>","l":<l:[{"k":<k:enum(1="a")>,...}]>}"#;
    let mut rng = fastrand::Rng::with_seed(6);
    let mut written = 0;
    for _ in 0..5000 {
        let mut chars: Vec<char> = template.chars().collect();
        let at = rng.usize(..chars.len());
        chars[at] = rng
            .choice("{}[]<>\"\\,:?|.()' a1茶".chars().collect::<Vec<_>>())
            .unwrap();
        let Ok(payload) = Payload::parse(&chars.into_iter().collect::<String>()) else {
            continue;
        };
        let cells = [&b"1.5"[..], b"2024-03-15", br#"[{"k":1,"x":2}]"#].map(Cell::Untyped);
        let mut out = Vec::new();
        if payload.inputs().len() == 3 && payload.render(&cells, &Zone::utc(), &mut out).is_ok() {
            assert!(json::is_lenient(&out), "{payload}");
            written += 1;
        }
    }
    assert!(written > 200);
}
