//! A temporary replication slot and its stream. The server drops it when the connection ends.

use std::time::{Duration, Instant};

use bytes::{Buf, BufMut, Bytes, BytesMut};
use pg_walstream::{LogicalReplicationMessage, LogicalReplicationParser};
use postgres_protocol::message::backend::Message;
use postgres_protocol::message::frontend;

use crate::cancel::POLL;
use crate::error::{Failure, FailureKind};
use crate::run::Run;
use crate::source::feed::log::{HEARTBEAT, Lacks, Log};
use crate::source::sql::{
    CLOSING_TIME, CancelKey, Dialect, Error, Runtime, Wire, postgres_login, refusal, zone_setting,
};
use crate::time::{self, duration};

/// PostgreSQL counts time from the year 2000.
pub const EPOCH: i64 = 946_684_800_000;
/// Before the row data: its start in the log, the log's end, and the time of sending.
const DATA_HEADER: usize = 24;

const SETTINGS: [(&str, &str); 5] = [
    ("replication", "database"),
    // These make a key's text the same as in a query.
    ("DateStyle", "ISO, MDY"),
    ("bytea_output", "hex"),
    ("extra_float_digits", "2"),
    // A busy server then speaks every 5 s, and drops the slot of a reader that has vanished.
    ("wal_sender_timeout", "10s"),
];

pub struct ReplicationSlot {
    wire: Wire,
    cancel_key: CancelKey,
    runtime: Runtime,
    parser: LogicalReplicationParser,
    is_streaming: bool,
    /// How far the log has been read.
    position: u64,
    last_heard: Instant,
    last_spoken: Instant,
}

impl ReplicationSlot {
    pub fn open(log: &Log, is_standby: bool, run: &Run) -> Result<ReplicationSlot, Failure> {
        let url = &log.source.url;
        let lacking = |error: &Error| lack_in(error, log);
        let connected = ReplicationSlot::connect(log, run);
        let mut slot = connected.map_err(|e| lacking(&e).unwrap_or_else(|| e.during_login(url)))?;
        let started = slot.start(log, is_standby, run);
        started.map_err(|e| lacking(&e).unwrap_or_else(|| e.during_log(url)))?;
        Ok(slot)
    }

    fn connect(log: &Log, run: &Run) -> Result<ReplicationSlot, Error> {
        let zone = log.source.zone.as_deref().map(zone_setting);
        let mut settings = SETTINGS.to_vec();
        settings.extend(zone.as_deref().map(|zone| ("TimeZone", zone)));
        let runtime = Runtime::new()?;
        let tick = &mut log.within(log.source.connect_timeout, run);
        let (wire, cancel_key) = runtime.run(postgres_login(&log.server, &settings), tick)?;
        Ok(ReplicationSlot {
            wire,
            cancel_key,
            runtime,
            parser: LogicalReplicationParser::with_protocol_version(1),
            is_streaming: false,
            position: 0,
            last_heard: Instant::now(),
            last_spoken: Instant::now(),
        })
    }

    fn start(&mut self, log: &Log, is_standby: bool, run: &Run) -> Result<(), Error> {
        let name = format!("cachectl_{:016x}", fastrand::u64(..));
        let limit = log.source.load_timeout;
        let started = Instant::now();
        let tick = &mut || {
            if started.elapsed() > limit {
                return Err(slot_took_too_long(limit, is_standby));
            }
            run.cancel.check()
        };
        let create =
            format!("CREATE_REPLICATION_SLOT {name} TEMPORARY LOGICAL pgoutput NOEXPORT_SNAPSHOT");
        self.runtime.run(command(&mut self.wire, &create), tick)?;

        let publication = Dialect::Postgres
            .quote(&log.publication)
            .replace('\'', "''");
        let start = format!(
            "START_REPLICATION SLOT {name} LOGICAL 0/0 \
             (proto_version '1', publication_names '{publication}')"
        );
        self.runtime.run(command(&mut self.wire, &start), tick)?;
        self.is_streaming = true;
        self.last_heard = Instant::now();
        Ok(())
    }

    pub fn silence(&self) -> Duration {
        self.last_heard.elapsed()
    }

