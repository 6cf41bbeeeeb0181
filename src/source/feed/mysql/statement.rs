//! What a statement in the binary log may have done. A doubt only costs a pass.

#[derive(Debug, PartialEq, Eq)]
pub enum StatementEffect {
    Nothing,
    /// Rows that were logged when an XA transaction was prepared become visible only now.
    CommitsPrepared,
    DropsDatabase,
    /// Those that it names.
    MayChangeTables,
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

/// Whether `table` is in the statement as a whole word.
pub fn names(statement: &str, table: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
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
            ("-- begin\ntruncate t", StatementEffect::MayChangeTables),
        ] {
            assert_eq!(effect(statement), expected, "{statement}");
        }
    }

    #[test]
    fn a_table_is_named_only_by_a_whole_word() {
        assert!(names("rename table `_shop_new` to db.`shop`", "shop"));
        assert!(!names("alter table shop_type add workshop int", "shop"));
    }
}
