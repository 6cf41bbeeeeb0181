//! The checking pass: reads a whole source before anything is written.

mod duplicates;
mod grouping;
mod threads;
mod typing;

use super::bad_rows::{BadRow, BadRows};
use super::block::RecordForm;
use super::prepare::{Good, Lacking, Prepared};
use super::spool::{self, Cursor, Rank, Spool, SpooledRow};
use super::{Shape, Source, Type, template};
use crate::error::Failure;
use crate::key::{Key, Seen};
use crate::run::Run;
use crate::text::{count, printable};
use crate::value::{collection, learn};
use duplicates::EarlierKeys;
use threads::Blocks;
use typing::CellsSeen;

pub struct Checked {
    pub(super) spool: Spool,
    /// Good rows. Those that share a key count as one.
    pub rows: u64,
    /// Known only where rows share keys.
    rows_before_grouping: Option<u64>,
    /// Known for a CSV file alone.
    pub decimal_commas: Option<bool>,
    pub bad: BadRows,
    /// For each run of good rows on consecutive lines, the number of its first row and its line.
    lines: Vec<(u64, u64)>,
    /// The columns of a CSV payload.
    pub columns: Vec<(String, Type)>,
    /// The shortest and the longest of the rows' own lifetimes.
    pub own_ttls: Option<(i64, i64)>,
    pub rows_with_ttl: u64,
    /// The first keys, then ever fewer from the rest of the source.
    pub sample: Vec<Key>,
}

impl Checked {
    fn empty() -> Result<Checked, Failure> {
        Ok(Checked {
            spool: Spool::new()?,
            rows: 0,
            rows_before_grouping: None,
            decimal_commas: None,
            bad: BadRows::default(),
            lines: Vec::new(),
            columns: Vec::new(),
            own_ttls: None,
            rows_with_ttl: 0,
            sample: Vec::new(),
        })
    }

    /// The good rows as the source has them.
    pub fn source_rows(&self) -> u64 {
        self.rows_before_grouping.unwrap_or(self.rows)
    }

    pub fn keys(&self) -> Result<Seen, Failure> {
        self.spool.keys()
    }

    pub fn cursor(&self) -> Cursor<'_> {
        self.spool.rows()
    }

    pub fn cursor_by(&self, rank: Rank) -> Cursor<'_> {
        self.spool.rows_by(rank)
    }

    /// One of its payloads as a row to learn from, if the shape was verbatim.
    pub fn sample_row(&self, payload: &[u8]) -> Option<learn::Row> {
        template::sample_row(payload, self.decimal_commas)
    }

    /// Refuses a source with bad rows. `can_skip` says whether the command has `--skip-bad`.
    pub fn all_good(&self, can_skip: bool) -> Result<(), Failure> {
        let Some(refusal) = self.bad.refusal() else {
            return Ok(());
        };
        let mut fix = refusal.fix.clone().unwrap_or_default();
        if can_skip && self.rows > 0 {
            fix += &format!(
                "\nor pass --skip-bad to write the other {}",
                count(self.source_rows(), "row")
            );
        }
        Err(refusal.fix(fix))
    }

    /// Makes bad rows of good ones, each given by its number, from 0, in order.
    pub fn reject(
        &mut self,
        rows: Vec<(u64, Key, Failure)>,
        source: &Source,
    ) -> Result<(), Failure> {
        let numbers: Vec<u64> = rows.iter().map(|row| row.0).collect();
        self.spool.remove(&numbers)?;
        self.rows -= numbers.len() as u64;
        for (number, key, failure) in rows {
            let row = BadRow::new(self.line_of(number), &key, failure);
            self.bad.add(row, |line| source.place(line));
        }
        Ok(())
    }

    fn line_of(&self, number: u64) -> u64 {
        let run = self.lines.partition_point(|run| run.0 <= number) - 1;
        let (first, line) = self.lines[run];
        line + number - first
    }

    /// A CSV row's payload is known only once the whole file has been read.
    fn reject_all_but_objects(&mut self, source: &Source) -> Result<(), Failure> {
        let mut rejected = Vec::new();
        let mut cursor = self.cursor();
        for number in 0.. {
            let Some(row) = cursor.next()? else { break };
            if let Err(failure) = collection::check_fields(row.payload) {
                rejected.push((number, row.key.to_vec(), failure));
            }
        }
        self.reject(rejected, source)
    }

    fn count_row(&mut self, row: &SpooledRow, line: u64) {
        let follows = |(first, its_line): &(u64, u64)| its_line + (self.rows - first) == line;
        if !self.lines.last().is_some_and(follows) {
            self.lines.push((self.rows, line));
        }
        let sample_every = (self.rows / 32).next_power_of_two();
        if self.rows & (sample_every - 1) == 0 {
            self.sample.push(row.key.to_vec());
        }
        self.rows += 1;
        if let Some(ttl) = row.ttl {
            self.rows_with_ttl += 1;
            let (shortest, longest) = self.own_ttls.unwrap_or((ttl, ttl));
            self.own_ttls = Some((shortest.min(ttl), longest.max(ttl)));
        }
    }
}

/// Refuses a source with no rows, which is usually a wrong export or query.
pub fn check(source: &Source, shape: &Shape, run: &Run) -> Result<Checked, Failure> {
    let checked = check_even_if_empty(source, shape, run)?;
    if checked.rows == 0 {
        return Err(Failure::usage(format!("{} has no rows", source.name()))
            .fix("check the export or the query"));
    }
    Ok(checked)
}

