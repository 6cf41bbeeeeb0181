//! The checking pass: reads a whole source before anything is written.
//!
//! One thread reads, several prepare blocks in turn, and the caller's collects them in order.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;

use super::block::{Block, Form, Header};
use super::columns::Tally;
use super::prepare::{Prepared, Preparer, bind_header};
use super::shape::unknown_field;
use super::spool::{self, Cursor, Spool, Typing};
use super::{Shape, Source, Type};
use crate::error::Failure;
use crate::key::{Key, Seen};
use crate::run::Run;
use crate::text::{count, printable};

const MOST_WORKERS: usize = 6;
/// Bad rows beyond these are counted but not described.
const MOST_DESCRIBED: usize = 1000;

pub struct Checked {
    pub(super) spool: Spool,
    /// Good rows.
    pub rows: u64,
    pub rejected: u64,
    /// The first bad rows, each with its line.
    pub bad: Vec<(u64, Failure)>,
    /// The columns of a CSV payload.
    pub columns: Vec<(String, Type)>,
    /// The shortest and the longest of the rows' own lifetimes.
    pub own_ttls: Option<(i64, i64)>,
    pub rows_with_ttl: u64,
    pub keys: Seen,
    /// The first keys, then ever fewer from the rest of the source.
    pub sample: Vec<Key>,
}

impl Checked {
    /// Frees the set of keys, which is most of the memory.
    pub fn without_keys(self) -> Checked {
        Checked {
            keys: Seen::default(),
            ..self
        }
    }

    pub fn cursor(&self) -> Cursor<'_> {
        self.spool.rows()
    }

    /// Refuses a source with bad rows. `can_skip` says whether the command has `--skip-bad`.
    pub fn all_good(&self, can_skip: bool) -> Result<(), Failure> {
        let Some((_, first)) = self.bad.first() else {
            return Ok(());
        };
        let mut fix = first
            .fix
            .clone()
            .unwrap_or_else(|| "fix the row".to_owned());
        if self.rejected > 1 {
            let lines: Vec<String> = self.bad[1..]
                .iter()
                .take(5)
                .map(|bad| bad.0.to_string())
                .collect();
            let more = if self.rejected > 6 { ", ..." } else { "" };
            fix += &format!(
                "\n{} in all; the next are at {}{more}",
                count(self.rejected, "bad row"),
                lines.join(", ")
            );
        }
        if can_skip && self.rows > 0 {
            fix += &format!(
                "\nor pass --skip-bad to write the other {}",
                count(self.rows, "row")
            );
        }
        Err(first.clone().fix(fix))
    }
}

/// `None` ends the source, so that a thread that died is not taken for its end.
type Message<T> = Result<Option<T>, Failure>;

fn spawn(source: &Source, shape: &Shape) -> Vec<Receiver<Message<(Form, Prepared)>>> {
    let workers = thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MOST_WORKERS);
    let (mut senders, mut receivers) = (Vec::<SyncSender<Message<Block>>>::new(), Vec::new());
    for _ in 0..workers {
        let ((give, blocks), (done, results)) = (sync_channel(2), sync_channel(2));
        senders.push(give);
        receivers.push(results);
        let (source, shape) = (source.clone(), shape.clone());
        thread::spawn(move || {
            let decoded = matches!(&source, Source::File(file) if file.encoding.is_some());
            let mut preparer = Preparer::new(&shape, decoded);
            let mut prepare = |block: Block| match preparer.block(&block) {
                Ok(prepared) => Ok((block.form, prepared)),
                Err((line, failure)) => Err(failure.at(source.place(line))),
            };
            blocks.into_iter().try_for_each(|block: Message<Block>| {
                done.send(block.and_then(|block| block.map(&mut prepare).transpose()))
                    .ok()
            })
        });
    }
    let (source, shape) = (source.clone(), shape.clone());
    // Not joined: it may be blocked on stdin or on a database when the user interrupts.
    thread::spawn(move || {
        let mut turn = 0;
        let mut send = |message| {
            turn += 1;
            senders[(turn - 1) % workers]
                .send(message)
                .map_err(|_| Failure::failed("the check has ended"))
        };
        let mut emit = |block| send(Ok(Some(block)));
        let ended = match &source {
            Source::File(file) => file.read(&shape, &mut emit),
            Source::Sql(sql) => sql.read(&shape, &mut emit),
            Source::Exec { .. } => Err(Failure::usage(
                "--exec loads one key at a time and cannot list rows",
            )
            .fix("give a file, or --sql-url and --query")),
        };
        send(ended.map(|()| None))
    });
    receivers
}

