//! JSON as other programs export and print it.

use super::*;

#[test]
fn mongodb_scalars_make_keys() {
    for (wrapped, id) in [
        (
            r#"{"$oid":"64b000000000000000000001"}"#,
            "64b000000000000000000001",
        ),
        (
            r#"{ "$numberLong" : "1234567890123456789" }"#,
            "1234567890123456789",
        ),
        (r#"{"$numberInt":"7"}"#, "7"),
        (
            r#"{"$date":{"$numberLong":"1700000000000"}}"#,
            "1700000000000",
        ),
        (
            r#"{"$binary":{"base64":"ASNFZ4mrze8BI0VniavN7w==","subType":"04"}}"#,
            "01234567-89ab-cdef-0123-456789abcdef",
        ),
    ] {
        let rows = dry_run(format!(r#"{{"id":{wrapped}}}"#), "").ok().lines();
        assert_eq!(rows[0]["key"], format!("cache:shop:{id}"));
    }
    dry_run("id,a\nObjectId(64b0),x\n", "")
        .ok()
        .prints("\"cache:shop:64b0\"");
    dry_run(r#"{"id":{"city":1}}"#, "")
        .exits(2)
        .says("not a plain value");
    assert_eq!(
        payloads(
            r#"{"id":{"$oid":"64b0"},"p":{"$numberDecimal":"19.90"}}"#,
            "--type id=string,p=number"
        ),
        [r#"{"id":"64b0","p":19.90}"#]
    );
}

#[test]
fn a_suggested_root_works_when_pasted() {
    let cli = Cli::offline();
    let preheat = "cachectl preheat rows --key 'k:{id}' --dry-run --format jsonl";
    for document in [
        r#"{"select *\nfrom shop where a = 'x/~'":ROWS}"#,
        r#"{"":ROWS}"#,
        r#"{"hydra:member":ROWS}"#,
        r#"{"columns":[{"name":"id"}],"rows":ROWS}"#,
        r#"{"statements":[{"results":ROWS}]}"#,
        r#"[{"type":"header"},{"type":"table","data":ROWS}]"#,
        r#"[{"page":1},ROWS]"#,
    ] {
        cli.write("rows", document.replace("ROWS", r#"[{"id":1},{"id":2}]"#));
        let refusal = cli.shell(preheat).exits(2).stderr;
        let (_, advice) = refusal.split_once("pass ").expect(&refusal);
        let flag = advice.split(", or").next().unwrap().trim();
        let rows = cli.shell(&format!("{preheat} {flag}")).ok().lines();
        assert_eq!(rows.len(), 2, "{document}");
    }
    dry_run(r#"[{"data":[{"id":1}]},{"data":[{"id":2}]}]"#, "")
        .exits(2)
        .says("another at /1/data");
    let order = r#"{"id":1,"items":[{"id":5}]}"#;
    for document in [format!("[{order}]"), format!(r#"{{"1":{order}}}"#)] {
        assert_eq!(payloads(document, ""), [order]);
    }
}

#[test]
fn a_member_with_no_name_is_kept() {
    let row = r#"{"id":1,"":"x"}"#;
    for flags in ["", "--type id=number"] {
        assert_eq!(payloads(row, flags), [row]);
    }
}

#[test]
fn a_field_that_a_command_does_not_print_is_refused() {
    let (redis, cli) = setup();
    cli.write("row", shop(1));
    let refresh =
        |flags: &str| cli.run(&format!("refresh cache:shop:1 $K --exec 'cat row' {flags}"));
    for flags in [
        "--columns nmae",
        "--columns id,nmae",
        "--columns title",
        "--type prise=string",
    ] {
        let refusal = refresh(&format!("{flags} --json")).exits(3);
        refusal
            .prints("there is no field")
            .prints("id, name, price");
        assert_eq!(redis.get("cache:shop:1"), None);
    }
    refresh("--columns name,title --ttl-field life")
        .ok()
        .says("printed no field title");
    assert_eq!(data(&redis, "cache:shop:1"), r#"{"name":"Shop 1"}"#);
}
