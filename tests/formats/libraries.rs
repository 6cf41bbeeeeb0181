//! The habits of particular libraries and languages.

use super::{Shop, item};
use crate::support::*;

const LEARN: &str = "preheat --key item:{id} --query 'select * from item' --learn";

#[test]
fn go_says_with_valid_whether_a_column_is_null() {
    let nick = |id: u32| match id % 3 {
        _ if id == 30 => Some(String::new()),
        0 => None,
        _ => Some(format!("n{id}")),
    };
    let members = |id| {
        let text = nick(id).unwrap_or_default();
        format!(
            r#""Nick":{{"String":"{text}","Valid":{}}},"Kind":{}"#,
            nick(id).is_some(),
            id % 2 + 1
        )
    };
    let shop = Shop::with("nick text, kind int", 30, |id| {
        format!(
            "{},{}",
            nick(id).map_or("null".into(), |text| format!("'{text}'")),
            id % 2 + 1
        )
    });
    for is_cached in [
        |_| true,
        |id: u32| id.is_multiple_of(3),
        |id: u32| !id.is_multiple_of(3),
    ] {
        shop.redis.tell("FLUSHALL");
        for id in (1..25).filter(|id| is_cached(*id)) {
            shop.redis.set(format!("item:{id}"), item(id, &members(id)));
        }
        shop.init();
        shop.cli.run("preheat").ok();
        (25..=30).for_each(|id| shop.assert_holds(id, &members(id)));
    }
}

