//! Each database's table of types, and its turn at the shared checks.

use super::*;

#[test]
fn mariadb() {
    mysql_family(Database::mariadb(), r#"{"b":[19.90],"a":null}"#);
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn mysql() {
    mysql_family(Database::mysql_with(""), r#"{"a":null,"b":[19.9]}"#);
}

/// `json` is what the server keeps of a document.
fn mysql_family(database: Database, json: &'static str) {
    the_options_of_connector_j_hold(&database);
    let mut bench = Bench::new(database);
    bench.types(&[
        (
            "decimal(30,4)",
            "12345678901234567890.1900",
            "12345678901234567890.1900",
        ),
        ("bigint", "-9223372036854775808", "-9223372036854775808"),
        (
            "bigint unsigned",
            "18446744073709551615",
            "18446744073709551615",
        ),
        ("int(5) zerofill", "42", "42"),
        ("double", "0.1", "0.1"),
        ("float", "19.9", "19.9"),
        ("json", r#"'{"b": [19.90], "a": null}'"#, json),
        ("longtext collate utf8mb4_bin", "'[1]'", r#""[1]""#),
        ("boolean", "true", "true"),
        ("tinyint(1)", "2", "2"),
        ("bit(1)", "b'0'", "false"),
        ("bit(12)", "b'100000001'", "257"),
        ("varbinary(9)", "x'00ff'", r#""AP8=""#),
        ("blob", "'abc'", r#""YWJj""#),
        (
            "varchar(20) collate utf8mb4_bin",
            r#"'茶"😀'"#,
            r#""茶\"😀""#,
        ),
        ("enum('a','b')", "'b'", r#""b""#),
        ("set('a','b')", "'a,b'", r#""a,b""#),
        ("date", "'2030-01-02'", r#""2030-01-02""#),
        ("time", "'-25:00:01'", r#""-25:00:01""#),
        (
            "datetime(3)",
            "'2030-01-02 03:04:05.600'",
            r#""2030-01-02 03:04:05.600""#,
        ),
        (
            "timestamp null",
            "from_unixtime(1893524645)",
            r#""2030-01-02 03:04:05""#,
        ),
    ]);
    bench
        .cli
        .run("get z:1 --key z:{id} --query 'select id, c20 from typed' --sql-zone UTC")
        .ok()
        .prints("2030-01-01 19:04:05");
    bench
        .cli
        .run("preheat --key z:{id} --query 'select id, c9 from typed' --dry-run")
        .ok()
        .says("--type c9=number");
    bench.keys_are_only_values();
    bench.mistakes_change_nothing();

    bench.database.add_table("numbers", 20_000);
    bench
        .database
        .run("insert into shop select id, 'x', 0 from numbers where id >= 10");
    let scanned = || {
        bench
            .database
            .run("show global status like 'Handler_read_rnd_next'")
            .split('\t')
            .nth(1)
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    let before = scanned();
    bench
        .cli
        .run("refresh cache:shop:19999 $K --query 'select * from shop'")
        .ok();
    assert!(scanned() - before < 10_000);
    bench.database.run("delete from shop where name = 'x'");
    bench.as_a_server(
        "sleep",
        "select count(*) from information_schema.processlist where user = 'app'",
        "ssl-mode=VERIFY_IDENTITY&ssl-ca",
    );
}

#[test]
fn postgres() {
    let mut bench = Bench::new(Database::postgres());
    bench
        .database
        .run("create type mood as enum ('ok'); create domain price as numeric(6,2)");
    bench.types(&[
        (
            "numeric(30,4)",
            "12345678901234567890.19",
            "12345678901234567890.1900",
        ),
        ("numeric", "'NaN'", r#""NaN""#),
        ("price", "19.9", "19.90"),
        ("bigint", "9223372036854775807", "9223372036854775807"),
        ("float8", "0.1", "0.1"),
        (
            "json",
            r#"'{"b": [19.90], "a": null}'"#,
            r#"{"b":[19.90],"a":null}"#,
        ),
        ("jsonb", r#"'{"p": 19.90}'"#, r#"{"p":19.90}"#),
        ("boolean", "true", "true"),
        ("int[]", "'{{1,NULL},{3,4}}'", "[[1,null],[3,4]]"),
        (
            "text[]",
            r#"array['a,"b\', 'NULL', null, '']"#,
            r#"["a,\"b\\","NULL",null,""]"#,
        ),
        ("jsonb[]", r#"array['{"a":1}'::jsonb]"#, r#"[{"a":1}]"#),
        ("bool[]", "'{}'", "[]"),
        ("bytea", r"'\x00ff'", r#""AP8=""#),
        ("mood", "'ok'", r#""ok""#),
        (
            "uuid",
            "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'",
            r#""a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11""#,
        ),
        ("text", "'茶😀'", r#""茶😀""#),
        ("date", "'2030-01-02'", r#""2030-01-02""#),
        (
            "timestamp",
            "'2030-01-02 03:04:05.6'",
            r#""2030-01-02 03:04:05.6""#,
        ),
        (
            "timestamptz",
            "to_timestamp(1893524645)",
            r#""2030-01-02 03:04:05+08""#,
        ),
    ]);
    let time = |flags: &str| {
        bench.cli.run(&format!(
            "preheat --key z:{{id}} --query 'select id, c18 from typed' --dry-run {flags}"
        ))
    };
    time("").ok().prints("2030-01-02 03:04:05+08");
    time("--sql-zone +02:00")
        .ok()
        .prints("2030-01-01 21:04:05+02");
    time("--sql-zone Mars").exits(2).says("--sql-zone");
    bench
        .database
        .run("alter database shop set timezone = 'America/New_York'");
    time("")
        .ok()
        .prints("2030-01-01 14:04:05-05")
        .never("--sql-zone");
    bench.cli.run("get u:a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 --key u:{c14} --query 'select c14 from typed'").ok();
    bench.keys_are_only_values();
    bench.mistakes_change_nothing();

    bench.database.run("create table large as select generate_series(1, 20000) as id; create index on large (id); analyze large");
    let scans = |kind: &str| {
        bench.database.run(&format!(
            "select {kind}_scan from pg_stat_user_tables where relname = 'large'"
        ))
    };
    bench
        .cli
        .run("refresh cache:shop:19999 $K --query 'select * from large'")
        .ok();
    wait_until("the index has been used", || scans("idx") != "0");
    bench.as_a_server(
        "pg_sleep",
        "select count(*) from pg_stat_activity where usename = 'app'",
        "sslmode=verify-full&sslrootcert",
    );
}

#[test]
fn sqlite() {
    let bench = Bench::new(Database::sqlite());
    bench.types(&[
        ("integer", "9223372036854775807", "9223372036854775807"),
        ("decimal(6,2)", "19.90", "19.9"),
        ("text", "'19.90'", r#""19.90""#),
        ("json", r#"'{"b": [19.90]}'"#, r#"{"b":[19.90]}"#),
        ("boolean", "1", "true"),
        ("blob", "x'00ff'", r#""AP8=""#),
        (
            "datetime",
            "'2030-01-02 03:04:05'",
            r#""2030-01-02 03:04:05""#,
        ),
    ]);
    bench.keys_are_only_values();
    bench.mistakes_change_nothing();
    bench
        .cli
        .run("preheat $K --query 'select 1 as id' --sql-url sqlite:absent.db")
        .exits(2)
        .says("does not exist");
    assert!(!bench.cli.path("absent.db").exists());
}

fn the_options_of_connector_j_hold(database: &Database) {
    let (redis, cli) = setup();
    database.run(
        "set sql_mode = ''; create table zero (id int, day date, at datetime, note text); \
         insert into zero values (1, '0000-00-00', '0000-00-00', '0000-00-00')",
    );
    let preheat = |options: &str, columns: &str| {
        let url = format!("{}?{options}", database.url);
        let query = format!("select id, {columns} from zero");
        let ran = cli.run(&format!(
            "preheat --key z:{{id}} --sql-url '{url}' --query '{query}' --allow layout"
        ));
        (ran.ok(), data(&redis, "z:1"))
    };
    assert_eq!(
        preheat("zeroDateTimeBehavior=convertToNull", "day, at, note").1,
        r#"{"id":1,"day":null,"at":null,"note":"0000-00-00"}"#
    );
    assert_eq!(
        preheat("zeroDateTimeBehavior=ROUND", "at").1,
        r#"{"id":1,"at":"0001-01-01 00:00:00"}"#
    );
    let variables = "sessionVariables=div_precision_increment=1;group_concat_max_len=77";
    assert_eq!(
        preheat(variables, "1 / 2 as a, @@group_concat_max_len as b").1,
        r#"{"id":1,"a":0.5,"b":77}"#
    );
    preheat("charset=utf8", "note").0.says("such as an emoji");
    preheat("charset=utf8mb4", "note").0.never("emoji");
}
