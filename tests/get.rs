use crate::refresh::{HELD, loads};
use crate::support::*;

#[test]
fn without_a_source_it_only_reads() {
    let (redis, cli) = setup();
    redis.set("stale", envelope(&shop(1), PAST));
    redis.set("null", "");
    redis.set("plain", "1");
    let before = redis.snapshot();
    let ran = cli.run("get stale").ok();
    assert_eq!((ran.stdout, ran.stderr), (shop(1) + "\n", String::new()));
    assert_eq!(
        cli.run("get stale --json")
            .ok()
            .counts(&[("stale", 1)])
            .json()["keys"][0]["data"]["id"],
        1
    );
    for (key, outcome) in [
        ("absent", "missing"),
        ("null", "gone"),
        ("plain", "refused"),
    ] {
        assert_eq!(
            cli.run(&format!("get {key}")).exits(1).says(outcome).stdout,
            ""
        );
    }
    cli.run("get absent").says("cachectl inspect");
    cli.run("get 'st*'").exits(2).says("pattern");
    cli.run("get stale --load").exits(2).says("no source");
    assert_eq!(redis.snapshot(), before);
}

#[test]
fn thirty_readers_of_a_missing_key_cause_one_load() {
    let (redis, cli) = setup();
    let all: Vec<Running> = (0..30)
        .map(|_| cli.spawn(&format!("get cache:a --wait 60s {HELD}")))
        .collect();
    wait_until("they are all waiting", || {
        redis.info("connected_clients").parse::<u32>().unwrap() > 30
    });
    cli.write("go", "");
    all.into_iter()
        .for_each(|running| assert_eq!(running.wait().ok().stdout, "2\n"));
    assert_eq!((loads(&cli), redis.size()), (1, 1));
}

#[test]
fn background_readers_never_wait_for_the_one_load() {
    let (redis, cli) = setup();
    redis.set("cache:a", envelope("1", PAST));
    // Every reader has to end while the load is still held back.
    let readers = format!(
        "for n in $(seq 30); do echo $(cachectl get cache:a --background {HELD}) & done; wait"
    );
    assert_eq!(cli.shell(&readers).ok().stdout, "1\n".repeat(30));
    wait_until("the load has begun", || loads(&cli) > 0);
    cli.write("go", "");
    wait_until("every copy has ended", || {
        redis.info("connected_clients") == "1" && data(&redis, "cache:a") == "2"
    });
    assert_eq!((loads(&cli), redis.size()), (1, 1));
}

#[test]
fn a_stale_value_is_printed_before_it_is_refreshed() {
    let (redis, cli) = setup();
    redis.set("cache:a", envelope("1", PAST));
    assert_eq!(cli.run("get cache:a --exec false").exits(3).stdout, "1\n");
    let first = cli.spawn(&format!("get cache:a {HELD}"));
    wait_until("the load has begun", || loads(&cli) == 1);
    assert_eq!(
        [
            first.stdout(),
            cli.run(&format!("get cache:a {HELD}")).ok().stdout
        ],
        ["1\n", "1\n"]
    );
    cli.write("go", "");
    assert_eq!(first.wait().ok().stdout, "1\n");
    assert_eq!(
        (
            cli.run(&format!("get cache:a {HELD}")).ok().stdout,
            loads(&cli)
        ),
        ("2\n".to_owned(), 1)
    );
}

#[test]
fn an_item_that_is_gone_is_remembered() {
    let (redis, cli) = setup();
    for _ in 0..3 {
        cli.run("get cache:a --exec 'echo >> loads; echo null' --null-ttl 10m --json")
            .exits(1)
            .counts(&[("gone", 1)]);
    }
    assert_eq!(
        (loads(&cli), redis.get("cache:a").unwrap()),
        (1, String::new())
    );
    assert!((120_001..=600_000).contains(&redis.pttl("cache:a")));
}
