//! What a statement in the binary log may have done. A doubt only costs a pass.

use crate::source::sql::TableName;

#[derive(Debug, PartialEq, Eq)]
pub enum StatementEffect {
    Nothing,
    /// Rows that were logged when an XA transaction was prepared become visible only now.
    CommitsPrepared,
    DropsDatabase,
    /// A trigger, a view or a function may take it to tables that it does not name.
    ChangesRows,
    /// Any rows that it copies are logged as rows.
    CreatesTable,
    /// Those that it names.
    MayChangeTables,
}

/// Amazon RDS logs a write to this table as a statement, every few minutes.
const RDS_HEARTBEAT: &str = "mysql.rds_heartbeat";

/// A function that writes is logged as a `SELECT` of it.
fn is_row_change(first_word: &str) -> bool {
    let verbs = [
        "insert", "update", "delete", "replace", "load", "select", "with", "do", "call",
    ];
    let verb = first_word.split(|c: char| !c.is_alphabetic()).next();
    verb.is_some_and(|verb| verbs.contains(&verb))
}

pub fn effect(statement: &str) -> StatementEffect {
    let start: String = without_comments(statement).chars().take(200).collect();
    let start = start.to_lowercase();
    let words: Vec<&str> = start.split_whitespace().collect();
    match words.as_slice() {
        ["xa", "commit", .., "one", "phase"] => StatementEffect::Nothing,
        ["xa", "commit", ..] => StatementEffect::CommitsPrepared,
        ["drop", "database" | "schema", ..] => StatementEffect::DropsDatabase,
        ["create" | "alter" | "drop", "user" | "role", ..]
        | [
            "begin" | "commit" | "rollback" | "savepoint" | "xa" | "grant" | "revoke" | "flush"
            | "analyze" | "optimize",
            ..,
        ] => StatementEffect::Nothing,
        ["create", "table", ..] if !names(&statement.to_lowercase(), "select") => {
            StatementEffect::CreatesTable
        }
        [first, ..] if is_row_change(first) && !start.contains(RDS_HEARTBEAT) => {
            StatementEffect::ChangesRows
        }
        _ => StatementEffect::MayChangeTables,
    }
}

/// Less the comments in front, but for one that the server runs.
fn without_comments(mut statement: &str) -> &str {
    loop {
        statement = statement.trim_start();
        let is_code = statement.starts_with("/*!") || statement.starts_with("/*M!");
        match statement.split_once("*/") {
            Some((_, rest)) if statement.starts_with("/*") && !is_code => statement = rest,
            _ => return statement,
        }
    }
}

/// Whether `table`, which may be a pattern, is in the statement as a whole word.
pub fn names(statement: &str, table: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    if table.contains('*') {
        let named = |name: &str| TableName {
            schema: None,
            name: name.to_owned(),
        };
        let mut words = statement.split(|c| !is_letter(c));
        return words.any(|word| named(table).matches(&named(word)));
    }
    statement.match_indices(table).any(|(at, _)| {
        let before = &statement[..at];
        let after = &statement[at + table.len()..];
        !before.ends_with(is_letter) && !after.starts_with(is_letter)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_are_sorted_by_their_first_words() {
        for (statement, expected) in [
            ("BEGIN", StatementEffect::Nothing),
            (
                "/* app */ GRANT SELECT ON shop.* TO ro",
                StatementEffect::Nothing,
            ),
            ("XA COMMIT X'01',X'',1 ONE PHASE", StatementEffect::Nothing),
            ("XA COMMIT X'01',X'',1", StatementEffect::CommitsPrepared),
            ("drop\nDATABASE x", StatementEffect::DropsDatabase),
            (
                "/*!40000 ALTER TABLE t */ ",
                StatementEffect::MayChangeTables,
            ),
            ("/* x */ UPDATE v SET n = 1", StatementEffect::ChangesRows),
            ("SELECT `shop`.`f`()", StatementEffect::ChangesRows),
            (
                "INSERT INTO mysql.rds_heartbeat2(id, value) values (1, 2)",
                StatementEffect::MayChangeTables,
            ),
            ("create table t (id int)", StatementEffect::CreatesTable),
            ("-- begin\ntruncate t", StatementEffect::MayChangeTables),
        ] {
            assert_eq!(effect(statement), expected, "{statement}");
        }
    }

    #[test]
    fn a_table_is_named_only_by_a_whole_word() {
        assert!(names("rename table `_shop_new` to db.`shop`", "shop"));
        assert!(names("drop table `order_7`", "order_*"));
        assert!(!names("drop table reorder_7", "order_*"));
        assert!(!names("alter table shop_type add workshop int", "shop"));
    }
}
