//! The interface of each release, as recorded from its binary. Scripts rely on all of it, so these
//! tests and their data are only ever added to. `restore` has the backup files.

use rustix::process::Signal;
use serde_json::Value;

use crate::support::*;

const SHOPS: &str = "id,shop_name,zip\n1,Tea,100\n2,NULL,200\n3,Dock,300\n";

fn without_comments(text: &str) -> String {
    let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with('#')).collect();
    lines.join("\n")
}

#[test]
fn every_released_flag_and_value_is_accepted() {
    let cli = Cli::offline();
    // A flag and its value are checked before `--help` is reached.
    cli.run("preheat --no-such-flag --help").exits(2);
    cli.run("preheat --only nothing --help").exits(2);
    let flags = without_comments(concat!(
        include_str!("data/released-0.1/flags.txt"),
        include_str!("data/released-0.2/flags.txt"),
    ));
    let script: Vec<String> = flags
        .lines()
        .map(|line| format!("cachectl {line} --help > /dev/null"))
        .collect();
    cli.write("flags.sh", script.join("\n"))
        .shell("source ./flags.sh")
        .ok();
}

fn has_type(value: &Value, name: &str) -> bool {
    match name {
        "bool" => value.is_boolean(),
        "number" => value.is_number(),
        "string" => value.is_string(),
        "array" => value.is_array(),
        _ => true,
    }
}

#[test]
fn a_released_session_gives_the_same_exit_codes_and_members() {
    let (redis, cli) = setup();
    cli.write("shops.csv", SHOPS)
        .write("bad.csv", "id,n\n8,a\n8,b\n");
    let session = without_comments(include_str!("data/released-0.1/session.txt"));
    for step in session.trim().split("\n\n") {
        if let Some(command) = step.strip_prefix("redis ") {
            redis.tell(command);
            continue;
        }
        let (line, expected) = step.split_once('\n').unwrap();
        let mut expected = expected.split_whitespace();
        let code = expected.next().unwrap().parse().unwrap();
        let ran = cli.run(&format!("{line} --json")).exits(code);
        let document: Value = serde_json::from_str(&ran.stdout).unwrap();
        for member in expected {
            let (pointer, kind) = member.rsplit_once(':').unwrap();
            let found = document.pointer(pointer);
            assert!(
                found.is_some_and(|value| has_type(value, kind)),
                "no {member}: {ran}"
            );
        }
    }
}

#[test]
fn refresh_every_keeps_its_members_and_stops_with_0() {
    let (redis, cli) = setup();
    redis.set("cache:a", envelope("1", PAST));
    let running = cli.spawn("refresh cache:a --exec 'echo 2' --stale --every 1h --json");
    wait_until("a round is printed", || {
        running.stdout().contains("next_in_ms")
    });
    signal(&running.child, Signal::TERM);
    let round = running.wait().ok().json()["rounds"][0].clone();
    for member in [
        "round",
        "at",
        "summary",
        "elapsed_ms",
        "next_in_ms",
        "error",
    ] {
        assert!(round.get(member).is_some(), "{member}");
    }
    assert_eq!(round["summary"]["refreshed"], 1);
}

