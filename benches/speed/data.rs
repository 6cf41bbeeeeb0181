//! The same rows as CSV, as JSON Lines, as SETs ready for `redis-cli --pipe`, and as a table.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use tempfile::TempDir;

use crate::support::{HOUR, envelope, now};

pub const KEY: [&str; 2] = ["--key", "cache:shop:{id}"];

pub struct Files {
    folder: TempDir,
    pub rows: u64,
    pub row_bytes: u64,
    pub envelope_bytes: u64,
}

impl Files {
    pub fn write(rows: u64) -> Files {
        let folder = TempDir::new().unwrap();
        let create = |name| BufWriter::new(File::create(folder.path().join(name)).unwrap());
        let [mut csv, mut jsonl, mut sets] = ["rows.csv", "rows.jsonl", "sets.resp"].map(create);
        writeln!(
            csv,
            "id,name,typeId,area,address,avgPrice,sold,score,open,updateTime"
        )
        .unwrap();
        let (expiry, mut row_bytes, mut envelope_bytes) = (now() + HOUR, 0, 0);
        for id in 1..=rows {
            let (kind, price, sold) = (id % 12, 10 + id % 90, id * 7 % 10_000);
            let (name, address) = (
                format!("茶馆 Shop {id}"),
                format!("{} Harbour Road, Old Town", id % 1000),
            );
            let row = format!(
                "{id},{name},{kind},Riverside,\"{address}\",{price}.90,{sold},4.7,true,2026-01-02 10:00:00\n"
            );
            let json = format!(
                r#"{{"id":{id},"name":"{name}","typeId":{kind},"area":"Riverside","address":"{address}","avgPrice":{price}.90,"sold":{sold},"score":4.7,"open":true,"updateTime":"2026-01-02 10:00:00"}}"#
            );
            let (key, value) = (format!("cache:shop:{id}"), envelope(&json, expiry));
            (row_bytes, envelope_bytes) = (
                row_bytes + row.len() as u64,
                envelope_bytes + value.len() as u64,
            );
            csv.write_all(row.as_bytes()).unwrap();
            writeln!(jsonl, "{json}").unwrap();
            write!(
                sets,
                "*3\r\n$3\r\nSET\r\n${}\r\n{key}\r\n${}\r\n{value}\r\n",
                key.len(),
                value.len()
            )
            .unwrap();
        }
        // On disk now, so that writing them back does not disturb a measurement.
        [csv, jsonl, sets]
            .into_iter()
            .for_each(|file| file.into_inner().unwrap().sync_all().unwrap());
        Files {
            folder,
            rows,
            row_bytes: row_bytes / rows,
            envelope_bytes: envelope_bytes / rows,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

/// `numbers` is the dialect's way to select `n` from 1 to the number of rows.
pub fn table(numbers: &str) -> String {
    format!(
        "create table shop (id bigint primary key, name varchar(60), typeId int, area varchar(20), address varchar(60), \
         avgPrice decimal(8,2), sold int, score decimal(2,1), open boolean, updateTime timestamp); \
         insert into shop select n, concat('茶馆 Shop ', n), n % 12, 'Riverside', concat(n % 1000, ' Harbour Road, Old Town'), \
         10.9 + n % 90, n * 7 % 10000, 4.7, true, '2026-01-02 10:00:00' from {numbers}"
    )
}
