//! Carries out plans: backs each change up, makes it by compare-and-set, and reports it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::audit::{self, AuditPurpose, History, WriteRecord};
use super::backup::Backup;
use super::change::{Change, Digest, Plan};
use super::journal::Journal;
use super::lost_reply::{self, ENOUGH_UNTOUCHED, MOST_SENDS, Sight, Verdict};
use super::servers::Servers;
use crate::cache::{Effect, Outcome, Report, Sink};
use crate::error::{Exit, Failure};
use crate::event::reason::Reason;
use crate::run::Run;
use crate::store::{Action, BATCH_BYTES, BATCH_KEYS, Store, Stored, Swap, Writing};

/// The server works on these while the next batch is planned.
const BATCHES_IN_FLIGHT: usize = 2;

#[derive(Clone)]
pub enum Mode {
    Preview,
    Apply { backup: Option<Arc<Mutex<Backup>>> },
}

impl Mode {
    pub fn apply(backup: Option<Backup>) -> Mode {
        Mode::Apply {
            backup: backup.map(|backup| Arc::new(Mutex::new(backup))),
        }
    }

    pub fn is_preview(&self) -> bool {
        matches!(self, Mode::Preview)
    }

    pub fn has_backup(&self) -> bool {
        matches!(self, Mode::Apply { backup: Some(_) })
    }
}

/// One run's writes, or one round's. It ends with [`Writer::finish`].
pub struct Writer {
    mode: Mode,
    purpose: AuditPurpose,
    run: Run,
    /// The servers as they were before the first write.
    before: Option<Servers>,
    /// A fill lists its own writes again, from its rows.
    journal: Option<Journal>,
    in_flight: VecDeque<(Writing, Vec<Change>)>,
    has_sent: bool,
    /// Only during [`Writer::submit_creations`].
    creates_in_bulk: bool,
    /// Some key was passed over, and the audit has no record of it.
    relies_on_reads: bool,
}

impl Writer {
    pub fn new(mode: Mode, run: &Run) -> Writer {
        Writer {
            mode,
            purpose: AuditPurpose::Edit,
            run: run.clone(),
            before: None,
            journal: Some(Journal::new()),
            in_flight: VecDeque::new(),
            has_sent: false,
            creates_in_bulk: false,
            relies_on_reads: false,
        }
    }

    /// For a run after which every key is to exist. It is audited against `before`.
    pub fn filling(mode: Mode, before: Servers, run: &Run) -> Writer {
        Writer {
            purpose: AuditPurpose::Fill,
            before: Some(before),
            journal: None,
            // Its blind writes do not come through here.
            has_sent: true,
            ..Writer::new(mode, run)
        }
    }

    pub fn mode(&self) -> &Mode {
        &self.mode
    }

    /// Notes every server's state now, for a run that goes by what it reads before it writes.
    pub fn watch(&mut self, store: &mut Store) -> Result<(), Failure> {
        if self.before.is_none() && !self.mode.is_preview() {
            self.before = Some(Servers::ask(store)?);
        }
        Ok(())
    }

    /// Whether a connection was lost or a primary changed since [`Self::watch`]. From then on, a
    /// value that seems to be someone else's may be an old one that a rollback brought back.
    pub fn is_disturbed(&self, store: &Store) -> bool {
        self.before
            .as_ref()
            .is_some_and(|before| before.faults != store.faults())
    }

    /// Notes that a key needed no change. That holds only while its server loses no data.
    pub fn pass_over(&mut self, store: &mut Store, key: &[u8]) -> Result<(), Failure> {
        if self.mode.is_preview() {
            return Ok(());
        }
        self.relies_on_reads = true;
        let before = self.before.get_or_insert_with(|| Servers::none(store));
        before.add(store, [key].into_iter())
    }

    /// From here on, a written key that is absent was lost, and evictions matter.
    pub fn expect_keys_to_stay(&mut self) {
        self.purpose = AuditPurpose::Fill;
    }

