//! Database settings, logins and poolers. The cases for one kind of database share a server.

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
fn mariadb_settings() {
    let options = "--group-concat-max-len=1024 --plugin-load-add=auth_ed25519";
    let bench = Bench::new(Database::mariadb_with(options));
    // This way they do not hold for the administrator.
    let settings = "set global init_connect = 'set autocommit = 0, sql_select_limit = 2'";
    bench.database.run(settings);
    bench.cli.run(&format!("preheat {ALL}")).ok();
    assert_eq!(bench.redis.size(), 3);

    bench.a_long_run_sees_the_present(&[
        (
            "alter table live add stock int default 5 after id",
            r#"{"id":1,"stock":5,"price":11}"#,
        ),
        (
            "alter table live modify price varchar(9) first",
            r#"{"price":"11","id":1,"stock":5}"#,
        ),
    ]);
    bench.a_row_outside_a_limit_is_not_gone();
    bench.a_float_key_is_found("float");
    let by_one = "--key f:{size} --query-one 'select * from sizes where size = {size}'";
    let ran = bench
        .cli
        .run(&format!("refresh f:1.1 {by_one} --on-gone delete"));
    ran.exits(3).says("FLOAT");
    assert!(bench.redis.get("f:1.1").is_some());

    let failing = "(select id from shop where item.id = 2)";
    bench.each_key_of_a_batch_has_its_own_outcome("varchar(9) character set latin1", "茶", failing);
    a_cut_value_is_not_cached(&bench);
    computed_bits_keep_their_value(&bench);
    json_through_a_view_is_nested_or_named(&bench);
    mariadb_logins(&bench);
    bench.doctor_tries_the_source();
    bench.a_named_authority_is_checked("ssl-ca", "ssl-mode=VERIFY_CA", "sslMode=VERIFY_IDENTITY");
    bench.loads_that_time_out_leave_no_connection_behind(
        "lock tables shop write",
        "select count(*) from information_schema.processlist \
         where user = 'app' and state like 'Waiting%'",
    );
}

fn a_cut_value_is_not_cached(bench: &Bench) {
    for function in ["group_concat", "json_arrayagg"] {
        bench.redis.tell("FLUSHALL");
        let query = format!(
            "select id, {function}(repeat(name, if(id = 1, 400, 1))) as names from shop group by id"
        );
        let source = format!("$K --query '{query}'");
        let ran = bench.cli.run(&format!("preheat {source}"));
        ran.exits(2).says("group_concat_max_len");
        assert_eq!(bench.redis.size(), 0);

        let keys = "cache:shop:1 cache:shop:2 cache:shop:3";
        let ran = bench.cli.run(&format!("refresh {keys} {source} --json"));
        ran.exits(3).counts(&[("refreshed", 2), ("failed", 1)]);
        assert_eq!(bench.redis.get("cache:shop:1"), None);

        let url = &bench.database.url;
        let cure = format!("--sql-url {url}?sessionVariables=group_concat_max_len=16777216");
        assert!(bench.first(&query, &cure).contains(&"one".repeat(400)));
    }
}

fn computed_bits_keep_their_value(bench: &Bench) {
    bench.database.run(
        "create table bits (id int primary key, flag bit(1), g bit(8), digit bit(8)); \
         insert into bits values (1, 1, 5, 53); \
         create view seen as select id, flag, coalesce(g, g) as g, digit from bits",
    );
    for query in [
        "select * from bits",
        "select * from seen",
        "select id, max(flag) flag, min(g) g, max(digit) digit from bits group by id",
        "select id, if(id, flag, flag) flag, coalesce(g, g) g, digit from bits",
        "select distinct id, flag, coalesce(g, g) g, coalesce(digit) digit from bits",
        "select * from (select id, flag, (select g from bits) g, digit from bits) as bits",
    ] {
        let row = r#"{"id":1,"flag":true,"g":5,"digit":53}"#;
        assert_eq!(bench.first(query, ""), row, "{query}");
    }
}

fn json_through_a_view_is_nested_or_named(bench: &Bench) {
    bench.database.run(
        "create table docs (id int primary key, doc json); insert into docs values (1, '[1]'); \
         create view shown as select * from docs; \
         create user ro identified by 'p@ss'; grant select on shop.* to ro",
    );
    let nested = r#"{"id":1,"doc":[1]}"#;
    let read_only = format!(
        "--sql-url mysql://ro:p@ss@127.0.0.1:{}/shop",
        bench.database.port
    );
    assert_eq!(bench.first("select * from docs d", &read_only), nested);
    assert_eq!(
        bench.first("select * from shown", "--type doc=json"),
        nested
    );
    for command in ["preheat", "refresh cache:shop:1"] {
        let command = format!("{command} $K --query 'select * from shown'");
        bench.cli.run(&command).ok().says("--type doc=json");
        let typed = bench.cli.run(&format!("{command} --type doc=string"));
        typed.ok().never("--type doc=json");
    }
}

