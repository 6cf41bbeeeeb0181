//! Whether a PostgreSQL server can be followed, and the statements that it still needs.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::Failure;
use crate::event::feed::FeedEvent;
use crate::run::Run;
use crate::source::feed::log::{Lacks, Log};
use crate::source::feed::reader::{Opening, Unfollowed};
use crate::source::feed::route::Route;
use crate::source::sql::{Dialect, Error, Parameter, Session, Statement, Tick};
use crate::text::{list, printable};

/// A table, then its partitions and heirs. It is empty if there is no such table.
#[derive(PartialEq, Deserialize)]
pub struct TableFamily(Vec<FamilyTable>);

#[derive(PartialEq, Deserialize)]
struct FamilyTable {
    id: u32,
    /// As SQL.
    name: String,
    kind: char,
    columns: Vec<String>,
    /// The columns that the log has of a row as it was before a change.
    identity: Vec<String>,
    /// Differs once the table is altered or rewritten, or its publication is.
    version: String,
}

/// It takes no lock on a table, so it never waits for an `ALTER`.
const MEMBERS: &str = "\
    SELECT coalesce(json_agg(member ORDER BY depth, id), '[]') AS answer FROM ( \
      SELECT c.oid::int8 AS id, depth, c.oid::regclass::text AS name, relkind AS kind, \
        ARRAY(SELECT attname FROM own WHERE attrelid = c.oid ORDER BY attnum) AS columns, \
        ARRAY(SELECT attname FROM own WHERE attrelid = c.oid AND (relreplident = 'f' OR EXISTS ( \
          SELECT FROM pg_index WHERE indrelid = c.oid AND attnum = ANY (indkey) AND \
            (relreplident = 'd' AND indisprimary OR relreplident = 'i' AND indisreplident) \
        )) ORDER BY attnum) AS identity, \
        concat(relfilenode, \
          ARRAY(SELECT (atttypid, atttypmod) FROM own WHERE attrelid = c.oid ORDER BY attnum), \
          (SELECT (p.xmin, ARRAY(SELECT oid FROM pg_publication_rel \
              WHERE prpubid = p.oid AND prrelid = c.oid)) \
            FROM pg_publication p, wanted WHERE pubname = publication)) AS version \
      FROM family JOIN pg_class c ON c.oid = family.id) member";

const FAMILY: &str = "\
    family (id, depth) AS (SELECT root::oid, 0 FROM wanted \
      UNION SELECT inhrelid, depth + 1 FROM pg_inherits JOIN family ON inhparent = id), \
    own AS (SELECT attrelid, attnum, attname, atttypid, atttypmod \
      FROM family JOIN pg_attribute ON attrelid = id AND attnum > 0 AND NOT attisdropped) ";

const SERVER: &str = "\
    SELECT row_to_json(server) AS answer FROM (SELECT \
      current_setting('wal_level') AS wal_level, \
      current_setting('synchronous_standby_names') AS standbys, \
      least(current_setting('max_replication_slots')::int, \
        current_setting('max_wal_senders')::int) AS most_slots, \
      pg_is_in_recovery() AND current_setting('server_version_num')::int < 160000 AS is_old_standby, \
      quote_ident(current_user) AS role, \
      EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND (rolreplication OR rolsuper) \
        OR rolname = 'rds_replication' AND pg_has_role(oid, 'member')) AS may_replicate, \
      quote_ident(publication) AS publication, \
      (SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate \
        FROM pg_publication WHERE pubname = publication) AS publishes_all, \
      ARRAY(SELECT id FROM listed) AS published, \
      ARRAY(SELECT id FROM listed WHERE is_filtered) AS filtered \
    FROM wanted) server";

/// Servers before 15 have no column `rowfilter`.
const LISTED: &str = "\
    listed AS (SELECT c.oid::int8 AS id, to_jsonb(t) ->> 'rowfilter' IS NOT NULL AS is_filtered \
      FROM wanted JOIN pg_publication_tables t ON pubname = publication \
      JOIN pg_namespace n ON nspname = schemaname \
      JOIN pg_class c ON relnamespace = n.oid AND relname = tablename) ";

#[derive(Deserialize)]
struct WalSettings {
    wal_level: String,
    standbys: String,
    most_slots: i64,
    is_old_standby: bool,
    /// As SQL, and so is the publication.
    role: String,
    may_replicate: bool,
    publication: String,
    /// `None` if there is no such publication.
    publishes_all: Option<bool>,
    published: Vec<u32>,
    /// The tables of which it has only some rows.
    filtered: Vec<u32>,
}

impl TableFamily {
    pub fn includes(&self, id: u32) -> bool {
        self.0.iter().any(|member| member.id == id)
    }

    /// Those that hold rows.
    fn leaves(&self) -> impl Iterator<Item = &FamilyTable> {
        self.0.iter().filter(|member| member.kind == 'r')
    }
}

/// One for each route.
pub fn families(
    log: &Log,
    session: &mut Session,
    tick: &mut Tick,
) -> Result<Vec<TableFamily>, Error> {
    let mut families = Vec::new();
    for route in &log.routes {
        let name = route.table.quoted(Dialect::Postgres);
        let mut question =
            Statement::new("WITH RECURSIVE wanted (root, publication) AS (SELECT coalesce(");
        for (spelling, after) in [(name.clone(), ", "), (name.to_lowercase(), "), ")] {
            question.push("to_regclass(");
            question.push_value(Parameter::Text(spelling));
            question.push(&format!("::text){after}"));
        }
        question.push_value(Parameter::Text(log.publication.clone()));
        question.push(&format!("::text), {FAMILY}{MEMBERS}"));
        families.push(ask(&question, session, tick)?);
    }
    Ok(families)
}

