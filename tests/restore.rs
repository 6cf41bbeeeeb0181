use crate::support::*;

#[test]
fn a_preheat_is_undone_but_for_keys_changed_since() {
    let (redis, cli) = setup();
    redis.set("cache:shop:1", envelope("1", PAST));
    redis.tell("SET cache:shop:2 '' EX 600");
    redis.set("cache:shop:3", b"\xac\xed\x00\x05\xff");
    redis.tell("HSET cache:shop:4 a 1");
    redis.set("cache:shop:5", "old");
    let mut expected = redis.snapshot();
    cli.write("a.csv", shops(1500))
        .run("preheat a.csv $K --allow layout --backup undo")
        .ok();
    assert_eq!((redis.size(), redis.pttl("cache:shop:2")), (1500, -1));
    cli.run("preheat a.csv $K --backup undo")
        .exits(2)
        .says("name a new file");

    for key in ["cache:shop:5", "cache:shop:6"] {
        redis.set(key, "theirs");
        expected.insert(key.into(), (redis.ask(&format!("DUMP {key}")), false));
    }
    cli.run("restore undo --json")
        .ok()
        .counts(&[("restored", 1498), ("kept", 2)]);
    assert_eq!(redis.snapshot(), expected);
    assert!((1..=600_000).contains(&redis.pttl("cache:shop:2")));
    cli.run("restore undo")
        .ok()
        .prints("cache:shop:5  kept")
        .prints("1,498 skipped");
}

#[test]
fn expire_promote_and_sweep_are_undone() {
    let (redis, cli) = setup();
    redis.set("cache:fresh", envelope("1", now() + HOUR));
    redis.set("cache:stale", envelope("1", PAST));
    redis.tell(r#"SET cache:plain '{"id":1}' EX 600"#);
    let before = redis.snapshot();
    for command in ["expire", "promote", "sweep"] {
        cli.run(&format!("{command} 'cache:*' --backup {command}"))
            .ok();
        assert!(!cli.path(command).exists());
        cli.run(&format!("{command} 'cache:*' --backup {command} --yes"))
            .ok();
        assert_ne!(redis.snapshot(), before);
        cli.run(&format!("restore {command} --json"))
            .ok()
            .counts(&[("restored", 1)]);
        assert_eq!(redis.snapshot(), before);
    }
}

#[test]
fn a_run_that_was_killed_is_undone() {
    let (redis, cli) = setup();
    cli.write("few.csv", shops(10))
        .write("a.csv", shops(20_000))
        .run("preheat few.csv $K --ttl 5h")
        .ok();
    let before = redis.snapshot();
    let running = cli.spawn("preheat a.csv $K --rate 200 --backup undo");
    wait_until("it is under way", || redis.size() > 30);
    drop(running);
    wait_until("the server has seen it go", || {
        redis.info("connected_clients") == "1"
    });
    cli.write(
        "undo",
        cli.read("undo") + r#"{"key":"cache:shop:19999","ol"#,
    )
    .run("restore undo")
    .ok();
    assert_eq!(redis.snapshot(), before);
}

#[test]
fn format_version_1_is_read_and_a_damaged_file_changes_nothing() {
    let (redis, cli) = setup();
    let backup = include_str!("data/backup-v1.jsonl");
    cli.write("undo", format!("{backup}{{\"key\":\"x\"}}\n"))
        .run("restore undo")
        .exits(2)
        .says("undo line 5");
    cli.write("undo", backup.replace(r#""version":1"#, r#""version":2"#))
        .run("restore undo")
        .exits(2)
        .says("version 2");
    cli.write("undo", shops(3))
        .run("restore undo")
        .exits(2)
        .says("not a cachectl backup");
    assert_eq!(redis.size(), 0);
    redis.set("cache:shop:3", envelope(&shop(3), 1_893_524_645_678));
    cli.write("undo", backup)
        .run("restore undo --json")
        .ok()
        .says("was made on")
        .counts(&[("restored", 3)]);
    assert_eq!(
        (
            data(&redis, "cache:shop:1"),
            redis.ask::<Vec<u8>>("GET cache:shop:2"),
            redis.size()
        ),
        (shop(1), vec![0xac, 0xed], 2)
    );
}

#[test]
fn a_run_that_changed_nothing_has_the_usual_report() {
    let (redis, cli) = setup();
    redis.set("fresh", envelope("1", now() + HOUR));
    cli.run("refresh fresh --stale --exec 'echo 2' --backup b.jsonl")
        .ok();
    let report = cli.run("restore b.jsonl --json").ok().json();
    assert_eq!(report["preview"], false);
}

#[test]
fn a_refused_run_leaves_no_backup_in_the_way() {
    let (redis, cli) = setup();
    redis.set("k:2", r#"{"data":1,"expireTime":"2020-01-01T00:00:00"}"#);
    for command in ["get", "refresh"] {
        cli.run(&format!("{command} k:1 --exec 'echo 1' --backup b.jsonl"))
            .exits(2)
            .says("another layout");
        assert!(!cli.path("b.jsonl").exists(), "{command}");
    }
}
