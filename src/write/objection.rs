//! The guard's objections to a payload, in words.

use heck::{ToLowerCamelCase, ToSnakeCase};

use crate::error::Failure;
use crate::json::Kind;
use crate::text::{list, printable};
use crate::value::drift::{How, Mismatch, member_name};

/// A reason to think that the application may not read what is about to be written.
pub enum Objection {
    /// The new payloads have another form than the live ones.
    UnlikeLive {
        mismatches: Vec<Mismatch>,
        cure: Cure,
    },
    /// A payload that was given whole is unlike what the cache's template writes.
    UnlikeTemplate(Vec<Mismatch>),
    /// A dump of live values, given as payloads.
    WrappedTwice,
    /// The envelope's template has fixed values for members that differ between live keys.
    FrozenMembers(Vec<String>),
    /// A new key gets an envelope, and none of the keys beside it, such as this one, has any.
    PlainSiblings(Vec<u8>),
}

/// What can put the form of a payload right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cure {
    Learn,
    MendTemplate,
    /// The payload was given whole.
    MendPayload,
}

impl Cure {
    pub fn text(self) -> &'static str {
        match self {
            Cure::Learn => {
                "to write the application's own format, pass --learn (it needs two live keys, and \
                 replaces --columns and --value), or describe it with --payload"
            }
            Cure::MendTemplate => "correct the payload's template, or pass --learn for a new one",
            Cure::MendPayload => {
                "give the payload as the application writes it; cachectl get shows a live one"
            }
        }
    }
}

impl Objection {
    /// Whether the live values show a reader that is known to throw.
    pub fn is_certain(&self) -> bool {
        matches!(self, Objection::UnlikeLive { mismatches, .. } | Objection::UnlikeTemplate(mismatches) if mismatches.iter().any(|found| found.throws))
    }

    /// The same words, where the write goes ahead.
    pub fn warning(&self) -> String {
        let failure = self.failure();
        format!("{}\n{}", failure.message, failure.fix.unwrap_or_default())
    }

    pub fn failure(&self) -> Failure {
        match self {
            Objection::UnlikeLive { mismatches, cure } => {
                let verdict = if self.is_certain() {
                    "could not"
                } else {
                    "may not"
                };
                let lines = mismatch_lines(mismatches, "live").join("\n");
                let mut fix = cure.text().to_owned();
                if let (Cure::Learn, Some(flags)) = (cure, plain_flags(mismatches)) {
                    fix += &format!("; or try {flags}");
                }
                Failure::refused(format!(
                    "the application {verdict} read the new values:\n{lines}"
                ))
                .fix(fix)
            }
            Objection::UnlikeTemplate(mismatches) => Failure::refused(format!(
                "the payload is unlike the cache's template:\n{}",
                mismatch_lines(mismatches, "template's").join("\n")
            ))
            .fix("give the whole payload as the application writes it, or change single fields with put --set"),
            Objection::WrappedTwice => {
                Failure::refused("the payload is itself an envelope, and gets a second one around it")
                    .fix("give only its data")
            }
            Objection::PlainSiblings(key) => Failure::refused(format!(
                "the new key gets an envelope, but none was recognised in the keys beside it, such as {}",
                printable(key)
            ))
            .fix("to write as they are, pass --like with one of them, or --envelope"),
            Objection::FrozenMembers(members) => Failure::refused(format!(
                "live envelopes differ in {}, but every new one gets the template's value",
                list(members)
            ))
            .fix("to choose that value, give the template with --envelope"),
        }
    }
}

/// The flags that mend all these mismatches with no template, if there are such.
fn plain_flags(mismatches: &[Mismatch]) -> Option<String> {
    let mut flags = Vec::new();
    for Mismatch { path, how, .. } in mismatches {
        let flag = match how {
            _ if path.is_empty() || path.contains(['.', '[']) => return None,
            How::Name(live) if *live == path.to_lower_camel_case() => "--rename camel",
            How::Name(live) if *live == path.to_snake_case() => "--rename snake",
            How::Type {
                live: Kind::String | Kind::Bool,
                ..
            } => "--type",
            How::Added => "--columns",
            _ => return None,
        };
        if !flags.contains(&flag) {
            flags.push(flag);
        }
    }
    Some(flags.join(" and "))
}

/// `whose` says which values the payload was compared with.
fn mismatch_lines(mismatches: &[Mismatch], whose: &str) -> Vec<String> {
    const MOST_LINES: usize = 8;
    let mut gravest_first: Vec<&Mismatch> = mismatches.iter().collect();
    gravest_first.sort_by_key(|found| (!found.throws, matches!(found.how, How::Name(_))));
    let mut lines = Vec::new();
    let mut added = Vec::new();
    let mut lacking = Vec::new();
    for Mismatch { path, how, .. } in gravest_first {
        let place = member_name(path);
        match how {
            How::Added => added.push(path),
            How::Lacking => lacking.push(path),
            How::Name(live) => lines.push(format!(
                "the payload has {place} where the {whose} values have {live}"
            )),
            How::Type { new, live } if path.is_empty() => {
                lines.push(format!(
                    "the payload is {} where the {whose} data is {}",
                    new.noun(),
                    live.noun()
                ));
            }
            How::Type { new, live } => {
                lines.push(format!(
                    "{place} is {} in the payload but {} in the {whose} values",
                    new.noun(),
                    live.noun()
                ));
            }
            How::Date { new, live } => {
                lines.push(format!(
                    "{place} is {new} where the {whose} values spell a date as {live}"
                ));
            }
            How::NoWrapper(class) => {
                lines.push(format!("{place} lacks the wrapper [\"{class}\",..]"))
            }
            How::NoTag(tag) => lines.push(format!("{place} lacks the class tag {tag}")),
            How::Typed => lines.push(format!(
                "{place} names a class, and the {whose} values do not"
            )),
        }
    }
    if lines.len() > MOST_LINES {
        let more = lines.split_off(MOST_LINES - 1).len();
        lines.push(format!("and {more} more"));
    }
    if !added.is_empty() {
        lines.push(format!(
            "the {whose} values have no {}, and Jackson throws on a field that it does not know",
            list(added)
        ));
    }
    if !lacking.is_empty() {
        lines.push(format!(
            "the payload lacks {}, which the {whose} values have",
            list(lacking)
        ));
    }
    lines
}