pub fn check(source: &Source, shape: &Shape, run: &Run) -> Result<Checked, Failure> {
    run.stage("checking", None);
    let mut checked = Checked {
        spool: Spool::new()?,
        rows: 0,
        rejected: 0,
        bad: Vec::new(),
        columns: Vec::new(),
        own_ttls: None,
        rows_with_ttl: 0,
        keys: Seen::default(),
        sample: Vec::new(),
    };
    let (mut header, mut tallies) = (None::<Arc<Header>>, Vec::<Tally>::new());
    let mut lacking = None::<(Vec<String>, Vec<String>)>;
    for results in spawn(source, shape).iter().cycle() {
        let Some((form, mut prepared)) = receive(results, run)? else {
            break;
        };
        run.advance((prepared.good.len() + prepared.bad.len()) as u64);
        if let Form::Cells(found) = form {
            header = Some(found);
            tallies.resize(prepared.tallies.len(), Tally::default());
            tallies
                .iter_mut()
                .zip(prepared.tallies.drain(..))
                .for_each(|(all, more)| all.merge(more));
        }
        match (&mut lacking, prepared.lacking.take()) {
            (Some(so_far), Some((more, _))) => so_far.0.retain(|field| more.contains(field)),
            (so_far @ None, first) => *so_far = first,
            (Some(_), None) => {}
        }
        collect(&mut checked, prepared, source)?;
    }

    if let Some((field, names)) = lacking
        .as_ref()
        .and_then(|(fields, names)| Some((fields.first()?, names)))
    {
        return Err(unknown_field(field, names).at(source.name()));
    }
    if let Some(header) = header {
        if header.titles > 0 {
            let titles = count(header.titles as u64, "row");
            run.note(&format!(
                "{} is the header; skipped {titles} above it",
                source.place(header.line)
            ));
        }
        type_columns(&mut checked, &header, &tallies, source, shape, run)?;
    }
    if let Some(key) = shape
        .key
        .as_ref()
        .filter(|key| key.fields().is_empty() && checked.rejected > 0)
    {
        return Err(Failure::usage(format!(
            "--key {key} has no field, so every row gets the same key"
        ))
        .fix("name one in braces, as in 'cache:shop:{id}'"));
    }
    if checked.rows == 0 {
        checked.all_good(false)?;
        return Err(Failure::usage(format!("{} has no rows", source.name()))
            .fix("check the export or the query"));
    }
    if let Source::Sql(sql) = source {
        sql.notes().iter().for_each(|note| run.warn(note));
    }
    Ok(checked)
}

fn receive<T>(results: &Receiver<Message<T>>, run: &Run) -> Message<T> {
    loop {
        run.cancel.check()?;
        match results.recv_timeout(crate::cancel::POLL) {
            Ok(message) => return message,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Failure::failed("the check stopped unexpectedly"));
            }
        }
    }
}

