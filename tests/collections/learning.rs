//! `init` and `--learn` on hashes, lists and arrays of rows.

use std::collections::BTreeMap;

use crate::support::*;

const ROWS: u32 = 24;

fn shop_with_table() -> (Redis, Cli, Database) {
    let (redis, database) = (Redis::start(), Database::sqlite());
    let row = |id: u32| {
        let code = if id > 20 {
            format!("00{id}")
        } else {
            (id * 11).to_string()
        };
        format!(
            "({id}, {}, 'Shop {id}', '{code}', {}, '2026-01-{id:02} 10:00:00')",
            id % 3 + 1,
            place(id)
        )
    };
    let rows: Vec<String> = (1..=ROWS).map(row).collect();
    database.run(&format!(
        "create table shop (id integer primary key, type_id int, name text, code text, sort int, created_at datetime); \
         create table shop_type (id integer primary key, name text); insert into shop_type values (1, 'a'), (2, 'b'), (3, 'c'); \
         insert into shop values {}",
        rows.join(",")
    ));
    let cli = Cli::at(&redis.url()).with("CACHECTL_SQL_URL", &database.url);
    (redis, cli, database)
}

fn place(id: u32) -> u32 {
    id * 7 % 25
}

/// As the application names and spells them.
fn members(id: u32, quote: &str) -> Vec<(&'static str, String)> {
    let code = if id > 20 {
        format!("00{id}")
    } else {
        (id * 11).to_string()
    };
    vec![
        ("id", id.to_string()),
        ("typeId", (id % 3 + 1).to_string()),
        ("name", format!("{quote}Shop {id}{quote}")),
        ("code", format!("{quote}{code}{quote}")),
        (
            "createdAt",
            format!("{quote}2026-01-{id:02}T10:00:00{quote}"),
        ),
    ]
}

fn object(id: u32) -> String {
    let members = members(id, "\"").into_iter();
    let members: Vec<String> = members
        .map(|(name, value)| format!("\"{name}\":{value}"))
        .collect();
    format!("{{{}}}", members.join(","))
}

/// The objects of one type, or of all, in the order of their `sort`.
fn objects(type_id: Option<u32>) -> Vec<String> {
    let ids = (1..=ROWS).filter(|id| type_id.is_none_or(|wanted| id % 3 + 1 == wanted));
    let mut ids: Vec<u32> = ids.collect();
    ids.sort_by_key(|id| place(*id));
    ids.into_iter().map(object).collect()
}

fn push(redis: &Redis, key: &str, elements: Vec<String>) {
    redis::cmd("RPUSH")
        .arg(key)
        .arg(elements)
        .exec(&mut redis.connect())
        .unwrap();
}

#[test]
fn a_hash_that_holds_a_row_is_recognised_bare_or_quoted() {
    for quote in ["", "\""] {
        for is_by_init in [true, false] {
            let (redis, cli, _database) = shop_with_table();
            for id in 1..=15 {
                let mut hset = redis::cmd("HSET");
                hset.arg(format!("shop:{id}")).arg(members(id, quote));
                if !quote.is_empty() {
                    hset.arg("note").arg("");
                }
                hset.exec(&mut redis.connect()).unwrap();
            }
            if is_by_init {
                cli.run("init").ok().prints("with 1 cache");
                redis.tell("FLUSHALL");
                cli.run("preheat").ok();
            } else {
                cli.run("preheat --key shop:{id} --query 'select * from shop' --learn --strict")
                    .ok()
                    .says("as = \"hash\"");
            }
            for id in 1..=ROWS {
                let live: BTreeMap<String, String> = redis.ask(&format!("HGETALL shop:{id}"));
                let wanted = members(id, quote)
                    .into_iter()
                    .map(|(name, value)| (name.to_owned(), value));
                assert_eq!(live, wanted.collect());
                assert_eq!(redis.pttl(&format!("shop:{id}")), -1);
            }
        }
    }
}

#[test]
fn init_finds_the_table_and_the_order_of_lists_and_arrays() {
    let (redis, cli, _database) = shop_with_table();
    let wrapped = |type_id| {
        format!(
            r#"["java.util.ArrayList",[{}]]"#,
            objects(Some(type_id)).join(",")
        )
    };
    let array = |type_id| format!("[{}]", objects(Some(type_id)).join(","));
    for type_id in 1..=2 {
        push(
            &redis,
            &format!("list:type:{type_id}"),
            objects(Some(type_id)),
        );
        redis.set(format!("spring:type:{type_id}"), wrapped(type_id));
        redis.set(
            format!("logical:type:{type_id}"),
            envelope(&array(type_id), now() + HOUR),
        );
    }
    push(&redis, "everything", objects(None));
    cli.run("init").ok().prints("with 4 caches");
    redis.tell("FLUSHALL");
    cli.run("preheat").ok();
    for type_id in 1..=3 {
        assert_eq!(
            redis.ask::<Vec<String>>(&format!("LRANGE list:type:{type_id} 0 -1")),
            objects(Some(type_id))
        );
        assert_eq!(
            redis.get(&format!("spring:type:{type_id}")),
            Some(wrapped(type_id))
        );
        assert_eq!(
            data(&redis, &format!("logical:type:{type_id}")),
            array(type_id)
        );
    }
    assert_eq!(
        redis.ask::<Vec<String>>("LRANGE everything 0 -1"),
        objects(None)
    );
    cli.run("init --update").ok().prints("nothing new");
    cli.run("sync --json").ok().counts(&[("same", 10)]);
}

#[test]
fn init_leaves_as_comments_what_it_cannot_prove() {
    let (redis, cli, _database) = shop_with_table();
    push(
        &redis,
        "featured",
        objects(None).into_iter().step_by(2).collect(),
    );
    redis.tell("ZADD ranking 1 a 2 b");
    redis.tell("GEOADD nearby 120.1 30.2 a");
    redis.tell("SADD ids 1 2 3");
    cli.run("init")
        .ok()
        .prints("with 0 caches, and 4 commented out");
    let file = cli.read("cachectl.toml");
    for line in [
        "#as = \"zset\"",
        "#position = ",
        "#as = \"set\"",
        "Add the WHERE",
    ] {
        assert!(file.contains(line), "{line}: {file}");
    }
}

#[test]
fn learn_takes_a_list_or_an_array_and_doubts_another_order() {
    for is_list in [true, false] {
        let (redis, cli, _database) = shop_with_table();
        let live = |type_id: u32| match is_list {
            true => redis
                .ask::<Vec<String>>(&format!("LRANGE t:{type_id} 0 -1"))
                .join(","),
            false => redis
                .get(&format!("t:{type_id}"))
                .unwrap()
                .replace(['[', ']'], ""),
        };
        for type_id in 1..=2 {
            let (key, objects) = (format!("t:{type_id}"), objects(Some(type_id)));
            match is_list {
                true => push(&redis, &key, objects),
                false => redis.set(key, format!("[{}]", objects.join(","))),
            }
        }
        let learn = |order: &str| {
            cli.run(&format!("preheat --key t:{{type_id}} --learn --strict --query 'select * from shop order by {order}'"))
        };
        learn("id").exits(2).says("another order");
        assert_eq!(redis.size(), 2);
        learn("sort").ok().says(if is_list {
            "as = \"list\""
        } else {
            "group = true"
        });
        assert_eq!(live(3), objects(Some(3)).join(","));
    }
}
