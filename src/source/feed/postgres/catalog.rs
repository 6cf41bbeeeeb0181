//! The followed tables, as PostgreSQL's catalog has them now.
//!
//! It takes no lock on a table, so it never waits for an `ALTER`. That rules out the view
//! `pg_publication_tables`.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::source::feed::log::Log;
use crate::source::sql::{Dialect, Error, Parameter, Session, Statement, TableName, Tick};

/// The first version with `TABLES IN SCHEMA`.
const VERSION_15: u32 = 150_000;

/// What a route's name finds: one table, none, or for a pattern any number.
#[derive(PartialEq)]
pub struct RouteTables {
    pub families: Vec<TableFamily>,
    /// Where a name with no schema is looked for.
    search_path: Vec<String>,
}

/// A table, then its partitions and heirs. For a view, the tables and views that it reads.
#[derive(PartialEq)]
pub struct TableFamily {
    pub root: FamilyTable,
    pub below: Vec<FamilyTable>,
}

#[derive(PartialEq, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct FamilyTable {
    pub id: u32,
    root: u32,
    /// As SQL.
    pub name: String,
    pub kind: char,
    pub is_logged: bool,
    /// It has not been renamed or moved, so the log has had all its rows under this name.
    is_as_created: bool,
    /// The partitioned tables above it, under any of which the log may show its rows.
    ancestors: Vec<u32>,
    pub is_published: bool,
    /// Our publication has a `WHERE` for it.
    pub is_filtered: bool,
    /// Any publication has.
    pub has_row_filter: bool,
    /// Of every publication that has one for it.
    pub column_lists: Vec<Vec<String>>,
    pub columns: Vec<TableColumn>,
    /// Differs once the table is altered or rewritten, or its publication is.
    version: String,
}

#[derive(PartialEq, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct TableColumn {
    pub name: String,
    /// As SQL.
    pub quoted: String,
    pub is_required: bool,
    pub is_generated: bool,
    /// The log has it of a row as it was before a change.
    pub is_in_identity: bool,
    /// It is in the index that is the identity, or else in a primary key that could be.
    pub is_in_unique_key: bool,
}

const FAMILY: &str = "\
    below (parent, child) AS NOT MATERIALIZED (SELECT inhparent, inhrelid FROM pg_inherits \
      UNION ALL SELECT ev_class, refobjid FROM pg_rewrite r \
      JOIN pg_class v ON v.oid = ev_class AND relkind = 'v' \
      JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid \
        AND refclassid = 'pg_class'::regclass AND refobjid <> ev_class), \
    family (root, id) AS (SELECT root, root FROM roots \
      UNION SELECT root, child FROM below JOIN family ON parent = id)";

/// Before version 15 there are no column lists or row filters, so those are read through JSON.
const MEMBERS: &str = "\
    SELECT json_build_object('search_path', current_schemas(false), \
      'members', coalesce(json_agg(member ORDER BY root, id), '[]')) AS answer FROM ( \
      SELECT root::int8, c.oid::int8 AS id, c.oid::regclass::text AS name, relkind AS kind, \
        relpersistence = 'p' AS is_logged, line.ids::int8[] AS ancestors, \
        EXISTS (SELECT FROM pg_type t JOIN pg_attribute a ON attrelid = c.oid AND attnum = -1 \
          WHERE t.oid = reltype AND t.xmin = a.xmin) AS is_as_created, \
        coalesce(relkind IN ('r', 'p') AND relpersistence = 'p' \
          AND (ours.puballtables OR listed.ids <> '{}' OR schemas.ids <> '{}'), false) AS is_published, \
        coalesce(listed.is_filtered, false) AS is_filtered, \
        EXISTS (SELECT FROM pg_publication_rel r WHERE prrelid = ANY (line.ids) \
          AND to_jsonb(r) ->> 'prqual' IS NOT NULL) AS has_row_filter, \
        ARRAY(SELECT (SELECT json_agg(attname) FROM pg_attribute WHERE attrelid = prrelid \
            AND attnum::text = ANY (regexp_split_to_array(to_jsonb(r) ->> 'prattrs', '[^0-9]+'))) \
          FROM pg_publication_rel r WHERE prrelid = ANY (line.ids) \
            AND to_jsonb(r) ->> 'prattrs' IS NOT NULL ORDER BY r.oid) AS column_lists, \
        coalesce(own.columns, '[]') AS columns, \
        concat(relfilenode, own.types, ours.xmin, listed.ids, schemas.ids, \
          ARRAY(SELECT xmin::text FROM pg_rewrite WHERE ev_class = c.oid ORDER BY oid)) AS version \
      FROM family JOIN pg_class c ON c.oid = family.id \
      LEFT JOIN pg_publication ours ON pubname = (SELECT publication FROM wanted), \
      LATERAL (SELECT ARRAY(SELECT c.oid UNION SELECT relid::oid \
        FROM pg_partition_ancestors(c.oid) ORDER BY 1) AS ids) line, \
      LATERAL (SELECT coalesce(array_agg(r.oid ORDER BY r.oid), '{}') AS ids, \
          bool_or(to_jsonb(r) ->> 'prqual' IS NOT NULL) AS is_filtered \
        FROM pg_publication_rel r WHERE prpubid = ours.oid AND prrelid = ANY (line.ids)) listed, \
      LATERAL (SELECT ARRAY(SELECT s.oid FROM published_schemas s JOIN pg_class up \
        ON up.relnamespace = pnnspid AND up.oid = ANY (line.ids) \
        WHERE pnpubid = ours.oid ORDER BY 1) AS ids) schemas, \
      LATERAL (SELECT array_agg((atttypid, atttypmod) ORDER BY attnum) AS types, \
          json_agg(json_build_object('name', attname, 'quoted', quote_ident(attname), \
            'is_required', attnotnull, 'is_generated', attgenerated <> '', \
            'is_in_identity', relreplident = 'f' OR relreplident <> 'n' AND is_in_key, \
            'is_in_unique_key', is_in_key) ORDER BY attnum) AS columns \
        FROM pg_attribute, LATERAL (SELECT EXISTS (SELECT FROM pg_index \
          WHERE indrelid = c.oid AND indimmediate AND indisvalid \
            AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]) \
            AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END \
          ) AS is_in_key) unique_key \
        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) own \
    ) member";

