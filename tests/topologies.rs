//! Every command on every kind of deployment, with nothing changed but the URL.

use crate::support::*;

const ROWS: u64 = 1500;

/// Leaves the cache empty.
fn whole_life(cli: &Cli, can_scan: bool) {
    let keys: String = (1..=ROWS).map(|id| format!("cache:shop:{id}\n")).collect();
    cli.write("a.csv", shops(ROWS as u32)).write("keys", keys);
    let all = if can_scan {
        "'cache:shop:*'"
    } else {
        "--keys-from keys"
    };
    let each = |command: &str, outcome: &str| {
        cli.run(&format!("{} --json", command.replace("ALL", all)))
            .ok()
            .counts(&[(outcome, ROWS)])
    };

    assert_eq!(
        cli.run("preheat a.csv $K --json").ok().json()["written"],
        ROWS
    );
    cli.run("doctor $K").ok();
    each("inspect ALL", "fresh");
    each("verify a.csv $K --compare-data --fresh-for 5m", "ok");
    each("expire ALL --yes", "expired");
    each("refresh ALL $K --stale --from a.csv", "refreshed");
    each("unlock ALL --yes", "skipped");
    cli.run("put cache:shop:2 7").ok();
    cli.run("delete cache:shop:1").ok();
    assert_eq!(
        cli.run("get cache:shop:1 --exec 'echo 5' --lock-kind redisson")
            .ok()
            .stdout,
        "5\n"
    );
    cli.run("get cache:shop:0 --exec 'echo null' --null-marker {}")
        .exits(1);
    cli.run("promote cache:shop:0 --json")
        .ok()
        .counts(&[("promoted", 1)]);
    cli.run("delete cache:shop:0").ok();
    cli.run("preheat a.csv $K --expire-at 2020-01-01 --backup undo")
        .ok();
    each("sweep ALL --yes --backup swept", "deleted");
    each("restore swept", "restored");
    each("restore undo", "restored");
    assert_eq!(cli.run("get cache:shop:2").ok().stdout, "7\n");
    each("delete --keys-from keys", "deleted");

    let live = cli.run("simulate --live --strategy mutex,logical --rate 200 --duration 600ms --ttl 100ms --origin-latency 20ms --keys 5 --json");
    for strategy in live.json()["strategies"].as_array().unwrap() {
        assert!(
            strategy["origin_loads"].as_u64() > Some(0) && strategy["empty"] == 0,
            "{live}"
        );
    }
    if !can_scan {
        cli.run("inspect 'cache:*'").exits(2).says("--keys-from");
    }
}

#[test]
fn cluster() {
    let cluster = Cluster::start();
    let cli = Cli::at(&cluster.0[1].url());
    whole_life(&cli, true);
    assert_eq!(cluster.size(), 0);
    cli.run("preheat a.csv $K").ok().says("cluster, 3 shards");
    assert!(cluster.0.iter().all(|node| node.size() > ROWS / 4));
    cli.run("preheat a.csv --key 'tagged:{{all}}:{id}'").ok();
    assert_eq!(
        cluster.0.iter().filter(|node| node.size() > ROWS).count(),
        1
    );
    cli.run(&format!("inspect --url {}/2", cluster.url()))
        .exits(3)
        .says("database 2");
}

#[test]
fn sentinel() {
    let watched = Watched::start();
    let cli = Cli::at(&watched.url());
    whole_life(&cli, true);
    cli.run("preheat a.csv $K --wait-replicas 1").ok();
    assert_eq!(watched.replica.size(), ROWS);
    cli.run("put cache:shop:1 1 --wait-replicas 2 --timeout 1s --json")
        .counts(&[("written", 1)])
        .exits(3)
        .says("only 1 replica of 2");
    cli.run(&format!("inspect --url {}x", watched.url()))
        .exits(3)
        .says("mainx");
}

#[test]
fn tls_with_a_private_authority_and_a_client_certificate() {
    let cli = Cli::offline();
    let (redis, url) = tls_redis(cli.folder.path());
    let cli = cli.with("CACHECTL_URL", &url);
    cli.run("inspect").exits(3).says("--tls-ca");
    cli.run("inspect --tls-ca ca.pem")
        .exits(3)
        .says("--tls-cert");
    cli.run("inspect --tls-insecure --tls-cert cert.pem --tls-key key.pem")
        .ok();
    cli.run("inspect --tls-ca ca.pem --tls-cert ca.key --tls-key ca.pem")
        .exits(2)
        .says("PEM");
    cli.run(&format!("inspect --url {}", url.replace("rediss", "redis")))
        .exits(3)
        .says("rediss://");
    cli.write(
        "cachectl.toml",
        "tls-ca = 'ca.pem'\ntls-cert = 'cert.pem'\ntls-key = 'key.pem'",
    );
    whole_life(&cli, true);
    assert_eq!(redis.size(), 0);
}

#[test]
fn an_acl_user_in_another_database_over_a_unix_socket() {
    let redis = Redis::start();
    redis.tell("ACL SETUSER app on >p#w ~cache* ~lock:* allchannels +@all -@dangerous -@admin");
    redis.set("cache:shop:1", "in database 0");
    let cli = Cli::at(&format!("{}?db=3", redis.socket_url())).with("CACHECTL_PASSWORD", "p#w");
    whole_life(cli.write("cachectl.toml", "user = 'app'"), true);
    assert_eq!(
        (redis.get("cache:shop:1").unwrap(), redis.size()),
        ("in database 0".to_owned(), 1)
    );
    cli.run("put other 1").exits(3).says("permission");
}

#[test]
fn twemproxy() {
    let proxy = Twemproxy::start();
    let cli = Cli::at(&proxy.url());
    whole_life(&cli, false);
    assert_eq!(proxy.servers.each_ref().map(Redis::size), [0, 0]);
    cli.run("preheat a.csv $K --wait-replicas 1")
        .exits(2)
        .says("WAIT");
    cli.run("preheat a.csv $K").ok().says("proxy");
    assert!(proxy.servers.iter().all(|server| server.size() > ROWS / 4));
}

#[test]
fn a_server_with_commands_disabled() {
    let disabled = [
        "CONFIG", "INFO", "SCAN", "CLUSTER", "CLIENT", "KEYS", "FLUSHALL",
    ]
    .map(|name| format!("rename-command {name} \"\"\n"));
    let redis = Redis::with(&disabled.concat());
    whole_life(&Cli::at(&redis.url()), false);
    assert_eq!(redis.size(), 0);
}
