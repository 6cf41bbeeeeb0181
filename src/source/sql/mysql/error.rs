//! Sorts MySQL's and MariaDB's errors.

use crate::source::sql::error::Error;

/// Out of disk or memory, shutting down, waited for a lock, killed, or timed out.
const UNWELL: [u16; 10] = [1021, 1037, 1041, 1053, 1114, 1205, 1317, 1927, 1969, 3024];
/// A character that the column's set lacks, or text that is no date.
const UNFIT_VALUE: [u16; 7] = [1267, 1270, 1271, 1300, 1525, 3854, 3988];
/// Text in a row that is not JSON, given to a JSON function.
const BAD_JSON: [u16; 2] = [3141, 3146];

impl From<mysql_async::Error> for Error {
    fn from(error: mysql_async::Error) -> Error {
        match error {
            mysql_async::Error::Server(error) => match error.code {
                code if UNWELL.contains(&code) => Error::Broken(error.message),
                code if UNFIT_VALUE.contains(&code) => Error::Unfit(error.message),
                code if BAD_JSON.contains(&code) => Error::RefusedRow(error.message),
                _ => Error::of_sql_state(&error.state, error.message),
            },
            mysql_async::Error::Io(mysql_async::IoError::Io(error)) => error.into(),
            mysql_async::Error::Driver(error) => Error::Broken(error.to_string()),
            other => Error::Broken(other.to_string()),
        }
    }
}
