//! `--changes`: Debezium's, Canal's and Maxwell's lines.

use std::fs::File;
use std::io::Write;

use super::{Service, Shop, Site};
use crate::support::*;

fn maxwell(table: &str, row: &str) -> String {
    format!(
        r#"{{"database":"shop","table":"{table}","type":"update","ts":1700000000,"data":{row}}}"#
    )
}

#[test]
fn a_pipe_is_followed_until_it_ends() {
    let shop = Shop::new(Database::sqlite());
    shop.cli.shell("mkfifo changes").ok();
    let service = Service::start(&shop.cli, "--changes changes --yes --recheck 100ms");
    let mut pipe = File::options()
        .write(true)
        .open(shop.cli.path("changes"))
        .unwrap();
    let debezium =
        r#"{"payload":{"before":{"id":3},"after":{"id":4},"op":"u","source":{"table":"product"}}}"#;
    let canal =
        r#"{"data":[{"id":"9","product_id":"2"}],"table":"sku","type":"INSERT","isDdl":false}"#;
    for (change, line, key, payload) in [
        (
            "update product set price = 11 where id = 1",
            maxwell("product", r#"{"id":1,"price":"never read"}"#),
            "p:1",
            r#"{"id":1,"price":11,"stock":null}"#,
        ),
        (
            "insert into sku values (9, 2, 5)",
            canal.to_owned(),
            "p:2",
            r#"{"id":2,"price":20,"stock":5}"#,
        ),
        (
            "update product set id = 4 where id = 3",
            debezium.to_owned(),
            "p:4",
            r#"{"id":4,"price":30,"stock":null}"#,
        ),
    ] {
        shop.database
            .run(&format!("pragma busy_timeout = 60000; {change}"));
        writeln!(pipe, "{line}").unwrap();
        wait_until(payload, || {
            shop.redis
                .get(key)
                .is_some_and(|value| value.contains(payload))
        });
    }
    writeln!(pipe, "{}", maxwell("orders", r#"{"id":1}"#)).unwrap();
    drop(pipe);
    let ran = service.running.wait().ok();
    ran.says("changes in shop.orders are passed over")
        .never("full scan because");
    assert_eq!(shop.redis.get("p:3"), None);
}

#[test]
fn an_unreadable_line_is_named_and_stops_nothing() {
    let (redis, cli) = setup();
    for id in 1..=3 {
        redis.set(format!("k:{id}"), "cached");
    }
    let change = |id: u32| maxwell("t", &format!(r#"{{"id":{id}}}"#)).into_bytes();
    let secret = br#"{"password":"hunter"#.to_vec();
    let lines = [
        change(1),
        secret,
        b"\xff".to_vec(),
        vec![b'x'; 17 << 20],
        change(2),
    ];
    cli.write("changes", lines.join(&b"\r\n"[..]));
    let ran = cli.run(
        "sync --changes changes --key k:{id} --table t --on-change delete --recheck 0s --json",
    );
    let ran = ran
        .exits(1)
        .says("changes line 2")
        .says("line 4 is passed over: it is longer");
    let ran = ran
        .says("3 lines could not be read")
        .says("changes were missed")
        .never("hunter");
    assert_eq!(ran.json()["rounds"][0]["kind"], "changes");
    assert_eq!(redis.ask::<Vec<String>>("KEYS *"), ["k:3"]);
}

#[test]
fn copies_share_the_lines_of_several_caches_on_a_cluster() {
    let cluster = Cluster::start();
    let cli = Cli::at(&cluster.url());
    let cache = |name: &str, action: &str| {
        format!(
            "[cache.{name}]\nkey = '{name}:{{id}}'\ntable = 't:id=shop'\non-change = '{action}'\n"
        )
    };
    cli.write(
        "cachectl.toml",
        cache("a", "expire") + &cache("b", "delete"),
    );
    cli.write("shops.csv", shops(600));
    cli.shell("cachectl preheat shops.csv --cache a; cachectl preheat shops.csv --cache b")
        .ok();
    let copies = [0, 1].map(|half| {
        let ids = (1..=600).filter(|id| id % 2 == half);
        let lines: Vec<String> = ids
            .map(|id| maxwell("t", &format!(r#"{{"id":0,"shop":{id}}}"#)))
            .collect();
        cli.write(&format!("half{half}"), lines.join("\n"));
        cli.spawn(&format!("sync --changes half{half} --recheck 50ms"))
    });
    for copy in copies {
        copy.wait().ok();
    }
    assert_eq!(cluster.size(), 600);
    let ran = cli.run("verify shops.csv --cache a --fresh-for 1s --json");
    ran.exits(1).counts(&[("stale", 600)]);
}

#[test]
fn a_change_that_leaves_its_key_stale_names_the_key_and_the_cause() {
    let shop = Shop::new(Database::sqlite());
    let payload = r#"{"tier":<price:enum(10="A",20="B",30="C")>}"#;
    let cache = format!("--key e:{{id}} --query 'select * from product' --payload '{payload}'");
    shop.cli.shell("mkfifo changes").ok();
    let service = Service::start(&shop.cli, &format!("{cache} --changes changes"));
    let mut pipe = File::options()
        .write(true)
        .open(shop.cli.path("changes"))
        .unwrap();
    for (id, change, words) in [
        (
            1,
            "update product set price = 11",
            "e:1: the query's row: tier is unproven: column price holds 11",
        ),
        (2, "delete from product", "; e:2: "),
    ] {
        shop.database.run(&format!("{change} where id = {id}"));
        writeln!(pipe, "{}", maxwell("product", &format!(r#"{{"id":{id}}}"#))).unwrap();
        service.logs(words);
    }
    drop(service);

    let pass = shop.cli.run(&format!("sync {cache}")).exits(1);
    pass.says("tier is unproven for 1 row (e:1)")
        .prints("1 bad row rejected");
}

#[test]
fn warnings_go_on_in_a_service_that_makes_no_passes() {
    let (_redis, cli) = setup();
    let tables: Vec<String> = (0..60).map(|number| format!("--table t{number}")).collect();
    cli.shell("mkfifo changes").ok();
    let flags = format!(
        "--changes changes --key k:{{id}} --on-change delete {}",
        tables.join(" ")
    );
    let service = Service::start(&cli, &flags);
    let mut pipe = File::options()
        .write(true)
        .open(cli.path("changes"))
        .unwrap();
    for number in 0..60 {
        writeln!(pipe, r#"{{"table":"t{number}","type":"table-alter"}}"#).unwrap();
        service.logs(&format!("may have changed t{number}; their keys"));
        if number % 20 == 19 {
            let logged = format!("missed, because a statement may have changed t{number}\n");
            service.logs(&logged);
        }
    }
    wait_until("they are counted", || {
        metric(service.port, "missed_total") > 0.0
    });
    assert!(!http(service.port, "/metrics").contains("last_pass"));
}

#[test]
fn a_line_of_many_rows_needs_memory_in_proportion() {
    let (redis, cli) = setup();
    redis.fill("k:", 9, |_| "cached".to_owned());
    let rows: Vec<String> = (0..1_400_000)
        .map(|row| format!(r#"{{"id":{}}}"#, row % 9 + 1))
        .collect();
    cli.write("changes", maxwell("t", &format!("[{}]", rows.join(","))));
    let time = program("time").display().to_string();
    cli.shell(&format!(
        "{time} -f %M -o peak cachectl sync --changes changes --key k:{{id}} --table t --on-change delete --recheck 0s"
    )).ok();
    assert_eq!(redis.size(), 0);
    let peak_kib: u32 = cli.read("peak").trim().parse().unwrap();
    assert!(peak_kib < 120_000, "{peak_kib} KiB");
}

#[test]
fn a_compressed_file_of_changes_is_read() {
    let shop = Shop::new(Database::sqlite());
    shop.cli.run("sync --yes").ok();
    shop.cli
        .write("changes", maxwell("product", r#"{"id":1}"#) + "\n");
    shop.cli.shell("gzip changes").ok();
    shop.cli
        .run("sync --changes changes.gz --yes --recheck 0s")
        .ok()
        .prints("changes to");
}

#[test]
fn every_key_that_fits_is_deleted_or_expired() {
    let (redis, cli) = setup();
    let fill = || {
        for key in [
            "page:1:1",
            "page:1:2",
            "page:2:1",
            "page:3:1",
            "page:*:1",
            "page:1:1:x",
        ] {
            redis.set(key, envelope("1", now() + HOUR));
        }
    };
    let left_after = |lines: &[String], flags: &str| {
        fill();
        cli.write("changes", lines.join("\n"));
        let cache = "--key page:{shop}:{n} --recheck 0s";
        cli.run(&format!("sync --changes changes {cache} {flags}"))
            .ok();
        let mut keys: Vec<String> = redis.ask("KEYS *");
        keys.retain(|key| parts(&redis, key).1 > now());
        keys.sort();
        keys.join(" ")
    };
    let shop = |id: &str| maxwell("shop", &format!(r#"{{"id":{id}}}"#));
    for action in ["delete", "expire"] {
        let by_shop = format!("--table shop:shop=id --on-change {action}");
        assert_eq!(
            left_after(&[shop("1")], &by_shop),
            "page:*:1 page:1:1:x page:2:1 page:3:1"
        );
        assert_eq!(
            left_after(&[shop("1"), shop("3")], &by_shop),
            "page:*:1 page:1:1:x page:2:1"
        );
        assert_eq!(
            left_after(&[shop(r#""*""#)], &by_shop),
            "page:1:1 page:1:1:x page:1:2 page:2:1 page:3:1"
        );
        let all = format!("--table shop:all --on-change {action}");
        assert_eq!(left_after(&[shop("9")], &all), "page:1:1:x");
        let truncated = r#"{"table":"shop","type":"TRUNCATE","isDdl":true}"#.to_owned();
        assert_eq!(left_after(&[truncated], &all), "page:1:1:x");
    }
}

/// The catalog says what Debezium's numbers and stand-ins mean.
#[test]
fn debeziums_lines_are_read_with_the_tables_catalog() {
    let site = Site::new(Database::postgres());
    site.database.run(
        "create table sale (id int primary key, shop int not null default 7, day date, n numeric(9,2))",
    );
    let reached = |key: &str, row: &str| {
        let keys = ["k:7", "k:2024-02-03", "k:19.90"];
        keys.iter().for_each(|key| site.redis.set(key, "cached"));
        let source = r#""source":{"connector":"postgresql","schema":"public","table":"sale"}"#;
        site.cli.write("changes", format!("{{{row},{source}}}"));
        let flags = "--changes changes --table sale --on-change delete --recheck 0s";
        let ran = site.cli.run(&format!("sync {flags} --key k:{{{key}}}"));
        let gone = keys.into_iter().filter(|key| site.redis.get(key).is_none());
        (gone.collect::<Vec<_>>().join(" "), ran)
    };
    let inserted = r#""op":"c","after":{"id":1,"shop":7,"day":19756,"n":19.9}"#;
    assert_eq!(reached("day", inserted).0, "k:2024-02-03");
    assert_eq!(reached("n", inserted).0, "k:19.90");

    let deleted = r#""op":"d","before":{"id":1,"shop":7,"day":null,"n":null}"#;
    let (gone, ran) = reached("shop", deleted);
    assert_eq!(gone, "");
    ran.exits(1)
        .says("does not say what shop held before")
        .says("replica identity");
    site.database.run("alter table sale replica identity full");
    assert_eq!(reached("shop", deleted).0, "k:7");
}
