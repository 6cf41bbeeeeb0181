//! Which keys a change reaches, shown with JSON lines, since they need no server.

use std::collections::BTreeSet;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::{Feed, Followed, News};
use crate::error::Failure;
use crate::key::Template;
use crate::run::Run;
use crate::source::{Shape, SqlSource, SqlUrl};

const LIMIT: Duration = Duration::from_secs(90);

/// The keys in order, then `pass` if one was asked for.
fn reached(query: &str, rules: &[&str], lines: &str) -> Result<String, Failure> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, lines).unwrap();
    let nowhere = format!("mysql:///shop?socket={}.absent", file.path().display());
    let followed = Followed {
        cache: 0,
        name: None,
        database: Some(SqlSource {
            url: SqlUrl::parse(&nowhere, file.path())?,
            query: Some(query.to_owned()),
            query_one: None,
            zone: None,
            connect_timeout: LIMIT,
            load_timeout: LIMIT,
            max_row_size: 100,
            shared: Default::default(),
        }),
        shape: Shape {
            key: Some(Template::parse("k:{id}")?),
            ..Shape::default()
        },
        has_passes: true,
        tables: rules
            .iter()
            .map(|rule| rule.parse())
            .collect::<Result<_, _>>()?,
        publication: String::new(),
    };
    let (tell, hear) = mpsc::channel();
    let feed = Feed::new(Arc::new(move |_, news| tell.send(news).unwrap()));
    feed.read_lines(&[followed], file.path(), &Run::silent())?;
    drop(feed);
    let mut reached = BTreeSet::new();
    for news in hear {
        match news {
            News::Changed { keys, .. } => {
                reached.extend(keys.into_iter().map(|key| String::from_utf8(key).unwrap()));
            }
            _ => _ = reached.insert("pass".to_owned()),
        }
    }
    Ok(Vec::from_iter(reached).join(" "))
}

/// What a change to a row of `t` reaches, whose `id` is 1 and whose `p_id` is 2.
fn reached_from_t(query: &str, rules: &[&str]) -> Result<String, Failure> {
    let line = r#"{"database":"shop","table":"t","type":"insert","data":{"id":1,"p_id":2}}"#;
    reached(query, rules, line)
}

#[test]
fn the_query_says_which_column_names_a_key() {
    for (query, expected) in [
        ("select * from t", "k:1"),
        ("select * from shop.`t` x where id > 0", "k:1"),
        ("select p_id as id, sum(n) from t group by p_id", "k:2"),
        (
            "select p.*, t.n from p left join t on t.p_id = p.id and t.n",
            "k:2",
        ),
        ("select p.id from p, t where (p.id = p_id)", "k:2"),
        ("select * from p join t using (id)", "k:1"),
        (
            "select p.id from p join s on s.p = p.id join t on t.p_id = s.p",
            "k:2",
        ),
        (
            "select id, (select sum(n) from t where p_id = p.id) from p",
            "k:2",
        ),
        ("select p.* from p join t on t.id = p.type_id", "pass"),
        ("select p.* from p join t on t.p_id = p.id or t.n", "pass"),
        ("select p.* from t left join p on t.p_id = p.id", "pass"),
        (
            "select p.* from p join (select p_id from t) m on m.p_id = p.id",
            "k:2",
        ),
        (
            "select * from (select p_id as id from (select * from t) a) b",
            "k:2",
        ),
        (
            "select p.* from p where p.id in (select p_id from t)",
            "k:2",
        ),
        (
            "select p.* from p where p.id not in (select p_id from t)",
            "pass",
        ),
        (
            "select p.* from p join (select p_id from t limit 3) m on m.p_id = p.id",
            "pass",
        ),
        (
            "select p.* from p join (select max(p_id) as p_id from t) m on m.p_id = p.id",
            "pass",
        ),
        (
            "select p.* from p join (select p_id, rank() over (order by n) from t) m on m.p_id = p.id",
            "pass",
        ),
        (
            "select p.* from p join (select p_id from t group by p_id with rollup) m on m.p_id = p.id",
            "pass",
        ),
        ("with m as (select * from t) select p.* from p, m", "pass"),
        (
            "select t.*, up.n from t join t up on up.id = t.p_id",
            "k:1 pass",
        ),
        (
            "with t as (select * from t where n) select p.* from p, t",
            "pass",
        ),
        (
            "with m as (select * from t), t as (select 1) select p.* from p, m",
            "pass",
        ),
        (
            "select id, (with t as (select 1) select * from t), \
             (select n from t where p_id = p.id) from p",
            "k:2",
        ),
        ("with t as (select 1) select p.* from p, t", ""),
        (
            "with recursive t as (select 1 union select * from t) select p.* from p, t",
            "",
        ),
        ("select * from p", ""),
        ("select * from other.t", ""),
    ] {
        assert_eq!(reached_from_t(query, &[]).unwrap(), expected, "{query}");
    }
}