#[test]
fn a_version_1_config_file_means_the_same() {
    let redis = Redis::with("requirepass secret");
    let url = format!("redis://:secret@127.0.0.1:{}", redis.port);
    let mut connection = redis::Client::open(url).unwrap().get_connection().unwrap();
    let model = r#"{"val":"x","logicalExpire":1893524645}"#;
    redis::cmd("SET")
        .arg("cache:model")
        .arg(model)
        .exec(&mut connection)
        .unwrap();
    let mut get = |key: &str| {
        redis::cmd("GET")
            .arg(key)
            .query::<String>(&mut connection)
            .unwrap()
    };

    let cli = Cli::offline().with("RELEASED_URL", &redis.url());
    cli.write(
        "cachectl.toml",
        include_str!("data/released-0.1/cachectl.toml"),
    )
    .write("password", "secret\n")
    .write("shops.csv", SHOPS)
    .write("shop.db", "")
    .write(
        "users.json",
        r#"{"RECORDS":[{"id":"7","life":"2h","secret":1}]}"#,
    );
    assert_eq!(cli.run("preheat --json").ok().json()["written"], 5);
    let shop = r#"{"value":{"id":2,"shopName":null,"zip":"200"},"expireAt":"20"#;
    assert!(get("cache:shop:2").starts_with(shop));
    assert_eq!(
        get("cache:name:1"),
        r#"{"val":"Tea","logicalExpire":2209082400}"#
    );
    assert!(get("cache:user:7").starts_with(r#"{"data":{"id":7,"life":"2h"},"expireTime":"#));

    let refreshed = cli.run("refresh cache:shop:2 --json").ok().json();
    assert_eq!(refreshed["keys"][0]["lock"], "cache:shop:2:mutex");
    assert!(get("cache:shop:2").starts_with(r#"{"value":{"id":2,"shopName":"Loaded","zip":"1"}"#));
    cli.run("refresh cache:name:1").ok();
}

/// Whether `now` has every member and value that was recorded. `"<string>"`, `"<number>"` and
/// `"<array>"` stand for prose, times and whatever else differs from run to run.
#[track_caller]
fn assert_keeps(recorded: &Value, now: &Value, place: &str) {
    match (recorded, now) {
        (Value::Object(members), _) => {
            for (name, recorded) in members {
                let now = now
                    .get(name)
                    .unwrap_or_else(|| panic!("{place}/{name} is gone"));
                assert_keeps(recorded, now, &format!("{place}/{name}"));
            }
        }
        (Value::Array(recorded), Value::Array(now)) => {
            assert_eq!(recorded.len(), now.len(), "{place}");
            let mut now: Vec<&Value> = now.iter().collect();
            now.sort_by_key(|item| item["key"].as_str());
            for (index, (recorded, now)) in recorded.iter().zip(now).enumerate() {
                assert_keeps(recorded, now, &format!("{place}/{index}"));
            }
        }
        (Value::String(kind), _)
            if ["<string>", "<number>", "<array>"].contains(&kind.as_str()) =>
        {
            assert!(
                has_type(now, kind.trim_matches(['<', '>'])),
                "{place} is {now}"
            );
        }
        _ => assert_eq!(recorded, now, "{place}"),
    }
}

fn shop_of_0_2() -> (Redis, Cli) {
    let (redis, cli) = setup();
    let cli = cli.with("CACHECTL_SQL_URL", "sqlite:shop.db");
    cli.write("shop.sql", include_str!("data/released-0.2/shop.sql"));
    cli.shell("sqlite3 shop.db < shop.sql").ok();
    (redis, cli)
}

/// `after_init` is called once `init` has written its file.
fn replay_0_2(after_init: impl Fn(&Cli)) {
    let (redis, cli) = shop_of_0_2();
    for step in include_str!("data/released-0.2/session.jsonl").lines() {
        let mut step: Value = serde_json::from_str(step).unwrap();
        // 0.2 recommended a strategy that had failed its assertion, which was wrong.
        if step["exit"] == 1 && step["json"].get("recommended").is_some() {
            step["json"]["recommended"] = Value::Null;
            step["json"]["verdict"] = "<array>".into();
        }
        if let Some(command) = step["redis"].as_str() {
            redis.tell(command);
        } else if let Some(sql) = step["sql"].as_str() {
            cli.write("step.sql", sql)
                .shell("sqlite3 shop.db < step.sql")
                .ok();
        } else {
            let line = step["run"].as_str().unwrap();
            let ran = cli.run(&format!("{line} --json"));
            let ran = ran.exits(step["exit"].as_i64().unwrap() as i32);
            assert_keeps(&step["json"], &ran.json(), line);
            if line.starts_with("init") {
                after_init(&cli);
            }
        }
    }
}

#[test]
fn a_session_of_0_2_gives_the_same_exit_codes_and_values() {
    // Today's `init` also turns on `watch`, for which `doctor` has checks that 0.2 did not count.
    replay_0_2(|cli| {
        _ = cli.write(
            "cachectl.toml",
            cli.read("cachectl.toml").replace("watch = true", ""),
        )
    });
}

#[test]
fn the_config_file_that_0_2_wrote_gives_the_same_session() {
    replay_0_2(|cli| {
        _ = cli.write(
            "cachectl.toml",
            include_str!("data/released-0.2/cachectl.toml"),
        )
    });
}
