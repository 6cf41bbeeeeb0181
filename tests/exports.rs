//! Files as database clients and spreadsheets write them.

mod cells;
mod json;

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
