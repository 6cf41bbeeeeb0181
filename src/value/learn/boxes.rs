//! An object that holds the value of one column, such as Go's `{"String":"Ann","Valid":true}` or
//! Python's `{"val":"2024-03-15","_spec_type":"date"}`.

use super::finding::Finding;
use super::learner::{Fit, Learner, Place, literal};
use super::table::{Sample, SampleRows};
use crate::json::{self, Field};
use crate::value::date::DateSpelling;
use crate::value::payload::tree::{
    CellFormat, Condition, DateFormat, Decimals, Object, OnNull, Slot, TemplateMember, TemplateNode,
};

/// The member of Go's `sql.NullString` and its kin that says whether the column is null.
const VALID: &str = "Valid";

/// Whether a member says what sort of box it is in, and holds no data.
fn is_tag(name: &[u8]) -> bool {
    json::is_class_tag(name) || matches!(name, b"_spec_type" | b"__type__" | b"Valid")
}

/// The name of the member that holds the value, in one of Go's nullable types.
fn go_holder(fields: &[Field]) -> Option<String> {
    match fields {
        [holder, valid] if *valid.0 == *VALID.as_bytes() => {
            Some(String::from_utf8_lossy(&holder.0).into_owned())
        }
        _ => None,
    }
}

/// How Go writes that member, and its zero value.
fn go_format(holder: &str) -> (CellFormat, &'static str) {
    match (holder, DateSpelling::named("rfc3339").cloned()) {
        ("String", _) => (CellFormat::String, r#""""#),
        ("Bool", _) => (CellFormat::Bool, "false"),
        ("Time", Some(spelling)) => (
            CellFormat::Date(DateFormat::new(spelling)),
            r#""0001-01-01T00:00:00Z""#,
        ),
        _ => (CellFormat::Number(Decimals::Kept), "0"),
    }
}

fn value_of<'a>(fields: &[Field<'a>], name: &[u8]) -> Option<&'a [u8]> {
    Some(fields.iter().find(|field| *field.0 == *name)?.1)
}

impl Learner<'_> {
    pub fn boxed(&self, place: &Place, table: &SampleRows, samples: &[Sample]) -> Option<Fit> {
        let column = place.own_column(table)?;
        let name = &table.names[column];
        if table
            .filled(column)
            .any(|cell| cell.text().starts_with(b"{"))
        {
            return None;
        }
        let opened = samples
            .iter()
            .filter_map(|sample| Some((sample.row, json::fields(sample.value()?)?)));
        let mut boxes: Vec<(usize, Vec<Field>)> = opened.collect();
        let model = boxes.first()?.1.clone();
        let go_holder = go_holder(&model);
        boxes.retain(|(row, fields)| {
            !table.cell(*row, column).is_null()
                && value_of(fields, VALID.as_bytes()) != Some(b"false")
        });
        let model = boxes.first().map_or(&model, |first| &first.1);

        let varies = |field: &&Field| {
            boxes
                .iter()
                .any(|other| value_of(&other.1, &field.0) != Some(field.1))
        };
        let varying: Vec<&Field> = model.iter().filter(varies).collect();
        let untagged: Vec<&Field> = model.iter().filter(|field| !is_tag(&field.0)).collect();
        let is_known_box = untagged.len() == 1 && model.len() > 1;
        let holder = match (&varying[..], &untagged[..]) {
            ([], [only]) if is_known_box => only,
            ([only], _) => only,
            _ => return None,
        };

        let held = |(row, fields): &(usize, Vec<Field<'_>>)| {
            (*row, value_of(fields, &holder.0).map(<[u8]>::to_vec))
        };
        let held: Vec<(usize, Option<Vec<u8>>)> = boxes.iter().map(held).collect();
        let held: Vec<Sample> = held
            .iter()
            .map(|(row, live)| Sample {
                row: *row,
                live: live.as_deref(),
            })
            .collect();
        let mut fit = match &go_holder {
            Some(holder) if held.is_empty() => {
                let mut fit = Fit::of(Slot::new(name, go_format(holder).0));
                if holder == "Time" {
                    fit.doubts.push(Condition::is_not(name, "null"));
                    fit.findings.push(Finding::NoValue {
                        path: place.path.clone(),
                    });
                }
                fit
            }
            _ => {
                let deeper = Place {
                    depth: place.depth + 1,
                    ..place.clone()
                };
                let fit = self.value(&deeper, table, &held);
                (fit.confirmed > 0 && fit.node.columns() == [name.clone()]).then_some(fit)?
            }
        };
        if let TemplateNode::Slot(inner) = fit.node.unmarked_mut() {
            inner.on_null = OnNull::Keep;
        }

        let box_with = |content: &TemplateNode| {
            let member = |(label, value): &Field| {
                let label = String::from_utf8_lossy(label);
                let node = match &*label {
                    _ if *label.as_bytes() == *holder.0 => content.clone(),
                    VALID => TemplateNode::Literal("true".to_owned()),
                    _ => TemplateNode::Literal(literal(value)),
                };
                TemplateMember::new(&label, node)
            };
            TemplateNode::Object(Object {
                members: model.iter().map(member).collect(),
                takes_rest: false,
            })
        };
        let mut slot = Slot::new(name, CellFormat::If(box_with(&fit.node)));
        // To an `if`, an empty text is as good as null.
        if matches!(fit.node.unmarked(), TemplateNode::Slot(inner) if matches!(inner.format, CellFormat::String))
        {
            slot.for_empty = Some(box_with(&TemplateNode::Literal(r#""""#.to_owned())).to_string());
        }
        fit.node = fit.absorb(self.placeholder(slot, table, column, samples));
        match (&mut fit.node, go_holder) {
            (TemplateNode::Slot(slot), Some(holder)) => {
                let label = serde_json::Value::from(holder.as_str());
                let zero = go_format(&holder).1;
                slot.on_null = OnNull::Write(format!(r#"{{{label}:{zero},"{VALID}":false}}"#));
            }
            _ if !is_known_box => self.doubt_unseen_null(&mut fit, place, table, column),
            _ => {}
        }
        Some(fit)
    }
}
