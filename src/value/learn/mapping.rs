//! Differences that follow a rule. If every `PG-13` is cached as `PG_13`, those values are not out
//! of date: the application maps the one to the other.

use super::finding::Finding;
use super::learner::{Candidate, Learner, Place, literal, property};
use super::table::{LEAST_FOR_A_RULE, MOST_CODES, Sample, SampleRows, commonest};
use crate::json;
use crate::text::folded;
use crate::value::payload::Cell;
use crate::value::payload::tree::{CellFormat, Condition, Slot};

/// More exceptions than these put the whole member in doubt.
const MOST_EXCEPTIONS: usize = 8;
const LONGEST_VALUE: usize = 2000;

/// One value of a column, and what it is cached as.
struct Code<'a> {
    text: String,
    cell: Cell<'a>,
    /// The commonest of its live values, or `None` for null.
    live: Option<&'a [u8]>,
    votes: usize,
    samples: Vec<&'a Sample<'a>>,
}

impl Code<'_> {
    fn is_unanimous(&self) -> bool {
        self.votes == self.samples.len()
    }

    /// Whether the live value is the code in another letter case or with other punctuation.
    fn is_respelled(&self) -> bool {
        let letters = |text: &[u8]| {
            let text = String::from_utf8_lossy(text).to_lowercase();
            text.replace(|c: char| !c.is_alphanumeric(), "")
        };
        let own = letters(self.text.as_bytes());
        let is_word = own.contains(char::is_alphabetic);
        is_word
            && self
                .live
                .is_some_and(|live| letters(&json::text(live)) == own)
    }

    /// A number that is cached as another number is more likely old than mapped.
    fn stays_a_number(&self) -> bool {
        let is_number = |live: &[u8]| json::is_number(&json::text(live));
        json::is_number(self.text.as_bytes()) && self.live.is_some_and(is_number)
    }

    /// A small number for a word, a word for a small number, or the same word spelled otherwise.
    fn looks_mapped(&self) -> bool {
        let is_small = |text: &[u8]| text.len() <= 3 || json::is_number(text) && text.len() <= 4;
        let live = Cell::Json(self.live.unwrap_or_default()).code();
        let has_small_side = is_small(self.text.as_bytes()) || is_small(&live);
        self.is_respelled() || has_small_side && !self.stays_a_number()
    }
}

fn codes<'a>(table: &'a SampleRows, column: usize, samples: &'a [Sample<'a>]) -> Vec<Code<'a>> {
    let mut codes: Vec<Code> = Vec::new();
    for sample in samples {
        let cell = table.cell(sample.row, column);
        let text = String::from_utf8_lossy(&cell.code()).into_owned();
        match codes.iter_mut().find(|code| code.text == text) {
            _ if cell.is_blank() => {}
            Some(code) => code.samples.push(sample),
            None => codes.push(Code {
                text,
                cell,
                live: None,
                votes: 0,
                samples: vec![sample],
            }),
        }
    }
    for code in &mut codes {
        let lives = code.samples.iter().map(|sample| sample.value());
        (code.live, code.votes) = commonest(lives).unwrap_or_default();
    }
    codes.sort_by(|one, other| one.text.cmp(&other.text));
    codes
}

/// Whether the column's values come again and again, and each is cached as one thing.
fn is_lookup_table(codes: &[Code]) -> bool {
    let samples: usize = codes.iter().map(|code| code.samples.len()).sum();
    let votes: usize = codes.iter().map(|code| code.votes).sum();
    codes.len() <= MOST_CODES && 2 * codes.len() <= samples && 10 * votes >= 7 * samples
}

