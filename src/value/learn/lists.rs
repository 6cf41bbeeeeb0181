//! Learns a list: from a column of JSON arrays, from one of text with commas, or item by item.

use super::finding::Finding;
use super::learner::{Fit, Learner, Place};
use super::table::{Row, Sample, SampleRows};
use crate::json;
use crate::value::payload::Cell;
use crate::value::payload::tree::{CellFormat, ITEM, OnNull, Scope, Slot, TemplateNode};

/// Of one list, and of all the samples together.
const MOST_ITEMS: usize = 40;
const MOST_ITEMS_IN_ALL: usize = 300;
/// The longest list that may be a fixed run of columns, such as `[lng,lat]`.
const LONGEST_TUPLE: usize = 8;

/// An item of a cell's list.
struct Item {
    row: Row,
    scalars: Vec<Vec<u8>>,
}

impl Learner<'_> {
    pub fn list(&self, place: &Place, table: &SampleRows, samples: &[Sample]) -> Option<Fit> {
        let namesake = place.namesake(table);
        if let Some(column) = namesake
            && let Some(fit) = self.each(place, table, column, samples)
        {
            return Some(fit);
        }
        let is_free = |column: &usize| !place.is_taken(&table.names[*column]);
        let columns = table.columns().filter(is_free);
        let mut fits: Vec<Fit> = self.tuple(place, table, samples).into_iter().collect();
        fits.extend(columns.filter_map(|column| self.each(place, table, column, samples)));
        // Any column can be mapped to any values, so only a name may vouch for an enum.
        let is_enum = |finding: &Finding| matches!(finding, Finding::Enum { .. });
        fits.retain(|fit| {
            fit.confirmed > fit.findings.iter().filter(|found| is_enum(found)).count()
        });
        fits.into_iter().rev().max_by_key(|fit| fit.confirmed)
    }

    fn each(
        &self,
        place: &Place,
        table: &SampleRows,
        column: usize,
        samples: &[Sample],
    ) -> Option<Fit> {
        let mut rows = Vec::new();
        let mut paired = Vec::new();
        let mut reordered = false;
        let mut has_items = false;
        for sample in samples {
            let Some(mut lives) = sample.value().and_then(json::elements) else {
                continue;
            };
            lives.truncate(MOST_ITEMS);
            has_items |= !lives.is_empty();
            let items = items_of(table.cell(sample.row, column))?;
            let pairs = align(&items, &lives);
            reordered |= !pairs.is_sorted_by_key(|pair| pair.0);
            for (item, live) in pairs.into_iter().take(MOST_ITEMS_IN_ALL - rows.len()) {
                paired.push(Sample {
                    row: rows.len(),
                    live: Some(live),
                });
                rows.push(items[item].row.clone());
            }
        }
        let name = &table.names[column];
        let path = place.path.clone();
        if !has_items {
            return Some(self.unseen(place, table, column, samples));
        }
        if rows.is_empty() {
            return None;
        }

        let items = SampleRows::of(&rows);
        let mut inside = place.inside(if items.names == [ITEM] { ITEM } else { "" });
        inside.path += "[]";
        let mut fit = self.value(&inside, &items, &paired);
        // A lone code stands for the whole list, and not for its first item.
        let is_list = |cell: Cell| cell.text().iter().any(|byte| b",[".contains(byte));
        let is_mapped = |finding: &Finding| matches!(finding, Finding::Enum { .. });
        if fit.findings.iter().any(is_mapped) && !table.filled(column).any(is_list) {
            return None;
        }
        if items.names != [ITEM] {
            self.close_scope(&mut fit, &items, &paired);
        }
        if let TemplateNode::Slot(item) = fit.node.unmarked_mut() {
            item.on_null = OnNull::Keep;
        }
        if reordered {
            fit.findings.push(Finding::Order { path });
        }
        let slot = Slot::new(name, CellFormat::Each(Scope::new(fit.node.clone())));
        fit.node = fit.absorb(self.placeholder(slot, table, column, samples));
        self.doubt_unseen_null(&mut fit, place, table, column);
        Some(fit)
    }

    fn tuple(&self, place: &Place, table: &SampleRows, samples: &[Sample]) -> Option<Fit> {
        let mut lists = Vec::new();
        for sample in samples {
            lists.push((sample.row, json::elements(sample.value()?)?));
        }
        let length = lists.first()?.1.len();
        if length > LONGEST_TUPLE || lists.iter().any(|list| list.1.len() != length) {
            return None;
        }
        let mut fit = Fit::of(TemplateNode::Array(Vec::new()));
        let mut nodes = Vec::new();
        for index in 0..length {
            let item = |list: &(usize, Vec<_>)| Sample {
                row: list.0,
                live: Some(list.1[index]),
            };
            let inner = Place {
                path: format!("{}[{index}]", place.path),
                name: "",
                depth: place.depth + 1,
                ..place.clone()
            };
            let items: Vec<Sample> = lists.iter().map(item).collect();
            nodes.push(fit.absorb(self.value(&inner, table, &items)));
        }
        fit.node = TemplateNode::Array(nodes);
        fit.is_complete().then_some(fit)
    }
}

