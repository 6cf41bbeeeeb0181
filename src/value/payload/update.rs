//! Brings what was learned anew into the text of a template, and keeps all else as it was typed.

use super::tree::{CellFormat, Object, Slot, TemplateMember, TemplateNode};
use super::{Payload, parse};
use crate::error::Failure;
use crate::json::{self, Span};

pub struct Updated {
    pub template: String,
    pub updates: Vec<Update>,
}

/// What became of one member. `to` is its template now.
pub enum Update {
    Settled {
        member: String,
        to: String,
    },
    /// Live values show that the application does not write it.
    Removed {
        member: String,
    },
    Added {
        member: String,
        to: String,
    },
    /// Its mapping has more codes.
    Extended {
        member: String,
        to: String,
    },
}

impl Payload {
    /// Settles the marks in `template` that this newly learned one settles, and adds the members and
    /// codes that only this one has. What has no mark is the user's choice, and stays, as do the `unexplained`
    /// members, which no column gives.
    pub fn update(&self, template: &str, unexplained: &[&str]) -> Result<Updated, Failure> {
        let old = parse::parse(template)?;
        let mut editor = Editor {
            unexplained: unexplained
                .iter()
                .map(|path| path.replace("[]", ""))
                .collect(),
            ..Editor::default()
        };
        editor.node(&old, &self.root, 0..template.len(), "");
        let template = json::splice(template.as_bytes(), editor.edits);
        let template = String::from_utf8_lossy(&template).into_owned();
        Payload::parse(&template)?;
        Ok(Updated {
            template,
            updates: editor.updates,
        })
    }
}

#[derive(Default)]
struct Editor {
    unexplained: Vec<String>,
    edits: Vec<(Span, Vec<u8>)>,
    updates: Vec<Update>,
}

impl Editor {
    fn node(&mut self, old: &TemplateNode, new: &TemplateNode, span: Span, path: &str) {
        let member = path.to_owned();
        if self.unexplained.contains(&member) {
            return;
        }
        if matches!(old, TemplateNode::Unproven(_)) && mark_of(old) != mark_of(new) {
            let to = new.to_string();
            self.edits.push((span, to.clone().into_bytes()));
            self.updates.push(Update::Settled { member, to });
        } else if let Some(slot) = with_more_codes(old, new) {
            let to = match new {
                TemplateNode::Unproven(mark) => {
                    TemplateNode::unproven(mark.when.clone(), slot.into()).to_string()
                }
                _ => slot.to_string(),
            };
            self.edits.push((span, to.clone().into_bytes()));
            self.updates.push(Update::Extended { member, to });
        } else if let Some((old, new)) = first_object(old).zip(first_object(new)) {
            self.object(old, new, path);
        }
    }

    fn object(&mut self, old: &Object, new: &Object, path: &str) {
        let twin = |member: &TemplateMember, among: &'_ Object| {
            among
                .members
                .iter()
                .position(|other| other.label == member.label)
        };
        let unexplained = self.unexplained.clone();
        let is_unexplained = |member: &TemplateMember| {
            unexplained.contains(&json::member_path(path, &member.name()))
        };
        let is_kept = |own: &TemplateMember| {
            twin(own, new).is_some() || mark_of(&own.value).is_none() || is_unexplained(own)
        };
        let Some(first_kept) = old.members.iter().position(is_kept) else {
            return;
        };
        for (index, own) in old.members.iter().enumerate() {
            let member = json::member_path(path, &own.name());
            if let Some(theirs) = twin(own, new) {
                self.node(
                    &own.value,
                    &new.members[theirs].value,
                    own.span.clone(),
                    &member,
                );
            } else if !is_kept(own) {
                // With the comma after it or, if a member stays before it, the comma before it.
                let span = if index < first_kept {
                    own.start..old.members[index + 1].start
                } else {
                    old.members[index - 1].span.end..own.span.end
                };
                self.edits.push((span, Vec::new()));
                self.updates.push(Update::Removed { member });
            }
        }

        let mut after = None;
        for theirs in &new.members {
            match twin(theirs, old) {
                Some(own) => after = Some(old.members[own].span.end),
                // The user may have deleted such a guess, and nothing new is known of it.
                None if is_mere_guess(&theirs.value)
                    || is_unexplained(theirs)
                    || old.takes_rest => {}
                None => {
                    let to = theirs.value.to_string();
                    let start = old.members[first_kept].start;
                    let (at, text) = match after {
                        Some(end) => (end, format!(",{}{to}", theirs.label)),
                        None => (start, format!("{}{to},", theirs.label)),
                    };
                    self.edits.push((at..at, text.into_bytes()));
                    let member = json::member_path(path, &theirs.name());
                    self.updates.push(Update::Added { member, to });
                }
            }
        }
    }
}

/// The conditions of its mark, as text.
fn mark_of(node: &TemplateNode) -> Option<Vec<String>> {
    match node {
        TemplateNode::Unproven(mark) => Some(mark.when.iter().map(ToString::to_string).collect()),
        _ => None,
    }
}

fn is_mere_guess(node: &TemplateNode) -> bool {
    mark_of(node).is_some_and(|when| when.is_empty())
}

/// The old mapping with the codes that only the new one has, if there are any.
fn with_more_codes(old: &TemplateNode, new: &TemplateNode) -> Option<Slot> {
    let (TemplateNode::Slot(old), TemplateNode::Slot(new)) = (old.unmarked(), new.unmarked())
    else {
        return None;
    };
    let (CellFormat::Enum(known), CellFormat::Enum(seen)) = (&old.format, &new.format) else {
        return None;
    };
    let is_new = |entry: &&(String, String)| known.iter().all(|own| own.0 != entry.0);
    let entries: Vec<_> = known
        .iter()
        .chain(seen.iter().filter(is_new))
        .cloned()
        .collect();
    (old.column == new.column && entries.len() > known.len()).then(|| Slot {
        format: CellFormat::Enum(entries),
        ..(**old).clone()
    })
}

/// The object that a node is, or holds inside a wrapper, a list or a placeholder.
fn first_object(node: &TemplateNode) -> Option<&Object> {
    if let TemplateNode::Object(object) = node {
        return Some(object);
    }
    let mut inside = node.parts().into_iter().chain(node.inner());
    inside.find_map(first_object)
}
