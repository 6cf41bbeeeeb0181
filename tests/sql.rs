//! Each database goes through the same checks, and has its own table of types.

use crate::support::*;

const BIG: u64 = 1_234_567_890_123_456_789;

/// Its type, a value in SQL, and that value in JSON.
type Column = (&'static str, &'static str, &'static str);

struct Bench {
    redis: Redis,
    cli: Cli,
    database: Database,
}

impl Bench {
    fn new(database: Database) -> Bench {
        let (redis, cli) = setup();
        database.run(&format!(
            "create table shop (id bigint primary key, name varchar(60), sold int); \
             insert into shop values (1, 'one', 5), (2, 'a''; drop table shop; --', 6), ({BIG}, 'odd', 7), ({}, 'even', 7)",
            BIG + 1
        ));
        Bench {
            redis,
            cli: cli.with("CACHECTL_SQL_URL", &database.url),
            database,
        }
    }

    /// A row with each value, and a row of nulls, give these payloads by every path.
    fn types(&self, columns: &[Column]) {
        let each = |part: &dyn Fn(usize, &Column) -> String| {
            columns
                .iter()
                .enumerate()
                .map(|(n, column)| part(n, column))
                .collect::<String>()
        };
        self.database.run(&format!(
            "create table typed (id int primary key{}); insert into typed values (1{}); insert into typed (id) values (2)",
            each(&|n, column| format!(", c{n} {}", column.0)),
            each(&|_, column| format!(", {}", column.1)),
        ));
        let full = format!(
            r#"{{"id":1{}}}"#,
            each(&|n, column| format!(r#","c{n}":{}"#, column.2))
        );
        let nulls = format!(r#"{{"id":2{}}}"#, each(&|n, _| format!(r#","c{n}":null"#)));
        for command in [
            "preheat --query 'select * from typed'",
            "refresh t:1 t:2 --query 'select * from typed; -- all'",
            "refresh t:1 t:2 --query-one 'select * from typed where id = {id}'",
        ] {
            self.redis.tell("FLUSHALL");
            self.cli.run(&format!("{command} --key t:{{id}}")).ok();
            assert_eq!(
                (data(&self.redis, "t:1"), data(&self.redis, "t:2")),
                (full.clone(), nulls.clone()),
                "{command}"
            );
        }
        self.cli
            .run("verify --key t:{id} --query 'select * from typed' --compare-data")
            .ok();
    }

    fn keys_are_only_values(&self) {
        let Bench {
            redis,
            cli,
            database,
        } = self;
        let (odd, even) = (
            format!("cache:shop:{BIG}"),
            format!("cache:shop:{}", BIG + 1),
        );
        for source in [
            "--query 'select id, name from shop'",
            r#"--query-one "select id, name from shop where id = '{id}'""#,
        ] {
            redis.tell("FLUSHALL");
            cli.run(&format!("refresh {odd} {even} $K {source}")).ok();
            assert!(data(redis, &odd).contains("odd") && data(redis, &even).contains("even"));
            let strangers = r#"cache:shop:1abc cache:shop:01 cache:shop:1.0 'cache:shop:1 ' "cache:shop:1' or '1'='1" cache:shop:99999999999999999999"#;
            cli.run(&format!("refresh {strangers} $K {source} --json"))
                .exits(1)
                .counts(&[("gone", 6)]);
        }
        let by_name = "--key n:{name} --query 'select name, id from shop'";
        cli.run(&format!(r#"get "n:a'; drop table shop; --" {by_name}"#))
            .ok()
            .prints(r#""id":2"#);
        cli.run(&format!("get n:ONE {by_name}")).exits(1);
        cli.run("get p:7:odd --key p:{sold}:{name} --query 'select * from shop'")
            .ok()
            .prints(&BIG.to_string());
        assert_eq!(database.run("select count(*) from shop"), "4");
    }

    fn mistakes_change_nothing(&self) {
        let Bench {
            redis,
            cli,
            database,
        } = self;
        let before = redis.snapshot();
        for command in ["preheat", "refresh cache:shop:1"] {
            for (query, cause) in [
                ("selec 1", "syntax"),
                ("select id, prise from shop", "prise"),
                ("select name from shop", "no field id"),
                ("select 1 as id from shop", "cache:shop:1"),
                ("select id from shop; delete from shop", "one statement"),
                ("delete from shop", ""),
                ("delete from shop returning id", ""),
            ] {
                cli.run(&format!("{command} $K --query '{query}'"))
                    .exits(2)
                    .says(cause)
                    .never("hunter");
            }
        }
        cli.run("preheat $K --query 'select id from shop where id < 0'")
            .exits(2)
            .says("no rows");
        let top = "$K --query 'select id, name from shop order by sold desc limit 2'";
        cli.run(&format!("refresh cache:shop:1 {top}"))
            .exits(2)
            .says("--query-one");
        assert_eq!(
            (redis.snapshot(), database.run("select count(*) from shop")),
            (before, "4".to_owned())
        );
        cli.run(&format!(
            "refresh cache:shop:1 {top} --query-one 'select id, name from shop where id = {{id}}'"
        ))
        .ok();
    }

    /// `sleep` is the function's name, and `sessions` counts the connections of the user `app`.
    fn as_a_server(&mut self, sleep: &str, sessions: &str, verified_tls: &str) {
        let Bench {
            redis,
            cli,
            database,
        } = self;
        let open = |database: &Database| database.run(sessions).parse::<u32>().unwrap();
        let all = "$K --query 'select * from shop'";
        redis.tell("FLUSHALL");
        let wrong = database.url.replace("#2", "#3");
        cli.run(&format!("preheat {all} --sql-url {wrong}"))
            .exits(3)
            .says("app")
            .never("hunter");
        let tls = format!(
            "{}?{verified_tls}={}",
            database.url,
            database.folder.path().display()
        );
        cli.run(&format!("preheat {all} --dry-run --sql-url {tls}/ca.pem"))
            .ok();
        certificates(cli.folder.path());
        cli.run(&format!(
            "preheat {all} --sql-url {}?{verified_tls}=ca.pem",
            database.url
        ))
        .exits(3)
        .says("certificate");

        let slow = cli.spawn(&format!("preheat {all} --rate 0.01"));
        wait_until("it is writing, with no connection left open", || {
            redis.size() > 0 && open(database) == 0
        });
        drop(slow);

        let napping = |seconds: f32| {
            format!(
                "$K --query-one 'select id, {sleep}({seconds}) as nap from shop where id = {{id}}'"
            )
        };
        let keys = format!(
            "cache:shop:1 cache:shop:2 cache:shop:{BIG} cache:shop:{}",
            BIG + 1
        );
        let (mut refresh, mut most) = (
            cli.spawn(&format!("refresh {keys} {} --concurrency 2", napping(0.7))),
            0,
        );
        wait_until("it ends", || {
            most = open(database).max(most);
            refresh.child.try_wait().unwrap().is_some()
        });
        refresh.wait().ok();
        assert_eq!(most, 2);
        let before = redis.snapshot();
        cli.run(&format!(
            "refresh cache:shop:1 {} --load-timeout 1s",
            napping(600.0)
        ))
        .exits(3);
        wait_until("the server has dropped that query", || open(database) == 0);

        let doomed = cli.spawn(&format!(
            "preheat $K --query 'select id, {sleep}(600) as nap from shop'"
        ));
        wait_until("the query runs", || open(database) == 1);
        database.stop();
        doomed.wait().exits(3).never("hunter");
        assert_eq!(redis.snapshot(), before);
    }
}

#[test]
fn mariadb() {
    let mut bench = Bench::new(Database::mariadb());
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
        (
            "json",
            r#"'{"b": [19.90], "a": null}'"#,
            r#"{"b":[19.90],"a":null}"#,
        ),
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

    bench
        .database
        .run("insert into shop select seq, 'x', 0 from seq_10_to_20000");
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

#[test]
fn one_configured_query_serves_every_command() {
    let Bench {
        redis, database, ..
    } = Bench::new(Database::sqlite());
    let cli = Cli::at(&redis.url()).with("DATABASE", &database.url);
    cli.write("cachectl.toml", "[cache.shop]\nkey = 'cache:shop:{id}'\nsql-url = '${DATABASE}'\nquery = 'select id, sold from shop'");
    cli.run("preheat --expire-at 2020-01-01").ok();
    database.run("update shop set sold = 50 where id = 1; delete from shop where id = 2; insert into shop values (3, 'new', 0)");
    cli.run("verify --compare-data --json").exits(1).counts(&[
        ("ok", 2),
        ("different", 1),
        ("missing", 1),
    ]);
    cli.run("sweep --load --yes --json")
        .ok()
        .counts(&[("deleted", 1), ("kept", 3)]);
    cli.run("refresh --stale --json")
        .ok()
        .counts(&[("refreshed", 3)]);
    assert_eq!(
        cli.run("get cache:shop:3 --load").ok().stdout,
        "{\"id\":3,\"sold\":0}\n"
    );
    cli.run("verify --compare-data --fresh-for 5m").ok();
}

#[test]
fn a_doubtful_key_is_not_taken_for_gone_and_exit_2_means_nothing_was_written() {
    let Bench {
        redis,
        cli,
        database,
    } = Bench::new(Database::sqlite());
    database.run("insert into shop values (3, 'new-york', 0)");
    let source = "--key s:{name}-{id} --query 'select * from shop'";
    cli.run(&format!("preheat {source}")).ok();
    cli.run(&format!("refresh s:new-york-3 {source} --on-gone delete"))
        .exits(3)
        .says("several ways");
    assert!(redis.get("s:new-york-3").is_some());
    redis.set("n:1", envelope("1", PAST));
    cli.run("refresh n:1 n:7 --key n:{sold} --query 'select * from shop' --on-gone delete")
        .exits(3)
        .says("more than one row");
}