/// For a question whose one value is JSON.
fn ask<T: DeserializeOwned>(
    question: &Statement,
    session: &mut Session,
    tick: &mut Tick,
) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Row {
        answer: String,
    }
    let row: Option<Row> = session.ask(question, tick)?.pop();
    let answer = row.map(|row| row.answer).unwrap_or_default();
    serde_json::from_str(&answer)
        .map_err(|error| Error::Broken(format!("its catalog cannot be read: {error}")))
}

pub fn check(
    log: &Log,
    families: &[TableFamily],
    opening: Opening,
    session: &mut Session,
    run: &Run,
) -> Result<Unfollowed, Error> {
    let mut question = Statement::new("WITH wanted (publication) AS (SELECT ");
    question.push_value(Parameter::Text(log.publication.clone()));
    question.push(&format!("::text), {LISTED}{SERVER}"));
    let server: WalSettings = ask(&question, session, &mut || run.cancel.check())?;

    let tables = || log.routes.iter().zip(families);
    if opening == Opening::First {
        check_tables(log, tables(), &server, run)?;
    }
    let mut unfollowed = Vec::new();
    for cache in log.caches() {
        let own = tables().filter(|(route, _)| route.cache == cache);
        unfollowed.extend(
            check_tables(log, own, &server, run)
                .err()
                .map(|failure| (cache, failure)),
        );
    }
    for member in families.iter().flat_map(|family| &family.0) {
        if server.filtered.contains(&member.id) {
            let table = printable(&member.name);
            run.emit(FeedEvent::RowFilter { table });
        }
    }
    if server.standbys.contains('*') {
        run.emit(FeedEvent::MayCountAsStandby);
    }
    Ok(unfollowed)
}

fn check_tables<'t>(
    log: &Log,
    tables: impl Iterator<Item = (&'t Route, &'t TableFamily)>,
    server: &WalSettings,
    run: &Run,
) -> Result<(), Failure> {
    let mut lacks = Lacks::default();
    server.check_settings(&mut lacks);
    let mut unpublished = Vec::new();
    for (route, family) in tables {
        let root = family.0.first().ok_or_else(|| route.no_such_table())?;
        if !matches!(root.kind, 'r' | 'p') {
            route.check_view()?;
            continue;
        }
        let is_published = server.publishes(root, family);
        if !is_published && !unpublished.contains(&&root.name) {
            unpublished.push(&root.name);
        }
        check_identity(route, root, family, &mut lacks, run)?;
        // Once it is published, every update and delete of such a table would be refused.
        for leaf in family.leaves() {
            if !is_published && leaf.identity.is_empty() {
                lacks_identity(leaf, &mut lacks);
            }
        }
    }
    server.check_publication(&unpublished, &mut lacks);
    lacks.refuse(log)
}

/// Otherwise the key that a row leaves, by a delete or an update, would not be known.
fn check_identity(
    route: &Route,
    root: &FamilyTable,
    family: &TableFamily,
    lacks: &mut Lacks,
    run: &Run,
) -> Result<(), Failure> {
    let key_columns = route.check(&root.columns, run)?.unwrap_or_default();
    for leaf in family.leaves() {
        let mut names = key_columns.iter().map(|index| &root.columns[*index]);
        if !names.all(|name| leaf.identity.contains(name)) {
            lacks_identity(leaf, lacks);
        }
    }
    Ok(())
}

fn lacks_identity(table: &FamilyTable, lacks: &mut Lacks) {
    let name = printable(&table.name);
    lacks.add(
        format!("the log would not say which key a deleted row of {name} had"),
        format!("run: ALTER TABLE {name} REPLICA IDENTITY FULL;"),
    );
}

impl WalSettings {
    fn check_settings(&self, lacks: &mut Lacks) {
        if self.wal_level != "logical" {
            lacks.add(
                format!("its wal_level is {}", printable(&self.wal_level)),
                "run this, and restart it: ALTER SYSTEM SET wal_level = logical;",
            );
        }
        if self.most_slots == 0 {
            lacks.add(
                "it allows no replication",
                "set max_replication_slots = 10 and max_wal_senders = 10, and restart it",
            );
        }
        if self.is_old_standby {
            lacks.add("it is a standby", "name the primary in --sql-url");
        }
        if !self.may_replicate {
            let role = printable(&self.role);
            lacks.add(
                "the user may not read the log",
                format!("run: ALTER ROLE {role} REPLICATION;"),
            );
        }
    }

    fn publishes(&self, root: &FamilyTable, family: &TableFamily) -> bool {
        let is_listed = |member: &FamilyTable| self.published.contains(&member.id);
        let as_a_whole = root.kind == 'p' && is_listed(root);
        self.publishes_all.is_some() && (as_a_whole || family.leaves().all(is_listed))
    }

    fn check_publication(&self, unpublished: &[&String], lacks: &mut Lacks) {
        let publication = printable(&self.publication);
        let tables: Vec<String> = unpublished.iter().map(printable).collect();
        let tables = tables.join(", ");
        if self.publishes_all.is_none() {
            lacks.add(
                format!("it has no publication {publication}"),
                format!("run: CREATE PUBLICATION {publication} FOR TABLE {tables};"),
            );
        } else if !unpublished.is_empty() {
            lacks.add(
                format!("the publication {publication} lacks {}", list(unpublished)),
                format!("run: ALTER PUBLICATION {publication} ADD TABLE {tables};"),
            );
        }
        if self.publishes_all == Some(false) {
            lacks.add(
                format!("the publication {publication} leaves out some kinds of change"),
                format!(
                    "run: ALTER PUBLICATION {publication} \
                     SET (publish = 'insert, update, delete, truncate');"
                ),
            );
        }
    }
}