/// One for each route.
pub fn read(
    log: &Log,
    version: u32,
    session: &mut Session,
    tick: &mut Tick,
) -> Result<Vec<RouteTables>, Error> {
    #[derive(Deserialize)]
    struct CatalogAnswer {
        search_path: Vec<String>,
        members: Vec<FamilyTable>,
    }
    let schemas = match version {
        VERSION_15.. => "SELECT oid, pnpubid, pnnspid FROM pg_publication_namespace",
        _ => "SELECT 0::oid, 0::oid, 0::oid WHERE false",
    };
    let mut each = Vec::new();
    for route in &log.routes {
        let mut question = Statement::new("WITH RECURSIVE wanted (publication) AS (SELECT ");
        question.push_value(Parameter::Text(log.publication.clone()));
        question.push("::text), roots (root) AS (");
        question.append(&roots(&route.table));
        question.push(&format!(
            "), published_schemas (oid, pnpubid, pnnspid) AS ({schemas}), {FAMILY} {MEMBERS}"
        ));
        let answer: CatalogAnswer = ask(&question, session, tick)?;
        let (roots, mut others): (Vec<_>, Vec<_>) = answer
            .members
            .into_iter()
            .partition(|one| one.id == one.root);
        let family = |root: FamilyTable| TableFamily {
            below: others.extract_if(.., |one| one.root == root.id).collect(),
            root,
        };
        each.push(RouteTables {
            families: roots.into_iter().map(family).collect(),
            search_path: answer.search_path,
        });
    }
    Ok(each)
}

fn roots(table: &TableName) -> Statement {
    if !table.is_pattern() {
        let name = table.quoted(Dialect::Postgres);
        let mut roots = Statement::new("SELECT coalesce(to_regclass(");
        roots.push_value(Parameter::Text(name.clone()));
        roots.push("::text), to_regclass(");
        roots.push_value(Parameter::Text(name.to_lowercase()));
        roots.push("::text))::oid");
        return roots;
    }
    let mut roots = Statement::new(
        "SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace \
         WHERE relkind IN ('r', 'p') AND nspname !~ '^pg_' AND nspname <> 'information_schema' \
         AND lower(relname) LIKE ",
    );
    roots.push_value(Parameter::Text(TableName::like(&table.name)));
    roots.push(" ESCAPE '!' AND ");
    match &table.schema {
        Some(schema) => {
            roots.push("lower(nspname) LIKE ");
            roots.push_value(Parameter::Text(TableName::like(schema)));
            roots.push(" ESCAPE '!'");
        }
        None => roots.push("nspname = ANY (current_schemas(false))"),
    }
    roots
}

/// For a question whose one value is JSON.
pub fn ask<T: DeserializeOwned>(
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

impl RouteTables {
    /// Whether a table of this name would be among them, as one of a pattern's.
    pub fn would_match(&self, pattern: &TableName, name: &TableName) -> bool {
        let is_in_path = |schema: &String| self.search_path.contains(schema);
        let is_in_reach = pattern.schema.is_some() || name.schema.iter().any(is_in_path);
        pattern.is_pattern() && pattern.matches(name) && is_in_reach
    }

    /// A pattern's new table is followed from its first row, if it was made under its name.
    pub fn may_have_other_rows_than(&self, before: &RouteTables, is_pattern: bool) -> bool {
        let is_known = |family: &&TableFamily| {
            let mut earlier = before.families.iter();
            !is_pattern
                || !family.root.is_as_created
                || earlier.any(|one| one.root.id == family.root.id)
        };
        !self.families.iter().filter(is_known).eq(&before.families)
    }
}

impl TableFamily {
    pub fn is_view(&self) -> bool {
        !matches!(self.root.kind, 'r' | 'p')
    }

    /// Whether the log's rows of this table may be the family's.
    pub fn includes(&self, id: u32) -> bool {
        let mut members = self.below.iter();
        !self.is_view() && (self.root.ancestors.contains(&id) || members.any(|one| one.id == id))
    }

    pub fn members(&self) -> impl Iterator<Item = &FamilyTable> {
        [&self.root].into_iter().chain(&self.below)
    }

    /// Those that hold rows, and whose changes can be in the log.
    pub fn leaves(&self) -> impl Iterator<Item = &FamilyTable> {
        self.members()
            .filter(|one| one.kind == 'r' && one.is_logged)
    }
}

impl FamilyTable {
    /// Whether the log has these columns of a row as it was before a change.
    pub fn identifies(&self, names: &[&String]) -> bool {
        let is_in_identity = |name: &&String| {
            let mut columns = self.columns.iter();
            columns.any(|column| column.name == **name && column.is_in_identity)
        };
        names.iter().all(is_in_identity)
    }
}
