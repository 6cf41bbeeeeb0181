//! Events about values and their formats.

use heck::{ToLowerCamelCase, ToSnakeCase};

use super::{Event, Level};
use crate::error::Failure;
use crate::json::Kind;
use crate::text::{count, excerpt, list, number, printable};
use crate::time::duration;
use crate::value::drift::{How, Mismatch};
use crate::value::format::LiveLifetime;
use crate::value::learn::{Finding, Learned};

pub enum ValueEvent<'a> {
    Learned {
        cache: Option<&'a str>,
        learned: &'a Learned,
    },
    /// What the samples left open.
    Undecided(&'a Finding),
    /// The source could not be searched for rows that would settle a doubt.
    NoEvidence(Failure),
    /// A key with no envelope and no Redis TTL is about to get the default one.
    GainsTtl,
    /// `verify` compares bare rows with values in another form.
    FormatUnknown,
}

impl Event for ValueEvent<'_> {
    fn level(&self) -> Level {
        match self {
            ValueEvent::Undecided(finding) if finding.is_risky() => Level::Warning,
            ValueEvent::GainsTtl | ValueEvent::NoEvidence(_) => Level::Warning,
            ValueEvent::Undecided(_) | ValueEvent::Learned { .. } | ValueEvent::FormatUnknown => {
                Level::Note
            }
        }
    }

    fn text(&self) -> String {
        match self {
            ValueEvent::Learned { cache, learned } => learned_text(*cache, learned),
            ValueEvent::Undecided(finding) => finding_text(finding),
            ValueEvent::NoEvidence(failure) => format!(
                "the format rests on the first samples alone, since the search for rarer rows failed: {failure}"
            ),
            ValueEvent::GainsTtl => {
                "live keys have no Redis TTL, and the new values get the default of 30m; \
                 pass --ttl never, or the TTL that you mean"
                    .to_owned()
            }
            ValueEvent::FormatUnknown => {
                "the live values have other names, types or date spellings than the rows; \
                 pass --learn or --payload to compare by meaning"
                    .to_owned()
            }
        }
    }
}

fn learned_text(cache: Option<&str>, learned: &Learned) -> String {
    let mut lines = vec![format!(
        "learned a format that reproduces {} of {} from their rows",
        number(learned.reproduced as u64),
        count(learned.pairs as u64, "live value")
    )];
    if let Some((key, _)) = learned.out_of_date.first() {
        let mut members: Vec<&str> = Vec::new();
        for path in learned.out_of_date.iter().flat_map(|(_, paths)| paths) {
            if !members.contains(&member(path)) {
                members.push(member(path));
            }
        }
        let why = match learned.unexplained()[..] {
            [] => "; they may be out of date",
            _ => "",
        };
        lines.push(format!(
            "the others, such as {}, differ in {}{why}",
            printable(key),
            list(members)
        ));
    }
    if !learned.left_out.is_empty() {
        let columns = list(&learned.left_out);
        lines.push(format!(
            "columns that no live value has are left out: {columns}"
        ));
    }
    if let Some(LiveLifetime::AtLeast(longest)) = learned.lifetime {
        lines.push(format!(
            "the live keys have up to {} left; give the application's Redis TTL with --ttl",
            duration::show(longest)
        ));
    }
    let table = match cache {
        Some(name) => format!("under [cache.{name}]"),
        None => "to the cache's table".to_owned(),
    };
    lines.push(format!(
        "to keep it for an empty Redis, add these lines {table} in the config file:"
    ));
    lines.extend(learned.config_lines());
    lines.join("\n")
}

fn member(path: &str) -> &str {
    if path.is_empty() { "the payload" } else { path }
}

