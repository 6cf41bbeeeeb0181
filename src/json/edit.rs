//! Changes one member of a JSON value, and no other byte.

use super::scan::{Span, items, members, trim};
use super::write::{Edit, quote};
use super::{java, text};

/// Why a path such as `skus[0].price` leads nowhere.
pub struct NoSuchMember {
    /// The names that there are at the place where it went wrong.
    pub names: Vec<String>,
}

pub struct Assigned {
    pub edit: Edit,
    /// The member was not there, and these were.
    pub added_beside: Option<Vec<String>>,
}

/// Gives the member at `path` a new `value`. A bare value goes inside the old one's class wrapper.
pub fn assign(payload: &[u8], path: &str, value: &[u8]) -> Result<Assigned, NoSuchMember> {
    let inside = |span: &Span| {
        let inner = java::unwrapped(&payload[span.clone()]);
        span.start + inner.start..span.start + inner.end
    };
    let mut span = trim(payload);
    let mut steps = path
        .split(['.', '['])
        .filter(|step| !step.is_empty())
        .peekable();
    while let Some(step) = steps.next() {
        let parent = inside(&span);
        if let Some(index) = step.strip_suffix(']') {
            let items = items(payload, parent).unwrap_or_default();
            let item = index.parse().ok().and_then(|index: usize| items.get(index));
            span = item.cloned().ok_or(NoSuchMember { names: Vec::new() })?;
            continue;
        }
        let members = members(payload, parent.clone()).ok_or(NoSuchMember { names: Vec::new() })?;
        let name_of = |name: &Span| {
            let quoted = [b"\"", &payload[name.clone()], b"\""].concat();
            String::from_utf8_lossy(&text(&quoted)).into_owned()
        };
        let names: Vec<String> = members.iter().map(|member| name_of(&member.name)).collect();
        match names.iter().position(|name| name == step) {
            Some(index) => span = members[index].value.clone(),
            None if steps.peek().is_some() => return Err(NoSuchMember { names }),
            None => {
                let mut member = if names.is_empty() {
                    Vec::new()
                } else {
                    b",".to_vec()
                };
                quote(step.as_bytes(), &mut member);
                member.extend([b":", value].concat());
                return Ok(Assigned {
                    edit: (parent.end - 1..parent.end - 1, member),
                    added_beside: Some(names),
                });
            }
        }
    }
    if value != b"null" && java::unwrapped(value).len() == value.len() {
        span = inside(&span);
    }
    Ok(Assigned {
        edit: (span, value.to_vec()),
        added_beside: None,
    })
}
