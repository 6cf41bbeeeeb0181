//! Whether a PostgreSQL server can be followed, and the statements that it still needs.
//!
//! They are safe in the order given: no table is published before it has a fit identity, and a
//! publication that others may rely on is never widened to other kinds of change.

use serde::Deserialize;

use super::catalog::{self, FamilyTable, RouteTables, TableFamily};
use super::identity;
use crate::error::Failure;
use crate::run::Run;
use crate::source::feed::log::{Lacks, Log};
use crate::source::feed::reader::{Opening, Unfollowed};
use crate::source::feed::route::{Placement, Route};
use crate::source::sql::{Error, Parameter, Session, Statement, Tick};
use crate::text::{list, printable};

/// The first whose standbys can decode their log.
const VERSION_16: u32 = 160_000;

const SERVER: &str = "\
    SELECT row_to_json(server) AS answer FROM (SELECT \
      current_setting('server_version_num')::int AS version, \
      current_setting('wal_level') AS wal_level, \
      current_setting('synchronous_standby_names') AS standbys, \
      least(current_setting('max_replication_slots')::int, \
        current_setting('max_wal_senders')::int) AS most_slots, \
      pg_is_in_recovery() AS is_standby, \
      quote_ident(current_user) AS role, \
      EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND (rolreplication OR rolsuper) \
        OR rolname = 'rds_replication' AND pg_has_role(oid, 'member')) AS may_replicate, \
      quote_ident(publication) AS publication, \
      (SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate \
        FROM pg_publication WHERE pubname = publication) AS publishes_all, \
      EXISTS (SELECT FROM pg_publication WHERE pubname = publication AND puballtables) \
        AS is_for_all_tables, \
      ARRAY(SELECT pubname FROM pg_publication) AS publications \
    FROM wanted) server";

#[derive(Deserialize)]
pub struct WalSettings {
    pub version: u32,
    wal_level: String,
    standbys: String,
    most_slots: i64,
    pub is_standby: bool,
    /// As SQL, and so is the publication.
    role: String,
    may_replicate: bool,
    publication: String,
    /// `None` if there is no such publication.
    publishes_all: Option<bool>,
    is_for_all_tables: bool,
    publications: Vec<String>,
}

pub fn check(
    log: &Log,
    tables: &[RouteTables],
    server: &WalSettings,
    opening: Opening,
    run: &Run,
) -> Result<Unfollowed, Failure> {
    let each = || log.routes.iter().zip(tables);
    if opening == Opening::First {
        Checkup::of(&each().collect::<Vec<_>>(), server, run)?.refuse(log)?;
    }
    let mut unfollowed = Vec::new();
    for cache in log.caches() {
        let own: Vec<_> = each().filter(|(route, _)| route.cache == cache).collect();
        match Checkup::of(&own, server, run).and_then(|lacks| lacks.refuse(log)) {
            Ok(()) => warn_of_what_views_read(&own, run),
            Err(failure) => unfollowed.push((cache, failure)),
        }
    }
    if server.standbys.contains('*') {
        run.warn(
            "synchronous_standby_names has a *, so PostgreSQL may take cachectl for a synchronous \
             standby; list the real ones by name",
        );
    }
    Ok(unfollowed)
}

fn warn_of_what_views_read(tables: &[(&Route, &RouteTables)], run: &Run) {
    let families = || tables.iter().flat_map(|(_, tables)| &tables.families);
    for view in families().filter(|family| family.is_view()) {
        for table in view.below.iter().filter(|one| one.kind == 'r') {
            if !families().any(|family| family.includes(table.id)) {
                run.warn(format!(
                    "the view {} reads {}, whose changes are not followed; name it with --table",
                    printable(&view.root.name),
                    printable(&table.name)
                ));
            }
        }
    }
}

/// A look at some routes' tables.
struct Checkup<'a> {
    server: &'a WalSettings,
    run: &'a Run,
    lacks: Lacks,
    /// As SQL, what a publication must list, and whether ours does.
    to_publish: Vec<(String, bool)>,
    /// One of them would refuse updates once it is published, and no statement mends that.
    is_unsafe: bool,
}

impl<'a> Checkup<'a> {
    fn of(
        tables: &[(&Route, &RouteTables)],
        server: &'a WalSettings,
        run: &'a Run,
    ) -> Result<Lacks, Failure> {
        let mut checkup = Checkup {
            server,
            run,
            lacks: Lacks::default(),
            to_publish: Vec::new(),
            is_unsafe: false,
        };
        server.check_settings(&mut checkup.lacks);
        // A table that several routes read needs one identity for them all.
        let mut needs: Vec<ColumnNeed> = Vec::new();
        for (route, tables) in tables {
            match &tables.families[..] {
                [] if route.table.is_pattern() => route.warn_of_no_match(run),
                [] => return Err(route.no_such_table()),
                families => {
                    for family in families {
                        checkup.family(route, family, &mut needs)?;
                    }
                }
            }
        }
        needs.iter().for_each(|need| checkup.identity(need));
        for need in needs.iter().filter(|need| !need.table.is_logged) {
            let name = printable(&need.table.name);
            let statement = format!("ALTER TABLE {name} SET LOGGED;");
            let fix = format!("run this, which locks the table while it rewrites it: {statement}");
            checkup.add_publishing(format!("{name} is unlogged"), &fix);
        }
        checkup.publication();
        Ok(checkup.lacks)
    }