fn mariadb_logins(bench: &Bench) {
    let address = format!("127.0.0.1:{}/shop", bench.database.port);
    let spring = format!(
        "jdbc:mysql://{address}?user=ro&password=p@ss&useUnicode=true&characterEncoding=utf8\
         &useSSL=false&serverTimezone=Asia/Shanghai&allowPublicKeyRetrieval=true"
    );
    let who = bench.first(
        "select 1 as id, current_user() as who",
        &format!("--sql-url {spring}"),
    );
    assert_eq!(who, r#"{"id":1,"who":"ro@%"}"#);
    bench.try_url(&spring).ok().never("no effect");
    bench
        .try_url(&format!("{spring}&colour=red"))
        .ok()
        .says("colour");

    bench.database.run(
        "create user ed identified via ed25519 using password('edward'); grant select on shop.* to ed",
    );
    bench
        .try_url(&format!("mariadb://ed:edward@{address}"))
        .ok();
    bench
        .try_url(&format!("mariadb://ed:edwin@{address}"))
        .exits(3);
    let socket = format!("socket={}/socket", bench.database.folder.path().display());
    bench
        .try_url(&format!("mysql://ed:edward@localhost/shop?{socket}"))
        .ok();
    bench.the_password_may_come_from_elsewhere(&format!("mysql://app@{address}"), "MYSQL_PWD");
}

#[test]
fn postgres_settings() {
    let options = "-c timezone=America/New_York -c datestyle=German -c bytea_output=escape";
    let bench = Bench::new(Database::postgres_with(options));
    let settings = r"select 1 as id, to_timestamp(0) as at, '\x00'::bytea as b";
    let row = r#"{"id":1,"at":"1969-12-31 19:00:00-05","b":"AA=="}"#;
    assert_eq!(bench.first(settings, ""), row);

    let quotes = r"select 1 as id, E'it\'s; ok' as a, $q$a;b$q$ as b;";
    assert_eq!(
        bench.first(quotes, ""),
        r#"{"id":1,"a":"it's; ok","b":"a;b"}"#
    );
    let unparsed = "select id from rows from (generate_series(1, 2)) as t (id) order by id using <";
    assert_eq!(bench.first(unparsed, ""), r#"{"id":1}"#);

    bench.a_long_run_sees_the_present(&[
        (
            "alter table live add stock int default 5, drop price",
            r#"{"id":1,"stock":5}"#,
        ),
        (
            "alter table live alter stock type text",
            r#"{"id":1,"stock":"5"}"#,
        ),
    ]);
    bench.a_row_outside_a_limit_is_not_gone();
    bench.a_float_key_is_found("real");
    bench.database.run("create type code as enum ('a', 'b')");
    bench.each_key_of_a_batch_has_its_own_outcome("code", "c", "1 / (id - 2)");
    let broken = "$K --query 'select id, 1 / 0 as v from shop' --on-gone delete --json";
    let ran = bench.cli.run(&format!("refresh cache:shop:1 {broken}"));
    assert_ne!(ran.code, Some(0));
    ran.prints("division by zero");

    postgres_logins(&bench);
    bench.doctor_tries_the_source();
    let required = "sslmode=require&sslrootcert";
    bench.a_named_authority_is_checked(required, "sslmode=verify-ca", "sslmode=verify-full");
    bench.loads_that_time_out_leave_no_connection_behind(
        "begin; lock table shop",
        "select count(*) from pg_stat_activity where usename = 'app' and wait_event_type = 'Lock'",
    );
    pgbouncer_shares_one_connection_and_keeps_no_setting(&bench);
}

fn postgres_logins(bench: &Bench) {
    bench.database.run(
        "create schema t2; create table t2.shop as select 1 as id, 'second' as name; \
         create user ro password 'p@ss' in role pg_read_all_data",
    );
    let address = format!("127.0.0.1:{}/shop", bench.database.port);
    let spring = format!(
        "--sql-url jdbc:postgresql://{address}?user=ro&password=p@ss&currentSchema=T2,public\
         &stringtype=unspecified&reWriteBatchedInserts=true&useSSL=false"
    );
    let row = bench.first("select *, current_user::text as who from shop", &spring);
    assert_eq!(row, r#"{"id":1,"name":"second","who":"ro"}"#);
    let folder = bench.database.folder.path().display();
    let by_socket = format!(
        "postgres:///shop?user=ro&host={folder}&port={}",
        bench.database.port
    );
    bench.try_url(&by_socket).ok();
    bench.the_password_may_come_from_elsewhere(&format!("postgres://app@{address}"), "PGPASSWORD");
}

fn pgbouncer_shares_one_connection_and_keeps_no_setting(bench: &Bench) {
    let pooler = PgBouncer::start(&bench.database);
    let state = || {
        let question = "select pg_backend_pid(), (select count(*) from pg_prepared_statements), \
            (select string_agg(name || '=' || setting, ' ' order by name) from pg_settings)";
        let mut psql = bench.cli.command(program("psql").to_str().unwrap());
        let url = pooler.url.replace(&format!(":{SQL_PASSWORD}"), "");
        succeed(
            psql.env("PGPASSWORD", SQL_PASSWORD)
                .args(["-XAt", &url, "-c", question]),
        )
    };
    let before = state();
    let flags = format!(
        "--sql-url {}?currentSchema=public --sql-zone +02:00",
        pooler.url
    );
    let query = "select id, 'a'::code as code, to_timestamp(0) as at from shop";
    let row = r#"{"id":1,"code":"a","at":"1970-01-01 02:00:00+02"}"#;
    assert_eq!(bench.first(query, &flags), row);
    let keys = "cache:shop:1 cache:shop:2 cache:shop:3 cache:shop:x";
    let source = "$K --query-one 'select * from shop where id = {id}' --concurrency 4";
    let ran = bench
        .cli
        .run(&format!("refresh {keys} {source} {flags} --json"));
    ran.exits(1).counts(&[("refreshed", 3), ("gone", 1)]);
    assert_eq!(state(), before);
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
