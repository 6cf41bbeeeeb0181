//! `--trace`: what is read from each kind of file, and how it is replayed.

use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::Run;
use super::live::assert_engines_agree;
use crate::support::*;

fn access_line(second: u32, request: &str, referer: &str) -> String {
    let time = format!("10/Oct/2030:13:{:02}:{:02} +0800", second / 60, second % 60);
    format!("10.0.0.1 - - [{time}] \"{request} HTTP/1.1\" 200 512 \"{referer}\" \"curl/8\"\n")
}

/// 100 seconds. Each has 6 requests for shop 1, 3 for shop 2, 1 for a shop of its own and 1 for an
/// image. Second 40 has 50 more for shop 1.
fn access_log() -> Vec<String> {
    let mut lines = Vec::new();
    for second in 0..100 {
        let mut shops = vec![1, 1, 1, 1, 1, 1, 2, 2, 2, 100 + second];
        if second == 40 {
            shops.extend([1; 50]);
        }
        for shop in shops {
            lines.push(access_line(second, &format!("GET /shop/{shop}"), "-"));
        }
        lines.push(access_line(
            second,
            "GET /logo.png",
            "https://shop.example/shop/1",
        ));
    }
    lines
}

const SHOPS: &str = r"--trace-key '/shop/(\d+)'";

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

pub fn replay(content: impl AsRef<[u8]>, flags: &str) -> Ran {
    Cli::offline()
        .write("t", content)
        .run(&format!("simulate --json --trace t {flags}"))
}

/// Each key with its requests, the hottest first.
pub fn keys(ran: &Ran) -> Value {
    let document = ran.json();
    let hottest = document["trace"]["hottest"].as_array().unwrap();
    hottest
        .iter()
        .map(|hot| json!([hot["key"], hot["requests"]]))
        .collect()
}

#[test]
fn an_access_log_is_summed_up_and_replayed_whole() {
    let log = access_log().concat() + "half a li";
    let ran = replay(log, &format!("{SHOPS} --hottest 2"))
        .ok()
        .says("line 1,151");
    let expected = json!({
        "lines": 1151, "skipped": 101, "unreadable": 1, "requests": 1050, "keys": 102,
        "duration_ms": 100_000, "rate": 10.5, "peak_rate": 60, "peak_at_ms": 40_000, "keys_for_half": 1,
        "hottest": [
            {"key": "1", "requests": 650, "share": 650.0 / 1050.0},
            {"key": "2", "requests": 300, "share": 300.0 / 1050.0},
        ],
    });
    assert_eq!(ran.json()["trace"], expected);
    let mut each_second = vec![10.0; 100];
    each_second[40] = 60.0;
    for index in 0..3 {
        assert_eq!(Run::of(&ran, index).timeline("requests"), each_second);
    }
}

#[test]
fn keys_start_warm_and_the_hottest_are_hybrids() {
    let flags = format!("{SHOPS} --strategy mutex,hybrid --hot-keys 2 --origin-latency 10ms");
    Run::of(
        &replay(access_log().concat(), &format!("{flags} --ttl 1h")).ok(),
        0,
    )
    .none("origin_loads");
    // After the expiry at 60 s: the two hot shops, and the 40 shops that are asked for once.
    let mut lines = access_log();
    lines.reverse();
    let ran = replay(lines.concat(), &format!("{flags} --ttl 1m")).ok();
    Run::of(&ran, 0)
        .has("origin_loads", 42.0, 0.0)
        .none("stale");
    Run::of(&ran, 1)
        .has("origin_loads", 42.0, 0.0)
        .has("waited", 40.0, 0.0);
}

