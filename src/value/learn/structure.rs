//! Walks the live payloads side by side, and builds the template of each place in them.

use super::finding::Finding;
use super::habits::Habits;
use super::learner::{Candidate, Fit, Learner, Place, literal};
use super::table::{Row, Sample, SampleRows, commonest};
use super::{candidates, order, wrappers};
use crate::json::{self, Kind};
use crate::time::{Parts, Zone};
use crate::value::payload::Cell;
use crate::value::payload::tree::{
    CellFormat, Object, OnNull, Scope, Slot, TemplateMember, TemplateNode,
};

/// Below this, a value is matched only as a whole.
const DEEPEST: usize = 8;

impl Learner<'_> {
    /// The first walk finds the serializer's habits, and the second applies them.
    pub fn run(
        table: &SampleRows,
        payloads: &[&[u8]],
        zone: &Zone,
        shown_zone: Option<&Zone>,
    ) -> Fit {
        let lives = payloads.iter().map(|payload| Some(*payload));
        let samples = lives.enumerate().map(|(row, live)| Sample { row, live });
        let samples: Vec<Sample> = samples.collect();
        let walk = |habits: &Habits| {
            let learner = Learner {
                zone,
                shown_zone,
                habits,
            };
            let mut fit = learner.value(&Place::default(), table, &samples);
            learner.add_unseen_members(&mut fit, table);
            fit
        };
        let habits = walk(&Habits::default()).habits;
        let mut fit = walk(&habits);
        match fit.node.unmarked_mut() {
            TemplateNode::Slot(slot) => slot.on_null = OnNull::Keep,
            _ if habits.show_nulls() => {}
            _ => fit.findings.push(Finding::NoNulls {
                omitted: habits.omit_nulls(),
            }),
        }
        fit
    }

    pub fn value(&self, place: &Place, table: &SampleRows, samples: &[Sample]) -> Fit {
        let values: Vec<&[u8]> = samples.iter().filter_map(Sample::value).collect();
        if values.is_empty() {
            return self.always_null(place, table, samples).marked();
        }
        let unwrap = |sample: &Sample<'_>| sample.live.map(wrappers::inside);
        let mut insides = samples.to_vec();
        for sample in &mut insides {
            sample.live = sample
                .live
                .zip(unwrap(sample))
                .map(|(live, span)| &live[span]);
        }
        if let Some(fit) = self.unwrapped(place, table, &insides) {
            return wrappers::around(fit, &values).marked();
        }
        let path = place.path.clone();
        if values.len() < samples.len().max(2) || values.iter().any(|value| *value != values[0]) {
            return Fit::null().noting(Finding::Unexplained { path });
        }
        self.constant(place, table, values[0]).marked()
    }

    fn unwrapped(&self, place: &Place, table: &SampleRows, samples: &[Sample]) -> Option<Fit> {
        let values: Vec<&[u8]> = samples.iter().filter_map(Sample::value).collect();
        let (kind, _) = commonest(values.iter().map(|value| Kind::of(value)))?;
        let mut formats = candidates::for_values(kind, &values);
        let is_whole_date = |slot: &Slot| matches!(&slot.format, CellFormat::Date(date) if date.spelling.parts() != Parts::Time);
        let is_container = matches!(kind, Kind::Object | Kind::Array);
        if kind == Kind::Object
            && place.depth < DEEPEST
            && !formats.iter().any(is_whole_date)
            && let Some(fit) = self.boxed(place, table, samples)
        {
            return Some(fit);
        }
        let is_empty = |cell: Cell| cell.is_blank() || matches!(&*cell.text(), b"[]" | b"{}");
        if let Some(column) = place.own_column(table)
            && table.cells(column).all(is_empty)
            && values.iter().all(|value| *value == values[0])
        {
            return Some(self.unseen(place, table, column, samples));
        }
        if place.is_in_json && !is_container && table.is_json() {
            formats.insert(0, Slot::new("", CellFormat::Own));
        }
        // A list or an object is mapped as a whole only if its parts cannot be learned.
        let is_as_a_whole = |found: &Candidate| {
            let is_mapped = matches!(found.slot.format, CellFormat::Enum(_));
            !is_mapped && (found.score.agrees > 0 || is_whole_date(&found.slot))
        };
        if let Some(found) = self.best_column(place, &formats, table, samples)
            && (!is_container || is_as_a_whole(&found))
        {
            return Some(self.leaf(found, table, samples));
        }
        let parts = match kind {
            _ if place.depth >= DEEPEST => None,
            Kind::Object if !formats.iter().any(is_whole_date) => {
                self.object(place, table, samples)
            }
            Kind::Array => self.list(place, table, samples),
            _ => None,
        };
        if !is_container || parts.as_ref().is_some_and(Fit::is_complete) {
            return parts;
        }
        formats = vec![Slot::new("", CellFormat::Json)];
        match self.best_column(place, &formats, table, samples) {
            Some(found) if found.score.agrees > 0 => {
                let column = found.column;
                let mut fit = self.leaf(found, table, samples);
                if kind == Kind::Array {
                    self.doubt_unseen_null(&mut fit, place, table, column);
                }
                Some(fit)
            }
            _ => parts,
        }
    }

    fn leaf(&self, found: Candidate, table: &SampleRows, samples: &[Sample]) -> Fit {
        Fit {
            confirmed: usize::from(found.score.agrees > 0),
            findings: found.findings,
            doubts: found.doubts,
            ..self.placeholder(found.slot, table, found.column, samples)
        }
    }

    /// An object comes from a column of JSON objects, or from several columns of the row.
    fn object(&self, place: &Place, table: &SampleRows, samples: &[Sample]) -> Option<Fit> {
        let namesake = place.namesake(table);
        let named = namesake.and_then(|column| self.within(place, table, column, samples));
        if named.as_ref().is_some_and(Fit::is_complete) {
            return named;
        }
        let others = table.columns().filter(|column| Some(*column) != namesake);
        let mut fits: Vec<Fit> = named.into_iter().collect();
        fits.extend(self.members_of_row(place, table, samples));
        fits.extend(others.filter_map(|column| self.within(place, table, column, samples)));
        let best = fits.into_iter().rev().max_by_key(|fit| fit.confirmed)?;
        (best.confirmed > 0 || place.depth == 0).then_some(best)
    }

    /// An object of the row's own columns, which a left join can make null as a whole.
    fn members_of_row(&self, place: &Place, table: &SampleRows, samples: &[Sample]) -> Option<Fit> {
        let mut fit = self.members(place, table, samples)?;
        let used = fit.node.columns();
        let is_ever_null = samples.iter().any(|sample| sample.value().is_none());
        // An object that holds most of the row is the row itself, inside a wrapper.
        let is_part = place.depth > 0 && 2 * used.len() <= table.names.len();
        let is_seen_empty = table.columns().any(|column| {
            used.first() == Some(&table.names[column]) && table.cells(column).any(Cell::is_null)
        });
        if !is_ever_null && (!is_part || is_seen_empty || used.is_empty()) {
            return Some(fit);
        }
        let agreement = |column: &usize| {
            let agrees = |sample: &&Sample| {
                table.cell(sample.row, *column).is_blank() == sample.value().is_none()
            };
            samples.iter().filter(agrees).count()
        };
        let columns = table
            .columns()
            .filter(|column| used.contains(&table.names[*column]));
        let column = columns.rev().max_by_key(agreement)?;
        let slot = Slot::new(&table.names[column], CellFormat::If(fit.node.clone()));
        fit.node = fit.absorb(self.placeholder(slot, table, column, samples));
        if !is_ever_null {
            self.doubt_unseen_null(&mut fit, place, table, column);
        }
        Some(fit)
    }

    fn members(&self, place: &Place, table: &SampleRows, samples: &[Sample]) -> Option<Fit> {
        let opened = |sample: &Sample<'_>| sample.value().and_then(json::fields).is_some();
        let samples: Vec<&Sample> = samples.iter().filter(|sample| opened(sample)).collect();
        let objects = samples
            .iter()
            .filter_map(|sample| json::fields(sample.value()?));
        let objects: Vec<Vec<json::Field>> = objects.collect();
        let names = order::merged_names(&objects, table)?;
        let mut fit = Fit::null();
        let mut object = Object::default();
        for name in &names {
            let mut values = Vec::new();
            for (sample, fields) in samples.iter().zip(&objects) {
                let field = fields.iter().find(|field| *field.0 == *name.as_bytes());
                values.push(Sample {
                    row: sample.row,
                    live: field.map(|field| field.1),
                });
            }
            let inner = place.member(name, &names);
            let mut part = if json::is_class_tag(name.as_bytes()) {
                class_tag(&inner, &values)
            } else {
                self.value(&inner, table, &values)
            };
            self.note_model(&mut part, table);
            let is_gap = matches!(part.node, TemplateNode::Literal(_)) && !part.is_complete();
            let value = fit.absorb(part);
            if !is_gap || !self.habits.omit_nulls() {
                object.members.push(TemplateMember::new(name, value));
            }
        }
        fit.node = TemplateNode::Object(object);
        Some(fit)
    }

    /// An object from one column's JSON.
    fn within(
        &self,
        place: &Place,
        table: &SampleRows,
        column: usize,
        samples: &[Sample],
    ) -> Option<Fit> {
        let mut rows = Vec::new();
        let mut inner = Vec::new();
        for sample in samples.iter().filter(|sample| sample.value().is_some()) {
            let cell = table.cell(sample.row, column).json();
            if let Some(row) = cell.and_then(|object| Row::from_json(&object)) {
                inner.push(Sample {
                    row: rows.len(),
                    live: sample.live,
                });
                rows.push(row);
            }
        }
        if rows.is_empty() {
            return None;
        }
        let members = SampleRows::of(&rows);
        let mut fit = self.members(&place.inside(""), &members, &inner)?;
        self.close_scope(&mut fit, &members, &inner);
        let mut slot = Slot::new(
            &table.names[column],
            CellFormat::Within(Scope::new(fit.node.clone())),
        );
        if let Some(map) = as_map(&fit.node, &members) {
            let whole = Slot::new(&table.names[column], map);
            let agrees = |slot| self.score(slot, table, column, samples).agrees;
            if agrees(&whole) >= agrees(&slot).max(1) {
                slot = whole;
                fit = Fit {
                    confirmed: fit.confirmed.max(1),
                    ..Fit::null()
                };
            }
        }
        fit.node = fit.absorb(self.placeholder(slot, table, column, samples));
        Some(fit)
    }

    /// Finishes the template of a JSON cell. If it takes every member under its own name, the
    /// application may well keep a map there, so members that no sample has go through as well.
    pub fn close_scope(&self, fit: &mut Fit, table: &SampleRows, samples: &[Sample]) {
        self.add_unseen_members(fit, table);
        let TemplateNode::Object(object) = &mut fit.node else {
            return;
        };
        let is_copied = |column: usize| {
            let name = &table.names[column];
            let has_slot = |member: &TemplateMember| {
                member.name() == *name
                    && matches!(member.value.unmarked(), TemplateNode::Slot(slot) if slot.column == *name)
            };
            let is_added = |sample: &Sample| {
                let live = sample.value().map(|live| &live[wrappers::inside(live)]);
                let fields = live.and_then(json::fields).unwrap_or_default();
                table.lacks(sample.row, column) && fields.iter().any(|f| *f.0 == *name.as_bytes())
            };
            object.members.iter().any(has_slot) && !samples.iter().any(is_added)
        };
        object.takes_rest = table.columns().all(is_copied);
    }
}

