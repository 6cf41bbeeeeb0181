//! The best guess for what no live value shows, and the rows that would need it.

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use super::finding::Finding;
use super::learner::{Fit, Learner, Place, literal, property};
use super::table::{Sample, SampleRows};
use crate::json::{self, Kind};
use crate::key::words;
use crate::text::{excerpt, folded};
use crate::time::Parts;
use crate::value::date::DateSpelling;
use crate::value::payload::tree::{
    CellFormat, Condition, DateFormat, Decimals, ITEM, Object, OnNull, Scope, Slot, TemplateMember,
    TemplateNode,
};
use crate::value::payload::{Cell, DataType, usual_formats};

/// A member with no column is taken for a constant only if this many values agree on it.
pub const PAIRS_FOR_A_CONSTANT: usize = 5;
/// The values of such columns are never copied into a template.
const SECRET_WORDS: [&str; 7] = ["pass", "pwd", "secret", "token", "salt", "hash", "key"];

impl Learner<'_> {
    /// A member that is null or absent in every live value.
    pub fn always_null(&self, place: &Place, table: &SampleRows, samples: &[Sample]) -> Fit {
        let mut fit = match place.own_column(table) {
            None => Fit::null(),
            // In fewer rows, the column may have been filled since they were cached.
            Some(column) if 2 * table.filled(column).count() >= table.len().max(3) => {
                let path = place.path.clone();
                Fit::null().noting(Finding::NeverFilled { path })
            }
            Some(column) => self.unseen(place, table, column, samples),
        };
        fit.habits.saw_null_member();
        fit
    }

    /// A member whose column is null or empty in every sample.
    pub fn unseen(
        &self,
        place: &Place,
        table: &SampleRows,
        column: usize,
        samples: &[Sample],
    ) -> Fit {
        let name = &table.names[column];
        let live = samples.iter().find_map(Sample::value);
        let slot = match live.map(Kind::of) {
            Some(Kind::Array) if table.data_type(column) == Some(DataType::Json) => {
                Slot::new(name, CellFormat::Json)
            }
            Some(Kind::Array) => {
                let item = Slot::new(ITEM, CellFormat::Own);
                Slot::new(name, CellFormat::Each(Scope::new(item.into())))
            }
            Some(Kind::Object) => Slot::new(name, CellFormat::Json),
            Some(Kind::Number) => Slot::new(name, CellFormat::Number(Decimals::Kept)),
            Some(Kind::Bool) => Slot::new(name, CellFormat::Bool),
            Some(Kind::String) if table.data_type(column).is_none() => {
                Slot::new(name, CellFormat::String)
            }
            _ => self.likeliest(table, column),
        };
        let mut fit = self.placeholder(slot, table, column, samples);
        let is_empty = |cell: &Cell| !cell.is_null() && json::is_empty(&cell.text());
        match table
            .cells(column)
            .find(is_empty)
            .filter(|_| live.is_some())
        {
            Some(empty) => {
                fit.doubts.push(Condition::is_not(name, &empty.literal()));
                if live.map(Kind::of) == Some(Kind::Array) {
                    self.doubt_unseen_null(&mut fit, place, table, column);
                }
            }
            None => fit.doubts.push(Condition::is_not(name, "null")),
        }
        let path = place.path.clone();
        fit.noting(Finding::NoValue { path })
    }

    /// As a sibling of the column's type is written, or else as such a library writes that type.
    fn likeliest(&self, table: &SampleRows, column: usize) -> Slot {
        let name = &table.names[column];
        let by_name = sounds_like_time(name).then_some(DataType::Date(Parts::DateAndTime));
        let Some(data_type) = table.data_type(column).or(by_name) else {
            return Slot::new(name, CellFormat::Own);
        };
        let model = self.habits.models.iter().find(|model| model.0 == data_type);
        if let Some((_, model)) = model {
            let mut model = model.clone();
            model.accept_guesses();
            model.visit_slots_mut(&mut |slot| slot.column = name.clone());
            if let TemplateNode::Slot(slot) = model {
                return *slot;
            }
        }
        let array = match data_type {
            DataType::Date(parts) if self.habits.is_jackson => Some(DateSpelling::Array(parts)),
            _ => None,
        };
        let usual = || usual_formats(data_type).remove(0);
        let format = array
            .map(DateFormat::new)
            .map_or_else(usual, CellFormat::Date);
        let mut slot = Slot::new(name, format);
        if data_type == DataType::Decimal && self.habits.has_wrappers {
            slot.wrapper.surround(r#"["java.math.BigDecimal","#, "]");
        }
        slot
    }

    /// Keeps a member's template as the model for columns of the same type.
    pub fn note_model(&self, fit: &mut Fit, table: &SampleRows) {
        let TemplateNode::Slot(slot) = fit.node.unmarked() else {
            return;
        };
        let column = table.names.iter().position(|name| *name == slot.column);
        let is_general = !matches!(
            slot.format,
            CellFormat::Enum(_) | CellFormat::Each(_) | CellFormat::Within(_)
        );
        if let Some(data_type) = column.and_then(|column| table.data_type(column))
            && data_type != DataType::Text
            && is_general
            && fit.confirmed > 0
            && fit.node.columns().len() == 1
        {
            fit.habits.models.push((data_type, fit.node.clone()));
        }
    }

    /// For a list or an object, null may be cached as null, as `[]`, or as an object of nulls. Other
    /// members do not show which.
    pub fn doubt_unseen_null(
        &self,
        fit: &mut Fit,
        place: &Place,
        table: &SampleRows,
        column: usize,
    ) {
        let name = &table.names[column];
        let TemplateNode::Slot(slot) = &mut fit.node else {
            return;
        };
        let known = fit.doubts.len();
        if !table.cells(column).any(Cell::is_null) {
            fit.doubts.push(Condition::is(name, "null"));
        }
        let is_text = |cell: Cell| matches!(cell, Cell::Json([b'"', ..]));
        if matches!(slot.format, CellFormat::Each(_))
            && table.cells(column).any(is_text)
            && !table.cells(column).any(Cell::is_empty_text)
        {
            slot.for_empty = Some("[]".to_owned());
            fit.doubts.push(Condition::is(name, r#""""#));
        }
        if fit.doubts.len() > known {
            let path = place.path.clone();
            fit.findings.push(Finding::NeverEmpty { path });
        }
    }

    /// A member that no column gives, and that is `value` in every sample. It may follow from
    /// whatever else those rows have in common.
    pub fn constant(&self, place: &Place, table: &SampleRows, value: &[u8]) -> Fit {
        let mut fit = Fit::of(TemplateNode::Literal(literal(value))).noting(Finding::Constant {
            path: place.path.clone(),
            value: excerpt(value, 40),
        });
        if table.len() < PAIRS_FOR_A_CONSTANT {
            fit.node = TemplateNode::unproven(Vec::new(), fit.node);
            return fit;
        }
        let is_flag = Kind::of(value) == Kind::Bool;
        for column in table.columns() {
            let name = &table.names[column];
            if SECRET_WORDS.iter().any(|word| folded(name).contains(word)) {
                continue;
            }
            let mut seen: Vec<String> = table.cells(column).map(Cell::literal).collect();
            if seen.iter().all(|other| *other == seen[0]) && seen[0].len() <= 18 {
                fit.doubts.push(Condition::is_not(name, &seen[0]));
                continue;
            }
            let is_code = table.codes(column).is_some() && seen[0].len() <= 18;
            let mut others: Vec<Cell> = table.uncached(column).collect();
            if is_flag
                && words(place.name)
                    .iter()
                    .any(|word| words(name).contains(word))
            {
                others.extend([Cell::Null, Cell::Json(b"0")]);
            }
            for other in others {
                let is_empty = other.is_null() || other.is("0");
                let is_unseen = !table.cells(column).any(|cell| cell.is(&other.literal()));
                if (is_code || is_flag && is_empty) && is_unseen && !seen.contains(&other.literal())
                {
                    seen.push(other.literal());
                    fit.doubts.push(Condition::is(name, &other.literal()));
                }
            }
        }
        fit
    }

    /// Where nulls are left out, a column that is null in every sample may be a member or not. It
    /// gets one that is marked, so that a row with a value there is not cached without it.
    pub fn add_unseen_members(&self, fit: &mut Fit, table: &SampleRows) {
        if self.habits.surely_keep_nulls() {
            return;
        }
        let used = fit.node.columns();
        let Some(object) = main_object(&mut fit.node) else {
            return;
        };
        for column in table.columns() {
            let name = &table.names[column];
            let filled = table.filled(column).count();
            // One live value without it may be older than its row.
            let is_left_out = filled >= 2 || 2 * filled >= table.len();
            let has_member = |member: &TemplateMember| property(&member.name()) == property(name);
            if used.contains(name) || is_left_out || object.members.iter().any(has_member) {
                continue;
            }
            let mut slot = self.likeliest(table, column);
            slot.on_null = OnNull::Omit;
            let when = table
                .cells(column)
                .find(|cell| cell.is_empty_text())
                .map(|empty| {
                    slot.on_null = OnNull::OmitEmpty;
                    Condition::is_not(name, &empty.literal())
                });
            let guess = TemplateNode::unproven(Vec::from_iter(when), slot.into());
            let member = TemplateMember::new(&member_name(name, object), guess);
            let place = place_among(object, &member, table, column);
            object.members.insert(place, member);
            let column = name.clone();
            fit.findings.push(Finding::AlwaysNull { column });
        }
    }
}

fn sounds_like_time(column: &str) -> bool {
    let name = column.to_lowercase();
    name.ends_with("time") || name.ends_with("_at") || column.ends_with("At")
}

/// The object that holds most of the row's columns, inside any wrapper.
fn main_object(node: &mut TemplateNode) -> Option<&mut Object> {
    let columns = node.columns().len();
    let holds_most = |part: &TemplateNode| {
        matches!(part, TemplateNode::Object(_) | TemplateNode::Array(_))
            && 2 * part.columns().len() > columns
    };
    match node.parts().into_iter().position(holds_most) {
        Some(index) if !matches!(node, TemplateNode::Slot(_)) => {
            main_object(node.parts_mut().swap_remove(index))
        }
        _ => match node {
            TemplateNode::Object(object) => Some(object),
            _ => None,
        },
    }
}

/// A column's name in the letter case that the other members have.
fn member_name(column: &str, object: &Object) -> String {
    let names: Vec<String> = object.members.iter().map(TemplateMember::name).collect();
    let names = || {
        names
            .iter()
            .filter(|name| !json::is_class_tag(name.as_bytes()))
    };
    if names().any(|name| name.contains('_')) {
        column.to_owned()
    } else if names().all(|name| name.starts_with(char::is_uppercase)) {
        column.to_upper_camel_case()
    } else {
        column.to_lower_camel_case()
    }
}

/// By the alphabet if the members follow it, and else after the member of the column before.
fn place_among(object: &Object, new: &TemplateMember, table: &SampleRows, column: usize) -> usize {
    let members = &object.members;
    if members.len() > 2 && members.is_sorted_by_key(TemplateMember::name) {
        return members.partition_point(|member| member.name() < new.name());
    }
    let member_of = |name: &String| {
        members
            .iter()
            .position(|member| member.value.columns().contains(name))
    };
    let before = table.names[..column].iter().rev().find_map(member_of);
    before.map_or(members.len(), |index| index + 1)
}