#[test]
fn a_python_date_takes_its_box_with_it_when_it_is_null() {
    let shop = Shop::with("day date", 21, |id| {
        if id == 21 {
            "null".into()
        } else {
            format!("'2024-03-{id:02}'")
        }
    });
    let members =
        |id| format!(r#""day":{{"val":"2024-03-{id:02}","_spec_type":"date"}},"note":null"#);
    shop.cache(10, members);
    shop.init();
    shop.cli.run("preheat").ok();
    shop.assert_holds(20, &members(20));
    shop.assert_holds(21, r#""day":null,"note":null"#);
}

#[test]
fn a_json_cell_keeps_its_own_types() {
    let shop = Shop::on(Database::postgres());
    let cell = |id| {
        if id == 20 {
            r#"{"c":5,"w":"7"}"#.to_owned()
        } else {
            format!(r#"{{"c":"red{id}","w":{id}}}"#)
        }
    };
    shop.create("attrs jsonb", 20, |id| format!("'{}'", cell(id)));
    shop.cache(15, |id| format!(r#""attrs":{}"#, cell(id)));
    shop.init();
    shop.cli.run("preheat").ok();
    shop.assert_holds(20, r#""attrs":{"c":5,"w":"7"}"#);
}

#[test]
fn a_time_has_seconds_where_the_live_values_do() {
    let seconds = |id: u32| if id > 6 { id } else { 0 };
    let shop = Shop::with("opens time", 12, |id| {
        format!("'09:{id:02}:{:02}'", seconds(id) % 12)
    });
    let members = |id| match seconds(id) % 12 {
        0 => format!(r#""opens":"09:{id:02}""#),
        seconds => format!(r#""opens":"09:{id:02}:{seconds:02}""#),
    };
    shop.cache(6, members);
    shop.init();
    shop.cli
        .run("preheat --skip-bad")
        .exits(1)
        .says("opens is unproven for 5 rows");
    shop.cache(9, members);
    shop.init();
    shop.cli.run("preheat").ok();
    (1..=12).for_each(|id| shop.assert_holds(id, &members(id)));
}

#[test]
fn a_fraction_that_no_live_value_settles_is_not_guessed() {
    // As Django writes them: milliseconds only where there are any.
    let fraction = |id: u32| {
        if id > 20 {
            String::new()
        } else {
            format!(".{}0", 10 + id)
        }
    };
    let shop = Shop::with("at datetime", 22, |id| {
        format!("'2024-03-15 10:20:{id:02}{}'", fraction(id))
    });
    let members = |id| format!(r#""at":"2024-03-15T10:20:{id:02}{}""#, fraction(id));
    shop.cache(20, members);
    shop.init();
    shop.cli
        .run("preheat --skip-bad")
        .exits(1)
        .says("at is unproven for 2 rows");
    shop.cache(21, members);
    shop.init();
    shop.cli.run("preheat").ok();
    shop.assert_holds(22, &members(22));
}

/// The expected numbers are what `java.sql.Timestamp.valueOf(..).getTime()` gives on Java 17.
#[test]
fn an_old_date_is_written_as_java_has_it() {
    let (redis, cli) = setup();
    for (zone, clock, millis) in [
        (
            "Asia/Shanghai",
            "1900-01-01 00:00:00",
            -2_209_017_600_000_i64,
        ),
        ("Asia/Shanghai", "1900-01-01 09:00:00", -2_208_985_543_000),
        ("Asia/Shanghai", "1753-01-01 00:00:00", -6_847_833_600_000),
        ("Europe/Berlin", "1582-10-04 12:00:00", -12_219_339_600_000),
        (
            "America/New_York",
            "0001-01-01 00:00:00",
            -62_135_751_600_000,
        ),
        ("Asia/Kolkata", "1899-12-31 00:00:00", -2_209_095_000_000),
    ] {
        cli.write("rows.csv", format!("id,at\n1,{clock}\n"));
        cli.run(&format!(
            "preheat rows.csv $K --payload '<at:millis>' --zone {zone}"
        ))
        .ok();
        assert_eq!(
            data(&redis, "cache:shop:1"),
            millis.to_string(),
            "{zone} {clock}"
        );
    }
}

#[test]
fn a_language_s_own_serialization_is_never_replaced() {
    let shop = Shop::with("price int", 1000, |id| id.to_string());
    let values: [(&[u8], &str); 4] = [
        (
            br#"a:2:{s:2:"id";i:1;s:4:"name";s:3:"tea";}"#,
            "PHP-serialized",
        ),
        (br#"O:4:"Item":1:{s:2:"id";i:1;}"#, "PHP-serialized"),
        (
            b"\x80\x04\x95\x0b\0\0\0\0\0\0\0}\x94\x8c\x02id\x94K\x01s.",
            "Python pickle",
        ),
        (b"\xac\xed\0\x05sr\0\x06a.Item", "Java-serialized"),
    ];
    let source = "--key item:{id} --query 'select * from item' --envelope none";
    for (value, name) in values {
        // No sample of the rows has this key.
        shop.redis.set("item:777", value);
        let before = shop.redis.snapshot();
        for flags in ["", "--raw", "--strict"] {
            let ran = shop.cli.run(&format!("preheat {source} {flags}")).exits(2);
            ran.says(name)
                .says("--on-change delete")
                .never("--raw")
                .never("--envelope none");
        }
        shop.cli
            .run(&format!("refresh item:777 {source}"))
            .exits(1)
            .prints("refused");
        shop.cli.run("inspect item:777").ok().prints("foreign");
        assert_eq!(shop.redis.snapshot(), before);
    }
    shop.cache(700, |id| format!(r#""price":{id}"#));
    shop.cli
        .run(&format!("preheat {source}"))
        .exits(2)
        .says("item:777");
    shop.cli
        .run(&format!("preheat {source} --allow layout"))
        .ok();
}

#[test]
fn text_that_is_not_json_is_not_replaced_by_an_object() {
    let shop = Shop::with("price int", 3, |id| id.to_string());
    shop.redis
        .fill("item:", 3, |id| format!("<item><id>{id}</id></item>"));
    let before = shop.redis.snapshot();
    for command in ["preheat", "preheat --raw", "sync --raw"] {
        let ran = shop.cli.run(&format!(
            "{command} --key item:{{id}} --query 'select * from item' --envelope none"
        ));
        ran.exits(2).never("--raw");
    }
    assert_eq!(shop.redis.snapshot(), before);
}

#[test]
fn init_finds_the_null_marker_of_go_zero() {
    let shop = Shop::with("price int", 10, |id| id.to_string());
    shop.cache(8, |id| format!(r#""price":{id}"#));
    (101..120).for_each(|id| shop.redis.tell(&format!("SET item:{id} * EX 60")));
    shop.cli.run("init").ok().prints("reproduces 8 of 8");
    assert!(
        shop.cli
            .read("cachectl.toml")
            .contains("null-marker = \"*\"")
    );
    shop.cli
        .run("sync --existing-only=false --json")
        .ok()
        .counts(&[("same", 8), ("created", 2)]);

    shop.redis.set("item:10", "*");
    let ran = shop.cli.run(
        "preheat --config /dev/null --key item:{id} --query 'select * from item' --envelope none",
    );
    ran.exits(2).says("pass --null-marker '*'").never("--raw");
}

#[test]
fn spring_s_simple_keys_are_one_family() {
    let (redis, cli) = setup();
    for (shop, item) in [(1, 11), (1, 12), (2, 11), (3, 13)] {
        redis.set(
            format!("stock::SimpleKey [{shop}, {item}]"),
            r#"{"left":1}"#,
        );
    }
    let families = cli.run("inspect --families --json").ok().json();
    assert_eq!(families["families"].as_array().unwrap().len(), 1);
    assert_eq!(
        families["families"][0]["key"],
        "stock::SimpleKey [{id}, {id2}]"
    );
    for command in [
        "inspect",
        "refresh --envelope none --exec 'echo {\\\"left\\\":2}'",
    ] {
        cli.run(&format!("{command} 'stock::SimpleKey [1, 11]'"))
            .says("pass --literal");
        cli.run(&format!("{command} 'stock::SimpleKey [1, 11]' --literal"))
            .ok()
            .prints("[1, 11]");
    }
}

#[test]
fn keys_by_a_name_with_an_index_that_is_not_unique_find_their_table() {
    for database in [
        Database::sqlite(),
        Database::mariadb(),
        Database::postgres(),
    ] {
        let shop = Shop::on(database);
        let names = ["admin", "test", "macro", "andy"];
        shop.create("username varchar(20)", 4, |id| {
            format!("'{}'", names[id as usize - 1])
        });
        shop.database
            .run("create index by_username on item (username)");
        for (id, name) in (1..).zip(&names[..3]) {
            shop.redis.set(
                format!("mall:ums:admin:{name}"),
                item(id, &format!(r#""username":"{name}""#)),
            );
        }
        shop.init()
            .prints("mall:ums:admin:{username}")
            .prints("reproduces 3 of 3");
        shop.cli.run("preheat").ok();
        assert_eq!(
            shop.redis.get("mall:ums:admin:andy").unwrap(),
            item(4, r#""username":"andy""#)
        );
    }
}

/// The envelopes are as keyv 5.6 (which cache-manager 7 uses), cachified 5.6 and bentocache 1.6 wrote
/// them, with `DATA`, `NOW` and `END` in place of the payload and the times.
#[test]
fn node_s_libraries_keep_their_envelopes_and_their_redis_ttl() {
    const TTL: i64 = 600_000;
    let digits = regex::Regex::new(r"\d{13}|6\d{5}").unwrap();
    for (envelope, grace) in [
        (r#"{"value":DATA,"expires":END}"#, 0),
        (
            r#"{"value":DATA,"metadata":{"ttl":600000,"swr":0,"createdTime":NOW}}"#,
            0,
        ),
        (
            r#"{"value":DATA,"metadata":{"ttl":600000,"swr":300000,"createdTime":NOW}}"#,
            300_000,
        ),
        (
            r#"{"value":DATA,"logicalExpiration":END,"tags":[],"createdAt":NOW}"#,
            0,
        ),
    ] {
        let shop = Shop::with("at datetime", 12, |id| {
            format!("'2024-03-{id:02} 10:20:31'")
        });
        let payload = |id| item(id, &format!(r#""at":"2024-03-{id:02}T10:20:31.000Z""#));
        let cache = || {
            for id in 1..=6 {
                let written = now() - i64::from(id) * 1000;
                let value = envelope
                    .replace("DATA", &payload(id))
                    .replace("NOW", &written.to_string());
                let value = value.replace("END", &(written + TTL).to_string());
                shop.redis.tell(&format!(
                    "SET item:{id} '{value}' PXAT {}",
                    written + TTL + grace
                ));
            }
        };
        let check = || {
            let value = shop.redis.get("item:12").unwrap();
            let expected = envelope
                .replace("DATA", &payload(12))
                .replace("NOW", "600000")
                .replace("END", "600000");
            assert_eq!(
                digits.replace_all(&value, "T"),
                digits.replace_all(&expected, "T")
            );
            let left = shop.redis.pttl("item:12") - grace;
            assert!(
                (TTL - 60_000..=TTL + 66_000).contains(&left),
                "{envelope}: {left}"
            );
        };
        cache();
        shop.cli.run(&format!("{LEARN} --ttl 10m")).ok();
        check();
        shop.redis.tell("FLUSHALL");
        cache();
        shop.init().prints("envelope");
        shop.cli.run("preheat").ok();
        check();
        shop.cli.run("refresh item:12").ok();
        check();
    }
}

#[test]
fn django_redis_is_learned_as_json_and_named_as_pickle() {
    let shop = Shop::with("price decimal(8,2)", 6, |id| format!("{id}.25"));
    let value = |id| format!(r#"{{"id": {id}, "name": "Item {id}", "price": "{id}.25"}}"#);
    (1..5).for_each(|id| {
        shop.redis
            .tell(&format!("SET :1:item:{id} '{}' EX 600", value(id)))
    });
    shop.init();
    shop.cli.run("preheat").ok();
    assert_eq!(
        shop.redis.get(":1:item:6").unwrap(),
        item(6, r#""price":"6.25""#)
    );
    assert!(shop.redis.pttl(":1:item:6") > 500_000);

    (1..5).for_each(|id| {
        shop.redis
            .set(format!("item:{id}"), b"\x80\x04\x95\x01\0\0\0\0\0\0\0N.")
    });
    shop.cli
        .run(LEARN)
        .exits(2)
        .says("Python pickle")
        .says("--on-change delete");
}
