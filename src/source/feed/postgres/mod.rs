//! PostgreSQL's logical decoding, by its own `pgoutput` plugin on a temporary slot.
//!
//! The stream says nothing when a table is altered, so the catalog is looked at now and then.

mod catalog;
mod identity;
mod setup;
mod slot;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use pg_walstream::{LogicalReplicationMessage as Message, TupleData};

use super::log::{LONGEST_SILENCE, Log};
use super::news::Inbox;
use super::reader::{FeedReader, Opening, Unfollowed};
use super::route::{ChangedCell, Placement, Route, Touched};
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::run::Run;
use crate::source::sql::{Error, Session, SessionPurpose, TableName, unhex};
use crate::time;
use catalog::RouteTables;
use setup::WalSettings;
use slot::{EPOCH, ReplicationSlot};

const CATALOG_INTERVAL: Duration = Duration::from_secs(2);
const BOOL_TYPE: u32 = 16;
const BYTEA_TYPE: u32 = 17;

pub struct DecodingReader {
    log: Log,
    slot: ReplicationSlot,
    session: Session,
    settings: WalSettings,
    /// One for each route.
    tables: Vec<RouteTables>,
    unfollowed: Unfollowed,
    catalog_read: Instant,
    /// By object id.
    relations: HashMap<u32, PublishedTable>,
    /// When the present transaction was committed.
    committed: i64,
}

/// A published table, as the stream describes it.
struct PublishedTable {
    name: TableName,
    columns: Vec<String>,
    types: Vec<u32>,
    identity: Vec<String>,
    routes: Vec<PlacedRoute>,
}

struct PlacedRoute {
    route: Route,
    placement: Option<Placement>,
    /// The log tells what the placed columns held before an update or a deletion.
    has_old_values: bool,
}

impl DecodingReader {
    pub fn open(log: &Log, opening: Opening, run: &Run) -> Result<DecodingReader, Failure> {
        let tick = &mut || run.cancel.check();
        let mut session = log.source.connect(SessionPurpose::Loads, run, tick)?;
        let mut check = || {
            let settings = WalSettings::read(log, &mut session, tick)?;
            let tables = catalog::read(log, settings.version, &mut session, tick)?;
            let unfollowed = setup::check(log, &tables, &settings, opening, run)?;
            Ok::<_, Error>((settings, tables, unfollowed))
        };
        let (settings, tables, unfollowed) =
            check().map_err(|error| error.during_query(&log.source.url))?;
        Ok(DecodingReader {
            log: log.clone(),
            slot: ReplicationSlot::open(log, settings.is_standby, run)?,
            session,
            settings,
            tables,
            unfollowed,
            catalog_read: Instant::now(),
            relations: HashMap::new(),
            committed: time::now(),
        })
    }
}

impl FeedReader for DecodingReader {
    fn read(&mut self, inbox: &dyn Inbox, run: &Run) -> Result<(), Failure> {
        let read = self
            .read_stream(inbox)
            .and_then(|()| self.read_catalog(inbox, run));
        read.map_err(|error| error.during_log(&self.log.source.url))
    }

    fn unfollowed(&self) -> &[(usize, Failure)] {
        &self.unfollowed
    }
}

impl DecodingReader {
    fn read_stream(&mut self, inbox: &dyn Inbox) -> Result<(), Error> {
        match self.slot.next()? {
            Some(message) => self.take(message, inbox),
            None if self.slot.silence() > LONGEST_SILENCE => {
                return Err(self.log.fell_silent().into());
            }
            None => {}
        }
        Ok(())
    }

    fn read_catalog(&mut self, inbox: &dyn Inbox, run: &Run) -> Result<(), Error> {
        if self.catalog_read.elapsed() < CATALOG_INTERVAL {
            return Ok(());
        }
        let limit = LONGEST_SILENCE.saturating_sub(self.slot.silence());
        let tick = &mut self.log.within(limit.max(CATALOG_INTERVAL), run);
        let version = self.settings.version;
        let tables = match catalog::read(&self.log, version, &mut self.session, tick) {
            Err(_) if self.slot.silence() >= LONGEST_SILENCE => Err(self.log.fell_silent().into()),
            tables => tables,
        }?;
        self.catalog_read = Instant::now();
        if tables == self.tables && self.unfollowed.is_empty() {
            return Ok(());
        }
        self.settings = WalSettings::read(&self.log, &mut self.session, tick)?;
        self.unfollowed = setup::check(&self.log, &tables, &self.settings, Opening::Again, run)?;
        for ((route, now), before) in self.log.routes.iter().zip(&tables).zip(&self.tables) {
            if now.may_have_other_rows_than(before, route.table.is_pattern()) {
                route.ask_for_pass(PassReason::Altered, inbox);
            }
        }
        self.tables = tables;
        for (id, relation) in &mut self.relations {
            relation.find_routes(*id, &self.log.routes, &self.tables);
        }
        Ok(())
    }