impl Learner<'_> {
    /// For a column none of whose values is cached as it is.
    pub fn mapping(
        &self,
        place: &Place,
        table: &SampleRows,
        column: usize,
        samples: &[Sample],
    ) -> Option<Candidate> {
        let codes = codes(table, column, samples);
        let filled = || codes.iter().filter(|code| code.live.is_some());
        let all_look_mapped = filled().all(Code::looks_mapped);
        // Codes repeat, and ids do not.
        let are_ids = codes.len() > 4 && codes.iter().all(|code| code.samples.len() == 1);
        let is_few = all_look_mapped && !are_ids && codes.len() <= MOST_CODES;
        if !is_few && !is_lookup_table(&codes) {
            return None;
        }
        let mut found = self.enumerate(&codes, place, table, column, samples)?;
        // One update of the whole table would look the same.
        let is_one_text = filled().count() == 1 && !all_look_mapped;
        if is_one_text || filled().all(Code::stays_a_number) {
            found.doubts = vec![Condition::is_not(&found.slot.column, "null")];
            found.findings.push(Finding::Exception {
                path: place.path.clone(),
            });
        }
        Some(found)
    }

    /// A member such as `statusName`, which says in words what the column `status` holds.
    pub fn label_of_code(
        &self,
        place: &Place,
        table: &SampleRows,
        samples: &[Sample],
    ) -> Option<Candidate> {
        let name = folded(place.name);
        let is_its_code = |column: &usize| {
            let suffix = name.strip_prefix(&property(&table.names[*column]));
            matches!(
                suffix,
                Some("name" | "text" | "label" | "desc" | "str" | "display")
            )
        };
        let column = table.columns().find(is_its_code)?;
        let codes = codes(table, column, samples);
        is_lookup_table(&codes).then(|| self.enumerate(&codes, place, table, column, samples))?
    }

    /// For a column some of whose values are cached as they are, and others never.
    pub fn follow_exceptions(
        &self,
        found: &mut Candidate,
        place: &Place,
        table: &SampleRows,
        samples: &[Sample],
    ) {
        let mut codes = codes(table, found.column, samples);
        let is_kept = |code: &Code| {
            let agrees = |sample: &&Sample| self.agrees(&found.slot, code.cell, sample);
            code.samples.iter().any(agrees)
        };
        let kept: Vec<Option<&[u8]>> = codes
            .iter()
            .filter(|code| is_kept(code))
            .map(|code| code.live)
            .collect();
        let is_few = table.codes(found.column).is_some();
        let respelled = codes
            .iter()
            .filter(|code| !is_kept(code) && code.is_respelled());
        let is_habit = respelled.map(|code| code.votes).sum::<usize>() >= 2;
        let follows_rule = |code: &Code| {
            let is_repeated = code.is_unanimous() && code.votes >= LEAST_FOR_A_RULE;
            match code.live {
                _ if is_kept(code) => false,
                None => is_repeated && code.text == "0" && !self.habits.zeros.are_omitted(),
                Some(_) if code.is_respelled() => is_few || is_habit,
                Some(_) if found.slot.sample(code.cell, self.zone).is_err() => is_few,
                // A value that other rows hold is what this row held when it was cached.
                Some(_) => {
                    let is_text = matches!(found.slot.format, CellFormat::String);
                    is_text && is_repeated && !kept.contains(&code.live)
                }
            }
        };
        let exceptions: Vec<String> = codes
            .iter()
            .filter(|code| follows_rule(code))
            .map(|code| code.cell.literal())
            .collect();
        if exceptions.is_empty() {
            return;
        }
        let is_date = matches!(found.slot.format, CellFormat::Date(_));
        if is_few && !is_date && found.doubts.is_empty() {
            codes.retain(|code| is_kept(code) || follows_rule(code));
            for code in codes.iter_mut().filter(|code| is_kept(code)) {
                code.samples
                    .retain(|sample| self.agrees(&found.slot, code.cell, sample));
                (code.live, code.votes) = (code.samples[0].value(), code.samples.len());
            }
            if let Some(mapped) = self.enumerate(&codes, place, table, found.column, samples) {
                *found = mapped;
                return;
            }
        }
        let column = &found.slot.column;
        if exceptions.len() > MOST_EXCEPTIONS || is_habit {
            found.doubts.push(Condition::is_not(column, "null"));
        } else {
            let is_exception = |value: &String| Condition::is(column, value);
            found.doubts.extend(exceptions.iter().map(is_exception));
        }
        found.findings.push(Finding::Exception {
            path: place.path.clone(),
        });
    }

    fn enumerate(
        &self,
        codes: &[Code],
        place: &Place,
        table: &SampleRows,
        column: usize,
        samples: &[Sample],
    ) -> Option<Candidate> {
        let mut entries = Vec::new();
        let mut doubts = Vec::new();
        for code in codes {
            let live = match code.live {
                Some(live) if live.len() > LONGEST_VALUE => return None,
                Some(live) => literal(live),
                None if code.votes >= LEAST_FOR_A_RULE => "null".to_owned(),
                None => continue,
            };
            // Rows that have moved on from one code to another are still cached as the first.
            let is_shared = |other: &Code| {
                other.text != code.text && other.live == code.live && other.votes >= code.votes
            };
            let is_flag = matches!(live.as_str(), "true" | "false") && code.votes >= 2;
            let is_split = 3 * code.votes < 2 * code.samples.len();
            if is_split || !is_flag && !code.is_respelled() && codes.iter().any(is_shared) {
                doubts.push(Condition::is(&table.names[column], &code.cell.literal()));
            }
            entries.push((code.text.clone(), live));
        }
        if entries.is_empty() {
            return None;
        }
        let slot = Slot::new("", CellFormat::Enum(entries));
        let mut found = self.best_format(&[slot], table, column, samples)?;
        let path = place.path.clone();
        if !doubts.is_empty() {
            found
                .findings
                .push(Finding::Exception { path: path.clone() });
        }
        found.findings.push(Finding::Enum { path });
        found.doubts = doubts;
        Some(found)
    }
}
