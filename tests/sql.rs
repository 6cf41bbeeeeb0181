//! Rows from a query. Every database goes through the same checks.

mod types;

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
