//! Files as database clients and spreadsheets write them.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::files::{dry_run, payloads};
use crate::support::*;

/// Text that some export format has to escape, quote or tell from null.
const AWKWARD: [&str; 24] = [
    "Tea",
    "open\nclosed",
    "a\tb",
    "cr\rinside",
    "crlf\r\ninside",
    "ends in cr\r",
    r"C:\menu\new",
    r"ends in \",
    r"\\",
    "\"Big",
    "x",
    "12\"",
    "\"Quoted\"",
    "\"Lucky\" Noodle",
    "a,b;c|d",
    "it's",
    "",
    "茶馆 🍵",
    "\u{8}\u{b}\u{c}\u{1a}",
    r#"{"a":"b\n"}"#,
    r"\.",
    "007",
    "  padded  ",
    r"\N",
];
const COLUMNS: &str = "id,price,opened,note";
const QUERY: &str = "select * from shop order by id";

/// A table of the awkward values and a row of nulls. `literal` spells text, given in hex.
fn fill(database: &Database, texts: &[&str], literal: fn(&str) -> String) {
    let mut rows = vec!["(0, null, null, null)".to_owned()];
    for (text, id) in texts.iter().zip(1..) {
        let hex: String = text.bytes().map(|byte| format!("{byte:02x}")).collect();
        rows.push(format!("({id}, 19.90, '2024-03-05', {})", literal(&hex)));
    }
    database.run(&format!(
        "create table shop (id bigint primary key, price decimal(8,2), opened date, note varchar(60)); \
         insert into shop values {}",
        rows.join(",")
    ));
}

fn queried(database: &Database, query: &str) -> Vec<String> {
    let cli = Cli::offline().with("CACHECTL_SQL_URL", &database.url);
    let flags = "--dry-run --format jsonl --expire-at 2030-01-01";
    crate::files::payloads_of(
        &cli.run(&format!("preheat $K --query '{query}' {flags}"))
            .ok(),
    )
}