/// `None` if the cell is no list.
fn items_of(cell: Cell) -> Option<Vec<Item>> {
    let text = cell.text();
    let item = |cell: Cell| {
        let mut scalars = Vec::new();
        let mut row = Row::default();
        if let Cell::Json(value) = cell {
            add_scalars(value, 0, &mut scalars);
            if let Some(row) = Row::from_json(value) {
                return Item { row, scalars };
            }
        }
        row.push(ITEM, cell);
        scalars.push(cell.text().into_owned());
        Item { row, scalars }
    };
    if cell.is_blank() {
        return Some(Vec::new());
    }
    if !matches!(text.trim_ascii_start(), [b'[' | b'{', ..]) {
        let parts = text.split(|byte| *byte == b',').take(MOST_ITEMS);
        return Some(parts.map(Cell::Untyped).map(item).collect());
    }
    let array = cell.json()?;
    let values = json::elements(&array)?.into_iter().take(MOST_ITEMS);
    Some(values.map(Cell::from_json).map(item).collect())
}

fn add_scalars(value: &[u8], depth: usize, found: &mut Vec<Vec<u8>>) {
    let value = &value[json::unwrapped(value)];
    match json::fields(value) {
        Some(members) if depth < 3 => {
            for (_, value) in members.into_iter().take(64) {
                add_scalars(value, depth + 1, found);
            }
        }
        _ => found.push(Cell::Json(value).text().into_owned()),
    }
}

/// Pairs live items with the cell's by the values that they share, since a list may have gained or
/// lost one, or be in another order. The result is in the live order.
fn align<'a>(items: &[Item], lives: &[&'a [u8]]) -> Vec<(usize, &'a [u8])> {
    let mut likenesses = Vec::new();
    for (live, value) in lives.iter().enumerate() {
        let mut scalars = Vec::new();
        add_scalars(value, 0, &mut scalars);
        for (index, item) in items.iter().enumerate() {
            let shared = item.scalars.iter().filter(|own| scalars.contains(own));
            let in_place = index == live && items.len() == lives.len();
            likenesses.push((shared.count(), in_place, index, live));
        }
    }
    likenesses.sort_by_key(|(shared, in_place, ..)| std::cmp::Reverse((*shared, *in_place)));
    let mut partners: Vec<Option<usize>> = vec![None; lives.len()];
    for (shared, in_place, item, live) in likenesses {
        if (shared > 0 || in_place) && partners[live].is_none() && !partners.contains(&Some(item)) {
            partners[live] = Some(item);
        }
    }
    let pairs = partners.into_iter().zip(lives);
    pairs
        .filter_map(|(item, live)| Some((item?, *live)))
        .collect()
}