    /// `None` if nothing about rows comes soon.
    pub fn next(&mut self) -> Result<Option<LogicalReplicationMessage>, Error> {
        if self.last_spoken.elapsed() >= HEARTBEAT {
            self.confirm()?;
        }
        let Some(message) = self.runtime.run_for(POLL, self.wire.receive()) else {
            return Ok(None);
        };
        self.last_heard = Instant::now();
        match message? {
            Message::CopyData(body) => self.unwrap(body.into_bytes()),
            Message::ErrorResponse(response) => Err(refusal(&response)),
            Message::CopyDone | Message::CommandComplete(_) => {
                Err(Error::Broken("it ended the log".to_owned()))
            }
            _ => Ok(None),
        }
    }

    fn unwrap(&mut self, mut data: Bytes) -> Result<Option<LogicalReplicationMessage>, Error> {
        let kind = data.try_get_u8().unwrap_or_default();
        let position = data.clone().try_get_u64().unwrap_or_default();
        self.position = self.position.max(position);
        if kind != b'w' || data.len() < DATA_HEADER {
            return Ok(None);
        }
        let parsed = self
            .parser
            .parse_wal_message_bytes(data.slice(DATA_HEADER..));
        let parsed = parsed.map_err(|error| Error::Broken(error.to_string()))?;
        Ok(Some(parsed.message))
    }

    /// Lets the server discard all that has been read, since none of it is ever asked for again,
    /// and asks for an answer.
    fn confirm(&mut self) -> Result<(), Error> {
        let mut status = BytesMut::new();
        status.put_u8(b'r');
        for _written_flushed_and_applied in 0..3 {
            status.put_u64(self.position);
        }
        status.put_i64((time::now() - EPOCH) * 1000);
        status.put_u8(1);
        frontend::CopyData::new(status)?.write(&mut self.wire.out);
        self.last_spoken = Instant::now();
        // What cannot be sent now goes with the next.
        let sent = self.runtime.run_for(POLL, self.wire.send());
        Ok(sent.unwrap_or(Ok(()))?)
    }
}

/// Returns when the server is ready for another, or has begun to stream.
async fn command(wire: &mut Wire, text: &str) -> Result<(), Error> {
    frontend::query(text, &mut wire.out)?;
    wire.send().await?;
    loop {
        match wire.receive().await? {
            Message::ErrorResponse(response) => return Err(refusal(&response)),
            Message::ReadyForQuery(_) | Message::CopyOutResponse(_) => return Ok(()),
            _ => {}
        }
    }
}

/// What only trying shows.
fn lack_in(error: &Error, log: &Log) -> Option<Failure> {
    let Error::Broken(reason) = error else {
        return None;
    };
    let mut lacks = Lacks::default();
    if reason.contains("unsupported startup parameter") {
        lacks.add("it is a pooler", "name PostgreSQL itself in --sql-url");
        Some(lacks.failure(log))
    } else if reason.contains("replication slots are in use") || reason.contains("max_wal_senders")
    {
        lacks.add(
            "it has no room for another reader of its log",
            "wait for one to end, or raise max_replication_slots and max_wal_senders, and restart it",
        );
        // This may pass, as when an old copy is still stopping.
        Some(Failure {
            kind: FailureKind::Failed,
            ..lacks.failure(log)
        })
    } else {
        None
    }
}

fn slot_took_too_long(limit: Duration, is_standby: bool) -> Failure {
    let limit = duration::show_length(limit);
    if is_standby {
        return Failure::failed(format!(
            "no replication slot was made within {limit}: a standby waits for its primary to list \
             its open transactions, which an idle one does not do"
        ))
        .fix(
            "start again, and while it waits run this on the primary: \
             SELECT pg_log_standby_snapshot();\n\
             or name the primary in --sql-url",
        );
    }
    Failure::failed(format!(
        "no replication slot was made within {limit}: it waits for every open transaction that has written"
    ))
    .fix("end the oldest in pg_stat_activity, or raise --load-timeout")
}

impl Drop for ReplicationSlot {
    /// A server that waits to make a slot would not notice that the connection has closed.
    fn drop(&mut self) {
        self.runtime.run_for(CLOSING_TIME, async {
            if !self.is_streaming {
                let _ = self.cancel_key.cancel().await;
            }
            frontend::terminate(&mut self.wire.out);
            self.wire.finish().await
        });
    }
}
