//! The types of event in the binary log, by what they mean for rows.

use mysql_async::binlog::EventType;

use super::rows::{ColumnForm, RowAction};

/// The types that the driver has no name for: one of MySQL's, then MariaDB's own.
const HEARTBEAT_V2: u8 = 41;
const ANNOTATE_ROWS: u8 = 160;
const BINLOG_CHECKPOINT: u8 = 161;
const MARIADB_GTID: u8 = 162;
const GTID_LIST: u8 = 163;
const START_ENCRYPTION: u8 = 164;
const QUERY_COMPRESSED: u8 = 165;
const WRITE_ROWS_COMPRESSED_V1: u8 = 166;
const UPDATE_ROWS_COMPRESSED_V1: u8 = 167;
const DELETE_ROWS_COMPRESSED_V1: u8 = 168;
const WRITE_ROWS_COMPRESSED: u8 = 169;
const UPDATE_ROWS_COMPRESSED: u8 = 170;
const DELETE_ROWS_COMPRESSED: u8 = 171;

pub enum EventRole {
    /// It opens a transaction, and has the time of its commit.
    Gtid,
    TableMap,
    Rows(ColumnForm),
    Query,
    CompressedQuery,
    LoadQuery,
    /// It says nothing of rows.
    Harmless,
    Unknown,
}

impl EventRole {
    pub fn of(event_type: u8) -> EventRole {
        use EventType::*;
        let Ok(known) = EventType::try_from(event_type) else {
            return EventRole::of_unnamed(event_type);
        };
        match known {
            GTID_EVENT | ANONYMOUS_GTID_EVENT | GTID_TAGGED_LOG_EVENT => EventRole::Gtid,
            TABLE_MAP_EVENT => EventRole::TableMap,
            WRITE_ROWS_EVENT_V1 => EventRole::Rows(ColumnForm::v1(RowAction::Insert)),
            UPDATE_ROWS_EVENT_V1 => EventRole::Rows(ColumnForm::v1(RowAction::Update)),
            DELETE_ROWS_EVENT_V1 => EventRole::Rows(ColumnForm::v1(RowAction::Delete)),
            WRITE_ROWS_EVENT => EventRole::Rows(ColumnForm::v2(RowAction::Insert)),
            UPDATE_ROWS_EVENT => EventRole::Rows(ColumnForm::v2(RowAction::Update)),
            DELETE_ROWS_EVENT => EventRole::Rows(ColumnForm::v2(RowAction::Delete)),
            PARTIAL_UPDATE_ROWS_EVENT => EventRole::Rows(ColumnForm::v2(RowAction::PartialUpdate)),
            QUERY_EVENT => EventRole::Query,
            EXECUTE_LOAD_QUERY_EVENT => EventRole::LoadQuery,
            STOP_EVENT | ROTATE_EVENT | INTVAR_EVENT | DELETE_FILE_EVENT | RAND_EVENT
            | USER_VAR_EVENT | FORMAT_DESCRIPTION_EVENT | XID_EVENT | BEGIN_LOAD_QUERY_EVENT
            | HEARTBEAT_EVENT | IGNORABLE_EVENT | ROWS_QUERY_EVENT | PREVIOUS_GTIDS_EVENT
            | TRANSACTION_CONTEXT_EVENT | VIEW_CHANGE_EVENT | XA_PREPARE_LOG_EVENT
            // The driver unpacks this one, and gives the events inside it next.
            | TRANSACTION_PAYLOAD_EVENT => EventRole::Harmless,
            _ => EventRole::of_unnamed(event_type),
        }
    }

