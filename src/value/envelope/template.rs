//! Reads an envelope's template into a layout.

use std::sync::LazyLock;

use regex::Regex;

use super::layout::{DEFAULT, EnvelopeSlot, Layout, NONE};
use super::placeholder::{Period, Placeholder, Role};
use super::spelling::{self, Spelling};
use crate::error::Failure;
use crate::json::{self, Span};
use crate::text::excerpt;
use crate::time::{self, Zone};
use crate::value::date::DateSpelling;

fn bad(what: &str) -> Failure {
    Failure::usage(what).fix(format!("a template looks like '{DEFAULT}'"))
}

fn misplaced() -> Failure {
    bad("each placeholder must be the value of a field")
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The member names that lead to the byte at `at`, and the last member's value.
fn path_to(template: &str, mut object: Span, at: usize) -> Option<(Vec<String>, Span)> {
    let mut path = Vec::new();
    while let Some(members) = json::members(template.as_bytes(), object.clone()) {
        let member = members
            .into_iter()
            .find(|member| member.value.contains(&at))?;
        path.push(template[member.name].to_owned());
        object = member.value;
    }
    (!path.is_empty() && path.len() <= json::MAX_DEPTH).then_some((path, object))
}

fn check_counts(found: &[(Span, Placeholder)]) -> Result<(), Failure> {
    let count = |role: Option<Role>| {
        let roles = found.iter().map(|(_, placeholder)| match placeholder {
            Placeholder::Time(time) => Some(time.role),
            _ => None,
        });
        roles.filter(|other| *other == role).count()
    };
    let by_length = count(Some(Role::Written)) > 0 && count(Some(Role::Ttl)) > 0;
    let expiries = count(Some(Role::Expiry));
    if expiries > 1 || expiries == 0 && !by_length {
        let names = DateSpelling::names().filter(|name| Spelling::named(name).is_some());
        let names: Vec<String> = names.map(|name| format!("<{name}>")).collect();
        return Err(
            bad(&format!("it needs exactly one of {}", names.join(", "))).fix(format!(
                "a template looks like '{DEFAULT}'; a second deadline is <millis+10m>, \
                 and <now:millis> with <ttl-seconds> can stand for the expiry"
            )),
        );
    }
    if count(None) != 1 {
        return Err(bad("it needs exactly one of <data>, <data-string>"));
    }
    Ok(())
}

/// `masked` is a template without its known placeholders.
fn refuse_unknown_placeholders(masked: &str) -> Result<(), Failure> {
    static STRING_OR_BRACKETS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|'[^']*'|<[^>,}]*>?"#).expect("a valid pattern")
    });
    if !masked.contains('<') {
        return Ok(());
    }
    let mut found = STRING_OR_BRACKETS.find_iter(masked).map(|one| one.as_str());
    match found.find(|text| text.starts_with('<') || text.starts_with("\"<now:")) {
        Some(text) => Err(bad(&format!("{} is no placeholder", excerpt(text, 40)))),
        None => Ok(()),
    }
}

impl Layout {
    pub fn parse(template: &str) -> Result<Layout, Failure> {
        if template.eq_ignore_ascii_case(NONE) {
            return Ok(Layout::none());
        }
        let found = Placeholder::find_all(template);
        check_counts(&found)?;

        // The colon of `<now:millis>` would be taken for JSON's own.
        let mut masked = template.to_owned();
        for (span, _) in &found {
            masked.replace_range(span.clone(), &"0".repeat(span.len()));
        }
        refuse_unknown_placeholders(&masked)?;
        let whole = json::trim(masked.as_bytes());
        let object = json::class_wrapped(masked.as_bytes(), whole.clone()).unwrap_or(whole.clone());
        let members = json::members(masked.as_bytes(), object.clone());
        let members = members.ok_or_else(|| bad("it is not a JSON object"))?;

        let mut layout = Layout {
            slots: Vec::new(),
            ..Layout::none()
        };
        let mut at = 0;
        for (span, placeholder) in found {
            let (path, value) =
                path_to(&masked, object.clone(), span.start).ok_or_else(misplaced)?;
            if value != span && !matches!(placeholder, Placeholder::Time(_)) {
                let fix = "write <data> bare, or <data-string> for data in a string";
                return Err(misplaced().fix(fix));
            }
            if value.end < span.end || layout.slots.iter().any(|slot| slot.path == path) {
                return Err(misplaced());
            }
            let wrapper = [value.start..span.start, span.end..value.end];
            layout.slots.push(EnvelopeSlot {
                before: template[at..span.start].to_owned(),
                placeholder,
                path,
                wrapper: wrapper.map(|span| squeezed(&template[span])).join("<>"),
            });
            at = span.end;
        }
        layout.end = template[at..].to_owned();
        if object != whole {
            layout.class = Some(squeezed(&template[whole.start..object.start]));
        }
        layout.note_other_members(template, members)?;
        layout.check_times_read_back()?;
        Ok(layout)
    }

    fn note_other_members(
        &mut self,
        template: &str,
        members: Vec<json::Member>,
    ) -> Result<(), Failure> {
        for (index, member) in members.into_iter().enumerate() {
            let name = &template[member.name];
            let value = &template[member.value];
            if name == "@type" && index > 0 {
                return Err(Failure::usage(
                    "fastjson reads @type only as the first field",
                ));
            }
            if json::is_class_tag(name.as_bytes()) {
                self.class = Some(squeezed(&format!("{name}:{value}")));
            } else if !self.holds_placeholder(name) {
                self.others.push((name.to_owned(), squeezed(value)));
            }
        }
        self.others.sort();
        Ok(())
    }

    fn check_times_read_back(&self) -> Result<(), Failure> {
        for (slot, time) in self.times() {
            let period = Period {
                written: 59 * time::YEAR,
                expires: 60 * time::YEAR,
            };
            let (before, after) = slot.wrapper.split_once("<>").unwrap_or_default();
            let mut value = before.replace("newDate", "new Date").into_bytes();
            time.write(period, &Zone::utc(), &mut value);
            value.extend(after.bytes());
            spelling::read_as(&value, 0..value.len(), time.spelling).ok_or_else(misplaced)?;
        }
        Ok(())
    }
}
