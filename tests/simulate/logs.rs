//! The same requests, as each kind of log writes them.

use std::collections::BTreeMap;

use serde_json::json;

use super::Run;
use super::trace::{keys, replay};

/// In each of 100 seconds, shop 1 is read twice and one of three others once, and one is written.
fn requests() -> Vec<(u32, &'static str, String)> {
    let mut requests = Vec::new();
    for second in 0..100 {
        let other = 2 + second % 3;
        for (method, shop) in [("GET", 1), ("HEAD", 1), ("GET", other), ("POST", 9)] {
            requests.push((second, method, format!("/shop/{shop}")));
        }
    }
    requests
}

/// `line` has a place for the `CLOCK` or the `EPOCH` time, the `METHOD` and the `PATH`.
#[track_caller]
fn assert_read(heading: &str, line: &str) {
    let mut log = heading.to_owned();
    let mut counts: BTreeMap<String, u32> = BTreeMap::new();
    for (second, method, path) in requests() {
        log += &line
            .replace(
                "CLOCK",
                &format!("10:{:02}:{:02}", second / 60, second % 60),
            )
            .replace("EPOCH", &(1_900_000_000 + second).to_string())
            .replace("METHOD", method)
            .replace("PATH", &path);
        log.push('\n');
        if method != "POST" {
            *counts.entry(path + "?v=b").or_default() += 1;
        }
    }
    let ran = replay(&log, "--strategy logical").ok();
    assert_eq!(ran.stderr, "");
    let found = keys(&ran);
    let found = found.as_array().unwrap().iter();
    let found = found.map(|pair| {
        (
            pair[0].as_str().unwrap().to_owned(),
            pair[1].as_u64().unwrap() as u32,
        )
    });
    assert_eq!(found.collect::<BTreeMap<_, _>>(), counts);
    assert_eq!(Run::of(&ran, 0).timeline("requests"), [3.0; 100]);

    let picked = replay(&log, r"--strategy logical --trace-key 'GET /shop/(1)\b'").ok();
    assert_eq!(keys(&picked), json!([["1", 100]]));
    // Each line's referer is shop 77.
    let missed = replay(&log, "--trace-key /shop/77").exits(2).json();
    let suggested = missed["error"]["fix"]
        .as_str()
        .unwrap()
        .strip_prefix("try ")
        .unwrap();
    assert_eq!(
        replay(&log, suggested).ok().json()["trace"]["requests"],
        200
    );
}

#[test]
fn cloudfront() {
    assert_read(
        "#Version: 1.0\n#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) cs-uri-query\n",
        "2030-01-02\tCLOCK\tFRA2\t512\t192.0.2.1\tMETHOD\tcdn.example\tPATH\t200\thttps://shop.example/shop/77\tcurl/8\tv=b",
    );
}

#[test]
fn iis() {
    assert_read(
        "#Software: Microsoft Internet Information Services 10.0\r\n#Fields: time date\r\n#Date: 2030-01-02 10:00:00\r\n#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs(Referer) sc-status\r\n",
        "2030-01-02 CLOCK 192.0.2.9 METHOD PATH v=b 443 https://shop.example/shop/77 200\r",
    );
}

#[test]
fn caddy() {
    assert_read(
        "",
        r#"{"level":"info","ts":EPOCH.25,"msg":"handled request","request":{"method":"METHOD","host":"shop.example","uri":"PATH?v=b","headers":{"Referer":["https://shop.example/shop/77"]}},"duration":0.002,"status":200}"#,
    );
}

#[test]
fn traefik() {
    assert_read(
        "",
        r#"{"Duration":1500000,"RequestMethod":"METHOD","RequestPath":"PATH?v\u003db","StartUTC":"2030-01-02TCLOCK.123456789Z","level":"info","time":"2030-01-02T11:00:00Z"}"#,
    );
}

#[test]
fn nginx_as_json() {
    for line in [
        r#"{"time_local":"02/Jan/2030:CLOCK +0800","request":"METHOD PATH?v=b HTTP/1.1","http_referer":"https://shop.example/shop/77"}"#,
        r#"{"time":"0.003", "msec":"EPOCH.500", "request_method":"METHOD", "uri":"PATH", "args":"v=b"}"#,
    ] {
        assert_read("", line);
    }
}

