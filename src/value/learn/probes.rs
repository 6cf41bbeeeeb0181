//! The questions that more live values could answer, each with the rows whose keys to read for it.

use super::table::{Row, SampleRows};
use crate::time::{Parts, Pattern, Zone};
use crate::value::date::DateSpelling;
use crate::value::payload::tree::{CellFormat, Condition, DateFormat, Slot, TemplateNode, Test};
use crate::value::payload::{Cell, DataType, Payload};

/// What a database can check of a row. It may let more rows through than are wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Filter {
    Null(String),
    NotNull(String),
    Equal(String, String),
    /// The column holds none of these.
    Outside(String, Vec<String>),
    Differ(String, String),
    HasFraction(String),
}

pub struct Probe {
    /// A template that refuses just the rows that would tell.
    question: Payload,
    pub filter: Filter,
    pub purpose: ProbePurpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProbePurpose {
    /// To settle a mark, or to find a code that a mapping lacks.
    Settling,
    /// To find a row that would put something in doubt, whether it is cached or not.
    Doubting,
    /// To find a rare live value that the template would not reproduce.
    Checking,
}

impl Probe {
    fn new(question: TemplateNode, filter: Filter, purpose: ProbePurpose) -> Probe {
        Probe {
            question: Payload::new(question),
            filter,
            purpose,
        }
    }

    fn of_condition(condition: Condition, guess: &TemplateNode, purpose: ProbePurpose) -> Probe {
        let column = condition.slot.column.clone();
        let text = |value: &str| {
            String::from_utf8_lossy(&Cell::Json(value.as_bytes()).code()).into_owned()
        };
        let own_column = guess.columns().into_iter().next();
        let filter = match (&condition.test, own_column) {
            (Test::Is(value), _) if value == "null" => Filter::Null(column),
            (Test::Is(value), _) => Filter::Equal(column, text(value)),
            (Test::IsNot(value), _) if value != "null" => {
                Filter::Outside(column, vec![text(value)])
            }
            (Test::Rival, Some(own)) if own != column => Filter::Differ(own, column),
            _ => Filter::NotNull(column),
        };
        let mut guess = guess.clone();
        guess.accept_guesses();
        if condition.test != Test::Rival {
            guess = TemplateNode::Literal("null".to_owned());
        }
        Probe::new(
            TemplateNode::unproven(vec![condition], guess),
            filter,
            purpose,
        )
    }

    /// The same for the same question.
    pub fn name(&self) -> String {
        self.question.to_string()
    }