    fn take(&mut self, message: Message, inbox: &dyn Inbox) {
        match message {
            Message::Begin { timestamp, .. } => {
                self.committed = (EPOCH + timestamp / 1000).min(time::now());
            }
            Message::Relation {
                relation_id,
                namespace,
                relation_name,
                columns,
                ..
            } => {
                let identity = columns.iter().filter(|one| one.is_key());
                let mut relation = PublishedTable {
                    name: TableName {
                        schema: Some(namespace.to_string()),
                        name: relation_name.to_string(),
                    },
                    columns: columns.iter().map(|one| one.name.to_string()).collect(),
                    types: columns.iter().map(|one| one.type_id).collect(),
                    identity: identity.map(|one| one.name.to_string()).collect(),
                    routes: Vec::new(),
                };
                relation.find_routes(relation_id, &self.log.routes, &self.tables);
                self.relations.insert(relation_id, relation);
            }
            Message::Insert { relation_id, tuple } => {
                self.announce(relation_id, TupleChange::Insert, &tuple, inbox);
            }
            Message::Update {
                relation_id,
                old_tuple,
                new_tuple,
                ..
            } => {
                let change = TupleChange::Update(old_tuple.as_ref());
                self.announce(relation_id, change, &new_tuple, inbox);
            }
            Message::Delete {
                relation_id,
                old_tuple,
                ..
            } => self.announce(relation_id, TupleChange::Delete, &old_tuple, inbox),
            Message::Truncate { relation_ids, .. } => {
                let tables = relation_ids.iter().filter_map(|id| self.relations.get(id));
                for placed in tables.flat_map(|table| &table.routes) {
                    placed.route.ask_for_pass(PassReason::Statement, inbox);
                }
            }
            _ => {}
        }
    }

    fn announce(&self, relation: u32, change: TupleChange, row: &TupleData, inbox: &dyn Inbox) {
        let Some(table) = self.relations.get(&relation) else {
            return;
        };
        for placed in &table.routes {
            let touched = table.touched_by(placed, change, row);
            let touched = touched.unwrap_or_else(Touched::unknown);
            placed.route.announce(touched, self.committed, inbox);
        }
    }
}

#[derive(Clone, Copy)]
enum TupleChange<'a> {
    Insert,
    /// It has the row as it was only if a column of the replica identity may have changed.
    Update(Option<&'a TupleData>),
    Delete,
}

impl PublishedTable {
    fn find_routes(&mut self, id: u32, routes: &[Route], tables: &[RouteTables]) {
        self.routes.clear();
        for (route, tables) in routes.iter().zip(tables) {
            let family = tables.families.iter().find(|family| family.includes(id));
            // A table that was made a moment ago is not yet among them.
            if family.is_none() && !tables.would_match(&route.table, &self.name) {
                continue;
            }
            let placement = route.placement(&self.columns);
            let placed = placement.iter().flat_map(Placement::columns);
            let names: Vec<&String> = placed.map(|index| &self.columns[index]).collect();
            let has_old_values = match family {
                Some(family) => family.leaves().all(|leaf| leaf.identifies(&names)),
                None => names.iter().all(|name| self.identity.contains(name)),
            };
            self.routes.push(PlacedRoute {
                route: match route.table.is_pattern() {
                    true => route.for_table(self.name.clone()),
                    false => route.clone(),
                },
                placement,
                has_old_values,
            });
        }
    }

    fn touched_by(
        &self,
        placed: &PlacedRoute,
        change: TupleChange,
        row: &TupleData,
    ) -> Option<Touched> {
        let (route, placement) = (&placed.route, placed.placement.as_ref()?);
        let before = match change {
            TupleChange::Insert => None,
            _ if !placed.has_old_values => return None,
            TupleChange::Update(before) => before,
            TupleChange::Delete => None,
        };
        let mut touched = Touched::new(matches!(change, TupleChange::Delete));
        if let Some(before) = before {
            route.touch(&mut touched, placement, |index| self.cell(before, index));
        }
        route.touch(&mut touched, placement, |index| {
            match (self.cell(row, index), before) {
                // A long value that did not change is not sent twice.
                (ChangedCell::Unknown, Some(before)) => self.cell(before, index),
                (cell, _) => cell,
            }
        });
        Some(touched)
    }

    fn cell<'a>(&self, row: &'a TupleData, index: usize) -> ChangedCell<'a> {
        match row.get_column(index) {
            Some(value) if value.is_text() => match (self.types[index], value.as_bytes()) {
                (BOOL_TYPE, letter) => ChangedCell::of_text((letter == b"t").to_string()),
                (BYTEA_TYPE, [b'\\', b'x', digits @ ..]) => {
                    ChangedCell::Bytes(unhex(digits).into())
                }
                (_, text) => ChangedCell::Text(text.into()),
            },
            Some(value) if value.is_null() => ChangedCell::Null,
            _ => ChangedCell::Unknown,
        }
    }
}
