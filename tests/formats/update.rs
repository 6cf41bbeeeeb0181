//! `init --update`.

use super::marks::{PROMOTION, priced, promotions};
use super::{Shop, item};

#[test]
fn a_key_that_the_application_caches_settles_its_mark_and_nothing_else_changes() {
    let shop = promotions();
    shop.init();
    let own = shop
        .cli
        .read("cachectl.toml")
        .replace("ttl = \"never\"", "# Mine.\nttl   = '2h'");
    shop.cli.write("cachectl.toml", &own);
    shop.cli.run("preheat --skip-bad").exits(1);
    shop.cli
        .run("init --update")
        .ok()
        .prints("nothing new")
        .prints("unproven: promotionPrice");
    assert_eq!(shop.cli.read("cachectl.toml"), own);

    shop.redis.set("item:22", item(22, &priced(22, r#""9.5""#)));
    let printed = shop.cli.run("init --update --output -").ok().stdout;
    assert_eq!(shop.cli.read("cachectl.toml"), own);
    let changes = shop.cli.run("init --update --json").ok().json()["changes"].clone();
    assert_eq!(
        (&changes[0]["change"], &changes[0]["member"]),
        (&"settled".into(), &"promotionPrice".into())
    );
    let guess = r#"unproven ["java.math.BigDecimal",<promotion_price:number>]"#;
    assert_eq!(printed, own.replace(guess, "<promotion_price:string>"));
    assert_eq!(shop.cli.read("cachectl.toml"), printed);
    shop.cli.run("preheat").ok();
    shop.assert_holds(24, &priced(24, r#""9.5""#));
}

#[test]
fn the_advice_names_the_file_and_a_template_keeps_its_own_lines() {
    let shop = promotions();
    let config = "[cache.item]\r\nkey = 'item:{id}'\r\nquery = 'select * from item'\r\nenvelope = 'none'\r\nttl = 'never'\r\n\
        payload = '''\r\n{\"id\": <id>,\r\n \"gone\": unproven <name>,\r\n \"price\": [\"java.math.BigDecimal\", <price>],\r\n \"promotionPrice\": unproven <promotion_price>}'''  # mine\r\n";
    shop.cli.write("my caches.toml", config);
    shop.redis.set("item:22", item(22, &priced(22, PROMOTION)));
    let advice = "cachectl init --update --config 'my caches.toml'";
    shop.cli
        .run("preheat --config 'my caches.toml'")
        .exits(2)
        .says(advice);
    shop.cli
        .shell(advice)
        .ok()
        .prints("removed gone")
        .prints("added name")
        .prints("settled promotionPrice");
    let updated = shop.cli.read("my caches.toml");
    assert!(
        updated.contains("\n \"price\": [\"java.math.BigDecimal\", <price>],")
            && updated.ends_with("'''  # mine\r\n"),
        "{updated}"
    );
    shop.cli.run("preheat --config 'my caches.toml'").ok();
    shop.assert_holds(24, &priced(24, PROMOTION));
}

#[test]
fn new_codes_members_zones_and_caches_are_added() {
    let shop = Shop::with("state int, paid datetime", 30, |id| {
        format!(
            "{},'2024-03-15 10:20:{id:02}'",
            if id > 25 { 3 } else { id % 2 + 1 }
        )
    });
    let state = |id: u32| {
        format!(
            r#""state":"{}""#,
            if id > 25 {
                "GONE"
            } else {
                ["NEW", "OLD"][id as usize % 2]
            }
        )
    };
    shop.cache(20, state);
    shop.init();
    shop.cli
        .run("preheat")
        .exits(2)
        .says("state is unproven for 5 rows");

    let members = |id: u32| format!(r#"{},"paid":17104692{id:02}000"#, state(id));
    shop.cache(26, members);
    shop.redis.fill("label:", 5, |id| item(id, ""));
    let ran = shop.cli.run("init --update").ok();
    ran.prints("extended state")
        .prints("added paid")
        .prints("zone = Asia/Shanghai")
        .prints("label: added");
    shop.cli.run("preheat").ok();
    shop.assert_holds(30, &members(30));
    assert_eq!(shop.redis.get("label:30").unwrap(), item(30, ""));
    shop.cli.run("init --update").ok().prints("nothing new");
}

#[test]
fn without_live_values_or_a_file_nothing_is_lost() {
    let shop = promotions();
    shop.cli
        .run("init --update")
        .exits(2)
        .says("no config file");
    shop.init();
    let before = shop.cli.read("cachectl.toml");
    shop.cli
        .run("init --update")
        .ok()
        .prints("unchanged")
        .prints("found 0 live values");
    shop.cli
        .write("other.toml", "")
        .run("init --update --output other.toml")
        .exits(2)
        .says("--update --config other.toml");
    assert_eq!(shop.cli.read("cachectl.toml"), before);
}
