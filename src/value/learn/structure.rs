//! Walks the live payloads side by side, and builds the template of each place in them.

use super::column::{Match, property};
use super::nulls::Habits;
use super::table::{Row, Sample, Table, commonest};
use super::{Finding, candidates, order, wrappers};
use crate::json::{self, Kind};
use crate::text::excerpt;
use crate::time::{Parts, Zone};
use crate::value::date::DateSpelling;
use crate::value::payload::tree::{Format, Member, Node, Object, OnNull, Scope, Slot};

/// Below this, a value is matched only as a whole.
const DEEPEST: usize = 8;

pub struct Learner<'a> {
    pub zone: &'a Zone,
    /// The zone that the samples show, which `--zone` may contradict.
    pub shown_zone: Option<&'a Zone>,
    pub habits: &'a Habits,
}

#[derive(Clone)]
pub struct Place<'a> {
    pub path: String,
    pub name: &'a str,
    /// The name of the member that holds it, if both draw on one row.
    pub parent: &'a str,
    /// The properties of the other members that draw on that row.
    pub others: Vec<String>,
    pub depth: usize,
}

/// The template of a place, and how well it is founded.
pub struct Fit {
    pub node: Node,
    pub confirmed: usize,
    pub findings: Vec<Finding>,
    pub habits: Habits,
}

impl Fit {
    pub fn of(node: Node) -> Fit {
        Fit {
            node,
            confirmed: 0,
            findings: Vec::new(),
            habits: Habits::default(),
        }
    }

    fn null() -> Fit {
        Fit::of(Node::Literal("null".to_owned()))
    }

    pub fn noting(mut self, finding: Finding) -> Fit {
        self.findings.push(finding);
        self
    }

    /// Takes over what is known about a part, and gives back its template.
    pub fn absorb(&mut self, part: Fit) -> Node {
        self.confirmed += part.confirmed;
        self.findings.extend(part.findings);
        self.habits.add(part.habits);
        part.node
    }

    pub fn is_complete(&self) -> bool {
        let is_gap = |finding: &Finding| matches!(finding, Finding::Unexplained { .. });
        !self.findings.iter().any(is_gap)
    }
}