#[test]
fn order_compression_pipes_and_several_files_change_no_count() {
    let lines = access_log();
    let mut shuffled = lines.clone();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    let (early, late) = lines.split_at(500);
    let cli = Cli::offline();
    cli.write("plain", lines.concat())
        .write("shuffled", shuffled.concat())
        .write("crlf", lines.concat().replace('\n', "\r\n"))
        .write("early.gz", gzipped(&early.concat()))
        .write("late.gz", gzipped(&late.concat()));
    let command =
        format!("cachectl simulate --json --strategy logical --hottest 2 {SHOPS} --trace");
    let counts = |script: &str| {
        let document: Value = serde_json::from_str(&cli.shell(script).ok().stdout).unwrap();
        let timeline = Run(document["strategies"][0].clone()).timeline("requests");
        (document["trace"].clone(), timeline)
    };
    let expected = counts(&format!("{command} plain"));
    for files in ["shuffled", "crlf", "late.gz early.gz"] {
        assert_eq!(counts(&format!("{command} {files}")), expected, "{files}");
    }
    assert_eq!(
        counts(&format!("cat early.gz late.gz | {command} -")),
        expected
    );
}

#[test]
fn whole_seconds_are_spread_and_exact_times_are_kept() {
    let flags =
        "--strategy none --cold --origin-latency 100ms --origin-pool 5000 --app-threads 2000";
    // A tenth of the second's requests arrive during the first load.
    Run::of(&replay("7,a\n".repeat(2000), flags).ok(), 0).has("origin_loads", 200.0, 0.2);
    Run::of(&replay("7.0,a\n".repeat(2000), flags).ok(), 0).has("origin_loads", 2000.0, 0.0);
}

#[test]
fn scale_spike_and_duration_multiply_and_cut_a_trace() {
    let requests = |flags: &str| {
        let flags = format!("{SHOPS} --strategy logical {flags}");
        Run::of(&replay(access_log().concat(), &flags).ok(), 0)
    };
    requests("--scale 10").has("requests", 10_500.0, 0.0);
    requests("--scale 2.5").has("requests", 2625.0, 0.03);
    requests("--scale 0.5").has("requests", 525.0, 0.1);
    requests("--duration 30s --scale 3").has("requests", 900.0, 0.0);
    let mut each_second = vec![20.0; 100];
    each_second[40] = 120.0;
    each_second[70..80].fill(100.0);
    let spiked = requests("--scale 2 --spike 5 --spike-at 70s --spike-for 10s");
    assert_eq!(spiked.timeline("requests"), each_second);
}

#[test]
fn a_crowded_second_loses_no_request() {
    let ran = replay(
        "1.0,a\n1.5,b\n".repeat(50),
        "--scale 1000 --strategy logical",
    )
    .ok();
    Run::of(&ran, 0).has("requests", 100_000.0, 0.0);
}

