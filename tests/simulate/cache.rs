//! `--cache`: what is taken from the config file.

use serde_json::Value;

use super::Run;
use crate::support::*;

const CONFIG: &str = r#"
lock-ttl = "1050ms"

[cache.shop]
key = "cache:shop:{id}"
ttl = "20s"
jitter = "7%"
envelope = '{"v":<data>,"until":<local>}'
zone = "+08:00"

[cache.sale]
key = "cache:sale:{id}"
expire-at = "2099-01-01 10:00"
"#;

#[test]
fn it_gives_the_lifetime_the_jitter_and_the_lease() {
    let cli = Cli::offline();
    cli.write("cachectl.toml", CONFIG);
    let load = "simulate --strategy logical --rate 100 --duration 30s --origin-latency 3s";
    let ran = cli.run(&format!("{load} --cache shop --json")).ok();
    // One expiry, and a load of 3 s that outlasts its lock twice.
    Run::of(&ran, 0).has("origin_loads", 3.0, 0.0);
    let typed = cli
        .run(&format!(
            "{load} --ttl 20s --jitter 7% --lock-ttl 1050ms --json"
        ))
        .ok();
    assert!(ran.stdout == typed.stdout, "{}", ran.json()["command"]);
    assert_eq!(ran.stderr, "");

    let flag_wins = cli.run(&format!("{load} --cache shop --lock-ttl 5s --json"));
    Run::of(&flag_wins.ok(), 0).has("origin_loads", 1.0, 0.0);
    cli.run(&format!("{load} --cache shop"))
        .ok()
        .prints("cache shop (model)");
}

#[test]
fn without_it_the_config_file_changes_nothing() {
    let cli = Cli::offline();
    let before = cli.run("simulate --rate 50 --json").ok();
    cli.write("cachectl.toml", CONFIG);
    assert!(cli.run("simulate --rate 50 --json").ok().stdout == before.stdout);
    cli.run("simulate --cache shops").exits(2).says("shop");
}

#[test]
fn a_cache_with_no_lifetime_asks_for_one() {
    let cli = Cli::offline();
    cli.write("cachectl.toml", CONFIG);
    let command = "simulate --rate 50 --cache sale";
    cli.run(command).ok().says("4s is assumed; give --ttl");
    for flags in ["--ttl 1s", "--vary ttl=1s,2s"] {
        assert_eq!(cli.run(&format!("{command} {flags}")).ok().stderr, "");
    }
}

#[test]
fn its_template_names_the_hottest_keys() {
    let cli = Cli::offline();
    cli.write("cachectl.toml", CONFIG)
        .write("t.csv", "1,7\n2,7\n3,8\n");
    let ran = cli
        .run("simulate --cache shop --trace t.csv --hottest-to hot.txt --json")
        .ok();
    assert_eq!(cli.read("hot.txt"), "cache:shop:7\ncache:shop:8\n");
    let again = format!("{} --json", ran.json()["command"].as_str().unwrap());
    assert!(cli.shell(&again).ok().stdout == ran.stdout);
}

#[test]
fn its_layout_and_zone_serve_from_cache() {
    let (_redis, cli) = setup();
    cli.write("cachectl.toml", CONFIG)
        .write("a.csv", shops(20))
        .run("preheat a.csv --cache shop --ttl 10m")
        .ok();
    let flags = "--from-cache cache:shop:* --strategy logical --rate 20 --ttl 1h --duration 20m";
    let ran = cli
        .run(&format!("simulate --json --cache shop {flags}"))
        .ok();
    Run::of(&ran, 0).has("origin_loads", 20.0, 0.0);
    assert_eq!(ran.stderr, "");

    let again = format!("{} --json", ran.json()["command"].as_str().unwrap());
    let again: Value = serde_json::from_str(&cli.shell(&again).ok().stdout).unwrap();
    assert_eq!(again["strategies"][0]["origin_loads"], 20);
}
