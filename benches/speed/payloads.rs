//! Rows through a payload template with class tags and two dates, as a Spring application has them.

use std::fs::File;
use std::io::{BufWriter, Write};

use chrono::{DateTime, Datelike, Timelike};

use crate::data::{Files, KEY};
use crate::limits::{pipe_file, write_msets};
use crate::load;
use crate::measure::{cachectl, compare, redis_cli, timed};
use crate::support::{HOUR, Redis, now};

const ENVELOPE: &str = r#"{"@class":"com.shop.RedisData","data":<data>,"expireTime":<millis>}"#;
const PAYLOAD: &str = r#"{"@class":"com.shop.Shop","id":<id>,"name":<name:string>,"typeId":<type_id>,
    "area":<area:string>,"address":<address:string>,"avgPrice":["java.math.BigDecimal",<avg_price:number>],
    "sold":<sold:number>,"open":<open:bool>,"createTime":<create_time:jackson-array>,
    "updateTime":["java.util.Date",<update_time:millis>],"distance":null}"#;
/// Of Asia/Shanghai, in seconds.
const OFFSET: i64 = 8 * 3600;

/// A row of CSV, and its payload.
fn row(id: i64) -> (String, String) {
    let kind = id % 12;
    let price = 10 + id % 90;
    let sold = id * 7 % 10_000;
    let name = format!("茶馆 Shop {id}");
    let address = format!("{} Harbour Road, Old Town", id % 1000);
    let updated = 1_700_000_000 + id * 61;
    let clock = |seconds| {
        DateTime::from_timestamp(seconds + OFFSET, 0)
            .unwrap()
            .naive_utc()
    };
    let created = clock(1_600_000_001 + id * 60);
    let line = format!(
        "{id},{name},{kind},Riverside,\"{address}\",{price}.90,{sold},1,{created},{}\n",
        clock(updated)
    );
    let array = format!(
        "[{},{},{},{},{},{}]",
        created.year(),
        created.month(),
        created.day(),
        created.hour(),
        created.minute(),
        created.second()
    );
    let payload = format!(
        r#"{{"@class":"com.shop.Shop","id":{id},"name":"{name}","typeId":{kind},"area":"Riverside","address":"{address}","avgPrice":["java.math.BigDecimal",{price}.90],"sold":{sold},"open":true,"createTime":{array},"updateTime":["java.util.Date",{updated}000],"distance":null}}"#
    );
    (line, payload)
}

fn write_files(files: &Files) {
    let create = |name| BufWriter::new(File::create(files.path(name)).unwrap());
    let mut csv = create("payloads.csv");
    let mut sets = create("payloads.resp");
    let header = "id,name,type_id,area,address,avg_price,sold,open,create_time,update_time";
    writeln!(csv, "{header}").unwrap();
    let envelope = ENVELOPE.replace("<millis>", &(now() + HOUR).to_string());
    for id in 1..=files.rows {
        let (line, payload) = row(id as i64);
        let key = format!("cache:shop:{id}");
        let value = envelope.replace("<data>", &payload);
        csv.write_all(line.as_bytes()).unwrap();
        write!(sets, "*3\r\n$3\r\nSET\r\n${}\r\n{key}\r\n", key.len()).unwrap();
        write!(sets, "${}\r\n{value}\r\n", value.len()).unwrap();
    }
    for file in [csv, sets] {
        file.into_inner().unwrap().sync_all().unwrap();
    }
}

pub fn run(files: &Files) {
    write_files(files);
    let redis = Redis::start();
    let check = || {
        assert_eq!(redis.size(), files.rows);
        assert!(redis.get("cache:shop:777").unwrap().contains(&row(777).1));
    };
    let ours = || {
        redis.tell("FLUSHALL SYNC");
        let mut command = cachectl(&redis.url());
        command
            .arg("preheat")
            .arg(files.path("payloads.csv"))
            .args(KEY);
        command.args([
            "--envelope",
            ENVELOPE,
            "--payload",
            PAYLOAD,
            "--zone",
            "Asia/Shanghai",
        ]);
        let sample = timed(&mut command, None);
        check();
        sample
    };
    let peer = || {
        redis.tell("FLUSHALL SYNC");
        let sets = File::open(files.path("payloads.resp")).unwrap();
        let sample = timed(redis_cli(&redis).arg("--pipe"), Some(sets));
        check();
        sample
    };
    let work = "`preheat` from CSV through `--payload`";
    compare(work, "`redis-cli --pipe`", crate::ROUNDS, ours, peer);
    let plain = || load(&redis, &redis.url(), files, "rows.csv");
    compare(work, "from plain rows", crate::ROUNDS, ours, plain);

    ours();
    write_msets(&redis, files, "payload-msets.resp");
    plain();
    write_msets(&redis, files, "msets.resp");
    let [of_payloads, of_rows] = ["payload-msets.resp", "msets.resp"].map(|name| {
        let redis = &redis;
        move || {
            redis.tell("FLUSHALL SYNC");
            pipe_file(redis, files, name)
        }
    });
    let work = "Ready-made `MSET`s of those payloads";
    compare(work, "of plain rows", crate::ROUNDS, of_payloads, of_rows);
}
