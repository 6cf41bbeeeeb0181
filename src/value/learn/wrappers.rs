//! What a serializer puts around a value to name its class, taken off and put on again.

use super::learner::Fit;
use super::table::commonest;
use crate::json::{self, Span};
use crate::value::payload::tree::{Object, TemplateMember, TemplateNode};

/// The value inside any wrapper, even Jackson's `{"java.util.Date":..}`, which only rows can tell
/// from an object of one member.
pub fn inside(value: &[u8]) -> Span {
    match json::members(value, 0..value.len()).as_deref() {
        Some([only]) if json::is_class_name(&value[only.name.clone()]) => only.value.clone(),
        _ => json::unwrapped(value),
    }
}

/// Puts around a template what most of the live `values` that have a wrapper have.
pub fn around(mut fit: Fit, values: &[&[u8]]) -> Fit {
    let wrappers = values.iter().filter_map(|value| {
        let inside = inside(value);
        let before = str::from_utf8(&value[..inside.start]).ok()?;
        let after = str::from_utf8(&value[inside.end..]).ok()?;
        (inside.len() < value.len()).then_some((before, after))
    });
    let wrapper = commonest(wrappers).map(|(wrapper, _)| wrapper);
    let (before, after) = wrapper.unwrap_or_default();
    let class = before.split('"').nth(1).map(|name| format!("\"{name}\""));
    fit.habits.is_jackson |= class.is_some();
    fit.habits.has_wrappers |= class.is_some();
    match (&mut fit.node, class) {
        (TemplateNode::Slot(slot), _) => slot.wrapper.surround(before, after),
        (node, Some(class)) if before.starts_with('[') => {
            *node = TemplateNode::Array(vec![TemplateNode::Literal(class), node.clone()]);
        }
        (node, Some(class)) => {
            let member = TemplateMember::new(class.trim_matches('"'), node.clone());
            *node = TemplateNode::Object(Object {
                members: vec![member],
                takes_rest: false,
            });
        }
        (_, None) => {}
    }
    fit
}