    fn of_unnamed(event_type: u8) -> EventRole {
        let compressed = |form: ColumnForm| EventRole::Rows(form.compressed());
        match event_type {
            MARIADB_GTID => EventRole::Gtid,
            WRITE_ROWS_COMPRESSED_V1 => compressed(ColumnForm::v1(RowAction::Insert)),
            UPDATE_ROWS_COMPRESSED_V1 => compressed(ColumnForm::v1(RowAction::Update)),
            DELETE_ROWS_COMPRESSED_V1 => compressed(ColumnForm::v1(RowAction::Delete)),
            WRITE_ROWS_COMPRESSED => compressed(ColumnForm::v2(RowAction::Insert)),
            UPDATE_ROWS_COMPRESSED => compressed(ColumnForm::v2(RowAction::Update)),
            DELETE_ROWS_COMPRESSED => compressed(ColumnForm::v2(RowAction::Delete)),
            QUERY_COMPRESSED => EventRole::CompressedQuery,
            HEARTBEAT_V2 | ANNOTATE_ROWS | BINLOG_CHECKPOINT | GTID_LIST | START_ENCRYPTION => {
                EventRole::Harmless
            }
            _ => EventRole::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use mysql_async::binlog::events::{QueryEvent, TableMapEvent};
    use mysql_common::binlog::BinlogFile;
    use mysql_common::binlog::consts::BinlogVersion;

    use super::super::rows::{Image, RowsEvent, Storage};
    use super::*;

    fn storage(map: &TableMapEvent) -> Vec<Storage> {
        let column = |index| Storage {
            kind: map.get_column_type(index).unwrap().unwrap(),
            metadata: map.get_column_metadata(index).unwrap().to_vec(),
            is_unsigned: false,
        };
        (0..map.columns_count() as usize).map(column).collect()
    }

    /// A `?` is a value that is not read, or not in the log.
    fn shown(image: &Image) -> String {
        let values = image.iter().map(|value| {
            value
                .as_ref()
                .map_or("?".to_owned(), |value| value.as_sql(true))
        });
        values.collect::<Vec<_>>().join(" ")
    }

    /// What a log that tests/data/binlog/changes.sql left says of rows and statements.
    fn told(log: &[u8]) -> Vec<String> {
        let mut told = Vec::new();
        let mut columns = Vec::new();
        for event in BinlogFile::new(BinlogVersion::Version4, log).unwrap() {
            let event = event.unwrap();
            match EventRole::of(event.header().event_type_raw()) {
                EventRole::TableMap => columns = storage(&event.read_event().unwrap()),
                EventRole::Rows(form) => {
                    let rows = RowsEvent::parse(form, event.data()).unwrap();
                    let read = rows.each(&columns, |row, after| {
                        told.push(format!("{:?} {}", rows.action(), shown(row)));
                        told.extend(after.map(|after| format!("to {}", shown(after))));
                    });
                    assert!(read.is_some());
                    for length in 0..event.data().len() {
                        let cut = RowsEvent::parse(form, &event.data()[..length]);
                        cut.and_then(|rows| rows.each(&columns, |_, _| {}));
                    }
                }
                EventRole::Query => {
                    told.push(event.read_event::<QueryEvent>().unwrap().query().into())
                }
                EventRole::Gtid | EventRole::Harmless => {}
                _ => panic!("{:?}", event.header()),
            }
        }
        told
    }

    fn expected(update: &str) -> Vec<String> {
        let row =
            |name: &str| format!("9007199254740993 -8000000 '19.90' ? ? '{name}' '2024-02-03'");
        vec![
            "BEGIN".to_owned(),
            format!("Insert {}", row("茶馆")),
            "Insert 2 NULL NULL NULL NULL NULL NULL".to_owned(),
            "BEGIN".to_owned(),
            format!("{update} {}", row("茶馆")),
            format!("to {}", row("tea")),
            "BEGIN".to_owned(),
            "Delete 2 ? ? ? ? ? ?".to_owned(),
            "truncate item".to_owned(),
        ]
    }

    #[test]
    fn the_log_of_mysql_5_7_is_read() {
        let log = include_bytes!("../../../../tests/data/binlog/mysql-5.7.bin");
        assert_eq!(told(log), expected("Update"));
    }

    #[test]
    fn the_log_of_mysql_8_4_is_read() {
        let log = include_bytes!("../../../../tests/data/binlog/mysql-8.4.bin");
        assert_eq!(told(log), expected("PartialUpdate"));
    }

    #[test]
    fn the_log_of_mysql_9_is_read() {
        let log = include_bytes!("../../../../tests/data/binlog/mysql-9.6.bin");
        assert_eq!(told(log), expected("PartialUpdate"));
    }
}
