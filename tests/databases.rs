//! Database settings, logins and poolers. The cases for one kind of database share a server.

mod mariadb;
mod postgres;

use crate::support::*;

const ALL: &str = "$K --query 'select * from shop'";

struct Bench {
    redis: Redis,
    cli: Cli,
    database: Database,
}

impl Bench {
    fn new(database: Database) -> Bench {
        let (redis, cli) = setup();
        database.run(
            "create table shop (id int primary key, name varchar(20)); \
             insert into shop values (1, 'one'), (2, 'two'), (3, 'three')",
        );
        Bench {
            redis,
            cli: cli.with("CACHECTL_SQL_URL", &database.url),
            database,
        }
    }

    /// The payload of row 1, which must be the same by the whole query and by a load.
    #[track_caller]
    fn first(&self, query: &str, flags: &str) -> String {
        let query = shlex::try_quote(query).unwrap();
        let payloads = ["preheat", "refresh cache:shop:1"].map(|command| {
            self.redis.tell("FLUSHALL");
            let line = format!("{command} $K --query {query} {flags}");
            self.cli.run(&line).ok().never("hunter");
            data(&self.redis, "cache:shop:1")
        });
        assert_eq!(payloads[0], payloads[1], "{query}");
        payloads[0].clone()
    }

    fn try_url(&self, url: &str) -> Ran {
        let line = format!("preheat {ALL} --dry-run --sql-url '{url}'");
        self.cli.run(&line).never("hunter")
    }

    fn try_options(&self, options: &str) -> Ran {
        self.try_url(&format!("{}?{options}", self.database.url))
    }

    fn wait_for(&self, key: &str, payload: &str) {
        wait_until(&format!("{key} is {payload}"), || {
            self.redis.get(key).is_some() && data(&self.redis, key) == payload
        });
    }

