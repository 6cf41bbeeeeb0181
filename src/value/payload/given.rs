//! What a template says of a payload that was given whole, and not made from a row.

use super::tree::{CellFormat, OnNull, Slot, TemplateNode};
use super::{Cell, Payload};
use crate::json::{self, Difference};
use crate::text::folded;
use crate::time::Zone;

impl Payload {
    /// A payload with every member, type, tag and wrapper that the template settles. All else in it
    /// is null.
    pub fn specimen(&self) -> Vec<u8> {
        specimen(&self.root).into_bytes()
    }

    /// The template of the member at `path`, such as `skus[].price`.
    fn at(&self, path: &str) -> Option<&TemplateNode> {
        let names = path.split('.').filter_map(|name| name.split('[').next());
        let mut names = names.filter(|name| !name.is_empty());
        names
            .try_fold(&self.root, member)
            .map(TemplateNode::unmarked)
    }

    pub fn writes(&self, path: &str) -> bool {
        self.at(path).is_some()
    }

    /// Whether a payload can do without the member at `path`.
    pub fn may_omit(&self, path: &str) -> bool {
        match self.at(path) {
            Some(TemplateNode::Slot(slot))
                if matches!(slot.on_null, OnNull::Omit | OnNull::OmitEmpty) =>
            {
                true
            }
            Some(TemplateNode::Literal(value)) if value == "null" => true,
            _ => self.passes_through(path),
        }
    }

    /// Whether `path` is inside a JSON cell whose other members are copied as they are.
    pub fn passes_through(&self, path: &str) -> bool {
        let parent = path
            .rsplit_once('.')
            .and_then(|(parent, _)| self.at(parent));
        let takes_rest =
            |node: &TemplateNode| matches!(node, TemplateNode::Object(object) if object.takes_rest);
        parent.is_some_and(|parent| parent.any(&takes_rest))
    }

    /// The members of `payload` that are made from a key's `fields`, and hold something else. `old`
    /// is what they hold.
    pub fn contradictions(
        &self,
        payload: &[u8],
        fields: &[(String, &[u8])],
        zone: &Zone,
    ) -> Vec<Difference> {
        let mut found = Vec::new();
        let mut places = vec![(String::new(), &self.root, &payload[json::trim(payload)])];
        while let Some((path, node, value)) = places.pop() {
            let value = &value[json::unwrapped(value)];
            match node {
                TemplateNode::Object(object) => {
                    for (name, value) in json::fields(value).unwrap_or_default() {
                        let name = String::from_utf8_lossy(&name);
                        let own = object.members.iter().find(|own| own.name() == name);
                        let path = json::member_path(&path, &name);
                        places.extend(own.map(|own| (path, &own.value, value)));
                    }
                }
                TemplateNode::Array(items) if items.len() == 2 => {
                    places.push((path, &items[1], value))
                }
                TemplateNode::Unproven(mark) => places.push((path, &mark.guess, value)),
                TemplateNode::Slot(slot) => match (&slot.format, from_key(slot, fields, zone)) {
                    (CellFormat::If(inner), _) => places.push((path, inner, value)),
                    (_, Some(new)) if !json::same_scalar(&json::text(value), &json::text(&new)) => {
                        let old = value.to_vec();
                        found.push(Difference { path, old, new });
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        found
    }
}

/// What a placeholder writes, if its column is one of a key's `fields`.
fn from_key(slot: &Slot, fields: &[(String, &[u8])], zone: &Zone) -> Option<Vec<u8>> {
    let is_column = |field: &&(String, &[u8])| folded(&field.0) == folded(&slot.column);
    let (_, text) = fields.iter().find(is_column)?;
    let value = slot.sample(Cell::Untyped(text), zone).ok()??;
    let whole = [
        slot.wrapper.before.as_bytes(),
        &value,
        slot.wrapper.after.as_bytes(),
    ]
    .concat();
    Some(whole[json::unwrapped(&whole)].to_vec())
}

/// The template of the member `name`, in the first object at or inside `node`.
fn member<'a>(node: &'a TemplateNode, name: &str) -> Option<&'a TemplateNode> {
    if let TemplateNode::Object(object) = node {
        let found = object.members.iter().find(|member| member.name() == name);
        return found.map(|member| &member.value);
    }
    let mut inside = node.parts().into_iter().chain(node.inner());
    inside.find_map(|part| member(part, name))
}

fn specimen(node: &TemplateNode) -> String {
    match node {
        TemplateNode::Literal(text) => text.clone(),
        TemplateNode::Object(object) => {
            let members = object.members.iter();
            let members = members.map(|member| member.label.clone() + &specimen(&member.value));
            format!("{{{}}}", members.collect::<Vec<_>>().join(","))
        }
        TemplateNode::Array(items) => {
            let items: Vec<String> = items.iter().map(specimen).collect();
            format!("[{}]", items.join(","))
        }
        TemplateNode::Unproven(mark) if mark.when.is_empty() => "null".to_owned(),
        TemplateNode::Unproven(mark) => specimen(&mark.guess),
        TemplateNode::Slot(slot) => match slot_specimen(slot) {
            Some(value) => format!("{}{value}{}", slot.wrapper.before, slot.wrapper.after),
            None => "null".to_owned(),
        },
    }
}

fn slot_specimen(slot: &Slot) -> Option<String> {
    let cell = match &slot.format {
        CellFormat::Each(scope) => return Some(format!("[{}]", specimen(&scope.node))),
        CellFormat::Within(scope) => return Some(specimen(&scope.node)),
        CellFormat::If(node) => return Some(specimen(node)),
        // Only a wrapper is known of these.
        CellFormat::Own | CellFormat::Json if slot.wrapper.before.is_empty() => return None,
        CellFormat::Json => "[]",
        CellFormat::Own | CellFormat::Number(_) | CellFormat::Bool => "1",
        CellFormat::String => "text",
        CellFormat::Date(_) => "2024-11-22 10:11:12.123",
        CellFormat::Enum(entries) => &entries.first()?.0,
    };
    let value = slot.sample(Cell::Untyped(cell.as_bytes()), &Zone::utc());
    String::from_utf8(value.ok()??).ok()
}
