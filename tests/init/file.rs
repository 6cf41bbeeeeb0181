//! The config file, from whatever there is to go by.

use super::*;

#[test]
fn the_file_is_valid_whatever_keys_and_names_hold() {
    let name = "\"we'ird\"\"\n[cache.x]\u{1b}\"";
    let tables = SHOP_TABLE
        .replace("shop", name)
        .replace("(id", "(\"the id\"");
    let (database, redis, cli) = small(&tables, |id| format!("a\"'\\\n*\u{9b}茶:{id}"), named_shop);
    redis.set(b"\xff\n[x]:1", "{}");
    redis.set(b"\xac\xed\x00\x05t\x00\x06shop:1", envelope("{}", PAST));
    redis.set("exec = 'boom'\n\0", envelope("{}", PAST));
    redis.set("", "empty");
    init(&cli, &database).never("\u{1b}").never("\u{9b}");
    assert_eq!(config(&cli)["cache"].as_object().unwrap().len(), 1);
    assert!(
        !cli.read("cachectl.toml")
            .contains(['\u{1b}', '\u{9b}', '\0'])
    );
    cli.run("preheat").ok();
    assert_eq!(data(&redis, "a\"'\\\n*\u{9b}茶:8"), named_shop(8));
}

#[test]
fn with_no_database_the_file_serves_for_looking() {
    let redis = Redis::start();
    let cli = Cli::offline();
    fill_redis(&redis);
    cli.run(&format!("init --url {} --zone Asia/Shanghai", redis.url()))
        .ok()
        .prints("fill in cachectl.toml");
    let file = config(&cli);
    assert_eq!(file["cache"]["user"]["envelope"], "none");
    assert_eq!(file["cache"]["mall-goods"]["zone"], "Asia/Shanghai");
    assert!(cli.read("cachectl.toml").contains("\n#query = "));
    cli.run("inspect --cache mall-goods --json")
        .ok()
        .counts(&[("fresh", 20)]);
}

#[test]
fn an_empty_redis_gives_a_start_from_the_tables() {
    let (database, redis, cli) = small(SHOP_TABLE, shop_key, named_shop);
    redis.tell("FLUSHALL");
    let bare = cli
        .run("init --output -")
        .ok()
        .prints("#[cache.shop]")
        .stdout;
    assert!(bare.parse::<toml::Table>().is_ok());
    assert!(!cli.path("cachectl.toml").exists());

    init(&cli, &database).prints("no keys");
    cli.shell(r"sed -i 's/^#\([^ ]\)/\1/' cachectl.toml && cachectl preheat")
        .ok();
    assert_eq!(data(&redis, "cache:shop:8"), named_shop(8));
}

#[test]
fn a_file_is_never_overwritten() {
    let (_redis, cli) = setup();
    cli.write("cachectl.toml", "ttl = '1h'\n");
    cli.run("init").exits(2).says("already exists");
    assert_eq!(cli.read("cachectl.toml"), "ttl = '1h'\n");
    cli.run("init --output no/folder.toml")
        .exits(2)
        .says("cannot write");
    cli.run("init --output new.toml")
        .ok()
        .prints("--config new.toml");
}