impl Learner<'_> {
    /// The first walk finds the serializer's habits, and the second applies them.
    pub fn run(table: &Table, payloads: &[&[u8]], zone: &Zone, shown_zone: Option<&Zone>) -> Fit {
        let lives = payloads.iter().map(|payload| Some(*payload));
        let samples = lives.enumerate().map(|(row, live)| Sample { row, live });
        let samples: Vec<Sample> = samples.collect();
        let root = Place {
            path: String::new(),
            name: "",
            parent: "",
            others: Vec::new(),
            depth: 0,
        };
        let walk = |habits: &Habits| {
            let learner = Learner {
                zone,
                shown_zone,
                habits,
            };
            let mut fit = learner.value(&root, table, &samples);
            learner.note_unseen_columns(&mut fit, table);
            fit
        };
        let habits = walk(&Habits::default()).habits;
        let mut fit = walk(&habits);
        match &mut fit.node {
            Node::Slot(slot) => slot.on_null = OnNull::Keep,
            _ if habits.show_nulls() => {}
            _ => fit.findings.push(Finding::NoNulls {
                omitted: habits.omit_nulls(),
            }),
        }
        fit
    }

    pub fn value(&self, place: &Place, table: &Table, samples: &[Sample]) -> Fit {
        let values: Vec<&[u8]> = samples.iter().filter_map(Sample::value).collect();
        if values.is_empty() {
            return self.always_null(place, table, samples);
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
            return wrappers::around(fit, &values);
        }
        let path = place.path.clone();
        if values.len() < samples.len().max(2) || values.iter().any(|value| *value != values[0]) {
            return Fit::null().noting(Finding::Unexplained { path });
        }
        let value = excerpt(values[0], 40);
        Fit::of(literal(values[0])).noting(Finding::Constant { path, value })
    }

    fn unwrapped(&self, place: &Place, table: &Table, samples: &[Sample]) -> Option<Fit> {
        let values: Vec<&[u8]> = samples.iter().filter_map(Sample::value).collect();
        let (kind, _) = commonest(values.iter().map(|value| Kind::of(value)))?;
        let mut formats = candidates::for_values(kind, &values);
        let is_whole_date = |slot: &Slot| matches!(&slot.format, Format::Date(date) if date.spelling.parts() != Parts::Time);
        let is_container = matches!(kind, Kind::Object | Kind::Array);
        if let Some(found) = self.best_column(place, &formats, table, samples)
            && (!is_container || found.score.agrees > 0 || is_whole_date(&found.slot))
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
        formats = vec![Slot::new("", Format::Json)];
        match self.best_column(place, &formats, table, samples) {
            Some(found) if found.score.agrees > 0 => Some(self.leaf(found, table, samples)),
            _ => parts,
        }
    }

    fn leaf(&self, found: Match, table: &Table, samples: &[Sample]) -> Fit {
        let mut fit = self.placeholder(found.slot, table, found.column, samples);
        fit.confirmed = usize::from(found.score.agrees > 0);
        fit.findings = found.findings;
        fit
    }

    pub fn placeholder(
        &self,
        mut slot: Slot,
        table: &Table,
        column: usize,
        samples: &[Sample],
    ) -> Fit {
        let mut habits = self.learn_nulls(&mut slot, table, column, samples);
        if let Format::Date(date) = &slot.format {
            habits.is_jackson = matches!(date.spelling, DateSpelling::Array(_));
        }
        Fit {
            habits,
            ..Fit::of(Node::Slot(Box::new(slot)))
        }
    }

    fn always_null(&self, place: &Place, table: &Table, samples: &[Sample]) -> Fit {
        let path = place.path.clone();
        let namesake = place.namesake(table);
        let mut fit = match namesake.filter(|column| !place.is_taken(&table.names[*column])) {
            None => Fit::null(),
            Some(column) if table.filled(column).next().is_some() => {
                Fit::null().noting(Finding::NeverFilled { path })
            }
            Some(column) => {
                let name = &table.names[column];
                let mut slot = Slot::new(name, Format::Own);
                if let Some(model) = &self.habits.date
                    && sounds_like_time(name)
                {
                    slot.format = model.format.clone();
                    slot.wrapper = model.wrapper.clone();
                }
                self.placeholder(slot, table, column, samples)
                    .noting(Finding::NoValue { path })
            }
        };
        fit.habits.saw_null_member();
        fit
    }

    /// An object comes from a column of JSON objects, or from several columns of the row.
    fn object(&self, place: &Place, table: &Table, samples: &[Sample]) -> Option<Fit> {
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
    fn members_of_row(&self, place: &Place, table: &Table, samples: &[Sample]) -> Option<Fit> {
        let mut fit = self.members(place, table, samples)?;
        if samples.iter().all(|sample| sample.value().is_some()) {
            return Some(fit);
        }
        let used = Scope::new(fit.node.clone()).names;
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
        let slot = Slot::new(&table.names[column], Format::If(fit.node.clone()));
        fit.node = fit.absorb(self.placeholder(slot, table, column, samples));
        Some(fit)
    }

    fn members(&self, place: &Place, table: &Table, samples: &[Sample]) -> Option<Fit> {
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
            let part = if json::is_class_tag(name.as_bytes()) {
                class_tag(&inner, &values)
            } else {
                self.value(&inner, table, &values)
            };
            let is_gap = matches!(part.node, Node::Literal(_)) && !part.is_complete();
            let value = fit.absorb(part);
            if !is_gap || !self.habits.omit_nulls() {
                let label = format!("{}:", serde_json::Value::from(name.as_str()));
                object.members.push(Member { label, value });
            }
        }
        fit.node = Node::Object(object);
        Some(fit)
    }

    /// An object from one column's JSON.
    fn within(
        &self,
        place: &Place,
        table: &Table,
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
        let members = Table::of(&rows);
        let mut fit = self.members(&place.inside(""), &members, &inner)?;
        self.close_scope(&mut fit, &members, &inner);
        let mut slot = Slot::new(
            &table.names[column],
            Format::Within(Scope::new(fit.node.clone())),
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
    pub fn close_scope(&self, fit: &mut Fit, table: &Table, samples: &[Sample]) {
        self.note_unseen_columns(fit, table);
        let Node::Object(object) = &mut fit.node else {
            return;
        };
        let is_copied = |column: usize| {
            let name = &table.names[column];
            let label = format!("{}:", serde_json::Value::from(name.as_str()));
            let has_slot = |member: &Member| {
                member.label == label
                    && matches!(&member.value, Node::Slot(slot) if slot.column == *name)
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

    fn note_unseen_columns(&self, fit: &mut Fit, table: &Table) {
        if self.habits.surely_keep_nulls() || matches!(fit.node, Node::Slot(_)) {
            return;
        }
        let used = Scope::new(fit.node.clone()).names;
        for column in table.columns() {
            let name = &table.names[column];
            if !used.contains(name) && table.filled(column).next().is_none() {
                let column = name.clone();
                fit.findings.push(Finding::AlwaysNull { column });
            }
        }
    }
}

impl<'a> Place<'a> {
    fn member<'b>(&'b self, name: &'b str, siblings: &[String]) -> Place<'b> {
        let mut others = self.others.clone();
        let siblings = siblings.iter().filter(|sibling| *sibling != name);
        others.extend(siblings.map(|sibling| property(sibling)));
        let dot = if self.path.is_empty() { "" } else { "." };
        Place {
            path: format!("{}{dot}{name}", self.path),
            name,
            parent: self.name,
            others,
            depth: self.depth + 1,
        }
    }

    /// The same place, drawing on a JSON cell in place of the row.
    pub fn inside(&self, name: &'a str) -> Place<'a> {
        Place {
            path: self.path.clone(),
            name,
            parent: "",
            others: Vec::new(),
            depth: self.depth + 1,
        }
    }
}

fn literal(value: &[u8]) -> Node {
    Node::Literal(String::from_utf8_lossy(value).into_owned())
}

fn sounds_like_time(column: &str) -> bool {
    let name = column.to_lowercase();
    name.ends_with("time") || name.ends_with("_at") || column.ends_with("At")
}

/// A class that differs between values takes more than a template: a subclass has other members.
fn class_tag(place: &Place, samples: &[Sample]) -> Fit {
    let classes: Vec<&[u8]> = samples.iter().filter_map(Sample::value).collect();
    let Some((class, count)) = commonest(classes.iter().copied()) else {
        return Fit::null();
    };
    let mut fit = Fit::of(literal(class));
    fit.habits.is_jackson = place.name == "@class";
    if count < classes.len() && !class.starts_with(b"\"java.util.") {
        let path = place.path.clone();
        return fit.noting(Finding::Unexplained { path });
    }
    fit
}

/// The format that passes a JSON cell through as it is, if its names are data as a map's are.
fn as_map(node: &Node, table: &Table) -> Option<Format> {
    let Node::Object(object) = node else {
        return None;
    };
    let is_tag =
        |member: &&Member| json::is_class_tag(member.label.trim_matches(['"', ':']).as_bytes());
    let tags: Vec<Member> = object.members.iter().filter(is_tag).cloned().collect();
    let is_map_class = |tag: &Member| tag.value.to_string().contains("Map");
    let names_vary = (0..table.len()).any(|row| table.columns().any(|c| table.lacks(row, c)));
    if !names_vary && !tags.iter().any(is_map_class) && !table.names.is_empty() {
        return None;
    }
    if tags.is_empty() {
        return Some(Format::Json);
    }
    Some(Format::Within(Scope::new(Node::Object(Object {
        members: tags,
        takes_rest: true,
    }))))
}
