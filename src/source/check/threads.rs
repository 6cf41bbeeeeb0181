//! The threads of the checking pass: one reads, and several prepare its blocks in turn.

use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;

use crate::error::Failure;
use crate::run::Run;
use crate::source::block::{Block, RecordForm};
use crate::source::prepare::{Prepared, Preparer};
use crate::source::{Shape, Source};

const MOST_WORKERS: usize = 6;

/// `None` ends the source, so that a thread that died is not taken for its end.
type NextBlock<T> = Result<Option<T>, Failure>;

/// A source's prepared blocks, in order.
pub struct Blocks {
    workers: Vec<Receiver<NextBlock<(RecordForm, Prepared)>>>,
    turn: usize,
}

impl Blocks {
    /// No thread is joined: the reader may be blocked on stdin or on a database when the user
    /// interrupts.
    pub fn start(source: &Source, shape: &Shape, run: &Run) -> Blocks {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let mut inboxes = Vec::new();
        let mut workers = Vec::new();
        for _ in 0..cores.min(MOST_WORKERS) {
            let (inbox, blocks) = sync_channel(2);
            let (outbox, results) = sync_channel(2);
            inboxes.push(inbox);
            workers.push(results);
            let source = source.clone();
            let shape = shape.clone();
            thread::spawn(move || prepare(&source, &shape, blocks, &outbox));
        }
        let source = source.clone();
        let shape = shape.clone();
        let run = run.clone();
        thread::spawn(move || read(&source, &shape, &run, &inboxes));
        Blocks { workers, turn: 0 }
    }

    pub fn next(&mut self, run: &Run) -> NextBlock<(RecordForm, Prepared)> {
        let worker = &self.workers[self.turn % self.workers.len()];
        self.turn += 1;
        loop {
            run.cancel.check()?;
            match worker.recv_timeout(crate::cancel::POLL) {
                Ok(message) => return message,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Failure::failed("the check stopped unexpectedly"));
                }
            }
        }
    }
}

fn read(
    source: &Source,
    shape: &Shape,
    run: &Run,
    inboxes: &[SyncSender<NextBlock<Block>>],
) -> Result<(), Failure> {
    let mut turn = 0;
    let mut send = |message| {
        let inbox = &inboxes[turn % inboxes.len()];
        turn += 1;
        inbox
            .send(message)
            .map_err(|_| Failure::failed("the check has ended"))
    };
    let mut emit = |block| send(Ok(Some(block)));
    let ended = match source {
        Source::File(file) => file.read(shape, run, &mut emit),
        Source::Sql(sql) => sql.stream(shape, run, &mut emit),
        Source::Exec { .. } => {
            let failure = Failure::usage("--exec loads one key at a time and cannot list rows");
            Err(failure.fix("give a file, or --sql-url and --query"))
        }
    };
    send(ended.map(|()| None))
}

fn prepare(
    source: &Source,
    shape: &Shape,
    blocks: Receiver<NextBlock<Block>>,
    outbox: &SyncSender<NextBlock<(RecordForm, Prepared)>>,
) {
    let decoded = matches!(source, Source::File(file) if file.encoding.is_some());
    let mut preparer = Preparer::new(shape, decoded);
    preparer.names_keys = matches!(source, Source::Sql(_));
    for message in blocks {
        let result = match message {
            Ok(Some(block)) => match preparer.block(&block) {
                Ok(prepared) => Ok(Some((block.form, prepared))),
                Err((line, failure)) => Err(failure.at(source.place(line))),
            },
            Ok(None) => Ok(None),
            Err(failure) => Err(failure),
        };
        if outbox.send(result).is_err() {
            return;
        }
    }
}