/// A class that differs between values takes more than a template: a subclass has other members.
fn class_tag(place: &Place, samples: &[Sample]) -> Fit {
    let classes: Vec<&[u8]> = samples.iter().filter_map(Sample::value).collect();
    let Some((class, count)) = commonest(classes.iter().copied()) else {
        return Fit::null();
    };
    let mut fit = Fit::of(TemplateNode::Literal(literal(class)));
    fit.habits.is_jackson = place.name == "@class";
    fit.habits.has_wrappers = fit.habits.is_jackson;
    if count < classes.len() && !class.starts_with(b"\"java.util.") {
        let path = place.path.clone();
        return fit.noting(Finding::Unexplained { path });
    }
    fit
}

/// The format that passes a JSON cell through as it is, if its names are data as a map's are.
fn as_map(node: &TemplateNode, table: &SampleRows) -> Option<CellFormat> {
    let TemplateNode::Object(object) = node else {
        return None;
    };
    let is_tag = |member: &&TemplateMember| json::is_class_tag(member.name().as_bytes());
    let tags: Vec<TemplateMember> = object.members.iter().filter(is_tag).cloned().collect();
    let is_map_class = |tag: &TemplateMember| tag.value.to_string().contains("Map");
    let names_vary = (0..table.len()).any(|row| table.columns().any(|c| table.lacks(row, c)));
    if !names_vary && !tags.iter().any(is_map_class) && !table.names.is_empty() {
        return None;
    }
    if tags.is_empty() {
        return Some(CellFormat::Json);
    }
    Some(CellFormat::Within(Scope::new(TemplateNode::Object(
        Object {
            members: tags,
            takes_rest: true,
        },
    ))))
}
