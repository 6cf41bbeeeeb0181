//! The rows that cannot be made into values, and what to tell the user about them.

use crate::error::Failure;
use crate::key::Key;
use crate::text::{count, excerpt};
use crate::value::payload::Unsettled;

/// Bad rows beyond these are counted but not described.
const MOST_DESCRIBED: usize = 1000;
const MOST_KEYS_KEPT: usize = 100_000;
const MOST_KEYS_NAMED: usize = 3;

pub struct BadRow {
    pub line: u64,
    /// Empty if the row has none.
    pub key: Key,
    pub failure: Failure,
    /// The row is sound, and it is the template that does not say how to write it.
    pub unsettled: Option<Unsettled>,
}

impl BadRow {
    pub fn new(line: u64, key: &[u8], failure: Failure) -> BadRow {
        BadRow {
            line,
            key: key.to_vec(),
            failure,
            unsettled: None,
        }
    }
}

/// The rows that wait for one member to be settled.
struct Waiting {
    unsettled: Unsettled,
    fix: Option<String>,
    rows: u64,
    keys: Vec<Key>,
    codes: Vec<String>,
}

#[derive(Default)]
pub struct BadRows {
    pub count: u64,
    /// The first of them.
    pub described: Vec<BadRow>,
    /// Their keys, for a service to try again, and how many more there are.
    pub keys: Vec<Key>,
    pub more_keys: u64,
    waiting: Vec<Waiting>,
}

impl BadRows {
    pub(super) fn add(&mut self, mut row: BadRow, place: impl FnOnce(u64) -> String) {
        self.count += 1;
        if self.keys.len() == MOST_KEYS_KEPT {
            self.more_keys += 1;
        } else if !row.key.is_empty() {
            self.keys.push(row.key.clone());
        }
        if let Some(unsettled) = &row.unsettled {
            self.add_waiting(unsettled, &row);
        }
        if self.described.len() < MOST_DESCRIBED {
            row.failure = row.failure.at(place(row.line));
            self.described.push(row);
        }
    }

    fn add_waiting(&mut self, unsettled: &Unsettled, row: &BadRow) {
        let mut known = self.waiting.iter();
        let index = known.position(|known| known.unsettled.member == unsettled.member);
        let index = index.unwrap_or_else(|| {
            self.waiting.push(Waiting {
                unsettled: unsettled.clone(),
                fix: row.failure.fix.clone(),
                rows: 0,
                keys: Vec::new(),
                codes: Vec::new(),
            });
            self.waiting.len() - 1
        });
        let waiting = &mut self.waiting[index];
        waiting.rows += 1;
        if waiting.keys.len() < MOST_KEYS_NAMED {
            waiting.keys.push(row.key.clone());
        }
        if let Some(code) = &unsettled.code
            && waiting.codes.len() < 10
            && !waiting.codes.contains(code)
        {
            waiting.codes.push(code.clone());
        }
    }

    /// The described rows that are at fault themselves.
    pub fn faulty(&self) -> impl Iterator<Item = &BadRow> {
        self.described.iter().filter(|row| row.unsettled.is_none())
    }

    /// How many more such rows there are.
    pub fn undescribed(&self) -> u64 {
        let waiting: u64 = self.waiting.iter().map(|waiting| waiting.rows).sum();
        self.count - waiting - self.faulty().count() as u64
    }

    /// What holds up the other rows, member by member.
    pub fn unsettled(&self) -> Option<Failure> {
        let paragraphs: Vec<String> = self.waiting.iter().map(Waiting::text).collect();
        let mut fixes: Vec<&str> = Vec::new();
        let lines = self
            .waiting
            .iter()
            .flat_map(|waiting| &waiting.fix)
            .flat_map(|fix| fix.lines());
        for line in lines.rev() {
            if !fixes.contains(&line) {
                fixes.insert(0, line);
            }
        }
        (!paragraphs.is_empty())
            .then(|| Failure::usage(paragraphs.join("\n")).fix(fixes.join("\n")))
    }

    /// Why nothing is written, if any row is bad.
    pub fn refusal(&self) -> Option<Failure> {
        let mut faulty = self.faulty();
        let Some(first) = faulty.next() else {
            return self.unsettled();
        };
        let mut fix = first
            .failure
            .fix
            .as_deref()
            .unwrap_or("fix the row")
            .to_owned();
        if self.count > 1 {
            let others = self.described.iter().filter(|row| row.line != first.line);
            let lines: Vec<String> = others.take(5).map(|row| row.line.to_string()).collect();
            let more = if self.count > 6 { ", ..." } else { "" };
            fix += &format!(
                "\n{} in all; the next are at {}{more}",
                count(self.count, "bad row"),
                lines.join(", ")
            );
        }
        Some(first.failure.clone().fix(fix))
    }
}

impl Waiting {
    fn text(&self) -> String {
        let keys: Vec<String> = self.keys.iter().map(|key| excerpt(key, 80)).collect();
        let more = if self.rows > keys.len() as u64 {
            ", ..."
        } else {
            ""
        };
        let mut text = format!(
            "{} is unproven for {} ({}{more}):\n{}",
            self.unsettled.member,
            count(self.rows, "row"),
            keys.join(", "),
            self.unsettled.explanation
        );
        if self.codes.len() > 1 {
            text += &format!("; nor does it list {}", self.codes[1..].join(", "));
        }
        text
    }
}