    fn family<'t>(
        &mut self,
        route: &'t Route,
        family: &'t TableFamily,
        needs: &mut Vec<ColumnNeed<'t>>,
    ) -> Result<(), Failure> {
        if family.is_view() {
            return route.check_view();
        }
        let root = &family.root;
        let names: Vec<String> = root.columns.iter().map(|one| one.name.clone()).collect();
        let placement = route.check(&names, self.run)?;
        let placed = placement.iter().flat_map(Placement::columns);
        let mut placed: Vec<_> = placed.map(|index| &root.columns[index]).collect();
        if let Some(column) = placed.iter().find(|column| column.is_generated) {
            self.run.warn(format!(
                "the log leaves out the generated column {} of {}, so a change there {}",
                printable(&column.name),
                printable(&root.name),
                route.fallback()
            ));
            placed.clear();
        }
        let mut tables: Vec<&FamilyTable> = family.leaves().collect();
        if root.kind == 'r' && !root.is_logged {
            tables.push(root);
        }
        self.warn_of_unseen_rows(family);
        let is_published = self.server.publishes_all == Some(true);
        let is_published = |table: &FamilyTable| is_published && table.is_published;
        if root.kind == 'p' {
            if !root.is_published && !root.columns.iter().any(|one| one.is_in_unique_key) {
                self.run.warn(format!(
                    "{} has no primary key, so once it is published, each new partition refuses \
                     updates and deletes until it is given a replica identity",
                    printable(&root.name)
                ));
            }
            let is_whole = root.is_published || !tables.is_empty();
            self.publish(
                &root.name,
                is_whole && tables.iter().all(|one| is_published(one)),
            );
        }
        for table in tables {
            match root.kind {
                'p' => {}
                // Its heirs would be published with it, and some may not be fit for that.
                _ if family.below.is_empty() => self.publish(&table.name, is_published(table)),
                _ => self.publish(&format!("ONLY {}", table.name), is_published(table)),
            }
            let known = needs.iter().position(|need| need.table.id == table.id);
            let index = known.unwrap_or_else(|| {
                needs.push(ColumnNeed {
                    table,
                    route,
                    is_published: is_published(table),
                    for_keys: Vec::new(),
                    for_joins: Vec::new(),
                });
                needs.len() - 1
            });
            let names = placed.iter().map(|column| &column.name);
            match route.search() {
                Some(_) => needs[index].for_joins.extend(names),
                None => needs[index].for_keys.extend(names),
            }
        }
        Ok(())
    }

    fn warn_of_unseen_rows(&self, family: &TableFamily) {
        for member in family.members() {
            let name = printable(&member.name);
            if member.is_filtered {
                self.run.warn(format!(
                    "the publication has a WHERE for {name}, so a change to a row outside it waits \
                     for the next full scan; publish every row that the query reads"
                ));
            }
            let what = match member.kind {
                'f' => "a foreign table",
                'r' if !member.is_logged && member.id != family.root.id => "unlogged",
                _ => continue,
            };
            self.run.warn(format!(
                "{name} is {what}, so the log has no changes for that part of {}; only a full scan \
                 finds them",
                printable(&family.root.name)
            ));
        }
    }

    fn publish(&mut self, table: &str, is_published: bool) {
        let table = printable(table);
        if self.to_publish.iter().all(|(other, _)| *other != table) {
            self.to_publish.push((table, is_published));
        }
    }

    /// Without it, the keys that a row leaves by a delete or an update would not be known.
    fn identity(&mut self, need: &ColumnNeed) {
        let ColumnNeed { table, route, .. } = need;
        let version = self.server.version;
        let name = printable(&table.name);
        let needed = [&need.for_keys[..], &need.for_joins].concat();
        let is_fit = need.is_published || identity::may_be_published(table, version);
        if is_fit && table.identifies(&needed) {
            return;
        }
        let is_required = !is_fit || !table.identifies(&need.for_keys);
        let mut statements = identity::statements(table, &needed, version);
        if statements.is_err() && is_required {
            statements = identity::statements(table, &need.for_keys, version);
        }
        let fix = match &statements {
            Ok(statements) => {
                let lines = statements
                    .iter()
                    .map(|statement| format!("run: {statement}"));
                lines.collect::<Vec<_>>().join("\n")
            }
            Err(why) => {
                let needs = match &needed[..] {
                    [] => String::new(),
                    needed => format!(" and has {}", list(needed)),
                };
                let way_round = match is_fit && is_required {
                    true => format!(", or pass {}", route.rule_for_all()),
                    false => String::new(),
                };
                format!(
                    "do not give {name} the replica identity FULL: {why}, so its updates would \
                     fail. Its identity must be a unique index that is not deferrable{needs}, \
                     on columns that are NOT NULL, not generated, and in every publication's \
                     column list{way_round}"
                )
            }
        };
        self.is_unsafe |= !is_fit && statements.is_err();
        if !table.identifies(&need.for_keys) {
            let fault = format!("the log would not say which key a deleted row of {name} had");
            self.lacks.add(fault, fix);
        } else if !is_fit {
            let fault = format!("{name} has no replica identity that it could be published with");
            self.lacks.add(fault, fix);
        } else {
            self.run.warn(format!(
                "the log does not say what {} held before an update or a delete in {name}, so \
                 such a change {}\n{fix}",
                list(&need.for_joins),
                route.fallback()
            ));
        }
    }

    fn publication(&mut self) {
        let publication = printable(&self.server.publication);
        let lacking = self
            .to_publish
            .iter()
            .filter(|(_, is_published)| !is_published);
        let lacking: Vec<&str> = lacking.map(|(table, _)| table.as_str()).collect();
        let for_tables = match &lacking[..] {
            [] => String::new(),
            tables => format!(" FOR TABLE {}", tables.join(", ")),
        };
        let (fault, fix) = match self.server.publishes_all {
            None => (
                format!("it has no publication {publication}"),
                format!(
                    "in this database, as the tables' owner, run: CREATE PUBLICATION {publication}{for_tables};"
                ),
            ),
            Some(false) => {
                let name = self.server.unused_publication();
                (
                    format!("the publication {publication} leaves out some kinds of change"),
                    format!(
                        "pass --publication {name}, and run: CREATE PUBLICATION {name}{for_tables};"
                    ),
                )
            }
            Some(true) if lacking.is_empty() => return,
            // One for all tables takes no more, and gets an unlogged table once that is logged.
            Some(true) if self.server.is_for_all_tables => return,
            Some(true) => (
                format!("the publication {publication} lacks {}", list(&lacking)),
                format!(
                    "run: ALTER PUBLICATION {publication} ADD TABLE {};",
                    lacking.join(", ")
                ),
            ),
        };
        self.add_publishing(fault, &fix);
    }

    /// For a `fix` after which a table may be published.
    fn add_publishing(&mut self, fault: String, fix: &str) {
        let later = "publish no table before that is mended; then run this command again";
        self.lacks
            .add(fault, if self.is_unsafe { later } else { fix });
    }
}

