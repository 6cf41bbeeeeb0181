//! Brings together the checked rows that share a key, wherever they stood in the source.
//!
//! The rows are first dealt out to temporary files by their keys, so that one file at a time has to
//! be in memory.

use xxhash_rust::xxh3::xxh3_64;

use super::Checked;
use crate::error::Failure;
use crate::run::Run;
use crate::source::Source;
use crate::source::bad_rows::BadRow;
use crate::source::group::{Grouping, Groups, split_label};
use crate::source::spool::{self, Spool};
use crate::text::{count, printable};

/// Of the checked rows, which take up to several times as much in memory.
const BYTES_A_FILE: u64 = 4 << 20;
const MOST_FILES: u64 = 128;
const BUFFER_BYTES: usize = 64 << 10;

pub fn group(
    rows: Checked,
    grouping: &Grouping,
    source: &Source,
    run: &Run,
) -> Result<Checked, Failure> {
    run.stage("grouping", Some(rows.rows));
    let files = deal(&rows, run)?;
    let mut keys = Checked {
        bad: rows.bad,
        columns: rows.columns,
        decimal_commas: rows.decimal_commas,
        ..Checked::empty()?
    };
    let mut bad_rows = Vec::new();
    let mut records = Vec::new();
    let (mut empty_keys, mut first_empty) = (0, None);
    for file in files {
        run.cancel.check()?;
        let mut groups = Groups::default();
        let mut cursor = file.rows();
        while let Some(row) = cursor.next()? {
            let (line, payload) = row
                .payload
                .split_first_chunk()
                .ok_or_else(spool::no_longer_fits)?;
            groups.add(row.key, u64::from_le_bytes(*line), payload);
        }
        for group in groups.finish(grouping) {
            let bad = group.bad.into_iter();
            bad_rows.extend(bad.map(|(line, failure)| BadRow::new(line, &group.key, failure)));
            if group.payload.is_none() {
                empty_keys += 1;
                first_empty.get_or_insert_with(|| printable(&group.key));
            }
            if let Some(payload) = group.payload {
                let start = records.len();
                spool::write_record(&group.key, None, &payload, &mut records);
                keys.count_row(&spool::read_record(&records[start..]), group.first_line);
            }
        }
        keys.spool.append(&std::mem::take(&mut records))?;
    }
    if let Some(key) = first_empty {
        run.warn(format!(
            "nothing is written for {} whose rows hold only nulls, such as {key}; \
             sync --on-gone delete removes such keys",
            count(empty_keys, "key")
        ));
    }
    keys.rows_before_grouping = Some(rows.rows - bad_rows.len() as u64);
    bad_rows.sort_by_key(|row| row.line);
    for row in bad_rows {
        keys.bad.add(row, |line| source.place(line));
    }
    Ok(keys)
}

/// Each record's body is its row's line, and then its payload.
fn deal(rows: &Checked, run: &Run) -> Result<Vec<Spool>, Failure> {
    let file_count = rows
        .spool
        .length()
        .div_ceil(BYTES_A_FILE)
        .clamp(1, MOST_FILES);
    let mut files = Vec::new();
    for _ in 0..file_count {
        files.push((Spool::new()?, Vec::new()));
    }
    let mut cursor = rows.cursor();
    let mut body = Vec::new();
    for number in 0.. {
        let Some(row) = cursor.next()? else { break };
        body.clear();
        body.extend(rows.line_of(number).to_le_bytes());
        body.extend_from_slice(row.payload);
        let (file, buffer) = &mut files[(xxh3_64(split_label(row.key).0) % file_count) as usize];
        spool::write_record(row.key, None, &body, buffer);
        if buffer.len() >= BUFFER_BYTES {
            run.cancel.check()?;
            file.append(buffer)?;
            buffer.clear();
        }
    }
    run.advance(rows.rows);
    let finish = |(mut file, buffer): (Spool, Vec<u8>)| file.append(&buffer).map(|()| file);
    files.into_iter().map(finish).collect()
}
