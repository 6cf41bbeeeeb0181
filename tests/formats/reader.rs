//! `--reader`: the application's own deserializer as the judge.

use std::process::Command;

use super::{Shop, item};
use crate::support::*;

const CLASS_PATH: &str = "/usr/share/java/jackson-databind.jar:/usr/share/java/jackson-core.jar:\
                          /usr/share/java/jackson-annotations.jar:classes";

/// What the Java application caches for the rows that meet a condition.
fn as_java_caches(shop: &Shop, condition: &str) -> Vec<String> {
    let rows = shop
        .database
        .run(&format!("select * from item where {condition} order by id"));
    let mut java: Command = shop.cli.command("java");
    java.args([
        "-Duser.timezone=Asia/Shanghai",
        "-cp",
        CLASS_PATH,
        "com.shop.Product",
    ]);
    succeed(java.args(rows.lines()))
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn jackson_reads_all_that_is_written_from_init_to_following() {
    let shop = Shop::on(Database::mariadb_with_log(""));
    let Shop {
        redis,
        database,
        cli,
    } = &shop;
    shop.create(
        "price decimal(8,2), promotion_price decimal(8,2), promotion_ends datetime",
        38,
        |id| match id {
            ..=26 => format!("{id}.90,null,null"),
            _ => format!("{id}.90,999.00,'2024-03-15 10:20:{id}'"),
        },
    );
    cli.shell(&format!(
        "javac -cp {CLASS_PATH} -d classes '{ROOT}/tests/data/Product.java'"
    ))
    .ok();
    let cached = as_java_caches(&shop, "id <= 20");
    redis.fill("item:", 20, |id| cached[id as usize - 1].clone());
    cli.run("init").ok();
    let reader =
        format!("reader = \"java -cp {CLASS_PATH} '{ROOT}/examples/JacksonReader.java'\"\n");
    cli.write("cachectl.toml", reader + &cli.read("cachectl.toml"));

    cli.run("preheat")
        .exits(2)
        .says("promotionPrice is unproven for 12 rows")
        .says("cachectl init --update");
    // The best guess for the date is wrong, and Jackson says so.
    cli.write(
        "guess.toml",
        cli.read("cachectl.toml").replace(":unproven ", ":"),
    );
    cli.run("preheat --config guess.toml")
        .exits(2)
        .says("item:27")
        .says("com.fasterxml.jackson");
    assert_eq!(redis.size(), 20);

    redis.set("item:27", &as_java_caches(&shop, "id = 27")[0]);
    cli.run("init --update")
        .ok()
        .prints("settled promotionPrice")
        .prints("settled promotionEnds");
    cli.run("preheat").ok();
    let follower = cli.spawn("sync --follow");
    wait_until("the first pass is done", || {
        follower.stdout().contains("38 same")
    });
    database
        .run("update item set promotion_price = 5.50, promotion_ends = '1900-01-01' where id = 1");
    let expected: Vec<_> = as_java_caches(&shop, "true")
        .into_iter()
        .map(Some)
        .collect();
    wait_until("the change is cached", || {
        redis.values("item:", 38) == expected
    });
    drop(follower);
    cli.run("verify --compare-data --json")
        .ok()
        .counts(&[("ok", 38)]);

    redis.set(
        "item:2",
        cached[1].replace(r#"["java.math.BigDecimal",2.90]"#, "2.90"),
    );
    let ran = cli
        .run("verify --json")
        .exits(1)
        .counts(&[("ok", 37), ("unreadable", 1)]);
    ran.prints("com.fasterxml.jackson");
}

const SOURCE: &str = "--key item:{id} --query 'select * from item' --envelope none --ttl never";

#[test]
fn a_refusal_is_a_bad_row_for_every_writer() {
    let shop = Shop::with("price int", 5, |id| id.to_string());
    let script = "echo started >> starts\nwhile read -r value; do case $value in *'\"price\":3'*) echo too dear;; *) echo ok;; esac; done";
    let run = |line: &str| shop.cli.run(&format!("{line} --reader 'sh reader.sh'"));
    shop.cli.write("reader.sh", script);
    run(&format!("preheat {SOURCE}"))
        .exits(2)
        .says("row 3 of the query: item:3")
        .says("too dear")
        .says("--skip-bad");
    assert_eq!(
        (shop.redis.size(), shop.cli.read("starts").as_str()),
        (0, "started\n")
    );
    run(&format!("preheat {SOURCE} --dry-run"))
        .exits(2)
        .says("too dear");
    run(&format!("preheat {SOURCE} --skip-bad"))
        .exits(1)
        .says("too dear");
    run(&format!("sync {SOURCE} --existing-only=false"))
        .exits(1)
        .prints("refused");
    run(&format!("refresh item:3 {SOURCE}")).exits(2);
    run(&format!("get item:3 {SOURCE}")).exits(2);
    run(&format!(
        "put item:3 '{}' --envelope none",
        item(3, r#""price":3"#)
    ))
    .exits(2);
    run("put item:1 --set price=3 --envelope none")
        .exits(2)
        .says("too dear");
    shop.redis.set("plain:3", r#"{"price":3}"#);
    run("promote plain:3").exits(2);
    assert_eq!(shop.redis.get("item:3"), None);
    [1, 2, 4, 5]
        .into_iter()
        .for_each(|id| shop.assert_holds(id, &format!(r#""price":{id}"#)));
}

#[test]
fn a_reader_that_dies_hangs_or_talks_nonsense_stops_every_write() {
    let shop = Shop::with("price int", 5, |id| id.to_string());
    for (script, said) in [
        ("echo 'no such class' >&2; exit 1", "no such class"),
        ("read -r value; echo ok", "before it had answered"),
        ("no-such-program", "not found"),
        ("sleep 60", "gave no answer in 1s"),
        ("cat", "the value that it was given"),
        ("while read -r value; do echo; done", "an empty line"),
        ("yes ok", "more lines than it was given"),
        (
            "while read -r value; do echo ok; echo ok; done",
            "more lines than it was given",
        ),
        ("cat /dev/zero", "a line with no end"),
    ] {
        shop.cli.write("reader.sh", script);
        for command in [
            "preheat --skip-bad",
            "sync --existing-only=false",
            "refresh item:1 item:2",
        ] {
            let line = format!("{command} {SOURCE} --load-timeout 1s --reader 'exec sh reader.sh'");
            shop.cli
                .run(&line)
                .exits(3)
                .says("--reader command")
                .says(said);
            assert_eq!(shop.redis.size(), 0, "{script}: {command}");
        }
    }
}
