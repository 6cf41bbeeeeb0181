//! How flags and the file merge. No server is involved.

use std::path::Path;

use clap::Parser;

use super::file::ConfigFile;
use super::table::Document;
use super::*;
use crate::cache::{Cache, Caches};
use crate::error::Failure;
use crate::run::Run;
use crate::source::Source;
use crate::time::{HOUR, MINUTE};
use crate::value::envelope::Term;

#[derive(Parser)]
#[command(name = "refresh")]
struct Typed {
    #[arg(long = "cache")]
    chosen: Option<String>,
    #[command(flatten)]
    options: Options,
}

fn caches(text: &str, flags: &str, need: SourceNeed) -> Result<Caches, Failure> {
    let typed = Typed::parse_from(["cachectl"].into_iter().chain(flags.split_whitespace()));
    let settings = Settings {
        file: ConfigFile::parse(Document {
            path: Path::new("etc/c.toml"),
            text,
        })?,
        server: Options::default(),
        chosen: typed.chosen,
        run: Run::silent(),
    };
    settings.caches(&typed.options, need)
}

fn first(text: &str, flags: &str, need: SourceNeed) -> Cache {
    caches(text, flags, need).unwrap().all().unwrap()[0].clone()
}

const FILE: &str = "
ttl = '2h'
jitter = '5m'
null-text = true
[cache.shop]
key = 'shop:{id}'
from = 'shops.csv'
delimiter = ';'
exec = './load'
columns = 'id, name'
ttl-field = 'life'
envelope = '{\"v\":<data>,\"t\":<seconds>}'
double-encoded = true
[cache.user]
key = 'user:{id}'
ttl = '1m'
null-text = false
";

#[test]
fn flags_rank_over_a_table_and_a_table_over_the_top() {
    let lifetime = |flags| match first(FILE, flags, SourceNeed::Nothing).format.lifetime.term {
        Term::For(length) => length,
        Term::Until(_) | Term::Never => 0,
    };
    assert_eq!(lifetime("--cache shop"), 2 * HOUR);
    assert_eq!(lifetime("--cache user"), MINUTE);
    assert_eq!(lifetime("--key user:{id}"), MINUTE);
    assert_eq!(lifetime("--cache user --ttl 1h"), HOUR);
    let null_text = |flags| {
        first(FILE, flags, SourceNeed::Nothing)
            .origin
            .shape
            .null_text
    };
    assert_eq!(null_text("--cache shop").as_deref(), Some("NULL"));
    assert_eq!(null_text("--cache user"), None);
}

#[test]
fn an_option_displaces_those_that_contradict_it() {
    let configured = first(FILE, "", SourceNeed::Nothing);
    assert_eq!(configured.origin.shape.columns, ["id", "name"]);
    assert!(configured.format.layout.is_double_encoded());
    assert_eq!(configured.format.lifetime.jitter.most(HOUR), 5 * MINUTE);

    let typed = first(
        FILE,
        "--expire-at 2040-01-01 --value name --like shop:1",
        SourceNeed::Nothing,
    );
    assert_eq!(typed.format.lifetime.jitter.most(HOUR), 0);
    assert!(typed.origin.shape.ttl_field.is_none() && typed.origin.shape.columns.is_empty());
    assert!(!typed.format.layout.is_double_encoded() && !typed.format.layout_is_named);
}

#[test]
fn each_need_gets_the_source_that_serves_it() {
    let source = |flags, need| match first(FILE, flags, need).origin.source.unwrap() {
        Some(Source::File(file)) => format!("{} {:?}", file.path.display(), file.delimiter),
        Some(Source::Exec {
            command, folder, ..
        }) => format!("{command} {folder:?}"),
        Some(Source::Sql(_)) => "sql".to_owned(),
        None => "none".to_owned(),
    };
    assert_eq!(source("", SourceNeed::AllRows), "etc/shops.csv Some(59)");
    assert_eq!(source("", SourceNeed::OneRow), r#"./load "etc""#);
    assert_eq!(source("", SourceNeed::OneRowIfTyped), "none");
    assert_eq!(source("", SourceNeed::LiveRows), "none");
    assert_eq!(source("--from new.csv", SourceNeed::OneRow), "new.csv None");
    assert_eq!(
        source("--exec true", SourceNeed::OneRowIfTyped),
        r#"true """#
    );
    assert_eq!(
        source("--sql-url sqlite:a --query q", SourceNeed::AllRows),
        "sql"
    );
}

#[test]
fn a_mistake_names_its_line() {
    for (text, message) in [
        (
            "ttl = '1m'\nexpire-at = '2040-01-01'",
            "line 2: ttl cannot be used with expire-at",
        ),
        (
            "\nrename = 'kebab'",
            "line 2: rename cannot be 'kebab': choose from camel, snake",
        ),
        (
            "[cache.a]\nttl = ['1m', '2m']",
            "line 2: ttl takes one value",
        ),
        (
            "tls-insecure = 'yes'",
            "line 1: tls-insecure is true or false",
        ),
        ("concurrency = 0", "line 1: concurrency cannot be '0'"),
        ("cache = 1", "line 1: a cache needs a name"),
    ] {
        let failure = caches(text, "", SourceNeed::Nothing).err().unwrap();
        assert!(failure.message.contains(message), "{failure}");
    }
}

/// The cache that the top of a config file describes, for the tests of other modules.
pub fn cache(text: &str) -> Cache {
    first(text, "", SourceNeed::Nothing)
}
