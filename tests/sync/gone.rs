//! Keys that have no row, and `--max-gone`.

use super::*;

#[test]
fn too_many_gone_keys_are_not_removed() {
    let (redis, database, cli) = warm(200);
    database.run("delete from shop where id > 179; update shop set price = 25 where id = 1");
    let before = redis.snapshot();
    cli.run("sync --on-gone delete --yes")
        .exits(2)
        .says("21 of 200 keys")
        .says("--max-gone 21");
    cli.run("sync --on-gone delete --dry-run")
        .ok()
        .says("this is refused");
    assert_eq!(redis.snapshot(), before);

    let service = cli.spawn("sync --on-gone delete --yes --every 1h --format jsonl");
    wait_until("a pass is done", || rounds(&service).len() == 1);
    stop(service).says("--max-gone allows 20");
    assert_eq!(
        (data(&redis, "cache:shop:1"), redis.size()),
        (row(1, 25, 1), 200)
    );

    cli.run("sync --on-gone null --yes --max-gone 11% --json")
        .ok()
        .counts(&[("gone", 21), ("same", 179)]);
    assert_eq!(redis.get("cache:shop:200").as_deref(), Some(""));
    database.run("delete from shop");
    cli.run("sync --on-gone delete --yes --max-gone 100% --json")
        .ok()
        .counts(&[("gone", 179)]);
}

#[test]
fn a_row_that_the_stream_lacked_is_loaded_before_its_key_counts_as_gone() {
    let (redis, database, cli) = warm(20);
    database.run("delete from shop where id > 5");
    let relay = Relay::start(redis.port, Default::default());
    let gate = relay.hold("SCAN", 0);
    let running = cli.spawn(&format!(
        "sync --on-gone delete --yes --json --url {}",
        relay.url()
    ));
    gate.wait();
    database.run("insert into shop select id + 5, 'Shop ' || (id + 5), 20, 1 from shop");
    gate.open(Then::PassItOn);
    running.wait().ok().counts(&[("same", 10), ("gone", 10)]);
    assert_eq!(redis.size(), 10);
}

#[test]
fn rows_that_a_load_does_not_find_count_against_the_limit_too() {
    let (redis, database, cli) = warm(200);
    database.run("update shop set price = 25");
    let by_key = "--query 'select * from shop' --query-one 'select * from shop where id = {id} and price = 20'";
    let command = format!("sync {by_key} --on-gone delete --yes --backup b");
    cli.run(&command).exits(2).says("200 of 200 keys");
    assert_eq!(redis.size(), 200);
    // The refusal has left no backup in the way.
    cli.run(&format!("{command} --max-gone 200")).ok();
    cli.run(&format!("sync {by_key} --json"))
        .exits(1)
        .counts(&[("gone", 200)]);
}
