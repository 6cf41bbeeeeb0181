//! A server that is not set up is refused, and the statements that it is given are enough.

use super::Shop;
use crate::support::*;

/// Also runs them.
fn statements_given(shop: &Shop) -> Vec<String> {
    let ran = shop
        .cli
        .run("sync --follow --yes")
        .exits(2)
        .says("--changed-column");
    assert_eq!(shop.redis.size(), 0);
    let report = shop.cli.run("doctor --follow --json").exits(1).json();
    let finding = report["checks"].as_array().unwrap().last().unwrap();
    let lines = finding["fix"].as_str().unwrap().lines();
    let statements = lines.filter_map(|line| line.strip_suffix(';')?.rsplit_once(": "));
    let statements: Vec<String> = statements.map(|(_, sql)| sql.to_owned()).collect();
    for statement in &statements {
        assert!(ran.stderr.contains(statement), "{ran}");
        shop.database.run(statement);
    }
    statements
}

fn is_followed(shop: &Shop) {
    shop.cli
        .run("doctor --follow")
        .ok()
        .prints("log can be read");
    let _service = shop.follow("");
    shop.change("insert into sku values (1, 1, 1)");

    shop.database
        .run("create view offer as select * from product");
    let refused = |flags: &str| {
        shop.cli
            .run(&format!("sync --follow --yes {flags}"))
            .exits(2)
    };
    refused("--query 'select * from offer'")
        .says("offer is not a table")
        .says("--table");
    refused("--table absent").says("no table absent");
    refused("--table sku:id=produce_id")
        .says("no column produce_id")
        .says("product_id");

    let _service = shop.follow("--key v:{id} --query 'select * from offer' --table product");
    shop.database
        .run("update product set price = 77 where id = 2");
    wait_until("a view is followed by its table", || {
        data(&shop.redis, "v:2").contains("77")
    });
}

#[test]
fn mariadb() {
    mysql_family(
        Database::mariadb_with("--log-bin=log --server-id=1"),
        Database::mariadb(),
    );
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn mysql() {
    mysql_family(
        Database::mysql_with("--binlog-format=MIXED"),
        Database::mysql_with("--skip-log-bin"),
    );
}

fn mysql_family(mixed: Database, unlogged: Database) {
    let shop = Shop::new(mixed);
    let grant = "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO 'app'@'%'";
    assert_eq!(
        statements_given(&shop),
        ["SET GLOBAL binlog_format = 'ROW'", grant]
    );
    shop.database
        .run("revoke replication slave on *.* from app");
    assert_eq!(statements_given(&shop), [grant]);
    is_followed(&shop);

    let unlogged = Shop::new(unlogged);
    unlogged
        .cli
        .run("sync --follow --yes")
        .exits(2)
        .says("log_bin");
}

#[test]
fn postgres() {
    let mut shop = Shop::new(Database::postgres_with("-c max_replication_slots=3"));
    shop.database
        .run("alter table sku replica identity default");
    let expected = [
        "ALTER SYSTEM SET wal_level = logical",
        "ALTER ROLE app REPLICATION",
        "ALTER TABLE sku REPLICA IDENTITY FULL",
        "CREATE PUBLICATION cachectl FOR TABLE product, sku",
    ];
    assert_eq!(statements_given(&shop), expected);
    shop.database.restart();
    shop.database
        .run("alter publication cachectl drop table sku");
    assert_eq!(
        statements_given(&shop),
        ["ALTER PUBLICATION cachectl ADD TABLE sku"]
    );
    is_followed(&shop);

    shop.database
        .run(r#"create publication "it's ""ours""" for all tables"#);
    let _service = shop.follow(r#"--publication "it's \"ours\"""#);
    shop.change("delete from sku");

    shop.database.run(
        "create schema old; create table old.sku (id int primary key); \
         create publication few for table product where (id < 3), sku, old.sku where (id < 3)",
    );
    let filtered = shop.follow("--publication few").stop();
    filtered.says("has a WHERE for product").never("sku, so");

    let sync = |flags: &str| {
        shop.cli
            .run(&format!("sync --follow --yes {flags}"))
            .exits(2)
    };
    let pooler = PgBouncer::start(&shop.database);
    sync(&format!("--sql-url {}", pooler.url)).says("PostgreSQL itself");
    wait_until("only one slot is left", || {
        shop.database
            .run("select count(*) from pg_replication_slots")
            == "1"
    });
    shop.database
        .run("select pg_create_physical_replication_slot(name) from unnest('{a,b}'::name[]) name");
    let crowded = shop.cli.run("sync --follow --yes");
    crowded.exits(3).says("max_replication_slots");
}

#[test]
fn flags_that_cannot_work_are_refused_or_named() {
    let shop = Shop::new(Database::sqlite());
    let sync = |flags: &str| shop.cli.run(&format!("sync --yes {flags}"));
    sync("--follow").exits(2).says("--changed-column");
    sync("--follow --changes -").exits(2);
    sync("--changes absent.jsonl").exits(2).says("absent.jsonl");
    sync("--on-change expire").exits(2).says("--follow");
    sync("--changes - --key k:{id}")
        .exits(2)
        .says("--on-change");
    sync("--changes - --key k:{id} --on-change delete")
        .exits(2)
        .says("--table");
    sync("--changes - --on-change expire --envelope none")
        .exits(2)
        .says("--on-change delete");
    assert_eq!(shop.redis.size(), 0);
    let ran = sync("--table sku --recheck 1s --publication p").ok();
    ran.says("--table has no effect")
        .says("--recheck has no effect")
        .says("--publication has no effect");
}