#[test]
fn a_rule_outranks_the_query() {
    let grouped = "select p.* from p join (select p_id from t limit 3) m on m.p_id = p.id";
    for (query, rules, expected) in [
        (grouped, &["t:id=p_id"][..], "k:2"),
        ("select * from a_view", &["shop.t"], "k:1"),
        ("select * from a_view", &["t:all"], "pass"),
        ("select * from t", &["t", "t:ID=P_ID"], "k:1 k:2"),
        (
            "select t.*, up.n from t join t up on up.id = t.p_id",
            &["t"],
            "k:1 pass",
        ),
        // Its `id` is plainly another thing's.
        (
            "select p.* from p join t on t.id = p.type_id",
            &["t"],
            "pass",
        ),
    ] {
        assert_eq!(reached_from_t(query, rules).unwrap(), expected, "{rules:?}");
    }
}

#[test]
fn a_query_or_rule_that_names_no_key_is_refused() {
    for (query, rules, words) in [
        (
            "select concat(a, b) as id from t",
            &[][..],
            "--table t:id=COLUMN",
        ),
        ("select * from t union select * from u", &[], "--table"),
        ("no such syntax", &[], "--table TABLE:id=COLUMN"),
        (
            "select * from t",
            &["t:p_id=id"],
            "the key has no field p_id",
        ),
        ("select * from t", &["t:id"], "sku:id=product_id"),
        ("select * from t", &["id=p_id"], "sku:id=product_id"),
    ] {
        let failure = reached_from_t(query, rules).unwrap_err();
        assert!(failure.line().contains(words), "{failure}");
    }
}