/// What is open, what is written meanwhile, and how to settle it.
pub fn finding_text(finding: &Finding) -> String {
    let name = |path: &String| excerpt(member(path), 80);
    match finding {
        Finding::Unexplained { path } => format!(
            "no column gives {}, which differs between live values, so new values lack it; \
             select it in the query under that name",
            name(path)
        ),
        Finding::Constant { path, value } => format!(
            "no column gives {}, which is {value} in every sample, so that is copied into every value",
            name(path)
        ),
        Finding::NoValue { path } => format!(
            "undecided: {} is null or empty in every sample, so its format is a guess; check its placeholder",
            name(path)
        ),
        Finding::AlwaysNull { column } => format!(
            "undecided: the column {} is null in every sample, so its member is a guess; \
             if the application does not cache it, take that out of the payload's template",
            name(column)
        ),
        Finding::NeverFilled { path } => format!(
            "{} is null in every live value though its column is not, so it stays null",
            name(path)
        ),
        Finding::ByNameOnly { path, column } => format!(
            "undecided: {} is taken from the column {} by its name alone; no sample has the same value in both",
            name(path),
            name(column)
        ),
        Finding::ByValueOnly { path, column } => format!(
            "undecided: {} is taken from the column {}, on the evidence of a few equal values",
            name(path),
            name(column)
        ),
        Finding::Tied { path, columns } => format!(
            "undecided: {} fits the columns {} equally, and is taken from the first",
            name(path),
            list(columns)
        ),
        Finding::Enum { path } => format!(
            "{} stands for its column's codes; a code that no sample has is a bad row until it is added to enum(..)",
            name(path)
        ),
        Finding::Exception { path } => format!(
            "undecided: for some rows {} is never cached as its column has it; the application may \
             compute it, or those values may all be out of date",
            name(path)
        ),
        Finding::NeverEmpty { path } => format!(
            "undecided: no sample shows how {} is written when its column is null or empty",
            name(path)
        ),
        Finding::Fraction { path } => format!(
            "undecided: the samples do not show how {} is written with every second and fraction of one",
            name(path)
        ),
        Finding::OtherZone { path, zone } => format!(
            "the column behind {} is read as {zone} time, which is not the application's zone",
            name(path)
        ),
        Finding::Order { path } => format!(
            "the live values have the items of {} in another order; sort them in the query",
            name(path)
        ),
        Finding::NoNulls { omitted: true } => {
            "undecided: no sample has a null, so null members are left out; \
             to write them, take the ? off each placeholder"
                .to_owned()
        }
        Finding::NoNulls { omitted: false } => {
            "undecided: no sample has a null, so null members are written; \
             to leave them out, end each placeholder with ?"
                .to_owned()
        }
        Finding::ZoneGuessed { zone } => format!(
            "the samples fit the zone {zone}, and others with the same offsets; \
             pass --zone if the application's is another"
        ),
        Finding::MayBeEntity => {
            "the values are taken for envelopes because of their rows, not their names; \
             pass --envelope none if their expiry is the item's own"
                .to_owned()
        }
    }
}

/// A reason to think that the application may not read what is about to be written.
pub enum Doubt {
    Drift {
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

impl Doubt {
    /// Whether the live values show a reader that is known to throw.
    pub fn is_certain(&self) -> bool {
        matches!(self, Doubt::Drift { mismatches, .. } | Doubt::UnlikeTemplate(mismatches) if mismatches.iter().any(|found| found.throws))
    }

    pub fn failure(&self) -> Failure {
        match self {
            Doubt::Drift { mismatches, cure } => {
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
                Failure::usage(format!(
                    "the application {verdict} read the new values:\n{lines}"
                ))
                .fix(fix)
            }
            Doubt::UnlikeTemplate(mismatches) => Failure::usage(format!(
                "the payload is unlike the cache's template:\n{}",
                mismatch_lines(mismatches, "template's").join("\n")
            ))
            .fix("give the whole payload as the application writes it, or change single members with put --set"),
            Doubt::WrappedTwice => {
                Failure::usage("the payload is itself an envelope, and gets a second one around it")
                    .fix("give only its data")
            }
            Doubt::PlainSiblings(key) => Failure::usage(format!(
                "the new key gets an envelope, but none was recognised in the keys beside it, such as {}",
                printable(key)
            ))
            .fix("to write as they are, pass --like with one of them, or --envelope"),
            Doubt::FrozenMembers(members) => Failure::usage(format!(
                "live envelopes differ in {}, but every new one gets the template's value",
                list(members)
            ))
            .fix("to choose that value, give the template with --envelope"),
        }
    }
}

impl Event for Doubt {
    fn level(&self) -> Level {
        Level::Warning
    }

    fn text(&self) -> String {
        let failure = self.failure();
        format!("{}\n{}", failure.message, failure.fix.unwrap_or_default())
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
        let place = member(path);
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
            "the {whose} values have no {}, and Jackson throws on a member that it does not know",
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
