//! One `--table`, as it is written.

use std::str::FromStr;

use crate::error::Failure;
use crate::source::sql::TableName;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableRule {
    /// It may be a pattern.
    pub(super) table: TableName,
    pub(super) reach: Reach,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    /// Key fields, each with its column. Others have their default.
    Fields(Vec<(String, String)>),
    /// A change may touch any key.
    All,
}

impl FromStr for TableRule {
    type Err = Failure;

    fn from_str(text: &str) -> Result<TableRule, Failure> {
        let malformed = || {
            Failure::usage("this is not TABLE, TABLE:FIELD=COLUMN or TABLE:all")
                .fix("write it as in sku:id=product_id, with commas between fields")
        };
        let word = |text: &str| match text.trim().trim_matches(['`', '"']) {
            "" => Err(malformed()),
            word if word.contains('=') => Err(malformed()),
            word => Ok(word.to_owned()),
        };
        let pair = |text: &str| {
            let (field, column) = text.split_once('=').ok_or_else(malformed)?;
            Ok::<_, Failure>((word(field)?, word(column)?))
        };
        let (table, reach) = match text.split_once(':') {
            None => (text, Reach::Fields(Vec::new())),
            Some((table, "all")) => (table, Reach::All),
            Some((table, pairs)) => {
                let pairs = pairs.split(',').map(pair);
                (table, Reach::Fields(pairs.collect::<Result<_, _>>()?))
            }
        };
        let (schema, name) = match table.split_once('.') {
            Some((schema, name)) => (Some(word(schema)?), word(name)?),
            None => (None, word(table)?),
        };
        let table = TableName { schema, name };
        Ok(TableRule { table, reach })
    }
}
