//! Whether a MySQL or MariaDB server can be followed, and where its log ends.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::tables::Tables;
use crate::error::Failure;
use crate::run::Run;
use crate::source::feed::log::{Lacks, Log};
use crate::source::sql::{Error, Session, Statement, Tick};
use crate::text::printable;

const VARIABLES: &str = "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_bin', \
    'binlog_format', 'binlog_row_image', 'read_only', 'log_slave_updates', 'log_replica_updates')";

const NAME_THE_PRIMARY: &str =
    "name the primary in --sql-url, or put log_slave_updates under [mysqld]";

pub struct Position {
    pub file: String,
    pub offset: u64,
}

pub struct LogSettings {
    variables: HashMap<String, String>,
    /// As `user@host`.
    account: String,
    /// `None` if the user may not ask. There is no row if the log is off.
    status: Option<Vec<Status>>,
    is_replica: bool,
}

#[derive(Deserialize)]
struct Variable {
    #[serde(rename = "Variable_name")]
    name: String,
    #[serde(rename = "Value")]
    value: String,
}

#[derive(Deserialize)]
struct Status {
    #[serde(rename = "File")]
    file: String,
    #[serde(rename = "Position")]
    position: String,
    #[serde(rename = "Binlog_Do_DB")]
    only: Option<String>,
    #[serde(rename = "Binlog_Ignore_DB")]
    ignored: Option<String>,
}

#[derive(Deserialize)]
struct Account {
    account: String,
}

pub fn inspect(session: &mut Session, run: &Run) -> Result<LogSettings, Error> {
    let tick = &mut || run.cancel.check();
    let variables: Vec<Variable> = session.ask(&Statement::new(VARIABLES), tick)?;
    let variables = variables.into_iter().map(|one| (one.name, one.value));
    let who = Statement::new("SELECT current_user() AS account");
    let account: Option<Account> = session.ask(&who, tick)?.pop();

    let mut status = None;
    // MySQL 8.4 knows only the second.
    for question in ["SHOW MASTER STATUS", "SHOW BINARY LOG STATUS"] {
        match session.ask(&Statement::new(question), tick) {
            Err(Error::Refused(_)) => continue,
            answer => status = Some(answer?),
        }
        break;
    }
    Ok(LogSettings {
        variables: variables.collect(),
        account: account.map(|row| row.account).unwrap_or_default(),
        status,
        is_replica: is_replica(session, tick)?,
    })
}

/// MariaDB shows its sources only to a further privilege, but tells anyone how many are running.
fn is_replica(session: &mut Session, tick: &mut Tick) -> Result<bool, Error> {
    for question in [
        "SHOW ALL SLAVES STATUS",
        "SHOW REPLICA STATUS",
        "SHOW SLAVE STATUS",
    ] {
        match session.ask::<IgnoredAny>(&Statement::new(question), tick) {
            Err(Error::Refused(_)) => {}
            sources => return Ok(!sources?.is_empty()),
        }
    }
    let running = Statement::new("SHOW GLOBAL STATUS LIKE 'Slaves_running'");
    let running: Vec<Variable> = session.ask(&running, tick)?;
    Ok(running.iter().any(|count| count.value != "0"))
}

impl LogSettings {
    fn variable(&self, name: &str) -> &str {
        self.variables.get(name).map_or("", String::as_str)
    }

    /// Gives the end of the log.
    pub fn check(&self, log: &Log, tables: &Tables, run: &Run) -> Result<Position, Failure> {
        let mut lacks = Lacks::default();
        self.check_settings(&mut lacks);
        if self.status.is_none() {
            self.add_grant(&mut lacks);
        }
        let status = self.status.iter().flatten().next();
        for database in tables.databases() {
            if status.is_some_and(|status| !status.includes(database)) {
                lacks.add(
                    format!("its log leaves out the database {}", printable(database)),
                    "mend binlog-do-db or binlog-ignore-db under [mysqld], and restart it",
                );
            }
        }
        lacks.refuse(log)?;
        // One that may be written could still be the primary of the followed tables.
        if self.is_replica && !self.logs_what_it_copies() {
            run.warn(format!(
                "{} is a replica that does not log what it copies, so changes made on its primary \
                 are not seen; {NAME_THE_PRIMARY}",
                log.source.url
            ));
        }
        if self.variable("binlog_row_image") == "MINIMAL" {
            for route in tables.keyed_outside_primary_key() {
                run.warn(format!(
                    "under binlog_row_image=MINIMAL, a change in {} does not name its key, so it \
                     {}; set binlog_row_image=FULL",
                    route.table,
                    route.fallback()
                ));
            }
        }
        let position = status.and_then(|status| {
            Some(Position {
                file: status.file.clone(),
                offset: status.position.parse().ok()?,
            })
        });
        position.ok_or_else(|| {
            Failure::failed(format!(
                "{} does not say where its log ends",
                log.source.url
            ))
            .fix("connect to the server itself, and not through a proxy")
        })
    }

    fn check_settings(&self, lacks: &mut Lacks) {
        let format = printable(self.variable("binlog_format"));
        if self.variable("log_bin") != "ON" {
            lacks.add(
                "its binary log is off",
                "put log_bin, binlog_format=ROW and server_id=1 under [mysqld], and restart it",
            );
        } else if !format.is_empty() && format != "ROW" {
            lacks.add(
                format!("its binlog_format is {format}"),
                "put binlog_format=ROW under [mysqld], and run this, which holds for new \
                 connections: SET GLOBAL binlog_format = 'ROW';",
            );
        }
        if self.variable("read_only") == "ON" && !self.logs_what_it_copies() {
            lacks.add(
                "it is a replica that does not log what it copies",
                NAME_THE_PRIMARY,
            );
        }
    }

    fn logs_what_it_copies(&self) -> bool {
        let names = ["log_slave_updates", "log_replica_updates"];
        names.iter().any(|name| self.variable(name) == "ON")
    }

    fn add_grant(&self, lacks: &mut Lacks) {
        let (user, host) = self
            .account
            .rsplit_once('@')
            .unwrap_or((&self.account, "%"));
        let quoted = |text: &str| printable(format!("'{}'", text.replace('\'', "''")));
        lacks.add(
            "the user lacks the right to read the log",
            format!(
                "as an administrator, run: GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {}@{};",
                quoted(user),
                quoted(host)
            ),
        );
    }

    pub fn lacks_privilege(&self, log: &Log) -> Failure {
        let mut lacks = Lacks::default();
        self.add_grant(&mut lacks);
        lacks.failure(log)
    }
}

impl Status {
    fn includes(&self, database: &str) -> bool {
        let lists = |names: &str| names.split(',').any(|name| name == database);
        match self.only.as_deref().unwrap_or_default() {
            "" => !lists(self.ignored.as_deref().unwrap_or_default()),
            only => lists(only),
        }
    }
}