/// The columns of a table whose old values the routes need.
struct ColumnNeed<'t> {
    table: &'t FamilyTable,
    route: &'t Route,
    is_published: bool,
    for_keys: Vec<&'t String>,
    /// Without these, passes serve.
    for_joins: Vec<&'t String>,
}

impl WalSettings {
    pub fn read(log: &Log, session: &mut Session, tick: &mut Tick) -> Result<WalSettings, Error> {
        let mut question = Statement::new("WITH wanted (publication) AS (SELECT ");
        question.push_value(Parameter::Text(log.publication.clone()));
        question.push(&format!("::text) {SERVER}"));
        catalog::ask(&question, session, tick)
    }

    fn check_settings(&self, lacks: &mut Lacks) {
        if self.wal_level != "logical" {
            lacks.add(
                format!("its wal_level is {}", printable(&self.wal_level)),
                "run this as a superuser, and restart PostgreSQL for it to take effect: ALTER SYSTEM SET wal_level = logical;",
            );
        }
        if self.most_slots == 0 {
            lacks.add(
                "it allows no replication",
                "set max_replication_slots = 10 and max_wal_senders = 10, and restart it",
            );
        }
        if self.is_standby && self.version < VERSION_16 {
            lacks.add("it is a standby", "name the primary in --sql-url");
        }
        if !self.may_replicate {
            let role = printable(&self.role);
            lacks.add(
                "the user lacks the right to read the log",
                format!("as a superuser, run: ALTER ROLE {role} REPLICATION;"),
            );
        }
    }

    fn unused_publication(&self) -> String {
        let numbered = (2..).map(|number| format!("cachectl_{number}"));
        let mut names = ["cachectl".to_owned()].into_iter().chain(numbered);
        let unused = names.find(|name| !self.publications.contains(name));
        unused.unwrap_or_default()
    }
}