    /// Each of `changes` is SQL, and what row 1 is afterwards.
    fn a_long_run_sees_the_present(&self, changes: &[(&str, &str)]) {
        self.database.run(
            "create table live (id int primary key, price int); insert into live values (1, 10)",
        );
        let command = "refresh l:1 --key l:{id} --query 'select * from live' --every 20ms";
        let _running = self.cli.spawn(&format!("{command} --within 1h"));
        self.wait_for("l:1", r#"{"id":1,"price":10}"#);
        self.database.run("update live set price = 11");
        self.wait_for("l:1", r#"{"id":1,"price":11}"#);
        for (change, row) in changes {
            self.database.run(change);
            self.wait_for("l:1", row);
        }
    }

    fn a_row_outside_a_limit_is_not_gone(&self) {
        self.cli.run(&format!("preheat {ALL}")).ok();
        for query in [
            "select * from shop order by id fetch first 2 rows only",
            "with top as (select * from shop order by id fetch first 2 rows only) select * from top",
            "select * from (select * from shop order by id limit 1) as best",
        ] {
            let command = "refresh cache:shop:3 $K --on-gone delete";
            let ran = self.cli.run(&format!("{command} --query '{query}'"));
            ran.exits(2).says("--query-one");
            assert!(self.redis.get("cache:shop:3").is_some());
        }
    }

    fn a_float_key_is_found(&self, float: &str) {
        self.database.run(&format!(
            "create table sizes (size {float} primary key); insert into sizes values (1.1), (-0.3), (0)"
        ));
        let source = "--key f:{size} --query 'select * from sizes' --json";
        let ran = self
            .cli
            .run(&format!("refresh f:1.1 f:-0.3 f:0 f:1.2 f:x {source}"));
        ran.exits(1).counts(&[("refreshed", 3), ("gone", 2)]);
        assert_eq!(data(&self.redis, "f:1.1"), r#"{"size":1.1}"#);
    }

    /// `odd_key` is one that the text column cannot hold, and `failing` fails where `id` is 2.
    fn each_key_of_a_batch_has_its_own_outcome(&self, column: &str, odd_key: &str, failing: &str) {
        self.redis.tell("FLUSHALL");
        self.database.run(&format!(
            "create table item (id int, code {column}, primary key (code, id)); \
             insert into item values (1, 'a'), (2, 'a'), (3, 'b'), (4, 'b')"
        ));
        let keys = format!("i:1:a i:2:a i:3:b i:4:b i:1:b i:99999999999:a i:x:a i:1:{odd_key}");
        let query = format!("select id, code, {failing} as v from item");
        let command = format!("refresh {keys} --key i:{{id}}:{{code}} --query '{query}' --json");
        let ran = self.cli.run(&command).exits(3);
        ran.counts(&[("refreshed", 3), ("gone", 4), ("failed", 1)]);
        assert_eq!(self.redis.size(), 3);
    }

    /// `sessions` counts the connections of the user `app`.
    fn loads_that_time_out_leave_no_connection_behind(&self, lock: &str, sessions: &str) {
        let source = "$K --query-one 'select * from shop where id = {id}'";
        let keys = "cache:shop:1 cache:shop:2 cache:shop:3";
        let open = || self.database.run(sessions).parse::<u32>().unwrap();
        self.redis.tell("FLUSHALL");
        self.database
            .run("update shop set name = 'one' where id = 1");
        let running = self.cli.spawn(&format!(
            "refresh {keys} {source} --every 20ms --within 1h --load-timeout 300ms --concurrency 2"
        ));
        self.wait_for("cache:shop:1", r#"{"id":1,"name":"one"}"#);

        let held = self.database.hold(lock);
        let lines = || running.stdout().lines().count();
        let before = lines();
        let mut most = 0;
        wait_until("several rounds have failed", || {
            most = most.max(open());
            lines() >= before + 5
        });
        assert!(most <= 2, "{most} connections");
        drop(held);
        self.redis.tell("FLUSHALL");
        self.wait_for("cache:shop:1", r#"{"id":1,"name":"one"}"#);
    }

    /// `ca` is the option that names an authority; the others ask for the two verifying modes.
    fn a_named_authority_is_checked(&self, ca: &str, verify_ca: &str, verify_name: &str) {
        certificates(self.cli.folder.path());
        let right = format!("{}/ca.pem", self.database.folder.path().display());
        self.try_options(&format!("{ca}={right}")).ok();
        let wrong = self.try_options(&format!("{ca}=ca.pem"));
        wrong.exits(3).says("certificate");
        let absent = self.try_options(&format!("{ca}=absent.pem"));
        absent.exits(3).says("absent.pem");

        let renamed = format!("tls-sni-servername=other.invalid&{ca}={right}");
        self.try_options(&format!("{renamed}&{verify_ca}")).ok();
        let by_name = self.try_options(&format!("{renamed}&{verify_name}"));
        by_name.exits(3).says("certificate");
        let wrong = format!("tls-sni-servername=other.invalid&{ca}=ca.pem&{verify_ca}");
        self.try_options(&wrong).exits(3).says("certificate");
    }

    fn doctor_tries_the_source(&self) {
        let doctor = |flags: &str| {
            self.cli
                .run(&format!("doctor {flags} --json"))
                .never("hunter")
        };
        let level = |ran: &Ran, step: &str| {
            let report = ran.json();
            let mut checks = report["checks"].as_array().unwrap().iter();
            let check = checks.find(|check| check["check"] == step);
            check
                .map(|check| check["level"].as_str().unwrap().to_owned())
                .unwrap_or_default()
        };
        let levels = |ran: Ran| ["login", "query", "load", "index"].map(|step| level(&ran, step));
        self.redis.tell("FLUSHALL");
        assert_eq!(levels(doctor(ALL).ok()), ["ok", "ok", "ok", "ok"]);
        let by_name = doctor("--key n:{name} --query 'select * from shop'").ok();
        assert_eq!(levels(by_name), ["ok", "ok", "ok", "warning"]);
        let no_table = doctor("$K --query 'select * from absent'").exits(1);
        assert_eq!(levels(no_table), ["ok", "problem", "", ""]);

        let wrong = self.database.url.replace(SQL_PASSWORD, "hunter3");
        let wrong_password = doctor(&format!("{ALL} --sql-url {wrong}")).exits(1);
        assert_eq!(levels(wrong_password), ["problem", "", "", ""]);

        let both =
            "[cache.shop]\nkey = 's:{id}'\nfrom = 'absent.csv'\nquery = 'select * from shop'";
        self.cli.write("both.toml", both);
        let ran = doctor("--config both.toml").exits(1);
        assert_eq!(
            [level(&ran, "file"), level(&ran, "load")],
            ["problem", "ok"]
        );
    }

    /// `url` has the user and no password.
    fn the_password_may_come_from_elsewhere(&self, url: &str, variable: &'static str) {
        let command = format!("preheat {ALL} --dry-run --sql-url '{url}'");
        self.cli.run(&command).exits(3);
        let cli = Cli::at(&self.redis.url()).with(variable, SQL_PASSWORD);
        cli.run(&command).ok().never("hunter");

        let folder = self.cli.folder.path();
        std::fs::write(folder.join("right"), format!("\u{feff}{SQL_PASSWORD}\r\n")).unwrap();
        std::fs::write(folder.join("wrong"), "other").unwrap();
        let with_file = |name: &str| {
            self.cli
                .run(&format!("{command} --sql-password-file {name}"))
        };
        with_file("right").ok().never("hunter");
        with_file("absent").exits(2).says("absent");

        // The URL's own password outranks a configured file, and not a typed one.
        std::fs::write(folder.join("sql.toml"), "sql-password-file = 'wrong'").unwrap();
        let configured = format!("preheat {ALL} --dry-run --config sql.toml");
        self.cli.run(&configured).ok();
        self.cli
            .run(&format!("{configured} --sql-url '{url}'"))
            .exits(3);
        self.cli
            .run(&format!("{configured} --sql-password-file wrong"))
            .exits(3);
    }
}

#[test]
fn sqlite_settings() {
    let bench = Bench::new(Database::sqlite());
    options_that_would_mislead_are_named(&bench);
    let other = Database::sqlite();
    other.run("create table shop (name, id); insert into shop values ('new', 1)");
    let file = |database: &Database| database.folder.path().join("shop.db");

    let command = format!("refresh cache:shop:1 {ALL} --every 20ms --within 1h");
    let running = bench.cli.spawn(&command);
    bench.wait_for("cache:shop:1", r#"{"id":1,"name":"one"}"#);
    std::fs::rename(file(&other), file(&bench.database)).unwrap();
    bench.wait_for("cache:shop:1", r#"{"name":"new","id":1}"#);
    drop(running);

    let endless = "with recursive n(i) as (select 1 union all select i + 1 from n) \
                   select 1 as id, count(*) as rows from n";
    let source = format!("$K --query '{endless}' --load-timeout 50ms");
    bench
        .cli
        .run(&format!("preheat {source}"))
        .exits(3)
        .says("--load-timeout");
    let running = bench.cli.spawn(&format!(
        "refresh cache:shop:1 {source} --every 1ms --within 1h"
    ));
    let threads_after = |rounds: usize| {
        wait_until("it has timed out", || {
            running.stdout().lines().count() >= rounds
        });
        let threads = std::fs::read_dir(format!("/proc/{}/task", running.child.id()));
        threads.unwrap().count()
    };
    let at_first = threads_after(1);
    assert!(threads_after(16) < at_first + 8);
    drop(running);

    let held = bench.database.hold("begin exclusive");
    let ran = bench.cli.run(&format!("preheat {ALL} --timeout 200ms"));
    ran.exits(3).says("locked");
    drop(held);

    bench.database.run(
        "create table latin (id); pragma writable_schema = on; \
         update sqlite_schema set sql = 'CREATE TABLE latin (id, caf' || x'e9' || ')' where name = 'latin'",
    );
    let ran = bench.cli.run("preheat $K --query 'select * from latin'");
    ran.exits(2).says("UTF-8");
}

fn options_that_would_mislead_are_named(bench: &Bench) {
    let idle = "--sql-zone Mars/Olympus --sql-password-file absent";
    let ran = bench.cli.run(&format!("preheat {ALL} --dry-run {idle}"));
    ran.ok()
        .says("--sql-zone has no effect")
        .says("--sql-password-file has no effect");

    let preheat = |second_url: &str| {
        let cache = |name: &str, url: &str| {
            format!(
                "[cache.{name}]\nkey = '{name}:{{id}}'\nquery = 'select * from shop'\nsql-url = '{url}'\n"
            )
        };
        let config = cache("a", "sqlite:a.db") + &cache("b", second_url);
        std::fs::write(bench.cli.folder.path().join("two.toml"), config).unwrap();
        bench.cli.run("preheat --config two.toml --dry-run").ok()
    };
    preheat("sqlite:b.db").says("CACHECTL_SQL_URL replaces every sql-url");
    preheat("sqlite:a.db").never("CACHECTL_SQL_URL");
}
