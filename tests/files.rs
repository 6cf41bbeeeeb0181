//! Files as people save them.

use crate::support::*;

const CLEAN: &str =
    "id,name,price,open\n1,Tea House,19.90,true\n2,\"Café, \"\"Zürich\"\"\",,false\n";
const PAYLOADS: [&str; 2] = [
    r#"{"id":1,"name":"Tea House","price":19.90,"open":true}"#,
    r#"{"id":2,"name":"Café, \"Zürich\"","price":null,"open":false}"#,
];

pub fn dry_run(content: impl AsRef<[u8]>, flags: &str) -> Ran {
    let flags =
        format!(r#"preheat rows $K --dry-run --format jsonl --expire-at 2030-01-01 {flags}"#);
    Cli::offline().write("rows", content).run(&flags)
}

#[track_caller]
pub fn payloads(content: impl AsRef<[u8]>, flags: &str) -> Vec<String> {
    payloads_of(&dry_run(content, flags).ok())
}

/// The payloads that a dry run printed.
pub fn payloads_of(dry_run: &Ran) -> Vec<String> {
    let payload = |row: serde_json::Value| {
        let value = row["value"].as_str().unwrap();
        value[r#"{"data":"#.len()..value.rfind(r#","expireTime""#).unwrap()].to_owned()
    };
    dry_run.lines().into_iter().map(payload).collect()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(unit)
        .collect()
}

#[test]
fn ordinary_exports_read_like_a_clean_file() {
    let with = |delimiter: &str| {
        CLEAN
            .replace(", ", "\0")
            .replace(',', delimiter)
            .replace('\0', ", ")
    };
    let each_line = |change: fn(&str) -> String| {
        CLEAN
            .lines()
            .map(|line| change(line) + "\n")
            .collect::<String>()
    };
    let texts = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        with(";"),
        with("\t"),
        with("|") + "(2 rows)\n",
        with(" , "),
        with(";").replace("19.90", "19,90"),
        format!("sep=;\r\n{}", with(";")),
        format!("Shops, by id\nExported 2030-01-02,,,\n,,,\n\n{CLEAN}"),
        format!("Report, with commas, many\n{}", with(";")),
        CLEAN.replace('\n', "\n\n,,,\n  \n"),
        each_line(|line| format!("{line},")),
        each_line(|line| format!(",{line}")),
        each_line(|line| {
            if line.starts_with("id") {
                line.into()
            } else {
                format!("{line},")
            }
        }),
        CLEAN.replace(",,", r",\N,"),
        CLEAN.replace(",,", ",NULL,"),
        CLEAN.replace("true", "TRUE").replace("false", "FALSE"),
        CLEAN.replace("true", "t").replace("false", "f"),
        CLEAN.replace(
            "1,Tea House,19.90,true",
            r#""1","Tea House","19.90","true""#,
        ),
    ];
    for text in &texts {
        assert_eq!(payloads(text, ""), PAYLOADS, "{text:?}");
    }
    assert_eq!(payloads(utf16(&with("\t"), u16::to_le_bytes), ""), PAYLOADS);
    assert_eq!(payloads(utf16(CLEAN, u16::to_be_bytes), ""), PAYLOADS);
    assert_eq!(
        payloads(CLEAN.replace("id,name", "ID,Name"), "--rename camel"),
        PAYLOADS
    );
    assert_eq!(
        payloads("id,note\n1,\"a\r\nb\"\n", ""),
        [r#"{"id":1,"note":"a\r\nb"}"#]
    );
}

#[test]
fn null_in_a_text_column_needs_a_flag() {
    let csv = "id,name\n1,NULL\n2,\\N\n3,a\n";
    dry_run(csv, "").ok().says("--null-text");
    assert_eq!(
        payloads(csv, "")[..2],
        [r#"{"id":1,"name":"NULL"}"#, r#"{"id":2,"name":null}"#]
    );
    for flag in ["--null-text", "--null-text NULL"] {
        assert_eq!(payloads(csv, flag)[0], r#"{"id":1,"name":null}"#);
    }
}

#[test]
fn other_encodings_are_named_and_never_guessed() {
    let gbk = b"id,name\n1,a\n2,\xb2\xe8\xb9\xdd\n";
    dry_run(gbk, "")
        .exits(2)
        .says("rows line 3")
        .says("--encoding");
    assert_eq!(
        payloads(gbk, "--encoding gbk")[1],
        r#"{"id":2,"name":"茶馆"}"#
    );
    assert_eq!(
        payloads(b"id,name\n1,Caf\xe9\n", "--encoding windows-1252"),
        [r#"{"id":1,"name":"Café"}"#]
    );
    dry_run(b"id,name\n1,Caf\xe9\n", "--encoding gbk --skip-bad")
        .exits(2)
        .says("--encoding");
    dry_run(b"[{\"id\":1,\"n\":\"\xe9\"}]", "")
        .exits(2)
        .says("--encoding");
    dry_run(&utf16(CLEAN, u16::to_le_bytes)[2..], "")
        .exits(2)
        .says("--encoding utf-16le");
}

#[test]
fn a_gap_or_a_totals_row_never_turns_numbers_into_text() {
    for (rows, line, column) in [
        ("1,5\n2,n/a\n3,n/a\n", 3, "price"),
        ("1,5\n2,#REF!\n", 3, "price"),
        ("1,\"1,234.5\"\n", 2, "price"),
        ("1,5\n2,$6\n3,7\n", 3, "price"),
        ("1,¥19.90\n2,\"¥1,200.00\"\n", 2, "price"),
        ("1,19.90\n2,+5\n", 3, "price"),
        ("-,EUR\n1,5\n2,6\n", 2, "id"),
        ("1,5\n2,6\nAll shops,11\n", 4, "id"),
    ] {
        let refusal = dry_run(format!("id,price\n{rows}"), "").exits(2);
        refusal
            .says(&format!("rows line {line}: column {column}"))
            .says(&format!("--type {column}=string"));
    }
    dry_run("id,zip\n1,10001\n2,10002\n3,02134\n", "")
        .ok()
        .says("line 4: 02134 makes column zip text");
    dry_run("id,price\na,5\nb,6\nTotal,11\n", "")
        .exits(2)
        .says("line 4")
        .says("totals row");
    assert_eq!(
        payloads("id,price\n1,5\n2,n/a\n", "--type price=string")[0],
        r#"{"id":1,"price":"5"}"#
    );
    assert_eq!(
        payloads("id,name\n1,711\n2,Tea\n3,Cake\n", "")[0],
        r#"{"id":1,"name":"711"}"#
    );
}

#[test]
fn decimal_commas_are_numbers_only_where_that_is_certain() {
    assert_eq!(
        payloads("id;p\n1;1,250\n2;1.234,5\n", ""),
        [r#"{"id":1,"p":1.250}"#, r#"{"id":2,"p":1234.5}"#]
    );
    dry_run("id;p\n1;1,250\n", "")
        .exits(2)
        .says("decimals or thousands")
        .says("--type p=number");
    dry_run("id;p;sold\n1;19,90;1.250\n", "")
        .exits(2)
        .says("--type sold=number");
    assert_eq!(
        payloads("id;p\n1;1,250\n", "--type p=number"),
        [r#"{"id":1,"p":1.250}"#]
    );
}

#[test]
fn a_damaged_id_is_refused() {
    for id in ["1.23457E+18", "12.0", "1E+15", "'007", "=\"007\""] {
        dry_run(format!("id,a\n{id},x\n"), "")
            .exits(2)
            .says("line 2")
            .says("spreadsheet");
    }
    dry_run(r#"[{"id":12.0}]"#, "").exits(2).says("spreadsheet");
    dry_run("id,a\n12.0,x\n", "--type id=string")
        .ok()
        .prints("cache:shop:12.0");
    dry_run("id,owner\n1,1.23457E+18\n", "")
        .ok()
        .says("rounded");
}

#[test]
fn wrapped_json_needs_its_pointer() {
    let rows = PAYLOADS.join(",\n");
    for (document, pointer) in [
        (format!(r#"{{"RECORDS":[{rows}]}}"#), "/RECORDS"),
        (
            format!(r#"{{"code":200,"data":{{"tags":[1],"list":[{rows}]}},"msg":"ok"}}"#),
            "/data/list",
        ),
    ] {
        dry_run(&document, "")
            .exits(2)
            .says(&format!("--root {pointer}"));
        assert_eq!(payloads(&document, &format!("--root {pointer}")), PAYLOADS);
        dry_run(&document, "--root /rows")
            .exits(2)
            .says("at that level it has");
        dry_run(
            &document[..document.len() - 1],
            &format!("--root {pointer}"),
        )
        .exits(2)
        .says("ends too early");
    }
    assert_eq!(
        payloads(
            format!("\u{feff}{}\r\n\r\n{}", PAYLOADS[0], PAYLOADS[1]),
            ""
        ),
        PAYLOADS
    );
    assert_eq!(
        payloads(PAYLOADS.join("\n").replace("{\"", "{\n  \""), ""),
        PAYLOADS
    );
}

#[test]
fn files_that_are_not_text_say_what_to_do() {
    dry_run(b"PK\x03\x04\x14\0", "").exits(2).says("Save As");
    dry_run(b"\x28\xb5\x2f\xfd", "")
        .exits(2)
        .says("zstd -dc rows | cachectl");
}

#[test]
fn limits_are_refusals() {
    let cli = Cli::offline();
    for start in [r#"id,a\n1,""#, r#"[{"id":1,"a":""#, r#"{"id":1}\n{"a":""#] {
        let endless = format!(
            "(printf '{start}'; yes | tr -d '\\n') | cachectl preheat - --key 'k:{{id}}' --dry-run"
        );
        cli.shell(&endless)
            .exits(2)
            .says("larger than 16.00 MiB")
            .says("--max-row-size");
    }
    dry_run(CLEAN, "--max-row-size 25").exits(2).says("line 3");
    let nested = |depth: usize| {
        format!(
            r#"[{{"id":1,"a":{}{}}}]"#,
            "[".repeat(depth - 1),
            "]".repeat(depth - 1)
        )
    };
    dry_run(nested(128), "").ok();
    dry_run(nested(129), "").exits(2).says("128 levels");
    dry_run("[".repeat(1 << 20), "").exits(2).says("128 levels");
    let wide = |columns: usize| {
        format!(
            "id{}\n1{}\n",
            (1..columns).map(|n| format!(",c{n}")).collect::<String>(),
            ",1".repeat(columns - 1)
        )
    };
    dry_run(wide(4096), "").ok();
    dry_run(wide(4097), "").exits(2).says("4096 columns");
    dry_run(format!("id\n{}\n", "k".repeat(1024)), "")
        .exits(2)
        .says("1 KiB");
}

#[test]
fn rows_are_never_dropped_in_search_of_a_header() {
    dry_run("id,v\n1,1\n2,2\nid,v,note\n4,4,\n", "")
        .exits(2)
        .says("line 4");
    dry_run("id,v\n1,1\nid,a,b,c\n4,4,4,4\n", "")
        .exits(2)
        .says("line 2");
    assert_eq!(
        payloads(",id,meaning\nr0,apple,fruit\nr1,id,unit\n", "--columns id").len(),
        2
    );
    dry_run("Shops\nid,v\n1,1\n", "").ok().says("skipped 1 row");
    dry_run("id,sex\n1,f\n", "").ok().says("holds only f");
    dry_run(r#"{"id":"request-1","rows":[{"id":1}]}"#, "")
        .exits(2)
        .says("--root /rows");
}

#[test]
fn halves_of_a_character_in_two_cells_or_rows_are_not_text() {
    let [first, second, third] = *"茶".as_bytes().first_chunk().unwrap();
    for between in [" , ", "\n"] {
        let parts: [&[u8]; 5] = [
            b"name,note,id\na,b,1\nc,",
            &[first, second],
            between.as_bytes(),
            &[third],
            b",2\n",
        ];
        dry_run(parts.concat(), "")
            .exits(2)
            .says("line 3")
            .says("not UTF-8");
    }
}
