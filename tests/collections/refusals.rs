//! Bad rows, flags that do not go together, and keys of another type.

use super::*;

#[test]
fn bad_input_writes_nothing() {
    let (redis, cli) = with_products();
    let zset = "--key k:{kind} --as zset --value id --score sold";
    let geo = "--key k:{kind} --as geo --value id --position lon,lat";
    for (from, to, flags, said) in [
        (
            "1e3",
            "many",
            zset,
            "line 4: the score sold is many, which is not a number",
        ),
        ("1e3", "", zset, "line 4: the score sold is empty"),
        ("1e3", "NaN", zset, "not a number"),
        ("1e3", "1e999", zset, "not a number"),
        (
            "-85,",
            "-86,",
            geo,
            "line 5: longitude 179.999, latitude -86 is outside Redis's range",
        ),
        (
            "2,2,",
            "3,2,",
            zset,
            "line 4: k:2 gets the member 3 twice, with 7 and with 1000",
        ),
        ("2,2,", "3,2,", geo, "line 4: k:2 gets the member 3 twice"),
        (
            "2,2,",
            "3,2,",
            "--key k:{kind} --as hash --field id",
            "line 4: k:2 gets the field 3 twice",
        ),
        (
            "",
            "",
            "--key k --as hash --field note",
            "line 2: the field note is empty",
        ),
        (
            "",
            "",
            "--key k:{id} --as hash --value name",
            "line 2: the payload is a string",
        ),
        (
            "007",
            "\\N",
            "--key k:{id} --as hash --columns note",
            "line 3: the payload is empty or has nothing but nulls",
        ),
        (
            "",
            "",
            "--key k:{kind} --as hash",
            "the key k:2 is already used",
        ),
        (
            "",
            "",
            "--key k --as zset --score sales",
            "there is no field sales",
        ),
        ("", "", "--key k --as zset", "--score"),
        (
            "",
            "",
            "--key k --as geo --position lon",
            "--position lon,lat",
        ),
        ("", "", "--key k --as list --score sold", "pass --as zset"),
        ("", "", "--key k --as set --group", "--group makes a string"),
        (
            "",
            "",
            "--key k --as list --ttl-field sold",
            "many rows share a key",
        ),
        (
            "",
            "",
            "--key k --as list --envelope '{\"data\":<data>,\"e\":<millis>}'",
            "no place for an envelope",
        ),
        ("", "", "--key k --group=[rows]", "<rows>"),
    ] {
        cli.write("bad.csv", PRODUCTS.replacen(from, to, 1));
        cli.run(&format!("preheat bad.csv {flags}"))
            .exits(2)
            .says(said);
        assert_eq!(redis.size(), 0, "{flags}");
    }
    cli.run(&format!("sync p.csv {zset} --on-gone null"))
        .exits(2)
        .says("--on-gone delete");

    cli.write(
        "bad.csv",
        PRODUCTS.replace("1e3", "many") + "3,2,Cup,7.0,0,0,\n",
    );
    cli.run(&format!("preheat bad.csv {zset} --skip-bad"))
        .exits(1)
        .says("line 4");
    assert_eq!(redis.words("ZRANGE k:2 0 -1"), "3");
}

#[test]
fn a_key_of_another_type_is_left_alone_unless_that_is_allowed() {
    for theirs in ["SET k:1 x", "SET k:1 ''", "SADD k:1 x", "XADD k:1 1-1 a b"] {
        let (redis, cli) = with_products();
        redis.tell(theirs);
        let before = redis.snapshot();
        let list = "p.csv --key k:{kind} --as list --value id";
        cli.run(&format!("preheat {list}"))
            .exits(2)
            .says("k:1 is a Redis");
        assert_eq!(redis.snapshot(), before);
        cli.run(&format!("verify {list} --json"))
            .exits(1)
            .counts(&[("foreign", 1), ("missing", 1)]);
        cli.run(&format!("preheat {list} --allow layout --backup b"))
            .ok();
        assert_eq!(redis.words("LRANGE k:1 0 -1"), "1 4");
        cli.run("restore b").ok();
        assert_eq!(redis.snapshot(), before, "{theirs}");
    }
    let (redis, cli) = with_products();
    redis.tell("HSET k:1 id 1");
    cli.run("preheat p.csv --key k:{id}").exits(2).says("--as");
}

#[test]
fn the_guard_compares_elements_and_quotes() {
    for (theirs, command, said) in [
        (
            r#"RPUSH k:1 '{"id":1}'"#,
            "preheat p.csv --key k:{kind} --as list --value id",
            "is a number where",
        ),
        (
            "RPUSH k:1 1 4",
            "preheat p.csv --key k:{kind} --as list",
            "is an object where",
        ),
        (
            r#"SET k:1 '{"id":1}'"#,
            "preheat p.csv --key k:{kind} --group --envelope none",
            "is an array where",
        ),
        (
            r#"HSET k:1 name '"a"'"#,
            r#"put k:1 --as hash --set 'name="b"'"#,
            "--raw=false",
        ),
    ] {
        let (redis, cli) = with_products();
        redis.tell(theirs);
        let before = redis.snapshot();
        let ran = cli.run(&format!("{command} --strict")).exits(2);
        assert!(format!("{ran}").contains(said), "{ran}");
        assert_eq!(redis.snapshot(), before);
    }
}

#[test]
fn a_user_who_lacks_one_command_changes_nothing_and_doctor_names_it() {
    let ids: String = (0..2000).map(|id| format!("{id}\n")).collect();
    for (denied, command) in [
        ("linsert", r#"put l '["x","n","y","z"]'"#),
        ("lrem", r#"put l '["x","z"]'"#),
        ("lset", r#"put l '["x","n","z"]'"#),
        ("multi", "preheat few.csv --value id"),
        ("unlink", "preheat few.csv --value id"),
        ("rename", "preheat many.csv --value id"),
        ("watch", "sync many.csv --value id"),
    ] {
        let redis = Redis::start();
        redis.tell("RPUSH l x y z");
        redis.tell(&format!("ACL SETUSER app on >pass ~* &* +@all -{denied}"));
        let cli = Cli::at(&format!("redis://app:pass@127.0.0.1:{}", redis.port));
        cli.write("few.csv", "id\n1\n")
            .write("many.csv", format!("id\n{ids}"));
        cli.run(&format!("{command} --key l --as list")).exits(3);
        assert_eq!(redis.words("LRANGE l 0 -1"), "x y z", "{denied}");
        cli.run("doctor --key l --as list")
            .exits(1)
            .prints(&format!("+{denied}"));
        redis.tell(&format!("ACL SETUSER app +{denied}"));
        cli.run(&format!("{command} --key l --as list")).ok();
    }
}

#[test]
fn a_key_whose_rows_hold_only_nulls_is_named() {
    let (redis, cli) = setup();
    cli.write(
        "a.jsonl",
        "{\"k\":1,\"v\":null}\n{\"k\":2,\"v\":5}\n{\"k\":2,\"v\":null}",
    );
    cli.run("preheat a.jsonl --key l:{k} --as list --value v")
        .ok()
        .says("such as l:1");
    assert_eq!(
        (redis.words("LRANGE l:2 0 -1"), redis.size()),
        ("5".to_owned(), 1)
    );
}