/// Spools a block's good rows, less those whose key came earlier.
fn collect(checked: &mut Checked, prepared: Prepared, source: &Source) -> Result<(), Failure> {
    let Prepared {
        spool: records,
        good,
        mut bad,
        ..
    } = prepared;
    let mut kept_from = 0;
    // In a loop of their own, the table's cache misses overlap.
    let firsts: Vec<bool> = good
        .iter()
        .map(|row| checked.keys.insert(row.key))
        .collect();
    for (row, is_first) in good.into_iter().zip(firsts) {
        let record = spool::read_record(&records[row.bytes.clone()]);
        if is_first {
            if checked.rows & ((checked.rows / 32).next_power_of_two() - 1) == 0 {
                checked.sample.push(record.key.to_vec());
            }
            checked.rows += 1;
            if let Some(ttl) = record.ttl {
                checked.rows_with_ttl += 1;
                let (shortest, longest) = checked.own_ttls.unwrap_or((ttl, ttl));
                checked.own_ttls = Some((shortest.min(ttl), longest.max(ttl)));
            }
        } else {
            let message = format!(
                "the key {} is already used by an earlier row",
                printable(record.key)
            );
            bad.push((
                row.line,
                Failure::usage(message).fix("remove the duplicate, or add a field to --key"),
            ));
            checked.spool.append(&records[kept_from..row.bytes.start])?;
            kept_from = row.bytes.end;
        }
    }
    checked.rejected += bad.len() as u64;
    bad.sort_by_key(|(line, _)| *line);
    let described = bad.into_iter().take(MOST_DESCRIBED - checked.bad.len());
    checked
        .bad
        .extend(described.map(|(line, failure)| (line, failure.at(source.place(line)))));
    checked.spool.append(&records[kept_from..])
}

fn type_columns(
    checked: &mut Checked,
    header: &Header,
    tallies: &[Tally],
    source: &Source,
    shape: &Shape,
    run: &Run,
) -> Result<(), Failure> {
    let commas = tallies.iter().any(Tally::has_decimal_commas);
    let (mut slots, mut problems) = (Vec::new(), Vec::new());
    for (slot, tally) in bind_header(shape, header)?.slots.into_iter().zip(tallies) {
        let name = &header.names[slot.field];
        match slot.kind.map_or_else(|| tally.decide(name, commas), Ok) {
            Ok(kind) => {
                if let Some(doubt) = tally.doubt(name, kind) {
                    run.warn(&format!("{} {doubt}", source.name()));
                }
                checked.columns.push((name.clone(), kind));
                slots.push((slot.prefix, kind));
            }
            Err(problem) => problems.push(problem),
        }
    }
    if let Some((line, failure)) = problems.into_iter().min_by_key(|(line, _)| *line) {
        return Err(failure.at(source.place(line)));
    }
    checked.spool.typing = Some(Typing {
        slots,
        decimal_commas: header.decimal_commas,
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::Template;
    use crate::source::FileSource;

    #[test]
    fn arbitrary_bytes_give_valid_json_or_a_usage_error() {
        let samples: [&[u8]; 4] = [
            "title\nid,name,price\n1,\"a, \"\"b\"\"\n茶\",19.90\n2,c,NULL\n".as_bytes(),
            b"sep=;\r\nid;on;price\r\n1;TRUE;19,90\r\n2;false;\\N\r\n",
            br#"[{"id":1,"t":["\u8336",{}]},{"id":"b","p":19.90}]"#,
            b"{\"id\":1,\"a\":{\"b\":[1]}}\n{\"id\":2}\n",
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = file.path().into();
        let source = Source::File(FileSource {
            path,
            format: None,
            delimiter: None,
            encoding: None,
            root: None,
            max_row_size: 4096,
        });
        let shape = Shape {
            key: Template::parse("k:{id}").ok(),
            ..Shape::default()
        };
        let (mut rng, mut rows) = (fastrand::Rng::with_seed(6), 0);
        for round in 0..3000 {
            let mut bytes = rng.choice(samples).unwrap().to_vec();
            for _ in 0..if round % 10 == 0 {
                200
            } else {
                rng.usize(1..4)
            } {
                let at = rng.usize(..bytes.len());
                match rng.u8(..4) {
                    0 => bytes[at] = rng.u8(..),
                    1 if bytes.len() > 1 => _ = bytes.remove(at),
                    _ => bytes.insert(at, *rng.choice(b"\",;\t \r\n\\{}[]:.0").unwrap()),
                }
            }
            std::fs::write(file.path(), &bytes).unwrap();
            match check(&source, &shape, &Run::silent()) {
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
                        failure.exit.code(),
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
