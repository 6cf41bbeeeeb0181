//! The template that new envelopes are written from.

use std::fmt;

use super::spelling::Spelling;
use super::{Expiry, Value};
use crate::error::Failure;
use crate::json::{self, Span};
use crate::text::shell_word;
use crate::time::{self, Zone};

const DEFAULT: &str = r#"{"data":<data>,"expireTime":<millis>}"#;

#[derive(Clone, Debug)]
pub struct Layout {
    /// The literal text before, between and after the two placeholders.
    literals: [String; 3],
    data_first: bool,
    pub(super) data_string: bool,
    pub(super) spelling: Spelling,
    pub(super) double: bool,
    pub(super) data_path: Vec<String>,
    pub(super) expiry_path: Vec<String>,
    /// The expiry member's value, which may wrap its placeholder.
    expiry_text: String,
    class: Option<String>,
    /// Sorted names of the members that are neither data, expiry nor class tag.
    others: Vec<String>,
}

impl Default for Layout {
    fn default() -> Self {
        Layout::parse(DEFAULT).expect("the default template is valid")
    }
}

fn bad(what: &str) -> Failure {
    Failure::usage(what).fix(format!("a template looks like '{DEFAULT}'"))
}

/// The one placeholder of `choices` in `template`, with the quotes that a user put around it.
fn only<T: Copy>(template: &str, choices: &[(&str, bool, T)]) -> Result<(Span, T), Failure> {
    let mut found = choices.iter().flat_map(|&(name, is_string, meaning)| {
        template.match_indices(name).map(move |(at, _)| {
            let end = at + name.len();
            let quoted = template[..at].ends_with('"') && template[end..].starts_with('"');
            (
                if quoted && is_string {
                    at - 1..end + 1
                } else {
                    at..end
                },
                meaning,
            )
        })
    });
    match (found.next(), found.next()) {
        (Some(one), None) => Ok(one),
        _ => {
            let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
            Err(bad(&format!(
                "it needs exactly one of {}",
                names.join(", ")
            )))
        }
    }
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

impl Layout {
    pub fn parse(template: &str) -> Result<Layout, Failure> {
        let bytes = template.as_bytes();
        let spellings = Spelling::ALL.map(|s| (s.placeholder(), s.is_string(), s));
        let (expiry, spelling) = only(template, &spellings)?;
        let (data, data_string) = only(
            template,
            &[("<data>", false, false), ("<data-string>", true, true)],
        )?;

        let whole = json::trim(bytes);
        let object = json::class_wrapped(bytes, whole.clone()).unwrap_or(whole.clone());
        let members = json::members(bytes, object.clone());
        let members = members.ok_or_else(|| bad("it is not a JSON object"))?;
        let misplaced = || bad("each placeholder must be the value of a member");
        let (data_path, data_value) =
            path_to(template, object.clone(), data.start).ok_or_else(misplaced)?;
        let (expiry_path, expiry_value) =
            path_to(template, object.clone(), expiry.start).ok_or_else(misplaced)?;
        if data_value != data {
            return Err(misplaced().fix("write <data> bare, or <data-string> for data in a string"));
        }

        let mut class = (object != whole).then(|| template[whole.start..object.start].to_owned());
        let mut others = Vec::new();
        for (index, member) in members.into_iter().enumerate() {
            let name = &template[member.name];
            if name == "@type" && index > 0 {
                return Err(Failure::usage(
                    "fastjson reads @type only as the first member",
                ));
            } else if json::is_class_tag(name.as_bytes()) {
                class = Some(format!("{name}:{}", &template[member.value]));
            } else if name != data_path[0] && name != expiry_path[0] {
                others.push(name.to_owned());
            }
        }
        others.sort();

        let data_first = data.start < expiry.start;
        let (first, second) = if data_first {
            (&data, &expiry)
        } else {
            (&expiry, &data)
        };
        let literals = [
            0..first.start,
            first.end..second.start,
            second.end..template.len(),
        ];
        let wrapper = [
            expiry_value.start..expiry.start,
            expiry.end..expiry_value.end,
        ];
        let layout = Layout {
            literals: literals.map(|span| template[span].to_owned()),
            expiry_text: wrapper
                .map(|span| &template[span])
                .join(spelling.placeholder()),
            data_first,
            data_string,
            spelling,
            double: false,
            data_path,
            expiry_path,
            class,
            others,
        };
        let mut sample = Vec::new();
        layout.write(b"{}", 60 * time::YEAR, &Zone::parse("+00:00")?, &mut sample);
        match super::read(&sample, Some(&layout)) {
            Value::Envelope(_) => Ok(layout),
            _ => Err(misplaced()),
        }
    }

    pub fn double_encoded(mut self, double: bool) -> Layout {
        self.double |= double;
        self
    }

    /// Makes `<rfc3339>` carry the offset of a named zone: Hutool reads the clock and ignores it.
    pub fn in_zone(mut self, zone: &Zone) -> Layout {
        if let (Spelling::Rfc3339 { offset, .. }, Some(_)) = (&mut self.spelling, zone.name()) {
            *offset = Some(zone.offset(time::now())).filter(|seconds| *seconds != 0);
        }
        self
    }

    /// Takes over the details of `live`'s spelling that a template has no words for.
    pub fn spelled_like(mut self, live: &Layout) -> Layout {
        self.spelling = live.spelling;
        self
    }

    pub fn needs_zone(&self) -> bool {
        self.spelling.needs_zone()
    }

    pub fn is_tagged(&self) -> bool {
        self.class.is_some()
    }

    /// The moment that will be stored for `expiry` in this layout's spelling.
    pub fn settle(&self, expiry: Expiry) -> i64 {
        self.spelling.settle(expiry)
    }

    pub fn write(&self, payload: &[u8], at: i64, zone: &Zone, out: &mut Vec<u8>) {
        let start = out.len();
        for (literal, is_data) in self
            .literals
            .iter()
            .zip([self.data_first, !self.data_first])
        {
            out.extend_from_slice(literal.as_bytes());
            match (is_data, self.data_string) {
                (true, true) => json::quote(payload, out),
                (true, false) => out.extend_from_slice(payload),
                (false, _) => self.spelling.write(at, zone, out),
            }
        }
        out.extend_from_slice(self.literals[2].as_bytes());
        if self.double {
            let plain = out.split_off(start);
            json::quote(&plain, out);
        }
    }

    /// Whether one application reads both. Member order and spacing do not count.
    pub fn reads_like(&self, other: &Layout) -> bool {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        (
            &self.data_path,
            &self.expiry_path,
            &self.others,
            self.data_string,
            self.double,
        ) == (
            &other.data_path,
            &other.expiry_path,
            &other.others,
            other.data_string,
            other.double,
        ) && squeezed(&self.expiry_text) == squeezed(&other.expiry_text)
            && self.class.as_deref().map(squeezed) == other.class.as_deref().map(squeezed)
    }

    pub(super) fn has_other_members(&self, text: &[u8], names: &[Span]) -> bool {
        let mut names: Vec<&[u8]> = names.iter().map(|name| &text[name.clone()]).collect();
        names.sort();
        names
            .into_iter()
            .eq(self.others.iter().map(String::as_bytes))
    }

    pub fn is_double_encoded(&self) -> bool {
        self.double
    }

    /// The `--zone` that reproduces this layout, given the one in force.
    pub fn zone_setting(&self, zone: &Zone) -> Option<String> {
        match self.spelling {
            Spelling::Rfc3339 { offset, .. } => offset.map(time::offset_text),
            _ => zone.name().filter(|_| self.needs_zone()).map(str::to_owned),
        }
    }

    /// The flags that write this layout, ready to paste.
    pub fn flags(&self, zone: &Zone) -> String {
        let mut flags = format!("--envelope {}", shell_word(&self.to_string()));
        if self.double {
            flags += " --double-encoded";
        }
        match self.zone_setting(zone) {
            Some(name) => flags + " --zone " + &shell_word(&name),
            None if self.needs_zone() => flags + " --zone ZONE (the application's)",
            None => flags,
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let data = if self.data_string {
            "<data-string>"
        } else {
            "<data>"
        };
        let expiry = self.spelling.placeholder();
        let (first, second) = if self.data_first {
            (data, expiry)
        } else {
            (expiry, data)
        };
        let [before, between, after] = &self.literals;
        write!(f, "{before}{first}{between}{second}{after}")
    }
}