pub fn check_even_if_empty(source: &Source, shape: &Shape, run: &Run) -> Result<Checked, Failure> {
    run.stage("checking", None);
    let mut checked = Checked::empty()?;
    let mut header = None;
    let mut cells = CellsSeen::default();
    let mut lacking = Lacking::default();
    let mut earlier = EarlierKeys::default();
    let mut blocks = Blocks::start(source, shape, run);
    while let Some((form, mut prepared)) = blocks.next(run)? {
        run.advance((prepared.good.len() + prepared.bad.len()) as u64);
        if let RecordForm::Cells(found) = form {
            header = Some(found);
            cells.add(&mut prepared);
        }
        lacking.merge(&prepared.lacking);
        collect(&mut checked, &mut earlier, prepared, source, shape)?;
    }
    drop(earlier);

    lacking
        .check(shape)
        .map_err(|failure| failure.at(source.name()))?;
    if let Some(header) = header {
        let typing = cells.typing(&header, source, shape, run)?;
        checked.columns = typing.typed_columns();
        checked.decimal_commas = Some(typing.decimal_commas);
        checked.spool.typing = Some(typing);
    }
    if shape.is_hash {
        checked.reject_all_but_objects(source)?;
    }
    if let Some(grouping) = &shape.grouping {
        checked = grouping::group(checked, grouping, source, run)?;
    } else if let Some(key) = &shape.key
        && key.fields().is_empty()
        && checked.bad.count > 0
    {
        return Err(Failure::usage(format!(
            "--key {key} has no field, so every row gets the same key"
        ))
        .fix("name one in braces, as in 'cache:shop:{id}'; or put all rows in one key with --group or --as list"));
    }
    if checked.rows == 0 {
        checked.all_good(false)?;
    }
    Ok(checked)
}

/// Spools a block's good rows, less those whose key came earlier and is not to be shared.
fn collect(
    checked: &mut Checked,
    earlier: &mut EarlierKeys,
    prepared: Prepared,
    source: &Source,
    shape: &Shape,
) -> Result<(), Failure> {
    let Prepared {
        spool: records,
        good,
        mut bad,
        ..
    } = prepared;
    let mut kept_from = 0;
    let record_of = |row: &Good| spool::read_record(&records[row.bytes.clone()]);
    let firsts = if shape.grouping.is_some() {
        vec![true; good.len()]
    } else {
        let keys: Vec<&[u8]> = good.iter().map(|row| record_of(row).key).collect();
        earlier.are_new(&keys, &checked.spool)?
    };
    for (row, is_first) in good.iter().zip(firsts) {
        let record = record_of(row);
        if is_first {
            checked.count_row(&record, row.line);
        } else {
            let message = format!(
                "the key {} is already used by an earlier row",
                printable(record.key)
            );
            let failure =
                Failure::usage(message).fix("remove the duplicate, or add a field to --key");
            bad.push(BadRow::new(row.line, record.key, failure));
            checked.spool.append(&records[kept_from..row.bytes.start])?;
            kept_from = row.bytes.end;
        }
    }
    bad.sort_by_key(|row| row.line);
    for row in bad {
        checked.bad.add(row, |line| source.place(line));
    }
    checked.spool.append(&records[kept_from..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::Template;
    use crate::source::file::{Escape, FileSource};

    #[test]
    fn arbitrary_bytes_give_valid_json_or_a_usage_error() {
        let samples: [&[u8]; 4] = [
            "title\nid,name,price\n1,\"a, \"\"b\"\"\n茶\",19.90\n2,c,NULL\n".as_bytes(),
            b"sep=;\r\nid;on;price\r\n1;TRUE;19,90\r\n2;false;\\N\r\n",
            br#"[{"id":1,"t":["\u8336",{}]},{"id":"b","p":19.90}]"#,
            b"{\"id\":1,\"a\":{\"b\":[1]}}\n{\"id\":2}\n",
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        let plain = FileSource::plain(file.path().into(), 4096);
        let mut escaped = plain.clone();
        escaped.dialect.escape = Some(Escape::Backslash);
        let mut headless = escaped.clone();
        headless.dialect.header = ["id", "name", "price"].map(String::from).into();
        let sources = [plain.clone(), plain, escaped, headless].map(Source::File);
        let shape = Shape {
            key: Template::parse("k:{id}").ok(),
            ..Shape::default()
        };
        let mut rng = fastrand::Rng::with_seed(6);
        let mut rows = 0;
        for round in 0..3000 {
            let mut bytes = rng.choice(samples).unwrap().to_vec();
            let changes = if round % 10 == 0 {
                200
            } else {
                rng.usize(1..4)
            };
            for _ in 0..changes {
                let at = rng.usize(..bytes.len());
                match rng.u8(..4) {
                    0 => bytes[at] = rng.u8(..),
                    1 if bytes.len() > 1 => _ = bytes.remove(at),
                    _ => bytes.insert(at, *rng.choice(b"\",;\t \r\n\\{}[]:.0").unwrap()),
                }
            }
            std::fs::write(file.path(), &bytes).unwrap();
            match check(rng.choice(&sources).unwrap(), &shape, &Run::silent()) {
                Ok(checked) => {
                    let mut cursor = checked.cursor();
                    while let Some(row) = cursor.next().unwrap() {
                        assert!(
                            crate::source::cell::is_json(row.payload),
                            "{}",
                            bytes.escape_ascii()
                        );
                        rows += 1;
                    }
                }
                Err(failure) => {
                    assert_eq!(
                        failure.exit().code(),
                        2,
                        "{failure}: {}",
                        bytes.escape_ascii()
                    )
                }
            }
        }
        assert!(rows > 1000);
    }
}
