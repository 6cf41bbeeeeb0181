//! Settles the types of a CSV file's columns, once all its rows have been seen.

use crate::error::Failure;
use crate::run::Run;
use crate::source::block::Header;
use crate::source::columns::{ColumnTally, FileColumn, FileFacts, TypeVerdict};
use crate::source::prepare::{Prepared, bind_header};
use crate::source::spool::{TypedSlot, Typing};
use crate::source::{Shape, Source};

/// What the cells of a CSV file have held so far.
#[derive(Default)]
pub struct CellsSeen {
    /// One for each payload slot.
    tallies: Vec<ColumnTally>,
    has_empty_text: bool,
}

impl CellsSeen {
    pub fn add(&mut self, prepared: &mut Prepared) {
        self.has_empty_text |= prepared.has_empty_text;
        self.tallies
            .resize(prepared.tallies.len(), ColumnTally::default());
        for (all, more) in self.tallies.iter_mut().zip(prepared.tallies.drain(..)) {
            all.merge(more);
        }
    }

    pub fn typing(
        &self,
        header: &Header,
        source: &Source,
        shape: &Shape,
        run: &Run,
    ) -> Result<Typing, Failure> {
        let binding = bind_header(shape, header)?;
        let columns = || binding.slots.iter().zip(&self.tallies);
        let file = FileFacts {
            has_decimal_commas: self.tallies.iter().any(ColumnTally::has_decimal_commas),
            has_decimal_points: self.tallies.iter().any(ColumnTally::has_decimal_points),
            has_numeric_key: columns()
                .any(|(slot, tally)| binding.is_key(slot.field) && tally.is_numeric()),
            is_quoted: header.is_quoted,
            has_empty_text: self.has_empty_text,
        };
        let mut slots = Vec::new();
        let mut obstacles = Vec::new();
        for (slot, tally) in columns() {
            let name = &header.names[slot.field];
            let column = FileColumn {
                name,
                is_key: binding.is_key(slot.field),
                tally,
                file,
            };
            let decided = match slot.kind {
                Some(kind) => Ok(TypeVerdict::sure(kind)),
                None => column.decide(),
            };
            let verdict = match decided {
                Ok(verdict) => verdict,
                Err(obstacle) => {
                    obstacles.push(obstacle);
                    continue;
                }
            };
            if let Some((doubt, example)) = verdict.doubt {
                let place = source.place(example.line);
                run.warn(format!("{place}: {}", doubt.text(name, &example.text)));
            }
            slots.push(TypedSlot {
                name: name.clone(),
                prefix: slot.prefix.clone(),
                kind: verdict.kind,
                null_empties: column.null_empties(),
            });
        }
        if let Some((line, failure)) = obstacles.into_iter().min_by_key(|(line, _)| *line) {
            return Err(failure.at(source.place(line)));
        }
        Ok(Typing {
            slots,
            decimal_commas: header.decimal_commas,
            payload: shape.payload.clone(),
            zone: shape.zone.clone(),
        })
    }
}