/// What the database's own client prints, byte for byte.
fn printed(database: &Database, sql: &str, options: &[&str]) -> Vec<u8> {
    let output = database.client(sql).args(options).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

#[test]
fn what_mariadb_exports_loads_like_its_query() {
    let database = Database::mariadb();
    let texts = [&AWKWARD[..], &["nul\0byte"]].concat();
    fill(&database, &texts, |hex| format!("unhex('{hex}')"));
    let expected = queried(&database, QUERY);
    assert_eq!(expected.len(), texts.len() + 1);

    let batch = printed(&database, QUERY, &["--column-names"]);
    assert_eq!(payloads(&batch, "--escape backslash --null-text"), expected);
    dry_run(&batch, "--escape backslash")
        .ok()
        .says("--null-text");
    dry_run(&batch, "").exits(2).says("--quote none");
    let bare = printed(&database, QUERY, &[]);
    let flags = format!("--escape backslash --header {COLUMNS}");
    assert_eq!(payloads(&bare, &format!("{flags} --null-text")), expected);

    let layouts = [
        ("", ""),
        (r"lines terminated by '\r\n'", ""),
        (r#"fields terminated by ',' optionally enclosed by '"'"#, ""),
        (
            r#"fields terminated by ';' enclosed by '"' lines terminated by '\r\n'"#,
            "",
        ),
        ("fields terminated by ','", "--quote none"),
        (r#"fields enclosed by '"'"#, "--quote double"),
    ];
    for (number, (layout, quote)) in layouts.into_iter().enumerate() {
        let path = database.folder.path().join(format!("out-{number}"));
        database.run(&format!(
            "{QUERY} into outfile '{}' {layout}",
            path.display()
        ));
        let file = std::fs::read(path).unwrap();
        assert_eq!(
            payloads(&file, &format!("{flags} {quote}")),
            expected,
            "{layout}"
        );
        dry_run(&file, "").exits(2).says("--header");
        if !quote.is_empty() {
            dry_run(&file, &flags).says(quote);
        }
    }
}

#[test]
fn what_psql_exports_loads_like_its_query() {
    let database = Database::postgres();
    let texts = [&["NULL"], &AWKWARD[..]].concat();
    fill(&database, &texts, |hex| {
        format!("convert_from(decode('{hex}', 'hex'), 'UTF8')")
    });
    let copy = |query: &str, options: &str| {
        printed(
            &database,
            &format!(r"\copy ({query}) to stdout {options}"),
            &[],
        )
    };
    let expected = queried(&database, QUERY);
    assert_eq!(expected.len(), texts.len() + 1);

    for (options, flags) in [
        ("", format!("--header {COLUMNS}")),
        ("(header)", String::new()),
        ("(header, delimiter '|')", "--quote none".to_owned()),
    ] {
        let flags = format!("--escape backslash {flags}");
        assert_eq!(
            payloads(copy(QUERY, options), &flags),
            expected,
            "{options}"
        );
    }

    // In CSV, `\N` is always null, and only quotes keep the spaces around a cell.
    for (left_out, options, flags) in [
        (2, "(format csv, header)", String::new()),
        (2, r"(format csv, header, delimiter E'\t')", String::new()),
        (2, "(format csv)", format!("--header {COLUMNS}")),
        (1, "(format csv, header, force_quote *)", String::new()),
    ] {
        let rows = expected.len() - left_out;
        let file = copy(&format!("{QUERY} limit {rows}"), options);
        assert_eq!(payloads(file, &flags), expected[..rows], "{options}");
    }
}

#[test]
fn backslashes_are_decoded_only_under_the_flag() {
    let batch = "id\tnote\n1\topen\\nclosed\n2\tC:\\\\menu\n";
    assert_eq!(
        payloads(batch, "--escape backslash"),
        [
            r#"{"id":1,"note":"open\nclosed"}"#,
            r#"{"id":2,"note":"C:\\menu"}"#
        ]
    );
    dry_run(batch, "")
        .ok()
        .says("rows line 2")
        .says("--escape backslash");
    dry_run(batch, "--escape none").ok().never("--escape");
    dry_run("id\tnote\n1\topen\\\nclosed\n", "")
        .exits(2)
        .says("--escape backslash");

    let paths = "id\tpath\n1\tC:\\new\n2\tC:\\menu\n";
    assert_eq!(payloads(paths, "")[0], r#"{"id":1,"path":"C:\\new"}"#);
    dry_run(paths, "").ok().never("--escape");
    dry_run(paths, "--escape backslash")
        .exits(2)
        .says(r"line 3: \m is not an escape");
    dry_run("id,doc\n1,\"[\"\"a\\nb\"\"]\"\n", "")
        .ok()
        .never("--escape");
    dry_run("id\tnote\n1\ta\\", "--escape backslash")
        .exits(2)
        .says("cut off");
    assert_eq!(
        payloads("id\tn\n1\t5\n\\.\n", "--escape backslash"),
        [r#"{"id":1,"n":5}"#]
    );

    let enclosed = "\"id\",\"name\"\n\"1\",\"\\\"Lucky\\\" Noodle\"\n";
    dry_run(enclosed, "").exits(2).says("--escape backslash");
    for file in [enclosed, &enclosed.replace(',', "\t")] {
        assert_eq!(
            payloads(file, "--escape backslash"),
            [r#"{"id":1,"name":"\"Lucky\" Noodle"}"#]
        );
    }
}

#[test]
fn quotes_that_are_data_swallow_no_rows() {
    let file = "id\tname\n1\t\"Big\n2\tx\n3\t12\"\n4\t\"Quoted\"\n";
    dry_run(file, "--skip-bad")
        .exits(2)
        .says("rows line 2")
        .says("--quote none");
    assert_eq!(
        payloads(file, "--quote none"),
        [
            r#"{"id":1,"name":"\"Big"}"#,
            r#"{"id":2,"name":"x"}"#,
            r#"{"id":3,"name":"12\""}"#,
            r#"{"id":4,"name":"\"Quoted\""}"#
        ]
    );
    assert_eq!(payloads(file, "--quote double").len(), 2);
    for delimiter in [",", ";", "|"] {
        dry_run(file.replace('\t', delimiter), "")
            .ok()
            .says("quotes join 3 lines");
    }
    dry_run("id\tname\n4\t\"Quoted\"\n", "")
        .ok()
        .says("--quote none");
    dry_run("id\tname\n4\t\"Big\n", "")
        .exits(2)
        .says("--quote none");
    for clean in [
        "id,address\n1,\"1 Main St\nTown, State\"\n",
        "id\tname\n1\t\"a, b\"\n2\t\"a\nb\"\n",
    ] {
        dry_run(clean, "").ok().never("--quote");
    }
}

#[test]
fn empty_cells_are_null_where_the_file_shows_it() {
    assert_eq!(
        payloads("id,note\n1,hi\n2,\n3,\"\"\n", "")[1..],
        [r#"{"id":2,"note":null}"#, r#"{"id":3,"note":""}"#]
    );
    assert_eq!(
        payloads("id,a,b\n1,,\"\"\n2,x,\"\"\n", "")[0],
        r#"{"id":1,"a":null,"b":""}"#
    );
    assert_eq!(
        payloads("id,note\n1,hi\n2,\n", "")[1],
        r#"{"id":2,"note":""}"#
    );
    for date in [
        "2024-03-05",
        "2024-03-05T10:11:12Z",
        "2024/3/5 10:11",
        "05.03.2024",
    ] {
        for empty in ["", "\"\""] {
            let file = format!("id,at\n1,{date}\n2,{empty}\n");
            assert_eq!(payloads(file, "")[1], r#"{"id":2,"at":null}"#, "{date}");
        }
    }
}

#[test]
fn a_file_with_no_header_needs_its_columns_named() {
    let file = "1,\"Tea\",19.90\n2,\"Dock\",\\N\n";
    for key in ["k:{id}", "k:{1}", "k:{2}"] {
        let cli = Cli::offline();
        cli.write("rows", file)
            .run(&format!("preheat rows --key {key} --dry-run"))
            .exits(2)
            .says("--header");
    }
    let expected = [
        r#"{"id":1,"name":"Tea","price":19.90}"#,
        r#"{"id":2,"name":"Dock","price":null}"#,
    ];
    for file in [
        file,
        &file.replace(',', ";"),
        &format!("ID,Name,Price\n{file}"),
    ] {
        assert_eq!(payloads(file, "--header id,name,price"), expected);
    }
    dry_run(file, "--header id,name")
        .exits(2)
        .says("3 cells, but --header has 2");
    dry_run(r#"[{"id":1}]"#, "--header id")
        .ok()
        .says("--header has no effect");
    let frame = Cli::offline();
    frame
        .write("rows", "0,1\n7,Tea\n")
        .run("preheat rows --key k:{0} --dry-run")
        .ok()
        .prints("k:7");
}

#[test]
fn the_dialect_can_be_kept_in_the_config_file() {
    let (redis, cli) = setup();
    let config = "[cache.shop]\nkey = 'cache:shop:{id}'\nfrom = 'rows'\nescape = 'backslash'\nquote = 'none'\nheader = ['id', 'note']\n";
    cli.write("cachectl.toml", config)
        .write("rows", "1,\"a\\tb\"\n");
    cli.run("preheat --cache shop").ok();
    assert_eq!(
        data(&redis, "cache:shop:1"),
        r#"{"id":1,"note":"\"a\tb\""}"#
    );
    cli.run("preheat --cache shop --header id,name --quote double")
        .ok();
    assert_eq!(data(&redis, "cache:shop:1"), r#"{"id":1,"name":"a\tb"}"#);
}

#[test]
fn a_word_among_numbers_makes_text_with_a_warning() {
    let rooms = "id,room\n1,101\n2,102\n3,B12\n";
    dry_run(rooms, "")
        .ok()
        .says("line 4: B12 makes column room text");
    assert_eq!(payloads(rooms, "")[0], r#"{"id":1,"room":"101"}"#);
    for rows in [
        "1,Lobby\n2,5\n",
        "1,5\nOnce upon a time,6\n3,7\n",
        "1,5\n2,6\nB3,7\n",
        "1,true\n2,maybe\n",
        "1,950\n2,1 250\n3,12 000\n",
    ] {
        dry_run(format!("id,a\n{rows}"), "")
            .ok()
            .says("makes column");
    }
    for rows in [
        "1,5\n2,B12\n3,n/a\n",
        "1,5\n2,12%\n",
        "1,5\n2,１９\n",
        "1,5\n2,1 234\n",
        "1,5\n2,2024-01-05\n",
        "1,5\n2,6\n3,Total\n",
        "unit,EUR\nA1,5\nA2,6\n",
    ] {
        dry_run(format!("id,a\n{rows}"), "")
            .exits(2)
            .says("not a plain number");
    }
}

#[test]
fn numbers_in_other_spellings_are_read_or_named() {
    for flags in ["", "--type price=number"] {
        assert_eq!(
            payloads("id,price\n1,.55\n2,-.5\n", flags),
            [r#"{"id":1,"price":0.55}"#, r#"{"id":2,"price":-0.5}"#]
        );
        assert_eq!(
            payloads("id;price\n1;,55\n", flags),
            [r#"{"id":1,"price":0.55}"#]
        );
    }
    for flags in ["", "--columns sold"] {
        dry_run("id;sold\n999;950\n1.001;1.250\n", flags)
            .exits(2)
            .says("line 3")
            .says("ambiguous");
    }
    dry_run("id;sold\n1;950\n2;1.250\n", "")
        .exits(2)
        .says("ambiguous");
    dry_run("id;kg\n1;1.250\n", "")
        .ok()
        .says("read as decimals");
    dry_run("id;kg\n1;1.250\n2;0.5\n3;2\n", "")
        .ok()
        .never("decimals");

    let hashes = "id,commit\n1,1e2641\n2,9535e6\n";
    assert_eq!(payloads(hashes, "")[1], r#"{"id":2,"commit":"9535e6"}"#);
    dry_run(hashes, "").ok().says("makes column commit text");
    dry_run("id,n\n1,1e5\n", "").ok().says("--type n=string");
    assert_eq!(
        payloads("id,n\n1,1e20\n2,1.5e-7\n", "")[0],
        r#"{"id":1,"n":1e20}"#
    );
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_is_read_whole_or_not_at_all() {
    let (redis, cli) = setup();
    let two_members = [gzip(&shops(2)), gzip("3,Shop 3,19.90\n")].concat();
    cli.write("cut.csv.gz", &two_members[..two_members.len() - 3]);
    cli.run("preheat cut.csv.gz $K --skip-bad")
        .exits(2)
        .says("cut off or damaged");
    assert_eq!(redis.get("cache:shop:1"), None);

    cli.write("shops.csv.gz", &two_members)
        .run("preheat shops.csv.gz $K")
        .ok();
    assert_eq!(data(&redis, "cache:shop:3"), shop(3));
    cli.write("shops.jsonl.gz", gzip(&shop(4)));
    cli.shell("cachectl preheat - --key 'cache:shop:{id}' <shops.jsonl.gz")
        .ok();
    assert_eq!(data(&redis, "cache:shop:4"), shop(4));
}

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
fn a_stray_mark_on_an_id_is_a_bad_row() {
    for id in [
        "`123",
        "\u{1}123",
        "\u{feff}123",
        "123\u{200b}",
        "123\u{7f}",
    ] {
        let csv = format!("id,a\n1,x\n{id},y\n");
        dry_run(&csv, "")
            .exits(2)
            .says("line 3")
            .says("stray character");
        assert_eq!(dry_run(&csv, "--skip-bad").exits(1).lines().len(), 1);
    }
    dry_run(r#"[{"id":"\t123"}]"#, "").exits(2).says("U+0009");
    dry_run("id,a\n`123,x\n", "--type id=string")
        .ok()
        .prints("cache:shop:`123");
}

#[test]
fn rules_and_row_counts_are_not_rows() {
    for file in [
        "id,name\n--,----\nA1,Tea\n",
        "id,name\n--,----\nA1,Tea\n\n(1 rows affected)\n",
        "id\tname\n==\t====\nA1\tTea\n---\t---\n",
        "| id | name |\n|:--|--:|\n| A1 | Tea |\n",
        "+----+------+\n| id | name |\n+----+------+\n| A1 | Tea  |\n+----+------+\n",
    ] {
        assert_eq!(
            payloads(file, ""),
            [r#"{"id":"A1","name":"Tea"}"#],
            "{file}"
        );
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
