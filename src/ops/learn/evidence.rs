//! Looks for the live values that would settle what the first samples leave open. It asks the source
//! for the rows that would tell, reads their keys, and learns again with those that are cached.

use std::collections::{HashMap, HashSet};

use super::pairs::pair;
use crate::error::Failure;
use crate::key::Key;
use crate::run::Run;
use crate::source::{self, Checked, RowWish, Shape, Source};
use crate::store::{Found, Store};
use crate::time::Zone;
use crate::value::learn::{self, Given, Learned, MOST_CODES, Pair, Probe, ProbePurpose, Row};

/// How many rows each query may give. Most questions are answered by the first few.
const LIMITS: [u64; 3] = [2_000, 50_000, 5_000_000];
/// An answer can raise a new question, but not for ever.
const MOST_ROUNDS: usize = 8;
/// Enough live values to outvote one that is out of date.
const ANSWERS_WANTED: usize = 5;
const MOST_PAIRS: usize = 1000;
const MOST_HINTS: usize = 200;
const FIRST_READ: usize = 20;
const LARGEST_READ: usize = 2000;

pub struct Search<'a> {
    pub source: &'a Source,
    /// It gives the keys, and rows to learn from.
    pub shape: Shape,
    /// Whether to scan the source when nothing is marked, for a rare null or a rare code.
    pub is_thorough: bool,
    /// The samples are all the live values that there are.
    pub has_all_values: bool,
    pub holds_data: &'a dyn Fn(&Found) -> bool,
    pub run: &'a Run,
}

/// A probe's position, a member, and perhaps one of its codes.
type Question = (usize, String, Option<String>);

/// What one round has found.
#[derive(Default)]
struct RoundEvidence {
    counts: HashMap<Question, usize>,
    hinted: HashSet<Question>,
}

impl RoundEvidence {
    fn wants(&self, question: &Question) -> bool {
        self.counts
            .get(question)
            .is_none_or(|count| *count < ANSWERS_WANTED)
    }

    /// A probe for codes is never done while a new one may turn up.
    fn are_enough_for(&self, probe: usize) -> bool {
        let own = || self.counts.keys().filter(|question| question.0 == probe);
        own().count() > MOST_CODES
            || own().any(|question| question.2.is_none() && !self.wants(question))
    }
}

impl Search<'_> {
    /// `learned` is what `pairs` have shown so far.
    pub fn settle(
        &self,
        store: &mut Store,
        mut pairs: Vec<Pair>,
        mut given: Given,
        mut learned: Learned,
    ) -> Result<Learned, Failure> {
        let mut asked = HashSet::new();
        let mut limits = LIMITS.into_iter();
        let mut limit = limits.next();
        let mut file_rows = None;
        for _ in 0..MOST_ROUNDS {
            let probes = learned.probes.iter();
            let open: Vec<&Probe> = probes
                .filter(|probe| !asked.contains(&probe.name()))
                .collect();
            let is_worth_it = |probe: &&Probe| match probe.purpose {
                ProbePurpose::Settling => true,
                ProbePurpose::Doubting => self.is_thorough,
                ProbePurpose::Checking => self.is_thorough && !self.has_all_values,
            };
            let (Some(most), true) = (limit, open.iter().any(is_worth_it)) else {
                break;
            };
            let rows = match file_rows.take().map_or_else(|| self.rows(&open, most), Ok) {
                Ok(rows) => rows,
                Err(failure) => {
                    self.run.cancel.check()?;
                    self.run.warn(format!(
                        "the format rests on the first samples alone, since the search for rarer rows failed: {failure}"
                    ));
                    break;
                }
            };
            let known = (pairs.len(), given.hints.rows.len());
            let zone = learned.zone.clone().unwrap_or_default();
            let answers = self.read_keys(store, &rows, &open, &zone, &mut pairs, &mut given)?;

            let is_file = matches!(self.source, Source::File(_));
            let has_seen_all = is_file || self.has_all_values || rows.rows + rows.bad.count < most;
            for (position, probe) in open.iter().enumerate() {
                if has_seen_all || answers.are_enough_for(position) {
                    asked.insert(probe.name());
                }
            }
            if !has_seen_all && !(0..open.len()).any(|position| answers.are_enough_for(position)) {
                limit = limits.next();
            }
            file_rows = is_file.then_some(rows);
            if known != (pairs.len(), given.hints.rows.len()) {
                learned = learn::learn(&pairs, &given)?;
            }
        }
        Ok(learned)
    }

    fn rows(&self, probes: &[&Probe], limit: u64) -> Result<Checked, Failure> {
        let filters = probes.iter().map(|probe| probe.filter.clone()).collect();
        let shape = Shape {
            wish: Some(RowWish { filters, limit }),
            ..self.shape.clone()
        };
        source::check_even_if_empty(self.source, &shape, &self.run.muted())
    }

    /// Adds to `pairs` the telling rows that are cached, and to the hints some that are not.
    fn read_keys(
        &self,
        store: &mut Store,
        rows: &Checked,
        probes: &[&Probe],
        zone: &Zone,
        pairs: &mut Vec<Pair>,
        given: &mut Given,
    ) -> Result<RoundEvidence, Failure> {
        let known: HashSet<Key> = pairs.iter().map(|pair| pair.key.clone()).collect();
        let mut answers = RoundEvidence::default();
        let mut cursor = rows.cursor();
        let mut step = FIRST_READ;
        while !cursor.is_done() && pairs.len() < MOST_PAIRS {
            let open: Vec<usize> = (0..probes.len())
                .filter(|at| !answers.are_enough_for(*at))
                .collect();
            if open.is_empty() {
                break;
            }
            let mut keys = Vec::new();
            let mut telling: Vec<(Row, Vec<Question>)> = Vec::new();
            while keys.len() < step
                && let Some(record) = cursor.next()?
            {
                self.run.cancel.check()?;
                let Some(row) = rows.sample_row(record.payload) else {
                    continue;
                };
                let ask = |at: &usize| {
                    probes[*at]
                        .asks(&row, zone)
                        .map(|(member, code)| (*at, member, code))
                };
                let questions: Vec<Question> = open.iter().filter_map(ask).collect();
                if questions.iter().any(|question| answers.wants(question))
                    && !known.contains(record.key)
                {
                    keys.push(record.key.to_vec());
                    telling.push((row, questions));
                }
            }
            for (found, (row, questions)) in store.read(keys)?.iter().zip(telling) {
                if !(self.holds_data)(found) {
                    let is_new = |question: &Question| !answers.hinted.contains(question);
                    if given.hints.rows.len() < MOST_HINTS && questions.iter().any(is_new) {
                        answers.hinted.extend(questions);
                        given.hints.rows.push(row);
                    }
                } else if questions.iter().any(|question| answers.wants(question)) {
                    for question in questions {
                        *answers.counts.entry(question).or_default() += 1;
                    }
                    pairs.extend(pair(found, Some(row)));
                }
            }
            step = (step * 2).min(LARGEST_READ);
        }
        Ok(answers)
    }
}