#[test]
fn a_column_outside_the_replica_identity_names_no_key() {
    let source = r#""source":{"connector":"postgresql","table":"t"}"#;
    for (line, expected) in [
        (r#"{"before":{"id":10,"p_id":0},"op":"d",SOURCE}"#, "pass"),
        (r#"{"before":{"id":10,"p_id":2},"op":"d",SOURCE}"#, "k:2"),
        (
            r#"{"before":null,"after":{"id":10,"p_id":3},"op":"u",SOURCE}"#,
            "k:3 pass",
        ),
        (
            r#"{"before":{"id":10,"p_id":2},"after":{"id":10,"p_id":3},"op":"u",SOURCE}"#,
            "k:2 k:3",
        ),
        (
            r#"{"before":null,"after":{"p_id":3,"tag":1},"op":"u",SOURCE}"#,
            "k:3",
        ),
        (r#"{"id":10,"p_id":3,"__op":"u"}"#, "k:3 pass"),
        (r#"{"id":10,"p_id":3,"__op":"c"}"#, "k:3"),
    ] {
        let line = line.replace("SOURCE", source);
        let reached = reached("select * from t", &["t:id=p_id"], &line);
        assert_eq!(reached.unwrap(), expected, "{line}");
    }
}

#[test]
fn a_rule_may_be_a_pattern() {
    for (rule, expected) in [("*", "k:1"), ("sh*p.T*", "k:1"), ("t_*", ""), ("x*.t", "")] {
        let reached = reached_from_t("select * from a_view", &[rule]);
        assert_eq!(reached.unwrap(), expected, "{rule}");
    }
}

#[test]
fn each_format_is_read() {
    let source = r#""source":{"connector":"postgresql","db":"d","schema":"public","table":"t"}"#;
    for (line, expected) in [
        (
            r#"{"before":null,"after":{"id":9007199254740993},SOURCE,"op":"c"}"#,
            "k:9007199254740993",
        ),
        (
            r#"{"schema":{"type":"struct"},"payload":{"before":{"id":1},"after":{"id":2},SOURCE,"op":"u"}}"#,
            "k:1 k:2",
        ),
        (
            r#"{"before":{"id":"\u8336"},"after":null,SOURCE,"op":"d"}"#,
            "k:茶",
        ),
        (
            r#"{"before":{"id":null},"after":null,SOURCE,"op":"d"}"#,
            "pass",
        ),
        (
            r#"{"after":{"id":{"scale":0,"value":"AQ=="}},SOURCE,"op":"c"}"#,
            "pass",
        ),
        (r#"{SOURCE,"op":"t"}"#, "pass"),
        (r#"{SOURCE,"ddl":"alter table t add n int"}"#, "pass"),
        (r#"{"status":"BEGIN","id":"5"}"#, ""),
        (
            r#"{"status":"END","id":"5","event_count":2,"data_collections":[],"ts_ms":1}"#,
            "",
        ),
        (r#"{"id":1,"status":"ON"}"#, "pass"),
        (r#"{"id":1,"status":"ON","__op":"u","__table":"t"}"#, "k:1"),
        (
            r#"{"id":1,"type":7,"source":"web","ts":"x","__deleted":"true"}"#,
            "k:1",
        ),
        (
            r#"{"schema":{},"payload":{"id":1,"payload":{},"__op":"c","__table":"t"}}"#,
            "k:1",
        ),
        (r#"{"id":1,"__op":"c","__table":"u"}"#, ""),
        (
            r#"{"before":null,"after":{"n":5,"id":1},SOURCE,"op":"u"}"#,
            "k:1",
        ),
        (
            r#"{"before":{"id":0},"after":null,SOURCE,"op":"d"}"#,
            "pass",
        ),
        (
            r#"{"before":{"id":""},"after":null,SOURCE,"op":"d"}"#,
            "pass",
        ),
        (
            r#"{"after":{"id":"__debezium_unavailable_value"},SOURCE,"op":"c"}"#,
            "pass",
        ),
        (
            r#"{"table":"","isDdl":false,"type":"TIDB_WATERMARK","data":null}"#,
            "",
        ),
        (
            r#"{"table":"t","isDdl":false,"type":"INSERT","data":[{"id":"1"}],"old":[null]}"#,
            "k:1",
        ),
        (
            r#"{"table":"t","isDdl":false,"type":"UPDATE","mysqlType":{"id":"enum('a','b')"},"data":[{"id":"2"}],"old":[{"id":"1"}]}"#,
            "k:a k:b",
        ),
        (
            r#"{"table":"t","isDdl":false,"type":"INSERT","mysqlType":{"id":"enum"},"data":[{"id":"2"}]}"#,
            "pass",
        ),
        (
            r#"{"table":"t","isDdl":false,"type":"INSERT","mysqlType":{"id":"decimal(9, 2)"},"data":[{"id":"10.0"}]}"#,
            "k:10.00",
        ),
        (
            r#"{"table":"u","type":"table-alter","old":{"table":"t"}}"#,
            "pass",
        ),
        (r#"{"ts_ms":1700000000000}"#, ""),
        ("null\n\n{\"schema\":null,\"payload\":null}", ""),
        (
            r#"{"data":[{"id":"1"},{"id":"3"}],"old":[{"n":"0"},{"id":"2"}],"table":"t","type":"UPDATE","isDdl":false}"#,
            "k:1 k:2 k:3",
        ),
        (
            r#"{"data":null,"table":"t","type":"TRUNCATE","isDdl":true}"#,
            "pass",
        ),
        (
            r#"{"data":null,"table":"u","type":"ALTER","isDdl":true}"#,
            "",
        ),
        (
            "\u{feff}{\"table\":\"t\",\"type\":\"update\",\"ts\":1,\"data\":{\"id\":19.90},\"old\":{\"id\":1}}\r\n",
            "k:1 k:19.90",
        ),
        (r#"{"table":"t","type":"delete","data":{"id":null}}"#, ""),
        (r#"{"table":"t","type":"delete","data":{"n":1}}"#, "pass"),
        (
            r#"{"table":"t","type":"table-alter","old":{"columns":[]}}"#,
            "pass",
        ),
        (
            "{\"cut\n[]\n{}\n{\"table\":\"t\",\"type\":\"insert\",\"data\":{\"id\":1}}",
            "k:1 pass",
        ),
    ] {
        let line = line.replace("SOURCE", source);
        assert_eq!(
            reached("select * from t", &[], &line).unwrap(),
            expected,
            "{line}"
        );
    }
}