#[test]
fn other_log_formats_are_read_and_only_reads_count_by_default() {
    let log = r#"::1 - ann [10/Oct/2030:13:55:36 -0700] "GET /item?id=1 HTTP/1.0" 200 2326
shop.example:443 [2001:db8::1] - - [10/Oct/2030:20:55:37 +0000] "HEAD /item?id=1 HTTP/2.0" 200 0 "-" "x"
10.0.0.1 [2030-10-11T04:55:38+08:00] "shop.example" "GET /a\"b HTTP/1.1" 200
10.0.0.1 - - [10/Oct/2030:13:55:38 -0700] "POST /item?id=2 HTTP/1.1" 200 1
10.0.0.1 - - [10/Oct/2030:13:55:38 -0700] "-" 400 0 "-" "-"
"#;
    let ran = replay(log, "").ok();
    assert_eq!(keys(&ran), json!([["/item?id=1", 2], [r#"/a\"b"#, 1]]));
    assert_eq!(ran.json()["trace"]["skipped"], 2);
    assert_eq!(ran.json()["trace"]["duration_ms"], 3000);
    assert_eq!(
        keys(&replay(log, r"--trace-key 'POST /(\w+)\?id=(\d+)'").ok()),
        json!([["item:2", 1]])
    );
}

const MONITOR: &str = r#"OK
1900000000.000100 [0 10.0.0.1:5000] "AUTH" "hunter2"
1900000000.100000 [0 10.0.0.1:5000] "GET" "cache:shop:1"
1900000000.200000 [0 [::1]:5000] "mget" "cache:shop:1" "cache:shop:2" "cache:user:1"
1900000000.300000 [0 10.0.0.1:5000] "SET" "cache:shop:1" "{\"password\":\"hunter2\"}"
1900000000.400000 [0 lua] "hget" "cache:shop:\xe8\x8c\xb6 \"x\"" "field"
1900000000.500000 [0 unix:/run/redis.sock] "EXISTS" "cache:shop:3"
"#;

#[test]
fn monitor_output_counts_each_key_that_is_read() {
    let ran = replay(MONITOR, "").ok();
    let expected = json!([
        ["cache:shop:1", 2],
        ["cache:shop:2", 1],
        ["cache:user:1", 1],
        ["cache:shop:茶 \"x\"", 1]
    ]);
    assert_eq!(keys(&ran), expected);
    assert_eq!(ran.json()["trace"]["skipped"], 3);
    assert_eq!(ran.stderr, "");
    for pattern in [
        r"cache:shop:\d+",
        r"^(cache:shop:\d+)$",
        r#""(cache:shop:\d+)""#,
    ] {
        let ran = replay(MONITOR, &format!("--trace-key '{pattern}'")).ok();
        assert_eq!(
            keys(&ran),
            json!([["cache:shop:1", 2], ["cache:shop:2", 1]]),
            "{pattern}"
        );
    }
    let ran = replay(MONITOR, r#"--trace-key '"EXISTS" "(.*)"'"#).ok();
    assert_eq!(keys(&ran), json!([["cache:shop:3", 1]]));
}

#[test]
fn csv_is_read_as_people_save_it() {
    let clean = replay("time,key\n0.25,7\n1.5,7\n2,x y\n", "").ok();
    assert_eq!(keys(&clean), json!([["7", 2], ["x y", 1]]));
    let utf16: Vec<u8> = "\u{feff}time\tkey\r\n0.25\t7\r\n1.5\t7\r\n2\tx y\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let files: [&[u8]; 9] = [
        b"0.25,7\n1.5,7\n2,x y",
        b"0.25, 7\r1.5, 7\r2, x y\r",
        b"\xef\xbb\xbf\"Time\",\"Key\"\r\n\"0.25\",\"7\"\r\n,\r\n\"1.5\",\"7\"\r\n\r\n\"2\",\"x y\"\r\n",
        b"Requests on Monday;\n\nTIME;KEY\n0,25;7\n1,5;7\n2;x y\n",
        b"status,cacheKey,time_ms\n200,7,250\n200,7,1500\n200,x y,2000\n",
        b"1900000000250|7\n1900000001500|7\n1900000002000|x y\n",
        b"7,2030-01-02T10:00:00.250Z\n7,2030-01-02T18:00:01.5+08:00\nx y,2030-01-02T10:00:02Z\n",
        b"id\tts\n7\t2030/01/02 10:00:00,250\n7\t2030/01/02 10:00:01,500\nx y\t2030/01/02 10:00:02,000\n",
        &utf16,
    ];
    for file in files {
        let ran = replay(file, "").ok();
        assert!(ran.stdout == clean.stdout, "{}: {ran}", file.escape_ascii());
    }
}

#[test]
fn a_pattern_that_matches_nothing_gets_one_that_does() {
    let csv = "time,key\n1,user:ann\n2,user:bob\n";
    for (file, shown, requests) in [
        (access_log().concat(), "GET /shop/1 HTTP", 1050),
        (MONITOR.to_owned(), r#""cache:shop:"#, 1),
        (csv.to_owned(), "1,user:ann", 2),
    ] {
        let ran = replay(&file, "--trace-key 'product/(.+)'")
            .exits(2)
            .says(shown)
            .never("hunter2");
        let document = ran.json();
        let suggested = document["error"]["fix"]
            .as_str()
            .unwrap()
            .strip_prefix("try ")
            .unwrap();
        assert_eq!(
            replay(&file, suggested).ok().json()["trace"]["requests"],
            requests,
            "{suggested}"
        );
    }
}

#[test]
fn a_trace_that_cannot_be_replayed_is_refused_with_its_cause() {
    let whole = gzipped(&access_log().concat());
    let cases: [(&[u8], &str, &str); 8] = [
        (b"", "", "empty"),
        (b"hello \x1b[2J\nworld\n", "", r"hello \x1b[2J"),
        (b"time,key\n", "", "time,key"),
        (b"time,shop,city\n1,2,3\n", "", "several columns"),
        (b"0,a\n1900000000,a\n", "", "t line 2"),
        (&whole[..whole.len() / 2], "", "cannot read t"),
        (b"1,a\n", "--trace-key '(a'", "unclosed group"),
        (b"1,a\n", "--hottest-to ./t", "would overwrite"),
    ];
    for (file, flags, cause) in cases {
        replay(file, flags).exits(2).says(cause);
    }
    Cli::offline()
        .run("simulate --trace absent.log")
        .exits(2)
        .says("absent.log");
}

#[test]
fn damaged_lines_are_counted_and_never_crash_it() {
    let mut rng = fastrand::Rng::with_seed(7);
    for sample in [
        access_log()[..20].concat(),
        MONITOR.to_owned(),
        "1.5,\"a\"\n".repeat(9),
    ] {
        let mut file = sample.repeat(30).into_bytes();
        for line in sample.lines().cycle().take(3000) {
            let mut line = line.as_bytes().to_vec();
            let at = rng.usize(..line.len());
            match rng.choice(b"\"\\[], x\xff\0").unwrap() {
                0 => line.truncate(at),
                byte => line[at] = *byte,
            }
            file.extend(line);
            file.push(b'\n');
        }
        // A damaged time may be years from the others, which is refused.
        let ran = replay(file, "--strategy logical --duration 1s");
        if ran.code != Some(0) {
            ran.exits(2).says("30 days");
            continue;
        }
        assert!(ran.json()["trace"]["unreadable"].as_u64() > Some(0));
    }
}

#[test]
fn the_hottest_keys_go_to_keys_from() {
    let (redis, cli) = setup();
    redis.set("cache:shop:1", envelope("1", PAST));
    cli.write("a.log", access_log().concat())
        .run(&format!(
            "simulate --trace a.log {SHOPS} $K --hottest 2 --hottest-to hot.txt"
        ))
        .ok()
        .prints("61.9%");
    assert_eq!(cli.read("hot.txt"), "cache:shop:1\ncache:shop:2\n");
    let summary = cli.run("inspect --keys-from hot.txt --json").json()["summary"].clone();
    assert_eq!([&summary["stale"], &summary["missing"]], [1, 1]);
}

#[test]
fn the_command_in_the_result_replays_the_same() {
    let cli = Cli::offline();
    cli.write("it's.log", access_log().concat());
    let first = cli
        .run(&format!(
            "simulate --json --trace \"it's.log\" {SHOPS} $K --scale 1.5"
        ))
        .ok();
    let again = format!("{} --json", first.json()["command"].as_str().unwrap());
    assert!(cli.shell(&again).ok().stdout == first.stdout);
}

#[test]
fn the_live_engine_agrees_with_the_model_on_a_trace() {
    let (redis, cli) = setup();
    let lines =
        (0..570).map(|index| format!("{:.4},shop:{}\n", f64::from(index) / 300.0, index % 3));
    cli.write("t.csv", lines.collect::<String>());
    let flags = "--trace t.csv --ttl 800ms --origin-latency 300ms --origin-cores 2";
    assert_engines_agree(&cli, "mutex", flags, &["origin_loads", "waited", "p99_ms"]);
    assert_engines_agree(&cli, "logical", flags, &["origin_loads", "stale"]);
    assert_engines_agree(
        &cli,
        "follow",
        &format!("{flags} --update-rate 3"),
        &["origin_loads", "outdated"],
    );
    assert_eq!(redis.size(), 0);
}