#[test]
fn load_balancers() {
    for line in [
        r#"https 2030-01-02TCLOCK.186641Z app/shop/1f 192.0.2.1:2817 10.0.0.1:80 0.000 0.001 0.000 200 200 34 366 "METHOD https://shop.example:443PATH?v=b HTTP/1.1" "curl/8" - -"#,
        r#"2030-01-02TCLOCK.945958Z shop 192.0.2.1:2817 10.0.0.1:80 0.00007 0.001 0.00005 200 200 0 29 "METHOD http://shop.example:80PATH?v=b HTTP/1.1" "curl/8" - -"#,
        r#"Jan  2 CLOCK lb haproxy[143]: 192.0.2.1:3317 [02/Jan/2030:CLOCK.655] in web/a 1/0/3/6/10 200 275 - - ---- 1/1/1/1/0 0/0 "METHOD PATH?v=b HTTP/1.1""#,
        r#"[2030-01-02TCLOCK.310Z] "METHOD PATH?v=b HTTP/2" 200 - 154 0 226 100 "192.0.2.1" "curl/8""#,
        r#"{"httpRequest":{"requestMethod":"METHOD","requestUrl":"https://shop.examplePATH?v=b"},"timestamp":"2030-01-02TCLOCK.5Z"}"#,
    ] {
        assert_read("", line);
    }
}

#[test]
fn other_quoted_fields_before_the_request() {
    assert_read(
        "",
        r#"10.0.0.1 [02/Jan/2030:CLOCK +0000] "192.0.2.1, 192.0.2.2" "My Browser" "METHOD PATH?v=b HTTP/1.1" 200"#,
    );
}

#[test]
fn csv_dates_are_read_as_spreadsheets_write_them() {
    let clean = replay(
        "time,key\n2026-12-25 22:00:01,7\n2026-12-25 22:00:09,8\n",
        "",
    )
    .ok();
    for row in [
        "25/12/2026 22:00:0S,K",
        "12/25/2026 10:00:0S PM,K",
        "03/04/2026 22:00:0S,K",
        "\"Dec 25, 2026 10:00:0S PM\",K",
        "\"December 25, 2026, 22:00:0S\",K",
        "25-DEC-2026 22:00:0S,K",
        "2026-12-25,22:00:0S,K",
    ] {
        let rows = [("1", "7"), ("9", "8")]
            .map(|(second, key)| row.replace('S', second).replace('K', key));
        let ran = replay(rows.join("\n"), "").ok();
        assert!(ran.stdout == clean.stdout, "{row}: {ran}");
    }
    // A time to the minute stands for any second of it.
    let ran = replay("25/12/2026 22:00,a\n".repeat(600), "").ok();
    assert_eq!(ran.json()["trace"]["rate"], 10.0);
    replay("seconds,key\n46381.5,a\n46381.6,a\n", "").ok();
}

#[test]
fn what_could_be_misread_is_refused_with_its_cause_or_a_line() {
    for (file, cause) in [
        ("time,key\n46381.41667,a\n46381.41701,b\n", "serial numbers"),
        ("46381,41667;a\n46382,5;b\n", "serial numbers"),
        ("time,key\n25/12/2026,7\n", "no time of day"),
        ("\"Dec 25, 2026\",7\n", "no time of day"),
        (
            "03/04/2026 23:59:59,a\n03/05/2026 00:00:01,a\n",
            "the day or the month first",
        ),
        ("25/12/26 10:00:00,7\n", "25/12/26 10:00:00,7"),
        ("time,key\nnoon,7\n", "noon,7"),
        ("id,name\n1,tea\n2,rice\n", "1,tea"),
        (
            "2030-01-02 10:00:00,123 INFO served shop 1\n",
            "INFO served",
        ),
        ("1900000000.1\t192.0.2.1\t200\tGET\t/shop/1\n", "192.0.2.1"),
        (
            r#"{"when":1900000000,"sizes":[1,2,3],"what":"/shop/1"}"#,
            "sizes",
        ),
        (
            "#Fields: date time c-ip\n2030-01-02 10:00:00 192.0.2.1\n",
            "cs-uri-stem",
        ),
    ] {
        replay(file, "").exits(2).says(cause);
    }
}