    /// What the row's live value would settle: a member, with the code if it is about codes.
    pub fn asks(&self, row: &Row, zone: &Zone) -> Option<(String, Option<String>)> {
        let cells = row.cells_for(&self.question);
        let misfit = self.question.render(&cells, zone, &mut Vec::new()).err()?;
        misfit
            .unsettled()
            .map(|unsettled| (unsettled.member, unsettled.code))
    }
}

pub fn all(payload: &Payload, table: &SampleRows, has_constants: bool) -> Vec<Probe> {
    let mut probes = Vec::new();
    add_for_marks(payload.root(), &mut probes);
    let purpose = if has_constants {
        ProbePurpose::Doubting
    } else {
        ProbePurpose::Checking
    };
    let slots = payload.root().slots();
    let null = TemplateNode::Literal("null".to_owned());
    for column in table.columns() {
        let name = &table.names[column];
        let slot = slots.iter().find(|slot| slot.column == *name);
        let mut conditions = Vec::new();
        if table.filled(column).next().is_none() {
            conditions.push(Condition::is_not(name, "null"));
        } else if (slot.is_some() || has_constants) && !table.cells(column).any(Cell::is_null) {
            conditions.push(Condition::is(name, "null"));
        }
        let is_number = matches!(
            table.data_type(column),
            Some(DataType::Integer | DataType::Decimal)
        );
        if has_constants && is_number && !table.cells(column).any(|cell| cell.is("0")) {
            conditions.push(Condition::is(name, "0"));
        }
        probes.extend(
            conditions
                .into_iter()
                .map(|when| Probe::of_condition(when, &null, purpose)),
        );
        probes.extend(other_codes(table, column, slot.copied(), purpose));
        probes.extend(slot.and_then(|slot| fractions(table, column, slot)));
    }
    probes
}

fn add_for_marks(node: &TemplateNode, probes: &mut Vec<Probe>) {
    let may_refuse = |node: &TemplateNode| match node {
        TemplateNode::Slot(slot) => matches!(slot.format, CellFormat::Enum(_)),
        other => matches!(other, TemplateNode::Unproven(_)),
    };
    match node {
        TemplateNode::Unproven(mark) => {
            let mut when = mark.when.clone();
            if when.is_empty() {
                let columns = mark.guess.columns();
                when.extend(
                    columns
                        .iter()
                        .map(|column| Condition::is_not(column, "null")),
                );
            }
            probes.extend(
                when.into_iter()
                    .map(|when| Probe::of_condition(when, &mark.guess, ProbePurpose::Settling)),
            );
        }
        TemplateNode::Slot(slot) => {
            let column = slot.column.clone();
            if let CellFormat::Enum(entries) = &slot.format {
                let codes = entries.iter().map(|entry| entry.0.clone()).collect();
                probes.push(Probe::new(
                    node.clone(),
                    Filter::Outside(column, codes),
                    ProbePurpose::Settling,
                ));
            } else if node.inner().is_some_and(|inner| inner.any(&may_refuse)) {
                probes.push(Probe::new(
                    node.clone(),
                    Filter::NotNull(column),
                    ProbePurpose::Settling,
                ));
            }
        }
        _ => {}
    }
    for part in node.parts() {
        add_for_marks(part, probes);
    }
}

/// A code that no sample has may be cached under another name, though the known ones are not.
fn other_codes(
    table: &SampleRows,
    column: usize,
    slot: Option<&Slot>,
    purpose: ProbePurpose,
) -> Option<Probe> {
    let codes = table.codes(column)?;
    let may_be_mapped = slot.is_some_and(|slot| match slot.format {
        CellFormat::String | CellFormat::Bool => true,
        CellFormat::Number(_) => codes.len() == 1,
        _ => false,
    });
    if !may_be_mapped && purpose == ProbePurpose::Checking {
        return None;
    }
    let name = &table.names[column];
    let entries = codes.iter().map(|code| (code.clone(), "null".to_owned()));
    let question = Slot::new(name, CellFormat::Enum(entries.collect()));
    Some(Probe::new(
        question.into(),
        Filter::Outside(name.clone(), codes),
        purpose,
    ))
}

/// Libraries differ in how they write a fraction of a second, which no sample may have.
fn fractions(table: &SampleRows, column: usize, slot: &Slot) -> Option<Probe> {
    let CellFormat::Date(DateFormat {
        spelling: DateSpelling::Text(pattern),
        ..
    }) = &slot.format
    else {
        return None;
    };
    let has_fraction = |cell: Cell| cell.text().contains(&b'.');
    if pattern.parts() != Parts::DateAndTime || table.cells(column).any(has_fraction) {
        return None;
    }
    let spelled = |pattern| {
        let spelling = DateSpelling::Text(Pattern::parse(pattern).ok()?);
        let format = DateFormat {
            from: Some(Zone::utc()),
            shown_in: Some(Zone::utc()),
            ..DateFormat::new(spelling)
        };
        Some(Slot::new(&slot.column, CellFormat::Date(format)))
    };
    let question = TemplateNode::unproven(
        vec![Condition::rival(spelled("ss[.S]")?)],
        spelled("ss")?.into(),
    );
    Some(Probe::new(
        question,
        Filter::HasFraction(slot.column.clone()),
        ProbePurpose::Doubting,
    ))
}
