//! Every key is in the report, and each message fits its case.

use super::*;

#[test]
fn bad_input_is_told_before_a_server_that_is_down() {
    Cli::offline()
        .write("a.csv", "id\n1\n1\n")
        .run("preheat a.csv $K --keep-newer")
        .exits(2)
        .says("line 3");
}

#[test]
fn every_named_key_is_reported_when_redis_is_full() {
    let (redis, cli) = setup();
    redis.fill("cache:shop:", 1200, |_| envelope("1", FAR));
    redis.tell("CONFIG SET maxmemory 1");
    let names: String = (1..=1200).map(|id| format!("cache:shop:{id}\n")).collect();
    cli.write("keys", names).write("a.csv", shops(1200));
    for command in [
        "refresh $K --from a.csv",
        "refresh --exec 'echo 2'",
        "expire",
    ] {
        cli.run(&format!("{command} --keys-from keys --json"))
            .exits(3)
            .counts(&[("failed", 1200)]);
    }
}

#[test]
fn a_dry_run_counts_what_only_would_write_or_says_that_it_did_not_look() {
    let (redis, cli) = setup();
    redis.fill("cache:shop:", 12, |id| envelope(&shop(id), FAR));
    let command = "preheat a.csv $K --only missing --dry-run";
    cli.write("a.csv", shops(14))
        .run(command)
        .ok()
        .prints("would write 2 keys, 12 kept");
    Cli::offline()
        .write("a.csv", shops(14))
        .run(command)
        .ok()
        .says("did not look at Redis");
    redis.set(KEY, "{\"id\":1}");
    cli.run(command)
        .ok()
        .says("without --dry-run this is refused");
}

#[test]
fn a_failed_load_is_told_even_if_its_lock_cannot_be_released() {
    let (redis, cli) = setup();
    let running = cli.spawn("refresh a --exec 'echo >> loads; while [ ! -e go ]; do sleep 0.01; done; echo down >&2; false'");
    wait_until("the load has begun", || loads(&cli) == 1);
    redis.tell("ACL SETUSER default -del");
    cli.write("go", "");
    running
        .wait()
        .exits(3)
        .says("down")
        .says("will expire by itself");
}

#[test]
fn flags_that_do_nothing_say_so() {
    let (_redis, cli) = setup();
    cli.write("a.csv", shops(2)).run("preheat a.csv $K").ok();
    for (command, flag) in [
        (
            "preheat a.csv $K --ttl-field id --expire-at 2030-01-01T00:00:00Z",
            "--ttl-field",
        ),
        ("preheat a.csv $K --dry-run --backup b", "--backup"),
        ("sweep 'cache:*' --backup b", "--backup"),
        ("sweep 'cache:*' --min-rows 5", "--min-rows"),
        ("get cache:shop:1 --backup b", "--backup"),
        ("sync a.csv $K --listen 127.0.0.1:0", "--listen"),
        ("sync a.csv $K --max-gone 5", "--max-gone"),
        ("sync a.csv $K --poll 5s", "--poll"),
    ] {
        cli.run(command).ok().says(&format!("{flag} has no effect"));
    }
    assert!(!cli.path("b").exists());
}

#[test]
fn every_named_key_is_reported_after_a_signal() {
    let (_redis, cli) = setup();
    let running = cli.spawn(&format!("refresh a b c d e {HELD} --concurrency 2 --json"));
    wait_until("two are loading", || loads(&cli) == 2);
    signal(&running.child, rustix::process::Signal::TERM);
    running.wait().exits(143).counts(&[("failed", 5)]);
}

#[test]
fn a_cache_name_or_a_mistyped_key_gets_the_hint_that_fits() {
    let (_redis, cli) = setup();
    cli.write("cachectl.toml", TWO_CACHES);
    for command in ["preheat shop", "sync shop", "verify shop"] {
        cli.run(command).exits(2).says("pass --cache shop");
    }
    cli.run("refresh cache:shops:1")
        .exits(2)
        .says("fits no configured cache")
        .says("cache:shop:{id}");
}
