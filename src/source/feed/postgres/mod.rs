//! PostgreSQL's logical decoding, by its own `pgoutput` plugin on a temporary slot.
//!
//! The stream says nothing when a table is altered, so the catalog is looked at now and then.

mod setup;
mod slot;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use pg_walstream::{LogicalReplicationMessage as Message, TupleData};

use super::log::{LONGEST_SILENCE, Log};
use super::news::Inbox;
use super::reader::{FeedReader, Opening, Unfollowed};
use super::route::{ChangedCell, Route, Touched};
use crate::error::Failure;
use crate::event::feed::PassReason;
use crate::run::Run;
use crate::source::sql::{Error, Session, SessionPurpose};
use crate::time;
use setup::TableFamily;
use slot::{EPOCH, ReplicationSlot};

const CATALOG_INTERVAL: Duration = Duration::from_secs(2);
/// bool and bytea, which a key spells in other ways than the server does.
const RESPELLED_TYPES: [u32; 2] = [16, 17];

pub struct DecodingReader {
    log: Log,
    slot: ReplicationSlot,
    session: Session,
    /// For each route, its table with the partitions.
    families: Vec<TableFamily>,
    unfollowed: Unfollowed,
    catalog_read: Instant,
    /// By object id.
    relations: HashMap<u32, PublishedTable>,
    /// When the present transaction was committed.
    committed: i64,
}

/// A published table, as the stream describes it.
struct PublishedTable {
    /// Without a name where a value could not go into a key.
    columns: Vec<String>,
    /// The number of each route that it is on, and where the key's fields are.
    routes: Vec<(usize, Option<Vec<usize>>)>,
}

impl DecodingReader {
    pub fn open(log: &Log, opening: Opening, run: &Run) -> Result<DecodingReader, Failure> {
        let tick = &mut || run.cancel.check();
        let mut session = log.source.connect(SessionPurpose::Loads, run, tick)?;
        let checked = setup::families(log, &mut session, tick).and_then(|families| {
            let unfollowed = setup::check(log, &families, opening, &mut session, run)?;
            Ok((families, unfollowed))
        });
        let (families, unfollowed) =
            checked.map_err(|error| error.during_query(&log.source.url))?;
        Ok(DecodingReader {
            log: log.clone(),
            slot: ReplicationSlot::open(log, run)?,
            session,
            families,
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
        let families = match setup::families(&self.log, &mut self.session, tick) {
            Err(_) if self.slot.silence() >= LONGEST_SILENCE => Err(self.log.fell_silent().into()),
            families => families,
        }?;
        self.catalog_read = Instant::now();
        if families == self.families && self.unfollowed.is_empty() {
            return Ok(());
        }
        self.unfollowed =
            setup::check(&self.log, &families, Opening::Again, &mut self.session, run)?;
        for (index, route) in self.log.routes.iter().enumerate() {
            if families[index] != self.families[index] {
                route.ask_for_pass(PassReason::Altered, inbox);
            }
        }
        self.families = families;
        for (id, relation) in &mut self.relations {
            relation.find_routes(*id, &self.log.routes, &self.families);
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
                columns,
                ..
            } => {
                let name = |column: &pg_walstream::ColumnInfo| {
                    if RESPELLED_TYPES.contains(&column.type_id) {
                        String::new()
                    } else {
                        column.name.to_string()
                    }
                };
                let mut relation = PublishedTable {
                    columns: columns.iter().map(name).collect(),
                    routes: Vec::new(),
                };
                relation.find_routes(relation_id, &self.log.routes, &self.families);
                self.relations.insert(relation_id, relation);
            }
            Message::Insert { relation_id, tuple } => {
                self.announce(relation_id, None, &tuple, false, inbox);
            }
            Message::Update {
                relation_id,
                old_tuple,
                new_tuple,
                ..
            } => self.announce(relation_id, old_tuple.as_ref(), &new_tuple, false, inbox),
            Message::Delete {
                relation_id,
                old_tuple,
                ..
            } => self.announce(relation_id, None, &old_tuple, true, inbox),
            Message::Truncate { relation_ids, .. } => {
                for (route, _) in relation_ids.iter().flat_map(|id| self.routes_of(*id)) {
                    route.ask_for_pass(PassReason::Statement, inbox);
                }
            }
            _ => {}
        }
    }

    fn routes_of(&self, relation: u32) -> impl Iterator<Item = (&Route, Option<&Vec<usize>>)> {
        let routes = self.relations.get(&relation).into_iter();
        let routes = routes.flat_map(|relation| &relation.routes);
        routes.map(|(index, columns)| (&self.log.routes[*index], columns.as_ref()))
    }

    /// An update has the row `before` it only if a key's column may have changed.
    fn announce(
        &self,
        relation: u32,
        before: Option<&TupleData>,
        row: &TupleData,
        is_deleted: bool,
        inbox: &dyn Inbox,
    ) {
        for (route, columns) in self.routes_of(relation) {
            let Some(columns) = columns else {
                route.announce(Touched::unknown(), self.committed, inbox);
                continue;
            };
            let mut touched = Touched::new(is_deleted);
            if let Some(before) = before {
                route.touch(&mut touched, |field| cell(before, columns[field]));
            }
            route.touch(&mut touched, |field| {
                match (cell(row, columns[field]), before) {
                    // A long value that did not change is not sent twice.
                    (ChangedCell::Unknown, Some(before)) => cell(before, columns[field]),
                    (cell, _) => cell,
                }
            });
            route.announce(touched, self.committed, inbox);
        }
    }
}

impl PublishedTable {
    fn find_routes(&mut self, id: u32, routes: &[Route], families: &[TableFamily]) {
        self.routes.clear();
        for (index, route) in routes.iter().enumerate() {
            if families[index].includes(id) {
                self.routes.push((index, route.positions(&self.columns)));
            }
        }
    }
}

fn cell(row: &TupleData, index: usize) -> ChangedCell<'_> {
    match row.get_column(index) {
        Some(value) if value.is_text() => ChangedCell::Text(value.as_bytes().into()),
        Some(value) if value.is_null() => ChangedCell::Null,
        _ => ChangedCell::Unknown,
    }
}