    /// Tells the audit of a write that was left out because the key was not as expected.
    pub fn spare(
        &mut self,
        store: &Store,
        key: &[u8],
        expected: Digest,
        action: &Action,
    ) -> Result<(), Failure> {
        if self.is_disturbed(store) {
            self.note(key, expected, action)?;
        }
        Ok(())
    }

    fn note(&mut self, key: &[u8], before: Digest, action: &Action) -> Result<(), Failure> {
        match &mut self.journal {
            Some(journal) => journal.add(key, before, action),
            None => Ok(()),
        }
    }

    /// Sends the changes without waiting for them all. Each plan gets one report, by
    /// [`Self::flush`] at the latest, however this ends.
    pub fn submit(
        &mut self,
        store: &mut Store,
        plans: Vec<Plan>,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        let mut changes = VecDeque::with_capacity(plans.len());
        let mut ended = Ok(());
        for plan in plans {
            match plan {
                Plan::Leave(report) => {
                    if report.exit == Exit::Done && self.journal.is_some() && ended.is_ok() {
                        ended = self.pass_over(store, &report.key);
                    }
                    sink(report);
                }
                Plan::Change(change) if self.mode.is_preview() => {
                    sink(Report {
                        effect: Effect::Planned,
                        ..change.report
                    });
                }
                Plan::Change(change) => changes.push_back(change),
            }
        }
        while ended.is_ok() && !changes.is_empty() {
            ended = self.send(store, &mut changes);
            while ended.is_ok() && self.in_flight.len() > BATCHES_IN_FLIGHT {
                ended = self.receive(store, sink);
            }
        }
        for change in changes {
            sink(change.report.turned(Outcome::Failed, Reason::NotReached));
        }
        ended
    }

    /// The same for keys that were absent, and quicker. One that has appeared may leave its
    /// neighbours unwritten too, and all of them are reported as superseded.
    pub fn submit_creations(
        &mut self,
        store: &mut Store,
        plans: Vec<Plan>,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        self.creates_in_bulk = true;
        let submitted = self.submit(store, plans, sink);
        self.creates_in_bulk = false;
        submitted
    }

    /// Waits for all that was sent, after a failure too, so that the reports are true.
    pub fn flush(&mut self, store: &mut Store, sink: &mut Sink) -> Result<(), Failure> {
        let mut ended = Ok(());
        while !self.in_flight.is_empty() {
            ended = ended.and(self.receive(store, sink));
        }
        ended
    }

    /// Audits the writes, and waits for replicas. `Ok` means that they are on the present primaries.
    pub fn finish(mut self, store: &mut Store) -> Result<(), Failure> {
        match self.journal.take() {
            Some(mut journal) => self.finish_with(store, &mut [&mut journal]),
            None => self.finish_with(store, &mut []),
        }
    }

    pub fn finish_with(
        self,
        store: &mut Store,
        records: &mut [&mut dyn WriteRecord],
    ) -> Result<(), Failure> {
        let (Some(before), Mode::Apply { .. }) = (&self.before, &self.mode) else {
            return Ok(());
        };
        let history = audit::audit(store, before, self.purpose, records, &self.run)?;
        if history == History::RolledBack && self.relies_on_reads {
            return Err(Failure::failed(
                "a primary restarted or changed during the run, so keys that needed no change may need one now",
            )
            .fix("run the command again"));
        }
        if self.has_sent {
            store.replicate(before.shards(), before.faults)?;
        }
        Ok(())
    }

