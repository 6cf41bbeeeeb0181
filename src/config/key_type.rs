//! `--as` and the options that go with it, held to what makes sense for the type.

use super::option::*;
use super::options::Options;
use super::sources::SourceNeed;
use crate::cache::OnGone;
use crate::error::Failure;
use crate::source::Grouping;
use crate::value::collection::KeyType;

/// Whether the text in a collection has JSON quotes.
pub fn is_quoted(options: &Options) -> bool {
    options.get(&RAW) == Some(false)
}

/// `None` where each row has a key of its own.
pub fn grouping(options: &Options, need: SourceNeed) -> Result<Option<Grouping>, Failure> {
    let key_type = options.value(&AS);
    let array = options.get(&GROUP);
    let labels = [
        ("--field", KeyType::Hash, options.list(&FIELD)),
        ("--score", KeyType::Zset, options.list(&SCORE)),
        ("--position", KeyType::Geo, options.list(&POSITION)),
    ];
    let mut columns = Vec::new();
    for (flag, its_type, given) in labels {
        if its_type == key_type {
            columns = given;
        } else if !given.is_empty() {
            let name = its_type.name();
            return Err(Failure::usage(format!(
                "{flag} is for --as {name}, and the keys are of type {}",
                key_type.name()
            ))
            .fix(format!("pass --as {name}, or leave out {flag}")));
        }
    }
    let takes_rows = need != SourceNeed::Nothing && options.names_a_source();
    match (key_type, columns.len()) {
        (KeyType::Zset, 0) if takes_rows => {
            return Err(Failure::usage("--as zset needs each row's score")
                .fix("name its column, as in --score sold"));
        }
        (KeyType::Geo, given) if given != 2 && (takes_rows || given > 0) => {
            return Err(
                Failure::usage("--as geo needs each row's longitude and latitude")
                    .fix("name the two columns, as in --position lon,lat"),
            );
        }
        _ => {}
    }
    let is_grouped = match key_type {
        KeyType::String => array.is_some(),
        KeyType::Hash => !columns.is_empty(),
        _ => true,
    };
    refuse_misfits(options, key_type, is_grouped)?;
    Ok(is_grouped.then(|| Grouping {
        key_type,
        columns,
        is_quoted: is_quoted(options),
        array: array.unwrap_or_default(),
    }))
}

fn refuse_misfits(options: &Options, key_type: KeyType, is_grouped: bool) -> Result<(), Failure> {
    let refuse = |message: &str, fix: &str| {
        let message = message.replace("TYPE", key_type.name());
        Err(Failure::usage(message).fix(fix))
    };
    if is_grouped && options.has(&TTL_FIELD) {
        return refuse(
            "--ttl-field gives each row a lifetime, but here many rows share a key",
            "give the keys' lifetime with --ttl",
        );
    }
    if key_type == KeyType::String {
        return Ok(());
    }
    let has_envelope = options
        .get(&ENVELOPE)
        .is_some_and(|layout| !layout.is_none());
    if options.get(&GROUP).is_some() {
        refuse(
            "--group makes a string, and not a TYPE",
            "leave out --group or --as",
        )
    } else if options.is_on(&DOUBLE_ENCODED) {
        refuse(
            "--double-encoded is for strings, and not for a TYPE",
            "leave it out",
        )
    } else if options.value(&ON_GONE) == OnGone::Null {
        refuse(
            "--on-gone null writes a string, on which the application's commands for a TYPE would fail",
            "pass --on-gone delete",
        )
    } else if has_envelope && is_grouped {
        refuse(
            "a TYPE of many rows has no place for an envelope",
            "pass --envelope none; for a JSON array in an envelope, use --group in place of --as",
        )
    } else if has_envelope && is_quoted(options) {
        refuse(
            "--raw=false is for a TYPE with no envelope",
            "leave out one of them",
        )
    } else {
        Ok(())
    }
}
