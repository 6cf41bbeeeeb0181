//! The parts that are the same for every database, tried on SQLite.

use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use super::{SqlSource, SqlUrl, catalog};
use crate::cancel::POLL;
use crate::key::Template;
use crate::run::Run;
use crate::source::{CheckLevel, Feed, LoadTimer, Loader, News, Polled, Shape, Source, examine};

const LIMIT: Duration = Duration::from_secs(90);

fn database(setup: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let file = rusqlite::Connection::open(folder.path().join("db")).unwrap();
    file.execute_batch(setup).unwrap();
    folder
}

fn source(folder: &Path, query: &str) -> SqlSource {
    SqlSource {
        url: SqlUrl::parse("sqlite:db", folder).unwrap(),
        query: Some(query.to_owned()),
        query_one: None,
        zone: None,
        connect_timeout: LIMIT,
        load_timeout: LIMIT,
        max_row_size: 100,
        shared: Default::default(),
    }
}

fn shape(key: &str) -> Shape {
    Shape {
        key: Some(Template::parse(key).unwrap()),
        ..Shape::default()
    }
}

/// Each key's payload, `gone`, or its failure.
fn load(source: SqlSource, template: &str, keys: &[&str]) -> Vec<String> {
    let run = Run::silent();
    let loader = Loader::open(&Source::Sql(source), &shape(template), &run).unwrap();
    let keys: Vec<&[u8]> = keys.iter().map(|key| key.as_bytes()).collect();
    let chores = &mut || Ok(());
    let entries = loader.load_many(&keys, &mut LoadTimer::new(LIMIT, &run.cancel, chores));
    let shown = entries.unwrap().into_iter().map(|entry| match entry {
        Ok(Some(loaded)) => String::from_utf8(loaded.payload).unwrap(),
        Ok(None) => "gone".to_owned(),
        Err(failure) => failure.message,
    });
    shown.collect()
}

#[test]
fn a_bad_row_affects_only_its_own_entry() {
    let folder = database(
        "create table t (id, v); insert into t values (1, '1'), (2, '1'), (2, '2'), \
         (3, 'not json'), (4, json_quote(hex(zeroblob(99)))), ('5', '5'), (1.5, '6'), (x'00ff', '7')",
    );
    let cases = [
        ("k:1", r#"{"id":1,"v":"1"}"#),
        ("k:2", "more than one row"),
        ("k:3", "malformed JSON"),
        ("k:4", "larger than"),
        ("k:5", r#"{"id":"5","v":"5"}"#),
        ("k:1.5", r#"{"id":1.5,"v":"6"}"#),
        ("k:AP8=", r#"{"id":"AP8=","v":"7"}"#),
        ("k:01", "gone"),
        ("k:9", "gone"),
        ("other:1", "does not fit"),
        ("k:1", r#"{"id":1,"v":"1"}"#),
    ];
    let source = source(folder.path(), "select id, json(v) as v from t");
    let entries = load(source, "k:{id}", &cases.map(|case| case.0));
    assert_eq!(entries.len(), cases.len());
    for ((key, expected), entry) in cases.iter().zip(entries) {
        assert!(entry.contains(expected), "{key}: {entry}");
    }
}

#[test]
fn composite_keys_load_in_batches_of_any_size() {
    let folder = database(
        "create table t (a int, b text, primary key (a, b)); \
         with recursive n(i) as (select 0 union all select i + 2 from n where i < 1300) \
         insert into t select i, 'b' || (i % 7) from n",
    );
    let keys: Vec<String> = (0..1300).map(|a| format!("k:{a}:b{}", a % 7)).collect();
    let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
    let entries = load(source(folder.path(), "select * from t"), "k:{a}:{b}", &keys);
    let expected = (0..1300).map(|a| match a % 2 {
        0 => format!(r#"{{"a":{a},"b":"b{}"}}"#, a % 7),
        _ => "gone".to_owned(),
    });
    assert_eq!(entries, expected.collect::<Vec<_>>());
}

#[test]
fn an_examination_stops_at_the_first_step_that_others_need() {
    use CheckLevel::*;
    let folder =
        database("create table t (id integer primary key, v); insert into t values (7, 8)");
    let levels = |key: &str, query: &str, one: Option<&str>| {
        let mut source = source(folder.path(), query);
        source.query_one = one.map(str::to_owned);
        let checks = examine(&Source::Sql(source), &shape(key), &Run::silent());
        checks.iter().map(|check| check.level).collect::<Vec<_>>()
    };
    let all = "select * from t";
    assert_eq!(levels("k:{id}", all, None), [Ok, Ok, Ok, Ok]);
    assert_eq!(levels("k:{v}", all, None), [Ok, Ok, Ok, Warning]);
    assert_eq!(levels("k:{id}", "select * from u", None), [Ok, Problem]);
    let limited = "select * from t limit 5";
    assert_eq!(levels("k:{id}", limited, None), [Ok, Ok, Warning]);
    let wrong = Some("select * from t where id = {id} + 1");
    assert_eq!(levels("k:{id}", all, wrong), [Ok, Ok, Problem, Ok]);
}

#[test]
fn the_catalog_gives_keys_and_a_query_that_runs() {
    let folder = database(
        r#"create table "a ""b""; {c}" (x, y, z unique, primary key (y, x));
           create unique index partial on "a ""b""; {c}" (x) where y > 0;
           create unique index computed on "a ""b""; {c}" (x, y + 1);
           insert into "a ""b""; {c}" values (1, 2, 3);
           create view v as select 1"#,
    );
    let tables = catalog::tables(&source(folder.path(), ""), &Run::silent()).unwrap();
    let [table] = tables.as_slice() else {
        panic!("{tables:?}");
    };
    assert_eq!(table.name, r#"a "b"; {c}"#);
    assert_eq!(table.columns, ["x", "y", "z"]);
    assert_eq!(table.primary_key, ["y", "x"]);
    assert_eq!(table.unique_keys, [["z"]]);
    let rows = load(source(folder.path(), &table.query), "k:{z}", &["k:3"]);
    assert_eq!(rows, [r#"{"x":1,"y":2,"z":3}"#]);
}

#[test]
fn a_poll_reports_each_changed_row_once() {
    let folder = database(
        "create table t (id integer primary key, price, changed); \
         with recursive n(i) as (select 1 union all select i + 1 from n where i < 1000) \
         insert into t select i, 0, i from n; \
         update t set changed = 999999 where id = 1",
    );
    let polled = |column: &str| Polled {
        cache: 7,
        source: source(folder.path(), "select * from t"),
        shape: shape("k:{id}"),
        column: column.to_owned(),
    };
    let (tell, hear) = std::sync::mpsc::channel();
    let mut feed = Feed::new(std::sync::Arc::new(move |cache, news| {
        _ = tell.send((cache, news))
    }));
    let mut open = |column| feed.poll(polled(column), POLL, &Run::silent());
    assert!(open("chagned").err().unwrap().needs_the_user());

    open("changed").unwrap();
    let file = rusqlite::Connection::open(folder.path().join("db")).unwrap();
    for (change, key) in [
        ("update t set changed = 1001 where id = 5", "k:5"),
        // Within the column's precision.
        ("update t set price = 1 where id = 5", "k:5"),
        // Committed after a later one.
        ("insert into t values (2000, 0, 990)", "k:2000"),
    ] {
        file.execute_batch(change).unwrap();
        let (7, News::Changed { keys, .. }) = hear.recv_timeout(LIMIT).unwrap() else {
            panic!("{change}");
        };
        assert_eq!(keys, [key.as_bytes()], "{change}");
    }
}