    /// Takes one batch from the front of `changes`, unless it fails.
    fn send(&mut self, store: &mut Store, changes: &mut VecDeque<Change>) -> Result<(), Failure> {
        let mut keys = 0;
        let mut bytes = 0;
        while keys < changes.len().min(BATCH_KEYS) && bytes < 2 * BATCH_BYTES {
            bytes += changes[keys].bytes();
            keys += 1;
        }
        let batch = &changes.make_contiguous()[..keys];
        let before = self.before.get_or_insert_with(|| Servers::none(store));
        before.add(store, batch.iter().map(|change| &change.found.key[..]))?;
        if let Mode::Apply {
            backup: Some(backup),
        } = &self.mode
        {
            backup
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .save(store, batch)?;
        }
        let creation = batch
            .iter()
            .find(|change| change.found.stored == Stored::Absent);
        if let Some(creation) = creation
            && batch.len() < ENOUGH_UNTOUCHED
        {
            // Its lost reply could not be explained, so a connection that died idle is found first.
            store.held(std::slice::from_ref(&creation.found.key))?;
        }
        let swaps: Vec<Swap> = batch.iter().map(Change::swap).collect();
        let in_bulk = self.creates_in_bulk.then(|| store.begin_creating(&swaps));
        let writing = in_bulk
            .flatten()
            .unwrap_or_else(|| store.begin_swap(&swaps));
        self.has_sent = true;
        self.in_flight
            .push_back((writing, changes.drain(..keys).collect()));
        Ok(())
    }

    /// Sees the oldest batch through.
    fn receive(&mut self, store: &mut Store, sink: &mut Sink) -> Result<(), Failure> {
        let Some((mut writing, mut changes)) = self.in_flight.pop_front() else {
            return Ok(());
        };
        let mut ended = Ok(());
        for sends in 1.. {
            let answers = store.end_write(writing);
            let mut unanswered = Vec::new();
            for (change, answer) in changes.into_iter().zip(answers.each) {
                match answer {
                    Some(true) => ended = ended.and(self.landed(change, sink)),
                    Some(false) => {
                        ended =
                            ended.and(self.overtaken(store, change, Reason::ChangedSinceRead, sink))
                    }
                    None => unanswered.push(change),
                }
            }
            changes = unanswered;
            ended = ended.and(answers.failure.map_or(Ok(()), Err));
            if ended.is_ok() && !changes.is_empty() {
                ended = self.keep_those_to_repeat(store, &mut changes, sink);
            }
            if ended.is_err() || changes.is_empty() || sends == MOST_SENDS {
                break;
            }
            let swaps: Vec<Swap> = changes.iter().map(Change::swap).collect();
            writing = store.begin_swap(&swaps);
        }
        for change in changes {
            let reason = ended
                .clone()
                .err()
                .map_or(Reason::Unconfirmed, Reason::from);
            sink(change.report.turned(Outcome::Failed, reason));
        }
        ended
    }

    /// Reports the other changes whose replies were lost.
    fn keep_those_to_repeat(
        &mut self,
        store: &mut Store,
        changes: &mut Vec<Change>,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        let keys = changes
            .iter()
            .map(|change| change.found.key.clone())
            .collect();
        let verdicts =
            lost_reply::investigate(store, keys, |index, now| Sight::of(&changes[index], now))?;
        let mut ended = Ok(());
        for (change, (_, verdict)) in std::mem::take(changes).into_iter().zip(verdicts) {
            match verdict {
                Verdict::Repeat => changes.push(change),
                Verdict::Landed => ended = ended.and(self.landed(change, sink)),
                Verdict::Overtaken => {
                    ended = ended.and(self.overtaken(
                        store,
                        change,
                        Reason::ChangedSinceLostReply,
                        sink,
                    ));
                }
                Verdict::Unknown => {
                    sink(change.report.turned(Outcome::Failed, Reason::Unconfirmed))
                }
            }
        }
        ended
    }

    fn landed(&mut self, change: Change, sink: &mut Sink) -> Result<(), Failure> {
        sink(Report {
            effect: Effect::Written,
            ..change.report
        });
        self.note(&change.found.key, Digest::of(&change.found), &change.action)
    }

    fn overtaken(
        &mut self,
        store: &Store,
        change: Change,
        reason: Reason,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        sink(change.report.turned(Outcome::Superseded, reason));
        self.spare(
            store,
            &change.found.key,
            Digest::of(&change.found),
            &change.action,
        )
    }
}
