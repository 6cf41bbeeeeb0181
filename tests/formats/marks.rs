//! What is proven, what is marked, and what every writer does about a mark.

use super::{Shop, item};
use crate::support::*;

/// Items 1 to 20 are cached with no promotion. Of the other ten, the even ones have one.
pub fn promotions() -> Shop {
    let shop = Shop::with(
        "price decimal(8,2), promotion_price decimal(8,2)",
        30,
        |id| {
            let promotion = if id > 20 && id % 2 == 0 {
                "9.5"
            } else {
                "null"
            };
            format!("{id}.5,{promotion}")
        },
    );
    shop.cache(20, |id| priced(id, "null"));
    shop
}

pub fn priced(id: u32, promotion: &str) -> String {
    format!(r#""price":["java.math.BigDecimal",{id}.5],"promotionPrice":{promotion}"#)
}

pub const PROMOTION: &str = r#"["java.math.BigDecimal",9.5]"#;

#[test]
fn the_refusal_names_the_member_the_keys_the_spellings_and_both_cures() {
    let shop = promotions();
    shop.init().prints("promotionPrice");
    shop.cli
        .run("preheat")
        .exits(2)
        .says("promotionPrice is unproven for 5 rows (item:22, item:24, item:26, ...)")
        .says(r#"writes ["java.math.BigDecimal",9.5]"#)
        .says(r#"<promotion_price:string> writes "9.5""#)
        .says("delete the word unproven")
        .says("run cachectl init --update")
        .says("--skip-bad to write the other 25 rows");
    assert_eq!(shop.redis.size(), 0);

    let report = shop.cli.run("preheat --skip-bad --json").exits(1).json();
    assert_eq!(
        (&report["written"], &report["rejected"]),
        (&25.into(), &5.into())
    );
    shop.assert_holds(21, &priced(21, "null"));

    let accepted = shop.cli.read("cachectl.toml").replace(":unproven ", ":");
    shop.cli
        .write("cachectl.toml", accepted)
        .run("preheat")
        .ok();
    shop.assert_holds(22, &priced(22, PROMOTION));
}

#[test]
fn every_writer_leaves_a_row_that_needs_a_guess() {
    let shop = promotions();
    shop.init();
    let good = item(22, &priced(22, r#"["java.math.BigDecimal",7]"#));
    shop.redis.set("item:22", &good);
    for (line, exit) in [
        ("refresh item:22", 2),
        ("sync --existing-only=false", 1),
        ("get item:24 --load", 2),
        (
            r#"refresh item:22 --exec 'echo {\"id\":22,\"name\":\"x\",\"price\":1,\"promotion_price\":2}'"#,
            2,
        ),
    ] {
        let ran = shop.cli.run(&format!("{line} --json")).exits(exit);
        assert!(ran.stdout.contains("promotionPrice is unproven"), "{ran}");
        assert_eq!(shop.redis.get("item:22").as_ref(), Some(&good), "{line}");
        assert_eq!(shop.redis.get("item:24"), None, "{line}");
    }
    shop.assert_holds(23, &priced(23, "null"));
    shop.cli
        .run("verify --compare-data --json")
        .exits(1)
        .counts(&[("ok", 25), ("different", 1), ("missing", 4)]);
}

#[test]
fn learn_writes_its_guess_with_a_warning_unless_it_is_strict() {
    let shop = promotions();
    let learn = "preheat --key item:{id} --query 'select * from item' --learn";
    shop.cli
        .run(&format!("{learn} --strict"))
        .exits(2)
        .says("is unproven for 5 rows")
        .says("run this again");
    assert_eq!(shop.redis.size(), 20);
    shop.cli
        .run(learn)
        .ok()
        .says("warning: undecided: promotionPrice")
        .says(r#""promotionPrice":unproven "#);
    shop.assert_holds(22, &priced(22, PROMOTION));
}

#[test]
fn each_database_finds_the_one_telling_key() {
    for database in [
        Database::mariadb(),
        Database::postgres(),
        Database::sqlite(),
    ] {
        let shop = Shop::on(database);
        let columns = "ends date, price decimal(8,2), list_price decimal(8,2), rating varchar(9), open boolean";
        shop.create(columns, 9000, |id| {
            let ends = if id > 6000 || id == 5000 {
                "'2024-03-15'"
            } else {
                "null"
            };
            let list_price = if id % 4000 == 0 || id > 8000 { 1 } else { id };
            let rating = if id % 4001 == 0 {
                "PG-13"
            } else {
                ["G", "R"][id as usize % 2]
            };
            format!("{ends},{id}.25,{list_price}.25,'{rating}',true")
        });
        let members = |id: u32| {
            let ends = if id > 6000 || id == 5000 {
                "[2024,3,15]"
            } else {
                "null"
            };
            let rating = if id.is_multiple_of(4001) {
                "PG_13"
            } else {
                ["G", "R"][id as usize % 2]
            };
            format!(r#""ends":{ends},"price":{id}.25,"rating":"{rating}","open":true"#)
        };
        shop.cache(6000, members);
        shop.init();
        shop.cli.run("preheat").ok();
        for id in [1, 6001, 8002, 9000] {
            shop.assert_holds(id, &members(id));
        }
    }
}

#[test]
fn a_member_that_is_left_out_of_every_live_value_is_not_dropped() {
    let shop = Shop::with("note text, sale_ends datetime", 24, |id| {
        let note = if id % 2 == 0 { "null" } else { "'new'" };
        format!(
            "{note},{}",
            if id > 22 {
                "'2024-03-15 10:20:31'"
            } else {
                "null"
            }
        )
    });
    shop.cache(20, |id| {
        if id % 2 == 0 { "" } else { r#""note":"new""# }.to_owned()
    });
    shop.init();
    shop.cli
        .run("preheat --skip-bad")
        .exits(1)
        .says("saleEnds is unproven for 2 rows");
    shop.assert_holds(22, "");
    assert_eq!(shop.redis.get("item:23"), None);
}

#[test]
fn two_columns_that_fit_equally_hold_up_only_the_rows_in_which_they_differ() {
    let shop = Shop::with("price real, original_price real", 30, |id| {
        format!("{id}.5,{}.5", if id > 25 { 99 } else { id })
    });
    shop.cache(20, |id| format!(r#""price":{id}.5"#));
    shop.init();
    let ran = shop
        .cli
        .run("preheat --skip-bad")
        .exits(1)
        .says("price is unproven for 5 rows");
    ran.says("<price:number?> writes 26.5")
        .says("<original_price:number?> writes 99.5");
    assert_eq!(shop.redis.size(), 25);
}

#[test]
fn one_old_value_does_not_prove_another_column() {
    let shop = Shop::with("price real, original_price real", 20, |id| {
        format!("{}.5,{id}.5", if id == 7 { 1 } else { id })
    });
    shop.cache(20, |id| format!(r#""price":{id}.5"#));
    shop.init();
    shop.cli
        .run("preheat --skip-bad")
        .exits(1)
        .says("price is unproven for 1 row (item:7)");
}

#[test]
fn a_column_that_takes_the_place_of_another_is_not_outvoted() {
    let is_on_sale = |id: u32| id.is_multiple_of(10);
    let shop = Shop::with("price real, sale real", 40, |id| {
        format!(
            "{id}.5,{}",
            if is_on_sale(id) {
                format!("{id}.25")
            } else {
                "null".into()
            }
        )
    });
    shop.cache(40, |id| {
        format!(r#""price":{id}.{}"#, if is_on_sale(id) { 25 } else { 5 })
    });
    shop.cli.run("init").ok();
    let before = shop.redis.snapshot();
    shop.cli
        .run("sync --json")
        .exits(1)
        .counts(&[("same", 36), ("refused", 4)]);
    assert_eq!(shop.redis.snapshot(), before);
}

#[test]
fn a_difference_that_follows_a_rule_is_a_mapping_and_a_scattered_one_is_age() {
    let ratings = ["G", "PG", "PG-13", "R", "NC-17"];
    let rating = |id: u32| ratings[id as usize % 5];
    let shop = Shop::with("rating text", 100, |id| format!("'{}'", rating(id)));
    shop.cache(100, |id| {
        format!(
            r#""rating":"{}""#,
            if id == 5 {
                "R".into()
            } else {
                rating(id).replace('-', "_")
            }
        )
    });
    shop.cli.run("init").ok();
    shop.cli
        .run("sync --json")
        .ok()
        .counts(&[("same", 99), ("updated", 1)]);
    shop.assert_holds(5, r#""rating":"G""#);
    shop.database
        .run("update item set rating = 'X-1' where id = 2");
    shop.cli
        .run("sync")
        .exits(1)
        .says("holds X-1, which its enum(..) does not list")
        .says("init --update");
    shop.assert_holds(2, r#""rating":"PG_13""#);
}

#[test]
fn rows_that_have_all_moved_on_to_another_state_are_out_of_date() {
    let shop = Shop::with("state text", 30, |id| {
        if id > 24 { "'CLOSED'" } else { "'OPEN'" }.into()
    });
    shop.cache(30, |_| r#""state":"OPEN""#.into());
    shop.cli.run("init").ok();
    shop.cli
        .run("sync --json")
        .ok()
        .counts(&[("same", 24), ("updated", 6)]);
}

#[test]
fn a_constant_is_doubted_only_for_rows_unlike_the_samples() {
    let shop = Shop::with("country text, stock int", 24, |id| match id {
        23 => "'DE',5".into(),
        24 => "'CN',0".into(),
        _ => format!("'CN',{id}"),
    });
    let members = |id| format!(r#""stock":{id},"currency":"CNY","soldOut":false,"distance":null"#);
    shop.cache(20, members);
    shop.init();
    shop.cli
        .run("preheat --skip-bad")
        .exits(1)
        .says("currency is unproven for 1 row (item:23)")
        .says("soldOut is unproven for 1 row (item:24)");
    shop.assert_holds(22, &members(22));
}

#[test]
fn an_ordinary_cache_has_no_mark() {
    let shop = Shop::with(
        "password text, note text, created datetime, updated datetime, deleted boolean",
        60,
        |id| {
            let note = if id % 3 == 0 {
                "null".into()
            } else {
                format!("'Note {id}'")
            };
            let updated = if id > 40 { 2025 } else { 2024 };
            format!(
                "'p{id}',{note},'2024-03-15 10:20:{:02}','{updated}-03-15 10:20:{0:02}',{}",
                id % 60,
                u8::from(id > 50)
            )
        },
    );
    let members = |id: u32| {
        let note = if id.is_multiple_of(3) {
            "null".into()
        } else {
            format!("\"Note {id}\"")
        };
        let updated = if id > 40 { 2025 } else { 2024 };
        format!(
            r#""@type":"a.Item","password":null,"note":{note},"created":"2024-03-15T10:20:{:02}","updated":"{updated}-03-15T10:20:{0:02}","deleted":{},"distance":null"#,
            id % 60,
            id > 50
        )
    };
    shop.cache(30, members);
    shop.init().never("check:");
    assert!(!shop.cli.read("cachectl.toml").contains("unproven"));
    shop.cli.run("preheat").ok();
    shop.assert_holds(59, &members(59));
}

#[test]
fn an_empty_list_is_written_as_the_live_values_have_it_or_not_at_all() {
    let shop = Shop::with("tags text", 30, |id| match id {
        21 | 22 => "''".into(),
        23 | 24 => "null".into(),
        _ => format!("'a,t{id}'"),
    });
    let members = |id| match id {
        21..=24 => r#""tags":[]"#.to_owned(),
        _ => format!(r#""tags":["a","t{id}"]"#),
    };
    shop.cache(20, members);
    shop.init();
    shop.cli
        .run("preheat --skip-bad")
        .exits(1)
        .says("tags is unproven for 4 rows");

    shop.redis.tell("FLUSHALL");
    shop.cache(21, members);
    shop.init();
    shop.cli
        .run("preheat --skip-bad")
        .exits(1)
        .says("tags is unproven for 2 rows (item:23, item:24)");
    shop.assert_holds(22, &members(22));

    shop.cache(23, members);
    shop.init();
    shop.cli.run("preheat").ok();
    shop.assert_holds(24, &members(24));
}

#[test]
fn a_format_that_reproduces_no_live_value_is_not_learned() {
    let shop = Shop::with("price int", 40, |id| id.to_string());
    shop.cache(30, |id| {
        format!(r#""price":{id},"metadata":{{"trace":"t{}"}}"#, id * 7)
    });
    let before = shop.redis.snapshot();
    let ran = shop
        .cli
        .run("preheat --key item:{id} --query 'select * from item' --learn");
    ran.exits(2)
        .says("reproduces 0 of 30")
        .says("no column gives metadata");
    assert_eq!(shop.redis.snapshot(), before);
}

#[test]
fn only_missing_leaves_a_counter_to_the_application() {
    let shop = Shop::with("stock int", 2, |_| "100".into());
    let config = "[cache.stock]\nkey = 'stock:{id}'\nquery = 'select * from item'\nvalue = 'stock'\n\
                  envelope = 'none'\nttl = 'never'\nonly = 'missing'\n";
    shop.cli.write("cachectl.toml", config);
    shop.redis.set("stock:1", "70");
    shop.cli
        .run("verify --json")
        .exits(1)
        .counts(&[("ok", 1), ("missing", 1)]);
    for line in [
        "preheat",
        "preheat --only stale",
        "preheat --allow layout",
        "sync",
        "sync --within 1h",
        "refresh stock:1",
        "get stock:1 --load",
        "verify --compare-data",
    ] {
        shop.cli.run(line).ok();
        assert_eq!(
            shop.redis.values("stock:", 2),
            [Some("70".into()), Some("100".into())],
            "{line}"
        );
    }
    shop.cli
        .run("sync --changes - --on-change delete")
        .exits(2)
        .says("only = \"missing\"");
    shop.cli.run("put stock:1 50").ok();
    assert_eq!(shop.redis.get("stock:1").unwrap(), "50");
    shop.cli
        .write("cachectl.toml", config.replace("'missing'", "'stale'"))
        .run("preheat")
        .exits(2)
        .says("line 7");
}
